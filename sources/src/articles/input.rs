//! Several files as one checked stream of articles.

use std::mem::take;
use std::path::Path;

use newsjury_text::Article;
use rustc_hash::FxHashMap;
use tracing::warn;

use super::columns::position;
use super::fields::remove_markup;
use super::file::{ArticleFile, Opener};
use super::folder;
use super::follow::follow_links;
use super::frame::Frame;
use super::input_file::InputFile;
use super::labels::{Labels, Meaning};
use super::links::is_link;
use super::options::ReadOptions;
use super::source::unpacked_name;
use super::survey::{LabelSurvey, RowSurvey};
use crate::Shard;
use crate::choices::Choices;
use crate::error::{ReadError, Result, listed, quoted};

/// Files that have been read through once and found sound.
#[derive(Debug)]
pub struct Input {
    parts: Vec<Part>,
    labels: Labels,
    kept_columns: Vec<String>,
    len: usize,
    fingerprint: String,
}

#[derive(Debug)]
struct Part {
    file: ArticleFile,
    id_prefix: String,
    kept: Vec<Option<usize>>,
}

impl Input {
    /// Checks every row that will be read, and gives the warnings. Pipes are copied to disk.
    pub fn open(files: &[InputFile], options: &ReadOptions) -> Result<Self> {
        if files.iter().filter(|file| file.path == Path::new("-")).count() > 1 {
            return Err(ReadError::new("stdin (-) can be read only once"));
        }
        let mut opener = Opener::new(options)?;
        let opened = files.iter().map(|file| folder::open(file, &mut opener, files.len() > 1));
        let mut files: Vec<_> = opened.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        for file in files.iter_mut().filter(|file| options.follows_links && file.has_links()) {
            follow_links(file, &mut opener)?;
        }
        Self::of(files, options)
    }

    /// The same for a table in memory. No link is followed.
    pub fn of_frame(frame: Frame, options: &ReadOptions) -> Result<Self> {
        Self::of(vec![ArticleFile::of_frame(frame, options)?], options)
    }

    fn of(files: Vec<ArticleFile>, options: &ReadOptions) -> Result<Self> {
        let labels = Labels::new(&files, options)?;
        let kept_columns = kept_columns(&files, options)?;
        let parts = id_prefixes(&files).into_iter().zip(files).map(|(id_prefix, file)| {
            let kept = kept_columns.iter().map(|name| position(&file.header, name)).collect();
            Part { file, id_prefix, kept }
        });
        let (parts, fingerprint) = (parts.collect(), String::new());
        let mut input = Self { parts, labels, kept_columns, len: 0, fingerprint };
        (input.len, input.fingerprint) = input.survey(options)?;
        Ok(input)
    }

    /// The number of articles, which is at least one.
    #[expect(clippy::len_without_is_empty, reason = "input without articles is refused")]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Sixteen hex digits that stand for the articles' ids, labels, headlines and texts, in order.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// The names that [`Article::label`] points into.
    pub fn labels(&self) -> &[String] {
        &self.labels.names
    }

    /// The names of the cells in [`Article::kept`].
    pub fn kept_columns(&self) -> &[String] {
        &self.kept_columns
    }

    /// The sheets and columns of the first file, and those that are read.
    pub fn choices(&self) -> Choices {
        self.parts.first().map(|part| part.file.choices()).unwrap_or_default()
    }

    /// A new pass over the articles, in order. It fails only if a file has changed or gone.
    pub fn articles(&self) -> impl Iterator<Item = Result<Article>> + Send {
        self.parts.iter().flat_map(move |part| {
            (1..).zip(part.file.rows()).map(move |(row, cells)| Ok(self.article(part, row, cells?)))
        })
    }

    /// The same, for one shard's articles. A failure is given to every shard.
    pub fn articles_of(&self, shard: Shard) -> impl Iterator<Item = Result<Article>> + Send {
        let rows = (1..).zip(self.articles());
        rows.filter(move |(row, it)| shard.holds(*row) || it.is_err()).map(|(_, article)| article)
    }

    fn article(&self, part: &Part, row: usize, mut cells: Vec<String>) -> Article {
        let (file, columns) = (&part.file, &part.file.columns);
        let copy = |column: Option<usize>| column.map(|it| cells[it].clone()).unwrap_or_default();
        let mut article = Article::new(copy(columns.title), "");
        article.id = match copy(columns.id).trim() {
            "" => format!("{}{}", part.id_prefix, file.as_part().map_or(row, |it| it.number(row))),
            id => id.to_owned(),
        };
        if let Some(name) = &file.label {
            article.label = self.labels.named(name);
        } else if let Some((value, meaning)) = self.own_label(file, &cells) {
            meaning.give_to(&mut article, value);
        }
        article.kept = part.kept.iter().map(|&column| copy(column)).collect();
        article.source = file.name.clone();
        article.provenance = columns.fields.provenance(&cells);
        article.unread = cells.get_mut(file.header.len()).map(take).filter(|why| !why.is_empty());
        let text = columns.fields.text_column(&cells, columns.text);
        article.text = take(&mut cells[text]);
        if file.is_plain_text() {
            super::plain_text::take_headline(&mut article);
        } else if file.is_table() {
            remove_markup(&mut article);
        }
        article
    }

    fn own_label<'a>(&self, file: &ArticleFile, cells: &'a [String]) -> Option<(&'a str, Meaning)> {
        let column = file.columns.label?;
        Some((&cells[column], self.labels.meaning(&cells[column], &file.header[column])))
    }

    /// The first pass. Returns the number of articles and their fingerprint.
    fn survey(&self, options: &ReadOptions) -> Result<(usize, String)> {
        let (mut labels, mut rows) = (LabelSurvey::default(), RowSurvey::default());
        let (mut len, mut hasher) = (0, blake3::Hasher::new());
        for part in &self.parts {
            let (file, before) = (&part.file, len);
            for (row, cells) in (1..).zip(file.rows()) {
                let cells = cells?;
                let own_label = self.own_label(file, &cells);
                if let (Some((value, meaning)), None) = (own_label, &file.label) {
                    labels.add(value, meaning);
                }
                let meaning = own_label.map(|(_, meaning)| meaning);
                let article = self.article(part, row, cells);
                if matches!(meaning, Some(Meaning::Label(own)) if article.label != Some(own)) {
                    labels.add_overruled(&article.id);
                }
                if !options.discover {
                    rows.add(&article);
                }
                let label = article.label.map_or("", |label| &self.labels.names[label]);
                for part in [&article.id, label, &article.title, &article.text] {
                    hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
                }
                len += 1;
            }
            if len == before {
                let what = if file.is_table() { "a header and no rows" } else { "no articles" };
                warn!("{} has {what}", file.spoken_name());
            }
        }
        if len == 0 {
            return Err(ReadError::no_articles());
        }
        match labels.report(&self.labels.names) {
            // The rest of the corpus may have the labels that a part lacks.
            Err(problem) if self.parts[0].file.as_part().is_some() => warn!("{problem}"),
            report => report?,
        }
        rows.report();
        Ok((len, hasher.finalize().to_hex()[..16].to_owned()))
    }
}

fn kept_columns(files: &[ArticleFile], options: &ReadOptions) -> Result<Vec<String>> {
    let mut kept = options.keep.clone();
    for name in &kept {
        let lacking: Vec<_> =
            files.iter().filter(|it| position(&it.header, name).is_none()).collect();
        let Some(file) = lacking.first() else { continue };
        let problem = format!("no column {}; there are {}", quoted(name), listed(&file.header));
        if lacking.len() == files.len() {
            return Err(ReadError::new(problem).in_file(file.spoken_name()));
        }
        warn!("{}: {problem}. It is left blank", file.spoken_name());
    }
    for file in files.iter().filter(|_| options.discover) {
        let used = [Some(file.columns.text), file.columns.title, file.columns.label];
        for (column, name) in file.header.iter().enumerate() {
            let is_text = file.columns.fields.whole_text.contains(&column);
            if !is_text && !used.contains(&Some(column)) && position(&kept, name).is_none() {
                kept.push(name.clone());
            }
        }
    }
    Ok(kept)
}

/// What goes before a row's number in its id: the file's stem, or its path if two share a stem.
fn id_prefixes(files: &[ArticleFile]) -> Vec<String> {
    let stem = |file: &ArticleFile| {
        unpacked_name(Path::new(file.spoken_name()))
            .file_stem()
            .unwrap_or_default()
            .display()
            .to_string()
    };
    let mut uses = FxHashMap::<String, usize>::default();
    for file in files {
        *uses.entry(stem(file)).or_default() += 1;
    }
    let prefix = |file: &ArticleFile| match (files.len(), uses[&stem(file)]) {
        (1, _) => String::new(),
        (_, 1) if !is_link(&file.name) => format!("{}:", stem(file)),
        _ => format!("{}:", file.name),
    };
    files.iter().map(prefix).collect()
}
