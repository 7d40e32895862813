//! What a row gives an article beyond its plain cells: its whole text, no markup, and its provenance.

use newsjury_text::{Article, Provenance, first_characters, is_html};

use super::links::{is_link, shown};
use super::options::ReadOptions;
use crate::header::bare;

/// Tracing each character of it takes some 50 bytes.
const HTML_MEGABYTES: usize = 4;

// In the order in which they win, as `bare` spells them.
const WHOLE_TEXT: &str = "retweetedstatusextendedtweetfulltext retweetedstatusfulltext notetweettext \
                          extendedtweetfulltext fulltext";
const URL: &str = "url link weburl articleurl newsurl canonicalurl documenturl tweeturl posturl \
                   permalink sourceurl links";
const SOURCE: &str = "sourcename screenname userscreenname source outlet publisher publication \
                      sitename site domain sourcedomain subreddit forwardedfrom from sender sendername username";
const DATE: &str = "date published publishedat datepublished publisheddate publishdate datepublish \
                    pubdate publicationdate webpublicationdate createdat datetime timestamp \
                    seendate createdutc";
const MAX_URL_CHARACTERS: usize = 2000;
const MAX_NAME_CHARACTERS: usize = 200;

/// For each field, the columns that may hold it. In each row, the first that does so wins.
#[derive(Debug, Default)]
pub(super) struct Fields {
    pub(super) whole_text: Vec<usize>,
    pub(super) url: Vec<usize>,
    pub(super) source: Vec<usize>,
    pub(super) date: Vec<usize>,
}

impl Fields {
    pub(super) fn find(header: &[String], options: &ReadOptions) -> Self {
        let header: Vec<_> = header.iter().map(|name| bare(name)).collect();
        let find = |names: &str| -> Vec<_> {
            names.split(' ').filter_map(|name| header.iter().position(|it| it == name)).collect()
        };
        let whole_text = if options.text_column.is_none() { find(WHOLE_TEXT) } else { Vec::new() };
        Self { whole_text, url: find(URL), source: find(SOURCE), date: find(DATE) }
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = usize> {
        [&self.whole_text, &self.url, &self.source, &self.date].into_iter().flatten().copied()
    }

    /// The column of this row's text. Beside a text, a `full_text` may also be a mere "true".
    pub(super) fn text_column(&self, cells: &[String], usual: usize) -> usize {
        let is_whole = |&column: &usize| 2 * cells[column].trim().len() > cells[usual].trim().len();
        self.whole_text.iter().copied().find(is_whole).unwrap_or(usual)
    }

    pub(super) fn provenance(&self, cells: &[String]) -> Provenance {
        let first = |columns: &[usize], fits: fn(&str) -> bool| {
            let values = columns.iter().map(|&column| cells[column].trim());
            values
                .filter(|it| !it.is_empty() && !it.starts_with(['{', '[', '<']))
                .find(|it| fits(it))
        };
        let short = |value: &str| first_characters(value, MAX_NAME_CHARACTERS).to_owned();
        Provenance {
            url: first(&self.url, is_address).map(shown),
            source: first(&self.source, |_| true).map(short),
            date: first(&self.date, |_| true).map(short),
        }
    }
}

/// Some corpora leave off `https://`. No other scheme passes, since a page may make a link of it.
fn is_address(cell: &str) -> bool {
    let is_bare = !cell.contains(':') && cell.split('/').next().is_some_and(|it| it.contains('.'));
    cell.len() <= MAX_URL_CHARACTERS
        && !cell.contains(char::is_control)
        && (is_link(cell) || is_bare)
}

/// Too much of it leaves the row without a text.
pub(super) fn remove_markup(article: &mut Article) {
    if [&article.title, &article.text]
        .iter()
        .any(|it| it.len() > HTML_MEGABYTES << 20 && is_html(it))
    {
        let fault = format!("a cell holds more than {HTML_MEGABYTES} MB of HTML");
        (article.title, article.text, article.unread) = (String::new(), String::new(), Some(fault));
    }
    article.remove_markup();
}
