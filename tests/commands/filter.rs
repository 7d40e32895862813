//! `agents extract` as a filter of JSON Lines.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc::channel;
use std::time::Duration;

use serde_json::{Value, json};

use crate::samples::articles;
use crate::support::{Desk, Run};

const FILTER: [&str; 4] = ["agents", "extract", "--readout", "cues"];

fn filter(desk: &Desk, flags: &[&str], stdin: &str) -> Run {
    desk.pipe(&[&FILTER, flags].concat(), stdin)
}

#[test]
fn a_row_has_the_fields_of_the_csv_with_json_types() {
    let desk = Desk::new();
    let line = |[id, title, text, label]: [String; 4]| {
        format!("{}\n", json!({"id": id, "title": title, "text": text, "label": label, "n": 1}))
    };
    let lines: String = articles(3).into_iter().map(line).collect();
    let words = ["agents", "extract", "--model", &desk.tiny_model(), "--keep", "n"];
    let run = |flags: &[&str]| desk.pipe(&[&words, flags].concat(), &lines).exits(0);
    let streamed = run(&[]);
    assert_eq!(run(&["-"]).stdout, streamed.stdout);
    run(&["-o", "scores.JSONL"]);
    assert_eq!(desk.read("scores.JSONL"), streamed.stdout);
    desk.write("scores.csv", run(&["-", "-o", "-"]).stdout);
    let (objects, rows) = (streamed.findings(), desk.rows("scores.csv"));
    assert_eq!((objects.len(), rows.len()), (3, 3));
    for (object, row) in objects.iter().zip(rows) {
        assert_eq!(object.as_object().unwrap().len(), row.len());
        for (key, cell) in row {
            let expected = match key.as_str() {
                _ if cell.is_empty() => Value::Null,
                "id" | "n" | "text_hash" => json!(cell),
                "source" => json!("-"),
                "labels" => json!(["real", "fake"]),
                _ => cell.parse().unwrap_or(json!(cell)),
            };
            assert_eq!(object[&key], expected, "{key}");
        }
    }
}

#[test]
fn a_bad_line_gets_an_error_row_and_the_run_goes_on() {
    let desk = Desk::new();
    let long = json!({"text": "a".repeat(10_000_000)});
    let lines = format!(
        "oops\n{{\"text\":\"One.\"}}\n\n{{\"text\":\"Tw\n{{\"id\":\"x\",\"title\":\"Only\"}}\n{long}\n\
         {{\"Body\":\"Three.\",\"label\":1,\"newsjury_row\":40}}"
    );
    let rows = filter(&desk, &[], &lines).exits(1).says("4 of 6 rows").findings();
    let column = |key: &str| Value::from_iter(rows.iter().map(|row| row[key].clone()));
    assert_eq!(column("id"), json!(["1", "2", "3", "x", "5", "40"]));
    assert_eq!(column("row"), json!([1, 2, 3, 4, 5, 40]));
    assert_eq!(rows[5]["label"], "fake");
    let causes = ["line 1: is not a JSON", "", "line 4: the JSON", "--text-column", "10 MB", ""];
    for (row, cause) in rows.iter().zip(causes) {
        assert!(row["error"].as_str().unwrap_or_default().contains(cause), "{row}");
        assert_eq!(row["cue_length"].is_number(), cause.is_empty(), "{row}");
    }
}

#[test]
fn stdin_may_be_empty_or_a_table() {
    let desk = Desk::new();
    assert_eq!(filter(&desk, &[], "").exits(0).stdout, "");
    filter(&desk, &["-o", "scores.csv"], "").exits(2).says("name a FILE");
    assert_eq!(filter(&desk, &[], "id,text\na,One.\n").exits(0).findings()[0]["id"], "a");
}

#[test]
fn a_caller_can_write_and_read_in_turn() {
    let desk = Desk::new();
    let mut command = desk.command(&FILTER);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let mut rows = BufReader::new(child.stdout.take().unwrap()).lines();
    let (sender, finished) = channel();
    std::thread::spawn(move || {
        let line = format!("{}\n", json!({"text": "Rain is due.", "padding": " ".repeat(500)}));
        // The long chunk is more than both pipes and the read-ahead hold.
        let last_rows = [1, 3, 1000, 1].map(|chunk| {
            stdin.write_all(line.repeat(chunk).as_bytes()).unwrap();
            let last = rows.nth(chunk - 1).unwrap().unwrap();
            last.parse::<Value>().unwrap()["row"].clone()
        });
        sender.send(last_rows).unwrap();
    });
    let last_rows = finished.recv_timeout(Duration::from_secs(300));
    if last_rows.is_err() {
        child.kill().unwrap();
    }
    assert!(child.wait().unwrap().success());
    assert_eq!(last_rows.unwrap(), [1, 4, 1004, 1005]);
}
