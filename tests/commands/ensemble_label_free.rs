//! The `ensemble` command without labels.

use newsjury_ensemble::Ensemble;

use crate::ensemble_support::{AGENTS, Sheet, WORD_LIST_CUES, ensemble, json, number, probability};
use crate::support::{Desk, Row};

fn predict(desk: &Desk, flags: &str) -> Vec<Row> {
    ensemble(desk, &format!("predict scores.csv -o verdicts.csv {flags}")).exits(0);
    desk.rows("verdicts.csv")
}

fn fakes(verdicts: &[Row]) -> usize {
    verdicts.iter().filter(|row| row["verdict"] == "fake").count()
}

#[test]
fn the_prior_sets_the_share_flagged_and_labels_are_not_read() {
    let desk = Sheet::new(200).fill(&["label"], "anything").desk();
    for command in ["predict -o -", "evaluate", "train -o run"] {
        let refused = ensemble(&desk, &format!("{command} scores.csv --label-free")).exits(2);
        assert!(refused.says("--prior").stdout.is_empty() && !desk.path("run").exists());
    }
    ensemble(&desk, "predict scores.csv -o -").exits(2).says("--ensemble DIR or --label-free");
    let verdicts = predict(&desk, "--label-free --prior 0.3");
    assert_eq!(fakes(&verdicts), 60);
    for verdict in &verdicts {
        let (p, confidence) = (probability(verdict), verdict["confidence"].parse::<f64>().unwrap());
        assert!((confidence - p.max(1.0 - p)).abs() < 1e-9 && confidence < 1.0);
    }
    ensemble(&desk, "predict scores.csv --label-free --prior 30 -o -").exits(2).says("--prior");
}

#[test]
fn each_set_of_features_ranks_the_rows() {
    for (sheet, flags, features) in [
        (Sheet::new(200), "", 4),
        (Sheet::new(200), "--features cues", 7),
        (Sheet::new(200), "--features both", 11),
        (Sheet::new(200).without_model(), "", 7),
    ] {
        let command = format!("evaluate scores.csv --label-free --prior 0.5 --json {flags}");
        let result = json(&ensemble(&sheet.desk(), &command).exits(0).stdout);
        assert!(number(&result["test"]["auc"]) > 0.8, "{flags}");
        let alone = result["features"].as_array().unwrap();
        assert_eq!(alone.iter().filter(|figures| number(&figures["auc"]) > 0.5).count(), features);
    }
}

#[test]
fn saved_statistics_judge_a_single_later_row() {
    let sheet = Sheet::new(100);
    let desk = sheet.desk();
    let together = predict(&desk, "--label-free --prior 0.4");
    ensemble(&desk, "train scores.csv --label-free --prior 0.4 -o run").exits(0);
    desk.write("scores.csv", sheet.part(7..8).csv());
    for flags in ["--ensemble run", "--label-free --ensemble run"] {
        assert_eq!(predict(&desk, flags), together[7..8]);
    }
    ensemble(&desk, "predict scores.csv --label-free --prior 0.5 -o -").exits(2).says("at least 5");
    desk.write("scores.csv", sheet.clone().fill(&["model"], "big#m2").csv());
    ensemble(&desk, "predict scores.csv --ensemble run -o -").exits(2).says("model \"big#m2\"");
    desk.write("scores.csv", sheet.fill(&AGENTS, "0.5").csv());
    ensemble(&desk, "predict scores.csv --label-free --prior 0.5 -o -").exits(2).says("constant");
}

#[test]
fn statistics_of_cues_suit_any_model() {
    let desk = Sheet::new(60).desk();
    ensemble(&desk, "train scores.csv --label-free --prior 0.5 --features cues -o run").exits(0);
    let saved = Ensemble::load(desk.path("run")).unwrap();
    assert_eq!(saved.identity().model, "");
    // The two libraries do not depend on each other, so each lists the cues.
    assert_eq!(saved.features(), &newsjury_agents::cues::Cues::NAMES[..7]);
    let expected = predict(&desk, "--ensemble run");
    for sheet in [Sheet::new(60).without_model(), Sheet::new(60).fill(&["model"], "big#m2")] {
        desk.write("scores.csv", sheet.csv());
        assert_eq!(predict(&desk, "--ensemble run"), expected);
    }
}

#[test]
fn each_language_can_have_its_own_statistics() {
    // One language's scores are all lower, and a third has too few rows.
    let lower =
        |row, old: &str| (row < 40).then(|| (old.parse::<f64>().unwrap() / 4.0).to_string());
    let sheet = Sheet::new(103).edit(&AGENTS, lower).set(&["language"], 0..40, "fil");
    let desk = sheet.set(&["language"], 100..103, "war").desk();
    assert_eq!(fakes(&predict(&desk, "--label-free --prior 0.5")[..40]), 0);
    ensemble(&desk, "train scores.csv --label-free --prior 0.5 --per Language -o run").exits(0);
    let verdicts = predict(&desk, "--ensemble run");
    assert_eq!([fakes(&verdicts[..40]), fakes(&verdicts[40..100])], [20, 30]);
    assert!(
        verdicts[99]["note"].is_empty() && verdicts[100]["note"].contains("share its language")
    );
}

#[test]
fn a_language_without_word_lists_is_marked_and_not_counted_as_zero() {
    let sheet = Sheet::new(100).without_model();
    let desk = sheet.clone().set(&WORD_LIST_CUES, 0..10, "").desk();
    let mixed = predict(&desk, "--label-free --prior 0.5");
    assert!(mixed[9]["note"].contains("word lists") && mixed[10]["note"].is_empty());
    let others = sheet.only(&["id", "cue_exclamations", "cue_shouting", "cue_length"]).desk();
    let expected = predict(&others, "--label-free --prior 0.5");
    assert!(mixed[..10].iter().map(probability).eq(expected[..10].iter().map(probability)));

    ensemble(&desk, "train scores.csv --epochs 2 -o run").exits(0).says("blank scores: 10 of 100");
    let run = ensemble(&desk, "predict scores.csv --ensemble run -o -").exits(1);
    assert_eq!(run.stdout.matches("no word lists").count(), 10);
}

#[test]
fn format_1_still_loads() {
    let stored = Ensemble::from_json(include_str!("../../ensemble/fixtures/label-free-1.json"));
    let stored = stored.unwrap();
    let judge =
        |reporting, language| stored.judge(&[Some(0.75), reporting], Some(language)).unwrap();
    // The log odds are (2 - 1 - 0.5) / 0.5, then 2 / 1, then (0 - 1) / 1.
    assert_eq!(judge(Some(0.5), "en").probability, 0.731059);
    assert_eq!(judge(None, "ro").probability, 0.880797);
    assert_eq!(judge(Some(0.5), "FIL").probability, 0.268941);
    assert!(stored.judge(&[None, Some(0.5)], None).is_err() && stored.judge(&[], None).is_err());
}
