//! Readouts: the ways from a model's reading of an article to an agent's score.

use newsjury_models::{Backend, Scale};
use newsjury_text::Extent;

use crate::error::{Error, Result};
use crate::panel::Panel;
use crate::probes::Probes;
use crate::prompt::{self, Wording};
use crate::reading::{Reader, Resources};

/// How a model's reading of an article becomes the agents' scores.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Readout {
    /// A linear head on hidden states. A small model knows more than it can say.
    Probe(Probes),
    /// The expected score under the probabilities of the digits 0 to 9. For 7B and up.
    Answer,
    /// The model writes `{"score": x}` under a grammar, one prompt per agent.
    Generate,
    /// The published method: as `Generate`, with full prompts and the first 1,500 characters as they are.
    Classic,
}

impl Readout {
    /// Sets the model up for this readout, or says why it cannot give it.
    pub(crate) fn reader(
        &self,
        model: &dyn Backend,
        panel: &Panel,
        resources: &Resources,
    ) -> Result<Reader> {
        let answers = |wording: Wording, scale, extent| {
            Reader::of_answers(model, panel, (wording, scale), extent, resources)
        };
        let whole = Extent::Whole { ignores_case: false };
        let extent = Some(panel.file.max_tokens.map_or(whole, Extent::Start));
        match self {
            Self::Probe(probes) => {
                let stateless = || Error::Remote("probes need a local model".into());
                probes.reader(model.as_states().ok_or_else(stateless)?, panel, resources)
            }
            Self::Answer => answers(prompt::answer, Scale::Digits, extent),
            Self::Generate => answers(prompt::generate, Scale::Hundredths, extent),
            Self::Classic => answers(prompt::classic, Scale::Hundredths, None),
        }
    }
}
