use std::sync::Mutex;

use serde_json::json;

use super::{Calls, articles, empty_cache, panel, whole_panel};
use crate::models::Scripted;
use crate::{Contrast, Jury, Readout, Unscored};

/// A text of digits and a full stop, as "25.", is that many hundredths loud and none spiteful.
fn literal(calls: &Calls) -> Scripted {
    let calls = calls.clone();
    Scripted::new("literal").with_answers(move |question, text| {
        calls.add();
        let is_loud = (question.system.clone() + &question.after).contains("How loud?");
        let hundredths: f64 = text.split('.').next()?.parse().ok()?;
        Some(if is_loud { hundredths / 100.0 } else { 0.0 })
    })
}

#[test]
fn each_readout_gives_each_agent_its_own_answer_and_each_failure_its_own_row() {
    let ((_folder, resources), model) = (empty_cache(), literal(&Calls::default()));
    let long = format!("25. {}", "And so on. ".repeat(200));
    for readout in [Readout::Answer, Readout::Generate, Readout::Classic] {
        let mut jury = Jury::new(&model, &panel(""), readout, &resources).unwrap();
        let found = jury.score(&articles(["70.", " ", "No number.", &long]), &|_| {}).unwrap();
        let [Ok(first), Err(Unscored::Empty), Err(Unscored::OffList(agent)), Ok(last)] = &found[..]
        else {
            panic!("{found:?}");
        };
        assert_eq!((agent.as_str(), first.is_cut, last.is_cut), ("volume", false, true));
        let scores = first.scores.iter().chain(&last.scores);
        assert!(scores.zip([0.7, 0.0, 0.25, 0.0]).all(|(it, told)| (it - told).abs() < 1e-3));
    }
}

#[test]
fn answers_cover_every_window_and_each_article_is_reported_once() {
    let (_folder, resources) = empty_cache();
    let model = Scripted::new("shouts").with_answers(|_, text| Some(text.contains('!').into()));
    let calm = String::from_iter((0..1500).map(|day| format!("Day {day} was calm. ")));
    let texts = articles([&calm, "", &format!("{calm}Wake up!")]);
    for readout in [Readout::Answer, Readout::Generate] {
        let mut jury = Jury::new(&model, &whole_panel(), readout, &resources).unwrap();
        let told = Calls::default();
        let found = jury.score(&texts, &|_| told.add()).unwrap();
        let [Ok(calm), Err(Unscored::Empty), Ok(hidden)] = &found[..] else { panic!("{found:?}") };
        assert_eq!((told.take(), calm.scores[0], hidden.is_cut), (3, 0.0, false));
        // One window of five: 0.2 + 0.8 / √5.
        assert!((hidden.scores[0] - 0.558).abs() < 0.01, "{hidden:?}");
    }
}

#[test]
fn a_repeat_is_read_once_and_a_second_run_reads_only_what_failed() {
    let ((_folder, resources), calls) = (empty_cache(), Calls::default());
    let run = |model: &Scripted| {
        let mut jury = Jury::new(model, &panel(""), Readout::Answer, &resources).unwrap();
        let told = Mutex::new(Vec::new());
        let texts = articles(["10.", "No number.", "10.", ""]);
        let found = jury.score(&texts, &|was_read| told.lock().unwrap().push(was_read)).unwrap();
        let tokens = [0, 2].map(|row| found[row].as_ref().unwrap().computed_tokens);
        let told = told.into_inner().unwrap();
        assert_eq!(told.len(), texts.len());
        (calls.take(), tokens, told.into_iter().filter(|&was_read| was_read).count())
    };
    let (all, failed) = ((3, [1, 0], 2), (1, [0, 0], 1));
    let [uncached, cached] = [literal(&calls), literal(&calls).cached()];
    assert_eq!([&uncached, &cached, &cached, &uncached].map(run), [all, all, failed, all]);
}

#[test]
fn calibration_divides_out_what_the_model_says_of_nothing() {
    let (_folder, resources) = empty_cache();
    // Nine tenths of the digit 9 and one of 8, whatever the text.
    let model = Scripted::new("habit").with_answers(|_, _| Some(8.9 / 9.0));
    let ninths = |settings| {
        let mut jury = Jury::new(&model, &panel(settings), Readout::Answer, &resources).unwrap();
        9.0 * jury.score(&articles(["A text."]), &|_| {}).unwrap().remove(0).unwrap().scores[0]
    };
    assert!((ninths("") - 8.9).abs() < 0.01 && (ninths("calibrate = true") - 8.5).abs() < 0.03);
}

#[test]
fn only_a_model_whose_answers_follow_the_contrast_passes_its_trial() {
    let (_folder, resources) = empty_cache();
    let versions = |story| {
        [("base", "Well."), ("volume", "Well!")].map(|(dimension, text)| {
            json!({ "story": story, "dimension": dimension, "text": format!("{story} {text}") })
        })
    };
    let lines: Vec<_> = (0..12).flat_map(versions).map(|line| line.to_string()).collect();
    let contrast = Contrast::from_json_lines(&lines.join("\n"), &panel("")).unwrap();
    let passes = |[plain, loud]: [f64; 2]| {
        let model = Scripted::new("tried")
            .with_answers(move |_, text| Some(if text.ends_with('!') { loud } else { plain }));
        let mut jury = Jury::new(&model, &panel(""), Readout::Answer, &resources).unwrap();
        jury.trial(&contrast).unwrap().is_passed()
    };
    assert_eq!([[0.2, 0.8], [0.8, 0.2], [0.5, 0.5]].map(passes), [true, false, false]);
}
