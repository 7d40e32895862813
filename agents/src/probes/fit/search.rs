//! Chooses among candidate settings by out-of-fold AUC, one setting at a time.

use std::fmt;

use crate::panel::FitOptions;
use crate::probes::view::View;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Settings {
    pub view: View,
    pub question_weight: f32,
    pub ridge: f32,
    pub file_balance: f32,
    pub file_agreement: f32,
    pub contrast_weight: f32,
}

/// As the flags of `agents fit` that would fix them.
impl fmt::Display for Settings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { view, question_weight, ridge, file_balance, .. } = self;
        let layers: Vec<_> = view.layers.iter().map(usize::to_string).collect();
        let cut = view.max_tokens.map(|tokens| format!(" --max-tokens {tokens}"));
        write!(
            out,
            "--layers {}{} --headline-weight {} --question-weight {question_weight} \
             --ridge {ridge} --file-balance {file_balance}",
            layers.join("+"),
            cut.unwrap_or_default(),
            view.headline_weight
        )
    }
}

/// A full grid would cost the product of the lists' lengths; this costs their sum.
pub(super) fn best<Trial>(
    options: &FitOptions,
    with_statistics: bool,
    run: impl Fn(&Settings) -> (f64, Trial),
) -> (Settings, Trial) {
    let budgets = options.budgets();
    let is_whole = budgets[0].is_none();
    let mut best = Settings {
        view: View {
            layers: options.layers[0].clone(),
            max_tokens: budgets[0],
            headline_weight: options.headline_weight[0],
            with_statistics,
            ignores_case: is_whole && options.ignores_case,
            passage_penalty: options.passage_penalty.filter(|_| is_whole),
        },
        question_weight: options.question_weight[0],
        ridge: options.ridge[0],
        file_balance: options.file_balance[0],
        file_agreement: options.file_agreement,
        contrast_weight: options.contrast_weight,
    };
    let (mut best_auc, mut best_trial) = run(&best);
    let mut consider = |change: &dyn Fn(&mut Settings)| {
        let mut candidate = best.clone();
        change(&mut candidate);
        let (auc, trial) = run(&candidate);
        if auc > best_auc {
            (best, best_auc, best_trial) = (candidate, auc, trial);
        }
    };
    options.ridge[1..].iter().for_each(|&it| consider(&|settings| settings.ridge = it));
    options.layers[1..]
        .iter()
        .for_each(|it| consider(&|settings| settings.view.layers = it.clone()));
    budgets[1..].iter().for_each(|&it| consider(&|settings| settings.view.max_tokens = it));
    options.headline_weight[1..]
        .iter()
        .for_each(|&it| consider(&|settings| settings.view.headline_weight = it));
    options.question_weight[1..]
        .iter()
        .for_each(|&it| consider(&|settings| settings.question_weight = it));
    options.file_balance[1..]
        .iter()
        .for_each(|&it| consider(&|settings| settings.file_balance = it));
    (best, best_trial)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_setting_is_tried_on_the_best_of_those_before() {
        let options = FitOptions {
            layers: vec![vec![4], vec![8], vec![12]],
            ridge: vec![1.0, 3.0],
            ..FitOptions::default()
        };
        let quality = |it: &Settings| f64::from(it.ridge) - it.view.layers[0].abs_diff(8) as f64;
        let (chosen, trial) =
            best(&options, false, |settings| (quality(settings), settings.clone()));
        assert_eq!((chosen.ridge, chosen.view.layers.as_slice()), (3.0, [8].as_slice()));
        assert_eq!(trial, chosen);
    }
}
