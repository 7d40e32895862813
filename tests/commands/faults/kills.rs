//! Runs that are killed, and runs that start together.
//!
//! Seeded delays vary where a signal lands. No test needs it to come in time: a run is either kept
//! from finishing, or killed by a limit at a given byte.

use std::fs;
use std::time::Duration;

use libc::{SIGINT, SIGKILL};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rusqlite::{Connection, OpenFlags};

use super::rig::{CONVERTED, EXTRACT, FIT, Files, at_once};
use crate::ensemble_support::Sheet;
use crate::support::Desk;

const COUNT_CUES: &str = "agents extract in.csv --readout cues -o out/scores.csv";

/// Read-only, so that it tidies nothing up after a killed run.
fn readings(desk: &Desk) -> usize {
    let file = desk.path("cache/readings.sqlite");
    let cache = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY);
    let count = "SELECT count(*) FROM states";
    cache.and_then(|cache| cache.query_row(count, [], |row| row.get(0))).unwrap_or(0)
}

/// Empties the cache, and keeps any later run from finishing: it spins on its sixteenth reading.
fn ration_readings(desk: &Desk) {
    change_cache(
        desk,
        "DELETE FROM readings; DELETE FROM states;
         CREATE TRIGGER ration BEFORE INSERT ON states WHEN total_changes() >= 15 BEGIN
             SELECT count(*) FROM (WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n);
         END",
    );
}

fn change_cache(desk: &Desk, sql: &str) {
    Connection::open(desk.path("cache/readings.sqlite")).unwrap().execute_batch(sql).unwrap();
}

fn up_to(random: &mut StdRng, microseconds: u64) -> Duration {
    Duration::from_micros(random.random_range(0..microseconds))
}

fn visible(mut files: Files) -> Files {
    files.retain(|name, _| !name.starts_with('.'));
    files
}

/// Stops `line` while it has articles left to read, that many times, and then lets it finish.
fn assert_resumes(line: &str, signal: i32, stops: usize) {
    let (desk, mut random) = (Desk::with_probes(20 * stops), StdRng::seed_from_u64(20));
    desk.sh(line).exits(0);
    let unbroken = desk.files("out");
    fs::remove_dir_all(desk.path("out")).unwrap();
    ration_readings(&desk);
    for stop in 0..stops {
        // Every fourth comes as the run starts, and the others once it has stored something new.
        let (before, is_early) = (readings(&desk), stop % 4 == 3);
        let is_due = || is_early || readings(&desk) > before;
        let delay = up_to(&mut random, if is_early { 50_000 } else { 5_000 });
        assert!(desk.stop(line, signal, is_due, delay));
        assert!(readings(&desk) >= before + usize::from(!is_early));
        assert_eq!(desk.files("out").len(), 0);
    }
    change_cache(&desk, "DROP TRIGGER ration");
    let stored = readings(&desk);
    let last = desk.sh(line).exits(0);
    if line.contains("extract") {
        last.says(&format!("({stored} from the cache"));
    }
    assert!(desk.files("out") == unbroken);
}

#[test]
fn twenty_kills_of_an_extraction_end_in_the_bytes_of_an_unbroken_run() {
    assert_resumes(&format!("{EXTRACT} --threads 1"), SIGKILL, 20);
}

#[test]
fn ctrl_c_loses_no_work() {
    assert_resumes(EXTRACT, SIGINT, 3);
}

#[test]
fn a_killed_fit_resumes_to_the_same_probes() {
    assert_resumes(FIT, SIGKILL, 3);
}

#[test]
fn a_killed_triage_leaves_no_scores_in_the_temporary_folder() {
    let desk = Desk::with_probes(20);
    desk.sh(&EXTRACT.replace("out/", "")).exits(0);
    ration_readings(&desk);
    fs::create_dir(desk.path("tmp")).unwrap();
    let line = "env TMPDIR=tmp newsjury triage in.csv --prior 0.5 --probes probes.json --threads 1 -o out/a.csv";
    assert!(desk.stop(line, SIGKILL, || readings(&desk) > 0, Duration::ZERO));
    assert_eq!(desk.files("tmp").len() + desk.files("out").len(), 0);
}

#[test]
fn what_a_kill_leaves_of_an_output_is_taken_over() {
    let desk = Desk::with_articles(2);
    desk.sh(COUNT_CUES).exits(0);
    let whole = desk.files("out");
    desk.write("out/.scores.csv.part", "half of a longer file\n".repeat(1000));
    desk.sh(COUNT_CUES).exits(0);
    assert!(desk.files("out") == whole);
}

#[test]
fn a_killed_training_never_leaves_an_ensemble_beside_another_runs_files() {
    let (desk, mut random) = (Sheet::new(60).desk(), StdRng::seed_from_u64(20));
    let train = |flags| format!("ensemble train scores.csv {flags} -o run");
    let (old_line, new_line) = (train("--label-free --prior 0.5"), train("--epochs 1"));
    desk.sh(&new_line).exits(0);
    let new = desk.files("run");
    desk.sh(&old_line).exits(0);
    let old = desk.files("run");
    let assert_unmixed_and_mended = || {
        let left = visible(desk.files("run"));
        let is_whole = [&old, &new].into_iter().any(|run| left == visible(run.clone()));
        assert!(is_whole || !left.contains_key("ensemble.json"));
        desk.sh(&old_line).exits(0);
        assert!(desk.files("run") == old, "{:?}", desk.files("run").keys());
    };
    let largest = new.values().map(Vec::len).max().unwrap();
    for bytes in [0, new["ensemble.json"].len() - 1, largest - 1] {
        desk.kill_at_byte(bytes as u64, &new_line);
        assert!(desk.files("run").keys().any(|name| name.ends_with(".part")));
        assert_unmixed_and_mended();
    }
    for sign in [".ensemble.json.part", ".split.csv.part", "..written.json.part"] {
        let is_due = || desk.path("run").join(sign).exists();
        desk.stop(&new_line, SIGKILL, is_due, up_to(&mut random, 50));
        assert_unmixed_and_mended();
    }
}

#[test]
fn training_goes_on_in_a_folder_that_was_left_without_its_ensemble() {
    let desk = Desk::with_articles(20);
    desk.sh(COUNT_CUES).exits(0);
    fs::create_dir(desk.path("run")).unwrap();
    for left in [".unfinished", "panel.toml", ".report.html.part"] {
        desk.write(&format!("run/{left}"), "of a killed run");
    }
    desk.sh("ensemble evaluate out/scores.csv --ensemble run").exits(2).says("`ensemble train");
    desk.sh("ensemble train out/scores.csv --label-free --prior 0.5 -o run").exits(0);
    assert_eq!(Vec::from_iter(visible(desk.files("run")).keys()), ["ensemble.json", "panel.toml"]);
}

#[test]
fn a_killed_conversion_leaves_no_model_and_any_later_run_clears_its_scratch() {
    let desk = Desk::with_articles(2);
    let gguf = desk.pull();
    let whole = fs::read(&gguf).unwrap();
    for bytes in [whole.len() / 2, whole.len()] {
        fs::remove_dir_all(desk.path(CONVERTED)).unwrap();
        desk.kill_at_byte(bytes as u64, "agents pull tiny-qwen2");
        assert!(desk.converted("partial").len() == 1 && !gguf.exists());
        desk.sh("agents pull tiny-qwen2:f16").exits(0);
        assert_eq!(desk.converted("partial").len(), 0);
        assert!(fs::read(desk.pull()).unwrap() == whole);
    }
}

#[test]
fn runs_at_once_share_a_conversion_a_cache_and_an_output() {
    let desk = Desk::with_probes(60);
    fs::remove_dir_all(desk.path(CONVERTED)).unwrap();
    let runs = at_once(&desk, [EXTRACT; 3]);
    assert_eq!(runs.iter().filter(|run| run.stderr.contains("Converting")).count(), 1);
    let shared = desk.files("out");
    desk.sh(EXTRACT).exits(0).says("(60 from the cache");
    desk.empty_cache();
    desk.sh(EXTRACT).exits(0);
    assert!(desk.files("out") == shared);
}
