//! The entailment model, and what rests on it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use newsjury::{Article, Entailment, Resources, Stance};
use newsjury_agents::models::Scripted;

use crate::support::Desk;

fn resources(desk: &Desk) -> Resources {
    let mut resources = Resources::default();
    resources.cache = desk.path("cache");
    resources
}

#[test]
fn the_model_tells_the_three_relations_apart() {
    let desk = Desk::new();
    let premise = "The council voted on Monday to close the old bridge.";
    let hypotheses = ["The council voted.", "The council never voted.", "Drivers are angry.", " "];
    let entailment = Entailment::new(&resources(&desk)).unwrap();
    let found = entailment.relations(&hypotheses.map(|it| (premise, it))).unwrap();
    assert!(found[0].unwrap().entailment > 0.9, "{found:?}");
    assert!(found[1].unwrap().contradiction > 0.9, "{found:?}");
    assert!(found[2].unwrap().neutral > 0.5, "{found:?}");
    assert_eq!(found[3], None);
}

#[test]
fn a_pair_is_read_once_however_it_is_spaced() {
    let (desk, reads) = (Desk::new(), Arc::new(AtomicUsize::new(0)));
    let counter = Arc::clone(&reads);
    let model = Scripted::new("counted").cached().with_pairs(move |_, _| {
        counter.fetch_add(1, Relaxed);
        vec![900.0, 900.0, -900.0]
    });
    for premise in ["It rained.", " It\r\nrained."] {
        let entailment = Entailment::with_model(&model, &resources(&desk)).unwrap();
        let found = entailment.relations(&[(premise, "It is wet.")]).unwrap()[0].unwrap();
        assert_eq!([found.contradiction, found.entailment, found.neutral], [0.5, 0.5, 0.0]);
    }
    assert_eq!(reads.load(Relaxed), 1);
}

const CLAIM: &str = "Tap water in Norby causes blindness.";

#[test]
fn only_a_text_that_stands_behind_a_claim_asserts_it() {
    let desk = Desk::new();
    let model = Entailment::new(&resources(&desk)).unwrap();
    let bare = "Norby's tap water causes blindness.";
    let sober = "The pipes were laid in 1961. Twelve families have moved away.";
    let refuting = "That is the claim of a post that has been shared widely. The city tests its \
        water daily. There is no evidence of harm, and the story is false.";
    for (title, sentence, rest, expected) in [
        ("", "Norby tap water makes you BLIND!! https://a.example/?x #wakeup", "", Stance::Asserts),
        ("Norby families lose their sight", bare, sober, Stance::Asserts),
        ("Norby water story is a hoax", bare, sober, Stance::Denies),
        ("", bare, refuting, Stance::Denies),
        ("", "Tap water in Norby does not cause blindness.", "", Stance::Denies),
        ("", "A candidate claims that Norby's tap water causes blindness.", sober, Stance::Reports),
        ("", "“Norby's tap water causes blindness,” Roe said.", sober, Stance::Reports),
        ("", "https://a.example", sober, Stance::Reports),
    ] {
        let article = Article::new(title, format!("{sentence} {rest}"));
        assert_eq!(model.stance(&article, CLAIM, sentence).unwrap(), expected, "{article:?}");
    }
}

#[test]
fn a_word_of_denial_that_is_part_of_the_claim_denies_nothing() {
    let desk = Desk::new();
    let model = Scripted::new("agrees").with_pairs(|_, _| vec![-4.0, 4.0, 0.0]);
    let model = Entailment::with_model(&model, &resources(&desk)).unwrap();
    let post = "The Norby flood was faked!";
    let stance = |claim| model.stance(&Article::new("", post), claim, post).unwrap();
    assert_eq!(stance("The flood in Norby was a hoax."), Stance::Asserts);
    assert_eq!(stance("There was a flood in Norby."), Stance::Denies);
}

#[test]
fn a_contradiction_is_shown_with_both_sentences() {
    let desk = Desk::new();
    let model = Entailment::new(&resources(&desk)).unwrap();
    let sound = "The café on Mill Street burned down on Monday night. Two cooks were taken to \
        hospital with burns. Crews had the fire out by dawn. The café opened in 1998.";
    assert!(model.contradiction(&Article::new("Fire destroys café", sound)).unwrap().is_none());

    let text = format!("{sound} None of the cooks was taken to hospital.");
    let found = model.contradiction(&Article::new("Fire destroys café", text)).unwrap().unwrap();
    assert_eq!(found.first.text, "Two cooks were taken to hospital with burns.");
    assert_eq!(found.second.text, "None of the cooks was taken to hospital.");

    let title = "No cooks taken to hospital after fire";
    let found = model.contradiction(&Article::new(title, sound)).unwrap().unwrap();
    assert!(found.first.is_headline && found.second.text.starts_with("Two cooks"), "{found:?}");
}

#[test]
fn speakers_who_disagree_are_no_contradiction_and_few_pairs_are_read() {
    let (desk, reads) = (Desk::new(), Arc::new(AtomicUsize::new(0)));
    let counter = Arc::clone(&reads);
    let model = Scripted::new("contrary").with_pairs(move |_, _| {
        counter.fetch_add(1, Relaxed);
        vec![6.0, -2.0, -3.0]
    });
    let model = Entailment::with_model(&model, &resources(&desk)).unwrap();
    let finds = |text: &str| model.contradiction(&Article::new("", text)).unwrap().is_some();
    assert!(finds("The old bridge is safe. The old bridge is not safe."));
    for text in [
        "Roe said the old bridge is safe. Poe said the old bridge is not safe.",
        "“Look at it. The old bridge is safe.” The old bridge is not safe.",
        "A post claims the old bridge is safe. The old bridge is not safe.",
        "The old bridge looked safe. But the old bridge is not safe.",
        "Is the old bridge safe? The old bridge is not safe.",
        "The old bridge is safe. The old bridge is safe.",
        "",
    ] {
        assert!(!finds(text), "{text}");
    }
    reads.store(0, Relaxed);
    assert!(finds(&String::from_iter(
        (0..900).map(|it| format!("Pier p{} has {it} cracks. ", it / 2))
    )));
    assert_eq!(reads.load(Relaxed), 6);
}
