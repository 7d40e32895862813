//! `ensemble train --leave-one-out`: its predictions, baselines, errors and tables.

use serde_json::Value;

use crate::ensemble_support::{AGENTS, Sheet, TOPICS, auc, ensemble, json, number, probability};
use crate::formats::{assert_keeps, rows, sample, text};
use crate::support::{Desk, Row, Run};

const TRAIN: &str = "train scores.csv --group outlet --leave-one-out --epochs 3 -o run";

/// North, south and west have 40 rows each, and east the last 20, which are all fake. Only `style`
/// and the texts tell the labels apart.
fn outlets() -> Sheet {
    let outlet = |row: usize, _: &str| Some(["north", "south", "West", "east"][row / 40].into());
    let mut sheet = Sheet::new(160).edit(&["outlet"], outlet);
    let twins = sheet.clone();
    sheet = sheet.edit(&AGENTS[1..], |row, _| Some(twins.rows[row / 2]["style"].clone()));
    let text = |row: usize| {
        format!("{} on page{row} of day{}", ["council report", "secret plot"][row % 2], row % 7)
    };
    sheet = sheet.with("text", text).with("year", |row| (2020 + row % 3).to_string());
    sheet.rows.retain(|row| row["outlet"] != "east" || row["label"] == "fake");
    sheet
}

fn train(sheet: &Sheet, flags: &str) -> (Desk, Run) {
    let desk = sheet.desk();
    let run = ensemble(&desk, &format!("{TRAIN} {flags}"));
    (desk, run)
}

fn validation(desk: &Desk) -> Value {
    json(&desk.read("run/metrics.json"))["cross_validation"].take()
}

fn of_fold<'a>(rows: &'a [Row], fold: &str) -> Vec<&'a Row> {
    rows.iter().filter(|row| row["fold"] == fold).collect()
}

#[test]
fn every_figure_follows_from_the_written_predictions() {
    let (desk, run) = train(&outlets(), "");
    let printed = run.exits(0).stdout;
    assert!(
        printed.contains("Each outlet left out: AUC") && printed.contains("mean of 3"),
        "{printed}"
    );
    let (rows, all) = (desk.rows("run/predictions.csv"), validation(&desk));
    assert!(rows.iter().map(|it| &it["id"]).eq(outlets().rows.iter().map(|it| &it["id"])));
    let near = |value: &Value, expected: f64| (number(value) - expected).abs() < 1e-9;
    let baselines = ["cues", "tf_idf", "agents_mean", "linear", "label_free", "without_style"];
    let columns =
        baselines.map(|it| (it, format!("{it}."))).into_iter().chain([("network", "".into())]);
    for (method, prefix) in columns {
        let (probability, verdict) = (format!("{prefix}probability"), format!("{prefix}verdict"));
        let mut mean = 0.0;
        for fold in all["folds"].as_array().unwrap() {
            let mut own = of_fold(&rows, fold["name"].as_str().unwrap());
            let right = own.iter().filter(|row| row[&verdict] == row["label"]).count();
            assert!(near(&fold[method]["accuracy"], right as f64 / own.len() as f64), "{method}");
            if fold["name"] == "east" {
                assert!(fold[method]["auc"].is_null() && fold[method]["precision"].is_null());
                own.extend(rows.iter().filter(|row| row["label"] == "real"));
                assert!(near(&fold["auc_against_other_folds"][method], auc(&own, &probability)));
            } else {
                assert!(near(&fold[method]["auc"], auc(&own, &probability)), "{method}");
                mean += auc(&own, &probability) / 3.0;
            }
        }
        assert!(near(&all["mean"][method]["auc"], mean), "{method}");
        assert!(near(&all["comparison"][method]["auc"], auc(&Vec::from_iter(&rows), &probability)));
    }

    let lead =
        |method: &str, end: usize| number(&all["mean"][method]["lead"]["auc"]["interval"][end]);
    assert!(lead("without_style", 0) > 0.1 && lead("tf_idf", 1) < 0.0);
    assert!(lead("without_coherence", 0) <= 0.0 && lead("without_coherence", 1) >= 0.0);
    assert!(of_fold(&rows, "north").iter().all(|row| row["majority.verdict"] == "fake"));
    assert!(all["comparison"]["majority"]["auc"].is_null());

    let wrong: Vec<_> = rows.iter().filter(|row| row["verdict"] != row["label"]).collect();
    let errors = desk.rows("run/errors.csv");
    let year = errors.iter().find(|it| it["column"] == "year" && it["value"] == "2021").unwrap();
    let missed = wrong.iter().filter(|row| row["year"] == "2021" && row["label"] == "fake");
    assert_eq!(year["errors_fake"], missed.count().to_string());
    assert_eq!(desk.rows("run/mistakes.csv").len(), wrong.len());
    let folds = desk.rows("run/folds.csv");
    let north = folds.iter().find(|it| it["fold"] == "north" && it["method"] == "network").unwrap();
    assert!(near(&all["folds"][1]["network"]["auc"], north["auc"].parse().unwrap()));
    assert!(desk.read("run/folds.svg").contains("east*"));

    let made = json(&desk.read("run/provenance.json"));
    assert_eq!(made["command"], format!("ensemble {TRAIN}"));
    let fingerprint = newsjury_agents::fingerprint(desk.read("scores.csv").as_bytes());
    assert_eq!(
        (&made["inputs"][0]["fingerprint"], &made["seed"]),
        (&fingerprint.clone().into(), &42.into())
    );
    let page = desk.read("run/report.html");
    assert!(page.contains(&fingerprint) && page.contains("Errors by year"));
}

#[test]
fn groups_with_opposite_labels_on_one_subject_do_not_reverse_tf_idf() {
    let outlet = |row: usize, _: &str| Some(["north", "south", "West", "east"][row / 40].into());
    let words = |row: usize| if row < 80 { "budget" } else { ["report", "plot"][row % 2] };
    let sheet = Sheet::new(160).edit(&["outlet"], outlet);
    let mut sheet = sheet.with("text", |row| format!("{} page{row}", words(row)));
    // North is nearly all real, and south nearly all fake.
    let mut kept = (0..).map(|row| row >= 80 || row % 40 < 4 || row % 2 == row / 40);
    sheet.rows.retain(|_| kept.next().unwrap());
    let (desk, run) = train(&sheet, "");
    run.exits(0);
    assert_eq!(auc(&of_fold(&desk.rows("run/predictions.csv"), "West"), "tf_idf.probability"), 1.0);
}

#[test]
fn nor_do_they_reverse_it_among_many_labels() {
    let words = |row: usize| if row < 160 { "budget" } else { TOPICS[row % 4] };
    let mut sheet = Sheet::topics(320)
        .with("outlet", |row| ["north", "south", "West", "east"][row / 80].into())
        .with("text", |row| format!("{} page{row}", words(row)));
    // North has mostly the first two topics, and south the others.
    let mut kept = (0..).map(|row| row >= 160 || row % 80 < 8 || row % 4 / 2 == row / 80);
    sheet.rows.retain(|_| kept.next().unwrap());
    let (desk, run) = train(&sheet, "");
    run.exits(0);
    let rows = desk.rows("run/predictions.csv");
    let right = of_fold(&rows, "West").into_iter().filter(|it| it["tf_idf.verdict"] == it["label"]);
    assert_eq!(right.count(), 80);
}

#[test]
fn neither_a_groups_labels_nor_their_repeats_elsewhere_reach_its_fold() {
    // South's first row is an excerpt of north's first, and West's first a copy of north's third.
    let story = |words: usize| (0..words).map(|word| format!("w{word} ")).collect::<String>();
    let sheet = outlets().set(&["text"], 0..1, &story(600)).set(&["text"], 40..41, &story(150));
    let sheet = sheet.set(&["text_hash"], 80..81, "h2").set(&["style"], 5..6, "0.01");
    let flip = |row: usize, old: &str| {
        (row < 41 || row == 80).then(|| if old == "real" { "fake" } else { "real" }.into())
    };
    let [plain, flipped] = [sheet.clone(), sheet.edit(&["label"], flip)].map(|sheet| {
        let (desk, run) = train(&sheet, "");
        run.exits(0);
        desk
    });
    assert_eq!(validation(&plain)["folds"][1]["repeats_withheld"], 2);
    let doubt = |row: &Row| (probability(row) - f64::from(row["label"] == "fake")).abs();
    let mistakes = plain.rows("run/mistakes.csv");
    assert!(mistakes.is_sorted_by(|a, b| doubt(a) > doubt(b) - 1e-9));
    assert!(mistakes.iter().any(|row| row["id"] == "a5"));
    let [plain, flipped] = [plain, flipped].map(|desk| {
        let mut rows = desk.rows("run/predictions.csv");
        rows.iter_mut().for_each(|row| drop(row.remove("label")));
        rows
    });
    assert_eq!(of_fold(&plain, "north"), of_fold(&flipped, "north"));
    assert_ne!(of_fold(&plain, "east"), of_fold(&flipped, "east"));
}

#[test]
fn roles_and_the_rows_that_set_the_threshold_are_kept_to() {
    let role = |row: usize| ["train", "", "Both", "test"][row / 40].into();
    let sheet = outlets().with("role", role).with("kind", |row| (row % 4).to_string());
    let hard = sheet.edit(&["style"], |row, _| (row % 4 == 0).then(|| "0.6".into()));
    let threshold = |kind: usize| {
        let (desk, run) =
            train(&hard, &format!("--role role --threshold fpr=0.1 --threshold-on kind={kind}"));
        run.exits(0);
        let folds = validation(&desk)["folds"].take();
        let fitted = folds.as_array().unwrap().iter().map(|it| number(&it["fitted_rows"]));
        assert!(fitted.eq([120.0, 80.0, 80.0]) && desk.rows("run/predictions.csv").len() == 100);
        number(&folds[0]["threshold"])
    };
    assert!(threshold(0) > threshold(2));
    train(&hard, "--threshold-on kind=1").1.exits(2).says("no real validation row");
    train(&hard, "--role kind").1.exits(2).says("the roles are train, test");
}

#[test]
fn it_says_when_the_probes_have_seen_a_group() {
    // North was fitted on whole, south in part, and the others not at all.
    let fold = |row: usize| if row < 50 { (1 + row / 40).to_string() } else { String::new() };
    let (desk, run) = train(&outlets().with("probes.fold", fold), "");
    let run = run.exits(0).says("the figures for south are not those of an unseen group: 30 rows");
    assert!(run.stdout.contains("fitted on 50 of these rows"));
    assert!(desk.read("run/report.html").contains("Beware: the figures for south"));
}

#[test]
fn groups_that_cannot_be_left_out_are_named() {
    let sides = |row: usize, _: &str| Some(["wire", "blog"][row % 2].into());
    train(&Sheet::new(60).edit(&["outlet"], sides), "").1.exits(2).says("without \"blog\"");
    train(&Sheet::new(60).fill(&["outlet"], "one"), "").1.exits(2).says("the same `outlet`");
    let each = |row: usize, _: &str| Some(row.to_string());
    train(&Sheet::new(300).edit(&["outlet"], each), "").1.exits(2).says("--folds 10");
    let desk = Sheet::new(60).desk();
    ensemble(&desk, "train scores.csv --label-free --prior 0.5 --seed 1 -o run")
        .exits(2)
        .says("cannot be used with");
}

#[test]
fn more_labels_have_each_ones_probability_and_the_baselines() {
    let text = |row: usize| format!("subject{} item{row}", row % 4);
    let sheet =
        Sheet::topics(80).with("outlet", |row| format!("=desk{}", row / 40)).with("text", text);
    let (desk, run) = train(&sheet, "");
    run.exits(0);
    let rows = desk.rows("run/predictions.csv");
    assert!(
        rows.iter()
            .all(|row| row["probability"] == row[&format!("probability_{}", row["verdict"])])
    );
    assert!(
        rows.iter()
            .all(|row| row["tf_idf.verdict"] == row["label"] && row["fold"].starts_with("'="))
    );
    assert_eq!(validation(&desk)["comparison"]["majority"]["accuracy"], 0.25);
}

#[test]
fn a_stored_run_keeps_its_keys_and_columns() {
    let desk = Desk::new();
    std::fs::copy(sample("left-out/scores.csv"), desk.path("scores.csv")).unwrap();
    let run = ensemble(&desk, &TRAIN.replace("outlet", "subject")).exits(0);
    assert!(run.stdout.contains("fitted on 48 of these rows") && !run.stdout.contains("Beware"));
    for file in ["metrics.json", "provenance.json"] {
        let [now, then] = [desk.read(&format!("run/{file}")), text(&format!("left-out/{file}"))];
        assert_keeps(&json(&now), &json(&then), file, |now, then| {
            now.is_string() == then.is_string()
        });
    }
    let (now, then) = (desk.rows("run/predictions.csv"), rows("left-out/predictions.csv"));
    assert!(then[0].keys().all(|column| now[0].contains_key(column)));
}
