//! The flags with which every command names its articles.

use std::io::{IsTerminal, stdin};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use newsjury_agents::articles::{self, Article, Format, InputFile, ReadOptions, Stream};
use newsjury_sources::Shard;
use newsjury_sources::output::spare_from_stdout;

#[derive(clap::Args, Clone, Debug, Default)]
pub(crate) struct InputArgs {
    /// Tables (CSV, TSV, JSON, Parquet, Excel), feeds, exports of chats and news databases, WARC,
    /// texts, Word files, PDFs, web pages, folders of them, or links; - is stdin
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A file or folder whose articles are all real (the first label); may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    real: Vec<PathBuf>,
    /// A file or folder whose articles are all fake (the last label); may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    fake: Vec<PathBuf>,
    /// Read only the first N articles of each file
    #[arg(long, value_name = "N", help_heading = "Input")]
    limit: Option<NonZeroUsize>,
    /// The column of texts: a name, a number from 1, or a nested field such as fields.body
    /// [default: text, article, content, body or the like]
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    text_column: Option<String>,
    /// The column of headlines, or "" for none [default: title or headline]
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    title_column: Option<String>,
    /// The column of ids [default: id or the like, or else the row's number]
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    id_column: Option<String>,
    /// The column of labels [default: label, class or the like]
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    label_column: Option<String>,
    /// What label values mean, as in 0=fake,1=real; satire= leaves those rows unlabelled
    #[arg(long, value_name = "VALUE=LABEL", help_heading = "Input")]
    #[arg(value_delimiter = ',', value_parser = parse_mapping)]
    label_map: Vec<(String, String)>,
    /// Treat every article as unlabelled
    #[arg(long, help_heading = "Input")]
    #[arg(conflicts_with_all = ["real", "fake", "label_column", "label_map"])]
    no_labels: bool,
    /// The files' encoding, such as windows-1252 [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    encoding: Option<String>,
    /// How the files are laid out [default: going by each file's name and first lines]
    #[arg(long, value_name = "FORMAT", help_heading = "Input")]
    input_format: Option<InputFormat>,
    /// The sheet of a workbook [default: the only one with a column of texts]
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    sheet: Option<String>,
    /// A table's first row is an article; give its columns by number [default: going by that row]
    #[arg(long, help_heading = "Input", requires = "text_column")]
    no_header: bool,
    /// Fetch the link of each item of a feed, or row of a table, and read that page as its text
    #[arg(long, help_heading = "Input")]
    full_text: bool,
    /// Let redirects and followed links reach this machine, private networks and your proxy
    #[arg(long, help_heading = "Input")]
    allow_private_links: bool,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum InputFormat {
    Table,
    #[value(alias = "json")]
    Jsonl,
    Text,
    Html,
    Feed,
}

fn parse_mapping(mapping: &str) -> Result<(String, String), &'static str> {
    let (value, label) = mapping.rsplit_once('=').ok_or("write VALUE=LABEL, as in 1=fake")?;
    Ok((value.to_owned(), label.to_owned()))
}

impl InputArgs {
    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty() && self.real.is_empty() && self.fake.is_empty()
    }

    pub(crate) fn take_label_column(&mut self) -> Option<String> {
        self.label_column.take()
    }

    /// Reads stdin when no file is named.
    pub(crate) fn or_stdin(mut self) -> Self {
        if self.is_empty() {
            if stdin().is_terminal() {
                tracing::info!("Paste an article, then press Ctrl-D on a new line.");
            }
            self.files.push("-".into());
        }
        self
    }

    /// In the order in which they are read, with a folder's files in its place.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        let named = [&self.files, &self.real, &self.fake].into_iter().flatten();
        named.flat_map(|path| InputFile::new(path, None).paths()).collect()
    }

    /// Checks the files and gives their warnings. With no `labels`, labels are ignored.
    pub(crate) fn open(&self, labels: &[String], keep: &[String]) -> Result<Input> {
        self.open_shard(labels, keep, Shard::WHOLE)
    }

    /// Checks all the rows, so that ids and warnings are those of the whole input.
    pub(crate) fn open_shard(
        &self,
        labels: &[String],
        keep: &[String],
        shard: Shard,
    ) -> Result<Input> {
        ensure!(
            labels.len() <= 2 || (self.real.is_empty() && self.fake.is_empty()),
            "--real and --fake suit two labels, and this panel has {}; put them in a label column",
            labels.join(", ")
        );
        let (first, last) = (labels.first().map(String::as_str), labels.last().map(String::as_str));
        let files = self.open_files(first, last, &self.labelled_options(labels, keep))?;
        Ok(Input::Files(files, shard))
    }

    /// The articles as they come, if the input is stdin alone and that is JSON Lines.
    pub(crate) fn stream(&self, labels: &[String], keep: &[String]) -> Result<Option<Stream>> {
        if self.files != [Path::new("-")] || !self.real.is_empty() || !self.fake.is_empty() {
            return Ok(None);
        }
        spare_from_stdout(&self.files)?;
        Ok(Stream::from_stdin(&self.labelled_options(labels, keep))?)
    }

    /// The files with whatever labels and columns they have.
    pub(crate) fn discover(&self) -> Result<articles::Input> {
        let mut options = self.options();
        options.discover = true;
        self.open_files(Some("real"), Some("fake"), &options)
    }

    fn open_files(
        &self,
        real: Option<&str>,
        fake: Option<&str>,
        options: &ReadOptions,
    ) -> Result<articles::Input> {
        ensure!(!self.is_empty(), "name a FILE to read, or --real FILE and --fake FILE");
        spare_from_stdout(&self.paths())?;
        let groups = [(&self.files, None), (&self.real, real), (&self.fake, fake)];
        let files = groups
            .into_iter()
            .flat_map(|(paths, label)| paths.iter().map(move |path| InputFile::new(path, label)));
        Ok(articles::Input::open(&files.collect::<Vec<_>>(), options)?)
    }

    fn labelled_options(&self, labels: &[String], keep: &[String]) -> ReadOptions {
        let mut options = self.options();
        options.labels = if self.no_labels { Vec::new() } else { labels.to_vec() };
        options.keep = keep.to_vec();
        options
    }

    fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.label_map = self.label_map.clone();
        options.limit = self.limit.map(NonZeroUsize::get);
        options.encoding = self.encoding.clone();
        options.sheet = self.sheet.clone();
        options.has_no_header = self.no_header;
        options.follows_links = self.full_text;
        options.allows_private_links = self.allow_private_links;
        options.id_column = self.id_column.clone();
        options.title_column = self.title_column.clone();
        options.text_column = self.text_column.clone();
        options.label_column = self.label_column.clone();
        options.format = self.input_format.map(|format| match format {
            InputFormat::Table => Format::Table,
            InputFormat::Jsonl => Format::JsonLines,
            InputFormat::Text => Format::Text,
            InputFormat::Html => Format::WebPage,
            InputFormat::Feed => Format::Feed,
        });
        options
    }
}

/// Articles that can be read any number of times.
pub(crate) enum Input {
    /// A shard of checked files.
    Files(articles::Input, Shard),
    Held(Vec<Article>),
}

impl Input {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Files(files, shard) => shard.size(files.len()),
            Self::Held(articles) => articles.len(),
        }
    }

    pub(crate) fn articles(
        &self,
    ) -> Box<dyn Iterator<Item = Result<Article, crate::Error>> + Send + '_> {
        match self {
            Self::Files(files, shard) => Box::new(files.articles_of(*shard).map(|it| Ok(it?))),
            Self::Held(articles) => Box::new(articles.iter().cloned().map(Ok)),
        }
    }

    /// The `shard` cell of these articles' scores.
    pub(crate) fn stamp(&self) -> String {
        match self {
            Self::Files(files, shard) => shard.stamp(files.len(), files.fingerprint()),
            Self::Held(_) => Shard::WHOLE_STAMP.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::sync::Arc;

    use super::InputArgs;

    #[test]
    fn more_than_two_labels_come_from_a_column_in_any_letter_case() {
        let folder = tempfile::tempdir().unwrap();
        let table = folder.path().join("a.csv");
        fs::write(&table, "ID,subtaskID,text,label\n7,2,One,SCIENCE\n8,2,Two,Crime\n").unwrap();
        let labels = ["science", "business", "crime"].map(String::from);
        let args = InputArgs { files: vec![table.clone()], ..InputArgs::default() };
        let input = args.open(&labels, &[]).unwrap();
        let read: Vec<_> = input.articles().flatten().map(|it| (it.id, it.label)).collect();
        assert_eq!(read, [("7".into(), Some(0)), ("8".into(), Some(2))]);
        let args = InputArgs { fake: vec![table], ..InputArgs::default() };
        assert!(args.open(&labels, &[]).err().unwrap().to_string().contains("suit two labels"));
    }

    #[test]
    fn doubtful_rows_are_warned_of_once_and_still_read() {
        let folder = tempfile::tempdir().unwrap();
        let (table, log) = (folder.path().join("a.csv"), folder.path().join("log"));
        let rows = "1, ,real\n2,Accept cookies,satire\n3,accept cookies!,\n3,Accept cookies,fake\n";
        fs::write(&table, format!("id,text,label\n{rows}")).unwrap();
        let args = InputArgs { files: vec![table], ..InputArgs::default() };
        let notices =
            tracing_subscriber::fmt().with_writer(Arc::new(fs::File::create(&log).unwrap()));
        tracing::subscriber::with_default(notices.finish(), || {
            let input = args.open(&["real".into(), "fake".into()], &[]).unwrap();
            let labels: Vec<_> = input.articles().map(|article| article.unwrap().label).collect();
            assert_eq!((labels, input.len()), (vec![Some(0), None, None, Some(1)], 4));
        });
        let log = fs::read_to_string(log).unwrap();
        for warning in [
            "unless --label-map names it (value \"satire\")",
            "1 row has an empty text (id \"1\")",
            "an id that an earlier row has (id \"3\")",
            "3 rows hold the same text: \"Accept cookies\"",
        ] {
            assert_eq!(log.matches(warning).count(), 1, "{warning} in {log}");
        }
    }
}
