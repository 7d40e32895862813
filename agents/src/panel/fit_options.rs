//! What fitting can be told.

use crate::error::{Error, Result};

pub(crate) const MAX_WEIGHT: f32 = 1000.0;

/// Each list holds candidates. Fitting starts from the first of each, and takes another where that
/// raises the out-of-fold AUC.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FitOptions {
    /// Each candidate is one or more layers, counted from 1. With none, the model's depth decides.
    pub layers: Vec<Vec<usize>>,
    /// How much of an article is read. With none, all of it is.
    pub max_tokens: Vec<usize>,
    /// Whether whole articles are read in small letters.
    pub ignores_case: bool,
    /// With one, a passage of a whole article that stands out by more than this gives the scores.
    pub passage_penalty: Option<f32>,
    /// How many tokens of the body a token of the headline counts for, in the mean state.
    pub headline_weight: Vec<f32>,
    /// The weight of the state at an agent's question, the mean state having 1.
    pub question_weight: Vec<f32>,
    /// The penalty on the probes' weights.
    pub ridge: Vec<f32>,
    /// From 0, where every row counts the same, to 1, where every file does.
    pub file_balance: Vec<f32>,
    /// How much it counts that the rows of one label score alike in every file.
    pub file_agreement: f32,
    /// The share of each logit that weights for the plain words give. It takes whole articles.
    pub word_share: f32,
    /// The weight of all contrast texts together, the articles having 1.
    pub contrast_weight: f32,
    /// The number of folds, or `None` to leave one file out at a time.
    pub folds: Option<usize>,
    /// Whether rows with the same first kept column share a fold.
    pub is_grouped: bool,
    /// Whether each file gets heads of its own, for the texts that are most like it.
    pub separates_files: bool,
    /// The ISO 639 codes of the languages that the probes are meant for.
    pub languages: Vec<String>,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self {
            layers: Vec::new(),
            max_tokens: Vec::new(),
            ignores_case: false,
            passage_penalty: None,
            headline_weight: vec![1.0],
            question_weight: vec![0.5],
            ridge: vec![2.0],
            file_balance: vec![0.0],
            file_agreement: 0.0,
            word_share: 0.0,
            contrast_weight: 1.0,
            folds: Some(5),
            is_grouped: false,
            separates_files: false,
            languages: Vec::new(),
        }
    }
}

impl FitOptions {
    /// Each has every text read once. `None` is the whole article.
    pub fn budgets(&self) -> Vec<Option<usize>> {
        let cuts = self.max_tokens.iter().copied().map(Some);
        cuts.chain(self.max_tokens.is_empty().then_some(None)).collect()
    }

    pub(crate) fn check(&self) -> Result<()> {
        let ranges = [
            ("headline weight", self.headline_weight.as_slice(), 0.0..=MAX_WEIGHT),
            ("question weight", &self.question_weight, 0.0..=MAX_WEIGHT),
            ("contrast weight", &[self.contrast_weight], 0.0..=MAX_WEIGHT),
            ("passage penalty", &[self.passage_penalty.unwrap_or(0.0)], 0.0..=MAX_WEIGHT),
            ("file agreement", &[self.file_agreement], 0.0..=MAX_WEIGHT),
            ("ridge", &self.ridge, 0.001..=MAX_WEIGHT),
            ("word share", &[self.word_share], 0.0..=1.0),
            ("file balance", &self.file_balance, 0.0..=1.0),
        ];
        for (name, values, range) in ranges {
            if values.is_empty() || !values.iter().all(|value| range.contains(value)) {
                let (least, most) = range.into_inner();
                return Err(Error::Probes(format!("the {name} must be from {least} to {most}")));
            }
        }
        if self.layers.iter().any(Vec::is_empty) {
            return Err(Error::Probes("fitting needs a layer".into()));
        }
        if self.word_share > 0.0 && !self.max_tokens.is_empty() {
            return Err(Error::Probes(
                "word weights take whole articles, with no `max_tokens`".into(),
            ));
        }
        match self.folds {
            None if self.separates_files => {
                Err(Error::Probes("a file with heads of its own cannot be left out".into()))
            }
            Some(folds) if !(2..=50).contains(&folds) => {
                Err(Error::Probes(format!("there can be 2 to 50 folds, not {folds}")))
            }
            _ => Ok(()),
        }
    }
}
