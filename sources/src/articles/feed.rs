//! RSS, Atom and JSON Feed, an article for each item.

use feed_rs::model::{Entry, Text};
use quick_xml::events::Event;
use reqwest::Url;

use super::html;
use super::links::shown;
use super::records::{Record, Records};
use super::source::Source;
use crate::error::{ReadError, Result, without_panic};

const MAX_MEGABYTES: usize = 50;
/// The library holds the whole feed, at up to a kilobyte for each.
const MAX_ELEMENTS: usize = 300_000;
/// The library copies `xml:base` for each element below it.
const MAX_BASE_BYTES: usize = 4000;
const MAX_DEPTH: usize = 127;
const MAX_ATTRIBUTES: usize = 100;
/// A shorter summary is not the article.
const MAX_TEASER_BYTES: usize = 600;
const WHAT: &str = "feed";

/// Returns how many items have only a short summary.
pub(super) fn read(source: &Source, records: &mut Records) -> Result<usize> {
    let whole = source.whole(MAX_MEGABYTES)?;
    let mut bytes = whole.trim_ascii_start();
    // It is UTF-8 by now, whatever it declares.
    if bytes.starts_with(b"<?xml") && str::from_utf8(bytes).is_ok() {
        bytes = bytes.splitn(2, |&byte| byte == b'>').last().unwrap_or(bytes);
    }
    check_size(&String::from_utf8_lossy(bytes))?;
    let base = source.served.as_ref().map(|served| shown(served.url.as_str()));
    let parser = feed_rs::parser::Builder::new().base_uri(base.as_ref());
    let parser = parser.id_generator(|_, _, _| String::new()).build();
    let feed = without_panic(WHAT, || parser.parse(bytes).map_err(damaged))?;
    let outlet = feed.title.map(words).transpose()?.unwrap_or_default();
    let outlet = newsjury_text::first_characters(&outlet, 200);
    let (base, mut teasers) = (base.and_then(|base| Url::parse(&base).ok()), 0);
    for entry in feed.entries {
        if records.is_full() {
            break;
        }
        let date = entry.published.or(entry.updated).map(|date| date.to_rfc3339());
        let record = Record {
            id: entry.id.clone(),
            url: link(&entry, base.as_ref()),
            source: outlet.to_owned(),
            date: date.unwrap_or_default(),
            ..Record::default()
        };
        records.add(match headline_and_texts(entry) {
            Ok([title, content, summary]) if content.len() >= summary.len() => {
                Record { title, text: content, ..record }
            }
            Ok([title, _, text]) => {
                teasers += usize::from(text.len() < MAX_TEASER_BYTES);
                Record { title, text, ..record }
            }
            Err(error) => record.unread(error),
        })?;
    }
    Ok(teasers)
}

fn headline_and_texts(entry: Entry) -> Result<[String; 3]> {
    let content = entry.content.and_then(|content| {
        Some(Text { content: content.body?, content_type: content.content_type, src: None })
    });
    let summary = entry.summary.or_else(|| entry.media.into_iter().find_map(|it| it.description));
    let [title, content, summary] =
        [entry.title, content, summary].map(|text| text.map_or(Ok(String::new()), words));
    Ok([title?, content?, summary?])
}

fn words(text: Text) -> Result<String> {
    let is_html = text.content_type.as_str().contains("ml");
    let mut words = if is_html { html::text(&text.content)? } else { text.content.trim().into() };
    html::strip_markup(&mut words)?;
    Ok(words)
}

/// That of the article, and not of its comments or its sound.
fn link(entry: &Entry, base: Option<&Url>) -> String {
    let mut links = entry.links.iter().filter(|link| link.target.is_none());
    let own = links.find(|link| link.rel.as_deref().is_none_or(|rel| rel == "alternate"));
    let resolved = |href: &str| Url::options().base_url(base).parse(href.trim()).ok();
    let url = own.map_or_else(|| Url::parse(&entry.id).ok(), |link| resolved(&link.href));
    url.map(String::from).unwrap_or_default()
}

fn check_size(feed: &str) -> Result<()> {
    let too_large = || {
        Err(ReadError::new(format!(
            "the feed is over the limit of {MAX_ELEMENTS} elements, of {MAX_DEPTH} inside each \
             other, or of {MAX_ATTRIBUTES} attributes on one"
        )))
    };
    if feed.starts_with('{') {
        return if feed.matches('{').count() > MAX_ELEMENTS { too_large() } else { Ok(()) };
    }
    let mut reader = quick_xml::Reader::from_str(feed);
    reader.config_mut().expand_empty_elements = true;
    // The length of `xml:base` in each open element.
    let (mut elements, mut open) = (0, Vec::new());
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                let mut attributes = tag.attributes();
                let attributes = attributes.with_checks(false).take(MAX_ATTRIBUTES + 1);
                let attributes: Vec<_> = attributes.collect();
                let bases = attributes.iter().flatten().filter(|it| it.key.as_ref() == "xml:base");
                let base =
                    open.last().unwrap_or(&0) + bases.map(|it| it.value.len()).sum::<usize>();
                open.push(base);
                elements += 1;
                let is_crowded = attributes.len() > MAX_ATTRIBUTES || base > MAX_BASE_BYTES;
                if elements > MAX_ELEMENTS || open.len() > MAX_DEPTH || is_crowded {
                    return too_large();
                }
            }
            Ok(Event::End(_)) => drop(open.pop()),
            Ok(Event::Eof) if open.is_empty() => return Ok(()),
            Ok(Event::Eof) => return Err(damaged("it ends early")),
            Ok(_) => {}
            Err(error) => {
                let before = &feed.as_bytes()[..feed.len().min(reader.error_position() as usize)];
                let line = before.split(|&byte| byte == b'\n').count();
                return Err(damaged(format!("line {line}: {error}")));
            }
        }
    }
}

fn damaged(cause: impl std::fmt::Display) -> ReadError {
    ReadError::damaged(WHAT, cause)
}
