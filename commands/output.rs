//! Output files: whole or absent, and never in an input's place.

use std::borrow::Cow;
use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Runs `fill` on a temporary file that takes `path`'s place only if `fill` succeeds.
/// `-` is stdout.
pub(crate) fn write_output<T>(
    path: &Path,
    inputs: &[impl AsRef<Path>],
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    if path == Path::new("-") {
        return fill_and_flush(io::stdout().lock(), fill);
    }
    let cannot_write = || format!("cannot write {}", path.display());
    ensure!(!path.is_dir(), "{} is a folder; name a file", path.display());
    // Renaming over a pipe or a device would replace it.
    if path.exists() && !path.is_file() {
        let device = OpenOptions::new().write(true).open(path).with_context(cannot_write)?;
        return fill_and_flush(device, fill);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let is_target = |input: &Path| fs::canonicalize(input).is_ok_and(|input| input == target);
    ensure!(
        !inputs.iter().any(|input| is_target(input.as_ref())),
        "{} is also an input; choose another output",
        path.display()
    );
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    fs::create_dir_all(folder).with_context(cannot_write)?;
    // A file with no name, so that a run killed during a long fill leaves nothing behind.
    let mut draft = tempfile::tempfile_in(folder).with_context(cannot_write)?;
    let result = fill_and_flush(&mut draft, fill)?;
    // `make_in` keeps the user's usual permissions, where a plain temporary file is private.
    let mut file = tempfile::Builder::new()
        .suffix(".part")
        .make_in(folder, |path| fs::File::create_new(path))
        .with_context(cannot_write)?;
    draft
        .rewind()
        .and_then(|()| io::copy(&mut draft, file.as_file_mut()))
        .with_context(cannot_write)?;
    file.as_file().sync_all().with_context(cannot_write)?;
    file.persist(&target).map_err(|failed| failed.error).with_context(cannot_write)?;
    Ok(result)
}

fn fill_and_flush<T>(
    sink: impl Write,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let mut sink = BufWriter::new(sink);
    let result = fill(&mut sink)?;
    sink.flush()?;
    Ok(result)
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
