//! `newsjury triage`.

use std::fs;

use serde_json::Value;

use crate::support::{Desk, Row, project_file};

/// The first rows of the sample set in these languages, as `in.csv`.
fn write_samples(desk: &Desk, languages: &[&str], count: usize) -> Vec<Value> {
    let lines = fs::read_to_string(project_file("data/samples/triage.jsonl")).unwrap();
    let rows = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let rows: Vec<_> =
        rows.filter(|row| languages.iter().any(|it| row["language"] == *it)).take(count).collect();
    let mut table = csv::Writer::from_path(desk.path("in.csv")).unwrap();
    table.write_record(["record_idx", "content"]).unwrap();
    for row in &rows {
        table
            .write_record([&row["record_idx"].to_string(), row["content"].as_str().unwrap()])
            .unwrap();
    }
    rows
}

fn triage(desk: &Desk, flags: &[&str], status: i32) -> Vec<Row> {
    desk.run(&[&["newsjury", "triage", "in.csv", "-o", "out.csv"], flags].concat()).exits(status);
    desk.rows("out.csv")
}

#[test]
fn the_rules_alone_flag_the_priors_share_in_both_forms() {
    let desk = Desk::new();
    write_samples(&desk, &["en", "fil", "taglish"], 90);
    desk.write("in.csv", desk.read("in.csv") + "=90,\n");
    let flags = ["--readout", "cues", "--prior", "0.3"];
    let wide = triage(&desk, &flags, 1);
    assert_eq!(wide.iter().filter(|row| row["veracity"] == "Fake").count(), 27);
    for row in &wide[..90] {
        let is_real = row["veracity"] == "Real";
        assert_eq!(
            [row["manipulation_type"] == "Authentic", row["harm_level"] == "None"],
            [is_real; 2]
        );
        let is_sure = row["confidence_score"].parse::<f64>().unwrap() >= 0.7;
        assert_eq!(row["needs_fact_check"] == "No", is_real && is_sure);
    }
    let empty =
        ["id", "veracity", "confidence_score", "needs_fact_check", "error"].map(|it| &wide[90][it]);
    assert_eq!(empty, ["'=90", "", "", "Yes", "the text is empty"]);

    let long = triage(&desk, &[&flags[..], &["--long"]].concat(), 1);
    assert_eq!(long.len(), 6 * wide.len());
    for (index, row) in long.iter().enumerate() {
        let (id, field) = row["RowId"].split_once('_').unwrap();
        assert_eq!(
            (id, &row["Prediction"]),
            (wide[index / 6]["id"].as_str(), &wide[index / 6][field])
        );
    }
}

#[test]
fn filipino_and_taglish_articles_are_told_apart() {
    let desk = Desk::new();
    let samples = write_samples(&desk, &["fil", "taglish"], 60);
    let rows = triage(&desk, &["--prior", "0.8"], 0);
    let share = |field: &str, value: &str, among_them: bool| {
        let own =
            samples.iter().zip(&rows).filter(|(sample, _)| (sample[field] == value) == among_them);
        own.clone().filter(|(_, row)| row[field] == value).count() as f64 / own.count() as f64
    };
    // Only ten are real, so a share at one threshold would turn on a single row.
    let risk = |row: &Row| {
        let confidence = row["confidence_score"].parse().unwrap_or(0.5);
        if row["veracity"] == "Fake" { confidence } else { 1.0 - confidence }
    };
    let risks = |veracity: &'static str| {
        let own = samples.iter().zip(&rows).filter(move |(it, _)| it["veracity"] == veracity);
        own.map(|(_, row)| risk(row))
    };
    let wins: usize = risks("Fake").map(|it| risks("Real").filter(|&real| real < it).count()).sum();
    assert!(wins > 2 * 50 * 10 / 3, "{wins} of 500 pairs are in the right order");
    let satire = |among_them| share("manipulation_type", "Satire-as-fact", among_them);
    assert!(satire(true) > satire(false));
}

#[test]
fn a_model_chooses_the_type_of_a_lone_article_and_the_ensemble_its_veracity() {
    let desk = Desk::new();
    let text = fs::read_to_string(project_file("data/samples/unreliable.txt")).unwrap();
    desk.write("in.csv", format!("content\n\"{}\"\n", text.replace('"', "\"\"")));
    let rows = triage(&desk, &["--fields", "model", "--threads", "1"], 0);
    assert_eq!([&rows[0]["veracity"], &rows[0]["note"]], ["Fake", ""]);
    assert_ne!(rows[0]["manipulation_type"], "Authentic");
}

#[test]
fn what_cannot_be_triaged_is_refused_with_the_cause() {
    let desk = Desk::new();
    write_samples(&desk, &["en"], 3);
    for (flags, cause) in [
        (&["--prior", "30"][..], "between 0 and 1"),
        (&["--panel", "topic"], "labels real and fake"),
        (&["--readout", "cues"], "with --prior"),
        (&["--readout", "cues", "--prior", "0.5"], "at least 5"),
    ] {
        desk.run(&[&["newsjury", "triage", "in.csv", "-o", "out.csv"], flags].concat())
            .exits(2)
            .says(cause);
    }
    assert!(!desk.path("out.csv").exists());
}
