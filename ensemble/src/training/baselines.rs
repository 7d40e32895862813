//! Simpler methods, each fitted on the ensemble's own training and validation rows.

use super::examples::{Examples, Parts};
use crate::features::{CUES, is_cue};
use crate::label_free::{HighestZ, LabelFree};
use crate::learned::{Fitted, Learned};
use crate::matrix::Matrix;
use crate::predictions::{Guesses, Method, Methods, Predictions, pick};
use crate::scores::{Scores, namesakes};
use crate::stats::{argmax, both_labels, having, logistic, mean, probabilities, reported};
use crate::tf_idf::Terms;

/// Each that is left out takes a training of its own.
const MOST_AGENTS: usize = 8;

pub(super) struct Baselines<'a> {
    pub(super) examples: &'a Examples<'a>,
    methods: Vec<Method>,
    /// Their places among the features.
    agents: Vec<usize>,
    /// Those that every example has, with their names.
    cues: Option<(Matrix, Vec<String>)>,
    terms: Option<Terms>,
}

impl<'a> Baselines<'a> {
    pub(super) fn new(scores: &Scores, examples: &'a Examples<'a>) -> Self {
        let Examples { features, rows, labels, .. } = examples;
        let agents: Vec<_> = (0..features.len()).filter(|&it| !is_cue(&features[it])).collect();
        let of_examples = |names: &[String]| Some(scores.matrix(names).ok()?.select(rows));
        let mut names = CUES.map(String::from).to_vec();

        names.retain(|name| {
            of_examples(std::slice::from_ref(name))
                .is_some_and(|it| it.cells().iter().any(|x| !x.is_nan()))
        });
        let has_cues = !names.is_empty() && !agents.is_empty();
        let cues = has_cues.then(|| of_examples(&names)).flatten().map(|values| {
            // Where a language has no word lists, none of its words was counted.
            let cells = values.cells().iter().map(|&x| if x.is_nan() { 0.0 } else { x });
            (Matrix::new(names.len(), cells), names)
        });
        let terms = scores.wordings().map(|it| Terms::of(rows.iter().map(|&row| it.get(row))));

        let mut methods = vec![Method::Majority];
        methods.extend(cues.as_ref().map(|_| Method::Cues));
        methods.extend(terms.as_ref().map(|_| Method::TfIdf));
        methods.extend((labels.len() == 2 && !agents.is_empty()).then_some(Method::Mean));
        methods.extend([Method::LabelFree, Method::Linear]);
        if features.len() > 1 && agents.len() <= MOST_AGENTS {
            methods.extend(agents.iter().map(|&agent| Method::Without(features[agent].clone())));
        }
        Self { examples, methods, agents, cues, terms }
    }

    /// What the ensemble, `fitted` on these parts of these `values`, and each baseline make of the
    /// test rows.
    pub(super) fn predict(&self, values: &Matrix, parts: &Parts, fitted: &Fitted) -> Predictions {
        let Examples { rows, truth, stories, .. } = self.examples;
        let guess = |method: &Method| match method {
            Method::Network => Some(judge(&fitted.network, values, parts)),
            Method::Linear => Some(judge(&fitted.linear, values, parts)),
            Method::LabelFree => self.label_free(values, parts),
            Method::Majority => Some(self.majority(parts)),
            Method::Cues => {
                self.cues.as_ref().and_then(|(it, names)| self.linear(it, names, parts))
            }
            Method::Mean => Some(self.mean(values, parts)),
            Method::Without(agent) => self.without(agent, values, parts),
            Method::TfIdf => self.tf_idf(parts),
        };
        let [rows, truth, stories] = [rows, truth, stories].map(|all| pick(all, &parts.test));
        let (tested, ours) = (values.select(&parts.test), judge(&fitted.network, values, parts));
        Predictions {
            baselines: Methods(self.methods.iter().map(|it| (it.clone(), guess(it))).collect()),
            ..Predictions::of_one_part(rows, truth, stories, tested, ours)
        }
    }

    fn majority(&self, parts: &Parts) -> Guesses {
        let (fitted, labels) = (parts.fitted().concat(), self.examples.labels.len());
        let mut shares = vec![0.0; labels];
        fitted.iter().for_each(|&it| shares[self.examples.truth[it]] += 1.0 / fitted.len() as f64);
        let verdicts = vec![argmax(&shares); parts.test.len()];
        Guesses { probabilities: vec![shares; parts.test.len()], verdicts }
    }

    fn linear(&self, values: &Matrix, names: &[String], parts: &Parts) -> Option<Guesses> {
        Some(judge(&self.examples.fit_linear(values, names, parts).ok()?, values, parts))
    }

    /// Only its threshold is fitted.
    fn mean(&self, values: &Matrix, parts: &Parts) -> Guesses {
        let of = |&example: &usize| reported(mean(&pick(values.row(example), &self.agents)));
        let part = self.examples.threshold_part(parts);
        let validation = self.examples.sample(values, &part);
        let means: Vec<_> = part.iter().map(of).collect();
        let rule = self.examples.settings.threshold.unwrap_or_default();
        let threshold = rule.apply(&means, &having(1, &validation.truth), &validation.weights);
        Guesses::by_threshold(parts.test.iter().map(of).map(both_labels).collect(), Some(threshold))
    }

    fn without(&self, agent: &str, values: &Matrix, parts: &Parts) -> Option<Guesses> {
        let features = &self.examples.features;
        let others: Vec<_> = (0..features.len()).filter(|&it| features[it] != agent).collect();
        let values = values.keep_columns(&others);
        let fitted = self.examples.fit(&values, &pick(features, &others), parts).ok()?;
        Some(judge(&fitted.network, &values, parts))
    }

    /// It stands in the agents' place: its weights come from all rows but the test rows, and the
    /// linear model calibrates the logits that each third of those rows gets from the other two.
    fn tf_idf(&self, parts: &Parts) -> Option<Guesses> {
        let (terms, Examples { labels, truth, .. }) = (self.terms.as_ref()?, self.examples);
        let asked: Vec<_> = (usize::from(labels.len() == 2)..labels.len()).collect();
        let mut logits = vec![vec![0.0; asked.len()]; truth.len()];
        let thirds = self.examples.thirds(&parts.fitted().concat());
        for (place, scored) in thirds.iter().chain([&parts.test]).enumerate() {
            let others = thirds.iter().enumerate().filter(|(other, _)| *other != place);
            let fitted: Vec<_> = others.flat_map(|(_, rows)| rows).copied().collect();
            for (&example, found) in
                scored.iter().zip(terms.logits([&fitted, scored], truth, &asked))
            {
                logits[example] = found;
            }
        }
        let values = Matrix::new(asked.len(), logits.concat());
        let model = self.examples.fit_linear(&values, &pick(labels, &asked), parts).ok()?;
        let rises = |(input, &label): (usize, &usize)| {
            let at =
                |logit| Vec::from_iter((0..asked.len()).map(|it| f64::from(it == input) * logit));
            model.probabilities(&at(1.0))[label] > model.probabilities(&at(-1.0))[label]
        };
        if asked.iter().enumerate().all(rises) {
            return Some(judge(&model, &values, parts));
        }
        // Groups with opposite mixes of labels mislead each other, and calibrating on them would
        // turn the ranking upside down.
        let plain = parts.test.iter().map(|&example| match &logits[example][..] {
            &[logit] => both_labels(reported(logistic(logit))),
            logits => probabilities(logits),
        });
        Some(Guesses::by_threshold(plain.collect(), (labels.len() == 2).then_some(0.5)))
    }

    /// The sum is told the share of positives, and nothing else about the labels.
    fn label_free(&self, values: &Matrix, parts: &Parts) -> Option<Guesses> {
        let Examples { labels, features, truth, .. } = self.examples;
        let [training, test] = [&parts.training, &parts.test].map(|part| values.select(part));
        if labels.len() > 2 {
            let agents = namesakes(labels, features)?;
            let rule = HighestZ::fit(&training.keep_columns(&agents)).ok()?;
            let rows =
                test.keep_columns(&agents).rows().map(|row| rule.judge(row, None).0).collect();
            return Some(Guesses::by_threshold(rows, None));
        }
        let positives: usize = parts.training.iter().map(|&example| truth[example]).sum();
        let prior = positives as f64 / parts.training.len() as f64;
        let sum = LabelFree::fit(&training, features, prior).ok()?;
        let rows = test.rows().map(|row| Some(both_labels(sum.judge(row, None).ok()?.0)));
        Some(Guesses::by_threshold(rows.collect::<Option<_>>()?, Some(LabelFree::THRESHOLD)))
    }
}

fn judge(model: &Learned, values: &Matrix, parts: &Parts) -> Guesses {
    let rows = parts.test.iter().map(|&example| model.probabilities(values.row(example)));
    Guesses::by_threshold(rows.collect(), model.threshold())
}
