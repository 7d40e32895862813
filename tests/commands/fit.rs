//! `agents fit`, on the tiny model.

use serde_json::Value;

use crate::samples::{articles, scores};
use crate::support::{Desk, Run};

fn fit(desk: &Desk, words: &[&str]) -> Run {
    let model = desk.tiny_model();
    desk.run(&[&["agents", "fit", "--model", &model, "-o", "probes.json"], words].concat())
}

/// Of the first agent, on `in.csv`.
fn auc(desk: &Desk, probes: &str) -> f64 {
    desk.extract("in.csv", &["--probes", probes]).exits(0);
    let rows = desk.rows("scores.csv");
    let of = |label: &'static str| {
        rows.iter().filter(move |row| row["label"] == label).map(|row| scores(row)[0])
    };
    let wins = of("fake").map(|fake| of("real").filter(|real| *real < fake).count()).sum::<usize>();
    wins as f64 / (of("fake").count() * of("real").count()) as f64
}

#[test]
fn fitted_rows_get_out_of_fold_scores() {
    let (desk, mut rows) = (Desk::new(), articles(60));
    // Labels that have nothing to do with the text, which probes can only learn by heart.
    (0..).zip(&mut rows).for_each(|(index, row)| row[3] = ["real", "fake"][index / 2 % 2].into());
    desk.write_articles("in.csv", &rows);
    fit(&desk, &["in.csv", "--ridge", "0.001", "--contrast-weight", "0", "--max-tokens", "224"])
        .exits(0);
    assert!(auc(&desk, "probes.json") < 0.75);

    let mut forgetful: Value = serde_json::from_str(&desk.read("probes.json")).unwrap();
    forgetful["fold_of_opening"] = serde_json::json!({});
    desk.write("forgetful.json", forgetful.to_string());
    assert!(auc(&desk, "forgetful.json") > 0.95);
}

#[test]
fn probes_learn_a_label_and_travel_with_their_ensemble() {
    let (desk, mut rows) = (Desk::new(), articles(40));
    rows.iter_mut()
        .filter(|row| row[3] == "fake")
        .for_each(|row| row[2] = row[2].replace(' ', "!! "));
    desk.write_articles("in.csv", &rows);
    fit(&desk, &["in.csv"]).exits(0);
    let first = desk.read("probes.json");
    fit(&desk, &["in.csv"]).exits(0);
    assert_eq!(desk.read("probes.json"), first);
    assert!(auc(&desk, "probes.json") > 0.95);

    desk.run(&["ensemble", "train", "scores.csv", "-o", "run"]).exits(0);
    std::fs::remove_file(desk.path("probes.json")).unwrap();
    let found = desk.pipe(
        &["newsjury", "check", "--ensemble", "run", "--json"],
        &rows.iter().find(|row| row[3] == "fake").unwrap()[1..3].join("\n\n"),
    );
    let found = found.exits(0).findings().remove(0);
    assert_eq!(found["verdict"], "fake", "{found}");
}

#[test]
fn settings_are_chosen_by_leaving_one_file_out() {
    let (desk, rows) = (Desk::new(), articles(60));
    desk.write_articles("a.csv", &rows[..30]);
    desk.write_articles("b.csv", &rows[30..]);
    let words = ["a.csv", "b.csv", "--leave-one-file-out", "--contrast-weight", "0"];
    let mean_auc = |flags: &[&str]| {
        let report = fit(&desk, &[&words, flags].concat()).exits(0).stdout;
        let of_files = report.lines().filter(|line| line.ends_with(".csv"));
        of_files.map(|line| line.trim()[..5].parse::<f64>().unwrap() / 2.0).sum::<f64>()
    };
    let alone = ["16", "200"].map(|budget| mean_auc(&["--max-tokens", budget]));
    assert_ne!(alone[0], alone[1]);
    assert_eq!(mean_auc(&["--max-tokens", "16,200"]), alone[0].max(alone[1]));
}

#[test]
fn what_cannot_be_fitted_is_refused_with_the_cause() {
    let desk = Desk::new();
    desk.write_articles("in.csv", &articles(40));
    desk.write("contrast.jsonl", r#"{"story": 1, "dimension": "colour", "text": "x"}"#);
    for (flags, cause) in [
        (&["--limit", "6"][..], "at least 10 of each label"),
        (&["--layers", "9"], "layers 1 to 6, not 9"),
        (&["--ridge", "NaN"], "the ridge must be"),
        (&["--leave-one-file-out"], "two files"),
        (&["--group", "label", "--contrast-weight", "0"], "both labels"),
        (&["--contrast", "contrast.jsonl"], "line 1 of the contrast set"),
    ] {
        fit(&desk, &[&["in.csv"], flags].concat()).exits(2).says(cause);
    }
    assert!(!desk.path("probes.json").exists());
}
