//! A model's answers are used only once it has passed the trial on contrast pairs.

use std::fs;

use serde_json::Value;

use crate::mock_server::{MockServer, Request, Response};
use crate::samples::articles;
use crate::support::{Desk, project_file};

/// Rates the edited contrast texts `edited` and all else 4, and writes a reason when asked.
fn server(edited: &'static str) -> MockServer {
    server_with_slips(edited, &[])
}

/// The same, but it rates the texts with the ids in `slips` 1.
fn server_with_slips(edited: &'static str, slips: &'static [&str]) -> MockServer {
    let lines = fs::read_to_string(project_file("data/contrast/news-fit.jsonl")).unwrap();
    let texts = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
    let rated = |text: Value| {
        let is_slip = slips.iter().any(|id| text["id"] == *id);
        let rating = is_slip.then_some("1").or((text["dimension"] == "base").then_some("4"))?;
        Some((letters(text["text"].as_str().unwrap()), rating))
    };
    let ratings: Vec<_> = texts.filter_map(rated).collect();
    MockServer::start(move |request: &Request| {
        let asked = request.message("user");
        let read = letters(asked);
        let rated = ratings.iter().find(|(text, _)| read.contains(text));
        match asked.contains("\"reason\"") {
            true => Response::text(r#"{"reason": "It names no source at all."}"#, "stop"),
            false => Response::tokens(&[rated.map_or(edited, |(_, rating)| rating)], "stop"),
        }
    })
}

#[test]
fn an_inverted_or_constant_model_is_refused_and_a_sound_one_is_tried_once() {
    let desk = Desk::with_trial();
    desk.write_articles("in.csv", &articles(1));
    for (edited, result) in [("1", "16 in the wrong one"), ("4", "did not tell 16 apart")] {
        let server = server(edited);
        desk.extract("in.csv", &["--endpoint", &server.url]).exits(2).says(result).says("probe");
        assert!(!desk.path("scores.csv").exists());
        for command in [&["claims"][..], &["triage", "--prior", "0.5", "-o", "out.csv"]] {
            let words = [&["newsjury"], command, &["in.csv", "--endpoint", &server.url]].concat();
            desk.run(&words).exits(2).says("failed the trial");
        }
    }
    let sound = server("8");
    desk.extract("in.csv", &["--endpoint", &sound.url])
        .exits(0)
        .says("passed the trial: of 16 contrast pairs it put 16 in the right order");
    assert!(sound.take_requests().len() > 80);
    // This panel has no pairs of its own.
    desk.extract("in.csv", &["--endpoint", &sound.url, "--panel", "satire", "--no-labels"])
        .exits(0)
        .says("passed");
    assert!(sound.take_requests().len() < 12);

    let words = ["newsjury", "check", "in.csv", "--json", "--explain", "--endpoint", &sound.url];
    assert_eq!(
        desk.run(&words).exits(0).findings()[0]["explanation"],
        "It names no source at all."
    );
}

#[test]
fn a_sound_model_is_not_locked_out_by_two_early_slips() {
    let desk = Desk::with_trial();
    desk.write_articles("in.csv", &articles(1));
    let slipping = server_with_slips("8", &["f01-style", "f02-coherence"]);
    desk.extract("in.csv", &["--endpoint", &slipping.url])
        .exits(0)
        .says("passed the trial: of 32 contrast pairs it put 30 in the right order and 2");
}

/// The way that Qwen takes in a `cuda` build: a GGUF in two parts, no probes, and no readout named.
#[test]
fn a_model_without_probes_is_tried_before_its_first_score() {
    let desk = Desk::with_trial();
    desk.write_articles("in.csv", &articles(1));
    desk.extract("in.csv", &["--model", &desk.tiny_model()])
        .exits(2)
        .says("with the readout answer failed the trial: of ")
        .says("Probes ship for --model smollm2-135m");
    assert!(!desk.path("scores.csv").exists());
}

#[test]
fn a_small_real_model_fails_and_the_readout_that_works_is_named() {
    let desk = Desk::with_trial();
    desk.write_articles("in.csv", &articles(1));
    desk.extract("in.csv", &["--readout", "answer"])
        .exits(2)
        .says("smollm2-360m with the readout answer failed the trial")
        .says("Use --readout probe");
}

#[test]
fn the_baseline_runs_whatever_the_result_and_a_failed_model_explains_nothing() {
    let desk = Desk::with_trial();
    let model = desk.tiny_model();
    desk.write_articles("in.csv", &articles(1));
    desk.extract("in.csv", &["--model", &model, "--readout", "generate"])
        .exits(2)
        .says("agents fit");
    desk.extract("in.csv", &["--model", &model, "--classic"]).exits(0).says("failed the trial");
    assert_eq!(desk.rows("scores.csv").len(), 1);

    let words = ["newsjury", "check", "in.csv", "--json", "--explain", "--explain-model", &model];
    let found = desk.run(&words).exits(0).says("failed the trial").findings().remove(0);
    assert!(found["explanation"].as_str().unwrap().starts_with("It scores"));
}
