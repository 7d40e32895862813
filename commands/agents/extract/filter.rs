//! `agents extract` as a filter: a row comes out for each line, while stdin is still open.
//!
//! Reading, scoring and writing each have a thread, so that none waits on a caller who is busy
//! with the other end.

use std::io::{self, Write};
use std::iter::once;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use anyhow::Result;
use newsjury_agents::articles::{Stream, StreamRow};

use super::tally::Tally;
use crate::commands::input::Input;
use crate::newsroom::forms::scores::{RowScores, ScoresFile};
use crate::newsroom::label_check::LabelCheck;
use crate::newsroom::scorer::Scorer;

/// Lines that have come already are scored together, to keep every core busy.
const READ_AHEAD_ROWS: usize = 128;
/// A caller may write this many lines before it reads a row.
const BACKLOG_ROWS: usize = 100_000;

pub(super) fn score(
    stream: Stream,
    scorer: &mut Scorer,
    labels: &mut LabelCheck,
    file: &mut ScoresFile,
    tally: &mut Tally,
) -> Result<()> {
    let (sender, arrived) = sync_channel(READ_AHEAD_ROWS);
    // Never joined: after a fault it may be waiting on stdin.
    thread::spawn(move || stream.into_iter().all(|row| sender.send(row).is_ok()));
    for first in &arrived {
        let rows = once(first).chain(arrived.try_iter()).take(READ_AHEAD_ROWS);
        let rows = rows.collect::<Result<Vec<_>, _>>()?;
        for run in rows.chunk_by(|a, b| a.fault.is_none() && b.fault.is_none()) {
            if let [StreamRow { number, article, fault: Some(fault), .. }] = run {
                tally.add_failure(*number, &article.id, fault);
                file.add(*number, article, RowScores::unread(&fault.to_string()))?;
            } else {
                run.iter().try_for_each(|row| labels.add(&row.article, scorer))?;
                let input = Input::Held(run.iter().map(|row| row.article.clone()).collect());
                let numbers = run.iter().map(|row| row.number);
                super::score(&input, numbers, scorer, file, tally)?;
            }
        }
        file.flush()?;
    }
    Ok(labels.judge(scorer)?)
}

/// Runs `fill` on a stdout whose writes return at once, though the reader is not reading yet.
pub(super) fn with_backlog<T>(fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let (sender, rows) = sync_channel::<Vec<u8>>(BACKLOG_ROWS);
    let writer = thread::spawn(move || {
        let mut stdout = io::stdout().lock();
        rows.iter().try_for_each(|row| stdout.write_all(&row))?;
        stdout.flush()
    });
    let result = fill(&mut Backlog(sender));
    writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    result
}

struct Backlog(SyncSender<Vec<u8>>);

impl Write for Backlog {
    /// Fails only once the writer has failed, whose own error is then the one reported.
    fn write(&mut self, row: &[u8]) -> io::Result<usize> {
        self.0.send(row.to_vec()).map_err(io::Error::other)?;
        Ok(row.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
