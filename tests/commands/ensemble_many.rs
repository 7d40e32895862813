//! The `ensemble` command with more than two labels.

use newsjury_ensemble::Ensemble;

use crate::ensemble_support::{Sheet, TOPICS, ensemble, json, number, probability};
use crate::support::{Desk, Row};

const NETWORK: &str = include_str!("../../ensemble/fixtures/network-2.json");
const LABEL_FREE: &str = include_str!("../../ensemble/fixtures/label-free-2.json");

fn right(verdicts: &[Row]) -> usize {
    verdicts.iter().filter(|row| row["verdict"] == row["label"]).count()
}

#[test]
fn train_predict_evaluate_and_the_library_agree() {
    let mut sheet = Sheet::topics(100);
    let desk = sheet.desk();
    let printed =
        ensemble(&desk, "train scores.csv --folds 2 --patience 2 --balance language -o run")
            .exits(0);
    for words in ["likeliest of 4", "macro AUC", "3. true_crime", "in 2 folds"] {
        assert!(printed.stdout.contains(words), "{}", printed.stdout);
    }
    let metrics = json(&desk.read("run/metrics.json"));
    assert_eq!(metrics.get("threshold"), Some(&serde_json::Value::Null));
    for figure in ["accuracy", "precision", "recall", "f1", "auc"] {
        assert!(number(&metrics["test"][figure]) > 0.8, "{figure}");
        assert!(number(&metrics["cross_validation"]["mean"]["label_free"][figure]) > 0.8);
    }
    let per_label = metrics["test"]["per_label"].as_array().unwrap();
    assert!(per_label.iter().zip(TOPICS).all(|(of, name)| of["label"] == name && of["rows"] == 5));
    assert_eq!(desk.read("run/report.html").matches("src=\"data:image/png").count(), 3);

    ensemble(&desk, "predict scores.csv --ensemble run -o verdicts.csv").exits(0);
    assert!(desk.read("verdicts.csv").starts_with("id,verdict,probability,confidence,"));
    let library = Ensemble::load(desk.path("run")).unwrap();
    for (row, verdict) in sheet.rows.iter().zip(desk.rows("verdicts.csv")) {
        let judged = library.judge(&TOPICS.map(|agent| row[agent].parse().ok()), None).unwrap();
        let listed = TOPICS.map(|t| verdict[&format!("probability_{t}")].parse::<f64>().unwrap());
        assert_eq!((&judged.label, &judged.probabilities[..]), (&verdict["verdict"], &listed[..]));
        assert_eq!(listed.into_iter().fold(0.0, f64::max), probability(&verdict));
        assert_eq!(verdict["probability"], verdict["confidence"]);
    }

    let mut parts = desk.rows("run/split.csv").into_iter();
    sheet.rows.retain(|_| parts.next().unwrap()["part"] == "test");
    desk.write("test.csv", sheet.csv().replace(",true_crime,0", ",True Crime,0"));
    let evaluated = ensemble(&desk, "evaluate test.csv --ensemble run --json").exits(0);
    assert_eq!(json(&evaluated.stdout)["test"], metrics["test"]);
    ensemble(&desk, "predict test.csv --ensemble run --run-id a -o -").exits(2).says("4 labels");
}

#[test]
fn three_rows_of_each_label_train_even_with_a_constant_agent() {
    let desk = Sheet::topics(12).fill(&["religion"], "0.5").desk();
    let run = ensemble(&desk, "train scores.csv --test-share 0 -o run").exits(0);
    run.says("are rough").says("`religion` is constant");
}

#[test]
fn says_why_it_cannot_train() {
    let sheet = || Sheet::topics(40);
    let digits = || sheet().edit(&["label"], |row, _| Some((row % 4).to_string()));
    let too_many: Vec<_> = (0..33).map(|label| format!("l{label}")).collect();
    for (sheet, flags, cause) in [
        (sheet().fill(&["label"], "science"), "", "only one class"),
        (Sheet::topics(11), "", "3 true_crime and 2 religion rows"),
        (sheet().fill(&TOPICS, "0.1"), "", "constant"),
        (sheet().set(&["business"], 6..7, "NaN"), "", "`business` is \"NaN\""),
        (sheet().fill(&["labels"], &too_many.join("|")), "", "limit of 32"),
        (sheet().fill(&["labels"], "a-b|c|a_b"), "", "repeated"),
        (digits(), "", "--labels"),
        (digits(), "--labels 0,1", "one for each label"),
        (sheet(), "--labels business,science,true_crime,religion", "swap"),
        (sheet(), "--threshold f1", "for two labels"),
        (sheet(), "--folds 11", "at least 11 different texts"),
        (sheet(), "--label-free --prior 0.5", "for two labels"),
        (sheet(), "--label-free --features both", "leave out --features"),
        (sheet().fill(&["religion"], ""), "--label-free", "none for \"religion\""),
        (sheet(), "--label-free --per language", "--prior 0.250"),
        (sheet().fill(&TOPICS, "0.1"), "--label-free --prior 0.25", "constant"),
        (Sheet::topics(4), "--label-free --prior 0.25", "at least 5"),
    ] {
        let desk = sheet.desk();
        ensemble(&desk, &format!("train scores.csv -o run {flags}")).exits(2).says(cause);
        assert!(!desk.path("run").exists());
    }
}

#[test]
fn without_labels_an_agent_that_scores_all_rows_high_gains_nothing() {
    let predict = |sheet: Sheet| {
        let desk = sheet.desk();
        ensemble(&desk, "train scores.csv --label-free --prior 0.25 --per language -o run")
            .exits(0)
            .says("not calibrated");
        ensemble(&desk, "predict scores.csv --ensemble run -o verdicts.csv").exits(1);
        desk.rows("verdicts.csv")
    };
    let sheet = Sheet::topics(100).set(&["business"], 0..1, "").set(&["language"], 99..100, "ro");
    let plain = predict(sheet.clone());
    assert!(right(&plain) > 85 && plain[99]["note"].contains("share its language"));
    assert_eq!(
        [&plain[0]["error"], &plain[0]["probability_science"]],
        ["no score for business", ""]
    );
    let eager = |_, old: &str| Some((0.9 + old.parse::<f64>().unwrap() / 10.0).to_string());
    let columns =
        ["id", "label", "religion", "true_crime", "business", "science", "language", "labels"];
    assert_eq!(right(&predict(sheet.edit(&["science"], eager).only(&columns))), right(&plain));
}

#[test]
fn without_a_prior_a_row_is_judged_alike_among_any_others() {
    let predict = |sheet: &Sheet| {
        let desk = sheet.desk();
        ensemble(&desk, "predict scores.csv --label-free -o verdicts.csv").exits(0);
        desk.rows("verdicts.csv")
    };
    let mut sheet = Sheet::topics(200);
    let in_a_mix: Vec<_> = predict(&sheet).into_iter().step_by(4).collect();
    sheet.rows.retain(|row| row["label"] == "science");
    assert_eq!(predict(&sheet), in_a_mix);
    assert_eq!(predict(&sheet.part(0..1)), in_a_mix[..1]);
    assert!(right(&in_a_mix) >= 45);
}

#[test]
fn format_2_still_loads_and_damage_is_named() {
    // The network's logits are (2, 0, 4) at a temperature of 2, and the agents' z are (1, 0, 2).
    let [network, label_free] =
        [NETWORK, LABEL_FREE].map(|json| Ensemble::from_json(json).unwrap());
    for verdict in [
        network.judge(&[Some(0.75), Some(0.25)], None).unwrap(),
        label_free.judge(&[Some(0.5); 3], Some("en")).unwrap(),
    ] {
        assert_eq!(verdict.probabilities, [0.244728, 0.090031, 0.665241]);
        assert_eq!((&verdict.label[..], verdict.probability), ("true_crime", 0.665241));
    }
    assert_eq!(label_free.judge(&[Some(0.5); 3], Some("ro")).unwrap().label, "science");

    let desk = Desk::new();
    for damaged in [
        NETWORK.replace(", \"true_crime\"", ""),
        NETWORK.replace("[-1.0, 0.0, 1.0]", "[-1.0, 0.0]"),
        NETWORK.replace("\"temperature\": 2.0", "\"temperature\": 0"),
        NETWORK.replace("temperature", "slope"),
        NETWORK.replace("null", "0.5"),
        LABEL_FREE.replace(", \"true_crime\"", ""),
        LABEL_FREE.replace("{\"lower_quartile\": 0.5, \"deviation\": 0.125},", ""),
    ] {
        desk.write("ensemble.json", damaged);
        let run = ensemble(&desk, "predict scores.csv --ensemble . -o -").exits(2);
        run.says("is damaged").says("run `ensemble train` again");
    }
}
