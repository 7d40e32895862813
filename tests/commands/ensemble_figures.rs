//! No figure comes from rows that were fitted on, or claims more than its rows can show.

use std::collections::HashSet;

use newsjury_ensemble::{ReadSettings, Scores, TrainSettings, train};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::Value;

use crate::ensemble_support::{AGENTS, Sheet, ensemble, json, number, probability};
use crate::support::Desk;

const COPIES: usize = 6;
const CUES: [&str; 2] = ["--readout", "cues"];

/// Stories with random labels. Each copy has its own dateline and one word of its own.
fn reprints(stories: usize, words: std::ops::Range<usize>) -> Vec<[String; 4]> {
    let mut random = StdRng::seed_from_u64(3);
    let common = ["the", "of", "and", "we", "you", "said", "WARNING", "now!"];
    let mut rows = Vec::new();
    for story in 0..stories {
        let label = ["real", "fake"][random.random_range(0..2)];
        let length = random.random_range(words.clone());
        let mut word = |_| match random.random_range(0..16) {
            place @ ..8 => common[place].to_owned(),
            _ => format!("word{}", random.random_range(0..5000)),
        };
        let text: Vec<_> = (0..length).map(&mut word).collect();
        for copy in 0..COPIES {
            let mut text = text.clone();
            text[random.random_range(0..length)] = format!("other{copy}");
            let text = format!("Town{copy} (Wire) - {}", text.join(" "));
            rows.push([format!("{story}-{copy}"), String::new(), text, label.into()]);
        }
    }
    rows
}

fn extracted(rows: &[[String; 4]], flags: &[&str]) -> Desk {
    let desk = Desk::new();
    desk.write_articles("in.csv", rows);
    desk.extract("in.csv", &[&CUES, flags].concat()).exits(0);
    desk
}

/// How many stories there are, counting one again for each further part that it is in.
fn placed_stories(desk: &Desk) -> usize {
    let split = desk.rows("run/split.csv");
    let placed = split.iter().map(|row| (row["id"].split('-').next(), &row["part"]));
    placed.collect::<HashSet<_>>().len()
}

fn evaluate(desk: &Desk, flags: &str) -> Value {
    json(&ensemble(desk, &format!("evaluate scores.csv --json {flags}")).exits(0).stdout)
}

#[test]
fn random_labels_on_reprints_train_to_chance() {
    for words in [30..60, 200..400] {
        let desk = extracted(&reprints(80, words), &["--keep", "id"]);
        ensemble(&desk, "train scores.csv --folds 4 --epochs 60 --learning-rate 0.03 -o run")
            .exits(0);
        assert_eq!(placed_stories(&desk), 80);
        let metrics = json(&desk.read("run/metrics.json"));
        let auc = number(&metrics["cross_validation"]["mean"]["network"]["auc"]);
        let [low, high] = [0, 1].map(|end| number(&metrics["test"]["intervals"]["auc"][end]));
        assert!(auc < 0.65 && low < 0.5 && high - low > 0.35, "{auc}, {low} to {high}");
        ensemble(&desk, "train scores.csv --group kept_id --epochs 1 -o run").exits(0);
        assert_eq!(placed_stories(&desk), 80);
    }
}

#[test]
fn scores_without_sketches_train_and_use_the_texts_if_they_have_them() {
    let desk = extracted(&reprints(30, 30..60), &["--keep", "text"]);
    let (scores, train) = (desk.read("scores.csv"), "train scores.csv --epochs 1 -o run");
    desk.write("scores.csv", scores.replacen("v1:", "v1:?", 1));
    ensemble(&desk, train).exits(2).says("row 1 under the header: `text.sketch`");
    let without = scores.replacen("text.sketch", "other", 1);
    desk.write("scores.csv", &without);
    assert!(!ensemble(&desk, train).exits(0).stderr.contains("near-repeats"));
    assert_eq!(placed_stories(&desk), 30);
    desk.write("scores.csv", without.replacen(",text,", ",body,", 1));
    ensemble(&desk, train).exits(0).says("only equal texts");
}

#[test]
fn evaluate_leaves_out_fitted_rows_and_their_near_repeats() {
    let rows = reprints(50, 30..60);
    let desk = extracted(&Vec::from_iter(rows.iter().step_by(COPIES).cloned()), &[]);
    ensemble(&desk, "train scores.csv --test-share 0 --epochs 1 -o all").exits(0);
    ensemble(&desk, "train scores.csv --epochs 1 -o run").exits(0);
    let tested = number(&json(&desk.read("run/metrics.json"))["rows"]["test"]) as usize;
    desk.write_articles("in.csv", &rows);
    desk.extract("in.csv", &CUES).exits(0);
    let (result, fitted) = (evaluate(&desk, "--ensemble run"), 50 - tested);
    assert_eq!(result["rows"]["fitted"], fitted);
    assert_eq!(result["rows"]["near_repeats"], fitted * (COPIES - 1));
    assert_eq!(result["test"]["rows"], tested * COPIES);
    ensemble(&desk, "evaluate scores.csv --ensemble all").exits(2).says("no row is left");
    std::fs::remove_file(desk.path("run/split.csv")).unwrap();
    assert!(evaluate(&desk, "--ensemble run")["rows"]["fitted"].is_null());
}

#[test]
fn a_table_made_by_hand_and_the_library_leave_them_out_too() {
    let desk = Sheet::new(100).only(&[&["id", "label"], &AGENTS[..]].concat()).desk();
    ensemble(&desk, "train scores.csv --epochs 1 -o run").exits(0);
    assert_eq!(evaluate(&desk, "--ensemble run")["rows"]["fitted"], 80);
    let scores = Scores::read(&[desk.path("scores.csv")], &ReadSettings::default()).unwrap();
    let training = train(&scores, &TrainSettings::default()).unwrap();
    assert_eq!(json(&training.ensemble().evaluate(&scores).unwrap().to_json())["test"]["rows"], 20);
}

#[test]
fn one_fake_in_a_hundred_leaves_doubt_even_when_every_row_is_right() {
    let sheet = Sheet::new(100).fill(&["label"], "real").set(&["label"], 0..1, "fake");
    let desk = sheet.set(&AGENTS, 0..1, "1").desk();
    let test = &evaluate(&desk, "--label-free --prior 0.01")["test"];
    assert_eq!(test["accuracy"], 1.0);
    for (figure, ends) in test["intervals"].as_object().unwrap() {
        let [low, found, high] = [&ends[0], &test[figure], &ends[1]].map(number);
        assert!(low <= found && found <= high && high - low > 0.01, "{figure}: {low} {high}");
    }
    // Wilson's bound for one hit in one row.
    assert!((number(&test["intervals"]["recall"][0]) - 0.2065).abs() < 1e-4);
    assert!(number(&test["intervals"]["auc"][0]) < 0.6);
}

#[test]
fn a_column_of_rounding_noise_has_no_weight() {
    let noise = |row: usize, _: &str| Some(format!("0.50000{}", row * 7 % 3));
    let cases = [
        (Sheet::new(60), "style", "--label-free --prior 0.3"),
        (Sheet::new(60), "style", "--epochs 2"),
        (Sheet::topics(60), "science", "--label-free --prior 0.25"),
    ];
    for (sheet, agent, flags) in cases {
        let sheets = [sheet.clone().edit(&[agent], noise), sheet.fill(&[agent], "0.500001")];
        let [noisy, constant] = sheets.map(|sheet| {
            let desk = sheet.desk();
            ensemble(&desk, &format!("train scores.csv -o run {flags}")).exits(0);
            ensemble(&desk, "predict scores.csv --ensemble run -o verdicts.csv").exits(0);
            desk.rows("verdicts.csv").iter().map(probability).collect::<Vec<_>>()
        });
        assert_eq!(noisy, constant, "{flags}");
    }
}

#[test]
fn digits_that_the_agents_contradict_stop_the_run_until_they_are_named() {
    let desk = Sheet::new(60).desk();
    ensemble(&desk, "train scores.csv --epochs 5 -o run").exits(0);
    let other_texts = |sheet: Sheet| sheet.edit(&["text_hash"], |row, _| Some(format!("n{row}")));
    desk.write("scores.csv", other_texts(Sheet::new(60)).relabel(["1", "0"]).csv());
    let random = Sheet::new(60).edit(&["label"], |row, _| Some((row * row / 7 % 2).to_string()));
    desk.write("random.csv", other_texts(random).csv());
    for command in
        ["train --epochs 1 -o new", "evaluate --ensemble run", "evaluate --label-free --prior 0.5"]
    {
        let run = |rest: &str| ensemble(&desk, &format!("{command} {rest}"));
        assert!(
            run("scores.csv").exits(2).says("--labels 1,0").says("--label-map").stdout.is_empty()
        );
        for rest in ["scores.csv --labels 1,0", "scores.csv --labels 0,1", "random.csv"] {
            run(rest).exits(0);
        }
    }
}
