//! The panels that ship beside `news`, and a user's own, on real models.

use std::fs;

use serde_json::Value;

use crate::samples::{article, articles};
use crate::support::{Desk, project_file};
use crate::tiny_model::write_folder;

const TOPICS: [(&str, &str); 5] = [
    ("science", "Astronomers detect water vapour around a distant comet"),
    ("business", "Supermarket group reports higher profits and lifts its shares"),
    ("crime", "Two men jailed for a string of burglaries"),
    ("religion", "Bishop calls the parish to prayer during Lent"),
    ("crime", "Poliția a arestat un bărbat suspectat de jaf și omor"),
];

fn check(desk: &Desk, texts: &[&str], flags: &[&str]) -> Vec<Value> {
    let rows: Vec<_> =
        (1..).zip(texts).map(|(id, text)| article(&format!("{id}"), "", text)).collect();
    desk.write_articles("texts.csv", &rows);
    desk.run(&[&["newsjury", "check", "texts.csv", "--json"], flags].concat()).exits(0).findings()
}

fn verdicts(findings: &[Value]) -> Vec<&str> {
    findings.iter().map(|finding| finding["verdict"].as_str().unwrap()).collect()
}

#[test]
fn topics_are_told_in_english_and_romanian() {
    let found = check(&Desk::new(), &TOPICS.map(|(_, text)| text), &["--panel", "topic"]);
    assert_eq!(verdicts(&found), TOPICS.map(|(topic, _)| topic));
    let chances = found[0]["probabilities"].as_object().unwrap();
    assert_eq!(
        (&chances["science"], &found[0]["threshold"]),
        (&found[0]["probability"], &Value::Null)
    );
    assert!((chances.values().map(|it| it.as_f64().unwrap()).sum::<f64>() - 1.0).abs() < 1e-4);
}

#[test]
fn a_checkthat_file_becomes_a_run() {
    let desk = Desk::new();
    desk.write(
        "dev.tsv",
        "tweet_id\ttweet_url\ttweet_text\tclass_label\n\
         1254745849286004701\tx\tUnemployment rose by 12 percent last year, and two million jobs were lost.\tYes\n\
         1254745849286004702\tx\tThank you all for coming, it is lovely to be here.\tNo\n\
         1254745849286004703\tx\tHet RIVM verzwijgt dat al 400 kinderen aan het virus zijn overleden.\tYes\n\
         1254745849286004704\tx\tGoedemorgen allemaal, geniet van jullie koffie!\tNo\n\
         1254745849286004705\tx\t \tNo\n",
    );
    let words = ["newsjury", "check", "dev.tsv", "--panel", "checkworthy", "--run-id", "r1"];
    let run = desk.run(&words).exits(1).says("1254745849286004705");
    let rows =
        ["1\tYes", "2\tNo", "3\tYes", "4\tNo"].map(|row| format!("125474584928600470{row}\tr1\n"));
    assert_eq!(run.stdout, format!("id\tclass_label\trun_id\n{}", rows.concat()));
}

#[test]
fn authorship_reads_token_statistics_and_doubts_a_short_text() {
    let smooth = "In today's fast-paced world, it is more important than ever to take care of our health. \
                  By making small changes to our daily routines, we can improve our overall well-being.";
    let rough = "Dave's van packed in again Tuesday, outside Lidl of all places, so muggins here \
                 lugged nine trays of begonias up Crook Hill. Knees: ruined.";
    let found = check(&Desk::new(), &[smooth, rough], &["--panel", "authorship"]);
    for agent in ["prose", "likelihood", "rank", "curvature"] {
        let score = |row: usize| found[row]["scores"][agent].as_f64().unwrap();
        assert!(score(0) > score(1), "{agent}: {found:?}");
    }
    assert!(found.iter().all(|it| it["review_reasons"][0]["code"] == "too_short"));
}

#[test]
fn agents_of_token_statistics_are_left_out_where_there_are_none() {
    let desk = Desk::new();
    let mut rows = articles(24);
    (0..).zip(&mut rows).for_each(|(index, row)| row[3] = ["human", "ai"][index % 2].into());
    desk.write_articles("in.csv", &rows);
    let panel = ["--panel", "authorship"];
    let fit = ["agents", "fit", "in.csv", "--max-tokens", "16", "-o", "probes.json"];
    let (encoder, decoder) = (write_folder("tiny-bert", &desk.path("")), desk.tiny_model());
    for (model, has_statistics) in [(encoder.to_str().unwrap(), false), (&decoder, true)] {
        desk.run(&[&fit[..], &panel, &["--model", model]].concat()).exits(0);
        desk.extract("in.csv", &[&panel[..], &["--probes", "probes.json"]].concat()).exits(0);
        let row = desk.rows("scores.csv").remove(0);
        assert_eq!((row.contains_key("prose"), row.contains_key("rank")), (true, has_statistics));
    }
}

#[test]
fn a_test_table_gets_both_subtasks_answers_in_its_own_order() {
    let desk = Desk::new();
    let (science, crime) = (TOPICS[0].1, TOPICS[4].1);
    let rows = format!(
        "7,2,{science}\n8,1,My gran's soup was awful and we loved it.\n9,2,{crime}\n10,2,\n"
    );
    desk.write("test.csv", format!("ID,subtaskID,text\n{rows}"));
    desk.run(&["newsjury", "submit", "test.csv"]).exits(1).says("id 10 has no answer");
    let expected = "subtaskID,datapointID,answer\n2,7,SCIENCE\n1,8,0\n2,9,CRIME\n2,10,\n";
    assert_eq!(desk.read("output.csv"), expected);

    desk.write("test.csv", "ID,subtaskID,text\n1,3,Words\n");
    desk.run(&["newsjury", "submit", "test.csv"]).exits(2).says("must be 1 (authorship) or 2");
    assert_eq!(desk.read("output.csv"), expected);
}

#[test]
fn the_commands_of_the_own_panel_page_give_a_classifier() {
    let desk = Desk::new();
    let page = fs::read_to_string(project_file("docs/researcher.md")).unwrap();
    for name in ["mail.toml", "mail.csv"] {
        fs::copy(project_file(&format!("data/samples/{name}")), desk.path(name)).unwrap();
    }
    assert!(page.contains(&desk.read("mail.toml")));
    let is_step = |line: &&str| line.contains(" -o mail-");
    for line in page.lines().filter(is_step) {
        desk.run(&line.split(' ').collect::<Vec<_>>()).exits(0);
    }
    let mail = [
        "You have taken two payments from my card.",
        "The fire was in May, not in June as you reported.",
    ];
    assert_eq!(
        verdicts(&check(&desk, &mail, &["--ensemble", "mail-run"])),
        ["subscription", "correction"]
    );
}

#[test]
fn a_panels_examples_are_enough_for_an_uncalibrated_verdict() {
    let desk = Desk::new();
    desk.run(&["agents", "fit", "--panel", "topic", "--ridge", "16", "-o", "own.json"]).exits(0);
    let found = check(&desk, &[TOPICS[3].1], &["--panel", "topic", "--probes", "own.json"]);
    assert_eq!((verdicts(&found), &found[0]["probability"]), (vec!["religion"], &Value::Null));
    assert_eq!(found[0]["review_reasons"][0]["code"], "uncalibrated");
}

#[test]
fn files_with_heads_of_their_own_may_draw_opposite_lines() {
    let (desk, mut rows) = (Desk::new(), articles(60));
    for (index, row) in rows.iter_mut().enumerate() {
        let (is_second, is_marked) = (index >= 30, index % 2 == 0);
        let text = if is_second { row[2].to_uppercase() } else { row[2].to_lowercase() };
        let mark = if is_marked { "1234567890 1234567890 " } else { "" };
        (row[1], row[2]) = (String::new(), format!("{mark}{text}"));
        row[3] = if is_marked == is_second { "fake" } else { "real" }.into();
    }
    desk.write_articles("a.csv", &rows[..30]);
    desk.write_articles("b.csv", &rows[30..]);
    desk.write_articles("both.csv", &rows);
    let model = desk.tiny_model();
    let fit = ["agents", "fit", "a.csv", "b.csv", "--model", &model, "--contrast-weight", "0"];
    desk.run(&[&fit[..], &["--separate-files", "--max-tokens", "64", "-o", "p.json"]].concat())
        .exits(0);
    desk.extract("both.csv", &["--probes", "p.json"]).exits(0);
    let is_right = |row: &&crate::support::Row| {
        (row["style"].parse::<f64>().unwrap() > 0.5) == (row["label"] == "fake")
    };
    assert!(desk.rows("scores.csv").iter().filter(is_right).count() >= 54);
}

#[test]
fn comparing_prompts_writes_the_best_as_a_panel() {
    let desk = Desk::new();
    desk.write("dev.csv", "text,label\nCrime doubled in 2019.,Yes\nGood night to you all.,No\n");
    let model = desk.tiny_model();
    let flags = ["--panel", "checkworthy", "--model", &model, "-o", "best.toml"];
    let shown = desk.run(&[&["agents", "compare", "dev.csv"], &flags[..]].concat()).exits(0).stdout;
    let rows: Vec<Vec<_>> =
        shown.lines().skip(1).map(|it| it.split_whitespace().collect()).collect();
    let best = rows.iter().find(|row| row.last() == Some(&"best")).unwrap();
    assert!(rows.len() == 8 && rows.iter().all(|row| row[3] <= best[3]), "{shown}");
    let panel = desk.read("best.toml");
    assert!(panel.contains(&format!("shots = {}", best[1])));
    assert_eq!(panel.contains("calibrate = true"), best[2] == "yes");

    let scores = |calibrate: &str| {
        let rest = panel.replace("calibrate = true", "").replace("calibrate = false", "");
        desk.write("variant.toml", format!("calibrate = {calibrate}\n{rest}"));
        desk.extract("dev.csv", &["--panel", "variant.toml", "--model", &model]).exits(0);
        desk.rows("scores.csv").remove(0)["claim"].clone()
    };
    assert_ne!(scores("true"), scores("false"));
}

#[test]
fn examples_come_before_the_text_in_an_answers_prompt() {
    let desk = Desk::new();
    let words = ["agents", "show", "--panel", "checkworthy", "--model", &desk.tiny_model()];
    let shown = desk.run(&words).exits(0).stdout;
    let prompt = shown.split("--- harm").next().unwrap();
    assert_eq!([prompt.matches("Label: yes").count(), prompt.matches("Label: no").count()], [3, 3]);
    assert!(prompt.rfind("Label:").unwrap() < prompt.find("Here is a message.").unwrap());
}

#[test]
fn a_generating_model_explains_the_label() {
    let desk = Desk::new();
    let model = desk.tiny_model();
    let flags = ["--panel", "topic", "--explain", "--explain-model", &model, "--threads", "1"];
    let found = check(&desk, &[TOPICS[2].1], &flags);
    assert_eq!(verdicts(&found), ["crime"]);
    assert!(found[0]["explanation"].as_str().unwrap().len() >= 12, "{found:?}");
}
