//! With no flags, a verdict has grounds or is withheld, on the real models.

use std::fs;

use serde_json::{Value, json};

use crate::samples::{article, articles, sample_lines};
use crate::support::{Desk, Row, project_file};

const FLU: &str = "Flu cases have doubled in the region over the past two weeks, the health \
    department said on Monday. Hospitals admitted 212 patients last week, most of them over 65, and \
    two wards have limited visits. Doctors urged people at risk to get a vaccine, which is free at \
    pharmacies until March.";

fn text(name: &str) -> String {
    fs::read_to_string(project_file(&format!("data/samples/{name}.txt"))).unwrap()
}

fn labelled(label: &str, count: usize) -> Vec<[String; 4]> {
    articles(60).into_iter().filter(|row| row[3] == label).take(count).collect()
}

fn check(desk: &Desk, rows: &[[String; 4]], flags: &[&str]) -> Vec<Value> {
    desk.write_articles("in.csv", rows);
    desk.run(&[&["newsjury", "check", "in.csv", "--json"], flags].concat()).exits(0).findings()
}

fn triage(desk: &Desk, rows: &[[String; 4]], flags: &[&str]) -> Vec<Row> {
    desk.write_articles("in.csv", rows);
    desk.run(&[&["newsjury", "triage", "in.csv", "-o", "out.csv"], flags].concat()).exits(0);
    desk.rows("out.csv")
}

#[track_caller]
fn assert_withheld(finding: &Value, code: &str) {
    assert!(finding["verdict"].is_null() && finding["probability"].is_null(), "{finding}");
    assert_eq!(finding["review_reasons"][0]["code"], code, "{finding}");
    assert!(finding.get("error").is_none(), "{finding}");
}

#[test]
fn a_triaged_row_stands_alone_unless_a_prior_is_given() {
    let (desk, sober, hoaxes) = (Desk::with_trial(), labelled("real", 20), labelled("fake", 20));
    let fakes = |rows: &[Row]| rows.iter().filter(|row| row["veracity"] == "Fake").count();
    let (of_sober, of_hoaxes) = (triage(&desk, &sober, &[]), triage(&desk, &hoaxes, &[]));
    assert!(fakes(&of_sober) == 0 && fakes(&of_hoaxes) >= 8);

    let mixed = [sober.clone(), hoaxes.clone(), sample_lines("other-languages")].concat();
    let together = triage(&desk, &mixed, &[]);
    assert_eq!(together[..40], [of_sober, of_hoaxes].concat());
    assert_eq!(triage(&desk, &hoaxes[..1], &[])[0], together[20]);
    assert!(together[..40].iter().all(|row| row["model"] == "smollm2-135m"));
    assert_eq!(together[40]["model"], "multilingual");
    // No word lists can say whom a Spanish text is about.
    assert_eq!(together[40]["target_group"], "");

    let recipe = sample_lines("not-news").remove(0);
    let ranked = triage(&desk, &[sober, vec![recipe]].concat(), &["--prior", "0.25"]);
    assert_eq!(fakes(&ranked), 5);
    assert_eq!([&ranked[20]["veracity"], &ranked[20]["needs_fact_check"]], ["", "Yes"]);
}

#[test]
fn each_row_goes_to_a_model_that_was_measured_on_its_language() {
    let (desk, rows) = (Desk::with_trial(), sample_lines("other-languages"));
    let rows = [rows, labelled("real", 1)].concat();
    let found = check(&desk, &rows, &[]);
    for (finding, row) in found.iter().zip(&rows) {
        let model = match finding["language"].as_str().unwrap() {
            "en" => "smollm2-135m",
            "fr" => {
                assert_withheld(finding, "language");
                assert!(finding["model"].is_null());
                continue;
            }
            _ => "multilingual",
        };
        assert_eq!(finding["model"], model);
        assert!(row[3] == "fake" || finding["verdict"] != "fake", "{finding}");
    }
    let forced = check(&desk, &rows[..1], &["--model", "smollm2-135m"]).remove(0);
    assert_withheld(&forced, "language");
    assert!(forced["review_reasons"].to_string().contains("--model multilingual"));

    let server = desk.serve(&["--check-only"]);
    let sent = json!({ "id": rows[0][0], "title": rows[0][1], "text": rows[0][2] });
    assert_eq!(server.post("/api/check", &sent).json(200), found[0]);
}

#[test]
fn what_is_no_news_gets_no_verdict_and_its_reason_first() {
    let (desk, mut rows) = (Desk::with_trial(), sample_lines("not-news"));
    let recipe = "Lava las lentejas y ponlas en una olla con agua fría. Añade una cebolla, dos \
        zanahorias y una hoja de laurel, y cuece todo a fuego lento durante cuarenta minutos. Sofríe \
        el ajo con una cucharadita de pimentón, échalo en la olla, ajusta la sal y sirve caliente.";
    rows.push(article("es", "", recipe));
    check(&desk, &rows, &[]).iter().for_each(|found| assert_withheld(found, "unfamiliar"));

    let link = format!("https://example.org/2026/{}", "shocking-secret-they-hide-".repeat(12));
    let bare = [&link, "www.example.org/news", "example.org/a/b", "The bridge is open."];
    for finding in check(&desk, &bare.map(|text| article(text, "", text)), &[]) {
        assert_withheld(&finding, "too_short");
    }
    let shown = desk.pipe(&["newsjury", "check"], &rows[0][2]).exits(0).stdout;
    assert!(shown.lines().nth(1).unwrap().starts_with("We cannot tell: the text"), "{shown}");
    assert!(!shown.contains('█'), "{shown}");
}

#[test]
fn a_prior_moves_the_odds_and_a_queue_keeps_it() {
    let (desk, rows) = (Desk::with_trial(), labelled("fake", 1));
    let odds = |finding: &Value| finding["probability"].as_f64().map(|p| p / (1.0 - p)).unwrap();
    let [even, rare] = [&[][..], &["--prior", "0.1"]].map(|it| check(&desk, &rows, it).remove(0));
    assert!((odds(&even) / odds(&rare) - 9.0).abs() < 0.01, "{even} {rare}");
    assert_eq!((&even["verdict"], &rare["prior"]), (&rare["verdict"], &json!(0.1)));
    desk.run(&["newsjury", "check", "in.csv", "--prior", "10"]).exits(2).says("between 0 and 1");
    desk.run(&["newsjury", "check", "in.csv", "--panel", "topic", "--prior", "0.1"]).exits(2);

    let server = desk.serve(&["--check-only", "--prior", "0.1"]);
    for query in ["", "&prior=0.5"] {
        server.upload(&format!("name=in.csv{query}"), desk.read("in.csv")).json(201);
    }
    drop(server);
    let server = desk.serve(&["--check-only", "--prior", "0.9"]);
    server.finish_queues();
    for (queue, expected) in [(1, &rare), (2, &even)] {
        let row = server.get(&format!("/api/queues/{queue}/rows")).json(200)["rows"][0].take();
        assert_eq!(row["finding"]["probability"], expected["probability"]);
    }
}

#[test]
fn other_panels_answer_only_where_their_question_fits() {
    let desk = Desk::with_trial();
    let theft = "Police arrest two men after an armed robbery at a jewellery shop";
    let rows = [article("flu", "", FLU), article("theft", "", theft)];
    let topics = check(&desk, &rows, &["--panel", "topic"]);
    assert_withheld(&topics[0], "unfamiliar");
    assert_eq!(topics[1]["verdict"], "crime");

    let rows = ["reliable", "unreliable"].map(|name| article(name, "", &text(name)));
    let satire = check(&desk, &rows, &["--panel", "satire"]);
    assert_withheld(&satire[0], "not_applicable");
    assert!(satire[1]["verdict"].is_string(), "{}", satire[1]);
}

#[test]
fn authorship_accuses_only_past_a_high_threshold_and_submit_answers_all_the_same() {
    let (desk, mut rows) = (Desk::with_trial(), articles(16));
    rows.push(article("short", "", "I like my school because the teachers is very kind."));
    let found = check(&desk, &rows, &["--panel", "authorship", "--no-evidence"]);
    assert_withheld(&found[16], "too_short");
    let mut undecided = 0;
    for finding in found.iter().filter(|finding| finding["probability"].is_f64()) {
        let [probability, threshold] =
            ["probability", "threshold"].map(|key| finding[key].as_f64().unwrap());
        assert!(threshold > 0.8 && (finding["verdict"] == "ai") == (probability >= threshold));
        assert!(finding["verdict"] != "human" || probability < 0.5);
        undecided += usize::from(finding["review_reasons"][0]["code"] == "undecided");
    }
    assert!(undecided > 0);

    let table = format!("ID,subtaskID,text\na,1,{}\nb,2,\"{FLU}\"\n", rows[16][2]);
    desk.write("test.csv", table);
    desk.run(&["newsjury", "submit", "test.csv"]).exits(0).says("guesses");
    assert!(desk.rows("output.csv").iter().all(|row| !row["answer"].is_empty()));
}

#[test]
fn the_small_models_explanation_is_made_of_its_evidence() {
    let desk = Desk::with_trial();
    let found = check(&desk, &[article("1", "", &text("unreliable"))], &["--explain"]).remove(0);
    let (own_words, quoted) = found["explanation"].as_str().unwrap().split_once('“').unwrap();
    assert!(own_words.starts_with("It scores highest for "), "{own_words}");
    let quoted = quoted.strip_suffix('”').unwrap().trim_end_matches('…');
    let evidence = found["evidence"].as_object().unwrap().values();
    assert!(evidence.filter_map(|it| it[0]["text"].as_str()).any(|it| it.contains(quoted)));
}
