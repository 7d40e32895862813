//! Replaces each row's text by the article that its link leads to.

use std::path::Path;

use tracing::info;

use super::documents::no_page;
use super::fields::Fields;
use super::file::{ArticleFile, Opener};
use super::html::strip_markup;
use super::layout::Form;
use super::links::{Fetcher, is_link};
use super::options::ReadOptions;
use super::records::Record;
use super::source::Source;
use crate::error::{ReadError, Result};

/// Enough for a PDF.
const MAX_BYTES: u64 = 30_000_000;
const ADDED: [&str; 5] = ["page_title", "page_text", "page_url", "page_source", "page_date"];

pub(super) fn follow_links(file: &mut ArticleFile, opener: &mut Opener) -> Result<()> {
    let Opener { options, spool, fetcher, .. } = opener;
    let (width, columns) = (file.header.len(), &file.columns);
    let link_of = |cells: &[String]| {
        let links = columns.fields.url.iter().chain([&columns.text]).map(|&it| cells[it].trim());
        let mut links = links.filter(|it| is_link(it) && !it.contains(char::is_whitespace));
        links.next().map(str::to_owned)
    };
    let mut links = 0;
    for cells in file.rows() {
        links += usize::from(link_of(&cells?).is_some());
    }
    let name = file.spoken_name();
    match options.max_links.filter(|&most| links > most) {
        Some(most) => {
            return Err(ReadError::new(format!("is over the limit of {most} links")).in_file(name));
        }
        None if links == 0 => return Ok(()),
        None => info!("{name}: fetching {links} of its rows' links, one a second from each host."),
    }
    let followed = spool.add(None, |records| {
        for cells in file.rows() {
            let mut cells = cells?;
            let unread = cells.drain(width..).next().unwrap_or_default();
            let mut page = match link_of(&cells) {
                Some(link) => fetch(&link, fetcher).unwrap_or_else(|error| {
                    Record { url: link, ..Record::default() }.unread(error)
                }),
                None => {
                    let mut text = cells[columns.fields.text_column(&cells, columns.text)].clone();
                    let unread =
                        strip_markup(&mut text).map_or_else(|it| it.to_string(), |()| unread);
                    Record { text, unread, ..Record::default() }
                }
            };
            if let Some(own) = columns.title.map(|it| &cells[it]).filter(|it| !it.trim().is_empty())
            {
                page.title.clone_from(own);
            }
            cells.extend([page.title, page.text, page.url, page.source, page.date, page.unread]);
            records.add_cells(&cells)?;
        }
        Ok(())
    })?;
    file.header.extend(ADDED.map(String::from));
    (file.columns.title, file.columns.text) = (Some(width), width + 1);
    let Fields { whole_text, url, source, date } = &mut file.columns.fields;
    whole_text.clear();
    [url, source, date].into_iter().zip(width + 2..).for_each(|(field, column)| field.push(column));
    file.replace_rows(followed);
    Ok(())
}

fn fetch(link: &str, fetcher: &mut Fetcher) -> Result<Record> {
    let (bytes, served) = fetcher.fetch(link, false, MAX_BYTES)?;
    let source = Source::of_handle(bytes, None, Some(served))?;
    match Form::of(Path::new(""), source, &ReadOptions::default())? {
        (Form::Document(document), source) => document.article(&source),
        _ => Err(no_page()),
    }
}
