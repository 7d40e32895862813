//! What an ensemble knows of the rows that it was fitted on, and `--prior`.

use newsjury_ensemble::{Ensemble, LabelFreeSettings, Scores};

use crate::ensemble_support::{AGENTS, Sheet, ensemble, json, number, probability};
use crate::support::{Desk, Row};

const NETWORK: &str = include_str!("../../ensemble/fixtures/network-1.json");

fn predict(desk: &Desk, flags: &str) -> Vec<Row> {
    ensemble(desk, &format!("predict scores.csv -o verdicts.csv {flags}")).exits(0);
    desk.rows("verdicts.csv")
}

#[test]
fn probabilities_move_from_the_share_in_training_also_in_an_older_folder() {
    let mut sheet = Sheet::new(400);
    let mut rows = 0..;
    sheet.rows.retain(|_| rows.next().is_some_and(|row| row % 2 == 0 || row % 8 == 1));
    let desk = sheet.desk();
    ensemble(&desk, "train scores.csv --epochs 3 -o run").exits(0);
    let plain = predict(&desk, "--ensemble run");
    let moved = predict(&desk, "--ensemble run --prior 0.5");
    for (plain, moved) in plain.iter().zip(&moved) {
        // From one fake in five to one in two, the odds grow fourfold.
        let p = probability(plain);
        assert!((probability(moved) - 4.0 * p / (1.0 + 3.0 * p)).abs() < 1e-5);
        assert_eq!(plain["verdict"], moved["verdict"]);
    }
    let mut saved = json(&desk.read("run/ensemble.json"));
    assert_eq!(saved["format"], 1);
    saved["rule"].as_object_mut().unwrap().remove("positive_share").unwrap();
    desk.write("run/ensemble.json", saved.to_string());
    assert_eq!(predict(&desk, "--ensemble run --prior 0.5"), moved);
    let threshold = |flags| {
        let line = format!("evaluate scores.csv --ensemble run --json {flags}");
        number(&json(&ensemble(&desk, &line).exits(0).stdout)["threshold"])
    };
    assert!(threshold("--prior 0.01") < threshold(""));
}

#[test]
fn no_prior_moves_a_verdict_or_parts_it_from_the_threshold() {
    let plain = Ensemble::from_json(NETWORK).unwrap();
    for prior in [1e-9, 1e-4, 0.05, 0.5, 0.9999] {
        let moved = Ensemble::from_json(&plain.with_prior(prior).unwrap().to_json()).unwrap();
        for step in 0..=5000 {
            let row = [Some(f64::from(step) / 5000.0), Some(0.5)];
            let [before, after] = [&plain, &moved].map(|it| it.judge(&row, None).unwrap());
            assert_eq!(before.label, after.label);
            assert_eq!(after.label == "fake", after.probability >= moved.threshold());
        }
    }
    let twice = plain.with_prior(0.9).unwrap().with_prior(0.2).unwrap();
    assert!((twice.threshold() - 1.0 / 7.0).abs() < 1e-6);
}

#[test]
fn a_prior_that_cannot_apply_is_refused() {
    let desk = Sheet::new(4).desk();
    for (stored, flags, cause) in [
        (NETWORK, "--prior 1", "between 0 and 1"),
        (NETWORK, "--prior NaN", "between 0 and 1"),
        (NETWORK, "--label-free", "a learned ensemble"),
        (include_str!("../../ensemble/fixtures/network-2.json"), "--prior 0.1", "for two labels"),
        (include_str!("../../ensemble/fixtures/label-free-1.json"), "--prior 0.1", "label-free"),
    ] {
        desk.write("ensemble.json", stored);
        ensemble(&desk, &format!("predict scores.csv --ensemble . -o - {flags}"))
            .exits(2)
            .says(cause);
    }
}

#[test]
fn an_ensemble_names_the_languages_and_lengths_that_it_was_fitted_on() {
    let sheet = Sheet::new(200).set(&["language"], 0..30, "es").set(&["language"], 30..60, "und");
    let sheet = sheet.set(&["language"], 60..65, "de").fill(&["cue_length"], "3.688879");
    let desk = sheet.set(&["cue_length"], 0..2, "0.693147").desk();
    for flags in ["--epochs 1", "--label-free --prior 0.3"] {
        ensemble(&desk, &format!("train scores.csv -o run {flags}")).exits(0);
        let saved = Ensemble::load(desk.path("run")).unwrap();
        assert_eq!(
            (saved.languages().join(" ").as_str(), saved.least_words()),
            ("en es", Some(40))
        );
    }
    let older = Ensemble::from_json(NETWORK).unwrap();
    assert!(older.languages().is_empty() && older.least_words().is_none());
}

#[test]
fn rows_in_memory_are_judged_as_their_file_is() {
    let sheet = Sheet::new(40);
    let rows = sheet.rows.iter().map(|row| AGENTS.map(|agent| row[agent].parse().ok()).to_vec());
    let scores = Scores::from_rows(&["real", "fake"], &AGENTS, rows.chain([vec![]])).unwrap();
    let mut settings = LabelFreeSettings::default();
    settings.prior = Some(0.3);
    let fitted = Ensemble::fit_label_free(&scores, &settings).unwrap();
    let judged = fitted.judge_all(&scores).unwrap().map(|it| it.ok().map(|it| it.probability));
    let expected = predict(&sheet.desk(), "--label-free --prior 0.3");
    assert!(judged.eq(expected.iter().map(|row| Some(probability(row))).chain([None])));
    assert!(Scores::from_rows(&["real", "fake"], &["style"], [[Some(85.0)]]).is_err());
    assert!(fitted.judge(&[Some(85.0); 4], None).is_err());
}
