//! `ensemble train`, and `predict` and `evaluate` with what it saved.

use std::collections::{HashMap, HashSet};
use std::fs;

use newsjury_ensemble::Ensemble;

use crate::ensemble_support::{AGENTS, Sheet, ensemble, json, number, probability};
use crate::support::{Desk, project_file};

const TRAIN: &str = "train scores.csv --patience 2 -o run";
const PREDICT: &str = "predict scores.csv --ensemble run -o verdicts.csv";

fn trained(sheet: &Sheet, flags: &str) -> Desk {
    let desk = sheet.desk();
    ensemble(&desk, &format!("{TRAIN} {flags}")).exits(0);
    desk
}

fn parts(desk: &Desk) -> Vec<String> {
    desk.rows("run/split.csv").iter().map(|row| row["part"].clone()).collect()
}

fn files(desk: &Desk, folder: &str) -> HashMap<String, Vec<u8>> {
    let entries = fs::read_dir(desk.path(folder)).unwrap().map(Result::unwrap);
    entries.map(|f| (f.file_name().into_string().unwrap(), fs::read(f.path()).unwrap())).collect()
}

#[test]
fn train_predict_evaluate_and_the_library_agree() {
    let mut sheet = Sheet::new(300);
    let desk = sheet.desk();
    let printed = ensemble(&desk, TRAIN).exits(0).stdout;
    for words in ["192 training, 48 validation, 60 test", "ECE", "judged fake", "linear model"] {
        assert!(printed.contains(words), "{printed}");
    }
    let metrics = json(&desk.read("run/metrics.json"));
    assert!(number(&metrics["test"]["auc"]) > 0.9);
    let saved = json(&desk.read("run/ensemble.json"));
    let weights = &saved["rule"]["network"]["hidden"]["weights"];
    assert_eq!([weights, &weights[0]].map(|list| list.as_array().unwrap().len()), [8, 4]);
    for plot in ["roc_curve.png", "loss_vs_epoch.png", "reliability.png"] {
        assert!(files(&desk, "run")[plot].starts_with(b"\x89PNG"));
    }

    ensemble(&desk, PREDICT).exits(0);
    assert!(desk.read("verdicts.csv").starts_with("id,verdict,probability,confidence,"));
    let library = Ensemble::load(desk.path("run")).unwrap();
    for (row, verdict) in sheet.rows.iter().zip(desk.rows("verdicts.csv")) {
        let is_fake = probability(&verdict) >= number(&metrics["threshold"]);
        assert_eq!(verdict["verdict"], ["real", "fake"][usize::from(is_fake)]);
        let judged = library.judge(&AGENTS.map(|agent| row[agent].parse().ok()), None).unwrap();
        assert_eq!((&row["id"], judged.probability), (&verdict["id"], probability(&verdict)));
    }

    let printed = ensemble(&desk, "evaluate scores.csv --ensemble run").exits(0).stdout;
    assert!(printed.contains("Left out: 240 rows") && printed.contains("on 60 labelled rows"));
    let mut parts = parts(&desk).into_iter();
    sheet.rows.retain(|_| parts.next().unwrap() == "test");
    desk.write("test.csv", sheet.csv());
    let evaluated = ensemble(&desk, "evaluate test.csv --ensemble run --json").exits(0);
    assert_eq!(json(&evaluated.stdout)["rows"]["fitted"], 0);
    assert_eq!(json(&evaluated.stdout)["test"], metrics["test"]);
}

#[test]
fn the_seed_fixes_every_byte_and_test_rows_influence_nothing() {
    let sheet = Sheet::new(100);
    let desk = trained(&sheet, "");
    assert!(files(&desk, "run") == files(&trained(&sheet, ""), "run"));
    let parts = parts(&desk);
    assert_ne!(parts, self::parts(&trained(&sheet, "--seed 1")));
    let changed = sheet.edit(&AGENTS, |row, _| (parts[row] == "test").then(|| "0.99".into()));
    assert_eq!(trained(&changed, "").read("run/ensemble.json"), desk.read("run/ensemble.json"));
}

#[test]
fn repeats_and_groups_stay_in_one_part() {
    let sheet = Sheet::new(200).edit(&["text_hash"], |row, _| Some(format!("h{}", row % 50)));
    for (flags, column, values) in [("", "text_hash", 50), ("--group Outlet", "outlet", 10)] {
        let placed = sheet.rows.iter().map(|row| &row[column]).zip(parts(&trained(&sheet, flags)));
        assert_eq!(placed.collect::<HashSet<_>>().len(), values);
    }
    let desk = Desk::new();
    desk.write("scores.csv", sheet.csv().replacen("outlet", "kept_source", 1));
    let refused = ensemble(&desk, &format!("{TRAIN} --group source")).exits(2);
    refused.says("at least 3 groups").says("yours is `kept_source`");
    ensemble(&desk, &format!("{TRAIN} --group paper")).exits(2).says("no column `paper`");
}

#[test]
fn cross_validation_tests_each_row_once_and_needs_no_test_share() {
    let desk = trained(&Sheet::new(120), "");
    ensemble(&desk, &format!("{TRAIN} --folds 3 --test-share 0")).exits(0);
    let metrics = json(&desk.read("run/metrics.json"));
    assert!(
        metrics["test"].is_null() && desk.read("run/roc_curve.svg").contains("120 out-of-fold")
    );
    let folds = metrics["cross_validation"]["folds"].as_array().unwrap();
    assert_eq!(folds.iter().map(|fold| number(&fold["rows"])).collect::<Vec<_>>(), [40.0; 3]);
    for method in ["network", "linear", "label_free"] {
        let mean = folds.iter().map(|fold| number(&fold[method]["auc"]) / 3.0).sum::<f64>();
        let reported = number(&metrics["cross_validation"]["mean"][method]["auc"]);
        assert!(mean > 0.9 && (mean - reported).abs() < 1e-9, "{method}");
    }
}

#[test]
fn balance_gives_a_small_corpus_an_equal_say() {
    // Three agents are right only in the large corpus, and wrong in the small one.
    let invert =
        |row, old: &str| (row < 60).then(|| (1.0 - old.parse::<f64>().unwrap()).to_string());
    let sheet = Sheet::new(660).edit(&AGENTS[1..], invert).set(&["source"], 0..60, "small.csv");
    let right_in_small = |flags| {
        let desk = trained(&sheet, flags);
        ensemble(&desk, PREDICT).exits(0);
        desk.rows("verdicts.csv")[..60].iter().filter(|row| row["verdict"] == row["label"]).count()
    };
    let (plain, balanced) = (right_in_small(""), right_in_small("--balance source"));
    assert!(plain <= 30 && balanced > 40, "{plain} {balanced}");
}

#[test]
fn warns_of_agents_that_do_not_help() {
    let sheet = Sheet::new(100).fill(&["style"], "0.1");
    let sheet = sheet.edit(&["sentiment"], |row, _| Some(["0.8", "0.2"][row % 2].into()));
    let sheet = sheet.edit(&["vocabulary"], |row, _| Some(["0.8", "0.2"][row / 2 % 2].into()));
    let run = ensemble(&sheet.desk(), TRAIN).exits(0).says("`style` is constant");
    let run = run.says("`sentiment` is below chance").says("`vocabulary` is no better than chance");
    assert!(!run.stderr.contains("coherence"));
}

#[test]
fn says_why_it_cannot_train_and_writes_nothing() {
    let sheet = || Sheet::new(60);
    for (sheet, flags, cause) in [
        (sheet().fill(&["label"], "fake"), "", "only one class"),
        (sheet().fill(&["label"], ""), "", "no row has a label"),
        (Sheet::new(8), "", "too few rows"),
        (Sheet::new(0), "", "no rows"),
        (sheet().fill(&AGENTS, "0.1"), "", "constant"),
        (sheet().fill(&AGENTS, ""), "", "no row has scores"),
        (sheet().set(&["style"], 6..7, "NaN"), "", "row 7 under the header: `style` is \"NaN\""),
        (sheet().fill(&["text_hash"], "same"), "", "at least 3 different texts"),
        (sheet().fill(&["labels"], "real|Real"), "", "two different labels"),
        (sheet().without_model(), "--features agents", "no agents' scores"),
        (sheet(), "--test-share 1", "--test-share"),
        (sheet(), "--validation-share 0", "--validation-share"),
        (sheet(), "--epochs 0", "--epochs"),
        (sheet(), "--learning-rate nan", "--learning-rate"),
        (sheet(), "--folds 99", "too few for 99 folds"),
        (sheet(), "--label-free --folds 3", "cannot be used with"),
        (sheet(), "--prior 0.3", "--label-free"),
    ] {
        let desk = sheet.desk();
        ensemble(&desk, &format!("{TRAIN} {flags}")).exits(2).says(cause);
        assert!(!desk.path("run").exists());
    }
}

#[test]
fn rows_without_scores_get_no_number() {
    let sheet = Sheet::new(60).set(&AGENTS, 1..2, "").set(&["error"], 1..2, "the text is empty");
    let desk = sheet.set(&["style"], 2..3, "").set(&["label"], 3..4, "").desk();
    ensemble(&desk, TRAIN).exits(0).says("blank scores: 2 of 59").says("no label: 1 of 60");
    assert_eq!(parts(&desk)[1..4], ["", "", ""]);
    ensemble(&desk, PREDICT).exits(1).says("2 of 60 rows have no verdict");
    let verdicts = desk.read("verdicts.csv");
    assert!(verdicts.contains("\na1,,,,fake,,the text is empty\na2,,,,real,,no score for style\n"));
    assert_ne!(desk.rows("verdicts.csv")[3]["verdict"], "");
    let evaluated = ensemble(&desk, "evaluate scores.csv --ensemble run --json").exits(1);
    assert_eq!(json(&evaluated.stdout)["rows"]["unscored"], 2);
}

#[test]
fn refuses_scores_of_another_maker() {
    let desk = trained(&Sheet::new(60), "");
    for field in ["model", "panel", "readout", "probes"] {
        desk.write("scores.csv", Sheet::new(4).fill(&[field], "other#x").csv());
        for command in [PREDICT, "evaluate scores.csv --ensemble run"] {
            ensemble(&desk, command).exits(2).says(&format!("{field} \"other#x\""));
        }
    }
    assert!(!desk.path("verdicts.csv").exists());
    desk.write("scores.csv", Sheet::new(4).fill(&["model"], "/moved/#1/small.gguf#m1").csv());
    ensemble(&desk, PREDICT).exits(0);
    desk.write("scores.csv", Sheet::new(4).only(&[&["id"], &AGENTS[..]].concat()).csv());
    ensemble(&desk, PREDICT).exits(0).says("cannot be checked");
    desk.write("scores.csv", Sheet::new(4).only(&["id", "style"]).csv());
    ensemble(&desk, PREDICT).exits(2).says("lack `sentiment`");
}

#[test]
fn an_output_never_replaces_an_input() {
    let desk = trained(&Sheet::new(60), "");
    let before = files(&desk, "run");
    for output in ["scores.csv", "run/ensemble.json"] {
        let command = format!("predict scores.csv --ensemble run -o {output}");
        ensemble(&desk, &command).exits(2).says("also an input");
    }
    ensemble(&desk, "train run/split.csv -o run").exits(2).says("also an input");
    ensemble(&desk, "train scores.csv -o scores.csv").exits(2).says("not a folder");
    ensemble(&desk, &format!("{TRAIN} --folds 99")).exits(2);
    assert!(files(&desk, "run") == before && desk.read("scores.csv") == Sheet::new(60).csv());
}

#[test]
fn the_folder_brings_the_users_own_panel_and_probes() {
    let desk = Desk::new();
    let mut sheet = Sheet::new(60);
    for (field, contents) in [("panel", "name = 'mine'"), ("probes", "{}")] {
        desk.write(field, contents);
        let fingerprint = newsjury_agents::fingerprint(contents.as_bytes());
        sheet = sheet.fill(&[field], &format!("{}#{fingerprint}", desk.path(field).display()));
    }
    desk.write("scores.csv", sheet.csv());
    ensemble(&desk, TRAIN).exits(0);
    assert_eq!(
        [desk.read("run/panel.toml"), desk.read("run/probes.json")],
        ["name = 'mine'", "{}"]
    );

    desk.write("panel.toml", "another panel");
    ensemble(&desk, "train scores.csv --label-free --prior 0.5 -o .")
        .exits(2)
        .says("would be overwritten");
    desk.write("panel", "name = 'edited'");
    fs::remove_file(desk.path("probes")).unwrap();
    ensemble(&desk, "train scores.csv --label-free --prior 0.5 -o new")
        .exits(0)
        .says("changed")
        .says("is gone");
    assert!(desk.path("new/ensemble.json").exists() && !desk.path("new/panel.toml").exists());
}

#[test]
fn users_text_stays_text() {
    let id = "=1+1<script>alert(1)</script>";
    let desk = trained(&Sheet::new(200).fill(&["id"], id).fill(&AGENTS[1..], "0.5"), "");
    let page = desk.read("run/report.html");
    assert!(page.contains("=1+1&lt;script&gt;alert(1)") && !page.contains("<script"));
    assert_eq!(page.matches("src=\"data:image/png").count(), 3);
    ensemble(&desk, PREDICT).exits(0);
    for table in ["verdicts.csv", "run/split.csv"] {
        assert_eq!(desk.rows(table)[0]["id"], format!("'{id}"));
    }
}

#[test]
fn format_1_still_loads_and_damage_is_named() {
    let stored = fs::read_to_string(project_file("ensemble/fixtures/network-1.json")).unwrap();
    // z = (1, -1); the units give 3 and 0; the logit is 2.5, and 2 once calibrated.
    let verdict = Ensemble::from_json(&stored).unwrap().judge(&[Some(0.75), Some(0.25)], None);
    assert_eq!(verdict.unwrap().probability, 0.880797);

    let desk = Sheet::new(4).desk();
    ensemble(&desk, PREDICT).exits(2).says("not a folder that holds ensemble.json");
    fs::create_dir(desk.path("run")).unwrap();
    for (contents, remedy) in [
        (stored.replace("\"format\": 1", "\"format\": 4"), "update newsjury"),
        (stored.replace("[[2.0, -1.0]", "[[2.0]"), "do not fit together"),
        (stored.replace("[[2.0,", "[[1e300,"), "`weights` holds 1e300"),
        (stored.replace("[0.25,", "[1e-300,"), "`deviations` holds 1e-300"),
        (stored.replace("\"slope\": 0.5", "\"slope\": -0.5"), "`slope` holds -0.5"),
        (stored[..200].to_owned(), "run `ensemble train` again"),
    ] {
        desk.write("run/ensemble.json", contents);
        ensemble(&desk, PREDICT).exits(2).says(remedy);
    }
}
