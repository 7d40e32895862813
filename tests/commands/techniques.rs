//! Techniques in sentences: those that ship, a user's own, and the page that shows them.

use std::fs;

use serde_json::Value;

use crate::formats::{extract, rows, sample, tiny_model};
use crate::samples::article;
use crate::support::{Desk, project_file};

fn marks(finding: &Value) -> &[Value] {
    finding["techniques"].as_array().unwrap()
}

#[test]
fn a_rant_has_techniques_that_a_report_only_quotes() {
    let desk = Desk::new();
    let [report, rant] = ["reliable", "unreliable"]
        .map(|name| fs::read_to_string(project_file(&format!("data/samples/{name}.txt"))).unwrap());
    let insult = "These vile, corrupt traitors are a disgusting cancer on our great nation.";
    let quoting = format!("{report}\n\n“{insult}” That was the reply of one resident.");
    let marked_up =
        format!("<p>{rant}</p><p>😡 {insult} <script>alert(1)</script> 1 < 2 &lt;i&gt;</p>");
    let title = "\"><img src=x onerror=alert(1)//";
    let texts = [
        article("report", "", &report),
        article("quoting", "", &quoting),
        article(title, title, &marked_up),
    ];
    desk.write_articles("in.csv", &texts);
    let found = desk
        .run(&["newsjury", "check", "in.csv", "--json", "--html", "page.html"])
        .exits(0)
        .findings();

    assert!(marks(&found[0]).iter().all(|mark| mark["quoted"] == true), "{}", found[0]);
    let of_insult = |finding| {
        marks(finding).iter().find(|it| it["text"].as_str().unwrap().contains(insult)).unwrap()
    };
    assert!(of_insult(&found[1])["quoted"] == true && of_insult(&found[2])["quoted"] == false);
    assert!(
        of_insult(&found[2])["agent"].is_string() && of_insult(&found[2])["probability"].is_f64()
    );
    let in_text: Vec<_> = marks(&found[2]).iter().filter(|it| it["field"] == "text").collect();
    assert!(in_text.len() > 2 && in_text.is_sorted_by_key(|it| it["start"].as_u64()));
    for mark in in_text {
        let [start, end] = ["start", "end"].map(|key| mark[key].as_u64().unwrap() as usize);
        assert_eq!(mark["text"], marked_up.chars().take(end).skip(start).collect::<String>());
    }

    let page = desk.read("page.html");
    assert!(
        page.contains("<mark class=quoted>")
            && page.contains("<mark class=own>")
            && page.contains("1 &lt; 2")
    );
    assert!(["<script", "<img", "<i>", "://"].iter().all(|it| !page.contains(it)), "{page}");
    desk.run(&["newsjury", "check", "in.csv", "--html", "in.csv"]).exits(2).says("also an input");
    let shown = desk.run(&["newsjury", "check", "in.csv"]).exits(0).stdout;
    assert!(shown.contains("(in someone else's words)") && shown.contains(insult), "{shown}");

    desk.extract("in.csv", &[]).exits(0);
    for (row, finding) in desk.rows("scores.csv").iter().zip(&found) {
        let own = marks(finding).iter().filter(|it| it["quoted"] == false);
        let loaded = own.filter(|it| it["name"] == "loaded_language").count();
        assert_eq!(row["technique_loaded_language"], loaded.to_string());
        assert!(row["sentences_read"].parse::<usize>().unwrap() > 5);
    }
    desk.run(&["newsjury", "check", "in.csv", "--panel", "techniques"])
        .exits(2)
        .says("--techniques");
}

#[test]
fn coherence_shows_two_sentences_that_are_at_odds() {
    let desk = Desk::new();
    let report = fs::read_to_string(project_file("data/samples/reliable.txt")).unwrap();
    let denial = "The average water bill is expected to fall by 2 percent.";
    let texts =
        [article("sound", "", &report), article("torn", "", &format!("{report}\n\n{denial}"))];
    desk.write_articles("in.csv", &texts);
    let found = desk.run(&["newsjury", "check", "in.csv", "--json"]).exits(0).findings();
    assert!(found[0].get("contradiction").is_none(), "{}", found[0]);
    assert_eq!(found[1]["contradiction"]["second"]["text"], denial);
    let shown = desk.run(&["newsjury", "check", "in.csv"]).exits(0).stdout;
    assert!(shown.contains("contradict each other") && shown.contains("expected to rise by 2"));
}

#[test]
fn users_fit_their_own_sentence_labels_and_a_stored_fit_marks_as_it_did() {
    let desk = Desk::new();
    let (model, probes) = (tiny_model(&desk), sample("whole/probes.json"));
    let host = sample("whole/panel.toml");
    let agents =
        r#"agents = [{ name = "other", high = "any" }, { name = "plea", high = "a plea" }]"#;
    desk.write(
        "own.toml",
        format!("name = 'Kind'\nlabels = ['a', 'b']\nsentences_of = '{host}'\n{agents}"),
    );
    let row = |row: usize| match row % 2 {
        0 => format!("{};Please would you mend the {row} of that for me.;PLEA\n", row / 4),
        _ => format!("{};It was on the {row} of that month.;\n", row / 4),
    };
    desk.write("own.csv", format!("Letter;Text;kind\n{}", String::from_iter((0..80).map(row))));
    let fit =
        ["agents", "fit", "own.csv", "--panel", "own.toml", "--group", "letter", "-o", "own.json"];
    let told =
        desk.run(&[&fit[..], &["--model", &model, "--probes", &probes]].concat()).exits(0).stdout;
    assert!(told.contains("plea: 40 cases, 40 marked, 40 of them rightly"), "{told}");

    let then = rows("techniques/scores.csv");
    assert!(then.iter().any(|row| row["technique_plea"] == "1"));
    for techniques in ["own.json".to_owned(), sample("techniques/techniques.json")] {
        extract(
            &desk,
            "whole",
            &["--model", &model, "--probes", &probes, "--techniques", &techniques],
        );
        let now = desk.rows("scores.csv");
        assert!(
            now.iter()
                .zip(&then)
                .all(|(now, then)| now["technique_plea"] == then["technique_plea"])
        );
    }
}
