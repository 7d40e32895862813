//! Removes the HTML and Markdown that a text was copied with.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::traced::Traced;

const BLOCKS: &str = "article|aside|blockquote|body|dd|div|dt|figure|footer|h[1-6]|\
                      header|hr|html|li|main|ol|p|pre|section|table|td|th|tr|ul";
/// Their contents go too.
const UNREAD: [&str; 6] = ["script", "style", "head", "noscript", "svg", "figcaption"];
/// Attributes need a value, so that `x <a and b> y` stays text.
const ATTRIBUTES: &str = r#"(?:\s+[a-z][a-z:-]*\s*=[^<>]*)?\s*/?"#;

/// Where a pattern has groups, only they are replaced.
static RULES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let rules = [
        (
            format!(
                "(?s)<!--.*?-->|<!doctype[^<>]*>|{}",
                UNREAD.map(|it| format!(r"<{it}[\s>].*?</{it}>")).join("|")
            ),
            "\n",
        ),
        (format!("</?(?:{BLOCKS}){ATTRIBUTES}>"), "\n\n"),
        (format!("</?br{ATTRIBUTES}>"), "\n"),
        (format!("</?[a-z][a-z0-9]*{ATTRIBUTES}>"), ""),
        (r"(!?\[)[^\[\]\n]*(\]\([^()\s]*\))".into(), ""),
        (r"(?:^|[\s(])(\*{1,3}|_{1,3})[^\s*_][^*_\n]*(\*{1,3}|_{1,3})".into(), ""),
        (r"(?m)^ *(?:#{1,6}|\*) +".into(), "\n"),
        (r"(?m)^ *> +".into(), ""),
    ];
    let compile = |pattern: String| Regex::new(&format!("(?i){pattern}"));
    rules.map(|(pattern, with)| (compile(pattern).expect("the patterns are valid"), with)).into()
});

static ENTITY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("&#?[0-9A-Za-z]{1,31};").expect("the pattern is valid"));

pub(crate) fn remove(text: &mut Traced) {
    // Most texts have none, and the patterns take longer to compile than a text to read.
    if text.as_str().contains(['<', '[', '*', '_', '#', '>']) {
        RULES.iter().for_each(|(pattern, with)| text.replace(pattern, with));
    }
    let decoded = |found: regex::Match| {
        (found.range(), html_escape::decode_html_entities(found.as_str()).into_owned())
    };
    text.edit(Vec::from_iter(ENTITY.find_iter(text.as_str()).map(decoded)));
}

/// The text without its tags, scripts and entities.
pub fn without_markup(text: &str) -> String {
    let mut plain = Traced::new(text);
    remove(&mut plain);
    plain.as_str().to_owned()
}

/// Whether it has an end tag or a line break, which prose about `x < y` or a `<script>` does not.
/// Some exports escape their HTML once more.
pub fn is_html(text: &str) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        let names =
            "a|b|i|p|em|li|ul|td|div|span|font|strong|body|figure|article|blockquote|h[1-6]";
        let pattern = format!(r"(?i)(?:<|&lt;)(?:/(?:{names})|br ?/?|p)(?:>|&gt;)");
        Regex::new(&pattern).expect("the pattern is valid")
    });
    text.contains(['<', '&']) && SIGN.is_match(text)
}

/// A text as it was given in HTML, and where each character of its plain words stands there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Given {
    pub text: String,
    pub origins: Vec<Range<usize>>,
}

impl Given {
    /// Leaves the plain words in `text`, in paragraphs, if it is HTML.
    pub fn take_from(text: &mut String) -> Option<Arc<Self>> {
        static SPACING: LazyLock<[(Regex, &str); 2]> = LazyLock::new(|| {
            [(r"\s*\n\s*\n\s*", "\n\n"), (r"^\s+|\s+$", "")]
                .map(|(pattern, with)| (Regex::new(pattern).expect("the patterns are valid"), with))
        });
        let mut plain = is_html(text).then(|| Traced::new(text))?;
        remove(&mut plain);
        if is_html(plain.as_str()) {
            remove(&mut plain);
        }
        SPACING.iter().for_each(|(pattern, with)| plain.replace(pattern, with));
        let origins =
            plain.as_str().char_indices().map(|(at, _)| plain.origin(at..at + 1)).collect();
        Some(Arc::new(Self { text: std::mem::replace(text, plain.as_str().into()), origins }))
    }
}
