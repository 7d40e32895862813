//! Files as people save them, and what is read from each.

mod arrivals;
mod forms;
mod fuzz;
mod limits;
mod links;
mod misreads;
mod numbers;
mod properties;
mod samples;
mod writers;

use super::{Article, Format, Input, InputFile, ReadOptions};

fn news() -> ReadOptions {
    ReadOptions { labels: vec!["real".into(), "fake".into()], ..ReadOptions::default() }
}

fn article(id: &str, label: Option<usize>, title: &str, text: &str) -> Article {
    let mut article = Article::new(title, text);
    (article.id, article.label) = (id.into(), label);
    article
}

fn read_whole(files: &[(&str, &[u8])], options: &ReadOptions) -> Result<Vec<Article>, String> {
    let folder = tempfile::tempdir().unwrap();
    let write = |(name, bytes): &(&str, &[u8])| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        InputFile::new(path, None)
    };
    let files: Vec<_> = files.iter().map(write).collect();
    let input = Input::open(&files, options).map_err(|error| error.to_string())?;
    assert_eq!(input.articles().count(), input.len());
    Ok(input.articles().map(Result::unwrap).collect())
}

/// Without what tells where they came from.
fn read_all(files: &[(&str, &[u8])], options: &ReadOptions) -> Result<Vec<Article>, String> {
    let without_source = |mut article: Article| {
        (article.source, article.label_by_convention, article.provenance) = Default::default();
        article
    };
    Ok(read_whole(files, options)?.into_iter().map(without_source).collect())
}

fn read(name: &str, contents: impl AsRef<[u8]>) -> Result<Vec<Article>, String> {
    read_all(&[(name, contents.as_ref())], &news())
}

fn texts(name: &str, contents: &str) -> Vec<String> {
    read(name, contents).unwrap().into_iter().map(|article| article.text).collect()
}

fn labels(table: &str, map: &[(&str, &str)]) -> Result<Vec<Option<usize>>, String> {
    let label_map = map.iter().map(|&(value, name)| (value.into(), name.into())).collect();
    let articles = read_all(&[("a.csv", table.as_bytes())], &ReadOptions { label_map, ..news() })?;
    Ok(articles.iter().map(|article| article.label).collect())
}

#[test]
fn every_way_of_saving_a_table_gives_the_same_articles() {
    let expected =
        [article("a", Some(0), "", "Café, he said."), article("b", Some(1), "", "Wake up")];
    let tables = [
        "id,text,label\na,\"Café, he said.\",real\nb,Wake up,fake",
        "id,text,label\ra,\"Café, he said.\",real\rb,Wake up,fake\r",
        ",ID,Text,Label\n0,a,\"Café, he said.\",REAL\n1,b,Wake up,FAKE\n",
        "\u{feff}Story;;\r\n;;\r\nid;text;label\r\na;Café, he said.;legit\r\n;;\r\nb;Wake up;Fake \r\n",
        "sep=|\nid|body|class\na|Café, he said.|0\nb|Wake up|1.0\n",
        "tweet_id\ttweet_text\tclass_label\na\tCafé, he said.\tTRUE\nb\tWake up\tFALSE\n",
        "id, text, is fake\na, \"Café, he said.\" , no\nb, \"Wake up\", yes\n",
        "id,text,label,,\na,\"Café, he said.\",real\n\nid,text,label,,\nb,Wake up,fake,,,\n",
        "{\"id\":\"a\",\"text\":\"Café, he said.\",\"label\":0}\n\n{\"label\":\"fake\",\"text\":[\"Wake up\"],\"id\":\"b\"}",
    ];
    for table in tables {
        let utf16 = "\u{feff}".encode_utf16().chain(table.trim_matches('\u{feff}').encode_utf16());
        assert_eq!(read("a.csv", table).unwrap(), expected, "{table}");
        let utf16: Vec<_> = utf16.flat_map(u16::to_le_bytes).collect();
        assert_eq!(read("a.txt", utf16).unwrap(), expected, "{table}");
    }
}

#[test]
fn broken_files_are_refused_with_the_cause() {
    let cases: [(&str, &[u8], &str); 17] = [
        (
            "a.csv",
            b"id,text\r\n1,\"a\nb\"\r\n2,\"half\nof it",
            "line 4: a quote opens here and is never",
        ),
        ("a.tsv", b"id\ttext\n1\t\"half of it", "line 2: a quote opens"),
        (
            "a.csv",
            b"id,text\n1,\"open\n2,\"whole\"\n",
            "line 2: a quote opens here and is not closed",
        ),
        ("a.csv", b"id,text,label\n1,half of", "line 2: the header has 3 cells and this row has 2"),
        ("a.csv", b"id,text\n1,one, two\n", "this row has 3"),
        ("a.csv", b"id,text\n1,caf\xE9\n", "line 2: is not UTF-8"),
        ("a.csv", b"PK\x03\x04id,text\n", "not a text file: it is a ZIP"),
        ("a.csv.gz", b"\x1F\x8B\x08", "gzip"),
        ("a.txt", b"a\0b\0", "not a text file"),
        ("a.txt", b"%PDF-1.7", "PDF is damaged"),
        ("a.csv", b"kind,prose\narticle,Hello\n", "the header has \"kind\", \"prose\""),
        ("a.csv", b"title,prose\nHello,there\n", "--text-column"),
        ("a.csv", b"body,content\na,b\n", "any of \"body\", \"content\""),
        ("a.csv", b"\n", "is empty"),
        ("a.csv", b"id,text\n", "no articles"),
        ("a.json", b"[{\"text\":\"a\"}", "object 2: the array is never closed"),
        ("a.jsonl", b"{\"text\":\"a\"}\n{\"text\":\"b", "line 2: the JSON object is cut short"),
    ];
    for (name, contents, cause) in cases {
        let message = read(name, contents).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_article_over_the_limit_is_refused() {
    let lines = format!("{}\n", "word ".repeat(20_000)).repeat(101);
    let files =
        [("a.txt", lines.replace('\n', "")), ("a.csv", format!("text\n\"{lines}\"")), ("a", lines)];
    for (name, contents) in files {
        assert!(read(name, contents).unwrap_err().contains("limit of 10 MB"));
    }
}

#[test]
fn quotation_marks_in_an_unquoted_tsv_are_text() {
    let table = "text\tid\n\"No,\" she said.\t1\n\"Never closed\t2\n\"a \"\"b\"\"\"\t3\n";
    assert_eq!(texts("a.tsv", table), ["\"No,\" she said.", "\"Never closed", "a \"b\""]);
}

#[test]
fn shared_tasks_tables_need_no_flags() {
    for (labels, table, id, text) in [
        (
            ["no", "yes"],
            "Sentence_id\tText\tclass_label\n026\t\"A \"\"b\"\"\"\tYes",
            "026",
            "A \"b\"",
        ),
        (
            ["no", "yes"],
            "tweet_id\ttweet_url\ttweet_text\tclass_label\n1254000000000000001\tu\tA\tYes",
            "1254000000000000001",
            "A",
        ),
        (["human", "ai"], "ID,subtaskID,text,label\n7,1,A,1", "7", "A"),
        (["human", "ai"], "sentId,sentence,label\nx-1,A,LLM", "x-1", "A"),
        (["human", "ai"], "record_idx,content,label\n0,A,generated", "0", "A"),
    ] {
        let options = ReadOptions { labels: labels.map(String::from).to_vec(), ..news() };
        let expected = article(id, Some(1), "", text);
        assert_eq!(read_all(&[("a", table.as_bytes())], &options).unwrap(), [expected]);
    }
}

#[test]
fn narrow_tables_are_read() {
    assert_eq!(texts("a.csv", "text\nOne, two\n\"Three\"\n"), ["One, two", "Three"]);
    assert_eq!(texts("a.csv", "headline,label\nRain due,real\n"), ["Rain due"]);
    assert_eq!(texts("a.csv", "id,text,label\n1,\"No label\"\n"), ["No label"]);
}

#[test]
fn a_text_file_is_one_article_and_may_have_a_headline() {
    let long = format!("{}\n\nMore.", "word ".repeat(50));
    for (file, title, text) in [
        ("Rain due\r\n\r\nIt will rain.\r\n", "Rain due", "It will rain.\r\n"),
        ("Content, context and lies\n\nOne, two.", "Content, context and lies", "One, two."),
        ("Rain due\r\nIt will rain.", "", "Rain due\r\nIt will rain."),
        ("One line.\n\n", "", "One line.\n\n"),
        (&long, "", &long),
        ("", "", ""),
    ] {
        let mut expected = article("1", None, title, text);
        expected.file_offsets = Some([title, text].map(|part| file.find(part).unwrap()));
        assert_eq!(read("a.txt", file).unwrap(), [expected]);
    }
    let as_text = ReadOptions { format: Some(Format::Text), ..news() };
    assert_eq!(read_all(&[("a.csv", b"id,text\n1,a")], &as_text).unwrap()[0].text, "id,text\n1,a");
}

#[test]
fn label_values_follow_the_map() {
    let (real, fake) = (Some(0), Some(1));
    assert_eq!(labels("text,label\na,0\nb,1\n", &[("1", "real")]).unwrap(), [fake, real]);
    assert_eq!(labels("text,is_fake\na,TRUE\nb,\n", &[]).unwrap(), [fake, None]);
    assert_eq!(labels("text,label\na,satire\nb,hoax\n", &[]).unwrap(), [None, fake]);
    assert_eq!(labels("text,label\na,Satire\n", &[("satire", "")]).unwrap(), [None]);
    for table in ["text,label\na,satire\n", "text,label\na,1\nb,2\n", "text,label\na,yes\n"] {
        assert!(labels(table, &[]).unwrap_err().contains("--label-map"));
    }
    assert!(labels("text\na\n", &[("0", "reel")]).unwrap_err().contains("is not a label"));
    let ignored = read_all(&[("a.csv", b"text,label\na,satire\n")], &ReadOptions::default());
    assert_eq!(ignored.unwrap()[0].label, None);
}

#[test]
fn ids_tell_files_apart_and_the_limit_counts_per_file() {
    let table = b"text,Desk\na,x\nb,y\n\"broken".as_slice();
    let options = ReadOptions { limit: Some(2), keep: vec!["desk".into()], ..news() };
    let articles = read_all(&[("True.csv", table), ("Fake.csv", b"text\nc\n")], &options).unwrap();
    let rows: Vec<_> = articles.iter().map(|it| (it.id.as_str(), it.kept[0].as_str())).collect();
    assert_eq!(rows, [("True:1", "x"), ("True:2", "y"), ("Fake:1", "")]);
    let same_stem = read_all(&[("x/a.csv", table), ("y/a.csv", table)], &options).unwrap();
    assert_ne!(same_stem[0].id, same_stem[2].id);
    let lacking = read_all(&[("a.csv", b"text\nc\n")], &options).unwrap_err();
    assert!(lacking.contains("no column \"desk\""), "{lacking}");
}
