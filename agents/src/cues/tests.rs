//! The counts, held to ones made by hand.

use super::Cues;

const LISTS: &str = r#"
format = 1
language = "en"
function_words = ["the", "this", "and", "you", "not"]
first_person = ["i", "we", "us"]
second_person = ["you"]
sharing = ["share this", "share share", "pass it on"]
reporting = ["said"]
politics = ["mayor"]
"#;

fn cues() -> Cues {
    Cues::new(&[LISTS]).unwrap()
}

#[test]
fn each_cue_is_a_count_per_word() {
    let text =
        "We're told the mayor said you lied, i.e. the US did! Share share this and pass it on!";
    let counts = cues().count("WAKE up!", text);
    let rate = |count: f64| Some(count / 20.0);
    let length = Some(20f64.ln());
    let expected = [rate(3.), rate(1.), rate(1.), rate(1.), rate(2.), rate(1.), length, rate(1.)];
    assert_eq!((counts.values, counts.words, counts.language.as_str()), (expected, 20, "en"));
}

#[test]
fn datelines_and_abbreviations_are_not_shouting() {
    let shouted = |text| {
        let counts = cues().count("", text);
        (counts.values[1].unwrap() * counts.words as f64).round()
    };
    assert_eq!(shouted("NEW YORK (Wire) - The FBI, the DPWH and the agency (NASA) met."), 0.0);
    assert_eq!(shouted("AFTER the storm, the port opened."), 0.0);
    assert_eq!(shouted("WAKE UP! This is NOT the CAFÉ."), 3.0);
}

#[test]
fn what_cannot_be_counted_is_blank() {
    let counts =
        cues().count("", "Мэр города сообщил, что новый мост откроют только в мае этого года!");
    let counted = counts.values.map(|value| value.is_some());
    assert_eq!(counted, [true, true, false, false, false, false, true, false]);
    assert_eq!(cues().count(" ", "!!!").values, [None; 8]);
}

#[test]
fn faulty_lists_are_refused() {
    let refusal = |lists: &[&str]| Cues::new(lists).unwrap_err().to_string();
    assert!(refusal(&["format = 2"]).contains("newer newsjury"));
    assert!(refusal(&[LISTS, LISTS]).contains("twice"));
    assert!(refusal(&[&LISTS.replace("sharing", "shareing")]).contains("shareing"));
    assert!(refusal(&[&LISTS.replace("mayor", "!")]).contains("holds no word"));
}
