//! WhatsApp's "Export chat". Dates, times and notices are in the phone's language.
//!
//! ```text
//! 3/4/26, 7:00 AM - Name: Android
//! [04.03.26, 07:00:12] Name: iOS
//! ```

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use crate::articles::records::{Record, Records};
use crate::error::Result;
use crate::lines::{Lines, MAX_ROW_BYTES, too_long};

/// Marks of writing direction. On iOS, one opens each text that the app wrote itself.
const MARKS: [char; 8] = [
    '\u{200e}', '\u{200f}', '\u{202a}', '\u{202b}', '\u{202c}', '\u{2068}', '\u{2069}', '\u{feff}',
];
const MAX_SENDER_CHARACTERS: usize = 80;
/// So many lines may pass before the first that has a sender.
const FIRST_LINES: usize = 500;

/// In brackets, before a dash, or, in early exports from iOS, before a colon.
static STAMPS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let (mark, digit) = ("[\u{200e}\u{200f}\u{feff}]*", "[0-9٠-٩۰-۹०-९০-৯]");
    let date = format!(r"{digit}+{mark}[./-] ?{digit}+{mark}[./-] ?{digit}+\.?(?:\s?г\.)?");
    // Words such as "p. m.", "klo" and "오후" stand on either side.
    let time = format!(
        r"(?:[^\s0-9]{{1,8}}\s?)?{digit}+(?:[:.]| h ){digit}+(?:[:.]{digit}+)?(?:\s?[^0-9:\]\n-]{{1,14}}?)??"
    );
    [
        format!(r"^{mark}\[({date}[,،]?\s{time}|{time},\s{date})\]\s"),
        format!(r"^{mark}({date}[,،]?\s{time})\s[-–]\s"),
        format!(r"^{mark}({date},?\s{time}):\s"),
    ]
    .map(|it| pattern(&it))
});
/// What the app adds to a line or puts in its place: a picture, an attached file, the word "edited".
static ADDED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^[\u{200e}\u{200f}]?<[^<>]{3,100}>$|[\u{200e}\u{200f}]<[^<>]+>$| <[^<>0-9/=]+ [^<>0-9/=]+>$\
         |^.* • \u{200e}.*$|\u{200e}[^\u{200e}]{0,25}(?:omitted|weggelassen|omitid[oa]|ocultad[oa]|absente?|omise?|omess[oa]|weggelaten)$\
         |^.*\\.(?:jpe?g|png|webp|gif|mp4|opus|m4a|mp3|aac|pdf|vcf|docx?|xlsx?|pptx?|zip) \\([^()]+\\)$",
    )
});
/// Android marks these in no way.
static NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(?:null|This message was deleted|You deleted this message|Waiting for this message\
         |Missed (?:group )?(?:voice|video) call|(?:[Ll]ive l|[Ll])ocation(?: shared|: https://\\S+)\
         |Messages and calls are end-to-end encrypted.*|(?:image|video|audio|sticker|GIF|document) omitted\
         |Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Verpasster (?:Sprach|Video)anruf\
         |Se eliminó este mensaje|Este mensaje fue eliminado|Eliminaste este mensaje\
         |Mensagem apagada|Es[ts]a mensagem foi apagada|Você apagou esta mensagem\
         |Ce message a été supprimé|Vous avez supprimé ce message\
         |Dit bericht is verwijderd|(?:U hebt|Je hebt) dit bericht verwijderd\
         |Questo messaggio è stato eliminato|Hai eliminato questo messaggio\
         |Pesan ini (?:telah )?dihapus|Bu mesaj silindi|Данное сообщение удалено)\\.?$",
    )
});

/// A chat opens with a stamp, at most under a caption. Unlike a timeline of events, it has senders.
pub(super) fn is_chat(lines: impl Iterator<Item = String>) -> bool {
    let mut lines = lines.take(FIRST_LINES).peekable();
    lines
        .next_if(|first| first.contains("WhatsApp") && first.len() < 100 && style(first).is_none());
    // Spares a plain article the time that the patterns take to compile.
    let has_digit = |line: &&String| line.chars().take(6).any(char::is_numeric);
    let Some(stamp) = lines.peek().filter(has_digit).and_then(|first| style(first)) else {
        return false;
    };
    lines.any(|line| stamp.find(&line).is_some_and(|it| sent(&line[it.end()..]).is_some()))
}

fn style(line: &str) -> Option<&'static Regex> {
    STAMPS.iter().find(|stamp| stamp.is_match(line))
}

pub(super) fn read(mut lines: Lines, records: &mut Records) -> Result<()> {
    // A stamp of another style was pasted into a message.
    let (mut stamp, mut message) = (None, None);
    while let Some(line) = lines.read()?.filter(|_| !records.is_full()) {
        stamp = stamp.or_else(|| style(&line));
        let mut line = line.trim_end_matches(['\n', '\r']);
        if let Some(found) = stamp.and_then(|stamp| stamp.captures(line)) {
            finish(message.take(), records)?;
            let Some((sender, text)) = sent(&line[found[0].len()..]) else { continue };
            // A mention opens with the mark too.
            let own_words = text.strip_prefix('\u{200e}').filter(|it| !it.starts_with('@'));
            if found[0].contains('[')
                && own_words.is_some_and(|it| it.len() < 400)
                && !ADDED.is_match(text)
            {
                continue;
            }
            let [source, date] = [sender, &found[1]].map(|it| it.replace(MARKS, ""));
            message = Some(Record { source, date, ..Record::default() });
            line = text;
        }
        if let Some(Record { text, .. }) = &mut message {
            text.extend([ADDED.replace(line.trim_end(), "").replace(MARKS, "").trim_end(), "\n"]);
            if text.len() > MAX_ROW_BYTES {
                return Err(too_long(lines.number()));
            }
        }
    }
    finish(message, records)
}

/// The sender and the text. A notice has no sender, though it may quote a subject with a colon.
fn sent(rest: &str) -> Option<(&str, &str)> {
    let (sender, text) = rest.split_once(": ").or(rest.strip_suffix(':').zip(Some("")))?;
    let has_open_quote = sender.matches(['"', '“', '”', '„', '«', '»']).count() % 2 == 1;
    (sender.chars().count() <= MAX_SENDER_CHARACTERS && !has_open_quote).then_some((sender, text))
}

fn finish(message: Option<Record>, records: &mut Records) -> Result<()> {
    let Some(mut message) = message else { return Ok(()) };
    message.text = message.text.trim().to_owned();
    if message.text.is_empty() || NOTICE.is_match(&message.text) {
        return Ok(());
    }
    records.add(message)
}
