//! Files that an earlier release wrote still open, and still mean the same. `tests/formats` has them.

use std::ffi::CStr;
use std::fs;

use newsjury_agents::cues::Cues;
use serde_json::Value;

use crate::mock_server::{MockServer, Response};
use crate::support::{Desk, Row, Run, project_file};
use crate::tiny_model;

pub const TWO: (&str, &[&str]) = ("two-labels", &["fault", "remedy"]);
const THREE: (&str, &[&str]) = ("three-labels", &["tip", "correction", "subscription", "fluency"]);
/// States are kept at 16 bits, and another instruction set rounds some of them the other way.
pub const OTHER_MACHINE: f64 = 0.01;
/// One unit in the last decimal that is written.
const LAST_DIGIT: f64 = 1.5e-6;

pub fn sample(name: &str) -> String {
    project_file(&format!("tests/formats/{name}"))
}

pub fn text(name: &str) -> String {
    fs::read_to_string(sample(name)).unwrap()
}

pub fn rows(name: &str) -> Vec<Row> {
    csv::Reader::from_path(sample(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

pub fn tiny_model(desk: &Desk) -> String {
    format!("{}:f32", tiny_model::safetensors_folder(&desk.path("")).display())
}

/// Scores the sample texts into `scores.csv`, on the CPU even in a GPU build.
pub fn extract(desk: &Desk, folder: &str, flags: &[&str]) -> Run {
    let (texts, panel) = (sample("texts.csv"), sample(&format!("{folder}/panel.toml")));
    let words = ["agents", "extract", &texts, "--panel", &panel, "-o", "scores.csv"];
    let mut command = desk.command(&[&words, flags].concat());
    let output = command.env("NEWSJURY_GPU_LAYERS", "0").output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    Run { status: output.status.code().unwrap_or(-1), stdout: String::new(), stderr }.exits(0)
}

#[track_caller]
pub fn assert_alike(now: &[Row], then: &[Row], columns: &[&str], tolerance: f64) {
    assert_eq!(now.len(), then.len());
    for (now, then) in now.iter().zip(then) {
        for &column in columns {
            let (now, then) = (&now[column], &then[column]);
            match (now.parse::<f64>(), then.parse::<f64>()) {
                (Ok(a), Ok(b)) => assert!((a - b).abs() <= tolerance, "{column}: {a}, was {b}"),
                _ => assert_eq!(now, then, "{column}"),
            }
        }
    }
}

#[test]
fn stored_panels_and_probes_give_the_stored_scores() {
    let desk = Desk::new();
    let model = tiny_model(&desk);
    for (folder, agents) in [TWO, THREE] {
        extract(
            &desk,
            folder,
            &["--model", &model, "--probes", &sample(&format!("{folder}/probes.json"))],
        );
        let (now, then) = (desk.rows("scores.csv"), rows(&format!("{folder}/scores.csv")));
        let columns = [agents, &["id", "label", "text_hash", "labels", "readout"]].concat();
        assert_alike(&now, &then, &columns, OTHER_MACHINE);
        assert!(then[0].keys().all(|column| now[0].contains_key(column)));
        // The stored ensemble takes them only if model, panel and probes keep their fingerprints.
        desk.run(&["ensemble", "evaluate", "scores.csv", "--ensemble", &sample(folder)]).exits(0);
    }
}

#[test]
fn stored_sketches_are_those_of_today() {
    let desk = Desk::new();
    extract(&desk, TWO.0, &["--readout", "cues"]);
    assert_alike(&desk.rows("scores.csv"), &rows("sketched/scores.csv"), &["text.sketch"], 0.0);
    let run = desk.run(&["ensemble", "evaluate", "scores.csv", "--ensemble", &sample("sketched")]);
    assert!(run.exits(0).stdout.contains("Left out: 18 rows"));
}

#[test]
fn stored_scores_and_ensembles_give_the_stored_verdicts() {
    let desk = Desk::new();
    for (scores, ensemble) in [
        ("two-labels/scores.csv", "two-labels"),
        ("two-labels/scores.jsonl", "two-labels"),
        ("two-labels/scores.csv", "two-labels/label-free"),
        ("sketched/scores.csv", "sketched"),
        ("sketched/scores.csv", "sketched/prior"),
        ("three-labels/scores.csv", "three-labels"),
        ("three-labels/scores.csv", "three-labels/label-free"),
    ] {
        let (scores, folder) = (sample(scores), sample(ensemble));
        desk.run(&["ensemble", "predict", &scores, "--ensemble", &folder, "-o", "verdicts.csv"])
            .exits(0);
        let then = rows(&format!("{ensemble}/verdicts.csv"));
        let columns = Vec::from_iter(then[0].keys().map(String::as_str));
        assert_alike(&desk.rows("verdicts.csv"), &then, &columns, LAST_DIGIT);
    }
}

/// Later releases may add keys. `is_same` compares the values that are no lists or objects.
pub fn assert_keeps(now: &Value, then: &Value, place: &str, is_same: fn(&Value, &Value) -> bool) {
    match then {
        Value::Object(then) => then.iter().for_each(|(key, then)| {
            let now = now.get(key).unwrap_or_else(|| panic!("{place}.{key} is gone"));
            assert_keeps(now, then, &format!("{place}.{key}"), is_same);
        }),
        Value::Array(then) => {
            let now = now.as_array().unwrap_or_else(|| panic!("{place} is no list"));
            assert_eq!(now.is_empty(), then.is_empty(), "{place}");
            now.iter().zip(then).for_each(|(now, then)| assert_keeps(now, then, place, is_same));
        }
        _ => assert!(is_same(now, then), "{place}: {now}, was {then}"),
    }
}

#[test]
fn metrics_keep_their_keys_and_their_meaning() {
    let desk = Desk::new();
    for (folder, _) in [TWO, THREE] {
        let file = |name: &str| format!("{folder}/{name}");
        let then: Value = serde_json::from_str(&text(&file("metrics.json"))).unwrap();

        let scores = sample(&file("scores.csv"));
        desk.run(&[
            "ensemble",
            "train",
            &scores,
            "--epochs",
            "10",
            "--test-share",
            "0.3",
            "-o",
            "run",
        ])
        .exits(0);
        let now = serde_json::from_str(&desk.read("run/metrics.json")).unwrap();
        // Training may improve, and a figure may then be undefined that was not.
        assert_keeps(&now, &then, folder, |now, then| {
            let is_undefined = now.is_null() || then.is_null();
            is_undefined || std::mem::discriminant(now) == std::mem::discriminant(then)
        });

        let split = rows(&file("split.csv"));
        let parts = ["test"].into_iter().chain(split.iter().map(|row| row["part"].as_str()));
        let table = text(&file("scores.csv"));
        let tested = table.split_inclusive('\n').zip(parts).filter(|(_, part)| *part == "test");
        desk.write("test.csv", tested.map(|(line, _)| line).collect::<String>());
        let run = desk.run(&[
            "ensemble",
            "evaluate",
            "test.csv",
            "--ensemble",
            &sample(folder),
            "--json",
        ]);
        let now: Value = serde_json::from_str(&run.exits(0).stdout).unwrap();
        for key in ["accuracy", "precision", "recall", "f1", "auc", "ece", "confusion"] {
            assert_keeps(&now["test"][key], &then["test"][key], key, |now, then| {
                (now.as_f64().unwrap() - then.as_f64().unwrap()).abs() < LAST_DIGIT
            });
        }
    }
}

/// Copies the stored cache, and files its rows under the keys that they would have had here.
fn adopt_cache(desk: &Desk, server: &str) {
    // SAFETY: llama.cpp's static string is copied at once, and no other test asks for it.
    let features = unsafe { CStr::from_ptr(llama_cpp_sys_2::llama_print_system_info()) };
    let kernels = format!("llama-cpp-sys-2 0.1.161, cpu, {}", features.to_string_lossy().trim());
    fs::create_dir(desk.path("cache")).unwrap();
    desk.write("cache/readings.sqlite", fs::read(sample("cache/readings.sqlite")).unwrap());
    let cache = rusqlite::Connection::open(desk.path("cache/readings.sqlite")).unwrap();
    for (row, hashed) in (1..).zip(text("cache/keys.txt").lines()) {
        let hashed = hashed.replace("KERNELS", &kernels).replace("SERVER", server);
        let key: [u8; 32] = blake3::hash(hashed.as_bytes()).into();
        let changed = cache.execute("UPDATE readings SET key = ?1 WHERE rowid = ?2", (key, row));
        assert_eq!(changed.unwrap(), 1);
    }
}

#[test]
fn a_stored_cache_is_hit_by_every_local_readout() {
    let desk = Desk::new();
    // The stored answers are 7 and 2.
    let server = MockServer::start(|_| Response::tokens(&["5"], "stop"));
    adopt_cache(&desk, &server.url);
    let (model, probes) = (tiny_model(&desk), sample("three-labels/probes.json"));
    let cases: [(_, &[&str], &[f64]); 3] = [
        (
            THREE,
            &["--model", &model, "--probes", &probes],
            &[0.174741, 0.567283, 0.43251, 0.243967],
        ),
        (TWO, &["--model", &model, "--readout", "answer"], &[0.478606, 0.494881]),
        (TWO, &["--model", &model, "--readout", "generate"], &[1.0, 1.0]),
    ];
    for ((folder, agents), flags, scores) in cases {
        extract(&desk, folder, &[flags, &["--limit", "1"]].concat())
            .says("(1 from the cache, 0 tokens");
        let then =
            agents.iter().zip(scores).map(|(agent, score)| (agent.to_string(), score.to_string()));
        assert_alike(&desk.rows("scores.csv"), &[then.collect()], agents, 1e-5);
    }
    // Nothing says which model gave a server's stored answers.
    extract(&desk, TWO.0, &["--endpoint", &server.url, "--limit", "1"]);
    assert_eq!(desk.rows("scores.csv")[0]["fault"], "0.555556");
}

#[test]
fn a_stored_word_list_counts_as_it_did() {
    let english = fs::read_to_string(project_file("data/cues/en.toml")).unwrap();
    let cues = Cues::new(&[&text("words.toml"), &english]).unwrap();
    let counts =
        cues.count("", "El gobierno dijo que nosotros pagamos por usted. Mira este video, you!");
    assert_eq!((counts.language.as_str(), counts.words), ("es", 12));
    let each = |count: f64| Some(count / 12.0);
    // The second "you" is from the list that it borrows.
    assert_eq!(counts.values[2..6], [each(1.0), each(2.0), each(1.0), each(1.0)]);
    assert_eq!(counts.values[7], each(1.0));
}
