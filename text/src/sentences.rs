//! Where sentences start and end. Cache keys and the shipped probes rest on these bounds.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

use crate::markup;
use crate::traced::Traced;

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are valid")
}

/// Fewer words beside an emoji are no sentence of their own, as in "we ❤️ this town".
const WORDS_BESIDE_EMOJI: usize = 4;

/// The bytes of each sentence. A blank line or a block of HTML ends one, and a line that was only
/// wrapped does not. Letter case makes no difference.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut plain = Traced::new(text);
    markup::remove(&mut plain);
    let paragraphs = Paragraphs::of(&plain);
    plain.even_spacing();
    let bytes: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
    let ranges = paragraphs.sentences(&plain, plain.as_str().len()).into_iter();
    ranges.map(|range| plain.origin(range)).map(|it| bytes[it.start]..bytes[it.end]).collect()
}

/// The characters of a text's original at which a paragraph ends. They outlive its cleaning.
pub(crate) struct Paragraphs(Vec<usize>);

impl Paragraphs {
    pub fn of(text: &Traced) -> Self {
        static BLANK_LINE: LazyLock<Regex> = LazyLock::new(|| compile(r"\n[ \t\r]*\n|\n[•▪‣]"));
        let ends = BLANK_LINE.find_iter(text.as_str());
        Self(ends.map(|found| text.origin(found.range()).start).collect())
    }

    /// The sentences in the first `length` bytes of the same text, once its spacing is even.
    pub fn sentences(&self, text: &Traced, length: usize) -> Vec<Range<usize>> {
        // Byte for byte, so that the ranges hold. Unicode ends no sentence before a small letter.
        let capital = |letter: char| {
            let capital = letter.to_uppercase().next();
            capital.filter(|it| it.len_utf8() == letter.len_utf8()).unwrap_or(letter)
        };
        let capitals: String = text.as_str()[..length].chars().map(capital).collect();
        let ends_paragraph = |&space: &usize| {
            let passed = |byte: usize| {
                let character = text.origin(byte..byte + 1).start;
                self.0.partition_point(|&end| end < character)
            };
            space > 0 && space + 1 < length && passed(space - 1) < passed(space + 1)
        };
        let spaces = capitals.match_indices(' ').map(|(at, _)| at);
        let (mut ranges, mut start) = (Vec::new(), 0);
        for end in spaces.filter(ends_paragraph).chain([length]) {
            let paragraph = &capitals[start..end];
            let own = at_emoji(paragraph, split(paragraph, goes_on));
            ranges.extend(own.into_iter().map(|it| start + it.start..start + it.end));
            start = end + 1;
        }
        ranges
    }
}

/// For a text in capitals.
fn goes_on(before: &str, after: &str) -> bool {
    static RULES: LazyLock<[(Regex, Regex); 4]> = LazyLock::new(|| {
        let titles = "MRS?|MS|DR|PROF|ST|SEN|REP|GOV|GEN|LT|COL|SGT|REV|JR|SRA?|CAPT|MAJ|MSGR|FR";
        let others = "VS|INC|CORP|CO|LTD|ETC|JAN|FEB|AUG|SEPT?|OCT|NOV|DEC|MT|FT|DEPT|APPROX";
        let speaks = "SAID|SAYS|ASKED|ASKS|WROTE|TWEETED|ADDED|TOLD|SHOUTED";
        let rules = [
            (&*format!(r"(?:^|[ .(-])(?:[A-Z]|{titles}|{others})\.$"), ""),
            (r"(?:^|[ (])(?:NO|MAR|APR|JU[NL]|ART|VOL)\.$", "^[0-9]"),
            (r"\.$", r"^(?:COM|ORG|EDU)(?-u:\b)"),
            (r#"[?!]["”]$"#, &format!(r#"^(?:[^ "“]+ ){{0,3}}(?:{speaks})(?-u:\b)[^"“]*$"#)),
        ];
        rules.map(|(before, after)| (compile(before), compile(after)))
    });
    RULES.iter().any(|(ends, starts)| ends.is_match(before) && starts.is_match(after))
}

/// Posts end their sentences with emoji, after a full stop or in place of one.
fn at_emoji(text: &str, ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    static EMOJI: LazyLock<Regex> = LazyLock::new(|| {
        compile(r"(?:[\u{2600}-\u{27bf}\u{1f1e6}-\u{1faff}][\u{fe0f}\u{200d} ]*)+")
    });
    let is_sentence = |part: &str| part.split(' ').nth(WORDS_BESIDE_EMOJI - 1).is_some();
    let mut sentences: Vec<Range<usize>> = Vec::new();
    for Range { mut start, end } in ranges {
        let shift = start;
        for found in EMOJI.find_iter(&text[start..end]) {
            let (from, next) = (shift + found.start(), shift + found.end());
            let to = from + found.as_str().trim_end().len();
            let (before, after) = (text[start..from].trim_end(), &text[next..end]);
            match sentences.last_mut() {
                Some(last) if before.is_empty() => last.end = to,
                _ if is_sentence(before) && is_sentence(after) => sentences.push(start..to),
                _ => continue,
            }
            start = next;
        }
        sentences.extend(Some(start..end).filter(|rest| !rest.is_empty()));
    }
    sentences
}

/// The sentences of a text's start, as the probes that read only that were fitted on them.
pub(crate) fn opening_sentences(text: &str) -> Vec<Range<usize>> {
    static ABBREVIATION: LazyLock<Regex> = LazyLock::new(|| {
        compile(r"(?-u:\b)(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Sen|Rep|Gov|Gen|Lt|Col|Sgt|Rev|Jr|vs)\.$")
    });
    split(text, |before, _| ABBREVIATION.is_match(before))
}

/// Unicode's sentences, joined again where one goes on in the next, or they broke not at a space.
fn split(text: &str, goes_on: impl Fn(&str, &str) -> bool) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (start, sentence) in text.split_sentence_bound_indices() {
        let end = start + sentence.trim_end().len();
        match ranges.last_mut() {
            _ if end == start => {}
            Some(last)
                if goes_on(&text[last.clone()], &text[start..end])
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
    use proptest::prelude::*;

    use super::sentences;

    fn found(text: &str) -> Vec<&str> {
        sentences(text).into_iter().map(|bytes| &text[bytes]).collect()
    }

    #[test]
    fn a_wrapped_line_ends_no_sentence_and_a_blank_one_does() {
        let text = " Café prices\r\nrose, said Dr. Peña. Why?\n\nSubhead\n\nThe end.";
        assert_eq!(
            found(text),
            ["Café prices\r\nrose, said Dr. Peña.", "Why?", "Subhead", "The end."]
        );
    }

    #[test]
    fn a_block_of_markup_ends_a_sentence_and_other_tags_do_not() {
        let page = r#"<h2>Rates</h2><p>They <a href="x.html?a. B">rose</a><br>fast.</p><li>Why"#;
        assert_eq!(
            found(page),
            ["Rates", r#"They <a href="x.html?a. B">rose</a><br>fast."#, "Why"]
        );
    }

    #[test]
    fn emoji_stay_with_the_sentence_before_them() {
        let post =
            "🚨 Wake up! 😡😡 They lied to us all 👇 Share this with your friends. We ❤️ you.";
        let expected = [
            "🚨 Wake up! 😡😡",
            "They lied to us all 👇",
            "Share this with your friends.",
            "We ❤️ you.",
        ];
        assert_eq!(found(post), expected);
    }

    #[test]
    fn a_speaker_stays_with_the_question_in_any_case() {
        for text in
            ["\"Is it No. 1?\" she asked. None knew.", "\"is it no. 1?\" she asked. none knew."]
        {
            assert_eq!(sentences(text), [0..25, 26..36]);
        }
    }

    proptest! {
        #[test]
        fn sentences_are_in_order_and_never_empty(text in "([a-cß .!?\"\n]|<p>|<b>|&amp;|😡|\u{301}){0,40}") {
            let ranges = sentences(&text);
            prop_assert!(ranges.iter().all(|it| text.get(it.clone()).is_some_and(|it| !it.is_empty())));
            prop_assert!(ranges.is_sorted_by_key(|it| it.start));
        }
    }
}
