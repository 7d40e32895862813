//! How every command talks: results on stdout, notices on stderr, and the exit status.

use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use std::sync::mpsc::{Sender, channel};

use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields, MakeWriter, format::Writer};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

const NO_ROOM: [ErrorKind; 3] =
    [ErrorKind::StorageFull, ErrorKind::QuotaExceeded, ErrorKind::FileTooLarge];

/// How a command that ran to its end went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Exit 0.
    Complete,
    /// Exit 1: some rows could not be scored.
    Partial,
}

impl Outcome {
    pub(crate) fn with_failures(failures: usize) -> Self {
        if failures == 0 { Self::Complete } else { Self::Partial }
    }
}

/// Runs a command. An error means that nothing was done: exit 2.
pub fn run(command: fn() -> anyhow::Result<Outcome>) -> ExitCode {
    notices_to(io::stderr).init();
    match command() {
        Ok(Outcome::Complete) => ExitCode::SUCCESS,
        Ok(Outcome::Partial) => ExitCode::from(1),
        Err(error) if is_caused_by(&error, &[ErrorKind::BrokenPipe]) => ExitCode::SUCCESS,
        Err(error) => {
            let is_full = is_caused_by(&error, &NO_ROOM);
            let remedy = if is_full { "; make room, then run the command again" } else { "" };
            let _ = writeln!(io::stderr(), "error: {error:#}{remedy}");
            ExitCode::from(2)
        }
    }
}

fn notices_to(
    writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static,
) -> impl Subscriber + Send + Sync {
    let notices = tracing_subscriber::fmt::layer()
        .event_format(Notice)
        .with_writer(writer)
        .log_internal_errors(false)
        .with_filter(Targets::new().with_target("newsjury", Level::INFO));
    tracing_subscriber::registry().with(notices)
}

/// Gives the notices of `work`, a line each, to a caller whose user sees no terminal.
pub(crate) fn with_notices<T>(work: impl FnOnce() -> T) -> (T, String) {
    let (sender, lines) = channel();
    let result = tracing::subscriber::with_default(notices_to(move || Sent(sender.clone())), work);
    (result, String::from_utf8_lossy(&lines.try_iter().flatten().collect::<Vec<_>>()).into_owned())
}

struct Sent(Sender<Vec<u8>>);

impl Write for Sent {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.send(line.to_vec()).map_err(io::Error::other).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Users' text for a terminal: control characters would be obeyed there, so they become spaces.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// The start of users' text, to fit one line.
pub(crate) fn one_line(text: &str) -> String {
    const LINE_CHARACTERS: usize = 110;
    let words = text.split_whitespace().take(LINE_CHARACTERS).collect::<Vec<_>>().join(" ");
    match words.char_indices().nth(LINE_CHARACTERS) {
        Some((end, _)) => format!("{}…", printable(&words[..end])),
        None => printable(&words),
    }
}

fn is_caused_by(error: &anyhow::Error, kinds: &[ErrorKind]) -> bool {
    error.chain().any(|cause| {
        let from_csv = cause.downcast_ref::<csv::Error>().and_then(|error| match error.kind() {
            csv::ErrorKind::Io(error) => Some(error),
            _ => None,
        });
        (cause.downcast_ref::<io::Error>().or(from_csv))
            .is_some_and(|error| kinds.contains(&error.kind()))
    })
}

struct Notice;

impl<S, N> FormatEvent<S, N> for Notice
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        if *event.metadata().level() <= Level::WARN {
            write!(writer, "warning: ")?;
        }
        context.format_fields(writer.by_ref(), event)?;
        writeln!(writer)
    }
}
