//! Reading files, which all commands do alike. `newsjury audit` shows it without a model.

use serde_json::{Value, json};

use crate::support::{Desk, Run};

fn audit(desk: &Desk, words: &[&str], stdin: &str) -> Run {
    desk.pipe(&[&["newsjury", "audit", "--json"], words].concat(), stdin)
}

fn report(run: Run) -> Value {
    serde_json::from_str(&run.exits(0).stdout).unwrap()
}

#[test]
fn stdin_holds_a_table_or_one_article() {
    let desk = Desk::new();
    for (stdin, rows) in [
        ("id;text\n1;One, two.\n2;Three.\n", 2),
        ("{\"text\":\"One\"}\n{\"text\":\"Two\"}\n", 2),
        ("Rain, at last\n\nIt rained, the mayor said.\nMore is due.\n", 1),
    ] {
        assert_eq!(report(audit(&desk, &["-"], stdin))["rows"], rows, "{stdin}");
    }
    audit(&desk, &["-"], "when,prose\n1,One\n").exits(2).says("stdin").says("--text-column");
    audit(&desk, &["-", "-"], "One").exits(2).says("only once");
}

#[test]
fn flags_name_unusual_columns() {
    let desk = Desk::new();
    desk.write("a.csv", "key,prose,rating\nk1,,good\nk2,Two,bad\nk3,Three,odd\n");
    let columns = ["--id-column", "key", "--text-column", "Prose", "--label-column", "rating"];
    let words = [&["a.csv", "--label-map", "good=real,odd="], columns.as_slice()].concat();
    let found = report(audit(&desk, &words, ""));
    assert_eq!(found["labels"], json!([{"name": "real", "rows": 1}, {"name": "bad", "rows": 1}]));
    assert_eq!(found["empty"], json!(["k1"]));
    audit(&desk, &["a.csv", "--text-column", "txt"], "").exits(2).says("\"key\", \"prose\"");
}

#[test]
fn another_encoding_must_be_named() {
    let desk = Desk::new();
    desk.write("a.csv", b"text\nThe caf\xE9\x92s owner\nThe caf\xE9\x92s owner\n");
    audit(&desk, &["a.csv"], "").exits(2).says("a.csv: line 2").says("--encoding");
    audit(&desk, &["a.csv", "--encoding", "utf-8"], "").exits(2).says("not UTF-8");
    let found = report(audit(&desk, &["a.csv", "--encoding", "windows-1252"], ""));
    assert_eq!(found["repeats"][0]["excerpt"], "The café’s owner");
}

#[test]
fn a_doubtful_reading_of_labels_is_announced() {
    let desk = Desk::new();
    desk.write("a.csv", "text,label\nOne,TRUE\nTwo,FALSE\n");
    desk.write("real.csv", "text,label\nThree,fake\n");
    desk.write("fake.txt", "Four");
    audit(&desk, &["a.csv", "--real", "real.csv", "--fake", "fake.txt"], "")
        .exits(0)
        .says("false as fake and true as real")
        .says("--label-map false=real,true=fake")
        .says("1 row has a label that --real or --fake overrules (id \"real:1\")");
}

#[test]
fn folders_may_hold_the_labels_and_no_output_replaces_their_files() {
    let desk = Desk::new();
    for (folder, file) in [("true", "true/1.txt"), ("false", "false/2.html")] {
        std::fs::create_dir(desk.path(folder)).unwrap();
        desk.write(file, "Some words.");
    }
    desk.write("true/photo.jpg", "");
    let words = ["agents", "extract", "--readout", "cues", "--real", "true", "--fake", "false"];
    let rows = desk.run(&words).exits(0).says("of other kinds: \"photo.jpg\"").findings();
    assert_eq!([&rows[0]["label"], &rows[1]["label"]], ["real", "fake"]);
    desk.run(&[&words[..], &["-o", "true/1.txt"]].concat()).exits(2).says("also an input");
}

#[test]
fn what_is_no_file_of_articles_is_refused() {
    let desk = Desk::new();
    audit(&desk, &["."], "").exits(2).says("is a folder");
    audit(&desk, &["missing.csv"], "").exits(2).says("missing.csv: cannot be read");
    audit(&desk, &["https://"], "").exits(2).says("the link is not valid");
    audit(&desk, &[], "").exits(2).says("name a FILE");
}

#[test]
fn a_long_number_stays_whole_in_the_filter_and_on_the_desk() {
    let (desk, id) = (Desk::new(), "12345678901234567890123");
    let line = format!(r#"{{"id": {id}, "text": "The council met.", "price": 1.50}}"#);
    let filter = ["agents", "extract", "--readout", "cues", "--keep", "price"];
    let row = desk.pipe(&filter, &line).exits(0).findings().remove(0);
    assert_eq!([&row["id"], &row["price"]], [id, "1.50"]);
    let server = desk.serve(&desk.on_cues());
    for path in ["/api/check", "/api/rows"] {
        assert_eq!(server.send("POST", path, &[], &line).json(200)["id"], id);
    }
}
