//! One article of a Nexis export, without the database's fields.

use std::sync::LazyLock;

use regex::Regex;

use super::{CUT, NO_TEXT, pattern, unwrapped};
use crate::articles::records::Record;

pub(super) const BODY: &str = "^(?:Body|Textkörper|Corps|Cuerpo)$";
/// The paragraphs among which the fields above the text are looked for.
const HEAD_PARAGRAPHS: usize = 16;

// Fields are known by name, since a transcript's speakers and some headlines look just like them.
static HEAD_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(?:Byline|Section|Length|Dateline|Highlight|BYLINE|SECTION|LENGTH|DATELINE|HIGHLIGHT|HEADLINE|SOURCE|SERIES|EDITION|TYPE|BODY\
         |AUTOR|RUBRIK|LÄNGE|AUTEUR|RUBRIQUE|LONGUEUR|ORIGINE-DEPECHE|ENCART|SECCIÓN|LONGITUD):",
    )
});
static SHORT_FIELD: LazyLock<Regex> = LazyLock::new(|| pattern("^[A-Z-]{4,}: [^.!?]{1,50}$"));
static FOOT_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(?:(?:LOAD-DATE|LANGUAGE|GRAPHIC|URL|NOTES|(?:PUBLICATION|DOCUMENT|PUB)-TYPE|JOURNAL-CODE\
         |SPRACHE|GRAFIK|PUBLICATION-TYP|DATE-CHARGEMENT|LANGUE|GRAPHIQUE|TYPE-PUBLICATION|IDIOMA):\
         |UPDATE: [0-9]+\\. [A-Za-zä]+ [0-9]{4}$|(?:Load-Date|Language):\\s|(?:Classification|Graphic)$\
         |[A-Z ]+: .*\\([0-9]+%\\);?(?:$| [A-Z]{2}))",
    )
});
static YEAR: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?:^|[ ,./])(?:19|20)[0-9]{2}(?:$|[ ,./-])"));

/// The older form: the outlet and the date centred, the headline, fields, the text, more fields and
/// the copyright.
pub(super) fn classic(lines: &[&str], is_last: bool) -> Record {
    let paragraphs = lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty());
    let paragraphs: Vec<_> = paragraphs.collect();
    let words = |paragraph: &[&str]| unwrapped(paragraph.iter().copied());
    let opens = |field: &Regex, paragraph: &[&str]| field.is_match(paragraph[0].trim());
    let is_copyright = |it: &[&str]| it[0].trim().starts_with("Copyright ") && it.len() < 8;
    let dated = paragraphs.iter().take(4).position(|it| YEAR.is_match(it[0]) && !is_copyright(it));
    let mut record = Record::default();
    if let Some(dated) = dated {
        record.date = paragraphs[dated][0].trim().to_owned();
        record.source = dated.checked_sub(1).map(|it| words(paragraphs[it])).unwrap_or_default();
    }
    let mut rest = &paragraphs[dated.map_or(0, |dated| dated + 1)..];
    // An edition, or the like.
    while rest.len() > 1 && rest[0][0].starts_with("    ") && !opens(&HEAD_FIELD, rest[1]) {
        rest = &rest[1..];
    }
    let fields = rest.iter().take(HEAD_PARAGRAPHS).position(|it| opens(&HEAD_FIELD, it));
    let title = rest.first().map(|it| words(it)).filter(|_| fields != Some(0));
    if let Some(title) = title.filter(|it| fields.is_some() || it.len() <= 200) {
        record.title = title;
        rest = &rest[fields.unwrap_or(1)..];
    }
    while let [field, after @ ..] = rest
        && (opens(&HEAD_FIELD, field) || (field.len() == 1 && opens(&SHORT_FIELD, field)))
        && !field[0].trim().starts_with("BODY:")
    {
        if let Some(title) = words(field).strip_prefix("HEADLINE:") {
            record.title = title.trim().to_owned();
        }
        rest = after;
    }
    let end = (rest.iter().position(|it| opens(&FOOT_FIELD, it) && !it[0].contains("Language")))
        .or_else(|| rest.iter().rposition(|it| is_copyright(it)));
    let (body, foot) = rest.split_at(end.unwrap_or(rest.len()));
    let link = foot.iter().find_map(|it| Some(words(it).strip_prefix("URL:")?.replace(' ', "")));
    record.url = link.unwrap_or_default();
    let text = Vec::from_iter(body.iter().map(|it| words(it))).join("\n\n");
    record.text = text.trim_start_matches("BODY:").trim_start().to_owned();
    match is_last && end.is_none() {
        true => record.unread(CUT),
        false => record,
    }
}

/// Nexis Uni: the headline, the outlet, the date and the copyright; fields; "Body" and the text;
/// more fields. The first article has the cover and the list of contents above it.
pub(super) fn uni(lines: &[&str], is_last: bool) -> Option<Record> {
    static PATTERNS: LazyLock<[Regex; 2]> =
        LazyLock::new(|| [BODY, "^Page [0-9]+ of [0-9]+|About LexisNexis"].map(pattern));
    let [body_mark, margin] = &*PATTERNS;
    let lines = Vec::from_iter(lines.iter().map(|it| it.trim()).filter(|it| !margin.is_match(it)));
    let mark = lines.iter().position(|line| body_mark.is_match(line));
    let head = &lines[..mark.unwrap_or(lines.len())];
    let copyright = head.iter().rposition(|line| line.starts_with("Copyright"));
    let is_date = |line: &&str| YEAR.is_match(line) && line.len() < 100 && !line.contains(": ");
    let dated = head[..copyright.unwrap_or(head.len())].iter().rposition(is_date);
    if is_last && head.iter().all(|line| line.is_empty()) {
        return None;
    }
    let above = head[..dated.unwrap_or(0)].iter().rev().skip_while(|line| line.is_empty());
    let mut above = above.copied();
    let source = above.next().unwrap_or_default().to_owned();
    let mut title = Vec::from_iter(
        above.skip_while(|it| it.is_empty()).take_while(|it| !it.is_empty()).take(3),
    );
    title.reverse();
    // A page's head repeats the headline.
    title.dedup();
    let (title, date) = (unwrapped(title), dated.map_or("", |line| head[line]).to_owned());
    let body = mark.map_or(&[][..], |mark| &lines[mark + 1..]);
    let is_page_head = |line: &str| {
        line.len() >= title.len().clamp(1, 30)
            && title.starts_with(line.trim_end_matches(['.', ' ']))
    };
    let body = body.iter().take_while(|it| !FOOT_FIELD.is_match(it)).filter(|it| !is_page_head(it));
    let text = unwrapped(body.copied());
    let record = Record { title, text, source, date, ..Record::default() };
    Some(match mark {
        _ if is_last => record.unread(CUT),
        None => record.unread(NO_TEXT),
        Some(_) => record,
    })
}
