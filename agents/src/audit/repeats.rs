//! Repeats and near-repeats among texts. `newsjury-text` has the rule.

use newsjury_text::{Groups, Sketch};

use crate::articles::{Article, text_digest};

/// For each text, the index of the first text of its group of repeats and near-repeats.
/// A text without words is a group by itself.
pub fn repeat_groups(texts: &[&str]) -> Vec<usize> {
    join_repeats(texts).firsts()
}

pub(crate) fn join_repeats(texts: &[&str]) -> Groups {
    let sketches: Vec<_> = texts.iter().map(|text| Sketch::of(text)).collect();
    let mut groups = Groups::new(texts.len());
    groups.join_equal(|row| (!sketches[row].is_empty()).then(|| text_digest(texts[row])));
    groups.join_near(&sketches);
    groups
}

impl Article {
    /// From which its near-repeats can be told, as the scores file has it. It is of the same text
    /// as [`text_hash`](Self::text_hash).
    pub fn text_sketch(&self) -> String {
        Sketch::of(self.text_or_title()).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::repeat_groups;

    fn story(number: usize) -> String {
        (0..200).map(|word| format!("s{number}w{word} ")).collect()
    }

    #[test]
    fn reprints_join_the_first_of_their_kind() {
        let reprint = format!("CITY (Wire) - {} Read more.", story(1).replace("s1w90 ", "edited "));
        let quoting = format!("{} {}", &story(0)[..200], story(2));
        let texts = [&story(0), &story(1), "", &reprint, &quoting, "", "Don't go", "DONT GO!"];
        assert_eq!(repeat_groups(&texts), [0, 1, 2, 1, 4, 5, 6, 6]);
    }

    #[test]
    fn a_shared_footer_neither_joins_texts_nor_hides_repeats() {
        let footer = &story(999)[..400];
        let text = |index: usize| format!("{} {footer} page {index}", story(index % 100));
        let texts: Vec<_> = (0..200).map(text).collect();
        let groups = repeat_groups(&texts.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(groups, (0..200).map(|index| index % 100).collect::<Vec<_>>());
    }
}
