//! The rules alone, each on an article that breaks it and on a near twin that does not.

use newsjury_agents::articles::Article;

use super::case::{Case, is_backed};
use super::verdict::weigh;
use super::{MOST_CHARACTERS, rules};
use crate::newsroom::claims::outline::Outline;

/// The rule that fails the central claim, or with a `?` the one that weakens it.
fn finding(title: &str, text: &str) -> String {
    let outline = Outline::new(&Article::new(title, text), MOST_CHARACTERS).unwrap();
    rules::central_fault(&Case::new(&outline)).map_or(String::new(), |(fault, _)| {
        format!("{}{}", fault.rule, if fault.is_fatal { "" } else { "?" })
    })
}

#[test]
fn a_rule_decides_unless_the_agent_is_well_against_it() {
    let article = Article::new("Tea prevents colds", "Researchers surveyed 900 adults.");
    let case = Case::new(&Outline::new(&article, MOST_CHARACTERS).unwrap());
    let rule =
        |found, chances| weigh(&case, found, chances).0.map(|(it, _)| (it.rule, it.is_fatal));
    assert_eq!(rule(rules::central_fault(&case), [0.6, 0.2, 0.2]), Some(("correlation", true)));
    assert_eq!(rule(rules::central_fault(&case), [0.9, 0.05, 0.05]), None);
    assert_eq!(rule(None, [0.1, 0.6, 0.3]), Some(("argument", false)));
}

#[test]
fn a_cause_takes_an_experiment() {
    let survey = "Researchers surveyed 900 adults. Tea drinkers had fewer colds.";
    assert_eq!(finding("Tea prevents colds", survey), "correlation");
    assert_eq!(finding("Tea may prevent colds", survey), "correlation?");
    assert_eq!(finding("Tea is linked to fewer colds", survey), "");
    let trial = "Researchers randomly assigned 900 adults. Those who drank tea had fewer colds.";
    assert_eq!(finding("Tea prevents colds", trial), "");
    assert_eq!(
        finding("Tea prevents colds", &format!("{survey} There was no randomised trial.")),
        "correlation"
    );
}

#[test]
fn an_animal_study_must_say_so() {
    let text = "Scientists fed plums to mice. The animals ran further.";
    assert_eq!(finding("Plums boost your stamina", text), "animal_study");
    assert_eq!(finding("Plums boost stamina in mice", text), "");
}

#[test]
fn the_body_may_contradict_its_headline() {
    let text =
        "The council gave its yearly count on Monday. Thefts fell to 310. Car thefts dropped most.";
    assert_eq!(finding("Thefts rise in Norby", text), "contradiction");
    assert_eq!(finding("Thefts fall in Norby", text), "");
    let tests = "The lake was tested in May. Inspectors found no sewage in any sample.";
    assert_eq!(finding("Sewage fouls Norby lake", tests), "contradiction");
    assert_eq!(finding("No sewage in Norby lake", tests), "");
}

#[test]
fn one_persons_case_is_no_rule() {
    let story = "Ann Roe, 52, gave up bread, and her back stopped aching.";
    let title = "Giving up bread cures back pain";
    assert_eq!(finding(title, &format!("{story} Anyone can do the same.")), "anecdote");
    assert_eq!(finding("Norby woman gives up bread", story), "");
}

#[test]
fn a_trend_must_name_its_period() {
    let text = "The lake rose a metre in April. Over the past 30 years it has lost six metres.";
    assert_eq!(finding("Norby lake is recovering", text), "cherry_picking");
    assert_eq!(finding("Norby lake rebounds in April", text), "");
}

#[test]
fn a_change_of_counting_is_no_trend() {
    let text = "Police logged 900 thefts last year. They now use a broader definition of theft.";
    assert_eq!(finding("Thefts soar in Norby", text), "changed_count");
    assert_eq!(finding("Recorded thefts soar under a new definition", text), "");
}

#[test]
fn an_inquiry_may_name_the_cause_of_one_event() {
    let text = "The wall fell in May. Its ties had rusted through in the years before.";
    assert_eq!(finding("Rust caused the fall of the harbour wall", text), "correlation");
    assert_eq!(finding("Rust caused the fall of the harbour wall, inquiry finds", text), "");
}

#[test]
fn hearsay_is_no_source() {
    assert!(is_backed("The mayor said that the plant is closing."));
    assert!(!is_backed("Insiders said that the plant is closing."));
}

#[test]
fn true_chemistry_proves_no_cure() {
    let text = "Leeks are rich in kaempferol, chemists said. Kaempferol is an antioxidant.";
    assert_eq!(finding("Leeks cure gout, say chemists", text), "non_sequitur");
    assert_eq!(finding("Leeks are rich in kaempferol", text), "");
}

#[test]
fn a_buried_doubt_weakens_and_does_not_fail() {
    let text =
        "Patients were randomly assigned to the gel. The trial was funded by the manufacturer.";
    assert_eq!(finding("New gel heals burns", text), "caveat?");
}

#[test]
fn a_question_leaves_the_claim_to_the_lead() {
    let text = "Tea prevents colds. Researchers surveyed 900 adults.";
    assert_eq!(finding("Is tea good for you?", text), "correlation");
    assert_eq!(finding("", text), "correlation");
}
