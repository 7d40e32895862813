//! `--shard`, and the `ensemble` commands on a set of shards.

use crate::samples::articles;
use crate::support::{Desk, Row, Run};

const CUES: [&str; 2] = ["--readout", "cues"];

fn shard(desk: &Desk, input: &str, shard: &str, output: &str, flags: &[&str]) -> Run {
    desk.run(&[&["agents", "extract", input, "--shard", shard, "-o", output], flags].concat())
}

fn predict(desk: &Desk, files: &[&str]) -> Run {
    desk.run(&[&["ensemble", "predict", "--label-free", "--prior=0.5", "-o", "-"], files].concat())
}

fn without_stamp(mut row: Row) -> Row {
    row.remove("shard").unwrap();
    row
}

#[test]
fn three_shards_each_from_an_empty_cache_equal_one_run() {
    let desk = Desk::new();
    let texts =
        ["Rain is due.", "They LIED to you!", " ", "The mayor resigned.", "Share this now!"];
    desk.write_articles("in.csv", &texts.map(|text| ["", "", text, "real"].map(String::from)));
    let model = ["--model", &desk.tiny_model()];
    desk.extract("in.csv", &model).exits(1);
    let mut rows = Vec::new();
    for (index, status) in [(1, 0), (2, 0), (3, 1)] {
        desk.empty_cache();
        shard(&desk, "in.csv", &format!("{index}/3"), "part.csv", &model)
            .exits(status)
            .says("1 row has an empty text (id \"3\")");
        rows.extend(desk.rows("part.csv").into_iter().map(without_stamp));
    }
    let ids: Vec<_> = rows.iter().map(|row| row["id"].as_str()).collect();
    assert_eq!(ids, ["1", "4", "2", "5", "3"]);
    assert_ne!(rows[0]["style"], rows[1]["style"]);
    rows.sort_by_key(|row| row["row"].clone());
    assert_eq!(rows, desk.rows("scores.csv").into_iter().map(without_stamp).collect::<Vec<_>>());
}

#[test]
fn shards_in_any_order_and_form_train_and_predict_as_one_run_does() {
    let desk = Desk::new();
    desk.write_articles("in.csv", &articles(61));
    desk.extract("in.csv", &CUES).exits(0);
    for (index, output) in [("1/3", "1.csv"), ("2/3", "2.jsonl"), ("3/3", "3.csv")] {
        shard(&desk, "in.csv", index, output, &CUES).exits(0);
    }
    let shards = ["2.jsonl", "3.csv", "1.csv"];
    for (files, folder) in [(&["scores.csv"][..], "whole"), (&shards, "parts")] {
        desk.run(&[&["ensemble", "train", "--epochs", "3", "-o", folder], files].concat()).exits(0);
    }
    for file in ["metrics.json", "ensemble.json", "split.csv"] {
        assert_eq!(desk.read(&format!("parts/{file}")), desk.read(&format!("whole/{file}")));
    }
    let verdicts = predict(&desk, &["scores.csv"]).exits(0).stdout;
    assert_eq!(predict(&desk, &shards).exits(0).stdout, verdicts);
    let joined = desk.read("3.csv") + &desk.read("1.csv");
    desk.write("joined.csv", joined);
    assert_eq!(predict(&desk, &["joined.csv", "2.jsonl"]).exits(0).stdout, verdicts);
}

#[test]
fn shards_beyond_the_last_row_are_empty_and_welcome() {
    let desk = Desk::new();
    desk.write_articles("in.csv", &articles(3));
    desk.extract("in.csv", &CUES).exits(0);
    let files = ["5.csv", "4.jsonl", "3.csv", "2.csv", "1.csv"];
    for file in files {
        shard(&desk, "in.csv", &format!("{}/5", &file[..1]), file, &CUES).exits(0);
    }
    assert!(desk.rows("5.csv").is_empty() && desk.read("4.jsonl").is_empty());
    let read = |files: &[&str]| {
        let paths: Vec<_> = files.iter().map(|file| desk.path(file)).collect();
        let scores = newsjury_ensemble::Scores::read(&paths, &Default::default()).unwrap();
        (0..scores.len()).map(|row| scores.id(row).to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(read(&files), read(&["scores.csv"]));
    predict(&desk, &["scores.csv", "4.jsonl"]).exits(2).says("4.jsonl is empty");
}

#[test]
fn what_is_no_whole_set_is_refused_by_name() {
    let desk = Desk::new();
    let mut rows = articles(7);
    desk.write_articles("in.csv", &rows);
    rows[0][2].push_str(" More.");
    desk.write_articles("edited.csv", &rows);
    for (input, index, output) in [
        ("in.csv", "1/1", "whole"),
        ("in.csv", "1/2", "one"),
        ("in.csv", "2/2", "two"),
        ("in.csv", "2/2", "two.jsonl"),
        ("in.csv", "2/3", "third"),
        ("edited.csv", "2/2", "edited"),
    ] {
        shard(&desk, input, index, output, &CUES).exits(0);
    }
    shard(&desk, "in.csv", "2/2", "tiny", &["--model", &desk.tiny_model()]).exits(0);
    let (two, json) = (desk.read("two"), desk.read("two.jsonl"));
    desk.write("short", two.trim_end().rsplit_once('\n').unwrap().0);
    desk.write("torn", &two[..two.len() - 40]);
    desk.write("torn.jsonl", &json[..json.len() - 40]);
    for (files, cause) in [
        (&["one"][..], "shard 2/2 is missing"),
        (&["third"], "shards 1/3, 3/3 are missing"),
        (&["one", "third"], "third is one of 3 shards and one one of 2"),
        (&["one", "edited"], "shards of different inputs"),
        (&["one", "tiny"], "it has model"),
        (&["one", "two", "two.jsonl"], "shard 2/2 is given twice"),
        (&["one", "two", "whole"], "one is a shard and whole is not"),
        (&["whole", "one", "two"], "one is a shard and whole is not"),
        (&["one", "short"], "short is cut short: it has 2 of the 3 rows of shard 2/2"),
        (&["one", "torn"], "cut short"),
        (&["one", "torn.jsonl"], "cut short"),
    ] {
        predict(&desk, files).exits(2).says(cause);
    }
    for index in ["0/2", "3/2", "1/0", "1", "a/b"] {
        shard(&desk, "in.csv", index, "no", &CUES).exits(2).says("I from 1 to N");
    }
}
