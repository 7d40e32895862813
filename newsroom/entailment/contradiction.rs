//! Two sentences of one article that cannot both be true.
//!
//! The model calls any two different events with one subject a contradiction, and so finds one in
//! most sound reports. A fitted head tells a real one by how far it rules out neutrality.

use newsjury_agents::articles::Article;
use newsjury_text::Span;

use super::Entailment;
use super::candidates::candidates;
use super::cues::Cue;
use super::head::Features;
use super::lines::{Line, joined};
use super::terms::terms;
use super::weights::WEIGHTS;
use crate::newsroom::error::Result;
use crate::newsroom::finding::Contradiction;

impl Entailment {
    /// The likeliest, if any is likely enough. Only English is understood. Quotations, and two
    /// speakers who disagree, are left out.
    pub fn contradiction(&self, article: &Article) -> Result<Option<Contradiction>> {
        let weighed = |([first, second], signs): ([Span; 2], Features)| Contradiction {
            first,
            second,
            probability: WEIGHTS.contradicts.probability(&signs),
        };
        let pairs = self.contradiction_signs(article)?.into_iter().map(weighed);
        let likeliest = pairs.max_by(|a, b| a.probability.total_cmp(&b.probability));
        Ok(likeliest.filter(|it| it.probability >= WEIGHTS.contradicts_from))
    }

    /// Each candidate with what the weights are fitted on.
    #[doc(hidden)]
    pub fn contradiction_signs(&self, article: &Article) -> Result<Vec<([Span; 2], Features)>> {
        let lines = Line::all_in(article);
        let pairs = candidates(&lines);
        // The model has been trained on hypotheses that are shorter than their premises.
        let by_length = pairs
            .iter()
            .map(|&[a, b]| if a.text().len() < b.text().len() { (b, a) } else { (a, b) });
        let asked =
            Vec::from_iter(by_length.clone().map(|(long, short)| (long.text(), short.text())));
        // A fact-check sets a claim against the facts on purpose.
        let checking = Cue::Checking.density(&joined(&lines));
        let log_ratio = |a: f64, b: f64| (a.max(f64::EPSILON) / b.max(f64::EPSILON)).ln();
        let mut found = Vec::new();
        for ((pair, (long, short)), relation) in
            pairs.iter().zip(by_length).zip(self.relations(&asked)?)
        {
            let Some(relation) = relation else { continue };
            let signs = Features::from([
                ("contradiction", log_ratio(relation.contradiction, relation.neutral)),
                ("entailment", log_ratio(relation.entailment, relation.neutral)),
                ("other_name", has_other_name(short, long).into()),
                ("checking", checking),
            ]);
            found.push((pair.map(|line| line.span(article)), signs));
        }
        Ok(found)
    }
}

/// Then it may well be about someone else. A first word or a headline has capitals anyway.
fn has_other_name(line: &Line, other: &Line) -> bool {
    let after_first = line.text().split_once(' ').map_or("", |(_, rest)| rest);
    let words = after_first.split(' ').filter(|word| !Cue::Figure.is_in(word));
    let mut names = words.flat_map(terms).filter(|term| term.is_name);
    !line.sentence.is_headline && names.any(|name| !other.stems.contains(&name.stem))
}
