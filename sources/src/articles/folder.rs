//! The files of articles in a folder.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use tracing::warn;
use walkdir::{DirEntry, WalkDir};

use super::file::{ArticleFile, Opener};
use super::input_file::InputFile;
use super::source::extension;
use crate::error::{ReadError, Result, listed};

const EXTENSIONS: &str = " txt text md html htm xhtml csv tsv tab json jsonl ndjson parquet xlsx \
                          xlsm xls xml rss atom warc wet docx pdf";
/// Corpora keep what was said about their articles, and by whom, in folders of these names.
const SIDE_FOLDERS: &str = "tweets retweets replies reactions comments likes users user_profiles \
    user_timeline_tweets user_followers user_following metadata annotations";

/// The file itself, or the first of a folder's, up to the limit, each with the folder's label.
pub(super) fn open(
    file: &InputFile,
    opener: &mut Opener,
    among_others: bool,
) -> Result<Vec<ArticleFile>> {
    if !is_folder(file) {
        return Ok(vec![opener.open(file, among_others)?]);
    }
    let (root, name) = (&file.path, file.path.display().to_string());
    let paths = contents(root).collect::<walkdir::Result<Vec<_>>>();
    let paths = paths.map_err(|error| ReadError::new(error).in_file(&name))?;
    let (paths, mut others): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|path| holds_articles(path));
    let (mut paths, mut aside): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|path| !is_aside(path, root));
    if paths.is_empty() {
        std::mem::swap(&mut paths, &mut aside);
    }
    let (mut files, mut refusal) = (Vec::new(), None);
    for path in &paths {
        if opener.options.limit.is_some_and(|limit| files.len() >= limit) {
            break;
        }
        match opener.open(
            &InputFile { path: path.clone(), ..file.clone() },
            among_others || paths.len() > 1,
        ) {
            Ok(opened) => files.push((path.as_path(), opened)),
            Err(error) if error.is_of_other_kind() => {
                others.push(path.clone());
                refusal.get_or_insert(error);
            }
            Err(error) => return Err(error),
        }
    }
    aside.extend(take_unlike(&mut files));
    if files.is_empty() {
        let empty = || ReadError::new("is a folder without texts, pages or tables").in_file(&name);
        return Err(refusal.unwrap_or_else(empty));
    }
    let below = |path: &PathBuf| path.strip_prefix(root).unwrap_or(path).display().to_string();
    if !others.is_empty() {
        warn!("{name}: left out, being of other kinds: {}", listed(others.iter().map(below)));
    }
    if !aside.is_empty() {
        let names = listed(aside.iter().map(below));
        warn!("{name}: left out, as side folders of other JSON; name one to read it: {names}");
    }
    Ok(files.into_iter().map(|(_, file)| file).collect())
}

fn is_json(path: &Path) -> bool {
    ["json", "jsonl", "ndjson"].contains(&extension(path).as_str())
}

fn is_aside(path: &Path, root: &Path) -> bool {
    let mut folders = path.strip_prefix(root).ok().and_then(Path::parent).into_iter().flatten();
    let is_side =
        |name: &std::ffi::OsStr| SIDE_FOLDERS.split(' ').any(|it| name.eq_ignore_ascii_case(it));
    is_json(path) && folders.any(is_side)
}

/// Takes out the JSON that has no headlines and lies below articles that have, as their posts do.
/// A folder of its name is the same beside a story whose article is missing.
fn take_unlike(files: &mut Vec<(&Path, ArticleFile)>) -> Vec<PathBuf> {
    let has_headlines = |file: &ArticleFile| file.columns.title.is_some() && !file.is_plain_text();
    let mut with_headlines = FxHashMap::<_, FxHashSet<_>>::default();
    for (path, file) in files.iter().filter(|(_, file)| has_headlines(file)) {
        with_headlines.entry(path.parent()).or_default().extend(file.header.iter().cloned());
    }
    let is_bare = |path: &Path, file: &ArticleFile| is_json(path) && !has_headlines(file);
    let is_unlike = |(path, file): &&(&Path, ArticleFile)| {
        let mut above = path.ancestors().skip(2).filter_map(|it| with_headlines.get(&Some(it)));
        // An article that only lacks its headline has no keys of its own.
        is_bare(path, file) && above.any(|keys| !file.header.iter().all(|key| keys.contains(key)))
    };
    let folder = |path: &Path| path.parent().and_then(Path::file_name).map(ToOwned::to_owned);
    let sides: FxHashSet<_> =
        files.iter().filter(is_unlike).map(|(path, _)| folder(path)).collect();
    let taken =
        files.extract_if(.., |(path, file)| is_bare(path, file) && sides.contains(&folder(path)));
    taken.map(|(path, _)| path.to_owned()).collect()
}

impl InputFile {
    /// This file, or those that may be read from this folder.
    pub fn paths(&self) -> Vec<PathBuf> {
        if !is_folder(self) {
            return vec![self.path.clone()];
        }
        contents(&self.path).flatten().filter(|path| holds_articles(path)).collect()
    }
}

fn is_folder(file: &InputFile) -> bool {
    file.opened.is_none() && file.is_named && file.path != Path::new("-") && file.path.is_dir()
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
    let (extension, stem) = (extension(path), path.file_stem().unwrap_or_default());
    let is_about_corpus =
        ["readme", "license", "licence"].iter().any(|it| stem.eq_ignore_ascii_case(it));
    // As in `story.1`.
    let is_numbered = extension.bytes().all(|byte| byte.is_ascii_digit());
    !is_about_corpus && (is_numbered || EXTENSIONS.split(' ').any(|it| it == extension))
}
