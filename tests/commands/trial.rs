//! A model's answers are used only once it has passed the trial on contrast pairs.

use std::fs;

use serde_json::Value;

use crate::mock_server::{MockServer, Request, Response};
use crate::samples::articles;
use crate::support::{Desk, project_file};

/// Rates the edited contrast texts `edited` and all else 4, and writes a reason when asked.
fn server(edited: &'static str) -> MockServer {
    let lines = fs::read_to_string(project_file("data/contrast/news-fit.jsonl")).unwrap();
    let texts = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let bases: Vec<_> = texts.filter(|text| text["dimension"] == "base").collect();
    MockServer::start(move |request: &Request| {
        let asked = request.message("user");
        let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
        let is_base =
            |base: &Value| letters(asked).contains(&letters(base["text"].as_str().unwrap()));
        match asked.contains("\"reason\"") {
            true => Response::text(r#"{"reason": "It names no source at all."}"#, "stop"),
            false => {
                Response::tokens(&[if bases.iter().any(is_base) { "4" } else { edited }], "stop")
            }
        }
    })
}

#[test]
fn an_inverted_or_constant_model_is_refused_and_a_sound_one_is_tried_once() {
    let desk = Desk::with_trial();
    desk.write_articles("in.csv", &articles(1));
    for (edited, result) in [("1", "12 in the wrong one"), ("4", "did not tell 12 apart")] {
        let server = server(edited);
        desk.extract("in.csv", &["--endpoint", &server.url]).exits(2).says(result).says("probe");
        assert!(!desk.path("scores.csv").exists());
        for command in [&["claims"][..], &["triage", "--prior", "0.5", "-o", "out.csv"]] {
            let words = [&["newsjury"], command, &["in.csv", "--endpoint", &server.url]].concat();
            desk.run(&words).exits(2).says("failed the trial");
        }
    }
    let sound = server("8");
    desk.extract("in.csv", &["--endpoint", &sound.url]).exits(0).says("12 in the right order");
    assert!(sound.take_requests().len() > 60);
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
