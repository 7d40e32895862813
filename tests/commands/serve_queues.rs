//! `newsjury serve`: queues, marks, and what is made of them.

use std::fmt::Write;
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::mock_server::MockServer;
use crate::review_desk::{ReviewDesk, eventually};
use crate::samples::articles;
use crate::support::Desk;

const MODEL: [&str; 3] = ["--check-only", "--threads", "1"];

fn upload_samples(desk: &Desk, server: &ReviewDesk, count: usize) {
    desk.write_articles("in.csv", &articles(count));
    assert_eq!(server.upload("name=in.csv", desk.read("in.csv")).json(201)["rows"], count);
}

fn ids(rows: &[Value]) -> Vec<&str> {
    rows.iter().map(|row| row["id"].as_str().unwrap()).collect()
}

#[test]
fn corrections_survive_a_kill_and_train_the_next_desk() {
    let desk = Desk::new();
    let server = desk.serve(&MODEL);
    upload_samples(&desk, &server, 40);
    eventually("the first rows", || (server.queues()[0]["done"] != 0).then_some(()));
    // Against the samples' own labels, so that only retraining can bring these verdicts about.
    let right = |row: &[String; 4]| if row[3] == "fake" { "real" } else { "fake" };
    for (row, sample) in server.rows("").iter().zip(articles(40)) {
        server.mark(row, Some(right(&sample)), "=Ada").json(200);
    }
    drop(server);

    let server = desk.serve(&MODEL);
    server.finish_queues();
    let before = server.rows("");
    let printed = desk.run(&["newsjury", "check", "in.csv", "--json", "--no-evidence"]).findings();
    assert!(before.iter().map(|row| &row["finding"]).eq(&printed));
    let by_style = server.rows("agent=style&order=lowest&at_least=0.5");
    let style = |row: &Value| row["finding"]["scores"]["style"].as_f64().unwrap();
    assert!(!by_style.is_empty() && by_style.iter().map(style).is_sorted());
    assert_eq!(by_style.len(), before.iter().filter(|row| style(row) >= 0.5).count());
    let fakes = server.rows("verdict=FAKE");
    assert!(
        !fakes.is_empty()
            && before.iter().filter(|row| row["finding"]["verdict"] == "fake").eq(&fakes)
    );

    let tiny = desk.tiny_model();
    for name in ["corrections.csv", "corrections.jsonl"] {
        desk.write(name, server.get(&format!("/api/{name}")).text);
        desk.run(&["ensemble", "train", name, "-o", "run"]).exits(0);
        desk.run(&[
            "agents",
            "fit",
            name,
            "--layers",
            "2",
            "--contrast-weight",
            "0",
            "--model",
            &tiny,
            "-o",
            "probes.json",
        ])
        .exits(0);
    }
    let first = &desk.rows("corrections.csv")[0];
    assert_eq!([&first["reviewer"], &first["text"]], ["'=Ada", &articles(1)[0][2]]);
    assert_eq!(first["reviewed_at"], before[0]["mark"]["reviewed_at"]);
    drop(server);

    let server = desk.serve(&[&MODEL[..], &["--ensemble", "run"]].concat());
    server.finish_queues();
    let agreeing = |rows: &[Value]| {
        rows.iter().filter(|row| row["finding"]["verdict"] == row["mark"]["label"]).count()
    };
    assert!(agreeing(&before) <= 8 && agreeing(&server.rows("")) >= 32);
}

#[test]
fn a_check_does_not_wait_for_a_queue() {
    // However fast the machine, the queue would take many minutes.
    let model = MockServer::start(|request| {
        if request.article().is_some() {
            thread::sleep(Duration::from_millis(100));
        }
        request.answer()
    });
    let desk = Desk::new();
    let server = desk.serve(&["--endpoint", &model.url, "--check-only"]);
    desk.write_numbered(5_000);
    server.upload("name=in.csv", desk.read("in.csv")).json(201);
    eventually("the first rows", || (server.queues()[0]["done"] != 0).then_some(()));
    server.post("/api/check", &json!({ "text": "The council met on Monday." })).json(200);
    assert_ne!(server.queues()[0]["done"], 5_000);
}

#[test]
fn ten_thousand_rows_are_sorted_filtered_and_downloaded() {
    let desk = Desk::new();
    let server = desk.serve(&desk.on_cues());
    let mut file = String::from("ID;Headline;Body\n=1+1;-5% off_;\n");
    let rant =
        "WAKE UP!!! You must SHARE this now, before they delete it and we lose it all! ".repeat(4);
    writeln!(file, "long;Alarm;{rant}").unwrap();
    let calm =
        "The council said that the bridge would open in May, after a year of repairs. ".repeat(8);
    writeln!(file, "calm;Bridge;{calm}").unwrap();
    for row in 4..=10_000 {
        writeln!(file, "r{row};Item {row};You must see this{}", "!".repeat(row % 7)).unwrap();
    }
    let added = server.upload("name=..%2Fbig.csv", file).json(201);
    assert!(added["notices"].to_string().contains("an empty text"), "{added}");
    server.finish_queues();
    let queue = &server.queues()[0];
    assert_eq!(
        [&queue["name"], &queue["rows"], &queue["failed"]],
        [&json!("big.csv"), &json!(10_000), &json!(1)]
    );

    assert_eq!(ids(&server.rows("offset=9998")), ["r9999", "r10000"]);
    assert_eq!(ids(&server.rows("search=ITEM%20777&limit=3")), ["r777", "r7770", "r7771"]);
    assert_eq!(ids(&server.rows("search=%25")), ["=1+1"]);
    assert!(server.rows("search='%20OR%201=1--").is_empty());
    let risk = |order: &str| {
        server.rows(&format!("order={order}"))[0]["finding"]["probability"].as_f64().unwrap()
    };
    assert!(risk("lowest") < risk("highest"));
    assert_eq!(
        ids(&server.rows("order=lowest&limit=3")),
        ["calm", "long", "=1+1"],
        "no risk is no low risk"
    );
    let total =
        |query| server.get(&format!("/api/queues/1/rows?{query}")).json(200)["total"].take();
    assert_eq!(
        ["needs_review=false", "needs_review=true"].map(total),
        [2, 9_998],
        "all others are too short"
    );
    assert_eq!(ids(&server.rows("order=review_first&offset=9998")), ["long", "calm"]);
    for (query, words) in
        [("agent=tone", "must be one of"), ("order=up", "highest"), ("limit=501", "at most")]
    {
        server.get(&format!("/api/queues/1/rows?{query}")).refuses(400, words);
    }

    desk.write("results.csv", server.get("/api/queues/1/results.csv").text);
    let results = desk.rows("results.csv");
    assert_eq!(results.len(), 10_000);
    let cells = ["id", "opening", "probability"].map(|column| &results[0][column]);
    assert_eq!(cells, ["'=1+1", "'-5% off_", ""]);
    assert!(results[0]["error"].contains("empty"));
}

#[test]
fn a_mark_can_be_changed_or_cleared_and_outlives_its_queue() {
    let desk = Desk::new();
    let server = desk.serve(&desk.on_cues());
    upload_samples(&desk, &server, 3);
    let rows = server.rows("");
    server.mark(&rows[0], Some("satire"), "Ada").refuses(400, "real, fake");
    server.mark(&rows[0], Some("real"), " ").refuses(400, "name");
    server.mark(&json!({ "row": 99 }), Some("real"), "Ada").refuses(404, "row");
    server.send("PUT", "/api/rows/1/mark", &[], r#"{"reviewer": "Ada"}"#).refuses(400, "label");
    for (row, label, reviewer) in [
        (0, Some("real"), "Ada"),
        (0, Some("FAKE"), "Ben"),
        (1, Some("real"), "Ada"),
        (1, None, "Ada"),
    ] {
        server.mark(&rows[row], label, reviewer).json(200);
    }
    assert_eq!(ids(&server.rows("marked=false")), ids(&rows[1..]));

    assert_eq!(server.send("DELETE", "/api/queues/1", &[], ()).json(200)["rows_kept"], 1);
    let left = server.rows("");
    assert_eq!(ids(&left), ids(&rows[..1]));
    assert_eq!([&left[0]["mark"]["label"], &left[0]["mark"]["reviewer"]], ["fake", "Ben"]);
    server.mark(&left[0], None, "Ben").json(200);
    server.send("DELETE", "/api/queues/1", &[], ()).json(200);
    assert!(server.queues().is_empty());

    let paste = |text| server.post("/api/rows", &json!({ "text": text })).json(200)["id"].clone();
    assert_eq!(["One.", "Two.", "One."].map(paste), ["pasted:1", "pasted:2", "pasted:1"]);
}

#[test]
fn a_file_that_cannot_be_read_adds_nothing_and_says_why() {
    let desk = Desk::new();
    let server = desk.serve(&desk.on_cues());
    let problem = server.upload("name=cut.csv", "id,text\n1,Whole\n2,\"Half an").json(400);
    assert!(problem["error"].as_str().unwrap().starts_with("cut.csv: line 3"), "{problem}");
    let latin = b"key,prose\n1,Caf\xe9 opens\n".as_slice();
    server.upload("name=a.csv&text_column=prose", latin).refuses(400, "--encoding");
    server.upload("name=a.csv&encoding=latin1", latin).refuses(400, "--text-column");
    server.upload("name=..", "text\nRain\n").refuses(400, "name");
    server
        .upload("name=a.csv", format!("text\n{}", "Rain\n".repeat(100_001)))
        .refuses(413, "100000 rows");
    assert!(server.queues().is_empty());
    server.upload("name=a.csv&text_column=prose&encoding=latin1", latin).json(201);
    assert_eq!(server.rows("")[0]["opening"], "Café opens");
}

#[test]
fn desks_that_start_at_once_share_one_new_database() {
    let desk = Desk::new();
    let flags = desk.on_cues();
    let servers = thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| desk.serve(&flags))).map(|start| start.join().unwrap())
    });
    upload_samples(&desk, &servers[0], 1);
    assert!(servers.iter().all(|server| server.queues().len() == 1));
}

#[test]
fn a_database_that_is_not_ours_to_read_is_left_alone() {
    let desk = Desk::new();
    drop(desk.serve(&desk.on_cues()));
    let make = |name: &str, sql: &str| {
        rusqlite::Connection::open(desk.path(name)).unwrap().execute_batch(sql).unwrap()
    };
    make("desk.sqlite", "PRAGMA user_version = 99");
    make("other.sqlite", "CREATE TABLE notes (note)");
    for (name, words) in [
        ("desk.sqlite", "upgrade newsjury"),
        ("other.sqlite", "another program's"),
        ("cues.csv", "restore a copy"),
    ] {
        let before = fs::read(desk.path(name)).unwrap();
        desk.run(&["newsjury", "serve", "--port", "0", "--database", name]).exits(2).says(words);
        assert_eq!(fs::read(desk.path(name)).unwrap(), before);
    }
}
