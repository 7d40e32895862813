//! The articles that are timed. They differ throughout, since what recurs is read only once.

use newsjury_agents::articles::Article;
use newsjury_text::first_characters;
use rand::prelude::*;

use crate::newsroom::error::Result;

/// Enough for a GPU, and little to hold in memory.
const MOST_ARTICLES: usize = 4096;
/// As the mean of ISOT.
const CHARACTERS: usize = 2500;
/// What the published method reads.
const CLASSIC_CHARACTERS: usize = 1500;
const SAMPLES: &str = include_str!("../../data/samples/articles.csv");
const SEED: u64 = 1;
pub(super) const WARM_UP_SEED: u64 = 2;

/// Rows from all over an input of `count`, mixed, so that the first few have every label.
pub(crate) fn sample(
    articles: impl Iterator<Item = Result<Article>>,
    count: usize,
) -> Result<Vec<Article>> {
    let spread = articles.step_by(count.div_ceil(MOST_ARTICLES).max(1));
    let mut articles = spread.collect::<Result<Vec<_>>>()?;
    articles.shuffle(&mut StdRng::seed_from_u64(SEED));
    Ok(articles)
}

pub(crate) fn built_in() -> Vec<Article> {
    made_up(SEED).take(MOST_ARTICLES).collect()
}

/// Each has a sample's headline over sentences from the samples of its label. That makes no story,
/// so it has no label itself.
pub(super) fn made_up(seed: u64) -> impl Iterator<Item = Article> {
    let rows: Vec<_> = csv::Reader::from_reader(SAMPLES.as_bytes()).records().flatten().collect();
    let mut random = StdRng::seed_from_u64(seed);
    (0..rows.len()).cycle().map(move |index| {
        let [title, text, label] = [1, 2, 3];
        let alike = rows.iter().filter(|row| row[label] == rows[index][label]);
        let mut sentences = Vec::from_iter(alike.flat_map(|row| row[text].split_inclusive(". ")));
        sentences.shuffle(&mut random);
        let mut body = String::new();
        while let Some(sentence) = sentences.pop().filter(|_| body.len() < CHARACTERS) {
            body.extend([sentence.trim(), " "]);
        }
        Article::new(&rows[index][title], body.trim_end())
    })
}

pub(super) fn short(number: usize) -> Article {
    Article::new("", format!("Line {number} is running again, the operator said."))
}

/// What the published method reads of these, over and over. In each copy the plain words change
/// places, which leaves its length, its tokens and its sentences as many as they were.
pub(super) fn equal(articles: &[Article]) -> impl Iterator<Item = Article> {
    let mut random = StdRng::seed_from_u64(SEED);
    let is_plain = |word: &&str| word.chars().all(|it| it.is_alphabetic() && !it.is_uppercase());
    articles.iter().cycle().take(MOST_ARTICLES).map(move |article| {
        let mut words =
            Vec::from_iter(first_characters(&article.text, CLASSIC_CHARACTERS).split(' '));
        let mut plain = Vec::from_iter(words.iter().copied().filter(is_plain));
        plain.shuffle(&mut random);
        words.iter_mut().filter(|word| is_plain(word)).zip(plain).for_each(|(old, new)| *old = new);
        Article::new("", words.join(" "))
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use newsjury_text::Editor;

    use super::*;

    #[test]
    fn equal_text_has_the_words_that_the_published_method_reads_and_never_recurs() {
        let article = made_up(SEED).next().unwrap();
        assert!(article.text.len() >= CHARACTERS - 1);
        let read: String = Editor::CLASSIC.passage(&article).unwrap().pieces().collect();
        let sorted = |text: &str| {
            let mut words = Vec::from_iter(text.split_whitespace().map(String::from));
            words.sort();
            words
        };
        let copies = Vec::from_iter(equal(std::slice::from_ref(&article)).take(50));
        assert!(copies.iter().all(|it| it.title.is_empty() && sorted(&it.text) == sorted(&read)));
        assert_eq!(HashSet::<_>::from_iter(copies.iter().map(|it| &it.text)).len(), 50);
    }

    #[test]
    fn the_first_few_of_a_sorted_file_have_both_labels() {
        let count = 3 * MOST_ARTICLES;
        let row = |number| {
            let mut article = short(number);
            article.label = Some(2 * number / count);
            Ok(article)
        };
        let articles = sample((0..count).map(row), count).unwrap();
        assert_eq!(articles.len(), MOST_ARTICLES);
        assert_eq!(HashSet::<_>::from_iter(articles[..16].iter().map(|it| it.label)).len(), 2);
    }
}
