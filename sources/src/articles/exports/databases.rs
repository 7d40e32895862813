//! The text exports of news databases: where each article ends, and Factiva's and ProQuest's fields.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

use super::{CUT, NO_TEXT, nexis, pattern, unwrapped};
use crate::articles::records::{Record, Records};
use crate::error::Result;
use crate::lines::{Lines, MAX_ROW_BYTES, too_long};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::articles) enum Database {
    Nexis,
    NexisUni,
    Factiva,
    ProQuest,
}

/// For each, the line that parts its articles, and another by which an export is told from prose.
const SIGNS: [(Database, &str, &str); 4] = [
    (Database::ProQuest, "^_{30,}$", "^(?:ProQuest document ID|Full text):"),
    (
        Database::Nexis,
        "(?i)^(?:FOCUS - )?[0-9]+ (?:of|von|van|de|sur|di) [0-9]+ DO[CK]UMENT[A-Z]*$\
         |^Do[ck]umento? [0-9]+ (?:of|von|van|de|sur|di) [0-9]+$",
        "^(?:[A-ZÄ-]{4,}:|Length:|Copyright )",
    ),
    (
        Database::NexisUni,
        "^(?:End of Document|Ende des Dokuments|Fin du document|Einde van (?:het )?document|Fin del documento)$",
        nexis::BODY,
    ),
    (Database::Factiva, "^Do[ck]umento? [0-9A-Za-z]{10}[0-9]{8}[0-9a-z]{6,9}$", WORD_COUNT),
];
const WORD_COUNT: &str =
    "^(?:WC +)?[0-9][0-9,.]* (?:words|Wörter|mots|palabras|palavras|parole|woorden)$";

static SIGN_SET: LazyLock<RegexSet> = LazyLock::new(|| {
    let patterns = SIGNS.iter().flat_map(|&(_, parting, other)| [parting, other]);
    RegexSet::new(patterns).expect("the patterns are valid")
});

impl Database {
    pub(super) fn of(mut lines: impl Iterator<Item = String>) -> Option<Self> {
        let mut seen = [false; 2 * SIGNS.len()];
        lines.find_map(|line| {
            if SIGN_SET.is_match(line.trim()) {
                SIGN_SET.matches(line.trim()).iter().for_each(|sign| seen[sign] = true);
            }
            let found = SIGNS.iter().zip(seen.chunks(2)).filter(|(_, both)| *both == [true; 2]);
            // ProQuest numbers its articles too.
            let is_other = seen[0];
            found.map(|(sign, _)| sign.0).find(|&it| it != Self::Nexis || !is_other)
        })
    }

    pub(super) fn read(self, mut lines: Lines, records: &mut Records) -> Result<()> {
        let parting = pattern(SIGNS.iter().find(|it| it.0 == self).map_or("", |it| it.1));
        let (mut piece, mut is_first) = (String::new(), true);
        while !records.is_full() {
            let line = lines.read()?;
            match &line {
                Some(line) if !parting.is_match(line.trim().trim_start_matches('\u{feff}')) => {
                    piece.extend([line.trim_end(), "\n"]);
                    if piece.len() > MAX_ROW_BYTES {
                        return Err(too_long(lines.number()));
                    }
                    continue;
                }
                _ => {}
            }
            let (all, is_last) = (Vec::from_iter(piece.lines()), line.is_none());
            let record = match self {
                // What stands before the first article is the cover.
                Self::Nexis if is_first => None,
                Self::Nexis => Some(nexis::classic(&all, is_last)),
                Self::NexisUni => nexis::uni(&all, is_last),
                Self::Factiva => factiva(&all, is_last),
                Self::ProQuest => proquest(&all, is_last),
            };
            record.map_or(Ok(()), |record| records.add(record))?;
            if is_last {
                break;
            }
            (piece, is_first) = (String::new(), false);
        }
        Ok(())
    }
}

/// Section, headline and byline; the count of words, the date and the outlet; the copyright; the text.
fn factiva(lines: &[&str], is_last: bool) -> Option<Record> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [WORD_COUNT, r"(?i)^(?:CY +)?(?:copyright|©|\(c\))", "^[0-9]+:[0-9]+"].map(pattern)
    });
    let [word_count, copyright, time] = &*PATTERNS;
    let count = lines.iter().position(|line| word_count.is_match(line.trim()))?;
    let head = lines[..count].iter().map(|line| line.trim()).filter(|it| !it.starts_with("By "));
    let title = head.filter(|it| !copyright.is_match(it)).max_by_key(|line| line.len());
    let rest = &lines[count + 1..];
    let mut fields =
        rest.iter().map(|it| it.trim()).filter(|it| !it.is_empty() && !time.is_match(it));
    let [date, source] = [(); 2].map(|()| fields.next().unwrap_or_default().to_owned());
    let notice = rest.iter().take(24).position(|line| copyright.is_match(line.trim()));
    let text = unwrapped(rest[notice.map_or(0, |line| line + 1)..].iter().copied());
    let title = title.unwrap_or_default().to_owned();
    let record = Record { title, text, source, date, ..Record::default() };
    Some(if is_last { record.unread(CUT) } else { record })
}

/// The headline, and then fields, of which the text is one.
fn proquest(lines: &[&str], is_last: bool) -> Option<Record> {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let after = "^(?:Subject|Location|People|Company / organization|Title|Author|Credit|Illustration\
                     |Publication (?:title|date|year)|Business indexing term|Identifier / keyword):";
        ["^Document [0-9]+ of [0-9]+$", after].map(pattern)
    });
    let [number, after_text] = &*PATTERNS;
    let lines = Vec::from_iter(lines.iter().map(|line| line.trim()));
    let field = |name| lines.iter().rev().find_map(|it| it.strip_prefix(name)).map(str::trim);
    let own = |name| field(name).unwrap_or_default().to_owned();
    let start = lines.iter().position(|line| line.starts_with("Full text:"));
    let id = field("ProQuest document ID:");
    let record = Record {
        title: lines.iter().find(|it| !it.is_empty() && !number.is_match(it))?.to_string(),
        id: id.or(start.map(|_| ""))?.to_owned(),
        url: own("Document URL:"),
        source: own("Publication title:"),
        date: own("Publication date:"),
        ..Record::default()
    };
    let body = start.map_or(&[][..], |start| &lines[start..]);
    let end = body.iter().position(|line| after_text.is_match(line));
    let paragraphs = body[..end.unwrap_or(body.len())].iter().filter(|line| !line.is_empty());
    let text = Vec::from_iter(paragraphs.copied()).join("\n\n");
    Some(match text.trim_start_matches("Full text:").trim() {
        "" | "Not available." => record.unread(NO_TEXT),
        _ if is_last && end.is_none() => record.unread(CUT),
        text => Record { text: text.to_owned(), ..record },
    })
}
