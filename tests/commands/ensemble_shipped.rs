//! `ensemble predict` and `evaluate` with no folder, and scores as Parquet.

use crate::ensemble_support::{Sheet, ensemble, json};
use crate::samples::articles;
use crate::support::{Desk, project_file};

/// As the default model makes them.
fn shipped_scores(rows: usize) -> Sheet {
    let file = project_file("data/fitted/news-smollm2-135m/ensemble.json");
    let identity = json(&std::fs::read_to_string(file).unwrap())["identity"].take();
    let fill = |sheet: Sheet, field: &str| sheet.fill(&[field], identity[field].as_str().unwrap());
    ["model", "panel", "probes"].into_iter().fold(Sheet::new(rows), fill)
}

#[test]
fn the_shipped_ensemble_judges_its_own_scores_and_no_others() {
    let desk = shipped_scores(60).set(&["language"], 0..1, "es").desk();
    let run = ensemble(&desk, "predict scores.csv -o verdicts.csv");
    run.exits(0).says("shipped ensemble news-smollm2-135m");
    let folder = project_file("data/fitted/news-smollm2-135m");
    desk.run(&["ensemble", "predict", "scores.csv", "--ensemble", &folder, "-o", "named.csv"])
        .exits(0);
    let verdicts = desk.rows("verdicts.csv");
    assert_eq!(verdicts[1..], desk.rows("named.csv")[1..]);
    assert!(verdicts[0]["verdict"].is_empty() && !verdicts[1]["verdict"].is_empty());
    let printed = ensemble(&desk, "evaluate scores.csv").exits(0).stdout;
    assert!(printed.contains("do not say which rows") && printed.contains("Errors by outlet"));

    ensemble(&Sheet::new(9).desk(), "evaluate scores.csv").exits(2).says("no ensemble ships");
}

#[test]
fn it_is_not_measured_on_rows_that_it_was_fitted_on() {
    let fitted = |rows: usize| move |row| if row < rows { "3".into() } else { String::new() };
    let sheet = shipped_scores(40).set(&["text_hash"], 39..40, "h0");
    let desk = sheet.clone().with("probes.fold", fitted(10)).desk();
    let found = json(&ensemble(&desk, "evaluate scores.csv --json --prior 0.2").exits(0).stdout);
    assert_eq!([&found["rows"]["fitted"], &found["test"]["rows"]], [11, 29]);
    let desk = sheet.with("probes.fold", fitted(40)).desk();
    ensemble(&desk, "evaluate scores.csv").exits(2).says("newsjury study");
}

#[test]
fn parquet_scores_train_and_predict_as_csv_does() {
    let desk = Desk::new();
    desk.write_articles("in.csv", &articles(40));
    for form in ["csv", "parquet"] {
        let scores = format!("scores.{form}");
        desk.run(&[
            "agents",
            "extract",
            "in.csv",
            "--readout",
            "cues",
            "--keep",
            "text",
            "-o",
            &scores,
        ])
        .exits(0);
        ensemble(&desk, &format!("train {scores} --epochs 1 -o {form}")).exits(0);
        ensemble(&desk, &format!("predict {scores} --ensemble csv -o {form}.csv")).exits(0);
    }
    assert_eq!(desk.read("parquet/metrics.json"), desk.read("csv/metrics.json"));
    assert_eq!(desk.read("parquet.csv"), desk.read("csv.csv"));
    ensemble(&desk, "evaluate scores.parquet --ensemble csv").exits(0);
    ensemble(&desk, "predict scores.parquet --ensemble csv -o verdicts.parquet").exits(0);
    let written = std::fs::read(desk.path("verdicts.parquet")).unwrap();
    assert!(written.starts_with(b"PAR1") && written.ends_with(b"PAR1"));
    desk.run(&["agents", "extract", "in.csv", "--readout", "cues", "-o", "scores.xlsx"])
        .exits(2)
        .says(".parquet");
}
