//! The grounds that each verdict takes, on scripted models.

use newsjury_agents::articles::Article;
use newsjury_agents::models::Scripted;
use newsjury_agents::{Resources, Writer};
use serde_json::{Value, json};

use super::headline::{HeadlineCheck, nearest};
use super::outline::{Case, Outline};
use super::{Method, Report, Status, Verdict, claim, holistic, hybrid};
use crate::newsroom::entailment::Entailment;
use crate::newsroom::finding::{FactCheck, Match, Ruling};
use crate::newsroom::stance::Stance;

const TITLE: &str = "Tap water causes cancer";
const TEXT: &str = "The town has 9,000 taps. No test has found any harm. Ann Roe fears the worst.";

fn outline(article: &Article) -> Outline {
    Outline::new(article, hybrid::MOST_CHARACTERS).unwrap()
}

fn resources(folder: &tempfile::TempDir) -> Resources {
    let mut resources = Resources::default();
    resources.cache = folder.path().into();
    resources
}

/// A sentence's number, its verdict, its ground and its source.
type Said = (usize, &'static str, usize, &'static str);
/// A sentence's number, the fact-check's ruling, and the article's stance.
type Checked = (usize, Ruling, Option<Stance>);

/// The report, where a model gives these verdicts and the archive these matches.
fn report(title: &str, said: &[Said], opinion: &str, checked: &[Checked]) -> Report {
    let claims = said.iter().map(|(sentence, verdict, ground, source)| {
        json!({"sentence": sentence, "verdict": verdict, "ground": ground, "source": source, "confidence": 80})
    });
    let reply = json!({
        "claims": Value::from_iter(claims), "main_argument": "A.", "logical_assessment": "B.",
        "fallacy": "none", "reasoning": "C.", "article_verdict": opinion,
    });
    let is_checked = !checked.is_empty();
    let model = Scripted::new("editor").with_replies(move |brief, _| {
        assert_eq!(format!("{brief:?}").contains("by Norby Checks"), is_checked);
        reply.clone()
    });
    let (article, folder) = (Article::new(title, TEXT), tempfile::tempdir().unwrap());
    let outline = outline(&article);
    let matches = checked.iter().map(|&(sentence, ruling, stance)| Match {
        fact_check: FactCheck {
            ruling,
            publisher: Some("Norby Checks".into()),
            ..FactCheck::default()
        },
        probability: 0.9,
        span: outline.sentences[sentence - 1].clone(),
        stance,
    });
    let mut cases = [Case { article: &article, matches: Some(matches.collect()), outline }];
    let mut writer = Writer::new(&model, &resources(&folder)).unwrap();
    let mut judged = holistic::judge(&mut writer, &mut cases, &|_| {}).unwrap().remove(0).unwrap();
    let [Case { outline, matches, .. }] = cases;
    claim::settle(&mut judged.claims, matches.unwrap(), &outline);
    Report::new("1".into(), Method::Holistic, Ok(judged))
}

fn verdicts(report: Report) -> (Status, Verdict) {
    (report.claims[0].verdict, report.article_verdict.unwrap())
}

#[test]
fn a_models_word_alone_endorses_and_faults_nothing() {
    for verdict in ["confirmed", "refuted", "disputed", "contradicted", "overstated", "attributed"]
    {
        // A sentence is no ground against itself, and the article names no such source.
        let found = report(TITLE, &[(1, verdict, 1, "NASA")], "misleading", &[]);
        assert!(found.notes[0].contains("showed no grounds"));
        assert_eq!(verdicts(found), (Status::Unchecked, Verdict::NoFaultFound), "{verdict}");
    }
    assert_eq!(report(TITLE, &[], "misleading", &[]).withheld.unwrap().code, "no_claims");
}

#[test]
fn a_sentence_of_the_article_is_a_ground() {
    let found = report(TITLE, &[(1, "contradicted", 3, "")], "no_fault_found", &[]);
    assert_eq!(found.claims[0].rests_on[0].text, "No test has found any harm.");
    assert_eq!(verdicts(found), (Status::Contradicted, Verdict::Misleading));
    let found = report(TITLE, &[(1, "attributed", 4, "Ann Roe")], "no_fault_found", &[]);
    assert_eq!(found.claims[0].source.as_deref(), Some("Ann Roe"));
}

#[test]
fn a_fact_check_decides_only_what_the_article_asserts() {
    let unchecked = (Status::Unchecked, Verdict::NoFaultFound);
    let with = |verdict, checked: &[Checked]| {
        verdicts(report(TITLE, &[(1, verdict, 0, "")], "no_fault_found", checked))
    };
    let asserted = |ruling| (1, ruling, Some(Stance::Asserts));
    for (rulings, expected) in [
        (&[Ruling::Refuted][..], (Status::Refuted, Verdict::Misleading)),
        (&[Ruling::Disputed], (Status::Disputed, Verdict::Mixed)),
        (&[Ruling::Unrated, Ruling::Confirmed], (Status::Confirmed, Verdict::NoFaultFound)),
        (&[Ruling::Confirmed, Ruling::Refuted], (Status::Disputed, Verdict::Mixed)),
        (&[Ruling::Unrated], unchecked),
    ] {
        assert_eq!(
            with("confirmed", &Vec::from_iter(rulings.iter().copied().map(asserted))),
            expected
        );
    }
    for stance in [Stance::Denies, Stance::Reports] {
        assert_eq!(with("refuted", &[(1, Ruling::Refuted, Some(stance))]), unchecked);
    }
    // Outside English, the model's reading stands in for the stance.
    assert_eq!(with("refuted", &[(1, Ruling::Refuted, None)]).0, Status::Refuted);
    assert_eq!(with("confirmed", &[(1, Ruling::Refuted, None)]), unchecked);
}

#[test]
fn a_matched_sentence_is_always_listed() {
    let (said, checked) =
        ([(1, "unchecked", 0, "")], [(3, Ruling::Refuted, Some(Stance::Asserts))]);
    let found = report(TITLE, &said, "no_fault_found", &checked);
    assert!(found.claims[1].reason.as_ref().unwrap().contains("Norby Checks"));
    assert_eq!(verdicts(found), (Status::Unchecked, Verdict::Mixed));
    let untitled = report("", &said, "no_fault_found", &checked);
    assert_eq!(verdicts(untitled), (Status::Refuted, Verdict::Misleading));
    let lead = [(2, Ruling::Refuted, Some(Stance::Asserts))];
    let in_lead = report(TITLE, &said, "no_fault_found", &lead);
    assert_eq!(verdicts(in_lead), (Status::Refuted, Verdict::Misleading));
}

/// The sentence that faults the headline, where the model finds a contradiction in any "not".
fn denier(title: &str, text: &str) -> Option<String> {
    let model = Scripted::new("nots").with_pairs(|first, second| {
        let is_opposed = first.contains(" not ") != second.contains(" not ");
        if is_opposed { vec![4.0, -3.0, 0.0] } else { vec![-3.0, -3.0, 3.0] }
    });
    let folder = tempfile::tempdir().unwrap();
    let model = Entailment::with_model(&model, &resources(&folder)).unwrap();
    let outline = outline(&Article::new(title, text));
    let check = HeadlineCheck::new(&model, &outline, &nearest(&outline, 0)).unwrap();
    Some(check?.fault()?.sentence.text)
}

#[test]
fn a_headline_is_faulted_by_the_sentence_that_denies_it() {
    let (burst, held) = ("The Norby dam burst on Monday.", "The Norby dam did not burst.");
    assert_eq!(denier("Norby dam bursts", &format!("It rained all week. {held}")).unwrap(), held);
    assert_eq!(denier("Norby dam did not burst", burst).unwrap(), burst);
    assert_eq!(denier("Norby dam bursts", burst), None);
    assert_eq!(denier("Norby dam did not burst", held), None);
    assert_eq!(denier("Norby dam bursts", "Why?"), None);
}

#[test]
fn claims_are_ranked_over_the_whole_article() {
    let filler = "I think that we should all be kinder. ".repeat(900);
    let last = "Crime rose 40 percent under the last governor.";
    let outline = outline(&Article::new("Thoughts on our town", format!("{filler}{last} {last}")));
    let ranked: Vec<_> = hybrid::ranked(&outline).iter().map(|it| outline.text(it.0)).collect();
    assert_eq!(ranked, ["Thoughts on our town", last]);
}
