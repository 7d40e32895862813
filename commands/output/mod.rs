//! Output files: whole or absent, and never in an input's place, and in the form that they are named for.

mod form;
mod part;
mod spare;

use std::borrow::Cow;
use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

pub(crate) use self::part::Part;
pub(crate) use self::spare::{is_input, spare_from_stdout};

/// Runs `fill` on a temporary file that takes `path`'s place only if `fill` succeeds.
/// `-` is stdout. `extensions` are those that name what `fill` writes.
pub(crate) fn write_output<T>(
    path: &Path,
    extensions: &[&str],
    inputs: &[impl AsRef<Path>],
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    if path == Path::new("-") {
        return fill_and_flush(io::stdout().lock(), Path::new("to stdout"), fill);
    }
    let cannot_write = || format!("cannot write {}", path.display());
    // First, since `new/../input.csv` names the input only once `new` is there.
    path.parent().map_or(Ok(()), fs::create_dir_all).with_context(cannot_write)?;
    ensure!(!path.is_dir(), "{} is a folder; name a file", path.display());
    // Renaming over a pipe or a device would replace it.
    if path.exists() && !path.is_file() {
        let device = OpenOptions::new().write(true).open(path).with_context(cannot_write)?;
        return fill_and_flush(device, path, fill);
    }
    ensure!(!is_input(path, inputs), "{} is also an input; choose another output", path.display());
    let target =
        fs::canonicalize(path).or_else(|_| std::path::absolute(path)).with_context(cannot_write)?;
    if let Some(whole) = spare::part_of(path).or_else(|| spare::part_of(&target)) {
        bail!("{} is part of {whole}; choose another output", path.display());
    }
    form::check_name(path, extensions)?;
    // A file with no name, so that a run killed during a long fill leaves nothing behind.
    let mut draft = tempfile::tempfile_in(target.with_file_name("")).with_context(cannot_write)?;
    let result = fill_and_flush(&mut draft, path, fill)?;
    let mut part = Part::claim(&target).with_context(cannot_write)?;
    draft.rewind().and_then(|()| part.fill(draft)).with_context(cannot_write)?;
    part.place().with_context(cannot_write)?;
    Ok(result)
}

fn fill_and_flush<T>(
    sink: impl Write,
    name: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let mut sink = BufWriter::new(Named { sink, name });
    let result = fill(&mut sink)?;
    sink.flush()?;
    Ok(result)
}

/// Names the output in its errors, which `fill` returns among those of its other work.
struct Named<'a, Sink> {
    sink: Sink,
    name: &'a Path,
}

impl<Sink> Named<'_, Sink> {
    fn fault(&self, error: &io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.name.display()))
    }
}

impl<Sink: Write> Write for Named<'_, Sink> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write(bytes).map_err(|error| self.fault(&error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush().map_err(|error| self.fault(&error))
    }
}

/// Users' text for a CSV cell: an apostrophe goes before what a spreadsheet would run as a formula.
/// Numbers, and cells that have been through here already, stay as they are.
pub(crate) fn text_cell(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && !text.parse::<f64>().is_ok_and(f64::is_finite) {
        Cow::Owned(format!("'{text}"))
    } else {
        Cow::Borrowed(text)
    }
}
