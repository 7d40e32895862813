//! Real or fake for every row, by the same steps as `agents extract` and `ensemble predict`.

use anyhow::Result;
use newsjury_ensemble::{Ensemble, FeatureSet, LabelFreeSettings, ReadSettings, Scores, Verdict};

use super::STEADY_ROWS;
use super::rules::Rates;
use crate::input::Input;
use crate::output::write_temporary;
use crate::scorer::Scorer;
use crate::scores_file::{Form, RowScores, ScoresFile};
use crate::shipped;

pub(super) struct Judged {
    pub id: String,
    pub rates: Rates,
    pub verdict: Result<Verdict, String>,
}

/// `keep` names the input's kept columns.
pub(super) fn judge(
    scorer: &mut Scorer,
    input: &Input,
    keep: &[String],
    prior: Option<f64>,
    features: Option<FeatureSet>,
) -> Result<Vec<Judged>> {
    let (mut rows, mut scored_rows) = (Vec::new(), 0);
    let file = write_temporary(|file| {
        let mut table = ScoresFile::start(file, Form::Csv, &scorer.maker(), keep, input.stamp())?;
        scorer.score_all(input, false, |scored| {
            rows.push((scored.article.id.clone(), Rates::of(&scored.cues)));
            scored_rows += usize::from(scored.assessment.is_ok());
            table.add(rows.len(), &scored.article, RowScores::of(&scored))
        })?;
        table.flush()
    })?;

    let saved = match scorer.ensemble.take() {
        None if scored_rows < STEADY_ROWS && prior.is_none() => {
            shipped::ensemble(&scorer.identity)?.inspect(|_| {
                tracing::info!(
                    "Under {STEADY_ROWS} rows are too few to compare, so the shipped ensemble judges them."
                );
            })
        }
        named => named,
    };
    let settings = saved.as_ref().map_or_else(ReadSettings::default, Ensemble::read_settings);
    let scores = Scores::read(&[file], &settings)?;
    let ensemble = saved.map_or_else(|| label_free(&scores, prior, features), Ok)?;
    let verdicts = ensemble.judge_all(&scores)?.map(|it| it.map_err(|error| error.to_string()));
    Ok(rows
        .into_iter()
        .zip(verdicts)
        .map(|((id, rates), verdict)| Judged { id, rates, verdict })
        .collect())
}

fn label_free(
    scores: &Scores,
    prior: Option<f64>,
    features: Option<FeatureSet>,
) -> Result<Ensemble> {
    let mut settings = LabelFreeSettings::default();
    settings.features = features;
    settings.prior = prior.or_else(|| {
        tracing::info!(
            "Assuming that half of the rows are fake; give the share that you expect with --prior."
        );
        Some(0.5)
    });
    Ok(Ensemble::fit_label_free(scores, &settings)?)
}
