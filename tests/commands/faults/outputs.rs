//! Outputs that would replace an input, and pipes that nobody reads.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use super::rig::{FIT, finish};
use crate::support::{Desk, project_file};

const REFUSAL: &str = "also an input";

/// With `scores.csv` of the cues, and an ensemble of them in `run`.
fn with_ensemble() -> Desk {
    let desk = Desk::with_articles(20);
    desk.sh("agents extract in.csv --readout cues -o scores.csv").exits(0);
    desk.sh("ensemble train scores.csv --label-free --prior 0.5 -o run").exits(0);
    desk
}

#[test]
fn no_name_for_an_input_is_taken_as_an_output() {
    let desk = with_ensemble();
    desk.write("test.csv", "subtaskID,id,text\n1,1,Some words.\n");
    for (command, input) in [
        ("agents extract --readout cues", "in.csv"),
        ("agents fit", "in.csv"),
        ("agents compare", "in.csv"),
        ("newsjury triage --readout cues", "in.csv"),
        ("newsjury submit", "test.csv"),
        ("ensemble predict --label-free --prior 0.5", "scores.csv"),
    ] {
        let before = desk.read(input);
        symlink(input, desk.path("soft")).unwrap();
        fs::hard_link(desk.path(input), desk.path("hard")).unwrap();
        for ends in [
            format!("{input} -o soft"),
            format!("{input} -o hard"),
            format!("{input} -o new/../{input}"),
            format!("- -o {input} < {input}"),
        ] {
            desk.sh(&format!("{command} {ends}")).exits(2).says(REFUSAL);
        }
        desk.sh("rm -r soft hard new").exits(0);
        assert_eq!(desk.read(input), before);
    }
}

#[test]
fn stdout_is_not_appended_to_an_input() {
    let desk = with_ensemble();
    desk.write("in.jsonl", "{\"text\": \"Some words.\"}\n");
    let before = desk.files("");
    for line in [
        "agents extract in.csv --readout cues >> in.csv",
        "agents extract --readout cues --limit 5 < in.jsonl >> in.jsonl",
        "newsjury check in.csv --ensemble run >> in.csv",
        "newsjury audit in.csv >> in.csv",
        "ensemble evaluate scores.csv --ensemble run >> scores.csv",
    ] {
        desk.sh(line).exits(2).says(REFUSAL);
    }
    assert!(desk.files("") == before);
    desk.sh("newsjury audit in.csv >> in.jsonl").exits(0);
}

#[test]
fn panels_probes_ensembles_and_models_are_inputs_too() {
    let desk = with_ensemble();
    desk.sh(FIT).exits(0);
    let news = fs::read_to_string(project_file("data/panels/news.toml")).unwrap();
    desk.write("mine.toml", news.replace("cues = [\"en\"", "cues = [\"words.toml\""));
    fs::copy(project_file("data/cues/en.toml"), desk.path("words.toml")).unwrap();
    fs::copy(desk.path("scores.csv"), desk.path("metrics.json")).unwrap();
    let before = ["run", "out", "tiny-qwen2"].map(|folder| desk.files(folder));
    for line in [
        "agents extract in.csv --ensemble run -o run/ensemble.json",
        "newsjury triage in.csv --ensemble run -o run/ensemble.json",
        "ensemble predict scores.csv --ensemble run -o run/panel.toml",
        "ensemble train metrics.json --label-free --prior 0.5 -o new/..",
        "agents extract in.csv --probes out/probes.json -o out/probes.json",
        "agents compare in.csv --panel mine.toml -o mine.toml",
        "agents extract in.csv --panel mine.toml -o words.toml",
        "agents fit in.csv --panel mine.toml -o words.toml",
    ] {
        desk.sh(line).exits(2).says(REFUSAL);
    }
    for file in [desk.pull(), desk.path("tiny-qwen2/config.json")] {
        let line =
            format!("agents extract in.csv --probes out/probes.json -o '{}'", file.display());
        desk.sh(&line).exits(2).says("part of a model");
    }
    assert!(["run", "out", "tiny-qwen2"].map(|folder| desk.files(folder)) == before);
    for _ in 0..2 {
        desk.sh("ensemble predict scores.csv --ensemble run -o run/verdicts.csv").exits(0);
    }
}

/// Each command with `-o FILE`, and an extension of what it writes. None could fetch its model.
const WRITERS: [(&str, &str); 8] = [
    ("agents extract in.csv", ".csv or .jsonl or .parquet"),
    ("newsjury check in.csv", ".csv or .xlsx or .parquet or .jsonl"),
    ("agents fit in.csv", ".json"),
    ("agents compare in.csv", ".toml"),
    ("newsjury triage in.csv", ".csv"),
    ("newsjury submit test.csv", ".csv"),
    ("ensemble predict scores.csv --ensemble run", ".csv or .xlsx or .parquet or .jsonl"),
    ("ensemble predict scores.csv --ensemble run --run-id a", ".tsv"),
];

#[test]
fn no_output_replaces_the_cache_a_database_or_a_download() {
    let desk = with_ensemble();
    desk.write("test.csv", "subtaskID,id,text\n1,1,Some words.\n");
    desk.sh(FIT).exits(0);
    drop(desk.serve(&["--ensemble", "run", "--check-only"]));
    fs::rename(desk.path("desk.sqlite"), desk.path("marks")).unwrap();
    symlink("cache/readings.sqlite", desk.path("link.csv")).unwrap();
    let blobs = "hf/hub/models--owner--name/blobs";
    fs::create_dir_all(desk.path(blobs)).unwrap();
    desk.write(&format!("{blobs}/0f3a"), "{}");
    let before = ["", "cache", blobs].map(|folder| desk.files(folder));
    for (command, _) in WRITERS {
        for (output, whole) in [
            ("cache/readings.sqlite", "the cache"),
            ("cache/readings.sqlite-wal", "the cache"),
            ("cache/readings.lock", "the cache"),
            ("link.csv", "a database"),
            ("marks", "a database"),
            ("marks-journal", "a database"),
            (&format!("{blobs}/0f3a"), "a model"),
        ] {
            desk.sh(&format!("{command} -o {output}")).exits(2).says(&format!("part of {whole}"));
        }
    }
    assert!(["", "cache", blobs].map(|folder| desk.files(folder)) == before);
}

#[test]
fn a_name_that_promises_another_form_is_refused_before_any_model_is_fetched() {
    let desk = with_ensemble();
    desk.write("test.csv", "subtaskID,id,text\n1,1,Some words.\n");
    for (command, written) in WRITERS {
        for name in ["s.parquet", "s.XLSX", "s.csv.gz", "s.csv", "s.tsv", "s.json", "s.jsonl"] {
            if !written.split(' ').any(|extension| extension == name[1..].to_lowercase()) {
                let run = desk.sh(&format!("{command} -o {name}"));
                run.exits(2).says(&format!("end the name in {written}"));
                assert!(!desk.path(name).exists());
            }
        }
    }
    for name in ["s", "s.txt", "s.2024-05", "S.CSV"] {
        desk.sh(&format!("agents extract in.csv --readout cues -o {name}")).exits(0);
        assert_eq!(desk.rows(name).len(), 20);
    }
}

#[test]
fn a_private_output_stays_private() {
    let desk = with_ensemble();
    fs::set_permissions(desk.path("scores.csv"), Permissions::from_mode(0o600)).unwrap();
    desk.sh("agents extract in.csv --readout cues -o scores.csv").exits(0);
    assert_eq!(fs::metadata(desk.path("scores.csv")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let desk = with_ensemble();
    desk.write("in.jsonl", "{\"text\": \"Some words.\"}\n");
    desk.write("empty.txt", " ");
    desk.write("test.csv", "subtaskID,id,text\n1,1,The council met on Monday.\n");
    let closed = || std::io::pipe().unwrap().1;
    for line in [
        "agents --help",
        "agents pull tiny-qwen2",
        "agents extract in.csv --readout cues",
        "agents extract in.csv --readout cues -o -",
        "agents extract --readout cues < in.jsonl",
        "agents compare in.csv --limit 2 --model tiny-qwen2",
        FIT,
        "agents show --probes out/probes.json",
        "ensemble train scores.csv --epochs 1 -o learned",
        "ensemble predict scores.csv --ensemble run -o -",
        "ensemble predict scores.csv --ensemble run --run-id a -o -",
        "ensemble evaluate scores.csv --ensemble run",
        "newsjury audit in.csv",
        "newsjury audit in.csv --json",
        "newsjury check in.csv --ensemble run",
        "newsjury check in.csv --ensemble run --json",
        "newsjury claims empty.txt --model tiny-qwen2",
        "newsjury triage in.csv --readout cues --prior 0.5 -o -",
        "newsjury submit test.csv --authorship run -o -",
    ] {
        let run = finish(desk.line(line).stdout(closed()).stderr(closed()));
        assert_eq!(run.status, 0, "{line}");
    }
    assert!(desk.path("out/probes.json").exists() && desk.path("learned/ensemble.json").exists());
    let notices_lost = finish(desk.line("agents extract in.csv --readout cues").stderr(closed()));
    assert_eq!(notices_lost.exits(0).findings().len(), 20);
    finish(desk.line("newsjury audit missing.csv").stderr(closed())).exits(2);
}
