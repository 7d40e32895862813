//! `newsjury audit` on made-up corpora, with and without planted faults.

use serde_json::{Value, json};

use crate::support::Desk;

/// Thirty words drawn from 300, in the same way for every label.
fn story(row: u64) -> String {
    let mut state = row;
    let mut word = || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        format!("word{}", (state >> 33) % 300)
    };
    (0..30).map(|_| word()).collect::<Vec<_>>().join(" ")
}

fn corpus(header: &str, row: impl Fn(u64) -> String) -> Desk {
    let desk = Desk::new();
    desk.write(
        "corpus.csv",
        format!("{header}\n{}", (0..120).map(row).collect::<Vec<_>>().join("\n")),
    );
    desk
}

fn report(desk: &Desk) -> Value {
    let run = desk.run(&["newsjury", "audit", "corpus.csv", "--json"]).exits(0);
    serde_json::from_str(&run.stdout).unwrap()
}

fn readable(desk: &Desk) -> String {
    desk.run(&["newsjury", "audit", "corpus.csv"]).exits(0).stdout
}

#[test]
fn a_clean_corpus_brings_no_finding() {
    let desk = corpus("id,pair,desk,date,text,label", |row| {
        let (label, date) = (["cat", "dog", "owl"][row as usize % 3], row % 28 + 1);
        format!("{row},{},d{},2020-01-{date},{},{label}", row / 3, row % 5, story(row))
    });
    let expected = "120 rows: 40 cat, 40 dog, 40 owl\n\nGiveaways: none found\nRepeats: none\n\
                    Repeats with conflicting labels: none\nEmpty texts: none\n";
    assert_eq!(readable(&desk), expected);
}

#[test]
fn planted_giveaways_are_found() {
    let desk = corpus("id,section,date,text,label", |row| {
        let (story, day, year) = (story(row), row % 28 + 1, row % 5);
        if row % 2 == 0 {
            format!("ok_{row},world,{day} May 201{year},OSLO (Fjordwire) - it’s {story},sound")
        } else {
            format!("no_{row},buzz,202{year}-05-{day},it s {story},bogus")
        }
    });
    let report = report(&desk);
    let has = |place: &str, kind: &str, feature: &str, label: &str| {
        let wanted = json!([place, kind, feature, label, 1.0, 0.0]);
        let keys = ["place", "kind", "feature", "label", "share", "share_elsewhere"];
        let found = report["giveaways"].as_array().unwrap();
        assert!(
            found.iter().any(|it| json!(keys.map(|key| &it[key])) == wanted),
            "no {wanted} in {report}"
        );
    };
    has("text", "word", "fjordwire", "sound");
    has("text", "opening", "AA (Aa) -", "sound");
    has("text", "mark", "a curly apostrophe (’)", "sound");
    has("text", "mark", "a space in place of an apostrophe", "bogus");
    has("text", "length", "at most 32 words", "bogus");
    has("section", "values", "\"world\"", "sound");
    has("date", "spelling", "\"9 Aa 9\"", "sound");
    has("date", "range", "at most 27 May 2014", "sound");
    assert!(report["giveaways"].as_array().unwrap().iter().any(|it| it["place"] == "id"));
    assert!(readable(&desk).contains("the word \"fjordwire\": 100.0% of sound, 0.0% of bogus"));
}

#[test]
fn repeats_conflicts_and_empty_rows_are_listed() {
    let desk = corpus("text,label", |row| {
        let text = match row {
            2 => story(0).to_uppercase(),
            5 => format!("{} and so on", story(4)),
            7 => " ".to_owned(),
            _ => story(row),
        };
        format!("{text},{}", row % 2)
    });
    let report = report(&desk);
    let summary = |it: &Value| json!([it["ids"], it["exact"], it["conflicting"]]);
    let repeats: Vec<_> = report["repeats"].as_array().unwrap().iter().map(summary).collect();
    assert_eq!(json!(repeats), json!([[["1", "3"], true, false], [["5", "6"], false, true]]));
    assert_eq!(report["empty"], json!(["8"]));
    assert!(readable(&desk).contains("5, 6: nearly the same, 0 and 1"));
}

#[test]
fn without_labels_nothing_is_called_clean_and_no_text_steers_the_terminal() {
    let shown = readable(&corpus("text", |_| "\u{1b}[2J cleared".to_owned()));
    assert!(shown.contains("Giveaways: not tested") && shown.contains("120 rows in 1 group"));
    assert!(!shown.contains('\u{1b}'));
}
