//! The files of articles in a folder.

use std::path::{Path, PathBuf};

use tracing::warn;
use walkdir::{DirEntry, WalkDir};

use super::layout::extension;
use super::source::InputFile;
use crate::error::{ReadError, Result, listed};

const EXTENSIONS: [&str; 17] = [
    "", "txt", "text", "md", "html", "htm", "xhtml", "csv", "tsv", "tab", "json", "jsonl",
    "ndjson", "parquet", "xlsx", "xlsm", "xls",
];

/// The file itself, or the first `limit` of a folder's, each with the folder's label.
pub(super) fn expand(file: &InputFile, limit: Option<usize>) -> Result<Vec<InputFile>> {
    if !is_folder(file) {
        return Ok(vec![file.clone()]);
    }
    let name = file.path.display().to_string();
    let paths = contents(&file.path).collect::<walkdir::Result<Vec<_>>>();
    let paths = paths.map_err(|error| ReadError::new(error).in_file(&name))?;
    let (read, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| holds_articles(path));
    if !others.is_empty() {
        let names =
            others.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        warn!("{name}: left out, being of other kinds: {}", listed(names));
    }
    if read.is_empty() {
        return Err(ReadError::new("is a folder without texts, pages or tables").in_file(&name));
    }
    let read = read.into_iter().take(limit.unwrap_or(usize::MAX));
    Ok(read.map(|path| InputFile { path, ..file.clone() }).collect())
}

impl InputFile {
    /// This file, or those that would be read from this folder.
    pub fn paths(&self) -> Vec<PathBuf> {
        if !is_folder(self) {
            return vec![self.path.clone()];
        }
        contents(&self.path).flatten().filter(|path| holds_articles(path)).collect()
    }
}

fn is_folder(file: &InputFile) -> bool {
    file.opened.is_none() && file.path != Path::new("-") && file.path.is_dir()
}

/// By name, so that every machine numbers the rows alike.
fn contents(folder: &Path) -> impl Iterator<Item = walkdir::Result<PathBuf>> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    entries
        .filter_entry(|entry| entry.depth() == 0 || !is_clutter(entry))
        .filter(|entry| entry.as_ref().map_or(true, |entry| entry.file_type().is_file()))
        .map(|entry| entry.map(DirEntry::into_path))
}

/// What programs leave beside the user's files.
fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_of_page = name.strip_suffix("_files").is_some_and(|page| {
        ["html", "htm"]
            .iter()
            .any(|it| entry.path().with_file_name(format!("{page}.{it}")).exists())
    });
    is_of_page
        || name.starts_with('.')
        || name.starts_with("~$")
        || ["_SUCCESS", "__MACOSX"].contains(&&*name)
}

fn holds_articles(path: &Path) -> bool {
    let extension = extension(path);
    // As in `story.1`.
    EXTENSIONS.contains(&extension.as_str()) || extension.bytes().all(|byte| byte.is_ascii_digit())
}
