//! A saved web page as one article, which a port of Mozilla's Readability finds in it.

use std::sync::LazyLock;

use dom_smoothie::{Config, Readability, ReadabilityError, TextMode};
use regex::Regex;

use crate::error::{ReadError, Result, without_panic};

const MAX_TAGS: usize = 100_000;
/// Parsing takes time with the square of the depth. Browsers stop nesting here too.
const MAX_DEPTH: usize = 512;
/// Elements that have no end tag, or need none.
const NEVER_NESTED: &str = "area base br col dd dt embed hr img input li link meta option p param \
                            source tbody td tfoot th thead tr track wbr";

/// Scripts, styles and comments whole, since what they hold are no tags; then any tag.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?is)<script.*?(?:</script|\z)|<style.*?(?:</style|\z)|<!--.*?(?:-->|\z)|<(/?)([a-z][a-z0-9-]*)([^<>]*)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The headline and the text. A page without an article has an empty text.
pub(super) fn cells(page: &str) -> Result<Vec<String>> {
    check_size(page)?;
    let config = Config { text_mode: TextMode::Formatted, ..Config::default() };
    without_panic("web page", || {
        match Readability::new(page, None, Some(config)).and_then(|mut page| page.parse()) {
            Ok(article) => Ok(vec![article.title, article.text_content.trim().to_owned()]),
            Err(ReadabilityError::GrabFailed) => Ok(vec![String::new(); 2]),
            Err(error) => Err(ReadError::damaged("web page", error)),
        }
    })
}

fn check_size(page: &str) -> Result<()> {
    let mut open = Vec::new();
    for (count, tag) in (1..).zip(TAG.captures_iter(page)) {
        let Some(name) = tag.get(2).map(|name| name.as_str().to_ascii_lowercase()) else {
            continue;
        };
        // HTML heeds the slash only in drawings and formulas.
        let is_foreign = |name: &String| name == "svg" || name == "math";
        let is_self_closed = tag[3].ends_with('/') && open.iter().chain([&name]).any(is_foreign);
        if !tag[1].is_empty() {
            open.truncate(open.iter().rposition(|it| *it == name).unwrap_or(open.len()));
        } else if !is_self_closed && !NEVER_NESTED.split(' ').any(|it| it == name) {
            open.push(name);
        }
        if count > MAX_TAGS || open.len() > MAX_DEPTH {
            return Err(ReadError::new(format!(
                "the page is over the limit of {MAX_TAGS} tags, or of {MAX_DEPTH} inside each \
                 other; save the article's text"
            )));
        }
    }
    Ok(())
}
