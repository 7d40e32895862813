//! A panel: one task, written as a TOML file.

use std::collections::HashSet;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::fingerprint;

const FORMAT: u32 = 1;
/// Each agent is one sequence in llama.cpp's batch, and a column that people read.
const MAX_AGENTS: usize = 32;
/// Columns of the scores file, which no agent may be named after.
const RESERVED_NAMES: [&str; 15] = [
    "id",
    "label",
    "language",
    "cut",
    "error",
    "text_hash",
    "source",
    "row",
    "shard",
    "labels",
    "model",
    "panel",
    "readout",
    "probes",
    "format",
];

/// The labels of a task, and the agents that score a text for it.
#[derive(Clone, Debug)]
pub struct Panel {
    pub(crate) file: PanelFile,
    pub(crate) fingerprint: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PanelFile {
    #[serde(rename = "format")]
    _format: Option<u32>,
    pub name: String,
    pub labels: Vec<String>,
    #[serde(default)]
    pub cues: Vec<String>,
    #[serde(default = "default_max_tokens")]
    pub max_tokens: usize,
    pub persona: String,
    #[serde(default)]
    pub introduction: String,
    #[serde(default)]
    pub shortcuts: ShortcutRules,
    pub agents: Vec<Agent>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct ShortcutRules {
    pub remove: bool,
    pub outlets: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Agent {
    pub name: String,
    pub low: String,
    pub high: String,
    pub question: String,
    pub opening: String,
}

fn default_max_tokens() -> usize {
    320
}

impl Panel {
    /// Reads a panel file's text. A mistake in the TOML is reported with its line.
    pub fn from_toml(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: Option<u32>,
        }
        let mistake = |error: toml::de::Error| Error::Panel(error.to_string());
        let format = toml::from_str::<Header>(text).map_err(mistake)?.format.unwrap_or(1);
        if format > FORMAT {
            return Err(Error::Panel(format!(
                "the panel has format {format} and this release reads up to {FORMAT}; update newsjury"
            )));
        }
        let file: PanelFile = toml::from_str(text).map_err(mistake)?;
        file.check().map_err(Error::Panel)?;
        Ok(Self { file, fingerprint: fingerprint(text.as_bytes()) })
    }

    pub fn name(&self) -> &str {
        &self.file.name
    }

    /// The label that a score of 0 points to, then the one that 1 points to.
    pub fn labels(&self) -> &[String] {
        &self.file.labels
    }

    pub fn agent_names(&self) -> Vec<&str> {
        self.file.agents.iter().map(|agent| agent.name.as_str()).collect()
    }

    /// The word lists for the cues: language codes of built-in lists, or paths.
    pub fn cue_lists(&self) -> &[String] {
        &self.file.cues
    }

    /// The [`fingerprint`] of the panel's file.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Names only what probes depend on, so that they outlive an edit to a comment or a question.
    pub(crate) fn probe_fingerprint(&self) -> String {
        let PanelFile { labels, persona, introduction, shortcuts, agents, .. } = &self.file;
        let agents: Vec<_> = agents.iter().map(|agent| (&agent.name, &agent.opening)).collect();
        let parts = serde_json::json!([labels, persona, introduction, shortcuts.remove, agents]);
        fingerprint(parts.to_string().as_bytes())
    }
}

impl PanelFile {
    fn check(&self) -> Result<(), String> {
        let is_name = |name: &str| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
        };
        match self.labels.as_slice() {
            [a, b] if is_name(a) && is_name(b) && a.to_lowercase() != b.to_lowercase() => {}
            _ => return Err("`labels` must be two different words, the positive one last".into()),
        }
        if !(1..=MAX_AGENTS).contains(&self.agents.len()) {
            return Err(format!("a panel has 1 to {MAX_AGENTS} agents, not {}", self.agents.len()));
        }
        let mut taken: HashSet<String> = RESERVED_NAMES.map(String::from).into();
        for Agent { name, opening, .. } in &self.agents {
            if !is_name(name) {
                return Err(format!("the agent name {name:?} must be one word"));
            }
            if name.starts_with("cue_") || !taken.insert(name.to_lowercase()) {
                return Err(format!("the agent name {name:?} is taken by another agent or column"));
            }
            if opening.trim().is_empty() {
                return Err(format!("the agent {name} has an empty `opening`"));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub(crate) const TONE: &str = r#"
name = "tone"
labels = ["calm", "angry"]
persona = "You judge tone."
[[agents]]
name = "anger"
low = "calm"
high = "furious"
question = "How angry is it?"
opening = "Its tone is"
"#;

    fn refusal(text: &str) -> String {
        Panel::from_toml(text).unwrap_err().to_string()
    }

    #[test]
    fn a_misspelt_key_is_reported_with_its_line() {
        let message = refusal(&TONE.replace("question", "qestion"));
        assert!(message.contains("line 9") && message.contains("qestion"), "{message}");
    }

    #[test]
    fn names_that_would_clash_in_the_scores_file_are_refused() {
        assert!(refusal(&TONE.replace("\"anger\"", "\"Label\"")).contains("taken"));
        assert!(refusal(&TONE.replace("\"angry\"]", "\"Calm\"]")).contains("two different"));
    }

    #[test]
    fn a_newer_format_is_named_before_its_unknown_keys() {
        assert!(refusal(&format!("format = 2\nnovel = 1\n{TONE}")).contains("format 2"));
    }

    #[test]
    fn probes_outlive_a_comment_but_not_a_new_opening() {
        let of = |text: &str| Panel::from_toml(text).unwrap().probe_fingerprint();
        assert_eq!(of(TONE), of(&format!("# mine\n{TONE}")));
        assert_ne!(of(TONE), of(&TONE.replace("Its tone", "The mood")));
    }
}
