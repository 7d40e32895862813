//! What an article does with a claim that one of its sentences matches.
//!
//! A fact-check gives a claim bare and refutes it paragraphs later, so the headline and the rest of
//! the text count as much as the sentence. The model reads only the sentence beside the claim: on
//! the others it sees contradictions everywhere, and adds nothing to the cues.

use newsjury_agents::articles::Article;
use newsjury_text::{first_characters, without_markup};

use super::Entailment;
use super::cues::Cue;
use super::head::Features;
use super::lines::{Line, joined, stems};
use super::terms::prose;
use super::weights::WEIGHTS;
use crate::newsroom::error::Result;
use crate::newsroom::stance::Stance;

/// More than the model reads.
const MOST_CHARACTERS: usize = 2000;

impl Entailment {
    /// `sentence` is what matched the claim: the headline, a sentence or all of a post. Only English
    /// is understood. In doubt, an article reports a claim.
    pub fn stance(&self, article: &Article, claim: &str, sentence: &str) -> Result<Stance> {
        Ok(match self.stance_signs(article, claim, sentence)? {
            Some(signs) if WEIGHTS.asserts.log_odds(&signs) > 0.0 => Stance::Asserts,
            Some(signs) if WEIGHTS.denies.log_odds(&signs) > 0.0 => Stance::Denies,
            _ => Stance::Reports,
        })
    }

    /// What the weights are fitted on. Each speaks against asserting. `None` if a text is blank.
    #[doc(hidden)]
    pub fn stance_signs(
        &self,
        article: &Article,
        claim: &str,
        sentence: &str,
    ) -> Result<Option<Features>> {
        let plain = |text| prose(&without_markup(first_characters(text, MOST_CHARACTERS)));
        let (claim, sentence) = (plain(claim), plain(sentence));
        // PolitiFact's way to give a speaker's claim.
        let claim = claim.strip_prefix("Says ").unwrap_or(&claim);
        let Some(relation) = self.relations(&[(&sentence, claim)])?.remove(0) else {
            return Ok(None);
        };

        let (lines, own, claimed) = (Line::all_in(article), stems(&sentence), stems(claim));
        let shared = |line: &Line| line.stems.intersection(&own).count() as f64;
        let likeness = |line: &&Line| shared(line) / line.stems.union(&own).count().max(1) as f64;
        let nearest = lines.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let others = || lines.iter().filter(|line| shared(line) < 0.8 * line.stems.len() as f64);
        let is_about_claim = |line: &&Line| !line.stems.is_disjoint(&claimed);
        let headline = joined(others().filter(|it| it.sentence.is_headline).filter(is_about_claim));
        let rest = joined(others());
        let is_in_body = !rest.is_empty() && nearest.is_some_and(|it| !it.sentence.is_headline);

        // A word that the claim has too, as in "the vote was a hoax", is part of what is asserted.
        let adds = |text: &str, cue: Cue| f64::from(cue.count(text) > cue.count(claim));
        let density = |cue: Cue| if cue.is_in(claim) { 0.0 } else { cue.density(&rest) };
        // To quote a speaker is to assert the claim that they said it.
        let is_about_speech = Cue::Saying.is_in(claim);
        let quoted = nearest.filter(|_| !is_about_speech).map_or(0.0, |line| line.quoted);
        let negation = f64::from(Cue::Negation.is_in(&sentence) != Cue::Negation.is_in(claim));
        Ok(Some(Features::from([
            ("contradiction", relation.contradiction),
            ("unentailed_in_body", f64::from(is_in_body) * (1.0 - relation.entailment)),
            ("negation", negation),
            ("contradicting_negation", negation * relation.contradiction),
            ("denial", adds(&sentence, Cue::Denial)),
            ("reversal", adds(&sentence, Cue::Reversal)),
            ("doubt", adds(&sentence, Cue::Doubt)),
            ("hedge", adds(&sentence, Cue::Hedge)),
            ("saying", f64::from(!is_about_speech && Cue::Saying.is_in(&sentence))),
            ("question", f64::from(sentence.contains('?'))),
            ("quoted", quoted),
            ("headline_denial", adds(&headline, Cue::Denial)),
            ("headline_negation", adds(&headline, Cue::Negation)),
            ("headline_doubt", adds(&headline, Cue::Doubt)),
            ("headline_question", f64::from(headline.ends_with('?'))),
            ("rest_denial", density(Cue::Denial)),
            ("rest_doubt", density(Cue::Doubt)),
            ("rest_checking", density(Cue::Checking)),
            ("rest_spreading", density(Cue::Spreading)),
            ("rest_evidence", density(Cue::Evidence)),
        ])))
    }
}
