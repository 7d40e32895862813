//! Type, target and harm as a generating model chooses them, from a few-shot prompt.

use newsjury_agents::articles::Article;
use newsjury_agents::{Brief, Progress, Shape, Unscored, Writer};
use serde_json::Value;

use super::fields::{Manipulation, Traits};
use crate::newsroom::error::Result;

const PROMPT: &str = include_str!("../../data/prompts/triage.txt");
const POLITICIAN: &str = "Political-figure";
const HIGH: &str = "High";

pub(super) struct Chooser {
    writer: Writer,
    brief: Brief,
}

impl Chooser {
    /// The model is not offered Authentic: the veracity settles that, on top of its choice.
    pub(super) fn new(writer: Writer) -> Self {
        let shape = Shape::object([
            ("manipulation_type", Shape::choice(Manipulation::ALL.map(Manipulation::name))),
            ("target_group", Shape::choice([POLITICIAN, "None"])),
            ("harm_level", Shape::choice(["Medium", HIGH])),
        ]);
        let request = "\n\nReply with the JSON object for this article, not for an example.";
        let mut brief = Brief::new(PROMPT, "Article:\n", request, shape);
        brief.max_tokens = 400;
        Self { writer, brief }
    }

    pub(super) fn choose(
        &mut self,
        articles: &[Article],
        progress: Progress,
    ) -> Result<Vec<Result<Traits, Unscored>>> {
        let orders = articles.iter().map(|article| (article, &self.brief));
        let replies = self.writer.write(orders, progress)?;
        Ok(replies.into_iter().map(|reply| traits(&reply?.value)).collect())
    }
}

fn traits(reply: &Value) -> Result<Traits, Unscored> {
    let named = Manipulation::ALL.into_iter().find(|it| reply["manipulation_type"] == it.name());
    Ok(Traits {
        manipulation: named.ok_or_else(|| Unscored::OffList("manipulation_type".into()))?,
        targets_politician: reply["target_group"] == POLITICIAN,
        is_very_harmful: reply["harm_level"] == HIGH,
    })
}
