//! The forms that are parsed once, into records: pages, documents, feeds, crawls and exports.

use std::io::Cursor;
use std::sync::Arc;

use tracing::{info, warn};

use super::exports::{self, Export, unwrapped};
use super::links::shown;
use super::options::ReadOptions;
use super::plain_text::split_headline;
use super::records::{Record, Records};
use super::source::Source;
use super::{feed, html, pdf, warc};
use crate::error::{ReadError, Result};
use crate::lines::{Lines, MAX_ROW_BYTES};

pub(super) enum Document {
    Page,
    Pdf,
    /// With its text.
    Word(String),
    Feed,
    Warc,
    Export(Export),
}

impl Document {
    /// Whether it is one article as a rule, and so need not stop the reading of others.
    pub(super) fn is_single(&self) -> bool {
        matches!(self, Self::Page | Self::Pdf | Self::Word(_))
    }

    /// Whether its links lead to more than it holds.
    pub(super) fn has_links(&self) -> bool {
        matches!(self, Self::Feed | Self::Export(Export::Links | Export::WhatsApp))
    }

    pub(super) fn read(
        self,
        name: &str,
        source: &Source,
        options: &ReadOptions,
        records: &mut Records,
    ) -> Result<()> {
        match self {
            Self::Page => match page(source)? {
                chat if exports::is_telegram(&chat) => exports::read_telegram(&chat, records)?,
                page => records.add(html::article(page, &url(source))?)?,
            },
            Self::Pdf | Self::Word(_) => {
                let text: Arc<str> = self.printed_text(source)?.into();
                let lines =
                    || Ok(Lines::new(Box::new(Cursor::new(Arc::<[u8]>::from(Arc::clone(&text))))));
                match Export::of(lines, false).filter(|_| options.format.is_none()) {
                    Some(export) => export.read(lines()?, records)?,
                    None => records.add(printed(&text, source))?,
                }
            }
            Self::Export(export) => export.read(source.lines()?, records)?,
            Self::Feed => match feed::read(source, records)? {
                teasers if teasers == 0 || options.follows_links => {}
                teasers => warn!(
                    "{name}: {teasers} of the items have only a short summary; --full-text fetches \
                     the articles"
                ),
            },
            Self::Warc => match warc::read(source, records)? {
                0 => {}
                others => {
                    info!("{name}: {others} of the responses are no pages, and are left out.")
                }
            },
        }
        Ok(())
    }

    /// The one article that a link leads to.
    pub(super) fn article(self, source: &Source) -> Result<Record> {
        match self {
            Self::Page => html::article(page(source)?, &url(source)),
            Self::Pdf | Self::Word(_) => Ok(printed(&self.printed_text(source)?, source)),
            _ => Err(no_page()),
        }
    }

    fn printed_text(self, source: &Source) -> Result<String> {
        if let Self::Word(text) = self { Ok(text) } else { pdf::text(source) }
    }
}

pub(super) fn no_page() -> ReadError {
    ReadError::new("the link leads to no web page or document")
}

fn page(source: &Source) -> Result<dom_query::Document> {
    let content_type = source.served.as_ref().map_or("", |served| &served.content_type);
    html::document(&source.whole(MAX_ROW_BYTES / 1_000_000)?, content_type, None)
}

fn url(source: &Source) -> String {
    source.served.as_ref().map(|served| shown(served.url.as_str())).unwrap_or_default()
}

fn printed(text: &str, source: &Source) -> Record {
    let whole = unwrapped(text.lines());
    let (title, text) = split_headline(&whole).unwrap_or(("", &whole));
    Record { title: title.into(), text: text.into(), url: url(source), ..Record::default() }
}
