//! Prints a line of JSON for each article in a file of JSON lines: its stance if the row has a
//! `claim` and a `sentence`, and otherwise its contradiction of itself. With each come the signs that
//! scripts/fit_entailment.py fits the weights on.

use anyhow::Context;
use newsjury::{Article, Entailment, Resources};
use serde_json::{Value, json};

fn main() -> anyhow::Result<()> {
    let path = std::env::args().nth(1).context("name a file of JSON lines")?;
    let model = Entailment::new(&Resources::default())?;
    for line in std::fs::read_to_string(path)?.lines() {
        let row: Value = serde_json::from_str(line)?;
        let [title, text, claim, sentence] =
            ["title", "text", "claim", "sentence"].map(|key| row[key].as_str().unwrap_or_default());
        let article = Article::new(title, text);
        let found = if claim.is_empty() {
            let shown = model.contradiction(&article)?.map(|it| [it.first, it.second]);
            json!({ "shown": shown, "pairs": model.contradiction_signs(&article)? })
        } else {
            let stance = model.stance(&article, claim, sentence)?;
            json!({ "stance": stance, "signs": model.stance_signs(&article, claim, sentence)? })
        };
        println!("{found}");
    }
    Ok(())
}
