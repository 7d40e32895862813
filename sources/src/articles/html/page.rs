//! The article in a web page, which a port of Mozilla's Readability finds.

use dom_query::Document;
use dom_smoothie::{Config, Readability, ReadabilityError, TextMode};
use newsjury_text::first_characters;
use reqwest::Url;
use serde_json::Value;

use super::tree::depths;
use super::{furniture, linked_data, strip_markup, text, walls};
use crate::articles::records::Record;
use crate::error::{ReadError, Result, without_panic};
use crate::header::bare;

/// Readability measures each element's whole contents, so its time grows with the nodes and their
/// text, times their depth. A long article on a crowded page comes to a tenth of this.
const MAX_WORK: usize = 3_000_000;
const BYTES_A_NODE: usize = 50;
const NO_ARTICLE: &str = "the page holds no article; if a script writes it, save it in a browser";

/// `url` is where the page came from, or else empty.
pub(in crate::articles) fn article(document: Document, url: &str) -> Result<Record> {
    without_panic("web page", || {
        let scripts = linked_data::scripts(&document);
        let subjects = linked_data::subjects(&scripts);
        let config = Config { text_mode: TextMode::Formatted, ..Config::default() };
        let mut page = Readability::with_document(document, None, Some(config)).map_err(damaged)?;
        let mut record = described(&page, url);
        page.doc.select("script, style, svg, template, iframe").remove();
        check_work(&page.doc)?;
        furniture::remove_menus(&page.doc);
        let around = page.doc.select_single("body").formatted_text();
        furniture::remove(&page.doc);
        if let Some(headline) = take_headline(&page.doc, &record.title) {
            record.title = headline;
        }
        record.text = match page.parse() {
            Ok(article) => article.text_content.trim().to_owned(),
            Err(ReadabilityError::GrabFailed) => String::new(),
            Err(error) => return Err(damaged(error)),
        };
        if let Some(body) = record.text.strip_prefix(&format!("{}\n", record.title)) {
            record.text = body.trim_start().to_owned();
        }
        let is_paid = subjects.iter().any(|it| is_false(&it["isAccessibleForFree"]));
        let is_bare = record.text.is_empty() || record.text == record.title;
        let mut fault = match is_bare {
            true => walls::wall(&around, &around, is_paid).or(Some(NO_ARTICLE)),
            false => walls::wall(&record.text, &around, is_paid),
        };
        let stated = stated_body(&subjects)?;
        let shown = if fault == Some(walls::CONSENT) || is_bare { "" } else { &record.text };
        if is_fuller(&stated, shown) {
            fault = walls::wall(&stated, "", is_paid);
            record.text = stated;
        }
        Ok(match fault {
            Some(fault) => record.unread(fault),
            None => record,
        })
    })
}

/// All but the text.
fn described(page: &Readability, url: &str) -> Record {
    let about = page.get_article_metadata(page.parse_json_ld());
    let stated = |selector, name| page.doc.select_single(selector).attr(name).map(String::from);
    let url = (Some(url.to_owned()).filter(|url| !url.is_empty()))
        .or_else(|| stated("link[rel=canonical]", "href"))
        .or_else(|| stated(r#"meta[property="og:url"]"#, "content"))
        .or(about.url)
        .unwrap_or_default();
    let host = || Some(Url::parse(&url).ok()?.host_str()?.trim_start_matches("www.").to_owned());
    Record {
        title: about.title,
        source: about.site_name.or_else(host).unwrap_or_default(),
        date: about.published_time.unwrap_or_default(),
        url,
        ..Record::default()
    }
}

/// Readability shortens a title at a colon or a dash, and then takes the whole heading for text.
fn take_headline(document: &Document, shortened: &str) -> Option<String> {
    let shortened = bare(first_characters(shortened, 300));
    let headings = document.select("h1");
    headings.nodes().iter().take(5).find_map(|heading| {
        let text = Vec::from_iter(heading.text().split_whitespace()).join(" ");
        (!shortened.is_empty() && text.len() < 600 && bare(&text).contains(&shortened)).then(|| {
            heading.remove_from_parent();
            text
        })
    })
}

fn stated_body(subjects: &[&Value]) -> Result<String> {
    let bodies = subjects.iter().filter_map(|it| it["articleBody"].as_str());
    let mut body = text(bodies.max_by_key(|body| body.len()).unwrap_or_default())?;
    strip_markup(&mut body)?;
    Ok(body)
}

/// Pages often state only their opening, and some show only teasers of other stories.
fn is_fuller(stated: &str, shown: &str) -> bool {
    let is_shown = || bare(shown).contains(first_characters(&bare(stated), 40));
    let is_cut = stated.ends_with('…') || stated.ends_with("...");
    !is_cut
        && (2 * stated.len() > 3 * shown.len() || (3 * stated.len() > shown.len() && !is_shown()))
}

fn is_false(value: &Value) -> bool {
    *value == false || value.as_str().is_some_and(|it| it.eq_ignore_ascii_case("false"))
}

fn check_work(document: &Document) -> Result<()> {
    let work = depths(document).map(|(node, depth)| match node.is_text() {
        true => depth * (1 + node.text().len() / BYTES_A_NODE),
        false => depth,
    });
    match work.sum::<usize>() <= MAX_WORK {
        true => Ok(()),
        false => Err(ReadError::new(
            "the page is over the limit on its size times its depth; save the article's text",
        )),
    }
}

fn damaged(error: ReadabilityError) -> ReadError {
    ReadError::damaged("web page", error)
}
