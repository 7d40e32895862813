//! `--explain`: a generating model's sentence of reasons for each label.
//!
//! The label is settled first and given to the model, so the two cannot be at odds.

use anyhow::Result;
use newsjury_agents::articles::Article;
use newsjury_agents::{Brief, Panel, Shape, Writer};

use crate::checker::Finding;

const MOST_CHARACTERS: usize = 240;

pub(super) struct Explainer {
    writer: Writer,
    /// One for each label.
    briefs: Vec<(String, Brief)>,
}

impl Explainer {
    pub(super) fn new(writer: Writer, panel: &Panel) -> Self {
        let brief = |(index, label): (usize, &String)| {
            let request = format!(
                "\n\nThe task is \"{}\", and the label of this text is \"{label}\", which stands for: {}. \
                 In one sentence, say what in the text is the reason. Reply with JSON that has the key \"reason\".",
                panel.name(),
                panel.meaning(index),
            );
            let shape = Shape::object([("reason", Shape::text(12..=MOST_CHARACTERS))]);
            let mut brief = Brief::new("You explain labels briefly.", "Text:\n", request, shape);
            brief.max_tokens = 320;
            (label.clone(), brief)
        };
        Self { writer, briefs: panel.labels().iter().enumerate().map(brief).collect() }
    }

    /// Gives the number of labels that the model left unexplained.
    pub(super) fn explain(&mut self, checked: &mut [(Article, Finding)]) -> Result<usize> {
        let brief = |finding: &Finding| {
            self.briefs.iter().find(|(label, _)| Some(label) == finding.leaning.as_ref())
        };
        let orders =
            (checked.iter()).filter_map(|(article, finding)| Some((article, &brief(finding)?.1)));
        let replies = self.writer.write(orders, &|_| {})?;
        let labelled = checked.iter_mut().filter(|(_, finding)| brief(finding).is_some());
        let mut failures = 0;
        for ((article, finding), reply) in labelled.zip(replies) {
            match reply {
                Ok(reply) => {
                    finding.explanation = reply.value["reason"].as_str().map(first_sentence)
                }
                Err(reason) => {
                    failures += 1;
                    tracing::warn!("id {:?} has no explanation: {reason}", article.id);
                }
            }
        }
        Ok(failures)
    }
}

/// A small model runs on until the limit stops it in mid-word.
fn first_sentence(reason: &str) -> String {
    let reason = reason.trim();
    if reason.chars().count() + 1 < MOST_CHARACTERS {
        return reason.to_owned();
    }
    match (reason.find(". "), reason.rfind(' ')) {
        (Some(stop), _) => reason[..=stop].to_owned(),
        (None, gap) => format!("{}…", &reason[..gap.unwrap_or(reason.len())]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_reason_that_was_cut_off_is_shortened() {
        assert_eq!(first_sentence(" It cites Dr. Roe. "), "It cites Dr. Roe.");
        assert_eq!(first_sentence(&"It is a claim. ".repeat(16)), "It is a claim.");
        assert!(first_sentence(&"word ".repeat(48)).ends_with("word…"));
    }
}
