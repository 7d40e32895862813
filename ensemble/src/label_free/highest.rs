//! More than two labels without labelled rows: the label whose agent stands out most is chosen.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{FEWEST_ROWS, LabelFreeSettings, STEADY_ROWS, fit_groups, group_note, unfit};
use crate::ensemble::Rule;
use crate::error::{Error, Result, require};
use crate::features::{FeatureSet, is_cue, namesake};
use crate::matrix::Matrix;
use crate::scores::{Scores, group_key};
use crate::stats::{Sorted, deviation, probabilities};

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
pub(super) fn fit(
    scores: &Scores,
    labels: &[String],
    settings: &LabelFreeSettings,
) -> Result<(Vec<String>, Rule)> {
    let count = labels.len();
    require!(
        settings.prior == LabelFreeSettings::default().prior,
        Fit,
        "--prior is for two labels, and these scores have {count}"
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
    let (values, per) = (scores.matrix(&features)?, settings.per.as_deref());
    let mut rule = HighestZ::fit(&values)?;
    for (name, _) in features.iter().zip(&rule.all_rows).filter(|(_, s)| s.deviation == 0.0) {
        tracing::warn!("`{name}` is constant, so it speaks neither for its label nor against");
    }
    rule.per = per.map(group_key);
    rule.groups = fit_groups(scores, &values, per, |rows| scales(rows, STEADY_ROWS))?;
    Ok((features, Rule::HighestZ(rule)))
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
    let scale = |agent: usize| {
        let column = Sorted::new(rows.iter().map(|row| row[agent]).collect())?;
        Some(Scale { lower_quartile: column.quantile(0.25), deviation: deviation(column.values()) })
    };
    let scales: Vec<_> = (0..values.width()).map(scale).collect::<Option<_>>()?;
    (rows.len() >= fewest_rows && scales.iter().any(|scale| scale.deviation > 0.0))
        .then_some(scales)
}
