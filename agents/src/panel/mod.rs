//! A panel: one task, written as a TOML file.

mod file;
mod fit_options;
#[cfg(test)]
pub(crate) mod tests;
mod variants;

use newsjury_models::{Model, fingerprint};
use newsjury_text::ShortcutRules;
use serde::{Deserialize, Serialize};

pub use self::fit_options::FitOptions;
pub(crate) use self::fit_options::MAX_WEIGHT;
pub use self::variants::Variant;
use crate::articles::Article;
use crate::error::{Error, Result};

/// The labels of a task, and the agents that score a text for it.
#[derive(Clone, Debug)]
pub struct Panel {
    pub(crate) file: PanelFile,
    pub(crate) fingerprint: String,
    text: String,
}

/// The checked file, with its defaults filled in. docs/panels.md explains each key.
#[derive(Clone, Debug)]
pub(crate) struct PanelFile {
    pub name: String,
    pub labels: Vec<String>,
    pub model: Option<String>,
    pub sentences_of: Option<String>,
    pub cues: Vec<String>,
    pub max_tokens: Option<usize>,
    pub persona: String,
    pub introduction: String,
    pub shots: usize,
    pub calibrate: bool,
    pub shortcuts: ShortcutRules,
    pub review: Review,
    pub fit: FitDefaults,
    /// Those with a `statistic` are last, so leaving them out moves no other.
    pub agents: Vec<Agent>,
    pub examples: Vec<Example>,
}

/// What makes a text a poor subject for a panel.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Review {
    /// A text with fewer words is too short to judge.
    pub least_words: usize,
    /// Whether it matters that a text is unlike those that the probes were fitted on.
    pub unfamiliar: bool,
}

impl Default for Review {
    fn default() -> Self {
        Self { least_words: 40, unfamiliar: true }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct FitDefaults {
    layers: Option<Vec<usize>>,
    max_tokens: Option<usize>,
    question_weight: Option<f32>,
    ridge: Option<f32>,
    contrast_weight: Option<f32>,
    ignore_case: bool,
    passage_penalty: Option<f32>,
}

impl FitDefaults {
    fn options(&self, is_own_model: bool) -> FitOptions {
        let usual = FitOptions::default();
        FitOptions {
            layers: self.layers.iter().filter(|_| is_own_model).cloned().collect(),
            max_tokens: Vec::from_iter(self.max_tokens),
            ignores_case: self.ignore_case,
            passage_penalty: self.passage_penalty,
            question_weight: self.question_weight.map_or(usual.question_weight, |it| vec![it]),
            ridge: self.ridge.map_or(usual.ridge, |it| vec![it]),
            contrast_weight: self.contrast_weight.unwrap_or(usual.contrast_weight),
            ..usual
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Agent {
    pub name: String,
    /// The label that a score of 1 points to.
    pub label: usize,
    /// With one, the agent is asked nothing.
    pub statistic: Option<Statistic>,
    pub low: String,
    pub high: String,
    pub question: String,
    pub opening: String,
    /// In a panel of sentences, the agent of the articles' panel that it belongs to.
    pub under: Option<String>,
    /// In a panel of sentences, the labels that it learns besides its name.
    pub covers: Vec<String>,
}

/// In the order of a reading's token statistics.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Statistic {
    Likelihood,
    Rank,
    Entropy,
    Curvature,
}

#[derive(Clone, Debug)]
pub(crate) struct Example {
    pub label: usize,
    pub text: String,
}

impl Panel {
    /// Reads a panel file's text. A mistake is reported with its line.
    pub fn from_toml(text: &str) -> Result<Self> {
        let file = file::parse(text).map_err(Error::Panel)?;
        Ok(Self { file, fingerprint: fingerprint(text.as_bytes()), text: text.to_owned() })
    }

    /// The text that it was read from.
    pub fn to_toml(&self) -> &str {
        &self.text
    }

    pub fn name(&self) -> &str {
        &self.file.name
    }

    /// Of two labels, a score of 0 points to the first and 1 to the second.
    pub fn labels(&self) -> &[String] {
        &self.file.labels
    }

    pub fn agent_names(&self) -> Vec<&str> {
        self.file.agents.iter().map(|agent| agent.name.as_str()).collect()
    }

    /// The index of the label that the agents' scores point to, with no ensemble. Of two, it is
    /// the second from a mean score of 0.5; of more, the one whose agents have the highest mean.
    pub fn leaning(&self, scores: &[f64]) -> usize {
        let mean = |label: usize| {
            let own = self.file.agents.iter().zip(scores).filter(|(agent, _)| agent.label == label);
            let (count, sum) =
                own.fold((0.0, 0.0), |(count, sum), (_, it)| (count + 1.0, sum + it));
            // A label without an agent is what is left when no agent speaks up.
            if count > 0.0 { sum / count } else { 0.5 }
        };
        (0..self.file.labels.len()).max_by(|&a, &b| mean(a).total_cmp(&mean(b))).unwrap_or(0)
    }

    /// What a text is like to which an agent gives 0, and 1. The second is empty for an agent
    /// that reads a statistic and does not say.
    pub fn ends(&self, agent: &str) -> Option<[&str; 2]> {
        self.file.agents.iter().find(|it| it.name == agent).map(|it| [&*it.low, &*it.high])
    }

    /// What a text with this label is like, in the words of the agents' descriptions.
    pub fn meaning(&self, label: usize) -> String {
        let agents = self.file.asked().iter();
        let own: Vec<_> =
            agents.clone().filter(|it| it.label == label).map(|it| it.high.as_str()).collect();
        if own.is_empty() { agents.map(|it| it.low.as_str()).collect() } else { own }.join("; ")
    }

    /// Whether two probes would learn the same label, so that only contrast texts tell them apart.
    pub fn has_twin_agents(&self) -> bool {
        let mut labels = std::collections::HashSet::new();
        !self.file.asked().iter().all(|agent| labels.insert(agent.label))
    }

    /// The model to use where the user names none, as [`Model::fetch`] takes it.
    pub fn model(&self) -> Option<&str> {
        self.file.model.as_deref()
    }

    /// For a panel that labels single sentences, the panel of articles whose reading it shares.
    pub fn sentences_of(&self) -> Option<&str> {
        self.file.sentences_of.as_deref()
    }

    pub fn review(&self) -> &Review {
        &self.file.review
    }

    /// The word lists for the cues: language codes of built-in lists, or paths.
    pub fn cue_lists(&self) -> &[String] {
        &self.file.cues
    }

    /// What to fit on where there are no labelled rows: each agent's description and the examples.
    /// It is empty for a panel without examples.
    pub fn examples(&self) -> Vec<Article> {
        if self.file.examples.is_empty() {
            return Vec::new();
        }
        let descriptions = self.file.asked().iter().map(|agent| (agent.label, &agent.high));
        let examples = self.file.examples.iter().map(|example| (example.label, &example.text));
        let article = |(row, (label, text)): (usize, (usize, &String))| {
            let mut article = Article::new("", text);
            article.id = (row + 1).to_string();
            article.label = Some(label);
            article.source = self.file.name.clone();
            article
        };
        descriptions.chain(examples).enumerate().map(article).collect()
    }

    /// The settings of its `[fit]` table. Its layers count only for the panel's own model.
    pub fn fit_options(&self, model: &Model) -> FitOptions {
        let is_own = self.model().is_none_or(|name| model.is_named(name));
        let mut options = self.file.fit.options(is_own);
        if options.max_tokens.is_empty() {
            options.max_tokens.extend(self.file.max_tokens);
        }
        options
    }

    /// How much of an article a model that answers reads, if not all.
    pub fn max_tokens(&self) -> Option<usize> {
        self.file.max_tokens
    }

    /// The same panel, with the same text and fingerprint, as if it set `max_tokens`.
    pub fn cut_at(mut self, max_tokens: usize) -> Self {
        self.file.max_tokens = Some(max_tokens);
        self
    }

    /// The [`fingerprint`] of the panel's file.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Whether probes that were fitted for one suit the other.
    pub fn reads_like(&self, other: &Self) -> bool {
        self.probe_fingerprint() == other.probe_fingerprint()
    }

    /// Names only what probes depend on, so that they outlive an edit to a comment or a question.
    pub(crate) fn probe_fingerprint(&self) -> String {
        let PanelFile { labels, persona, introduction, shortcuts, agents, .. } = &self.file;
        let of_agent = |Agent { name, opening, label, statistic, .. }: &Agent| match statistic {
            None if labels.len() == 2 => serde_json::json!([name, opening]),
            _ => serde_json::json!([name, opening, label, statistic]),
        };
        let agents: Vec<_> = agents.iter().map(of_agent).collect();
        let parts = serde_json::json!([labels, persona, introduction, shortcuts.remove, agents]);
        fingerprint(parts.to_string().as_bytes())
    }
}

impl PanelFile {
    /// The agents that have a question, which every readout and model can score.
    pub fn asked(&self) -> &[Agent] {
        &self.agents[..self.agents.partition_point(|agent| agent.statistic.is_none())]
    }

    /// The examples that prompts show: each label's first, then each label's second, and so on.
    pub fn shown_examples(&self) -> Vec<&Example> {
        let mut seen = vec![0; self.labels.len()];
        let mut rounds = Vec::new();
        for example in &self.examples {
            rounds.push((seen[example.label], example));
            seen[example.label] += 1;
        }
        rounds.sort_by_key(|(round, _)| *round);
        rounds.into_iter().take(self.shots).map(|(_, example)| example).collect()
    }
}
