//! More than two labels without labelled rows: the label whose agent stands out most is chosen.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{FEWEST_ROWS, LabelFreeSettings, STEADY_ROWS, fit_groups, group_note, unfit};
use crate::error::{Error, Result, require};
use crate::features::{FeatureSet, is_cue};
use crate::matrix::Matrix;
use crate::scores::{Scores, group_key, namesake};
use crate::stats::{Sorted, probabilities, scale};

/// So that 0.33 is a third.
const EVEN_WITHIN: f64 = 0.05;
/// The highest score wins. Scales from rows of an unknown mix would find every label in any batch.
const SAME_FOR_ALL: Scale = Scale { lower_quartile: 0.0, deviation: 0.25 };

/// Its features are the labels' agents, in the labels' order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct HighestZ {
    pub(crate) per: Option<String>,
    all_rows: Vec<Scale>,
    groups: BTreeMap<String, Vec<Scale>>,
}

/// z = (x - lower quartile) / deviation. The lower quartile is what the agent gives other labels'
/// rows, even where its own label has most of the rows and so the median. The IQR would leap as
/// its own label's rows pass a quarter of all; the deviation grows smoothly.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Scale {
    lower_quartile: f64,
    deviation: f64,
}

/// The features and the rule.
pub(crate) fn fit_highest(
    scores: &Scores,
    labels: &[String],
    settings: &LabelFreeSettings,
) -> Result<(Vec<String>, HighestZ)> {
    let (count, even) = (labels.len(), 1.0 / labels.len() as f64);
    require!(
        settings.prior.is_none_or(|share| (share * count as f64 - 1.0).abs() < EVEN_WITHIN),
        Fit,
        "these scores have {count} labels, so --prior can only say that each is equally common: \
         --prior {even:.3}; other shares are for two labels"
    );
    require!(
        settings.prior.is_some() || settings.per.is_none(),
        Fit,
        "--per compares rows with each other, which takes --prior {even:.3} for an even mix of labels"
    );
    require!(
        settings.features.is_none_or(|set| set == FeatureSet::Agents),
        Fit,
        "without labels the cues cannot tell {count} labels apart; leave out --features"
    );
    let agents = scores.feature_names(None)?;
    let agent = |label: &String| {
        let found = namesake(label, &agents).filter(|&agent| !is_cue(&agents[agent]));
        found.map(|agent| agents[agent].clone()).ok_or_else(|| {
            Error::Fit(format!(
                "with {count} labels, --label-free needs the scores of an agent named after each, \
                 and there are none for {label:?}; add such agents to the panel, or label some \
                 rows and run `ensemble train`"
            ))
        })
    };
    let features = labels.iter().map(agent).collect::<Result<Vec<_>>>()?;
    if settings.prior.is_none() {
        let all_rows = vec![SAME_FOR_ALL; count];
        let rule = HighestZ { per: None, all_rows, groups: BTreeMap::new() };
        return Ok((features, rule));
    }
    let (values, per) = (scores.matrix(&features)?, settings.per.as_deref());
    let mut rule = HighestZ::fit(&values)?;
    for (name, _) in features.iter().zip(&rule.all_rows).filter(|(_, s)| s.deviation == 0.0) {
        tracing::warn!("`{name}` is constant, so it speaks neither for its label nor against");
    }
    rule.per = per.map(group_key);
    rule.groups = fit_groups(scores, &values, per, |rows| scales(rows, STEADY_ROWS))?;
    Ok((features, rule))
}

impl HighestZ {
    pub(crate) fn fit(values: &Matrix) -> Result<Self> {
        let all_rows = scales(values, FEWEST_ROWS).ok_or_else(|| unfit(values))?;
        Ok(Self { per: None, all_rows, groups: BTreeMap::new() })
    }

    pub(crate) fn is_sound(&self, features: usize) -> bool {
        self.groups.values().chain([&self.all_rows]).all(|scales| scales.len() == features)
    }

    /// P = softmax(z), and a note of what it had to do without.
    pub(crate) fn judge(&self, row: &[f64], group: Option<&str>) -> (Vec<f64>, Option<String>) {
        let own = group.and_then(|group| self.groups.get(&group_key(group)));
        let z = own.unwrap_or(&self.all_rows).iter().zip(row).map(|(scale, x)| {
            if scale.deviation > 0.0 { (x - scale.lower_quartile) / scale.deviation } else { 0.0 }
        });
        (probabilities(&z.collect::<Vec<_>>()), group_note(self.per.as_ref(), own.is_some()))
    }
}

/// Of the rows without blanks. `None` if those are fewer than `fewest_rows`, or all alike.
fn scales(values: &Matrix, fewest_rows: usize) -> Option<Vec<Scale>> {
    let rows: Vec<_> = values.rows().filter(|row| row.iter().all(|x| !x.is_nan())).collect();
    let of_agent = |agent: usize| {
        let column = Sorted::new(rows.iter().map(|row| row[agent]).collect())?;
        Some(Scale { lower_quartile: column.quantile(0.25), deviation: scale(column.values()) })
    };
    let scales: Vec<_> = (0..values.width()).map(of_agent).collect::<Option<_>>()?;
    (rows.len() >= fewest_rows && scales.iter().any(|scale| scale.deviation > 0.0))
        .then_some(scales)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::stats::argmax;
    use crate::testing::seeded;

    fn fit(rows: &[[f64; 3]]) -> impl Fn([f64; 3]) -> Vec<f64> + use<> {
        let rule = HighestZ::fit(&Matrix::new(3, rows.concat())).unwrap();
        move |row| rule.judge(&row, None).0
    }

    #[test]
    fn a_label_with_most_of_the_rows_keeps_them() {
        let wobble = |row: usize, agent: usize| (row * (agent + 2) % 7) as f64 / 50.0;
        let label = |row: usize| (row % 5).saturating_sub(2);
        let score = |row, agent| 0.6 * f64::from(agent == label(row)) + wobble(row, agent);
        let rows: Vec<_> = (0..50).map(|row| [0, 1, 2].map(|agent| score(row, agent))).collect();
        let judge = fit(&rows);
        assert!(rows.iter().enumerate().all(|(row, &scores)| argmax(&judge(scores)) == label(row)));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn ignores_an_agents_units_and_follows_its_score(
            rows in vec([0.0..1.0, 0.0..1.0, 0.0..1.0], 5..60),
            scale in 0.01..100.0,
            shift in -10.0..10.0,
            step in 0.0..1e6,
        ) {
            let convert = |[a, b, c]: [f64; 3]| [a * scale + shift, b, c];
            let converted: Vec<_> = rows.iter().rev().copied().map(convert).collect();
            let (judge, [a, b, c]) = (fit(&rows), rows[0]);
            let (plain, other) = (judge(rows[0]), fit(&converted)(convert(rows[0])));
            prop_assert!(plain.iter().zip(other).all(|(p, q)| (p - q).abs() < 2e-6));
            prop_assert!((plain.iter().sum::<f64>() - 1.0).abs() < 4e-6);
            let raised = judge([a + step, b, c]);
            prop_assert!(plain[0] <= raised[0] && raised[0] < 1.0);
            prop_assert!(0.0 < raised[1] && raised[1] <= plain[1]);
        }
    }
}
