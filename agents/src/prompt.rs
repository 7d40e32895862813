//! What is said around the article, for each readout. Changing a word here changes every score
//! of that readout, and voids what users fitted on them.

use newsjury_models::Script;

use crate::panel::{Agent, PanelFile};

/// Gives one agent's prompt.
pub(crate) type Wording = fn(&PanelFile, &Agent) -> Script;

const JSON_REQUEST: &str = "Reply with one JSON object, {\"score\": x}, where x is a number from 0.0 to 1.0, and nothing else.";

/// The article comes before anything particular to an agent, so that all agents can share it.
fn article_first(panel: &PanelFile, mut before: String, after: String, reply: &str) -> Script {
    if !panel.introduction.is_empty() {
        before += &format!("{}\n\n", panel.introduction);
    }
    Script { system: panel.persona.clone(), before, after, reply: reply.to_owned() }
}

/// A probe learns from labelled rows, so its prompt needs no examples.
pub(crate) fn probe(panel: &PanelFile, agent: &Agent) -> Script {
    article_first(panel, String::new(), String::new(), &agent.opening)
}

pub(crate) fn answer(panel: &PanelFile, agent: &Agent) -> Script {
    let Agent { question, low, high, .. } = agent;
    let after =
        format!("\n\nAnswer with one digit from 0 to 9. {question} 0 means {low}. 9 means {high}.");
    article_first(panel, examples(panel), after, "Rating: ")
}

pub(crate) fn generate(panel: &PanelFile, agent: &Agent) -> Script {
    let Agent { question, low, high, .. } = agent;
    let after = format!("\n\n{question} 0.0 means {low}. 1.0 means {high}. {JSON_REQUEST}");
    article_first(panel, examples(panel), after, "")
}

/// The published method: each agent has its own instructions, ahead of the article.
pub(crate) fn classic(panel: &PanelFile, agent: &Agent) -> Script {
    let Agent { name, question, low, high, .. } = agent;
    let negative = if panel.labels.len() == 2 { &panel.labels[0] } else { "different" };
    let positive = &panel.labels[agent.label];
    Script {
        system: format!(
            "{}\n\nYou are the {name} agent, and you judge this alone: {question}\n\
             Signs of a {negative} article, which score near 0.0: {low}.\n\
             Signs of a {positive} article, which score near 1.0: {high}.\n\
             Use the scores in between where the signs are mixed.",
            panel.persona
        ),
        before: "Article:\n".into(),
        after: format!("\n\n{JSON_REQUEST}"),
        reply: String::new(),
    }
}

/// They end with a warning, since models tend to label an example in place of the input.
fn examples(panel: &PanelFile) -> String {
    let shown: String = (panel.shown_examples().iter())
        .map(|it| format!("Example: {}\nLabel: {}\n\n", it.text.trim(), panel.labels[it.label]))
        .collect();
    if shown.is_empty() {
        shown
    } else {
        shown + "The examples end here. Judge only what follows.\n\n"
    }
}
