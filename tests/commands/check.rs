//! `newsjury check`.

use std::fs;

use serde_json::Value;

use crate::samples::{AGENTS, article, articles};
use crate::support::{Desk, project_file};

fn reasons(finding: &Value) -> Vec<&str> {
    let reasons = finding["review_reasons"].as_array().unwrap();
    reasons.iter().map(|reason| reason["code"].as_str().unwrap()).collect()
}

fn span(quote: &Value) -> std::ops::Range<usize> {
    quote["start"].as_u64().unwrap() as usize..quote["end"].as_u64().unwrap() as usize
}

#[test]
fn a_reader_gets_verdicts_scores_and_no_claim_of_fact() {
    let [sound, unsound] =
        ["reliable", "unreliable"].map(|name| project_file(&format!("data/samples/{name}.txt")));
    let shown = Desk::new().run(&["newsjury", "check", &sound, &unsound]).exits(0).stdout;
    assert!(shown.find("reads as reliable").unwrap() < shown.find("reads as unreliable").unwrap());
    assert!(!shown.contains("fake") && shown.contains("unsound claims (coherence)"), "{shown}");
    assert!(AGENTS.iter().all(|agent| shown.contains(agent)) && shown.contains("checked no fact"));
}

#[test]
fn evidence_points_into_the_text_and_deleting_it_lowers_the_score() {
    let desk = Desk::new();
    let shout = "WOW!!! You WON'T BELIEVE this INSANE, jaw-dropping bombshell!";
    let calm = fs::read_to_string(project_file("data/samples/reliable.txt")).unwrap();
    let (headline, body) = calm.split_once("\n\n").unwrap();
    let (first, rest) = body.split_once(". ").unwrap();
    let text = format!("\r\n{headline}\r\n\r\nMÁLAGA (Wire) - {first}. {shout} {rest}");
    let check = |text: &str| {
        desk.pipe(&["newsjury", "check", "--json"], text).exits(0).findings().remove(0)
    };
    let found = check(&text);

    let characters: Vec<char> = text.chars().collect();
    let sides = AGENTS
        .iter()
        .flat_map(|agent| [&found["evidence"][agent], &found["counter_evidence"][agent]]);
    for quote in sides.flat_map(|side| side.as_array().unwrap()) {
        assert_eq!(
            characters[span(quote)].iter().collect::<String>(),
            quote["text"].as_str().unwrap()
        );
    }
    let top = found["evidence"]["vocabulary"][0]["text"].as_str().unwrap();
    assert!(shout.contains(top), "{top}");
    let score = |finding: &Value| finding["scores"]["vocabulary"].as_f64().unwrap();
    assert!(score(&check(&text.replace(top, ""))) < score(&found));
}

#[test]
fn texts_past_its_limits_need_review_and_say_why() {
    let desk = Desk::new();
    let sample = |file: &str, marker: &str| {
        let lines = fs::read_to_string(project_file(&format!("data/samples/{file}"))).unwrap();
        let row: Value =
            serde_json::from_str(lines.lines().find(|line| line.contains(marker)).unwrap())
                .unwrap();
        article(marker, "", row["text"].as_str().unwrap())
    };
    let rows = [
        article("short", "", "The mayor said that the bridge is open."),
        sample("other-languages.jsonl", "\"fr\""),
        sample("not-news.jsonl", "\"source code\""),
        article("empty", "A headline alone", ""),
    ];
    desk.write_articles("in.csv", &rows);
    let found = desk.run(&["newsjury", "check", "in.csv", "--json"]).exits(1).findings();
    assert!(found.len() == 4 && found.iter().all(|finding| finding["needs_review"] == true));
    assert!(reasons(&found[0]).contains(&"too_short"));
    assert!(reasons(&found[1]).contains(&"language"));
    assert!(reasons(&found[2]).contains(&"unfamiliar"), "{}", found[2]);
    assert!(found[3]["verdict"].is_null() && found[3]["probability"].is_null());
    assert_eq!(found[3]["error"], "the text is empty");
}

#[test]
fn a_model_without_an_ensemble_gives_a_mean_until_one_is_trained() {
    let desk = Desk::new();
    let model = desk.tiny_model();
    desk.write_articles("in.csv", &articles(30));
    let check = |flags: &[&str]| {
        desk.run(&[&["newsjury", "check", "in.csv", "--json", "--limit", "1"], flags].concat())
    };
    let bare = check(&["--model", &model]).exits(0).says("ensemble train").findings().remove(0);
    assert!(
        bare["verdict"].is_null() && bare["calibrated"] == false && bare["mean_score"].is_f64()
    );

    desk.extract("in.csv", &["--model", &model]).exits(0);
    desk.run(&["ensemble", "train", "scores.csv", "-o", "run"]).exits(0);
    let trained = check(&["--ensemble", "run"]).exits(0).findings().remove(0);
    assert!(trained["verdict"].is_string() && trained["scores"] == bare["scores"]);
    check(&["--ensemble", "run", "--classic"]).exits(2).says("trained with the readout \"answer\"");
}

#[test]
fn saved_statistics_of_the_cues_judge_one_article_without_a_model() {
    let desk = Desk::new();
    desk.write_articles("in.csv", &articles(60));
    desk.extract("in.csv", &["--readout", "cues"]).exits(0);
    desk.run(&[
        "ensemble",
        "train",
        "scores.csv",
        "--label-free",
        "--prior=0.5",
        "--per",
        "language",
        "-o",
        "run",
    ])
    .exits(0);
    let text = "SHARE THIS NOW! They are LYING to you and we all know it! Tell your friends! ";
    let text = &text.repeat(3);
    let found =
        desk.pipe(&["newsjury", "check", "--ensemble", "run", "--json"], text).exits(0).findings();
    assert!(found[0]["verdict"] == "fake" && found[0]["calibrated"] == false);
    assert!(!desk.path("cache").exists());
}
