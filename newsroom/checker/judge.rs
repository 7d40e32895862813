//! From an article's scores to its finding.

use newsjury_agents::articles::Article;
use newsjury_agents::cues::Cues;
use newsjury_agents::{Assessment, Evidence, Mark, Panel, Unscored};
use newsjury_ensemble::{Ensemble, Verdict};
use newsjury_text::Span;

use super::grounds::{Grounds, Profile};
use crate::newsroom::error::{Error, Result};
use crate::newsroom::finding::{Finding, Guess, Keyed, Quote, Reason, Technique};
use crate::newsroom::scorer::Scored;

const SENTENCES_SHOWN: usize = 3;

pub(super) struct Judge {
    pub ensemble: Option<Ensemble>,
    pub panel: Panel,
    pub agents: Vec<String>,
    pub model: Option<String>,
    pub grounds: Grounds,
    pub undecided_from: Option<f64>,
}

/// The user's share of the positive label, and the ensemble as it is at that share.
pub(super) struct Prior(f64, Ensemble);

impl Judge {
    pub(super) fn at_prior(&self, share: f64) -> Result<Prior> {
        let lacking =
            || Error::Config("--prior moves probabilities, which take an ensemble".into());
        let ensemble = self.ensemble.as_ref().ok_or_else(lacking)?;
        Ok(Prior(share, ensemble.with_prior(share)?))
    }

    pub(super) fn finding(
        &self,
        scored: &Scored,
        text: &Profile,
        prior: Option<&Prior>,
    ) -> Finding {
        let mut finding = Finding::blank(&scored.article, &text.language);
        let assessment = match &scored.assessment {
            Ok(assessment) => assessment.as_ref(),
            // A bare link is a text like any other that is too short.
            Err(Unscored::NoWords) => {
                finding.withhold(Reason::too_short(0, self.panel.review().least_words.max(1)));
                return finding;
            }
            Err(reason) => {
                finding.fail(reason);
                return finding;
            }
        };
        finding.model.clone_from(&self.model);
        if let Some(assessment) = assessment {
            self.add_scores(&mut finding, &scored.article, assessment);
        }
        let judged = match &self.ensemble {
            Some(ensemble) => self.add_verdict(&mut finding, ensemble, scored, prior),
            None => {
                finding.add_reason(Reason::uncalibrated());
                // Agents can be held against each other, where a lone score has no scale.
                let guess = finding.guess.as_ref().filter(|_| self.panel.labels().len() > 2);
                finding.verdict = guess.map(|guess| guess.label.clone());
                Ok(())
            }
        };
        for reason in self.grounds.lacks(text, assessment) {
            if reason.withholds { finding.withhold(reason) } else { finding.add_reason(reason) }
        }
        if let (Err(error), None) = (judged, finding.withheld_for()) {
            finding.fail(&error);
        }
        finding
    }

    fn per_agent<T>(&self, values: impl Iterator<Item = T>) -> Keyed<T> {
        Keyed(self.agents.iter().cloned().zip(values).collect())
    }

    fn add_scores(&self, finding: &mut Finding, article: &Article, assessment: &Assessment) {
        let Assessment { scores, evidence, .. } = assessment;
        finding.scores = self.per_agent(scores.iter().map(|&score| rounded(score)));
        finding.mean_score = Some(rounded(scores.iter().sum::<f64>() / scores.len() as f64));
        finding.cut = assessment.is_cut;
        finding.worst_passage =
            assessment.worst_passage.clone().map(|part| Span::new(article, false, part));
        let technique = |mark: &Mark| Technique {
            name: mark.name.clone(),
            meaning: mark.meaning.clone(),
            agent: mark.agent.clone(),
            probability: rounded(mark.probability),
            span: Span::new(article, mark.is_headline, mark.characters.clone()),
            quoted: mark.is_quoted,
        };
        finding.techniques =
            assessment.marks.as_ref().map(|all| all.iter().map(technique).collect());
        let label = self.panel.labels()[self.panel.leaning(scores)].clone();
        finding.guess = Some(Guess { label, probabilities: Vec::new() });
        let raising =
            evidence.iter().map(|all| quotes(article, all.iter().filter(|it| it.effect > 0.0)));
        finding.evidence = self.per_agent(raising);
        let lowering = evidence
            .iter()
            .map(|all| quotes(article, all.iter().rev().filter(|it| it.effect < 0.0)));
        finding.counter_evidence = self.per_agent(lowering);
    }

    /// A prior moves the probability and the threshold alike, so the verdict and the doubts about
    /// it are settled without.
    fn add_verdict(
        &self,
        finding: &mut Finding,
        ensemble: &Ensemble,
        scored: &Scored,
        prior: Option<&Prior>,
    ) -> Result<()> {
        let (plain, labels) = (verdict(ensemble, &finding.scores, scored)?, ensemble.labels());
        let (shown, at_prior) = match prior {
            Some(Prior(_, moved)) => (verdict(moved, &finding.scores, scored)?, moved),
            None => (plain.clone(), ensemble),
        };
        (finding.probability, finding.prior) = (Some(shown.probability), prior.map(|it| it.0));
        finding.threshold = (labels.len() == 2).then(|| at_prior.threshold());
        finding.calibrated = !ensemble.is_label_free();
        if labels.len() > 2 {
            finding.probabilities.0 = labels.iter().cloned().zip(shown.probabilities).collect();
        }
        let (mut label, probabilities) = (plain.label, plain.probabilities);
        let band = self.undecided_from.map(|from| from..ensemble.threshold());
        if band.as_ref().is_some_and(|band| band.contains(&plain.probability)) {
            finding.add_reason(Reason::undecided());
            label = labels[usize::from(plain.probability >= 0.5)].clone();
        } else {
            (finding.verdict, finding.confidence) = (Some(label.clone()), Some(shown.confidence));
            let doubt = match (labels.len(), band) {
                (2, Some(band)) if plain.probability >= band.end => None,
                (2, Some(band)) => Reason::near_threshold(plain.probability, band.start),
                (2, None) => Reason::near_threshold(plain.probability, ensemble.threshold()),
                _ => Reason::close_call(&probabilities, labels),
            };
            doubt.into_iter().for_each(|doubt| finding.add_reason(doubt));
        }
        plain.note.into_iter().for_each(|note| finding.add_reason(Reason::incomplete(note)));
        finding.guess = Some(Guess { label, probabilities });
        Ok(())
    }
}

fn verdict(ensemble: &Ensemble, scores: &Keyed<f64>, scored: &Scored) -> Result<Verdict> {
    let value = |feature: &String| match Cues::NAMES.iter().position(|cue| cue == feature) {
        Some(cue) => scored.cues.values[cue].map(rounded),
        None => scores.0.iter().find(|(agent, _)| agent.to_lowercase() == *feature).map(|it| it.1),
    };
    let values: Vec<_> = ensemble.features().iter().map(value).collect();
    let group = ensemble
        .group_column()
        .map(|_| scored.article.kept.first().unwrap_or(&scored.cues.language));
    Ok(ensemble.judge(&values, group.map(String::as_str))?)
}

/// As in the scores file, so that `check` and `ensemble predict` agree.
pub(crate) fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

fn quotes<'a>(article: &Article, sentences: impl Iterator<Item = &'a Evidence>) -> Vec<Quote> {
    let quote = |sentence: &Evidence| Quote {
        span: Span::new(article, sentence.is_headline, sentence.characters.clone()),
        effect: rounded(sentence.effect),
    };
    sentences.take(SENTENCES_SHOWN).map(quote).collect()
}
