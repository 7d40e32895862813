//! What the user names: a file, a folder, a pipe or a link.

use std::fs::{self, File};
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};

use super::handle::Handle;
use super::links::{Fetcher, Served, as_link, shown};
use super::options::ReadOptions;
use super::source::{Kind, Source};
use crate::error::{ReadError, Result};

/// A file, a folder or a link to read. `-` is standard input.
#[derive(Clone, Debug)]
pub struct InputFile {
    pub(super) path: PathBuf,
    pub(super) label: Option<String>,
    /// Read in place of `path`, which is then only a name.
    pub(super) opened: Option<(Handle, Option<Served>)>,
    /// Whether the one who runs the program gave the path.
    pub(super) is_named: bool,
}

impl InputFile {
    /// `label` names the label of every row, where the file as a whole has one. A path that starts
    /// with `http://` or `https://` is fetched.
    pub fn new(path: impl Into<PathBuf>, label: Option<&str>) -> Self {
        Self { path: path.into(), label: label.map(str::to_owned), opened: None, is_named: true }
    }

    /// A file that is open already, and may have no name on disk. It is read from its start.
    /// `name` tells its form, as `queue.csv` does, and stands for it in messages.
    pub fn opened(name: impl Into<PathBuf>, file: File) -> Self {
        Self { opened: Some((Handle::new(file), None)), ..Self::new(name, None) }
    }

    /// A link that someone else gave. It is never taken for a file, and reaches a private address
    /// only with [`ReadOptions::allows_private_links`].
    pub fn link(url: &str) -> Self {
        Self { is_named: false, ..Self::new(url, None) }
    }

    /// The same input, so that it can be read more than once: a pipe is copied, and a link is
    /// downloaded if it has no more than `max_bytes`.
    pub fn held(&self, max_bytes: u64) -> Result<Self> {
        let held = || {
            let file = self.fetched(&mut Fetcher::new(false), max_bytes)?;
            let is_pipe = file.path == Path::new("-") || !file.path.is_file();
            if file.opened.is_some() || !is_pipe {
                return Ok(file);
            }
            // Any encoding will do, since the bytes are only copied.
            let copy = file.source(Some(UTF_8))?.handle()?;
            Ok(Self { opened: Some((copy, None)), ..file })
        };
        held().map_err(|error: ReadError| error.in_file(&self.name()))
    }

    /// The text of a [held](Self::held) file, unpacked and decoded. `None` for a binary format.
    pub fn text(&self, options: &ReadOptions) -> Result<Option<Box<dyn BufRead + Send>>> {
        let text = self
            .source(options.encoding()?)
            .and_then(|source| (source.kind == Kind::Text).then(|| source.text()).transpose());
        text.map_err(|error| error.in_file(&self.name()))
    }

    /// As it was given, but for a password in a link.
    pub(super) fn name(&self) -> String {
        as_link(&self.path).map_or_else(|| self.path.display().to_string(), shown)
    }

    pub(super) fn fetched(&self, fetcher: &mut Fetcher, max_bytes: u64) -> Result<Self> {
        if self.opened.is_some() || (self.is_named && as_link(&self.path).is_none()) {
            return Ok(self.clone());
        }
        let (bytes, served) =
            fetcher.fetch(&self.path.to_string_lossy(), self.is_named, max_bytes)?;
        Ok(Self { opened: Some((bytes, Some(served))), ..self.clone() })
    }

    /// A link must have been [fetched](Self::fetched).
    pub(super) fn source(&self, encoding: Option<&'static Encoding>) -> Result<Source> {
        if let Some((opened, served)) = &self.opened {
            Source::of_handle(opened.at(0), encoding, served.clone())
        } else if self.path == Path::new("-") {
            Source::copy(io::stdin().lock(), encoding)
        } else if fs::metadata(&self.path)?.is_file() {
            Source::of_file(&self.path, encoding)
        } else {
            Source::copy(File::open(&self.path)?, encoding)
        }
    }
}
