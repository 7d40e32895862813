//! Text that holds many articles, as chats and news databases export it.

mod databases;
mod nexis;
mod telegram;
mod whatsapp;

use std::iter::from_fn;

use self::databases::Database;
pub(super) use self::telegram::{is_telegram, read as read_telegram};
use super::links::is_link;
use super::records::{Record, Records};
use crate::error::Result;
use crate::lines::{Lines, MAX_ROW_BYTES};

const CUT: &str = "the export ends inside this article; was it cut short?";
const NO_TEXT: &str = "the export does not have this article's full text";

#[derive(Clone, Copy, Debug)]
pub(super) enum Export {
    WhatsApp,
    Database(Database),
    /// One on each line.
    Links,
}

impl Export {
    /// Looks no further than one article may be long. A fault is left for the reading to find.
    pub(super) fn of(lines: impl Fn() -> Result<Lines>, follows_links: bool) -> Option<Self> {
        let start = || {
            let (mut lines, mut bytes) = (lines().ok(), 0);
            let next = move || {
                let line = lines.as_mut().filter(|_| bytes < MAX_ROW_BYTES)?.read().ok()??;
                bytes += line.len();
                Some(line)
            };
            from_fn(next).filter(|line| !line.trim().is_empty())
        };
        if whatsapp::is_chat(start()) {
            Some(Self::WhatsApp)
        } else if follows_links && start().next().is_some() && start().all(|it| is_link(it.trim()))
        {
            Some(Self::Links)
        } else {
            Database::of(start()).map(Self::Database)
        }
    }

    pub(super) fn read(self, mut lines: Lines, records: &mut Records) -> Result<()> {
        match self {
            Self::WhatsApp => return whatsapp::read(lines, records),
            Self::Database(database) => return database.read(lines, records),
            Self::Links => {}
        }
        while let Some(line) = lines.read()? {
            if !line.trim().is_empty() {
                records.add(Record { url: line.trim().into(), ..Record::default() })?;
            }
        }
        Ok(())
    }
}

/// Lines that were wrapped to fit a page, as paragraphs again. A blank line ends one.
pub(super) fn unwrapped<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let (mut text, mut gap) = (String::new(), "");
    for line in lines.into_iter().map(str::trim) {
        if !line.is_empty() {
            text.extend([gap, line]);
            let is_split_word =
                line.strip_suffix('-').is_some_and(|it| it.ends_with(char::is_alphabetic));
            gap = if is_split_word { "" } else { " " };
        } else if !text.is_empty() {
            gap = "\n\n";
        }
    }
    text
}

fn pattern(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is valid")
}
