//! The fact-checks of a file or an address, cleaned of what feeds carry besides.

use std::io::{self, BufRead};

use newsjury_agents::articles::{Article, Input, InputFile, ReadOptions, json_ld};
use newsjury_text::{first_characters, text_digest, without_markup};

use super::claim_review;
use super::rating::ruling;
use super::terms::{prose, terms};
use crate::newsroom::error::{Error, Result, require};
use crate::newsroom::finding::FactCheck;
use crate::newsroom::printable::printable;

/// A JSON file is held in memory.
const MAX_BYTES: u64 = 2_000_000_000;
/// Longer claims are whole pages or lists of keywords. Other fields are cut here.
const MAX_CHARACTERS: usize = 2000;
const RATING_COLUMNS: [&str; 4] = ["rating", "textual rating", "verdict", "ruling"];

/// How a file or an address is remembered. A query may hold a key.
pub(crate) fn origin(name: &str) -> String {
    match is_link(name) {
        true => without_login(name.split(['?', '#']).next().unwrap_or_default()),
        false => name.strip_prefix("./").unwrap_or(name).to_owned(),
    }
}

fn without_login(link: &str) -> String {
    let (scheme, rest) = link.split_once("://").unwrap_or_default();
    let host = rest.split(['/', '?', '#']).next().unwrap_or_default();
    format!("{scheme}://{}", &rest[host.rfind('@').map_or(0, |at| at + 1)..])
}

pub(crate) fn is_link(text: &str) -> bool {
    let scheme = text.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    matches!(scheme.as_deref(), Some("http" | "https"))
}

/// One for each record, and `None` for a record that holds no claim.
pub(super) fn fact_checks(
    name: &str,
    file: &InputFile,
    options: &ReadOptions,
) -> Result<Vec<Option<FactCheck>>> {
    let refusal =
        |problem: &dyn std::fmt::Display| Error::Rows(format!("{}: {problem}", origin(name)));
    let file = file.held(MAX_BYTES)?;
    let text = file.text(options)?.map(markup).transpose().map_err(|error| refusal(&error))?;
    let found = match text.flatten() {
        Some(page) if page.starts_with('<') => {
            let scripts = serde_json::Value::from(json_ld(&page)?).to_string();
            let mut found = claim_review::find(&scripts).map_err(|error| refusal(&error))?;
            for fact_check in found.iter_mut().filter(|it| it.url.is_none()) {
                fact_check.url = Some(without_login(name));
            }
            found
        }
        Some(json) if json.contains("\"claimReview") => claim_review::find(&json)
            .map_err(|error| refusal(&format!("the JSON is damaged or cut short: {error}")))?,
        _ => from_table(file, options)?,
    };
    let cleaned: Vec<_> = found.into_iter().map(cleaned).collect();
    require!(
        cleaned.iter().any(Option::is_some),
        Rows,
        "{} holds no fact-check; give ClaimReview as JSON, a page that embeds it, or a table with \
         a column named claim",
        origin(name)
    );
    Ok(cleaned)
}

/// All of a text that is JSON or HTML.
fn markup(mut text: impl BufRead) -> io::Result<Option<String>> {
    let start = text.fill_buf()?.trim_ascii_start();
    if !matches!(start.first(), Some(b'{' | b'[' | b'<')) {
        return Ok(None);
    }
    let mut whole = io::read_to_string(text.take(MAX_BYTES))?;
    whole.drain(..whole.len() - whole.trim_start().len());
    Ok(Some(whole))
}

fn from_table(file: InputFile, options: &ReadOptions) -> Result<Vec<FactCheck>> {
    let mut options = options.clone();
    options.discover = true;
    // Keeping the column refuses a document, which is otherwise read as one text.
    options.keep = vec![options.text_column.get_or_insert("claim".into()).clone()];
    let input = Input::open(&[file], &options)?;
    let column = |names: &[&str]| {
        let named = |name: &&str| {
            input.kept_columns().iter().position(|it| text_digest(it) == text_digest(name))
        };
        names.iter().find_map(named)
    };
    let [id, rating, publisher] = [&["id"][..], &RATING_COLUMNS, &["publisher"]].map(column);
    let fact_check = |row: Article| {
        let cell = |column: Option<usize>| column.map(|it| row.kept[it].clone());
        FactCheck {
            id: cell(id).unwrap_or_default(),
            rating: cell(rating),
            publisher: cell(publisher),
            claim: row.kept[0].clone(),
            title: Some(row.title),
            date: row.provenance.date,
            url: row.provenance.url,
            ..FactCheck::default()
        }
    };
    input.articles().map(|row| Ok(fact_check(row?))).collect()
}

pub(super) fn cleaned(raw: FactCheck) -> Option<FactCheck> {
    let line = |text: &str| {
        let text = printable(&without_markup(first_characters(text, 10 * MAX_CHARACTERS)));
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let field = |text: Option<String>| {
        Some(first_characters(&line(&text?), MAX_CHARACTERS).to_owned()).filter(|it| !it.is_empty())
    };
    let claim = line(&raw.claim);
    if terms(&prose(&claim)).is_empty() || claim.chars().count() > MAX_CHARACTERS {
        return None;
    }
    let url = raw.url.map(|url| url.trim().to_owned());
    let url = url.filter(|url| is_link(url) && !url.contains(char::is_control));
    let (rating, publisher) = (field(raw.rating), field(raw.publisher));
    let id = match raw.id.trim() {
        // One page may check several claims.
        "" => {
            let place = url.as_ref().or(publisher.as_ref()).map_or("", String::as_str);
            format!("{:016x}", text_digest(&format!("{place} {claim}")))
        }
        id => id.to_owned(),
    };
    let (title, date) = (field(raw.title), field(raw.date).map(day));
    let ruling = rating.as_deref().map(ruling).unwrap_or_default();
    Some(FactCheck { id, claim, title, rating, ruling, publisher, date, url })
}

/// Without the time, where it starts as `2031-01-02` does.
fn day(date: String) -> String {
    let is_day = |it: &&str| it.split('-').map(str::len).eq([4, 2, 2]);
    date.get(..10).filter(is_day).map_or(date.clone(), String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_claim(claim: &str) -> FactCheck {
        FactCheck { claim: claim.into(), ..FactCheck::default() }
    }

    #[test]
    fn scripts_and_their_links_are_left_out() {
        let clean = cleaned(FactCheck {
            rating: Some("<b>False</b>\u{1b}".into()),
            url: Some("javascript://%0Aalert(1)".into()),
            date: Some("2031-01-02T03:04:05Z".into()),
            ..with_claim("Owls&#039; votes<script>alert(1)</script>\n count")
        });
        let FactCheck { claim, rating, url, date, .. } = clean.unwrap();
        assert_eq!((claim.as_str(), url), ("Owls' votes count", None));
        assert_eq!([rating.unwrap(), date.unwrap()], ["False", "2031-01-02"]);
    }

    #[test]
    fn a_record_without_a_claim_in_words_is_no_fact_check() {
        for claim in ["", "<script>go()</script>", "https://spam.example/win", &"win ".repeat(600)]
        {
            assert_eq!(cleaned(with_claim(claim)), None);
        }
    }

    #[test]
    fn the_key_in_an_address_is_not_remembered() {
        assert_eq!(origin("https://al:pw@api.example/v1?key=secret"), "https://api.example/v1");
    }
}
