//! HTML: whole pages, and the pieces of it in feeds.

mod furniture;
mod linked_data;
mod page;
mod tree;
mod walls;

use std::borrow::Cow;

use dom_query::Document;
use encoding_rs::Encoding;
use newsjury_text::is_html;

pub use self::linked_data::json_ld;
pub(super) use self::page::article;
use crate::error::{ReadError, Result, without_panic};
use crate::lines::NOT_UTF8;

/// A page in the encoding that its server or it itself declares, or else in the `named` one. Tools
/// save pages as UTF-8 and leave the old declaration in, so sound UTF-8 is taken as such.
pub(super) fn document(
    bytes: &[u8],
    content_type: &str,
    named: Option<&'static Encoding>,
) -> Result<Document> {
    without_panic("web page", || {
        let text = String::from_utf8_lossy(bytes);
        let parsed = tree::parse(&text)?;
        if matches!(text, Cow::Borrowed(_)) {
            return Ok(parsed.document);
        }
        let label = content_type.split_once("charset=").and_then(|it| it.1.split(';').next());
        let served = label.and_then(|it| Encoding::for_label(it.trim_matches('"').as_bytes()));
        let encoding =
            served.or(parsed.declared).or(named).ok_or_else(|| ReadError::new(NOT_UTF8))?;
        Ok(tree::parse(&encoding.decode(bytes).0)?.document)
    })
}

/// The words of a piece of HTML, in paragraphs.
pub(super) fn text(html: &str) -> Result<String> {
    if !html.contains(['<', '&']) {
        return Ok(html.trim().to_owned());
    }
    let document = document(html.as_bytes(), "", None)?;
    document.select("head, script, style, noscript, iframe, svg, figcaption").remove();
    Ok(document.formatted_text().trim().to_owned())
}

/// Leaves a text as it is, unless it holds HTML, which some feeds escape once more.
pub(super) fn strip_markup(cell: &mut String) -> Result<()> {
    for _ in 0..2 {
        if is_html(cell) {
            *cell = text(cell)?;
        }
    }
    Ok(())
}
