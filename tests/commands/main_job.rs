//! The whole path on the real default model.

use serde_json::Value;

use crate::samples::{AGENTS, article, articles, sample_lines, scores};
use crate::support::{Desk, project_file};

#[test]
fn articles_become_scores_an_ensemble_and_verdicts() {
    let desk = Desk::new();
    desk.write_articles("in.csv", &articles(40));
    desk.extract("in.csv", &[]).exits(0).says("0 from the cache");
    let first = desk.read("scores.csv");
    assert!(first.starts_with("id,label,style,sentiment,vocabulary,coherence,cue_exclamations,"));
    desk.extract("in.csv", &[]).exits(0).says("40 from the cache, 0 tokens");
    assert_eq!(desk.read("scores.csv"), first);

    desk.run(&["ensemble", "train", "scores.csv", "-o", "run"]).exits(0);
    let metrics: Value = serde_json::from_str(&desk.read("run/metrics.json")).unwrap();
    assert!(metrics["test"]["auc"].as_f64().unwrap() >= 0.85, "{metrics}");
    assert!(desk.path("run/roc_curve.png").is_file() && desk.path("run/probes.json").is_file());

    desk.run(&["ensemble", "predict", "scores.csv", "--ensemble", "run", "-o", "verdicts.csv"])
        .exits(0);
    let check = ["newsjury", "check", "in.csv", "--json", "--no-evidence"];
    let own = desk.run(&[&check[..], &["--ensemble", "run"]].concat()).exits(0).findings();
    let predicted = desk.rows("verdicts.csv");
    assert_eq!(own.len(), predicted.len());
    for (finding, row) in own.iter().zip(&predicted) {
        assert_eq!(finding["probability"].as_f64(), row["probability"].parse().ok());
    }
    desk.write_articles("es.csv", &sample_lines("other-languages")[..1]);
    desk.extract("es.csv", &[]).exits(0);
    desk.run(&["ensemble", "predict", "scores.csv", "--ensemble", "run", "-o", "es-verdicts.csv"])
        .exits(0);
    let spanish = desk.rows("es-verdicts.csv").remove(0);
    assert!(spanish["verdict"].is_empty() && spanish["note"].contains("its language"));

    let shipped = desk.run(&check).exits(0).findings();
    let count = |label: &str, verdict: &str| {
        let rows = shipped.iter().zip(&predicted);
        rows.filter(|(found, row)| row["label"] == label && found["verdict"] == verdict).count()
    };
    // The threshold is set to accuse few sound reports.
    assert!(
        count("real", "fake") == 0 && count("real", "real") >= 20 && count("fake", "fake") >= 8
    );
}

#[test]
fn scores_depend_on_no_neighbour_thread_count_or_agency_tag() {
    let (desk, mut rows) = (Desk::new(), articles(4));
    desk.write_articles("in.csv", &rows);
    desk.extract("in.csv", &["--threads", "2"]).exits(0);
    let together: Vec<_> = desk.rows("scores.csv").iter().map(scores).collect();

    rows.reverse();
    rows.iter_mut().for_each(|row| row[2].insert_str(0, "PORT ELLIN (Northgate Wire) - "));
    for (count, threads) in [(4, "1"), (1, "2")] {
        desk.empty_cache();
        desk.write_articles("in.csv", &rows[..count]);
        desk.extract("in.csv", &["--threads", threads]).exits(0).says("0 from the cache");
        let apart: Vec<_> = desk.rows("scores.csv").iter().rev().map(scores).collect();
        assert_eq!(apart, together[4 - count..]);
    }
}

#[test]
fn each_agent_answers_to_its_own_dimension() {
    let desk = Desk::new();
    let stories = project_file("data/contrast/news-held-out.jsonl");
    desk.extract(&stories, &["--keep", "dimension", "--limit", "20"]).exits(0);
    let mut own_rose_most = 0;
    for story in desk.rows("scores.csv").chunks(5) {
        let of =
            |dimension| scores(story.iter().find(|row| row["dimension"] == dimension).unwrap());
        for (agent, name) in AGENTS.into_iter().enumerate() {
            let rise = |other: usize| of(name)[other] - of("base")[other];
            own_rose_most += usize::from((0..4).all(|other| rise(other) <= rise(agent)));
        }
    }
    assert!(own_rose_most >= 13, "{own_rose_most} of 16");
}

#[test]
fn the_multilingual_model_ranks_articles_in_other_languages() {
    let desk = Desk::new();
    let foreign = project_file("data/samples/other-languages.jsonl");
    let found = desk
        .run(&["newsjury", "check", &foreign, "--json", "--model", "multilingual"])
        .exits(0)
        .findings();
    // Spanish and German, each a reliable article and then an unreliable one.
    for pair in found[..4].chunks(2) {
        assert!(
            pair[0]["probability"].as_f64().unwrap() < pair[1]["probability"].as_f64().unwrap(),
            "{pair:?}"
        );
        assert!(!pair[0]["review_reasons"].to_string().contains("language"), "{pair:?}");
    }
    // Far more than the encoder's one micro-batch.
    desk.write_articles("long.csv", &[article("long", "", &"Die Brücke bleibt zu. ".repeat(900))]);
    desk.extract("long.csv", &["--model", "multilingual"]).exits(0);
    assert_eq!(desk.rows("scores.csv")[0]["cut"], "false");
    desk.extract("long.csv", &["--model", "multilingual", "--classic"])
        .exits(2)
        .says("an encoder cannot answer");
}
