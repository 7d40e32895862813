//! Feeds, exports, crawls, documents and the replies of services.

use super::samples::{self, PDF_FORM, PDF_PAGE, TEXTS, TITLES, pdf, warc_record, word_xml, zip};
use super::writers::gzip;
use super::{Article, ReadOptions, news, read, read_all, read_whole, texts};

#[track_caller]
fn both(name: &str, contents: impl AsRef<[u8]>, titles: [&str; 2]) -> Vec<Article> {
    let shown = String::from_utf8_lossy(contents.as_ref());
    let articles = read_whole(&[(name, contents.as_ref())], &news()).expect(&shown);
    let found: Vec<_> = articles.iter().map(|it| (it.title.as_str(), it.text.as_str())).collect();
    assert_eq!(found, [(titles[0], TEXTS[0]), (titles[1], TEXTS[1])], "{shown}");
    articles
}

fn provenance(article: &Article) -> [&str; 3] {
    let it = &article.provenance;
    [&it.url, &it.source, &it.date].map(|field| field.as_deref().unwrap_or_default())
}

#[test]
fn a_feed_gives_each_items_whole_text_link_and_date() {
    for feed in samples::feeds() {
        let articles = both("download", &feed, TITLES);
        let expected = ["https://wire.example/2", "Wire", "2026-03-03T06:00:00+00:00"];
        assert_eq!(provenance(&articles[1]), expected, "{feed}");
        assert!(read("download", &feed[..feed.len() - 30]).unwrap_err().contains("cut short"));
    }
    let latin = samples::feeds()[0].replace("'1.0'?>", "'1.0' encoding='ISO-8859-1'?>");
    both("a.xml", encoding_rs::WINDOWS_1252.encode(&latin).0, TITLES);
    assert!(read("a.xml", "<urlset><url/></urlset>").unwrap_err().contains("no RSS or Atom feed"));
}

#[test]
fn a_databases_export_gives_its_articles_without_the_fields() {
    for export in samples::databases() {
        both("a.txt", format!("\u{feff}{}", export.replace('\n', "\r\n")), TITLES);
        let articles = both("a.TXT", &export, TITLES);
        let [_, source, date] = provenance(&articles[1]);
        assert!(source == "Wire" && date.contains("2026"), "{export}");
        let cut = read("a.txt", &export[..export.find("is really").unwrap()]).unwrap();
        assert_eq!((cut[0].text.as_str(), cut[1].text.as_str()), (TEXTS[0], ""), "{export}");
        assert!(cut[1].unread.as_ref().unwrap().contains("cut short"));
    }
    both("a.docx", zip("word/document.xml", word_xml(&samples::nexis_uni())), TITLES);
}

#[test]
fn a_chat_gives_its_messages_without_notices_or_pictures() {
    for chat in samples::chats().into_iter().chain(samples::telegram()) {
        let articles = both("export", &chat, ["", ""]);
        let [_, sender, date] = provenance(&articles[0]);
        assert!(sender == "Member 1" && !date.is_empty(), "{chat}");
    }
    both("a.zip", zip("_chat.txt", samples::chats().pop().unwrap()), ["", ""]);
    let marked =
        "WhatsApp chat\n[3/3/26, 07:00:00] A: \u{200f}שלום\n[3/3/26, 07:00:01] B: \u{200e}@A No\n";
    assert_eq!(texts("a.txt", marked), ["שלום", "@A No"]);
    let pasted = "One\n\n[03/03/2026, 06:00:00] Other: Two";
    assert_eq!(texts("a.txt", &format!("03/03/2026, 07:00 - Member 1: {pasted}\n")), [pasted]);
    let timeline = "03/03/2026, 07:00 - The ferry leaves\n03/03/2026, 08:00 - It arrives\n";
    assert_eq!(texts("a.txt", timeline), [timeline]);
}

#[test]
fn a_services_reply_gives_the_rows_that_it_wraps() {
    for reply in samples::services() {
        assert_eq!(texts("a.json", &reply), TEXTS, "{reply}");
        assert_eq!(texts("a", &reply.replace(",\"", ",\n \"")), TEXTS, "{reply}");
    }
    let page = &samples::services()[0];
    assert_eq!(texts("a.jsonl", &format!("{page}\n{page}\n")).len(), 4);
    assert_eq!(provenance(&read_whole(&[("a", page.as_bytes())], &news()).unwrap()[0])[1], "Wire");
    for (reply, cause) in [
        (r#"{"message":"ok","articles":[]}"#, "is empty"),
        (r#"{"message":"ok","page":1,"articles":["One"]}"#, "list of articles: \"ok\""),
        (r#"{"message":"Success!","data":{"prose":"One"}}"#, "--text-column data.body"),
        (
            r#"{"status":"error","code":"limit","message":"Too many"}"#,
            "list of articles: \"Too many\"",
        ),
        (r#"{"message":"ok","data":[{"prose":"One"}]}"#, "the header has \"prose\""),
        (r#"{"real":[{"text":"One"}],"hoax":[{"text":"Two"}]}"#, "--text-column \"real.text\""),
    ] {
        let message = read("a.json", reply).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    let lacking =
        "{\"id\":1,\"text\":\"One\"}\n{\"id\":2,\"comments\":[{\"text\":\"No\"}],\"items\":[]}";
    assert_eq!(texts("a.jsonl", lacking), ["One", ""]);
    let labelled = read("a.json", r#"{"id":"a","label":"fake","data":{"text":"One"}}"#).unwrap();
    assert_eq!((labelled[0].id.as_str(), labelled[0].label), ("a", Some(1)));
}

#[test]
fn a_wrapper_may_be_larger_than_an_article() {
    let row = format!(r#"{{"text":"One"{}}}"#, " ".repeat(3_400_000));
    let chat = format!(r#"{{"id":1,"messages":[{row},{row},{row}],"about":{{"text":"No"}}}}"#);
    let all = format!(
        r#"{{"message":"ok","chats":{{"list":[{chat},{{"messages":[{{"text":"Two"}}]}}]}}}}"#
    );
    assert_eq!(texts("a.json", &all), ["One", "One", "One", "Two"]);
}

#[test]
fn a_nested_field_is_named_with_dots() {
    let json = br#"{"x":[{"text":"No"}],"y":[{"doc":{"words":"One","key":7,"by":{"desk":"A"}}}]}"#;
    let (text_column, id_column) = (Some("y.doc.words".into()), Some("doc.key".into()));
    let options =
        ReadOptions { text_column, id_column, keep: vec!["doc.by.desk".into()], ..news() };
    let [article] = &read_all(&[("a.json", json)], &options).unwrap()[..] else { panic!() };
    assert_eq!([&article.text, &article.id, &article.kept[0]], ["One", "7", "A"]);
}

#[test]
fn a_posts_whole_text_wins_in_each_row_that_has_it() {
    assert_eq!(
        texts("a.csv", "text,full_text\nOne and…,One and two\nThree,\n"),
        ["One and two", "Three"]
    );
    assert_eq!(
        texts("a.csv", "content,full_text\nThe whole article,true\n"),
        ["The whole article"]
    );
}

#[test]
fn a_crawl_gives_its_pages() {
    let records = samples::warc();
    let articles = both("a.warc.gz", records.iter().flat_map(gzip).collect::<Vec<_>>(), TITLES);
    assert_eq!(
        provenance(&articles[0]),
        ["https://wire.example/1", "wire.example", "2026-03-03T06:00:00Z"]
    );
    let whole = records.concat();
    for missing in [10, records[5].len() - 20] {
        assert!(read("a", &whole[..whole.len() - missing]).unwrap_err().contains("record 6"));
    }
    let html = "Content-Type: text/html\r\nWARC-Truncated: length\r\n";
    let text = warc_record("conversion", "Content-Type: text/plain\r\n", b"A title\nOne.");
    let articles = read("a", [warc_record("resource", html, b"<p>Half"), text].concat()).unwrap();
    assert!(articles[0].text.is_empty() && articles[0].unread.is_some());
    assert_eq!([&articles[1].title, &articles[1].text], ["A title", "One."]);
}

#[test]
fn a_word_file_or_a_pdf_gives_its_headline_and_text() {
    let word = zip("word/document.xml", word_xml(&format!("{}\n{}", TITLES[0], TEXTS[0])));
    for bytes in [word, pdf(PDF_PAGE, PDF_FORM, true)] {
        let [article] = &read("download", &bytes).unwrap()[..] else { panic!() };
        assert_eq!([&article.title, &article.text], [TITLES[0], TEXTS[0]]);
        assert!(read("download", &bytes[..bytes.len() - 30]).unwrap_err().contains("cut short"));
    }
    assert!(read("a.pdf", pdf("0 0 9 9 re f", "", false)).unwrap_err().contains("no text layer"));
}
