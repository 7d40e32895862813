//! Removes the HTML and Markdown that a text was copied with.

use std::sync::LazyLock;

use regex::Regex;

use crate::traced::Traced;

const BLOCKS: &str = "article|aside|blockquote|body|dd|div|dt|figcaption|figure|footer|h[1-6]|\
                      header|hr|html|li|main|ol|p|pre|section|table|td|th|tr|ul";
/// Attributes need a value, so that `x <a and b> y` stays text.
const ATTRIBUTES: &str = r#"(?:\s+[a-z][a-z:-]*\s*=[^<>]*)?\s*/?"#;

/// Where a pattern has groups, only they are replaced.
static RULES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let rules = [
        (r"(?s)<!--.*?-->|<script[\s>].*?</script>|<style[\s>].*?</style>".into(), "\n"),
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
