//! The run file of the CheckThat! lab: tab-separated `id`, `class_label` and `run_id`.

use std::io::Write;

use crate::newsroom::error::{Result, require};
use crate::newsroom::finding::Finding;

/// Takes one row at a time. [`finish`](Self::finish) flushes it.
pub(crate) struct RunFile<W: Write> {
    table: csv::Writer<W>,
    run_id: String,
    /// The label that is written as Yes.
    yes: String,
    left_out: usize,
    first_left_out: String,
}

impl<W: Write> RunFile<W> {
    /// Writes the header. `labels` are the ensemble's.
    pub(crate) fn start(sink: W, run_id: &str, labels: &[String]) -> Result<Self> {
        require!(
            labels.len() == 2,
            Config,
            "a CheckThat! run says Yes or No, and this ensemble has {} labels; leave out --run-id",
            labels.len()
        );
        require!(
            run_id.starts_with(char::is_alphanumeric)
                && run_id.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)),
            Config,
            "--run-id takes a letter or digit, then any of those and . _ -, as in team-run1"
        );
        let yes =
            labels.iter().find(|label| label.eq_ignore_ascii_case("yes")).unwrap_or_else(|| {
                tracing::info!("Writing Yes for {} and No for {}.", labels[1], labels[0]);
                &labels[1]
            });
        let mut table = csv::WriterBuilder::new().delimiter(b'\t').from_writer(sink);
        table.write_record(["id", "class_label", "run_id"])?;
        let (run_id, yes) = (run_id.to_owned(), yes.clone());
        Ok(Self { table, run_id, yes, left_out: 0, first_left_out: String::new() })
    }

    /// The id is written as it is, since the lab's scorer matches it with its own. The format has
    /// no way to say "unscored", so a row that has a reason in place of a label is left out.
    pub(crate) fn add(&mut self, id: &str, verdict: Result<&str, &str>) -> Result<()> {
        match verdict {
            Ok(label) => {
                let answer = if label == self.yes { "Yes" } else { "No" };
                self.table.write_record([id, answer, &self.run_id])?;
            }
            Err(reason) => {
                if self.left_out == 0 {
                    self.first_left_out = format!("{id:?}: {reason}");
                }
                self.left_out += 1;
            }
        }
        Ok(())
    }

    /// A run is scored on every row, so a guess stands in for a verdict.
    pub(crate) fn add_guess(&mut self, finding: &Finding) -> Result<()> {
        let label = finding.guess.as_ref().map(|guess| guess.label.as_str());
        self.add(&finding.id, label.ok_or(finding.why_none()))
    }

    /// Warns of the rows left out, and gives their number.
    pub(crate) fn finish(mut self) -> Result<usize> {
        self.table.flush()?;
        let Self { left_out, first_left_out, .. } = self;
        if left_out > 0 {
            tracing::warn!(
                "rows left out of the run for having no verdict: {left_out}; the first is id \
                 {first_left_out}"
            );
        }
        Ok(left_out)
    }
}
