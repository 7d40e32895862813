//! The desk's stored databases, in each of their versions.

use std::fs;

use serde_json::{Value, json};

use crate::formats::{TWO, assert_alike, assert_keeps, rows, sample, text, tiny_model};
use crate::review_desk::PASSWORD;
use crate::support::{Desk, project_file};

/// It opens nothing but the sample.
const TOKEN: &str = "nj_50050e6a3935d7a42503f5f525ee88b840a995e7eb4049fdd60a656bde2e04fb";

#[test]
fn a_stored_desk_shows_its_queues_findings_and_marks() {
    let desk = Desk::new();
    fs::copy(sample("desk/desk.sqlite"), desk.path("desk.sqlite")).unwrap();
    let (model, ensemble) = (tiny_model(&desk), sample(TWO.0));
    let server = desk.serve(&["--ensemble", &ensemble, "--model", &model, "--check-only"]);
    server.finish_queues();
    let then: Value = serde_json::from_str(&text("desk/answers.json")).unwrap();
    for (path, then) in then.as_object().unwrap() {
        assert_keeps(&server.get(path).json(200), then, path, Value::eq);
    }
    desk.write("corrections.csv", server.get("/api/corrections.csv").text);
    let then = rows("desk/corrections.csv");
    let sources = ["model", "panel", "probes", "format"];
    let columns = then[0].keys().map(String::as_str).filter(|column| !sources.contains(column));
    assert_alike(&desk.rows("corrections.csv"), &then, &Vec::from_iter(columns), 0.0);

    let cache = rusqlite::Connection::open(desk.path("cache/readings.sqlite")).unwrap();
    let read_anew = cache.query_row("SELECT count(*) FROM states", [], |row| row.get(0));
    assert_eq!(read_anew, Ok(0), "the findings must be the stored ones");
}

#[test]
fn a_stored_desk_keeps_its_queues_prior() {
    let desk = Desk::new();
    fs::copy(sample("desk/with-prior.sqlite"), desk.path("desk.sqlite")).unwrap();
    let server = desk.serve(&desk.on_cues());
    server.finish_queues();
    let (queue, rows) = (&server.queues()[0], server.rows(""));
    assert_eq!((queue["prior"].as_f64(), rows.len()), (Some(0.1), 2));
    assert_eq!(rows[0]["mark"]["label"], "fake");
}

#[test]
fn a_stored_desk_keeps_where_its_articles_appeared() {
    let desk = Desk::new();
    fs::copy(sample("desk/with-links.sqlite"), desk.path("desk.sqlite")).unwrap();
    let server = desk.serve(&desk.on_cues());
    server.finish_queues();
    let row = &server.rows("")[0];
    for shown in [row, &row["finding"]] {
        let from = ["url", "source", "date"].map(|key| &shown[key]);
        assert_eq!(from, ["https://news.example/bridge", "Example News", "2025-03-01"]);
    }
}

#[test]
fn a_stored_desk_keeps_its_accounts_stories_watches_and_work() {
    let desk = Desk::new();
    fs::copy(sample("desk/with-team.sqlite"), desk.path("desk.sqlite")).unwrap();
    let server = desk.serve(&desk.on_cues());
    server.post("/api/login", &json!({ "name": "Ada", "password": PASSWORD })).json(200);
    let me = server.send("GET", "/api/me", &[("authorization", &format!("Bearer {TOKEN}"))], ());
    assert_eq!(me.json(200)["name"], "Ada");
    assert_eq!(server.queues()[0]["watch"]["address"], "http://127.0.0.1:9/feed");
    let row = server.get("/api/rows/1").json(200);
    let work = [&row["mark"]["note"], &row["fact_check"]["reviewRating"]["alternateName"]];
    assert_eq!(work, ["No such test.", "False"]);
    assert_eq!(server.rows("")[1]["assignee"], "Ada");

    // A rewrite can find the story only by its stored gist.
    let night = fs::read(project_file("data/samples/overnight.csv")).unwrap();
    server.upload("name=night.csv", night).json(201);
    server.finish_queues();
    assert_eq!(server.list("search=n08")[0]["story"]["id"], row["story"]["id"]);
}
