//! Where sentences start and end. Cache keys and the shipped probes rest on these bounds.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

static ABBREVIATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u:\b)(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Sen|Rep|Gov|Gen|Lt|Col|Sgt|Rev|Jr|vs)\.$")
        .expect("the pattern is valid")
});

/// In capitals, no small letter shows that a sentence goes on after one of these.
static ABBREVIATION_IN_CAPITALS: LazyLock<Regex> = LazyLock::new(|| {
    let titles = "MRS?|MS|DR|PROF|ST|SEN|REP|GOV|GEN|LT|COL|SGT|REV|JR|SRA?";
    let others = "VS|INC|CORP|CO|LTD|ETC|JAN|FEB|AUG|SEPT?|OCT|NOV|DEC";
    Regex::new(&format!(r"(?:^|[ .(-])(?:[A-Z]|{titles}|{others})\.$"))
        .expect("the pattern is valid")
});

/// The bytes of each sentence. A blank line ends one, and a line that was only wrapped does not.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    static WRAP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[ \t\r]*\n\s*").expect("the pattern is valid"));
    // Byte for byte, so that the ranges hold for the original.
    let unwrapped =
        WRAP.replace_all(text, |gap: &regex::Captures| match gap[0].matches('\n').count() {
            1 => " ".repeat(gap[0].len()),
            _ => gap[0].to_owned(),
        });
    let trimmed =
        |range: Range<usize>| range.end - text[range.clone()].trim_start().len()..range.end;
    sentence_ranges(&unwrapped).into_iter().map(trimmed).collect()
}

pub(crate) fn sentence_ranges(text: &str) -> Vec<Range<usize>> {
    split(text, &ABBREVIATION)
}

/// For a text in small letters, before which Unicode ends no sentence at a full stop.
pub(crate) fn caseless_ranges(text: &str) -> Vec<Range<usize>> {
    // Byte for byte, so that the ranges hold for the original.
    let capital = |letter: char| {
        letter
            .to_uppercase()
            .next()
            .filter(|it| it.len_utf8() == letter.len_utf8())
            .unwrap_or(letter)
    };
    split(&text.chars().map(capital).collect::<String>(), &ABBREVIATION_IN_CAPITALS)
}

/// Unicode's sentences, joined again where they broke after an abbreviation, or not at a space.
fn split(text: &str, abbreviation: &Regex) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (start, sentence) in text.split_sentence_bound_indices() {
        let end = start + sentence.trim_end().len();
        match ranges.last_mut() {
            _ if end == start => {}
            Some(last)
                if abbreviation.is_match(&text[last.clone()])
                    || (last.end == start && text[..start].ends_with(|c: char| c.is_ascii())) =>
            {
                last.end = end;
            }
            _ => ranges.push(start..end),
        }
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::sentences;

    #[test]
    fn a_wrapped_line_ends_no_sentence_and_a_blank_one_does() {
        let text = " Café prices\r\nrose, said Dr. Peña. Why?\n\nSubhead\n\nThe end.";
        let found: Vec<_> = sentences(text).into_iter().map(|bytes| &text[bytes]).collect();
        assert_eq!(found, ["Café prices\r\nrose, said Dr. Peña.", "Why?", "Subhead", "The end."]);
    }
}
