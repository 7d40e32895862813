//! All of an article is read, and nothing but its words decides. These run on the real default model.

use std::fs;

use serde_json::Value;

use crate::samples::{AGENTS, article, articles};
use crate::support::{Desk, project_file};

const FACT_CHECKS: [[&str; 2]; 2] = [
    [
        "Bus passes do not contain tracking chips",
        "\"WAKE UP! They have put a spy chip in every bus pass and they are watching your every \
         step!\" says a message that was forwarded widely this week. It offers no evidence, and it \
         is wrong. The transport authority said that the pass has no battery and can be read only \
         from a few centimetres away. An engineer at the technical college, who took one apart for \
         us, confirmed that.",
    ],
    [
        "Mayor rejects councillor's remarks on flood money",
        "The mayor on Tuesday rejected a councillor's charge that flood relief had been stolen. \
         \"These crooks and traitors are robbing you blind, and their lapdog press is covering it \
         up!\" the councillor wrote in a post on Sunday. The regional auditor said in a statement \
         that all 212 payments had been accounted for. The councillor did not respond to a request \
         for comment.",
    ],
];

fn sample(name: &str) -> [String; 4] {
    let text = fs::read_to_string(project_file(&format!("data/samples/{name}.txt"))).unwrap();
    let (title, text) = text.split_once("\n\n").unwrap();
    article(name, title, text.trim())
}

/// Some 100 words for each report.
fn sober(reports: usize) -> String {
    let sound = articles(60).into_iter().filter(|row| row[3] == "real");
    Vec::from_iter(sound.take(reports).map(|[_, _, text, _]| text)).join(" ")
}

fn check(desk: &Desk, rows: &[[String; 4]], flags: &[&str]) -> Vec<Value> {
    desk.write_articles("in.csv", rows);
    desk.run(&[&["newsjury", "check", "in.csv", "--json"], flags].concat()).exits(0).findings()
}

#[test]
fn a_hoax_behind_a_sober_opening_is_found_and_length_alone_is_no_risk() {
    let (desk, opening, hoax) = (Desk::new(), sober(3), &sample("unreliable")[2]);
    let rows =
        [article("long", "", &sober(16)), article("hidden", "", &format!("{opening} {hoax}"))];
    let [long, hidden] = &check(&desk, &rows, &[])[..] else { panic!() };
    assert!(long["verdict"] == "real" && long["cut"] == false, "{long}");
    assert!(hidden["verdict"] == "fake" && hidden["cut"] == false, "{hidden}");
    let start = |span: &Value| span["start"].as_u64().unwrap() as usize;
    let border = opening.chars().count();
    assert!(AGENTS.iter().all(|agent| start(&hidden["evidence"][agent][0]) > border), "{hidden}");
    // It may take in a sentence that shares the hoax's window.
    assert!(start(&hidden["worst_passage"]).abs_diff(border) < 200, "{hidden}");
    let shown = desk.run(&["newsjury", "check", "in.csv"]).exits(0).stdout;
    assert!(shown.contains("a passage that stands out"), "{shown}");

    // The evidence outlasts the states.
    let cache = rusqlite::Connection::open(desk.path("cache/readings.sqlite")).unwrap();
    assert!(cache.execute("DELETE FROM states", []).unwrap() > 2);
    assert_eq!(check(&desk, &rows, &[])[1], *hidden);
    assert_eq!(cache.execute("DELETE FROM states", []), Ok(0));
}

#[test]
fn case_and_markup_move_no_score_and_a_missing_headline_no_verdict() {
    let desk = Desk::new();
    for [id, title, text, _] in ["reliable", "unreliable"].map(sample) {
        let html = format!("<p>{}</p>", text.replace("\n\n", "</p><p>").replace('\'', "&#39;"));
        let rows = [
            article(&id, &title, &text),
            article("capitals", &title.to_uppercase(), &text.to_uppercase()),
            article("small", &title.to_lowercase(), &text.to_lowercase()),
            article("html", &format!("<b>{title}</b>"), &html),
            article("headless", "", &text),
        ];
        let found = check(&desk, &rows, &[]);
        assert!(found[0]["verdict"].is_string());
        assert!(found.iter().all(|it| it["verdict"] == found[0]["verdict"]), "{found:?}");
        assert!(found[..4].iter().all(|it| it["scores"] == found[0]["scores"]), "{found:?}");
    }
}

#[test]
fn quoting_a_rant_is_not_asserting_it() {
    let rows = FACT_CHECKS.map(|[title, text]| article(title, title, text));
    for finding in check(&Desk::new(), &rows, &[]) {
        assert_eq!(finding["verdict"], "real", "{finding}");
    }
}
