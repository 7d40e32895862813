//! Trying a panel's prompt variants on labelled rows.

use newsjury_agents::articles::Article;
use newsjury_agents::models::Model;
use newsjury_agents::{Progress, Variant};
use newsjury_ensemble::Confusion;

use super::error::{Error, Result, require};
use super::plan::Plan;
use super::scorer::Scorer;

/// How each variant did on the labelled ones of `articles`, and the index of the best.
pub(crate) fn compare(
    plan: &Plan,
    articles: &[Article],
    progress: Progress,
) -> Result<(Vec<(Variant, Confusion)>, usize)> {
    let (labels, mut trials) = (plan.panel.labels(), Vec::new());
    for (label, name) in labels.iter().enumerate() {
        let is_present = articles.iter().any(|article| article.label == Some(label));
        require!(
            is_present,
            Rows,
            "no row is labelled {name}, and comparing takes rows of every label"
        );
    }
    for variant in plan.panel.variants()? {
        let mut plan = plan.clone();
        plan.panel = variant.panel.clone();
        let mut confusion = Confusion::new(labels.len());
        for scored in Scorer::untried(plan, Model::default_name())?.score(
            articles.to_vec(),
            false,
            progress,
        )? {
            let assessment = scored.assessment.ok().flatten();
            let answer = assessment.map(|it| variant.panel.leaning(&it.scores));
            scored.article.label.iter().for_each(|&label| confusion.add(label, answer));
        }
        trials.push((variant, confusion));
    }
    // Of equals the first wins, which is the cheapest.
    let macro_f1 = |trial: usize| trials[trial].1.macro_f1().unwrap_or(0.0);
    let best = (0..trials.len())
        .min_by(|&a, &b| macro_f1(b).total_cmp(&macro_f1(a)))
        .filter(|&best| trials[best].1.unjudged() < articles.len());
    let none = "no variant could score any row; `agents extract --readout answer` says why";
    Ok((trials, best.ok_or_else(|| Error::Rows(none.into()))?))
}
