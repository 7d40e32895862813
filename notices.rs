//! The libraries' notices, as lines for a terminal, the desk's page or another program.

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::mpsc::channel;

use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields, MakeWriter, format::Writer};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

pub(crate) fn notices_to(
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
    let result = with_listener(move |line| drop(sender.send(line)), work);
    (result, lines.try_iter().collect())
}

/// Tells `listen` each notice of `work` as it comes, as the line that a command would print.
pub fn with_listener<T>(
    listen: impl Fn(String) + Send + Sync + 'static,
    work: impl FnOnce() -> T,
) -> T {
    tracing::subscriber::with_default(notices_to(Arc::new(Told(listen))), work)
}

struct Told<Listen>(Listen);

impl<Listen: Fn(String)> Write for &Told<Listen> {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0(String::from_utf8_lossy(line).into_owned());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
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
