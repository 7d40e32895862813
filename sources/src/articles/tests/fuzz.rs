//! Mutates a sample of each form that a parser of ours reads. None may panic or grow slow.
//!
//! `NEWSJURY_FUZZ_SECONDS=600 cargo test -p newsjury-sources fuzz::` gives each that long, with new
//! seeds. Without the variable, each runs a few fixed cases.

use std::io::Write;
use std::time::{Duration, Instant};

use rand::prelude::*;

use super::samples::{self, PDF_FORM, PDF_PAGE, TEXTS};
use super::{Input, InputFile, ReadOptions};
use crate::error::FIRST_PANIC;

const FIXED_CASES: usize = 100;
const PIECES: &str = "\n|\r|\n\n|\t|\"|\\|,|;|: |{|}|[|]|<|>|</|&|&#|0|-1|99999999999999999999|1e39|é|\u{200e}|\u{feff}|😀|\0| |.";

fn mutate(bytes: &mut Vec<u8>, seeds: &[Vec<u8>], random: &mut StdRng) {
    let mut span = |len: usize| {
        let (start, most) = (random.random_range(0..=len), 1 << random.random_range(0..9));
        start..len.min(start + random.random_range(0..=most))
    };
    let (place, other) = (span(bytes.len()), &seeds[span(seeds.len() - 1).start]);
    let borrowed = &other[span(other.len())];
    let with = match random.random_range(0..7) {
        0 => Vec::new(),
        1 => vec![random.random()],
        2 => bytes[place.clone()].repeat(random.random_range(2..20)),
        3 if random.random_ratio(1, 4) => return bytes.truncate(place.start),
        3 | 4 => borrowed.to_vec(),
        _ => PIECES.split('|').choose(random).unwrap().into(),
    };
    let end = if random.random() { place.end } else { place.start };
    bytes.splice(place.start..end, with);
}

/// `pack` makes the file of what was mutated, so that checksums do not stop it at the door.
fn fuzz<S: Into<Vec<u8>>>(
    name: &str,
    seeds: impl IntoIterator<Item = S>,
    pack: fn(Vec<u8>) -> Vec<u8>,
) {
    let seeds: Vec<Vec<u8>> = seeds.into_iter().map(Into::into).collect();
    let seconds = std::env::var("NEWSJURY_FUZZ_SECONDS").ok().map(|it| it.parse().unwrap());
    let mut random = StdRng::seed_from_u64(seconds.map_or(0, |_: u64| rand::random()));
    let (started, mut cases, mut read) = (Instant::now(), 0, 0);
    while seconds.map_or(cases < FIXED_CASES, |it| started.elapsed() < Duration::from_secs(it)) {
        let mut bytes = seeds.choose(&mut random).unwrap().clone();
        for _ in 0..random.random_range(1..6) {
            mutate(&mut bytes, &seeds, &mut random);
        }
        let text_column =
            [None, None, None, None, Some("2"), Some("data.text")].choose(&mut random);
        let text_column = text_column.unwrap().map(String::from);
        let options =
            ReadOptions { text_column, discover: random.random(), ..ReadOptions::default() };
        let mut file = tempfile::NamedTempFile::with_prefix("newsjury-fuzz-").unwrap();
        file.write_all(&pack(bytes)).unwrap();
        // A case that fails or hangs stays on disk.
        file.disable_cleanup(true);
        let shown = format!("{} with {options:?}", file.path().display());
        let opened = InputFile::opened(name, file.reopen().unwrap());
        if let Ok(input) = Input::open(&[opened], &options) {
            assert_eq!(input.articles().flatten().count(), input.len(), "{shown}");
            read += 1;
        }
        // A library may give up on a damaged file. Our own code may not.
        let place = FIRST_PANIC.take().unwrap_or_default();
        assert!(!place.starts_with("sources"), "{place}: {shown}");
        file.disable_cleanup(false);
        cases += 1;
    }
    println!("{name}: {cases} cases, of which {read} were read");
    assert!(read > 0);
}

#[test]
fn tables() {
    let [first, second] = TEXTS;
    let seeds = [
        format!(
            "A title;;\nid;title;text;url\n1;Mayor;\"{first}\n\"\"\";https://a.example\n2;b;<p>{second}</p>;\n"
        ),
        format!("1\t{first}\ttrue\n2\t{second}\tfalse\n"),
        format!("text,full_text,label\n\"{first}\",,0\nCut,{second},1\n"),
    ];
    fuzz("table", seeds, |it| it);
}

#[test]
fn json() {
    fuzz(
        "a.json",
        samples::services().into_iter().chain(samples::telegram().into_iter().take(2)),
        |it| it,
    );
}

#[test]
fn chats() {
    fuzz("chat.txt", samples::chats(), |it| it);
}

#[test]
fn databases() {
    fuzz("database.txt", samples::databases(), |it| it);
}

#[test]
fn crawls() {
    fuzz("a.warc", [samples::warc().concat(), samples::warc().swap_remove(5)], |it| it);
}

#[test]
fn pages_and_feeds() {
    let page = samples::page(
        "<meta charset=latin1><script type='application/ld+json'>{\"articleBody\":\"One\"}</script>\
         <div class=gallery><figure><img src=a></figure></div><table><b><p>We use cookies.<svg><a>",
    );
    let [.., chat] = samples::telegram();
    fuzz("markup", samples::feeds().into_iter().chain([page, samples::story(1), chat]), |it| it);
}

#[test]
fn word() {
    let seeds = [TEXTS[1].to_owned(), samples::nexis_uni()].map(|text| samples::word_xml(&text));
    fuzz("a.docx", seeds, |xml| samples::zip("word/document.xml", xml));
}

#[test]
fn pdf() {
    let more = "q 2 0 0 2 0 0 cm BT /F 9 Tf 1 Tc 2 Tw 90 Tz 0 -9 TD /Span <</ActualText (fi)>> BDC (a) Tj EMC T* 1 2 (b) \" ET Q";
    let seeds = [PDF_PAGE.into(), more.into(), samples::pdf(PDF_PAGE, PDF_FORM, false)];
    fuzz("a.pdf", seeds, |it| {
        if it.starts_with(b"%PDF") { it } else { samples::pdf(it, PDF_FORM, false) }
    });
}
