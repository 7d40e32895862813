//! The reasons for each finding, in words.
//!
//! They are put together from the evidence, unless a model that has passed the trial writes them.
//! That model is given the label, so the two cannot be at odds.

use newsjury_agents::articles::Article;
use newsjury_agents::{Brief, Panel, Shape, Writer};
use newsjury_text::sentences;

use super::config::Config;
use super::error::Result;
use super::finding::Finding;
use super::room::Newsroom;
use super::scorer::{failed_trial, writer};
use super::wording::Wording;

const MOST_CHARACTERS: usize = 240;

/// Fills in findings' explanations.
pub struct Explainer {
    writer: Option<Writer>,
    panel: Panel,
    /// One for each label.
    briefs: Vec<(String, Brief)>,
}

impl Explainer {
    /// `model` names a local one to write them. Otherwise the one whose answers are read may.
    pub fn new(newsroom: &mut Newsroom, model: Option<&str>) -> Result<Self> {
        let config =
            Config { model: model.map(String::from), server: None, ..newsroom.plan.config.clone() };
        let writer = match model {
            None => newsroom.writer()?,
            Some(name) => match failed_trial(&config, name)? {
                None => Some(writer(&config, name)?),
                Some(trial) => {
                    tracing::warn!(
                        "{name} failed the trial: {trial}. The reasons come from the evidence"
                    );
                    None
                }
            },
        };
        let panel = newsroom.panel();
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
        let briefs = panel.labels().iter().enumerate().map(brief).collect();
        Ok(Self { writer, panel: panel.clone(), briefs })
    }

    pub fn explain(&mut self, checked: &mut [(Article, Finding)]) -> Result<()> {
        for (_, finding) in checked.iter_mut() {
            finding.explanation = Wording::of(&self.panel).explanation(finding);
        }
        let Some(writer) = &mut self.writer else { return Ok(()) };
        let brief = |finding: &Finding| {
            let guess = finding.guess.as_ref().filter(|_| finding.withheld_for().is_none())?;
            self.briefs.iter().find(|(label, _)| *label == guess.label).map(|(_, brief)| brief)
        };
        let orders = checked.iter().filter_map(|(article, it)| Some((article, brief(it)?)));
        let replies = writer.write(orders, &|_| {})?;
        let labelled = checked.iter_mut().filter(|(_, finding)| brief(finding).is_some());
        for ((_, finding), reply) in labelled.zip(replies) {
            let written = reply.ok().and_then(|it| whole_sentences(it.value["reason"].as_str()?));
            finding.explanation = written.or(finding.explanation.take());
        }
        Ok(())
    }
}

/// A model may run on until the limit stops it in mid-word.
fn whole_sentences(reason: &str) -> Option<String> {
    let reason = reason.trim();
    match reason.chars().count() + 1 < MOST_CHARACTERS {
        true => Some(reason.to_owned()),
        false => {
            sentences(reason).into_iter().nth_back(1).map(|last| reason[..last.end].to_owned())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reason_never_stops_in_mid_sentence() {
        assert_eq!(whole_sentences(" It cites Dr. Roe. ").unwrap(), "It cites Dr. Roe.");
        let cut = format!("It is a claim. {}", "Word ".repeat(46));
        assert_eq!(whole_sentences(&cut).unwrap(), "It is a claim.");
        assert_eq!(whole_sentences(&"word ".repeat(48)), None);
    }
}
