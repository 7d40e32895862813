use super::*;

pub(crate) const TONE: &str = r#"
name = "tone"
labels = ["calm", "angry"]
persona = "You judge tone."
[[agents]]
name = "anger"
low = "calm"
high = "furious"
question = "How angry is it?"
opening = "Its tone is"
"#;

const PETS: &str = r#"name = "pets"
labels = ["cat", "dog", "fish"]
examples = [
  { label = "cat", text = "It purrs." },
  { label = "cat", text = "It climbs." },
  { label = "Dog", text = "It barks." },
]
[[agents]]
name = "surprise"
label = "fish"
statistic = "rank"
[[agents]]
name = "dog"
high = "about dogs"
"#;

fn refusal(text: &str) -> String {
    Panel::from_toml(text).unwrap_err().to_string()
}

#[test]
fn a_misspelt_key_is_reported_with_its_line() {
    let message = refusal(&TONE.replace("question", "qestion"));
    assert!(message.contains("line 9") && message.contains("qestion"), "{message}");
}

#[test]
fn names_that_would_clash_in_the_scores_file_are_refused() {
    assert!(refusal(&TONE.replace("\"anger\"", "\"Label\"")).contains("taken"));
    assert!(refusal(&TONE.replace("\"angry\"]", "\"Calm\"]")).contains("two different"));
}

#[test]
fn a_mistake_of_meaning_is_reported_with_its_line() {
    for (right, wrong, expected) in [
        ("\"fish\"]", "\"gold fish\"]", "line 2: the label \"gold fish\" must be one word"),
        ("\"Dog\"", "\"hound\"", "line 6: \"hound\" is not one of the labels (cat, dog, fish)"),
        ("It climbs.", " ", "line 5: the example has no text"),
        ("label = \"fish\"\n", "", "line 9: with more than two labels, name the agent surprise"),
        ("high = \"about dogs\"", "", "line 13: the agent dog needs `high`"),
        ("examples", "shots = 4\nexamples", "line 3: there are only 3 examples"),
        ("examples", "max_tokens = 3\nexamples", "line 3: `max_tokens` is from 16"),
        ("examples", "fit = { ridge = 0 }\nexamples", "line 3: the ridge must be from"),
    ] {
        let message = refusal(&PETS.replacen(right, wrong, 1));
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_newer_format_is_named_before_its_unknown_keys() {
    assert!(refusal(&format!("format = 4\nnovel = 1\n{TONE}")).contains("format 4"));
}

#[test]
fn probes_outlive_a_comment_but_not_a_new_opening() {
    let of = |text: &str| Panel::from_toml(text).unwrap().probe_fingerprint();
    assert_eq!(of(TONE), of(&format!("# mine\n{TONE}")));
    assert_ne!(of(TONE), of(&TONE.replace("Its tone", "The mood")));
}

#[test]
fn agents_with_a_statistic_come_last_and_are_asked_nothing() {
    let panel = Panel::from_toml(PETS).unwrap();
    assert_eq!((panel.agent_names(), panel.file.asked().len()), (vec!["dog", "surprise"], 1));
}

#[test]
fn scores_lean_to_the_label_with_the_highest_agents() {
    let (pets, tone) = (Panel::from_toml(PETS).unwrap(), Panel::from_toml(TONE).unwrap());
    assert_eq!([[0.9, 0.7], [0.6, 0.7], [0.1, 0.2]].map(|scores| pets.leaning(&scores)), [1, 2, 0]);
    assert_eq!([0.49, 0.5].map(|score| tone.leaning(&[score])), [0, 1]);
    assert_eq!([tone.meaning(0), tone.meaning(1)], ["calm", "furious"]);
}

#[test]
fn the_examples_shown_are_balanced() {
    let panel = Panel::from_toml(&format!("shots = 2\n{PETS}")).unwrap();
    let shown: Vec<_> = panel.file.shown_examples().iter().map(|it| it.text.as_str()).collect();
    assert_eq!(shown, ["It purrs.", "It barks."]);
}

#[test]
fn variants_are_panels_that_differ_as_they_say() {
    let panel = Panel::from_toml(&format!("persona = \"You keep pets.\"\n{PETS}")).unwrap();
    let variants = panel.variants().unwrap();
    let prints: std::collections::HashSet<_> =
        variants.iter().map(|variant| variant.panel.fingerprint()).collect();
    assert_eq!(prints.len(), 8);
    for Variant { is_plain, shots, is_calibrated, panel } in &variants {
        assert_eq!(panel.file.persona.contains("pets"), !is_plain);
        assert_eq!(panel.file.shown_examples().len(), *shots);
        assert_eq!(panel.file.calibrate, *is_calibrated);
    }
    assert_eq!(Panel::from_toml(TONE).unwrap().variants().unwrap().len(), 4);
}
