//! A panel's TOML as it is written, and its check. Every mistake is reported with its line.

use std::collections::HashSet;
use std::ops::Range;

use newsjury_models::TOKEN_BUDGETS;
use newsjury_text::ShortcutRules;
use serde::Deserialize;
use toml::Spanned;

use super::{Agent, Example, FitDefaults, PanelFile, Review, Statistic};

pub(super) const FORMAT: u32 = 3;
/// Each agent is one sequence in the model's batch, and a column that people read.
const MAX_AGENTS: usize = 32;
const MAX_LABELS: usize = 32;
const DEFAULT_SHOTS: usize = 6;
pub(super) const PLAIN_PERSONA: &str = "You are a helpful assistant.";
/// Columns of the scores file, which no agent may be named after.
const RESERVED_NAMES: &str = "id label language cut error text_hash source row shard labels model panel readout probes format";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "format")]
    _format: Option<u32>,
    name: String,
    labels: Spanned<Vec<String>>,
    model: Option<String>,
    sentences_of: Option<String>,
    #[serde(default)]
    cues: Vec<String>,
    max_tokens: Option<Spanned<usize>>,
    persona: Option<String>,
    #[serde(default)]
    introduction: String,
    shots: Option<Spanned<usize>>,
    #[serde(default)]
    calibrate: bool,
    #[serde(default)]
    shortcuts: ShortcutRules,
    #[serde(default)]
    review: Review,
    fit: Option<Spanned<FitDefaults>>,
    agents: Spanned<Vec<WrittenAgent>>,
    #[serde(default)]
    examples: Vec<WrittenExample>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenAgent {
    name: Spanned<String>,
    label: Option<Spanned<String>>,
    statistic: Option<Statistic>,
    low: Option<String>,
    high: Option<String>,
    question: Option<String>,
    opening: Option<Spanned<String>>,
    under: Option<String>,
    #[serde(default)]
    covers: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenExample {
    label: Spanned<String>,
    text: Spanned<String>,
}

/// The bytes of the file that are at fault, and what is wrong with them.
type Mistake = (Range<usize>, String);

fn require<T>(holds: bool, at: &Spanned<T>, what: impl Into<String>) -> Result<(), Mistake> {
    if holds { Ok(()) } else { Err((at.span(), what.into())) }
}

pub(super) fn parse(text: &str) -> Result<PanelFile, String> {
    #[derive(Deserialize)]
    struct Header {
        format: Option<u32>,
    }
    let Header { format } = toml::from_str(text).map_err(|error| error.to_string())?;
    if let Some(format) = format.filter(|&format| format > FORMAT) {
        return Err(format!(
            "the panel has format {format} and this release reads up to {FORMAT}; update newsjury"
        ));
    }
    let written: Written = toml::from_str(text).map_err(|error| error.to_string())?;
    written.checked().map_err(|(bytes, what)| {
        let line = 1 + text.bytes().take(bytes.start).filter(|&byte| byte == b'\n').count();
        format!("line {line}: {what}")
    })
}

fn is_name(name: &str) -> bool {
    name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

fn find_label(labels: &[String], name: &str) -> Option<usize> {
    labels.iter().position(|label| label.to_lowercase() == name.to_lowercase())
}

fn known_label(labels: &[String], name: &Spanned<String>) -> Result<usize, Mistake> {
    find_label(labels, name.get_ref()).ok_or_else(|| {
        let (given, known) = (name.get_ref(), labels.join(", "));
        (name.span(), format!("{given:?} is not one of the labels ({known})"))
    })
}

impl Written {
    fn checked(self) -> Result<PanelFile, Mistake> {
        let labels = self.checked_labels()?;
        let agents = self.checked_agents(&labels)?;
        let mut examples = Vec::new();
        for WrittenExample { label, text } in self.examples {
            require(!text.get_ref().trim().is_empty(), &text, "the example has no text")?;
            examples
                .push(Example { label: known_label(&labels, &label)?, text: text.into_inner() });
        }
        if let Some(budget) = &self.max_tokens {
            let (least, most) = TOKEN_BUDGETS.into_inner();
            let fits = TOKEN_BUDGETS.contains(budget.get_ref());
            require(fits, budget, format!("`max_tokens` is from {least} to {most}"))?;
        }
        if let Some(shots) = &self.shots {
            let count = examples.len();
            require(*shots.get_ref() <= count, shots, format!("there are only {count} examples"))?;
        }
        if let Some(fit) = &self.fit {
            fit.get_ref().options(true).check().map_err(|error| (fit.span(), error.to_string()))?;
        }
        Ok(PanelFile {
            name: self.name,
            labels,
            model: self.model,
            sentences_of: self.sentences_of,
            cues: self.cues,
            max_tokens: self.max_tokens.map(Spanned::into_inner),
            persona: self.persona.unwrap_or_else(|| PLAIN_PERSONA.into()),
            introduction: self.introduction,
            shots: self.shots.map_or(DEFAULT_SHOTS, Spanned::into_inner),
            calibrate: self.calibrate,
            shortcuts: self.shortcuts,
            review: self.review,
            fit: self.fit.map(Spanned::into_inner).unwrap_or_default(),
            agents,
            examples,
        })
    }

    fn checked_labels(&self) -> Result<Vec<String>, Mistake> {
        let labels = self.labels.get_ref();
        let different: HashSet<_> = labels.iter().map(|label| label.to_lowercase()).collect();
        require(
            (2..=MAX_LABELS).contains(&labels.len()) && different.len() == labels.len(),
            &self.labels,
            format!("`labels` must be two different words or more, up to {MAX_LABELS}"),
        )?;
        for label in labels {
            let what = format!("the label {label:?} must be one word; join words with _ or -");
            require(is_name(label), &self.labels, what)?;
        }
        Ok(labels.clone())
    }

    /// Those that are asked a question come first.
    fn checked_agents(&self, labels: &[String]) -> Result<Vec<Agent>, Mistake> {
        let count = self.agents.get_ref().len();
        let what = format!("a panel has 1 to {MAX_AGENTS} agents, not {count}");
        require((1..=MAX_AGENTS).contains(&count), &self.agents, what)?;
        let mut taken: HashSet<String> = RESERVED_NAMES.split(' ').map(String::from).collect();
        let mut agents = Vec::new();
        for agent in self.agents.get_ref() {
            let name = agent.name.get_ref();
            require(
                is_name(name),
                &agent.name,
                format!("the agent name {name:?} must be one word"),
            )?;
            require(
                !name.starts_with("cue_") && taken.insert(name.to_lowercase()),
                &agent.name,
                format!("the agent name {name:?} is taken by another agent or column"),
            )?;
            agents.push(agent.checked(labels)?);
        }
        agents.sort_by_key(|agent| agent.statistic.is_some());
        let is_asked = agents[0].statistic.is_none();
        require(is_asked, &self.agents, "a panel needs an agent that is no `statistic`")?;
        Ok(agents)
    }
}

impl WrittenAgent {
    fn checked(&self, labels: &[String]) -> Result<Agent, Mistake> {
        let name = self.name.get_ref();
        let label = match &self.label {
            Some(label) => known_label(labels, label)?,
            None if labels.len() == 2 => 1,
            None => find_label(labels, name).ok_or_else(|| {
                let what = format!(
                    "with more than two labels, name the agent {name} after one, or give it a `label`"
                );
                (self.name.span(), what)
            })?,
        };
        require(
            label == 1 || labels.len() > 2,
            &self.name,
            format!("with two labels, every agent's score of 1 points to {}", labels[1]),
        )?;
        require(
            self.high.is_some() || self.statistic.is_some(),
            &self.name,
            format!("the agent {name} needs `high`: what a text with a score of 1 is like"),
        )?;
        if let Some(opening) = &self.opening {
            let what = format!("the agent {name} has an empty `opening`");
            require(!opening.get_ref().trim().is_empty(), opening, what)?;
        }
        let subject = name.replace(['_', '-'], " ");
        Ok(Agent {
            name: name.clone(),
            label,
            statistic: self.statistic,
            low: self.low.clone().unwrap_or_else(|| "nothing of the kind".into()),
            high: self.high.clone().unwrap_or_default(),
            question: (self.question.clone())
                .unwrap_or_else(|| format!("How well does \"{subject}\" describe the text?")),
            opening: (self.opening.clone())
                .map_or_else(|| format!("As to {subject}, the text is"), Spanned::into_inner),
            under: self.under.clone(),
            covers: self.covers.clone(),
        })
    }
}
