//! `newsjury claims`.

use serde_json::{Value, json};

use crate::llama_server::LlamaServer;
use crate::mock_server::{MockServer, Response};
use crate::samples::article;
use crate::support::Desk;

const SURVEY: &str = "Researchers in Málaga surveyed 9,000 adults over ten years.\nThose who drank coffee \
    had 12 percent fewer strokes, they reported on Monday.\n\nThe study cannot prove that coffee is the \
    cause, said Dr. Ana Roe. About 60 percent of adults drink it daily.";
const TRIAL: &str = "The painkiller dorvafen raises blood pressure, a clinical trial has found. Researchers \
    randomly assigned 3,100 adults at 24 clinics to take the drug or an identical placebo for a year. \
    Neither patients nor doctors knew who took which. By the end, 9 percent of those on the drug had high \
    blood pressure, against 4 percent on the placebo. Readings returned to normal after they stopped. \
    \"Chance decided who got the drug, so we can say that it is responsible,\" said Ana Roe, who led the \
    publicly funded trial. The authors recommend a yearly check.";

fn write_cases(desk: &Desk) {
    let rows = [
        article("survey", "Coffee prevents strokes", SURVEY),
        article("trial", "Painkiller causes high blood pressure, trial finds", TRIAL),
    ];
    desk.write_articles("in.csv", &rows);
}

fn claims(desk: &Desk, flags: &[&str], status: i32) -> Vec<Value> {
    desk.run(&[&["newsjury", "claims", "in.csv", "--json"], flags].concat())
        .exits(status)
        .findings()
}

/// Every claim, and all that it rests on, is in the article where its offsets say.
fn assert_found_in_article(report: &Value, title: &str, text: &str) {
    let claims = report["claims"].as_array().unwrap();
    assert!(!claims.is_empty() && claims.iter().filter(|it| it["central"] == true).count() == 1);
    for span in claims.iter().flat_map(|it| it["rests_on"].as_array().unwrap().iter().chain([it])) {
        let whole = if span["field"] == "title" { title } else { text };
        let [start, end] = ["start", "end"].map(|key| span[key].as_u64().unwrap() as usize);
        assert_eq!(whole.chars().take(end).skip(start).collect::<String>(), span["text"]);
    }
}

#[test]
fn a_failed_central_claim_overrides_true_facts() {
    let desk = Desk::new();
    write_cases(&desk);
    let found = claims(&desk, &[], 0);
    let (survey, central) = (&found[0], &found[0]["claims"][0]);
    assert_eq!([&survey["article_verdict"], &found[1]["article_verdict"]], ["misleading", "sound"]);
    assert_eq!(
        [&central["verdict"], &central["rule"], &central["strength"]],
        ["overstated", "correlation", "cause"]
    );
    assert_ne!(survey["claims_average"]["verdict"], "misleading");
    assert!(survey["why_it_differs"].as_str().unwrap().contains("central claim is overstated"));
    assert!(central["rests_on"].to_string().contains("cannot prove"));
    assert_found_in_article(survey, "Coffee prevents strokes", SURVEY);
    for report in &found {
        assert!((4..=6).contains(&report["summary"].as_str().unwrap().split(". ").count()));
    }

    let shown = desk.run(&["newsjury", "claims", "in.csv"]).exits(0).stdout;
    for line in [" 1. Coffee prevents strokes", "Article verdict: misleading.", "Why it differs"] {
        assert!(shown.contains(line), "{shown}");
    }
}

#[test]
fn what_the_hybrid_method_cannot_read_gets_no_verdict() {
    let desk = Desk::new();
    let german = "Die Forscher befragten neuntausend Erwachsene und fanden heraus, dass Kaffee nicht schadet.";
    desk.write_articles(
        "in.csv",
        &[article("empty", "A headline", " "), article("de", "", german)],
    );
    let found = claims(&desk, &[], 1);
    for (report, cause) in found.iter().zip(["is empty", "reads only English"]) {
        assert!(report["article_verdict"].is_null() && report["error"].to_string().contains(cause));
    }
    let flags = ["--method", "hybrid", "--model", &desk.tiny_model()];
    desk.run(&[&["newsjury", "claims", "in.csv"], &flags[..]].concat()).exits(2).says("fitted for");
}

fn assert_holistic_and_judged(desk: &Desk, flags: &[&str]) {
    write_cases(desk);
    let report = claims(desk, &[flags, &["--judge", "--limit", "1"]].concat(), 0).remove(0);
    assert_eq!([&report["method"], &report["fell_back"]], [&json!("holistic"), &json!(false)]);
    assert!(
        report["article_verdict"].is_string()
            && report["judge"]["verdict"] == report["article_verdict"]
    );
    assert_found_in_article(&report, "Coffee prevents strokes", SURVEY);
}

#[test]
fn a_local_model_gives_valid_holistic_output() {
    assert_holistic_and_judged(&Desk::new(), &["--model", "smollm2-135m", "--threads", "1"]);
}

#[test]
fn holistic_output_is_valid_through_llama_server() {
    let server = LlamaServer::start("smollm2-135m");
    assert_holistic_and_judged(&Desk::new(), &["--endpoint", &server.url]);
}

#[test]
fn a_failed_article_step_falls_back_to_the_average_and_says_so() {
    let server = MockServer::start(|request| match request.message("user") {
        asked if asked.contains("article_verdict") => Response::text("I cannot say.", "stop"),
        asked if asked.contains("[1] Coffee") => {
            let claim = |sentence, verdict| json!({"sentence": sentence, "verdict": verdict, "confidence": 80});
            let claims = [claim(1, "overstated"), claim(3, "supported"), claim(1, "supported")];
            Response::text(&json!({ "claims": claims }).to_string(), "stop")
        }
        // No such sentence is in the article.
        _ => Response::text(
            r#"{"claims": [{"sentence": 9, "verdict": "supported", "confidence": 1}]}"#,
            "stop",
        ),
    });
    let desk = Desk::new();
    write_cases(&desk);
    let found = claims(&desk, &["--endpoint", &server.url, "--judge"], 1);
    assert_eq!(found[0]["claims_average"], json!({"score": 0.75, "verdict": "mixed"}));
    assert!(found[0]["article_verdict"] == "mixed" && found[0]["fell_back"] == true);
    let notes = found[0]["notes"].to_string();
    assert!(
        notes.contains("average stands in") && notes.contains("checking pass failed"),
        "{notes}"
    );
    assert!(found[1]["article_verdict"].is_null() && found[1]["error"].is_string());
}
