//! What `check` found for one article. As JSON, this is the output that docs/check.md describes.

use newsjury_agents::articles::Article;
use newsjury_agents::cues::Cues;
use newsjury_agents::{Assessment, Evidence, Panel};
use newsjury_ensemble::Ensemble;
use serde::{Serialize, Serializer};

use super::review::{self, Reason};
use crate::scorer::Scored;
use crate::span::Span;

const SENTENCES_SHOWN: usize = 3;

/// A JSON object with the agents or labels as keys, in the panel's order.
pub(crate) struct Keyed<T>(pub Vec<(String, T)>);

impl<T> Keyed<T> {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T> Default for Keyed<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Serialize> Serialize for Keyed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(agent, value)| (agent, value)))
    }
}

#[derive(Default, Serialize)]
pub(crate) struct Finding {
    id: String,
    pub verdict: Option<String>,
    pub probability: Option<f64>,
    confidence: Option<f64>,
    #[serde(skip_serializing_if = "Keyed::is_empty")]
    pub probabilities: Keyed<f64>,
    pub threshold: Option<f64>,
    pub calibrated: bool,
    needs_review: bool,
    pub review_reasons: Vec<Reason>,
    pub scores: Keyed<f64>,
    pub mean_score: Option<f64>,
    pub evidence: Keyed<Vec<Quote>>,
    pub counter_evidence: Keyed<Vec<Quote>>,
    language: String,
    pub cut: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The verdict, or without one the label that the scores point to.
    #[serde(skip)]
    pub leaning: Option<String>,
    #[serde(skip)]
    pub positive_label: String,
}

#[derive(Serialize)]
pub(crate) struct Quote {
    #[serde(flatten)]
    pub span: Span,
    pub effect: f64,
}

pub(crate) struct Judge {
    pub ensemble: Option<Ensemble>,
    pub panel: Panel,
    pub agents: Vec<String>,
    pub languages: Vec<String>,
}

impl Judge {
    pub(crate) fn finding(&self, scored: &Scored) -> Finding {
        let mut finding = Finding {
            id: scored.article.id.clone(),
            language: scored.cues.language.clone(),
            ..Finding::default()
        };
        match &scored.assessment {
            Err(reason) => finding.error = Some(reason.to_string()),
            Ok(assessment) => {
                finding.review_reasons =
                    review::limits(&self.panel, &scored.cues, assessment.as_ref(), &self.languages);
                if let Some(assessment) = assessment {
                    self.add_scores(&mut finding, &scored.article, assessment);
                }
                match &self.ensemble {
                    Some(ensemble) => add_verdict(&mut finding, ensemble, scored),
                    None => {
                        finding.review_reasons.push(Reason::uncalibrated());
                        // Agents can be held against each other, where a lone score has no scale.
                        let has_rivals = self.panel.labels().len() > 2;
                        finding.verdict = finding.leaning.clone().filter(|_| has_rivals);
                    }
                }
            }
        }
        finding.review_reasons.extend(finding.error.is_some().then(Reason::unscored));
        finding.needs_review = !finding.review_reasons.is_empty();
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
        finding.leaning = Some(self.panel.labels()[self.panel.leaning(scores)].clone());
        let raising =
            evidence.iter().map(|all| quotes(article, all.iter().filter(|it| it.effect > 0.0)));
        finding.evidence = self.per_agent(raising);
        let lowering = evidence
            .iter()
            .map(|all| quotes(article, all.iter().rev().filter(|it| it.effect < 0.0)));
        finding.counter_evidence = self.per_agent(lowering);
    }
}

fn add_verdict(finding: &mut Finding, ensemble: &Ensemble, scored: &Scored) {
    let value = |feature: &String| match Cues::NAMES.iter().position(|cue| cue == feature) {
        Some(cue) => scored.cues.values[cue].map(rounded),
        None => finding
            .scores
            .0
            .iter()
            .find(|(agent, _)| agent.to_lowercase() == *feature)
            .map(|(_, score)| *score),
    };
    let values: Vec<_> = ensemble.features().iter().map(value).collect();
    let group = ensemble
        .group_column()
        .map(|_| scored.article.kept.first().unwrap_or(&scored.cues.language));
    match ensemble.judge(&values, group.map(String::as_str)) {
        Ok(verdict) => {
            let labels = ensemble.labels();
            finding.threshold = (labels.len() == 2).then(|| ensemble.threshold());
            finding.review_reasons.extend(match finding.threshold {
                Some(threshold) => review::near_threshold(verdict.probability, threshold),
                None => review::close_call(&verdict.probabilities, labels),
            });
            if labels.len() > 2 {
                finding.probabilities.0 =
                    labels.iter().cloned().zip(verdict.probabilities).collect();
            }
            finding.leaning = Some(verdict.label.clone());
            finding.review_reasons.extend(verdict.note.map(Reason::incomplete));
            finding.verdict = Some(verdict.label);
            finding.probability = Some(verdict.probability);
            finding.confidence = Some(verdict.confidence);
            finding.calibrated = !ensemble.is_label_free();
            finding.positive_label = ensemble.labels().last().cloned().unwrap_or_default();
        }
        Err(error) => (finding.leaning, finding.error) = (None, Some(error.to_string())),
    }
}

/// As in the scores file, so that `check` and `ensemble predict` agree.
fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

fn quotes<'a>(article: &Article, sentences: impl Iterator<Item = &'a Evidence>) -> Vec<Quote> {
    let quote = |sentence: &Evidence| Quote {
        span: Span::new(article, sentence.is_headline, sentence.characters.clone()),
        effect: rounded(sentence.effect),
    };
    sentences.take(SENTENCES_SHOWN).map(quote).collect()
}
