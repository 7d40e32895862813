//! The progress bar of a run over articles. It shows only on a terminal.

use indicatif::{ProgressBar, ProgressStyle};

pub(crate) struct Progress(pub ProgressBar);

impl Progress {
    pub(crate) fn new(articles: usize) -> Self {
        let style =
            ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} texts, {eta} left")
                .expect("the template is valid");
        let bar =
            if articles > 1 { ProgressBar::new(articles as u64) } else { ProgressBar::hidden() };
        Self(bar.with_style(style))
    }

    pub(crate) fn advance(&self, was_read: bool) {
        self.0.inc(1);
        // Cached rows fly by, and would promise a resumed run an early end.
        if !was_read {
            self.0.reset_eta();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
