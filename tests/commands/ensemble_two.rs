//! What panels of two labels other than news ask of `ensemble`: thresholds and CheckThat! runs.

use crate::ensemble_support::{AGENTS, Sheet, WORD_LIST_CUES, ensemble, json, number};

fn no_or_yes(rows: usize) -> Sheet {
    Sheet::new(rows).relabel(["No", "Yes"]).fill(&["labels"], "no|yes")
}

#[test]
fn a_stated_false_positive_rate_holds_on_the_validation_rows() {
    let desk = no_or_yes(200).only(&["id", "label", "style", "labels"]).desk();
    let accused = |rule: &str| {
        let train = format!("train scores.csv --validation-share 0.5 --threshold {rule} -o run");
        assert!(ensemble(&desk, &train).exits(0).stdout.contains("detection at 1% FPR"));
        ensemble(&desk, "predict scores.csv --ensemble run -o verdicts.csv").exits(0);
        let rows = desk.rows("verdicts.csv").into_iter().zip(desk.rows("run/split.csv"));
        let rows =
            rows.filter(|(row, split)| split["part"] == "validation" && row["label"] == "No");
        rows.filter(|(row, _)| row["verdict"] == "yes").count()
    };
    let (by_f1, by_rate) = (accused("f1"), accused("fpr=5%"));
    assert!(by_rate <= 2 && by_f1 > 2, "{by_f1} and {by_rate} of 40");
    let metrics = json(&desk.read("run/metrics.json"));
    assert_eq!(metrics["settings"]["threshold"], "fpr=0.05");
    assert!(number(&metrics["test"]["detection_at_5_percent"]) > 0.0);

    let train = |rule| {
        ensemble(&desk, &format!("train scores.csv --test-share 0 --threshold {rule} -o run"))
    };
    train("fpr=0.01").exits(0).says("20 no validation rows cannot show");
    train("fpr=5").exits(2).says("fpr=0.05");
    train("0.7").exits(2).says("youden, f1 and fpr=RATE");
}

#[test]
fn a_run_keeps_ids_as_they_came_and_guesses_nothing() {
    let ids = ["1254745849286004736", "007", "'@tweet", "'quoted", "1.25475E+18"];
    let sheet = no_or_yes(40).edit(&["id"], |row, _| ids.get(row).map(|&id| id.to_owned()));
    let desk = sheet.set(&AGENTS, 39..40, "").desk();
    let predict =
        |flags| ensemble(&desk, &format!("predict scores.csv --label-free --prior 0.5 {flags}"));
    predict("-o verdicts.csv").exits(1);
    predict("--run-id team-1 -o run.tsv").exits(1).says("\"a39\": no score").says("looks rounded");
    let mut expected = "id\tclass_label\trun_id\n".to_owned();
    for row in &desk.rows("verdicts.csv")[..39] {
        let answer = if row["verdict"] == "yes" { "Yes" } else { "No" };
        expected += &format!("{}\t{answer}\tteam-1\n", row["id"].replace("'@", "@"));
    }
    assert_eq!(desk.read("run.tsv"), expected);
    assert!(ids[..2].iter().all(|id| expected.contains(&format!("\n{id}\t"))));
    predict("--run-id =1+1 -o other.tsv").exits(2).says("--run-id takes");
    assert!(!desk.path("other.tsv").exists());
}

#[test]
fn without_labels_another_panel_sums_its_agents_and_not_the_cues_of_news() {
    let sheet = no_or_yes(100).fill(&WORD_LIST_CUES, "");
    let evaluate = |sheet: &Sheet, flags| {
        ensemble(
            &sheet.desk(),
            &format!("evaluate scores.csv --label-free --prior 0.5 --json {flags}"),
        )
    };
    let run = evaluate(&sheet, "").exits(0);
    assert!(number(&json(&run.stdout)["test"]["auc"]) > 0.9 && !run.stderr.contains("cue_"));
    let cues = sheet.without_model();
    evaluate(&cues, "").exits(2).says("--features cues");
    evaluate(&cues, "--features cues").exits(0);
    evaluate(&Sheet::new(100).fill(&WORD_LIST_CUES, "").without_model(), "").exits(0);
}
