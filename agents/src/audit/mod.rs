//! What to know about a labelled corpus before training on it: the words, marks and columns that
//! give the label away, repeats, conflicting labels and empty rows.

mod columns;
mod evidence;
mod report;
mod wording;

use std::collections::{BTreeMap, BTreeSet};

use newsjury_text::{Groups, text_digest};
use rustc_hash::FxHashSet;

use crate::articles::{Article, Input, ReadError};
use evidence::Sample;
pub use report::{Giveaway, Kind, LabelCount, Repeat, Report};

const EXCERPT_CHARACTERS: usize = 60;

/// Audits `input`, which is held in memory. Its kept columns are tested along with the texts.
pub fn audit(input: &Input) -> Result<Report, ReadError> {
    let articles = input.articles().collect::<Result<Vec<_>, _>>()?;
    let digests: Vec<_> = articles.iter().map(|it| text_digest(it.text_or_title())).collect();
    let rows_with = |label| articles.iter().filter(|article| article.label == label).count();
    let labels = input.labels().iter().enumerate();
    let labels =
        labels.map(|(it, name)| LabelCount { name: name.clone(), rows: rows_with(Some(it)) });
    let empty = articles.iter().filter(|article| article.text.trim().is_empty());
    Ok(Report {
        format: report::FORMAT,
        rows: articles.len(),
        labels: labels.filter(|label| label.rows > 0).collect(),
        unlabelled: rows_with(None),
        giveaways: giveaways(&articles, &digests, input),
        repeats: repeats(&articles, &digests, input.labels()),
        empty: empty.map(|article| article.id.clone()).collect(),
    })
}

fn giveaways(articles: &[Article], digests: &[u64], input: &Input) -> Vec<Giveaway> {
    // A text printed fifty times is one piece of evidence.
    let mut seen = FxHashSet::default();
    let (rows, labels): (Vec<_>, Vec<_>) = (articles.iter().zip(digests))
        .filter_map(|(row, digest)| Some((row, row.label.filter(|&it| seen.insert((digest, it)))?)))
        .unzip();
    let sample = Sample::new(labels, input.labels());
    let texts: Vec<_> = rows.iter().map(|row| row.text.as_str()).collect();
    let titles: Vec<_> = rows.iter().map(|row| row.title.as_str()).collect();
    let mut found = Vec::new();
    for (place, cells) in [("text", texts), ("title", titles)] {
        found.extend(wording::giveaways(place, &cells, &sample));
        found.extend(columns::length(place, &cells, &sample));
    }
    for (column, name) in input.kept_columns().iter().enumerate() {
        let cells: Vec<_> = rows.iter().map(|row| row.kept[column].as_str()).collect();
        found.extend(columns::giveaways(name, &cells, &sample));
    }
    found.sort_by(|one, other| {
        let by_gap = other.gap().total_cmp(&one.gap());
        by_gap.then_with(|| (&one.place, &one.feature).cmp(&(&other.place, &other.feature)))
    });
    found
}

fn repeats(articles: &[Article], digests: &[u64], names: &[String]) -> Vec<Repeat> {
    let texts: Vec<_> = articles.iter().map(Article::text_or_title).collect();
    let mut groups = BTreeMap::<usize, Vec<usize>>::new();
    for (row, first) in
        Groups::of_repeats(&texts).firsts().into_iter().enumerate().filter(|(a, b)| a != b)
    {
        groups.entry(first).or_insert_with(|| vec![first]).push(row);
    }
    let repeat = |(first, rows): (usize, Vec<usize>)| {
        let labels: BTreeSet<_> = rows.iter().filter_map(|&row| articles[row].label).collect();
        Repeat {
            ids: rows.iter().map(|&row| articles[row].id.clone()).collect(),
            exact: rows.iter().all(|&row| digests[row] == digests[first]),
            conflicting: labels.len() > 1,
            labels: labels.into_iter().map(|label| names[label].clone()).collect(),
            excerpt: excerpt(texts[first], 0),
        }
    };
    let mut repeats: Vec<_> = groups.into_iter().map(repeat).collect();
    repeats.sort_by_key(|repeat| std::cmp::Reverse(repeat.ids.len()));
    repeats
}

/// A few words around the byte `at`.
fn excerpt(text: &str, at: usize) -> String {
    let rough = text.floor_char_boundary(at.saturating_sub(EXCERPT_CHARACTERS / 3));
    let word_start = text[rough..at].find(' ').filter(|_| rough > 0);
    let start = word_start.map_or(rough, |space| rough + space + 1);
    text[start..].chars().take(EXCERPT_CHARACTERS).collect()
}
