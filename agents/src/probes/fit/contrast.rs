//! Contrast sets: one story, written once plainly and once with each dimension switched on.
//!
//! Probes fitted to the same label are one agent several times over. Contrast texts tell them apart.

use serde::Deserialize;

use crate::articles::Article;
use crate::error::{Error, Result};
use crate::panel::Panel;

#[derive(Clone, Debug, Default)]
pub struct Contrast {
    pub(super) articles: Vec<Article>,
    pub(super) versions: Vec<Version>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Version {
    pub story: usize,
    /// The agent whose dimension is switched on; none in the base.
    pub agent: Option<usize>,
}

/// A plain text, and its edit in one agent's dimension, as indices.
pub(crate) struct Pair {
    pub base: usize,
    pub edited: usize,
    pub agent: usize,
}

impl Contrast {
    /// Each line has `story`, `dimension` (`base` or an agent of `panel`), `text` and maybe `title`.
    pub fn from_json_lines(lines: &str, panel: &Panel) -> Result<Self> {
        #[derive(Deserialize)]
        struct Line {
            story: serde_json::Value,
            dimension: String,
            title: Option<String>,
            text: String,
        }
        let (mut contrast, mut stories) = (Self::default(), Vec::new());
        for (index, line) in lines.trim_start_matches('\u{feff}').lines().enumerate() {
            if line.trim().is_empty() {
                continue;
            }
            let mistake = |what: String| {
                Error::Probes(format!("line {} of the contrast set: {what}", index + 1))
            };
            let line: Line =
                serde_json::from_str(line).map_err(|error| mistake(error.to_string()))?;
            let is = |name: &str| name.eq_ignore_ascii_case(line.dimension.trim());
            let agent = panel.agent_names().into_iter().position(is);
            if agent.is_none() && !is("base") {
                return Err(mistake(format!(
                    "{:?} is neither `base` nor an agent",
                    line.dimension
                )));
            }
            let story =
                stories.iter().position(|story| *story == line.story).unwrap_or_else(|| {
                    stories.push(line.story);
                    stories.len() - 1
                });
            contrast.articles.push(Article::new(line.title.unwrap_or_default(), line.text));
            contrast.versions.push(Version { story, agent });
        }
        for (story, name) in stories.iter().enumerate() {
            let bases =
                contrast.versions.iter().filter(|it| it.story == story && it.agent.is_none());
            if bases.count() != 1 {
                return Err(Error::Probes(format!(
                    "the contrast story {name} must have one `base`"
                )));
            }
        }
        Ok(contrast)
    }

    /// The first `count` pairs, and the texts that they point to.
    pub(crate) fn first_pairs(&self, count: usize) -> (Vec<Article>, Vec<Pair>) {
        let pair = |(edited, text): (usize, &Version)| {
            let is_base = |other: &Version| other.story == text.story && other.agent.is_none();
            Some(Pair { agent: text.agent?, base: self.versions.iter().position(is_base)?, edited })
        };
        let pairs: Vec<_> = self.versions.iter().enumerate().filter_map(pair).take(count).collect();
        let needed = pairs.iter().map(|pair| 1 + pair.base.max(pair.edited)).max().unwrap_or(0);
        (self.articles[..needed].to_vec(), pairs)
    }

    pub fn len(&self) -> usize {
        self.articles.len()
    }

    pub fn is_empty(&self) -> bool {
        self.articles.is_empty()
    }
}
