//! Readouts: the ways from a model's reading of an article to an agent's score.

use crate::error::Result;
use crate::panel::{Agent, Panel, PanelFile};
use crate::passage::Editor;
use crate::probes::Probes;
use crate::prompt::Script;
use crate::reading::{Method, Request};

/// Room for the published method's 1,500 characters, even in a script that costs a token each.
const CLASSIC_TOKENS: usize = 2048;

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
    pub(crate) fn plan(&self, panel: &Panel) -> Result<(Editor, Request)> {
        let budget = panel.file.max_tokens;
        match self {
            Self::Probe(probes) => {
                let view = probes.view();
                plan_states(panel, view.layers.clone(), view.max_tokens, view.with_statistics)
            }
            Self::Answer => plan(panel, Method::Digits, Script::answer, budget),
            Self::Generate => plan(panel, Method::Written, Script::generate, budget),
            Self::Classic => {
                let (_, request) = plan(panel, Method::Written, Script::classic, CLASSIC_TOKENS)?;
                Ok((Editor::CLASSIC, request))
            }
        }
    }
}

pub(crate) fn plan_states(
    panel: &Panel,
    layers: Vec<usize>,
    max_tokens: usize,
    with_statistics: bool,
) -> Result<(Editor, Request)> {
    let (editor, request) = plan(panel, Method::States(layers), Script::probe, max_tokens)?;
    Ok((editor, Request { with_statistics, ..request }))
}

fn plan(
    Panel { file, .. }: &Panel,
    method: Method,
    script: fn(&PanelFile, &Agent) -> Script,
    max_tokens: usize,
) -> Result<(Editor, Request)> {
    let request = Request {
        method,
        agents: file.asked().iter().map(|agent| agent.name.clone()).collect(),
        scripts: file.asked().iter().map(|agent| script(file, agent)).collect(),
        max_tokens,
        with_statistics: false,
    };
    Ok((Editor::new(&file.shortcuts, max_tokens)?, request))
}
