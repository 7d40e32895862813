//! What the values in a label column mean.

use newsjury_text::Article;

use super::file::ArticleFile;
use super::options::ReadOptions;
use crate::error::{ReadError, Result, listed, quoted};
use crate::header::bare;

const MAX_DISCOVERED_LABELS: usize = 100;
const SYNONYMS: [(&str, &[&str]); 3] = [
    ("real", &["legit", "legitimate", "reliable", "genuine", "credible", "authentic"]),
    ("fake", &["unreliable", "hoax", "fabricated", "misinformation", "disinformation"]),
    ("ai", &["llm", "machine", "generated"]),
];
const MISSING: [&str; 7] = ["", "na", "n/a", "#n/a", "nan", "null", "none"];
/// Values that come in pairs, the negative first.
const PAIRS: [[&str; 2]; 3] = [["0", "1"], ["false", "true"], ["no", "yes"]];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    Label(usize),
    /// A value such as 1 or TRUE, which could be meant the other way round.
    Assumed(usize),
    Unlabelled,
    Unknown,
}

impl Meaning {
    /// Labels an article whose label cell holds `value`.
    pub(super) fn give_to(self, article: &mut Article, value: &str) {
        if let Self::Label(label) | Self::Assumed(label) = self {
            article.label = Some(label);
        }
        article.label_by_convention = matches!(self, Self::Assumed(_)).then(|| normal(value));
    }
}

#[derive(Debug, Default)]
pub(super) struct Labels {
    pub(super) names: Vec<String>,
    map: Vec<(String, Meaning)>,
}

impl Labels {
    pub(super) fn new(files: &[ArticleFile], options: &ReadOptions) -> Result<Self> {
        let mut labels = Self { names: options.labels.clone(), map: Vec::new() };
        if labels.names.is_empty() && !options.discover {
            return Ok(labels);
        }
        for name in files.iter().filter_map(|file| file.label.as_ref()) {
            labels.require(name, options.discover)?;
        }
        for (value, name) in &options.label_map {
            let meaning = match name.trim() {
                "" => Meaning::Unlabelled,
                name => Meaning::Label(labels.require(name, options.discover)?),
            };
            labels.map.push((normal(value), meaning));
        }
        if options.discover {
            files.iter().try_for_each(|file| labels.discover(file))?;
        }
        Ok(labels)
    }

    /// The label of this name, or of which it is a synonym.
    pub(super) fn named(&self, name: &str) -> Option<usize> {
        let name = normal(name);
        let exact = self.names.iter().position(|known| normal(known) == name);
        exact.or_else(|| self.names.iter().position(|it| usual(&normal(it)) == usual(&name)))
    }

    /// What `value` means in the column named `column`.
    pub(super) fn meaning(&self, value: &str, column: &str) -> Meaning {
        let value = normal(value);
        if let Some(meaning) = self.mapped(&value) {
            meaning
        } else if let Some(label) = self.named(&value) {
            Meaning::Label(label)
        } else if MISSING.contains(&value.as_str()) {
            Meaning::Unlabelled
        } else {
            self.meaning_in_pair(&value, column).unwrap_or(Meaning::Unknown)
        }
    }

    fn meaning_in_pair(&self, value: &str, column: &str) -> Option<Meaning> {
        let pair = PAIRS.iter().find(|pair| pair.contains(&value) && self.names.len() == 2)?;
        let is_positive = value == pair[1];
        if let Some(Meaning::Label(other)) = self.mapped(pair[usize::from(!is_positive)]) {
            return Some(Meaning::Label(1 - other));
        }
        let column = bare(column);
        let asked_by_column = self.named(column.strip_prefix("is").unwrap_or(&column));
        let positive = match (asked_by_column, pair[1], self.named("real")) {
            (Some(label), ..) => label,
            (None, "true", Some(real)) => real,
            (None, "yes", Some(_)) => return None,
            _ => 1,
        };
        Some(Meaning::Assumed(if is_positive { positive } else { 1 - positive }))
    }

    fn mapped(&self, value: &str) -> Option<Meaning> {
        self.map.iter().rfind(|(mapped, _)| mapped == value).map(|&(_, meaning)| meaning)
    }

    fn require(&mut self, name: &str, may_add: bool) -> Result<usize> {
        if let Some(label) = self.named(name) {
            return Ok(label);
        }
        if !may_add {
            let (name, names) = (quoted(name), listed(&self.names));
            return Err(ReadError::new(format!("{name} is not a label; the labels are {names}")));
        }
        self.names.push(normal(name));
        Ok(self.names.len() - 1)
    }

    /// Makes a label of every value in the file that does not name one yet.
    fn discover(&mut self, file: &ArticleFile) -> Result<()> {
        let Some(column) = file.columns.label.filter(|_| file.label.is_none()) else {
            return Ok(());
        };
        for row in file.rows() {
            let value = &row?[column];
            let is_open = match self.meaning(value, &file.header[column]) {
                Meaning::Unknown => true,
                // Labels that are themselves numbers, such as 2 and 3, say nothing of 0 and 1.
                Meaning::Assumed(_) => self.named("real").and(self.named("fake")).is_none(),
                Meaning::Label(_) | Meaning::Unlabelled => false,
            };
            if is_open && self.require(value, true)? >= MAX_DISCOVERED_LABELS {
                let problem = format!(
                    "the column {} is over the limit of {MAX_DISCOVERED_LABELS} labels; \
                     name another with --label-column",
                    quoted(&file.header[column])
                );
                return Err(ReadError::new(problem).in_file(file.spoken_name()));
            }
        }
        Ok(())
    }
}

/// A value in lower case, and 1.0 as 1, since pandas writes it so in a column with blanks.
pub(super) fn normal(value: &str) -> String {
    let value = value.trim();
    match value.replace(',', ".").parse::<f64>() {
        Ok(number) if number.fract() == 0.0 && number.abs() < 1e6 => number.to_string(),
        _ => value.to_lowercase(),
    }
}

fn usual(name: &str) -> &str {
    SYNONYMS.iter().find(|(_, synonyms)| synonyms.contains(&name)).map_or(name, |(usual, _)| usual)
}
