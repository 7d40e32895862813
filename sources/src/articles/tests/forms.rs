//! Gzip, JSON arrays, Parquet, workbooks, web pages and folders.

use std::fs;

use parquet::basic::Compression;

use super::writers::{self, csv, every_form, gzip, sheet, workbook};
use super::{Article, Input, InputFile, ReadOptions, article, news, read, read_all, texts};

fn table() -> Vec<Vec<&'static str>> {
    vec![
        vec!["ID", "outlet", "Headline", "Body", "Label"],
        vec!["7", "x", "Rain due", "Café, \"he\" said.\nMore.", "REAL"],
        vec!["b", "y", "", "Wake up", "1"],
        vec!["c", "z", "Last", "Unlabelled", ""],
    ]
}

fn expected() -> Vec<Article> {
    let articles = read("a.csv", csv(&table())).unwrap();
    assert_eq!(articles.iter().map(|it| it.label).collect::<Vec<_>>(), [Some(0), Some(1), None]);
    articles
}

#[test]
fn every_form_is_known_by_its_bytes_and_gives_the_same_articles() {
    let options = ReadOptions { keep: vec!["outlet".into()], limit: Some(2), ..news() };
    for (name, bytes) in every_form(&table()) {
        assert_eq!(read(name, &bytes).unwrap(), expected(), "{name}");
        assert_eq!(read("download", &bytes).unwrap(), expected(), "{name}");
        let articles = read_all(&[(name, &bytes), ("b.txt.gz", &gzip("Text"))], &options).unwrap();
        let kept: Vec<_> = articles.iter().map(|it| it.kept[0].as_str()).collect();
        assert_eq!((kept, articles[2].id.as_str()), (vec!["x", "y", ""], "b:1"), "{name}");
    }
    let joined = [gzip(csv(&table()[..2])), gzip(csv(&table()[2..]))].concat();
    assert_eq!(read("a.gz", joined).unwrap(), expected());
}

#[test]
fn parquet_may_have_any_usual_codec() {
    let (gzip, zstd) =
        (Compression::GZIP(Default::default()), Compression::ZSTD(Default::default()));
    for codec in [Compression::UNCOMPRESSED, Compression::LZ4_RAW, gzip, zstd] {
        assert_eq!(read("a", writers::parquet(&table(), codec)).unwrap(), expected(), "{codec}");
    }
}

#[test]
fn json_may_be_indented_but_not_stored_by_column() {
    assert_eq!(texts("a", "{\n \"text\": \"One\"\n}\n{\n \"text\": \"Two\"\n}"), ["One", "Two"]);
    for (json, cause) in [
        (&br#"{"id":{"0":1,"1":2},"text":{"0":"One","1":"Two"}}"#[..], "orient=\"records\""),
        (br#"{"id":[1,2],"text":["One","Two"]}"#, "orient=\"records\""),
        (br#"["One","Two"]"#, "object 1: is not a JSON object"),
        (br#"[{"text":"One"} {"text":"Two"}]"#, "object 2: is not a JSON object"),
        (b"[{\"text\":\"caf\xE9\"}]", "--encoding"),
        (b"[]", "is empty"),
    ] {
        let message = read("a.json", json).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_sheet_of_articles_is_found_or_asked_for() {
    let notes = ("Notes", sheet(&[vec!["Collected in May"]]));
    let far_cell = "<row r='1048576'><c r='XFD1048576'><v>1</v></c></row>";
    let titled = sheet(&[vec![vec!["Our corpus"], vec![]], table()].concat()) + far_cell;
    let other = ("More", sheet(&[vec!["text"], vec!["One, two", "a note"]]));
    assert_eq!(read("a", workbook(&[notes, ("Data", titled.clone())])).unwrap(), expected());
    let both = workbook(&[("Data", titled), other]);
    assert!(read("a", &both).unwrap_err().contains("\"Data\", \"More\"; choose with --sheet"));
    let named =
        |name: &str| read_all(&[("a", &both)], &ReadOptions { sheet: Some(name.into()), ..news() });
    assert_eq!(named("more").unwrap()[0].text, "One, two");
    assert!(named("Less").unwrap_err().contains("no sheet \"Less\""));
}

#[test]
fn an_excel_97_workbook_is_read() {
    let bytes = include_bytes!("../../../fixtures/articles.xls");
    assert_eq!(read("a.xls", bytes).unwrap(), expected());
    let options = ReadOptions { keep: vec!["outlet".into()], ..news() };
    assert_eq!(read_all(&[("a.xls", bytes)], &options).unwrap()[0].kept, ["2024-05-17"]);
}

#[test]
fn a_web_page_gives_its_article_without_the_furniture() {
    let paragraph =
        "The council voted on Monday, five to two, to mend the café’s bridge. ".repeat(5);
    let paragraph = paragraph.trim();
    let escaped = paragraph.replace('é', "&eacute;");
    let page = format!(
        "<!DOCTYPE html><title>Council votes to mend the old bridge | The Ledger</title>\
         <script>track('<div>')</script><nav><a href='/'>Home</a></nav>\
         <article><h1>Council votes to mend the old bridge</h1><p>{escaped}<p>{escaped}</article>\
         <aside class='sidebar'>Ten cats you must see</aside><footer>Privacy</footer>"
    );
    let text = [paragraph; 2].join("\n\n");
    let expected = [article("1", None, "Council votes to mend the old bridge", &text)];
    assert_eq!(read("a.html", &page).unwrap(), expected);
    assert_eq!(read("a", gzip(&page)).unwrap(), expected);
    assert_eq!(texts("a.htm", "<script>load()</script><div id='app'></div>"), [""]);
}

#[test]
fn a_folder_gives_its_files_by_name_and_leaves_the_clutter() {
    let folder = tempfile::tempdir().unwrap();
    let files = ["b.txt", "a/z.TXT", "c.html", "c_files/ad.html", ".git/HEAD", "d.png", "_SUCCESS"];
    for name in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "Some words.").unwrap();
    }
    let named = [InputFile::new(folder.path(), Some("fake"))];
    let rows = |limit| {
        let input = Input::open(&named, &ReadOptions { limit, ..news() }).unwrap();
        input.articles().flatten().map(|it| (it.id, it.label)).collect::<Vec<_>>()
    };
    let expected = ["z:1", "b:1", "c:1"].map(|id| (id.to_owned(), Some(1)));
    assert_eq!(rows(None), expected);
    assert_eq!(rows(Some(2)), expected[..2]);
    assert_eq!(named[0].paths().len(), 3);
}

#[test]
fn a_frame_gives_an_article_for_each_row_as_a_file_would() {
    use crate::articles::{Frame, Input};

    let frame = |nested, numbers| {
        let long = "a".repeat(10_000_001);
        let rows = [["Vote", "<p>It <b>passed</b>.</p>", "satire"], ["", "", ""], ["", &long, ""]];
        let rows = rows.map(|row| row.map(String::from).to_vec()).to_vec();
        let header = ["Headline", "Body", "label"].map(String::from).to_vec();
        Input::of_frame(
            Frame { name: "mine".into(), header, rows, nested, numbers },
            &super::news(),
        )
    };
    let part = frame(vec![], vec![2, 5, 8]).unwrap();
    let read: Vec<_> = part.articles().flatten().map(|it| [it.id, it.title, it.text]).collect();
    assert_eq!(read, [["2", "Vote", "It passed."], ["5", "", ""], ["8", "", ""]]);
    assert!(part.articles().last().unwrap().unwrap().unread.unwrap().contains("limit"));
    assert!(frame(vec![], vec![]).unwrap_err().to_string().contains("not among the labels"));
    assert!(frame(vec![1], vec![]).unwrap_err().to_string().contains("\"Body\" holds nested data"));
}
