//! Going through the articles in batches, with a progress bar that shows only on a terminal.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use newsjury_agents::Progress;
use newsjury_agents::articles::Article;

use super::input::Input;
use crate::newsroom::room::batches;

pub(super) struct Bar(pub ProgressBar);

impl Bar {
    pub(super) fn new(articles: usize) -> Self {
        let style =
            ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} texts, {eta} left")
                .expect("the template is valid");
        let bar =
            if articles > 1 { ProgressBar::new(articles as u64) } else { ProgressBar::hidden() };
        Self(bar.with_style(style))
    }

    pub(super) fn advance(&self) -> impl Fn(bool) + Sync {
        |was_read| {
            self.0.inc(1);
            // Cached rows fly by, and would promise a resumed run an early end.
            if !was_read {
                self.0.reset_eta();
            }
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

/// Hands what `work` makes of every article to `take`, in order.
pub(super) fn in_batches<T>(
    input: &Input,
    is_awaited: bool,
    mut work: impl FnMut(Vec<Article>, Progress) -> Result<Vec<T>, crate::Error>,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let bar = Bar::new(input.len());
    for batch in batches(input.articles(), is_awaited) {
        let done = work(batch?, &bar.advance())?;
        bar.0.suspend(|| done.into_iter().try_for_each(&mut take))?;
    }
    Ok(())
}
