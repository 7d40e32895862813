//! A selection's verdicts, counted over time and by source.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use serde::Serialize;
use utoipa::ToSchema;

use super::Store;
use super::board::Listed;
use super::selection::Selection;

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
const STEPS: [i64; 7] = [HOUR, 6 * HOUR, DAY, 7 * DAY, 28 * DAY, 91 * DAY, 365 * DAY];
const MOST_BARS: i64 = 48;
const MOST_SOURCES: usize = 6;

/// Of articles, whatever `stories`, `marked=false` and `conflict` say.
#[derive(Serialize, ToSchema)]
pub(in crate::desk) struct Chart {
    /// The length of each period.
    step_seconds: i64,
    /// By the articles' own dates, or else by when they came in. Empty ones are left out.
    periods: Vec<Period>,
    /// Those with the most articles of the second label.
    sources: Vec<Source>,
}

#[derive(Serialize, ToSchema)]
struct Period {
    /// In seconds since 1970.
    start: i64,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Serialize, ToSchema)]
struct Source {
    name: String,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Clone, Copy, Default, Serialize, ToSchema)]
struct Counts {
    /// The articles whose verdict is the panel's second label.
    flagged: usize,
    no_verdict: usize,
    others: usize,
}

impl Counts {
    fn add(&mut self, row: &Listed, positive: &str) {
        *match row.found.as_ref().and_then(|found| found.verdict.as_deref()) {
            Some(verdict) if verdict == positive => &mut self.flagged,
            Some(_) => &mut self.others,
            None => &mut self.no_verdict,
        } += 1;
    }
}

impl Store {
    /// Rows that wait do not count. Days start at midnight in a zone `east_seconds` ahead of UTC.
    pub(in crate::desk) fn chart(
        &self,
        selection: &Selection,
        positive: &str,
        east_seconds: i64,
    ) -> Result<Chart> {
        self.sift(selection, |_, mut rows| {
            rows.retain(|row| row.found.is_some());
            let times = || rows.iter().map(|row| row.appeared_at);
            let span = times().max().zip(times().min()).map_or(0, |(last, first)| last - first);
            let step = STEPS.into_iter().find(|step| span / step < MOST_BARS).unwrap_or(STEPS[6]);
            let (mut periods, mut sources) =
                (BTreeMap::<_, Counts>::new(), HashMap::<_, Counts>::new());
            for row in rows {
                let start = row.appeared_at - (row.appeared_at + east_seconds).rem_euclid(step);
                periods.entry(start).or_default().add(row, positive);
                if let Some(source) = row.source.as_deref() {
                    sources.entry(source).or_default().add(row, positive);
                }
            }
            let mut sources = Vec::from_iter(sources);
            sources.sort_by_key(|&(name, it)| {
                (std::cmp::Reverse((it.flagged, it.no_verdict, it.others)), name)
            });
            let sources = sources.into_iter().take(MOST_SOURCES);
            Chart {
                step_seconds: step,
                periods: periods
                    .into_iter()
                    .map(|(start, counts)| Period { start, counts })
                    .collect(),
                sources: sources
                    .map(|(name, counts)| Source { name: name.into(), counts })
                    .collect(),
            }
        })
    }
}
