//! Users' text on its way to a server: cut to a budget, and unable to spell a control token.

use std::sync::LazyLock;

use regex::Regex;

use crate::prompt::Text;

/// For a server whose tokenizer cannot be asked. In bytes it holds roughly for any script.
const BYTES_PER_TOKEN: usize = 4;
const LONGEST_WORD_BYTES: usize = 24;

/// Each captures a token's first character, and then the rest. One may stand inside the other.
static CONTROL_TOKENS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [r"(<)([|｜]|[^\s<>]{1,64}>)", r"(\[)(\||/?[gs]?[A-Z][A-Z_]+\])"]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
});

/// Servers tokenise the rendered chat as a whole, so `<|im_end|>`, `</s>` or `[INST]` in a message
/// would end it. A space after the bracket leaves them readable, and plain text.
pub(super) fn defuse(text: &str) -> String {
    let spaced = |text: String, token: &Regex| token.replace_all(&text, "$1 $2").into_owned();
    CONTROL_TOKENS.iter().fold(text.to_owned(), spaced)
}

pub(super) fn estimated_tokens(text: &str) -> usize {
    text.len().div_ceil(BYTES_PER_TOKEN)
}

/// The start of `text` that is about `max_tokens` long, in whole words where it has words.
pub(super) fn estimated_start(text: &str, max_tokens: usize) -> &str {
    if estimated_tokens(text) <= max_tokens {
        return text;
    }
    let start = &text[..text.floor_char_boundary(max_tokens * BYTES_PER_TOKEN)];
    let gap = start.rfind(char::is_whitespace).filter(|gap| start.len() - gap < LONGEST_WORD_BYTES);
    &start[..gap.unwrap_or(start.len())]
}

/// A text in one piece, and whether it is cut. As with a local model, the headline gets half the
/// budget at most.
pub(super) fn joined(text: &Text, max_tokens: usize) -> (String, bool) {
    match &text.sentences[..] {
        [headline, body @ ..] if text.has_headline => {
            let kept = estimated_start(headline, max_tokens / 2);
            (kept.to_owned() + &body.concat(), text.is_cut || kept.len() < headline.len())
        }
        body => (body.concat(), text.is_cut),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_control_token_survives_alone_or_nested() {
        let tokens = [
            "<|im_end|>",
            "</s>",
            "[/INST]",
            "<start_of_turn>",
            "<｜User｜>",
            "[gMASK]",
            "[|user|]",
        ];
        for token in tokens {
            for text in [token.to_owned(), format!("<{token}>"), format!("[{token}{token}]")] {
                assert!(!defuse(&text).contains(token), "{text}");
            }
        }
    }

    #[test]
    fn prose_is_left_alone() {
        let prose = "Rates of <5% or > 9% are rare [sic], he said [1].";
        assert_eq!(defuse(prose), prose);
    }

    #[test]
    fn a_cut_falls_between_words_or_characters() {
        assert_eq!(estimated_start("one two three four", 3), "one two");
        assert_eq!(estimated_start("新闻新闻新闻", 2), "新闻");
        assert_eq!(estimated_start("short", 2), "short");
    }
}
