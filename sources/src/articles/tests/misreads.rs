//! Files in which the wrong thing is easily taken for the article.

use std::fs;

use serde_json::json;

use super::samples::{TEXTS, TITLES, page, story};
use super::writers::{sheet, workbook};
use super::{Input, InputFile, ReadOptions, news, read, read_all, read_whole, texts};

fn numbered(
    name: &str,
    table: impl AsRef<[u8]>,
    column: usize,
    has_no_header: bool,
) -> Vec<String> {
    let options = ReadOptions { text_column: Some(column.to_string()), has_no_header, ..news() };
    let articles = read_all(&[(name, table.as_ref())], &options).unwrap();
    articles.into_iter().map(|article| article.text).collect()
}

#[test]
fn a_table_without_a_header_loses_no_row() {
    let [first, second] = TEXTS;
    let book = workbook(&[("One", sheet(&[vec!["1", "real", first], vec!["2", "fake", second]]))]);
    for (name, table) in [
        ("a.tsv", format!("3\ttrue\t{first}\n4\tfalse\t{second}\n").into_bytes()),
        ("a.txt", format!("a.json\ttrue\t{first}\nb.json\tfalse\t{second}\n").into()),
        ("a.csv", format!("fake,story,\"{first}\"\nreal,claim,{second}\n").into()),
        ("a.csv", format!("a;report;{first}\nb;article;{second}\n").into()),
        ("a", format!("1,real,\"{first}\"\n2,fake,{second}\n").into()),
        ("a.xlsx", book),
    ] {
        let message = read(name, &table).unwrap_err();
        assert!(message.contains("no header") && message.contains("--text-column 3"), "{message}");
        assert_eq!(numbered(name, table, 3, false), TEXTS, "{name}");
    }
    assert_eq!(numbered("a.csv", format!("{first}\n{second}\n"), 1, false), TEXTS);
    let unquoted = format!("1\tfalse\t\"{first}\ta,b\t0\n2\ttrue\t{second}\tc\t1\n");
    assert_eq!(numbered("a.tsv", unquoted, 3, false), [&format!("\"{first}"), second]);
    for header in ["key,prose", "id,text", "0,1"] {
        let column = if header == "0,1" { 1 } else { 2 };
        assert_eq!(numbered("a.csv", format!("{header}\na,{second}\n"), column, false), [second]);
    }
    assert_eq!(numbered("a.csv", "a,Yes\nb,Not at all\n", 2, true), ["Yes", "Not at all"]);
    let survey =
        format!("text,How far do you trust this article?\n{second},Not at all I must say\n");
    assert_eq!(texts("a.csv", &survey), [second]);
}

#[test]
fn a_job_title_is_no_headline() {
    let titles = |table: &str, title_column: Option<&str>| -> Vec<_> {
        let options = ReadOptions { title_column: title_column.map(String::from), ..news() };
        let articles = read_all(&[("a.csv", table.as_bytes())], &options).unwrap();
        articles.into_iter().map(|article| article.title).collect()
    };
    let jobs = "statement,title\nOne,Minister of Health\nTwo,Deputy Mayor\n";
    assert_eq!(titles(jobs, None), ["", ""]);
    assert_eq!(titles(jobs, Some("title")), ["Minister of Health", "Deputy Mayor"]);
    assert_eq!(titles("text,speaker,title\nOne,a,Ferry captain\n", None), [""]);
    let headlines = "text,title\nOne,Mayor resigns\nTwo,Rain due\n";
    assert_eq!(titles(headlines, None), ["Mayor resigns", "Rain due"]);
    assert_eq!(titles(headlines, Some("")), ["", ""]);
}

#[test]
fn markup_in_a_cell_is_no_part_of_its_text() {
    let cells = [
        "<div><style>a{b:c}</style><p>Fish &amp; <b>ch</b>ips.</p><p>Two.</p>&nbsp;</div>",
        "&lt;p&gt;Fish &amp;amp; chips.&lt;/p&gt;&lt;p&gt;Two.&lt;/p&gt;",
    ];
    for cell in cells {
        assert_eq!(texts("a.csv", &format!("id,text\n1,{cell}\n")), ["Fish & chips.\n\nTwo."]);
    }
    let prose = "If x <a and b> y then <script> is <3";
    assert_eq!(texts("a.csv", &format!("id,text\n1,{prose}\n")), [prose]);
}

#[test]
fn a_tables_links_outlets_and_dates_are_kept() {
    let table = b"text,Link,Outlet,published_at\nOne,https://a:b@wire.example/1,Wire,3 May\nTwo,javascript:a.b(),,\n";
    let articles = read_whole(&[("a.csv", table)], &news()).unwrap();
    let expected =
        json!([{"url": "https://wire.example/1", "source": "Wire", "date": "3 May"}, {}]);
    assert_eq!(json!([articles[0].provenance, articles[1].provenance]), expected);
}

#[test]
fn a_pages_article_is_found_among_captions_banners_and_scripts() {
    let (text, caption) = (
        TEXTS[0],
        "The ferry, seen from the pier on a grey morning, with gulls, cars and walkers.",
    );
    let stated =
        json!({"@graph": [{"@type": "WebSite"}, {"@type": "NewsArticle", "articleBody": text}]});
    let stated =
        format!("<script type='application/ld+json'>/*<![CDATA[*/{stated}/*]]>*/</script>");
    for furniture in [
        format!("<div>{}</div>", format!("<figure><figcaption><p>{caption}</figure>").repeat(12)),
        format!(
            "<div class='gallery'><ul>{}</ul></div>",
            format!("<li><img src=a><p>{caption}").repeat(12)
        ),
        format!("<div>{}</div>", format!("<p class='wp-caption-text'>{caption}").repeat(12)),
        format!("<div id='cookie-notice'><p>{}</div>", "We use cookies, as all do. ".repeat(30)),
    ] {
        let page = page(&format!("<div class='has-gallery'>{furniture}<div><p>{text}</div></div>"));
        assert_eq!(texts("a.html", &page), [text], "{furniture}");
    }
    let others = format!("<p>{}", "More stories, from our other desks. ".repeat(7));
    for shown in
        ["", &others, "<div>Please enable JavaScript.</div>", "<p>The island ferry will run"]
    {
        assert_eq!(texts("a.html", &page(&format!("{stated}{shown}"))), [text], "{shown}");
    }
    assert_eq!(crate::articles::json_ld(&stated).unwrap()[0]["@graph"][1]["articleBody"], text);
}

#[test]
fn a_pages_headline_is_whole_and_no_part_of_its_text() {
    let title = "Harbour office says it at last: the ferry is back – and the café is open too";
    for shown in [title.to_owned(), format!("{title} | Wire")] {
        let page = format!("<title>{shown}</title><article><h1>{title}</h1><p>{}", TEXTS[0]);
        let article = read("a.html", page).unwrap().remove(0);
        assert_eq!([&article.title, &article.text], [title, TEXTS[0]]);
    }
}

#[test]
fn a_paywall_or_a_consent_page_has_no_text() {
    let teaser = format!("<article><p>{}</p></article>", TEXTS[0]);
    let paid = r#"<script type="application/ld+json">{"isAccessibleForFree": "False"}</script>"#;
    let consent = "We and our partners use cookies to show ads. You can change your settings. ";
    for (body, cause) in [
        (
            format!("{teaser}<div class='paywall'>Subscribe now to continue reading.</div>"),
            "paywall",
        ),
        (format!("{teaser}<div>Cet article est réservé aux abonnés.</div>"), "paywall"),
        (format!("{teaser}<aside>To read the full story, please log in.</aside>"), "paywall"),
        (format!("{paid}{teaser}"), "paywall"),
        (format!("<h1>Before you continue</h1><p>{}", consent.repeat(20)), "consent"),
        (format!("<div class='consent'><p>{consent}</div>"), "consent"),
        ("<p>Checking your browser. Please enable cookies.".into(), "consent"),
        ("<div id='app'></div>".into(), "no article"),
    ] {
        let [article] = &read("a.html", page(&body)).unwrap()[..] else { panic!() };
        assert!(
            article.text.is_empty() && article.unread.as_ref().unwrap().contains(cause),
            "{body}"
        );
    }
    let about_cookies =
        "The regulator fined a shop on Monday over its cookies. Its consent form was unclear.";
    for (text, more) in
        [(about_cookies, ""), (TEXTS[0], "<footer>Subscribe to read the full archive.")]
    {
        assert_eq!(
            texts("a.html", &page(&format!("<div class=tag-cookies><p>{text}</div>{more}"))),
            [text]
        );
    }
}

#[test]
fn a_page_is_read_in_the_encoding_that_it_declares() {
    for meta in [
        "<meta charset=latin1>",
        "<meta http-equiv=Content-Type content='text/html; charset=ISO-8859-1'>",
    ] {
        let page = story(1).replace("<title>", &format!("{meta}<title>"));
        let latin = encoding_rs::WINDOWS_1252.encode(&page).0;
        let articles =
            read_all(&[("a.html", &latin), ("b.html", page.as_bytes())], &news()).unwrap();
        assert_eq!([&articles[0].text, &articles[1].text], [TEXTS[0]; 2]);
    }
    assert!(read("a.html", b"<p>caf\xE9").unwrap_err().contains("--encoding"));
}

#[test]
fn a_folders_other_json_is_left_out_and_a_bad_page_stops_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (article, post) =
        (json!({"title": TITLES[0], "text": TEXTS[0]}), json!({"text": "RT", "user": 1}));
    for (name, contents) in [
        ("README.md", "About this corpus".to_owned()),
        ("a/news.json", article.to_string()),
        ("a/tweets/1.json", post.to_string()),
        ("a/shares/1.json", post.to_string()),
        ("a/likes.json", "[1, 2]".into()),
        ("a/more/news.json", json!({"text": TEXTS[1]}).to_string()),
        ("b/shares/2.json", post.to_string()),
        ("b/settings.json", json!({"seed": 1}).to_string()),
        ("c.html", "<div>".repeat(600)),
        ("sitemap.xml", "<urlset/>".into()),
    ] {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    let read = |below: &str| -> Vec<_> {
        let input =
            Input::open(&[InputFile::new(folder.path().join(below), None)], &news()).unwrap();
        input.articles().flatten().map(|it| (it.text, it.unread.is_some())).collect()
    };
    assert_eq!(
        read(""),
        [(TEXTS[1].into(), false), (TEXTS[0].into(), false), (String::new(), true)]
    );
    assert_eq!(read("a/tweets"), [("RT".into(), false)]);
}
