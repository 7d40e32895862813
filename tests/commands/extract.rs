//! `agents extract`: its file, its cache and its refusals.

use std::fs;

use crate::samples::{AGENTS, article, articles};
use crate::support::{Desk, project_file};

#[test]
fn every_row_is_kept_in_order_and_none_gets_an_invented_score() {
    let desk = Desk::new();
    let long = "The council met again. ".repeat(4400);
    let rows =
        [article("=1+1", "", "A short report."), article("b", "", " "), article("c", "", &long)];
    desk.write_articles("in.csv", &rows);
    let run = desk.extract("in.csv", &["--model", &desk.tiny_model(), "--keep", "title"]);
    run.exits(1).says("row 2 (id b) has no scores").says("1 long articles were cut");
    let rows = desk.rows("scores.csv");
    let column = |name: &str| rows.iter().map(|row| row[name].as_str()).collect::<Vec<_>>();
    assert_eq!(column("id"), ["'=1+1", "b", "c"]);
    assert_eq!(column("cut"), ["false", "false", "true"]);
    assert_eq!(column("error"), ["", "the text is empty", ""]);
    assert!(AGENTS.iter().all(|&agent| rows[1][agent].is_empty() && !rows[2][agent].is_empty()));
}

#[test]
fn the_cache_knows_what_a_reading_depends_on() {
    let desk = Desk::new();
    let model = desk.tiny_model();
    let mut rows = articles(3);
    desk.write_articles("in.csv", &rows);
    let extract =
        |flags: &[&str]| desk.extract("in.csv", &[&["--model", &model], flags].concat()).exits(0);
    extract(&[]).says("(0 from the cache");
    rows[0][0] = "another id".into();
    rows[1][1] = "Another headline".into();
    desk.write_articles("in.csv", &rows);
    extract(&[]).says("(2 from the cache");

    let news = fs::read_to_string(project_file("data/panels/news.toml")).unwrap();
    for (from, to, cached) in [
        ("# How", "# how", 3),
        ("How poorly", "How badly", 0),
        ("cues =", "max_tokens = 100\ncues =", 0),
    ] {
        assert!(news.contains(from));
        desk.write("panel.toml", news.replace(from, to));
        extract(&["--panel", "panel.toml"]).says(&format!("({cached} from the cache"));
    }
    let quantised = desk.path("tiny-qwen2").display().to_string();
    desk.extract("in.csv", &["--model", &quantised]).exits(0).says("(0 from the cache");
}

#[test]
fn the_cues_need_no_model_and_feed_the_ensemble() {
    let desk = Desk::new();
    desk.write_articles("in.csv", &articles(60));
    desk.extract("in.csv", &["--readout", "cues", "--model", "no/such-model"]).exits(0);
    assert!(!desk.rows("scores.csv")[0].contains_key("style"));
    let figures = desk
        .run(&["ensemble", "evaluate", "scores.csv", "--label-free", "--prior=0.5", "--json"])
        .exits(0)
        .stdout;
    let figures: serde_json::Value = serde_json::from_str(&figures).unwrap();
    // The two libraries name the cues separately: all seven must be recognised.
    assert_eq!(figures["features"].as_array().unwrap().len(), 7);
    assert!(figures["test"]["auc"].as_f64().unwrap() > 0.7);
}

#[test]
fn refusals_name_their_cause_and_write_nothing() {
    let desk = Desk::new();
    let model = desk.tiny_model();
    desk.write_articles("in.csv", &articles(2));
    desk.write("broken.json", "{\"format\": 1}");
    desk.write("newer.json", "{\"format\": 4}");
    desk.write("broken.gguf", "GGUF and no more");
    for (flags, cause) in [
        (&["--panel", "sport"][..], "built-in panel (news, "),
        (&["--probes", "broken.json"], "damaged"),
        (&["--probes", "newer.json"], "update newsjury"),
        (&["--probes", "news-smollm2-360m", "--model", &model], "other weights"),
        (&["--model", "broken.gguf"], "broken.gguf"),
    ] {
        desk.extract("in.csv", flags).exits(2).says(cause);
    }
    fs::create_dir_all(desk.path("cache")).unwrap();
    desk.write("cache/readings.sqlite", "not a database, but long enough to be taken for one");
    desk.extract("in.csv", &["--model", &model]).exits(2).says("If it is damaged, delete it");
    assert!(!desk.path("scores.csv").exists());
    desk.run(&["agents", "extract", "in.csv", "-o", "./in.csv"]).exits(2).says("also an input");
}
