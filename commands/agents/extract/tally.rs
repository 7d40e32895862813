//! What `agents extract` says of its rows.

use std::fmt::Display;

use crate::newsroom::printable::printable;
use crate::newsroom::scorer::Scored;

/// More would bury the summary; the scores file has them all.
const FAILURES_NAMED: usize = 5;

#[derive(Default)]
pub(super) struct Tally {
    rows: usize,
    pub(super) failed: usize,
    cut: usize,
    cached: usize,
    tokens: usize,
    without_word_lists: usize,
}

impl Tally {
    pub(super) fn add(&mut self, row: usize, scored: &Scored) {
        match &scored.assessment {
            Err(reason) => return self.add_failure(row, &scored.article.id, reason),
            Ok(Some(assessment)) => {
                self.cut += usize::from(assessment.is_cut);
                self.cached += usize::from(assessment.computed_tokens == 0);
                self.tokens += assessment.computed_tokens;
            }
            Ok(None) => self.without_word_lists += usize::from(scored.cues.values.contains(&None)),
        }
        self.rows += 1;
    }

    pub(super) fn add_failure(&mut self, row: usize, id: &str, reason: impl Display) {
        self.rows += 1;
        self.failed += 1;
        if self.failed <= FAILURES_NAMED {
            tracing::warn!("row {row} (id {}) has no scores: {reason}", printable(id));
        }
    }

    /// Rows that this run read ahead, and so found in the cache. Each is given by its tokens.
    pub(super) fn add_read_ahead(&mut self, computed: &[usize]) {
        self.cached = self.cached.saturating_sub(computed.len());
        self.tokens += computed.iter().sum::<usize>();
    }

    pub(super) fn report(&self, seconds: f64) {
        let Self { rows, failed, cut, cached, tokens, without_word_lists } = self;
        if *failed > 0 {
            tracing::warn!("{failed} of {rows} rows have no scores; the `error` column says why");
        }
        if *without_word_lists > 0 {
            tracing::warn!(
                "{without_word_lists} rows are in a language with no word lists, so some of their cues are blank"
            );
        }
        if *cut > 0 {
            tracing::info!(
                "{cut} long articles were cut, and only their start was read (the `cut` column)."
            );
        }
        let work = if cached + tokens > 0 {
            format!(" ({cached} from the cache, {tokens} tokens computed)")
        } else {
            String::new()
        };
        tracing::info!("Scored {} of {rows} rows in {seconds:.1} s{work}.", rows - failed);
    }
}
