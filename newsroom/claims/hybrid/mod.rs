//! The hybrid method: fitted agents find the claims, say how strong they are and weigh the argument,
//! and rules hold each against what the article offers. Nothing is judged from the model's memory.

mod case;
mod faults;
mod rules;
mod signs;
#[cfg(test)]
mod tests;
mod verdict;

use newsjury_agents::Progress;
use newsjury_agents::articles::Article;
use newsjury_agents::cues::Cues;

use self::case::Case;
use self::verdict::{analysis, claim, side_fault, weigh};
use super::judged::Judged;
use super::outline::Outline;
use crate::newsroom::checker::Checker;
use crate::newsroom::config::Config;
use crate::newsroom::error::Result;
use crate::newsroom::finding::Finding;
use crate::newsroom::shipped;

/// About 3,000 words.
pub(super) const MOST_CHARACTERS: usize = 20_000;
const MOST_SIDE_CLAIMS: usize = 6;
/// A side claim weighs its probability of being check-worthy.
const CENTRAL_WEIGHT: f64 = 2.0;
/// Every sentence is read for claims, so that takes the quickest model.
const SENTENCE_MODEL: &str = "multilingual";
/// The strength panel's label for a cause stated outright, and how sure it must be of it.
const CAUSE: &str = "cause";
const SURE: f64 = 0.6;

pub(super) struct Hybrid {
    worth: Checker,
    strength: Checker,
    argument: Checker,
    fallacy: Checker,
    cues: Cues,
}

/// A sentence that is taken as a claim, and what the agents made of it.
struct Candidate {
    sentence: usize,
    weight: f64,
    strength: Option<(String, f64)>,
}

impl Candidate {
    fn is_cause(&self) -> bool {
        self.strength.as_ref().is_some_and(|(label, chance)| label == CAUSE && *chance >= SURE)
    }
}

fn ask(checker: &mut Checker, texts: &[&str]) -> Result<Vec<Finding>> {
    checker.check(texts.iter().map(|&text| Article::new("", text)).collect(), &|_| {})
}

fn likeliest(found: Finding) -> Option<(String, f64)> {
    found.guess.and_then(|guess| Some((guess.label.clone(), guess.probability()?)))
}

impl Hybrid {
    pub(super) fn new(config: &Config, model: &str) -> Result<Self> {
        Ok(Self {
            worth: Checker::shipped("checkworthy", SENTENCE_MODEL, config)?,
            strength: Checker::shipped("strength", model, config)?,
            argument: Checker::shipped("argument", model, config)?,
            fallacy: Checker::shipped("fallacy", SENTENCE_MODEL, config)?,
            cues: Cues::new(&shipped::word_lists("en").into_iter().collect::<Vec<_>>())?,
        })
    }

    pub(super) fn judge(
        &mut self,
        outlines: &[&Outline],
        progress: Progress,
    ) -> Result<Vec<Result<Judged, String>>> {
        let cases: Vec<_> = outlines.iter().map(|outline| self.english_case(outline)).collect();
        let english = outlines.iter().zip(&cases).filter(|(_, case)| case.is_ok());
        let articles: Vec<_> = english.map(|(outline, _)| outline.as_article()).collect();
        (articles.len()..outlines.len()).for_each(|_| progress(false));
        let mut arguments = self.argument.check(articles, progress)?.into_iter();
        let judge = |(outline, case): (&&Outline, Result<Case, String>)| match case {
            Ok(mut case) => {
                let argument = arguments.next().unwrap_or_default();
                self.judge_english(outline, &mut case, argument).map(Ok)
            }
            Err(reason) => Ok(Err(reason)),
        };
        outlines.iter().zip(cases).map(judge).collect()
    }

    fn english_case(&self, outline: &Outline) -> Result<Case, String> {
        let case = Case::new(outline);
        match self.cues.count("", &case.sentences.join(" ")).language.as_str() {
            "en" | "und" => Ok(case),
            other => Err(format!(
                "its language is {other}, and the hybrid method reads only English; use \
                 --method holistic with a large model"
            )),
        }
    }

    /// The central claim, then the others in the article's order.
    fn candidates(&mut self, case: &Case) -> Result<Vec<Candidate>> {
        let (indices, texts): (Vec<_>, Vec<_>) = case.body().unzip();
        let mut sides = Vec::new();
        for ((sentence, text), found) in
            indices.into_iter().zip(&texts).zip(ask(&mut self.worth, &texts)?)
        {
            let is_bare = rules::is_bare_assertion(text);
            let guess = found.guess.filter(|guess| is_bare || guess.label == "yes");
            let weight = guess.and_then(|guess| guess.probabilities.last().copied());
            sides.extend(
                weight.map(|weight| (is_bare, Candidate { sentence, weight, strength: None })),
            );
        }
        sides.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.weight.total_cmp(&a.1.weight)));
        let central = Candidate { sentence: case.central, weight: CENTRAL_WEIGHT, strength: None };
        let mut all = vec![central];
        all.extend(sides.into_iter().take(MOST_SIDE_CLAIMS).map(|(_, side)| side));
        all.sort_by_key(|claim| claim.sentence);
        // A claim that has a source or a figure stands at any strength, which spares the slow model.
        let mut open: Vec<_> = (all.iter_mut())
            .filter(|it| {
                it.sentence == case.central
                    || rules::is_bare_assertion(&case.sentences[it.sentence])
            })
            .collect();
        let texts: Vec<_> = open.iter().map(|it| case.sentences[it.sentence].as_str()).collect();
        for (claim, found) in open.iter_mut().zip(ask(&mut self.strength, &texts)?) {
            claim.strength = likeliest(found);
        }
        Ok(all)
    }

    fn judge_english(
        &mut self,
        outline: &Outline,
        case: &mut Case,
        argument: Finding,
    ) -> Result<Judged> {
        let candidates = self.candidates(case)?;
        case.reads_as_cause = candidates[0].is_cause();
        let chances = argument.guess.map(|guess| guess.probabilities).unwrap_or_default();
        let (fault, confidence) = match (rules::central_fault(case), chances.try_into()) {
            (found, Ok(chances)) => {
                let (fault, confidence) = weigh(case, found, chances);
                (fault, Some(confidence))
            }
            (found, _) => (found, None),
        };
        let total: f64 = candidates.iter().map(|claim| claim.weight).sum();
        let claim = |candidate: &Candidate| {
            let own = side_fault(case, candidate, fault.as_ref());
            let fault = if candidate.sentence == case.central { &fault } else { &own };
            claim(outline, case, candidate, fault.as_ref(), total)
        };
        let mut claims: Vec<_> = candidates.iter().map(claim).collect();
        claims[0].confidence = confidence.unwrap_or(claims[0].confidence);
        let fallacy = match &fault {
            Some((fault, _)) if fault.fallacy.is_some() => fault.fallacy.map(String::from),
            Some((fault, shown)) if fault.is_fatal => {
                let argument = &case.sentences[*shown.first().unwrap_or(&case.lead)];
                let found = likeliest(ask(&mut self.fallacy, &[argument])?.remove(0));
                found.filter(|(_, chance)| *chance >= SURE).map(|it| it.0.replace('_', " "))
            }
            _ => None,
        };
        let analysis = analysis(outline.text(case.central), &claims, fault.as_ref(), fallacy);
        Ok(Judged {
            claims,
            analysis: argument.error.map_or(Ok(analysis), Err),
            review: None,
            is_cut: outline.is_cut,
        })
    }
}
