//! `newsjury claims`.

use serde_json::{Value, json};

use crate::llama_server::LlamaServer;
use crate::mock_server::{MockServer, Response};
use crate::samples::{article, sample_lines};
use crate::support::{Desk, project_file};

const SURVEY: &str = "Researchers in Málaga surveyed 9,000 adults over ten years.\nThose who drank coffee \
    had 12 percent fewer strokes, they reported on Monday.\n\nThe study cannot prove that coffee is the \
    cause, said Dr. Ana Roe. About 60 percent of adults drink it daily.";
const TRIAL: &str = "The painkiller dorvafen raises blood pressure, a clinical trial has found. Researchers \
    randomly assigned 3,100 adults at 24 clinics to take the drug or an identical placebo for a year. \
    Neither patients nor doctors knew who took which. By the end, 9 percent of those on the drug had high \
    blood pressure, against 4 percent on the placebo. Readings returned to normal after they stopped. \
    \"Chance decided who got the drug, so we can say that it is responsible,\" said Ana Roe, who led the \
    publicly funded trial. The authors recommend a yearly check.";

const DENIED: &str = "A story that the Norby dam has burst is a hoax, police said on Monday. The dam \
    did not burst, and nobody was moved. Engineers inspected it in March.";

fn write_cases(desk: &Desk) {
    let rows = [
        article("survey", "Coffee prevents strokes", SURVEY),
        article("trial", "Painkiller causes high blood pressure, trial finds", TRIAL),
        article("denied", "Norby dam bursts", DENIED),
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
    assert_eq!(claims.iter().filter(|it| it["central"] == true).count(), claims.len().min(1));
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
    let verdicts: Vec<_> = found.iter().map(|report| &report["article_verdict"]).collect();
    assert_eq!(verdicts, ["misleading", "no_fault_found", "misleading"]);
    let (survey, central) = (&found[0], &found[0]["claims"][0]);
    assert_eq!(central["verdict"], "overstated");
    assert_eq!(survey["claims_average"]["verdict"], "mixed");
    assert!(survey["why_it_differs"].as_str().unwrap().contains("central claim is overstated"));
    assert_found_in_article(survey, "Coffee prevents strokes", SURVEY);
    let denied = &found[2]["claims"][0];
    assert_eq!([&denied["verdict"], &denied["rule"]], ["contradicted", "contradiction"]);
    assert_found_in_article(&found[2], "Norby dam bursts", DENIED);
    for claim in found[1]["claims"].as_array().unwrap() {
        let expected = if claim["source"].is_string() { "attributed" } else { "unchecked" };
        assert!(claim["verdict"] == expected && claim["confidence"].is_null(), "{claim}");
    }

    let shown = desk.run(&["newsjury", "claims", "in.csv"]).exits(0).stdout;
    let ground = format!("    > {}", denied["rests_on"][0]["text"].as_str().unwrap());
    for line in [" 1. Norby dam bursts", &ground, "no fault found", "No fact was looked up"] {
        assert!(shown.contains(line), "{shown}");
    }
}

#[test]
fn a_text_without_claims_or_in_another_language_gets_no_verdict() {
    let desk = Desk::new();
    let german = "Die Forscher befragten neuntausend Erwachsene und fanden heraus, dass Kaffee nicht schadet.";
    let rows = [
        article("empty", "A headline", " "),
        article("de", "", german),
        article("link", "", "https://example.org/2021/03/the-dam-has-burst"),
        sample_lines("not-news").remove(0),
        article("post", "", "Drinking bleach cures 99 percent of infections"),
    ];
    desk.write_articles("in.csv", &rows);
    let found = claims(&desk, &[], 1);
    assert!(
        found[0]["article_verdict"].is_null() && found[0]["error"].to_string().contains("empty")
    );
    for (report, code) in found[1..].iter().zip(["language", "no_claims", "no_claims"]) {
        assert!(
            report["article_verdict"].is_null() && report["withheld"]["code"] == code,
            "{report}"
        );
    }
    assert_eq!(found[4]["claims"][0]["verdict"], "unchecked");
    let flags =
        ["newsjury", "claims", "in.csv", "--method", "hybrid", "--model", &desk.tiny_model()];
    desk.run(&flags).exits(2).says("models of its own");
}

#[test]
fn a_fact_check_in_the_archive_refutes_a_sober_article() {
    let desk = Desk::new();
    let [checks, sober] =
        ["fact-checks.csv", "sober.txt"].map(|name| project_file(&format!("data/samples/{name}")));
    desk.run(&["newsjury", "archive", "add", &checks, "--archive", "a.sqlite"]).exits(0);
    let shown = desk.run(&["newsjury", "claims", &sober, "--archive", "a.sqlite"]).exits(0).stdout;
    for line in ["verdict: misleading.", "refuted (", "https://checks.example/pension-cut"] {
        assert!(shown.contains(line), "{shown}");
    }
}

fn assert_holistic_and_judged(desk: &Desk, text: &str, flags: &[&str]) {
    desk.write_articles("in.csv", &[article("survey", "Coffee prevents strokes", text)]);
    let asked = ["--method", "holistic", "--judge"];
    let report = claims(desk, &[flags, &asked].concat(), 0).remove(0);
    assert_eq!([&report["method"], &report["fell_back"]], [&json!("holistic"), &json!(false)]);
    assert!(report["analysis"].is_object());
    assert_eq!(report["judge"]["verdict"].is_string(), report["article_verdict"].is_string());
    assert_found_in_article(&report, "Coffee prevents strokes", text);
}

#[test]
fn a_local_model_gives_valid_holistic_output() {
    assert_holistic_and_judged(
        &Desk::new(),
        SURVEY,
        &["--model", "smollm2-135m", "--threads", "1"],
    );
}

#[test]
fn holistic_output_is_valid_through_llama_server() {
    // Random weights leave it to the schema alone to make the reply valid.
    let desk = Desk::new();
    let server = LlamaServer::start(&crate::tiny_model::writing_ascii(&desk.path("")));
    assert_holistic_and_judged(&desk, SURVEY, &["--endpoint", &server.url]);
}

#[test]
fn a_failed_article_step_falls_back_to_the_average_and_says_so() {
    let server = MockServer::start(|request| {
        let claim = |sentence, verdict| json!({"sentence": sentence, "verdict": verdict, "ground": 4, "source": "", "confidence": 80});
        let claims = match request.message("user") {
            asked if asked.contains("article_verdict") => {
                return Response::text("I cannot say.", "stop");
            }
            asked if asked.contains("[1] Coffee") => {
                vec![claim(1, "overstated"), claim(3, "unchecked"), claim(1, "unchecked")]
            }
            // No such sentence is in the article.
            _ => vec![claim(19, "unchecked")],
        };
        Response::text(&json!({ "claims": claims }).to_string(), "stop")
    });
    let desk = Desk::new();
    write_cases(&desk);
    let found = claims(&desk, &["--endpoint", &server.url, "--judge"], 1);
    assert_eq!(found[0]["claims_average"], json!({"score": 0.67, "verdict": "mixed"}));
    assert!(found[0]["article_verdict"] == "mixed" && found[0]["fell_back"] == true);
    let notes = found[0]["notes"].to_string();
    assert!(
        notes.contains("average stands in") && notes.contains("checking pass failed"),
        "{notes}"
    );
    assert!(found[1]["article_verdict"].is_null() && found[1]["error"].is_string());
}
