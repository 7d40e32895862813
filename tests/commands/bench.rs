//! `agents bench`, on tiny models. Their speed is whatever it is, so only counts and ratios are held.

use serde_json::Value;

use crate::samples::{article, articles};
use crate::support::Desk;
use crate::tiny_model;

fn bench(desk: &Desk, flags: &[&str]) -> Value {
    let words = ["agents", "bench", "--json", "--threads", "2", "--seconds", "0"];
    serde_json::from_str(&desk.run(&[&words, flags].concat()).exits(0).stdout).unwrap()
}

fn column<'a>(report: &'a Value, key: &str) -> Vec<&'a Value> {
    report["readouts"].as_array().unwrap().iter().map(|row| &row[key]).collect()
}

#[track_caller]
fn assert_ratio(ratio: &Value, above: &Value, below: &Value) {
    let [ratio, above, below] = [ratio, above, below].map(|it| it.as_f64().unwrap());
    assert!(ratio > 0.0 && (ratio * below / above - 1.0).abs() < 1e-9, "{ratio}");
}

#[test]
fn a_model_that_would_fail_its_trial_is_timed_on_built_in_articles_without_the_cache() {
    let desk = Desk::with_trial();
    let report = bench(&desk, &["--model", &desk.tiny_model()]);
    assert_eq!(column(&report, "readout"), ["answer", "generate", "classic", "cues"]);
    assert!(column(&report, "auc").iter().all(|auc| auc.is_null()));
    assert!(!desk.path("cache").exists());

    let (answer, classic) = (&report["readouts"][0], &report["readouts"][2]);
    assert_ratio(&answer["tokens_per_second"], &answer["tokens"], &answer["seconds"]);
    // A token is a byte, and each of four prompts has 1,500 characters of the article.
    assert!(classic["tokens"].as_u64() > classic["articles"].as_u64().map(|it| it * 4 * 1500));
    let (equal, bare) = (&report["equal_text"], &report["bare"]);
    let speeds = [equal, classic].map(|it| &it["articles_per_second"]);
    assert_ratio(&equal["times_classic"], speeds[0], speeds[1]);
    let best = &bare["shapes"][0]["tokens_per_second"];
    assert_ratio(&bare["share"], &answer["tokens_per_second"], best);
    assert!(!cfg!(target_os = "linux") || answer["peak_megabytes"].as_u64() > Some(0));
}

#[test]
fn an_encoders_probes_are_held_against_another_models_classic_and_against_the_cpu() {
    let desk = Desk::with_trial();
    let encoder = tiny_model::write_folder("tiny-bert", &desk.path("")).display().to_string();
    let (encoder, decoder) = (encoder + ":f32", desk.tiny_model());
    desk.write_articles("fit.csv", &articles(40));
    let fit =
        ["agents", "fit", "fit.csv", "--model", &encoder, "--layers", "1", "-o", "probes.json"];
    desk.run(&[&fit[..], &["--contrast-weight", "0"]].concat()).exits(0);
    desk.write_articles("in.csv", &articles(2));

    let flags =
        ["in.csv", "--probes", "probes.json", "--classic-model", &decoder, "--compare", "9"];
    let report = bench(&desk, &flags);
    assert_eq!(column(&report, "readout"), ["probe", "cues", "classic"]);
    let models = column(&report, "model");
    assert!(models[0].as_str().unwrap().ends_with("tiny-bert:f32") && models[1].is_null());
    assert!(models[2].as_str().unwrap().ends_with(".gguf"));
    assert!([0.0, 1.0].contains(&report["readouts"][0]["auc"].as_f64().unwrap()));
    assert_eq!(report["bare"]["layers"], 1);
    let agreement = &report["agreement"];
    assert_eq!(agreement["articles"], 2);
    let tolerance = if report["device"] == "CPU" { 0.0 } else { 0.05 };
    assert!(agreement["largest_score_difference"].as_f64().unwrap() <= tolerance, "{agreement}");
}

#[test]
fn articles_that_cost_nothing_are_not_counted() {
    let desk = Desk::new();
    let (model, story) = (desk.tiny_model(), "The bridge is open.");
    let words = ["agents", "bench", "in.csv", "--model", &model, "--readout", "answer"];
    let run = || desk.run(&[&words[..], &["--threads", "3", "--seconds", "0"]].concat());
    let rows = [article("1", "", story), article("2", "", story), article("3", "", " ")];
    desk.write_articles("in.csv", &rows[2..]);
    run().exits(2);

    desk.write_articles("in.csv", &rows);
    let shown = run().exits(0);
    let row = shown.stdout.lines().find(|line| line.starts_with("answer  ")).unwrap();
    assert_eq!(row.split_whitespace().nth(1), Some("1"), "{}", shown.stdout);
    assert!(shown.stdout.contains("of llama.cpp's bare"), "{}", shown.stdout);
}
