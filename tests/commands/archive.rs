//! `newsjury archive`, and its fact-checks in findings, triage and the desk.

use std::fs;

use serde_json::{Value, json};

use crate::mock_server::{MockServer, Response};
use crate::review_desk::eventually;
use crate::serve_document::Document;
use crate::support::{Desk, Run, project_file};

fn sample(name: &str) -> String {
    project_file(&format!("data/samples/{name}"))
}

fn archive(desk: &Desk, words: &[&str]) -> Run {
    desk.run(&[&["newsjury", "archive"], words].concat())
}

fn lines(run: Run) -> Vec<Value> {
    run.exits(0).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn posts_find_their_fact_check_and_asserting_a_refuted_claim_heads_every_queue() {
    let desk = Desk::new();
    archive(&desk, &["add", &sample("fact-checks.csv")]).exits(0).says("12 new");
    let found = lines(archive(&desk, &["search", &sample("posts.csv"), "--json"]));
    let matched = |row: &Value| {
        let all = row["matches"].as_array().unwrap();
        assert_eq!(all.len(), 5);
        Value::from_iter(all.iter().filter(|it| it["matched"] == true).map(|it| it["id"].clone()))
    };
    // The second is in Spanish, and the third is about a bridge that has a fact-check on its cost.
    let expected = json!([["pension-cut"], ["ballots-river"], []]);
    assert_eq!(Value::from_iter(found.iter().map(matched)), expected);

    let row = |name: &str| {
        let whole = fs::read_to_string(sample(&format!("{name}.txt"))).unwrap();
        let (title, text) = whole.split_once("\n\n").unwrap();
        let url = format!("https://news.example/{name}");
        json!({ "id": name, "title": title, "text": text, "url": url }).to_string() + "\n"
    };
    desk.write("queue.jsonl", ["debunk", "unreliable", "sober"].map(row).concat());
    let flags = desk.on_cues();
    let run = |words: &[&str]| desk.run(&[&["newsjury"], words, &flags[..2]].concat());
    let findings = lines(run(&["check", "queue.jsonl", "--json"]));
    let reason = |finding: &Value| finding["review_reasons"].to_string().contains("\"refuted\"");
    assert_eq!([reason(&findings[0]), reason(&findings[2])], [false, true]);
    let (debunk, sober) = (&findings[0]["matches"][0], &findings[2]["matches"][0]);
    assert_eq!(
        [&debunk["id"], &sober["id"], &sober["rating"]],
        ["pension-cut", "pension-cut", "False"]
    );
    assert_eq!(findings[2]["url"], "https://news.example/sober");

    run(&["triage", "queue.jsonl", "-o", "triage.csv"]).exits(0);
    let top = &desk.rows("triage.csv")[0];
    let cells = ["id", "veracity", "needs_fact_check", "match_stance"].map(|column| &top[column]);
    assert_eq!(cells, ["sober", "Fake", "Yes", "asserts"]);

    let server = desk.serve(&flags);
    server.upload("name=queue.jsonl", desk.read("queue.jsonl")).json(201);
    server.finish_queues();
    for query in ["order=highest", "order=review_first", "order=highest&at_least=0.999"] {
        assert_eq!(server.rows(query)[0]["url"], "https://news.example/sober", "{query}");
    }
    let page = server.get("/api/queues/1/rows");
    Document::of(&server).assert_describes("get", "/api/queues/{queue}/rows", &page);
    desk.write("results.csv", server.get("/api/queues/1/results.csv").text);
    assert_eq!(desk.rows("results.csv")[2]["match_url"], "https://checks.example/pension-cut");

    // The desk's rows are looked up again whenever it changes the archive.
    let cited = |publishers: Value| {
        let all = || server.rows("")[2]["finding"]["matches"].take();
        let now =
            || Value::from_iter(all().as_array().unwrap().iter().map(|it| it["publisher"].clone()));
        eventually("the matches", || (now() == publishers).then_some(()));
    };
    let origin = server.get("/api/archive").json(200)["origins"][0]["name"].take();
    let removal = format!("/api/archive?origin={}", origin.as_str().unwrap().replace(' ', "%20"));
    server.send("DELETE", &removal, &[], ()).json(200);
    cited(json!([]));
    let claim = sober["claim"].as_str().unwrap();
    let own = json!({ "claim": claim, "rating": "False", "publisher": "Us", "url": "https://us.example/1" });
    server.put("/api/rows/3/fact-check", &own).json(200);
    cited(json!(["Us"]));
    let found = server.post("/api/archive/search", &json!({ "text": claim })).json(200);
    assert_eq!(
        [&found["matches"][0]["ruling"], &found["matches"][0]["url"]],
        ["refuted", "https://us.example/1"]
    );

    let export = server.get("/api/fact-checks.json").json(200);
    assert_eq!(export[0]["itemReviewed"]["appearance"][0]["url"], "https://news.example/sober");
    server.send("DELETE", "/api/rows/3/fact-check", &[], ()).json(200);
    cited(json!([]));
    assert_eq!(server.get("/api/fact-checks.json").json(200), json!([]));
    let load = |file: String| server.send("POST", "/api/archive?name=theirs.json", &[], file);
    load("text\nRain\n".into()).refuses(400, "theirs.json");
    assert_eq!(load(export.to_string()).json(202)["total"], 1);
    cited(json!(["Us"]));
}

#[test]
fn feeds_pages_and_tables_are_added_listed_and_removed() {
    let desk = Desk::new();
    let review = |claim: &str, rating: &str| {
        let rating = json!({ "ratingValue": 5, "bestRating": 5, "alternateName": rating });
        json!({ "@type": "ClaimReview", "claimReviewed": claim, "reviewRating": rating })
    };
    let items = [review("Owls &amp; bats vote", "Falso"), review("<script>go()</script>", "True")];
    let feed = json!({ "dataFeedElement": [{ "item": items }] });
    let server = MockServer::start(move |_| Response::ok(&feed));
    let graph = json!({ "@graph": [review("Cats fly", "Not true")] });
    let script = format!("<script type=\"application/ld+json\">{graph}</script>");
    desk.write("page.html", format!("<!doctype html><html><head>{script}</head></html>"));
    desk.write("own.csv", "\u{feff}Claim;Verdict;Publisher\r\nRain is wet;Correct;Us\r\n");
    let own = |words: &[&str]| archive(&desk, &[words, &["--archive", "a/b.sqlite"]].concat());
    let address = format!("{}/feed.json?key=secret", server.url);
    let added =
        own(&["add", &address, "page.html", "own.csv"]).exits(0).says("no claim in words: 1");
    assert!(!added.stderr.contains("secret"));
    let listed = || {
        let brief = |it: Value| json!([it["claim"], it["rating"], it["ruling"]]);
        Value::from_iter(lines(own(&["list", "--json"])).into_iter().map(brief))
    };
    let [owls, cats] =
        [["Owls & bats vote", "Falso", "refuted"], ["Cats fly", "Not true", "refuted"]];
    assert_eq!(listed(), json!([owls, cats, ["Rain is wet", "Correct", "confirmed"]]));
    own(&["remove", "--from", &address]).exits(0);
    own(&["remove", "--publisher", "us"]).exits(0);
    own(&["remove", "no-such-id"]).exits(2).says("no fact-check fits");
    own(&["remove"]).exits(2);
    assert_eq!(listed(), json!([cats]));
}

#[test]
fn what_holds_no_fact_checks_or_is_no_archive_is_refused_with_the_cause() {
    let desk = Desk::new();
    for (name, contents, cause) in [
        ("a.csv", "headline,body\nOwls,Owls vote\n", "no column \"claim\""),
        ("a.txt", "Owls vote.\n\nThey do.", "no column \"claim\""),
        ("a.html", "<html><p>Owls vote.</p></html>", "holds no fact-check"),
        ("a.json", r#"[{"claimReviewed": "Owls vote"}, {"claimRev"#, "cut short"),
    ] {
        desk.write(name, contents);
        archive(&desk, &["add", name]).exits(2).says(cause);
    }
    archive(&desk, &["search", "a.txt"]).exits(2).says("there is no archive");
    let triage =
        |archive| desk.run(&["newsjury", "triage", "a.txt", "-o", "-", "--archive", archive]);
    triage("none.sqlite").exits(2).says("there is no archive");
    triage("a.csv").exits(2).says("no database");
    fs::copy(project_file("tests/formats/desk/desk.sqlite"), desk.path("desk.sqlite")).unwrap();
    triage("desk.sqlite").exits(2).says("another program's");
}

#[test]
fn a_stored_archive_is_searched_and_a_newer_one_refused() {
    let desk = Desk::new();
    fs::copy(project_file("tests/formats/archive.sqlite"), desk.path("a.sqlite")).unwrap();
    let search =
        || archive(&desk, &["search", &sample("posts.csv"), "--json", "--archive=a.sqlite"]);
    let best = |row: Value| json!([row["matches"][0]["id"], row["matches"][0]["matched"]]);
    let found = Vec::from_iter(lines(search()).into_iter().take(2).map(best));
    assert_eq!(found, [json!(["pension-cut", true]), json!(["ballots-river", true])]);
    let file = rusqlite::Connection::open(desk.path("a.sqlite")).unwrap();
    file.pragma_update(None, "user_version", 99).unwrap();
    search().exits(2).says("version 99");
}
