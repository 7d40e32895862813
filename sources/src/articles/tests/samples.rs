//! The same two articles in each form in which news arrives.

use std::io::{Cursor, Write};

use lopdf::{Document, Object, Stream, dictionary};
use serde_json::json;
use zip::write::SimpleFileOptions;

use super::writers::gzip;

pub(super) const TITLES: [&str; 2] =
    ["Ferry service to resume in spring", "OPINION: They lied to you"];
pub(super) const TEXTS: [&str; 2] = [
    "The island ferry will run again from April, the harbour office said on Monday, after a winter \
     of repairs to the café and the pier.",
    "Nobody will tell you what is really in the bread. Share this with your friends & family now!",
];

fn each(part: impl Fn(usize, &str, &str) -> String) -> String {
    (0..2).map(|it| part(it + 1, TITLES[it], TEXTS[it])).collect()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

/// Broken after the eighth word.
fn wrapped(text: &str) -> String {
    let end = text.match_indices(' ').nth(7).unwrap().0;
    format!("{}\n{}", &text[..end], &text[end + 1..])
}

pub(super) fn page(body: &str) -> String {
    format!("<!doctype html><title>{}</title><body>{body}", TITLES[0])
}

pub(super) fn story(number: usize) -> String {
    let (title, text) = (TITLES[number - 1], escaped(TEXTS[number - 1]));
    format!("<html><title>{title}</title><article><h1>{title}</h1><p>{text}</p></article>")
}

pub(super) fn feeds() -> [String; 4] {
    let items = each(|number, title, text| {
        format!(
            "<item><title>{title}</title><comments>https://wire.example/talk</comments>\
             <link>https://wire.example/{number}</link><description>The start...</description>\
             <dc:date>2026-03-03T06:00:00Z</dc:date>\
             <content:encoded><![CDATA[<p>{}</p><script>x()</script>]]></content:encoded></item>",
            escaped(text)
        )
    });
    let names = r#"xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:dc="http://purl.org/dc/elements/1.1/""#;
    let entries = each(|number, title, text| {
        format!(
            "<entry><title>{title}</title><link rel='enclosure' href='https://wire.example/a.mp3'/>\
             <link href='/{number}'/><updated>2026-03-03T06:00:00Z</updated>\
             <content type='html'>{}</content></entry>",
            escaped(&format!("<p>{}</p>", escaped(text)))
        )
    });
    let item = |it: usize| {
        json!({"id": it.to_string(), "title": TITLES[it], "content_text": TEXTS[it],
            "url": format!("https://wire.example/{}", it + 1), "date_published": "2026-03-03T06:00:00Z"})
    };
    [
        format!("<?xml version='1.0'?>\n<!-- <html> -->\n<rss version='2.0' {names}><channel><title>Wire</title>{items}</channel></rss>"),
        format!("<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='http://purl.org/rss/1.0/' {names}><channel><title>Wire</title></channel>{items}</rdf:RDF>"),
        format!("<feed xmlns='http://www.w3.org/2005/Atom' xml:base='https://wire.example/'><title>Wire</title>{entries}</feed>"),
        json!({"version": "https://jsonfeed.org/version/1.1", "title": "Wire", "items": [item(0), item(1)]}).to_string(),
    ]
}

pub(super) fn nexis_uni() -> String {
    let cover =
        "Date and Time: Tuesday, March 3, 2026 9:00 AM\nJob Number: 1\nDocuments (2)\n1. Ferry\n\n";
    cover.to_owned()
        + &each(|_, title, text| {
            format!(
                "{title}\n\nWire\nMarch 3, 2026 Tuesday\n\nCopyright 2026 Wire All Rights Reserved\n\
                 Section:\u{a0}NEWS\nLength:\u{a0}25 words\nBody\n\n{text}\n\nGraphic\n\nA ferry.\n\n\
                 Load-Date:\u{a0}March 4, 2026\n\nEnd of Document\n"
            )
        })
}

pub(super) fn databases() -> [String; 6] {
    let classic = |mark: fn(usize) -> String, date: &str, head: &str, foot: &str| {
        let articles = each(|number, title, text| {
            format!(
                "\n        {}\n\n\n        Wire\n\n        {date}\n        Edition 1\n\n{title}\n\n{head}\n\n\
                 {}\n\n{foot}\n\n        Copyright 2026 Wire\n        All Rights Reserved\n",
                mark(number),
                wrapped(text)
            )
        });
        format!("Download Request: All Documents\nTerms: ferry\n{articles}")
    };
    [
        classic(
            |number| format!("{number} of 2 DOCUMENTS"),
            "March 3, 2026 Tuesday",
            "BYLINE: Staff\n\nLENGTH: 25 words\n\nHIGHLIGHT: In short,\nthis",
            "LOAD-DATE: March 4, 2026\n\nGRAPHIC: A ferry\n\nA pier",
        ),
        classic(
            |number| format!("Dokument {number} von 2"),
            "Dienstag 3. März 2026",
            "RUBRIK: POLITIK\n\nLÄNGE: 25 Wörter",
            "UPDATE: 4. März 2026\n\nSPRACHE: GERMAN",
        ),
        classic(
            |number| format!("Document {number} of 2"),
            "March 3, 2026",
            "Length: 25 words\n\nDESK: Local news",
            "SUBJECT: FERRIES (90%); BREAD (78%)\n\nLOAD-DATE: March 4, 2026",
        ),
        nexis_uni(),
        each(|number, title, text| {
            format!(
                "News\n{title}\nBy Staff\n25 words\n3 March 2026\n06:00\nWire\nWIRE\nEnglish\n\
                 (c) 2026 Wire\n\n{text}\n\nDocument WIRE00000020260303em330000{number}\n\n"
            )
        }),
        each(|number, title, text| {
            format!(
                "{}\n\nDocument {number} of 2\n\n{title}\n\nAbstract: In short.\n\nFull text: {text}\n\n\
                 Subject: Ferries\n\nPublication title: Wire\n\nPublication date: Mar 3, 2026\n\n\
                 ProQuest document ID: {number}\n\n",
                "_".repeat(60)
            )
        }),
    ]
}

pub(super) fn chats() -> Vec<String> {
    let android = [
        "03/03/2026, 07:00",
        "3/3/26, 7:00\u{202f}AM",
        "03.03.26, 07:00",
        "3/3/26, 7:00 p.\u{a0}m.",
        "03/03/2026 07:00",
        "03-03-2026 07:00",
        "2026-03-03 07:00",
        "03/03/26 07.00",
        "3.3.2026 klo 7.00",
        "2026. 3. 3. 오전 7:00",
        "2026/3/3 上午7:00",
        "2026-03-03 07 h 00",
        "٣\u{200f}/٣\u{200f}/٢٠٢٦، ٧:٠٠ ص",
    ];
    let ios = [
        "03/03/2026, 07:00:12",
        "3/3/26, 7:00:12\u{202f}PM",
        "03.03.26, 07:00:12",
        "07:00, 03/03/2026",
    ];
    let [first, second] = TEXTS;
    let android = android.map(|at| {
        format!(
            "{at} - Messages and calls are end-to-end encrypted.\n{at} - Member 2 created group \"News: local\"\n\
             {at} - Member 1: {first} <This message was edited>\n{at} - Member 2: <Medien ausgeschlossen>\n\
             {at} - Member 2: This message was deleted\n\
             {at} - Member 2: IMG-20260303-WA0001.jpg (file attached)\n{second}\n"
        )
    });
    let ios = ios.map(|at| {
        format!(
            "[{at}] Group: \u{200e}Nachrichten und Anrufe sind Ende-zu-Ende-verschlüsselt.\r\n\
             [{at}] Member 1: {first}\r\n\u{200e}[{at}] Member 2: \u{200e}Bild weggelassen\r\n\
             \u{200e}[{at}] Member 2: \u{200e}<attached: 0001-PHOTO.jpg>\r\n\
             \u{200e}[{at}] Member 2: {second} \u{200e}image omitted\r\n"
        )
    });
    android.into_iter().chain(ios).collect()
}

pub(super) fn telegram() -> [String; 3] {
    let (start, end) = TEXTS[1].split_at(7);
    let chat = json!({"name": "Group", "type": "private_group", "id": 5, "messages": [
        {"id": 1, "type": "service", "date": "2026-03-03T07:00:00", "actor_id": "user1", "title": "Group", "text": ""},
        {"id": 2, "type": "message", "date": "2026-03-03T07:00:00", "from": "Member 1", "from_id": "user1", "text": TEXTS[0]},
        {"id": 3, "type": "message", "from": "Member 2", "from_id": "user2", "photo": "(File not included)", "text": ""},
        {"id": 4, "type": "message", "from": "Member 2", "date": "2026-03-03T07:01:00", "text": [{"type": "bold", "text": start}, end]},
    ]});
    let empty = json!({"name": "Quiet", "type": "personal_chat", "id": 6, "messages": []});
    let messages = each(|number, _, text| {
        format!(
            "<div class='message default clearfix' id='message{number}'><div class='body'>\
             <div class='pull_right date details' title='03.03.2026 07:00:00'>07:00</div>\
             <div class='from_name'>Member {number}</div><div class='text'>{}</div></div></div>",
            escaped(text)
        )
    });
    [
        format!("{chat:#}"),
        json!({"about": "Your data", "contacts": {"list": [{"first_name": "A"}]}, "chats": {"list": [empty, chat]}}).to_string(),
        format!("<!DOCTYPE html><div class='page_body chat_page'><div class='history'><div class='message service'><div class='body details'>3 March 2026</div></div>{messages}"),
    ]
}

/// Replies of services, each with `TEXT` where an article's text goes and `ROWS` for its rows.
pub(super) fn services() -> Vec<String> {
    let shapes = [
        (
            r#"{"status":"ok","message":"ok","articles":[ROWS]}"#,
            r#"{"source":{"id":null,"name":"Wire"},"description":"In short","content":TEXT}"#,
        ),
        (
            r#"{"id":"request-1","data":[ROWS],"includes":{"tweets":[{"text":"Quoted"}]}}"#,
            r#"{"text":"Cut…","note_tweet":{"text":TEXT}}"#,
        ),
        (
            r#"{"statuses":[ROWS]}"#,
            r#"{"text":"Cut…","truncated":true,"extended_tweet":{"full_text":TEXT}}"#,
        ),
        ("[ROWS]", r#"{"full_text":"RT @a: Cut…","retweeted_status":{"full_text":TEXT}}"#),
        ("window.YTD.tweets.part0 = [ROWS]", r#"{"tweet":{"id":"1","full_text":TEXT}}"#),
        (
            r#"{"response":{"status":"ok","results":[ROWS]}}"#,
            r#"{"id":"a","fields":{"bodyText":TEXT}}"#,
        ),
        (
            r#"{"kind":"Listing","data":{"children":[ROWS]}}"#,
            r#"{"kind":"t3","data":{"title":"A post","selftext":TEXT}}"#,
        ),
        (
            r#"{"hits":{"total":{"value":2},"hits":[ROWS]}}"#,
            r#"{"_id":"a","_source":{"body":TEXT}}"#,
        ),
        (r#"{"ok":true,"result":[ROWS]}"#, r#"{"update_id":1,"message":{"text":TEXT}}"#),
        (r#"{"text":"ferry","articles":[ROWS]}"#, r#"{"body":TEXT}"#),
        (r#"{"feed":[ROWS]}"#, r#"{"post":{"author":{"handle":"a"},"record":{"text":TEXT}}}"#),
        ("[ROWS]", r#"{"title":{"rendered":"A post"},"content":{"rendered":TEXT}}"#),
        (r#"{"message":"Done","our_own_list":[ROWS]}"#, r#"{"message":TEXT,"id":1}"#),
        ("[ROWS]", r#"{"data":[{"text":"A comment"}],"text":TEXT}"#),
    ];
    let rows =
        |row: &str| TEXTS.map(|text| row.replace("TEXT", &json!(text).to_string())).join(",");
    shapes.map(|(wrapper, row)| wrapper.replace("ROWS", &rows(row))).into()
}

pub(super) fn warc_record(kind: &str, more: &str, block: &[u8]) -> Vec<u8> {
    let head = format!(
        "WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Date: 2026-03-03T06:00:00Z\r\n\
         WARC-Target-URI: https://wire.example/1\r\n{more}Content-Length: {}\r\n\r\n",
        block.len()
    );
    [head.as_bytes(), block, b"\r\n\r\n"].concat()
}

/// Its records: the first page in Latin-1, and the second packed and in chunks.
pub(super) fn warc() -> Vec<Vec<u8>> {
    let response = |head: &str, body: &[u8]| {
        warc_record("response", "", &[format!("HTTP/1.1 {head}\r\n\r\n").as_bytes(), body].concat())
    };
    let (first, packed) = (story(1), gzip(story(2)));
    let chunks = [format!("{:x}\r\n", packed.len()).as_bytes(), &packed, b"\r\n0\r\n\r\n"].concat();
    vec![
        warc_record("warcinfo", "", b"software: none"),
        warc_record("request", "", b"GET /1 HTTP/1.1\r\n\r\n"),
        response(
            "200 OK\r\nContent-Type: text/html; charset=ISO-8859-1\r\nNo colon here",
            &encoding_rs::WINDOWS_1252.encode(&first).0,
        ),
        response("404 Not Found\r\nContent-Type: text/html", b"<p>No such page"),
        response("200 OK\r\nContent-Type: image/png", b"\x89PNG\0\0"),
        response(
            "200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked",
            &chunks,
        ),
    ]
}

pub(super) fn zip(name: &str, contents: impl AsRef<[u8]>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    archive.start_file(name, stored).unwrap();
    archive.write_all(contents.as_ref()).unwrap();
    archive.finish().unwrap().into_inner()
}

/// A paragraph for each line, with a word deleted in each.
pub(super) fn word_xml(text: &str) -> String {
    let paragraph = |line: &str| {
        let (start, end) = line.split_at(line.floor_char_boundary(3));
        format!(
            "<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>{}</w:t></w:r>\
             <w:del><w:r><w:delText>not</w:delText></w:r></w:del><w:r><w:t>{}</w:t></w:r></w:p>",
            escaped(start),
            escaped(end)
        )
    };
    format!(
        "<w:document><w:body>{}</w:body></w:document>",
        text.lines().map(paragraph).collect::<String>()
    )
}

/// The first article. Words are split for kerning, spaces are gaps, and a form draws the last line.
pub(super) const PDF_PAGE: &str = "/Artifact BMC BT /F 8 Tf 50 780 Td (Page head) Tj ET EMC \
    BT /F 18 Tf 50 740 Td (Ferry service to resume in spring) Tj ET \
    BT /F 10 Tf 12 TL 50 700 Td [(The isl) 20 (and) -300 (fe)] TJ ET \
    BT 1 0 0 1 107.8 700 Tm (rry will run again from April, the harbour) Tj \
    -57.8 0 Td (office said on Monday, after a winter of repairs) ' ET /X Do \
    BT 50 780 Td (3/3/26, 7:00 AM Ferry) Tj 0 -750 Td (https://wire.example/1 1/2) Tj ET";
pub(super) const PDF_FORM: &str = "BT /F 10 Tf 50 676 Td (to the caf\\351 and the pier.) Tj ET";

pub(super) fn pdf(page: impl Into<Vec<u8>>, form: &str, is_packed: bool) -> Vec<u8> {
    let mut pdf = Document::with_version("1.4");
    let font =
        dictionary! { "Type" => "Font", "Subtype" => "Type1", "Encoding" => "WinAnsiEncoding" };
    let form = pdf.add_object(Stream::new(dictionary! { "Subtype" => "Form" }, form.into()));
    let resources = dictionary! { "Font" => dictionary! { "F" => font }, "XObject" => dictionary! { "X" => form } };
    let (pages, contents) =
        (pdf.new_object_id(), pdf.add_object(Stream::new(dictionary! {}, page.into())));
    let page =
        pdf.add_object(dictionary! { "Type" => "Page", "Parent" => pages, "Contents" => contents });
    let tree = dictionary! { "Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1, "Resources" => resources };
    pdf.objects.insert(pages, Object::Dictionary(tree));
    let root = pdf.add_object(dictionary! { "Type" => "Catalog", "Pages" => pages });
    pdf.trailer.set("Root", root);
    if is_packed {
        pdf.compress();
    }
    let mut bytes = Vec::new();
    pdf.save_to(&mut bytes).unwrap();
    bytes
}
