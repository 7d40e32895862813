//! What judges the articles, as flags or a program say it. Nothing is looked up here.

use std::fmt;
use std::path::PathBuf;

use newsjury_agents::{EndpointOptions, Resources};

/// What is left as `None` comes from the ensemble, then from the probes, and then from what ships.
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// The name of a built-in panel, or a panel's file. By default `news`.
    pub panel: Option<String>,
    /// A preset, a hub repository, a GGUF file or a folder of safetensors, or a server's name for
    /// its model. By default each article goes to the model that ships for its language.
    pub model: Option<String>,
    /// By default probes where the model has some, and otherwise its answers.
    pub readout: Option<Readout>,
    /// A file from `agents fit`.
    pub probes: Option<String>,
    /// A file from `agents fit --panel techniques`. By default those that ship, where they suit the probes.
    pub techniques: Option<String>,
    /// A folder from `ensemble train`.
    pub ensemble: Option<PathBuf>,
    /// With one, the articles are sent there.
    pub server: Option<Server>,
    /// The database of fact-checks. By default the one that `newsjury archive add` makes, if it has.
    pub archive: Option<PathBuf>,
    pub resources: Resources,
}

impl Config {
    /// The archive that is named, or else where the usual one is or would be.
    pub fn archive_path(&self) -> Option<PathBuf> {
        let usual = || Some(dirs::data_dir()?.join("newsjury").join("archive.sqlite"));
        self.archive.clone().or_else(usual)
    }

    /// For a built-in panel with what ships for it. Only the resources carry over.
    pub(crate) fn shipped(&self, panel: &str, model: Option<&str>) -> Self {
        let (panel, model) = (Some(panel.to_owned()), model.map(String::from));
        Self { panel, model, resources: self.resources.clone(), ..Self::default() }
    }
}

/// How a model's reading of an article becomes scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readout {
    /// A linear head on the model's hidden states.
    Probe,
    /// The expected score under the answer's probabilities, for models of 7B and up.
    Answer,
    /// The digit that a server's model writes, where the server gives no probabilities.
    AnswerJson,
    /// The model writes each score, from one prompt per agent.
    Generate,
    /// The counted cues alone, with no model.
    Cues,
    /// The published method: as `Generate`, with full prompts and the first 1,500 characters.
    Classic,
}

impl Readout {
    pub const ALL: [Self; 6] =
        [Self::Probe, Self::Answer, Self::AnswerJson, Self::Generate, Self::Cues, Self::Classic];

    /// As flags and stored files spell it.
    pub fn name(self) -> &'static str {
        ["probe", "answer", "answer-json", "generate", "cues", "classic"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|readout| readout.name().eq_ignore_ascii_case(name))
    }
}

/// An OpenAI-compatible server. Any key is read from `NEWSJURY_API_KEY`.
#[derive(Clone)]
pub struct Server {
    /// Such as `http://localhost:8080/v1`.
    pub url: String,
    pub options: EndpointOptions,
}

impl fmt::Debug for Server {
    /// The URL may hold a key.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Server").field("options", &self.options).finish_non_exhaustive()
    }
}
