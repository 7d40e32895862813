//! Input past each stated limit. Where a file only claims a size, the claim must be enough.

use parquet::basic::Compression;

use super::writers::{self, every_form, gzip, sheet, workbook};
use super::{read, samples, texts};

#[track_caller]
fn assert_refused(name: &str, contents: impl AsRef<[u8]>, cause: &str) {
    let message = read(name, contents).map(|articles| articles.len()).unwrap_err();
    assert!(message.contains(cause), "{name}: {message}");
}

#[test]
fn a_long_row_is_refused_in_every_form() {
    let text = "a".repeat(10_000_001);
    for (name, bytes) in every_form(&[vec!["id", "text"], vec!["1", &text]]) {
        assert_refused(name, bytes, "limit of 10 MB");
    }
    assert_refused("a.html", text, "limit of 10 MB");
    assert_refused("a.csv", format!("id,text\n1,a{}", ",".repeat(50_000)), "limit of 50000 cells");
}

#[test]
fn an_array_may_be_longer_than_a_row() {
    let object = format!("{{\"text\":\"a\"{}}}", " ".repeat(5_100_000));
    assert_eq!(texts("a", &format!("[{object},{object}]")), ["a", "a"]);
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |depth: usize| {
        format!("{{\"text\":\"a\",\"x\":{}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1))
    };
    assert_eq!(texts("a", &nested(127)), ["a"]);
    assert_refused("a", nested(128), "limit of 127 levels");
    assert_refused("a", format!("[{}]", nested(100_000)), "limit of 127 levels");
    assert_refused("a.html", "<div>".repeat(513), "512 inside each other");
    assert_refused("a.html", "<div/>".repeat(513), "512 inside each other");
    assert_eq!(texts("a.html", &format!("<svg>{}</svg>", "<path/>".repeat(513))).len(), 1);
    assert_refused("a.html", "<br>".repeat(100_001), "limit of 100000 tags");
}

#[test]
fn what_unpacks_too_far_is_refused() {
    let padding = gzip(format!("{}\n", " ".repeat(1_000_000)));
    assert_refused("a.csv.gz", [gzip("id,text\n"), padding.repeat(1000)].concat(), "500 times");
    assert_refused("a.gz", gzip(gzip("text")), "packed twice");

    let table = [vec!["text"], vec!["Some words."]];
    let mut parquet = writers::parquet(&table, Compression::SNAPPY);
    // The first page's unpacked size: 2^29.
    parquet[7..12].copy_from_slice(&[0x80, 0x80, 0x80, 0x80, 0x04]);
    assert_refused("a.parquet", parquet, "limit of 256 MB");
    let mut parquet = writers::parquet(&table, Compression::SNAPPY);
    // The count of its dictionary's values: 2^29.
    assert_eq!(parquet[10..13], [0x4C, 0x15, 2]);
    parquet[12..17].copy_from_slice(&[0x80, 0x80, 0x80, 0x80, 0x04]);
    assert_refused("a.parquet", parquet, "10000000 different values");

    let book = workbook(&[("One", sheet(&table))]);
    let directory = book.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    for (size, limit) in [(600_000_000u32, "limit of 500 MB"), (100_000_000, "500 times its size")]
    {
        let mut book = book.clone();
        // The first entry's unpacked size, in the directory and in its own header.
        for place in [directory + 24, 22] {
            book[place..place + 4].copy_from_slice(&size.to_le_bytes());
        }
        assert_refused("a.xlsx", book, limit);
    }
}

#[test]
fn a_long_text_that_many_rows_name_counts_each_time() {
    let text = "a".repeat(400_000);
    let table = [vec![vec!["text"]], vec![vec![text.as_str()]; 2]].concat();
    let group = writers::parquet(&table, Compression::SNAPPY);
    assert_eq!(read("a.parquet", group).unwrap().len(), 2);
    assert_refused("a.parquet", writers::repeating_parquet(&text, 1000), "500 times its size");
    let rows = "<row><c t='s'><v>0</v></c></row>";
    let book = |count| {
        let book = workbook(&[("One", sheet(&[vec!["text"]]) + &rows.repeat(count))]);
        writers::with_part(
            book,
            "xl/sharedStrings.xml",
            &format!("<sst><si><t>{text}</t></si></sst>"),
        )
    };
    assert_eq!(read("a.xlsx", book(2)).unwrap()[1].text, text);
    assert_refused("a.xlsx", book(1000), "500 times its size");
}

#[test]
fn a_page_that_grows_as_it_is_repaired_is_read_or_refused() {
    let open: String = (0..400).map(|it| format!("<b id={it}>")).collect();
    assert_refused("a.html", format!("<p>{open}{}", "<p>Words.".repeat(40_000)), "100000 tags");
    assert_eq!(texts("a.html", &format!("<p>{open}{}", "<p>Words.".repeat(40))).len(), 1);
    let attributes: String = (0..2000).map(|it| format!(" a{it}='>'")).collect();
    assert_refused("a.html", format!("<p{attributes}>"), "1000 attributes");
    assert_refused("a.html", format!("<p{}>", " ab".repeat(999)).repeat(60), "1000 attributes");
    assert_refused(
        "a.html",
        "<div>".repeat(400) + &"<p>a".repeat(5000),
        "its size times its depth",
    );
}

#[test]
fn a_feed_or_a_pdf_past_a_limit_is_refused() {
    let feed = |inner: String| format!("<rss version='2.0'><channel>{inner}</channel></rss>");
    assert_refused("a", feed("<item/>".repeat(300_000)), "300000 elements");
    assert_refused("a", feed("<a>".repeat(200)), "127 inside each other");
    assert_refused("a", samples::pdf(" ".repeat(3_000_001), "", true), "3 MB a page");
    assert_refused("a", samples::pdf("/X Do", "/X Do /X Do", false), "over the limit");
}

#[test]
fn a_long_text_that_many_cells_of_an_old_workbook_name_counts_each_time() {
    let record = |kind: u16, data: &[u8]| {
        [&kind.to_le_bytes(), &(data.len() as u16).to_le_bytes(), data].concat()
    };
    // "ab", then 12,000 characters, of which the last 4,000 are in a second record and twice as wide.
    let strings = [&[0; 8][..], &[2, 0, 0, b'a', b'b', 0xE0, 0x2E, 0], &[b'a'; 8000]].concat();
    let cells = record(0xFD, &[0, 0, 0, 0, 0, 0, 1, 0, 0, 0]).repeat(10_000);
    let book = [record(0xFC, &strings), record(0x3C, &[1; 8001]), cells].concat();
    let mut file = cfb::CompoundFile::create(std::io::Cursor::new(Vec::new())).unwrap();
    std::io::Write::write_all(&mut file.create_stream("Workbook").unwrap(), &book).unwrap();
    assert_refused("a.xls", file.into_inner().into_inner(), "500 times its size");
}
