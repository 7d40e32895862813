//! Output files: whole or absent, never in an input's place, and in the form that they are named for.

mod form;
mod part;
mod spare;
#[cfg(feature = "articles")]
pub mod table;

use std::borrow::Cow;
use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

pub use self::part::Part;
pub use self::spare::{is_input, spare_from_stdout};

/// Why an output was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OutputError {
    #[error("cannot write {}", .0.display())]
    Write(PathBuf, #[source] io::Error),
    #[error("{} is a folder; name a file", .0.display())]
    Folder(PathBuf),
    #[error("{} is also an input; choose another output", .0.display())]
    Input(PathBuf),
    #[error("stdout goes to a file that is also an input; choose another output")]
    StdoutIsInput,
    #[error("{} is part of {whole}; choose another output", path.display())]
    PartOf { path: PathBuf, whole: &'static str },
    #[error(
        "{} is named as a .{extension} file, which this command does not write; end the name in .{}",
        path.display(),
        written.join(" or .")
    )]
    Misnamed { path: PathBuf, extension: String, written: Vec<String> },
}

/// Runs `fill` on a temporary file that takes `path`'s place only if `fill` succeeds.
/// `-` is stdout. `extensions` are those that name what `fill` writes.
pub fn write_output<T, E: From<OutputError> + From<io::Error>>(
    path: &Path,
    extensions: &[&str],
    inputs: &[impl AsRef<Path>],
    fill: impl FnOnce(&mut dyn Write) -> Result<T, E>,
) -> Result<T, E> {
    if path == Path::new("-") {
        return fill_and_flush(io::stdout().lock(), Path::new("to stdout"), fill);
    }
    let unwritable = |error| OutputError::Write(path.to_owned(), error);
    // First, since `new/../input.csv` names the input only once `new` is there.
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(unwritable)?;
    if path.is_dir() {
        return Err(OutputError::Folder(path.to_owned()).into());
    }
    // Renaming over a pipe or a device would replace it.
    if path.exists() && !path.is_file() {
        let device = OpenOptions::new().write(true).open(path).map_err(unwritable)?;
        return fill_and_flush(device, path, fill);
    }
    if is_input(path, inputs) {
        return Err(OutputError::Input(path.to_owned()).into());
    }
    let target =
        fs::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(unwritable)?;
    if let Some(whole) = spare::part_of(path).or_else(|| spare::part_of(&target)) {
        return Err(OutputError::PartOf { path: path.to_owned(), whole }.into());
    }
    form::check_name(path, extensions)?;
    // A file with no name, so that a run killed during a long fill leaves nothing behind.
    let mut draft = tempfile::tempfile_in(target.with_file_name("")).map_err(unwritable)?;
    let result = fill_and_flush(&mut draft, path, fill)?;
    let mut part = Part::claim(&target).map_err(unwritable)?;
    draft.rewind().and_then(|()| part.fill(draft)).map_err(unwritable)?;
    part.place().map_err(unwritable)?;
    Ok(result)
}

fn fill_and_flush<T, E: From<io::Error>>(
    sink: impl Write,
    name: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T, E>,
) -> Result<T, E> {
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
pub fn text_cell(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && !text.parse::<f64>().is_ok_and(f64::is_finite) {
        Cow::Owned(format!("'{text}"))
    } else {
        Cow::Borrowed(text)
    }
}
