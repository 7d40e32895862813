//! The archive on scripted models, whose vectors are near where texts share words.

use std::sync::atomic::{AtomicUsize, Ordering};

use newsjury_agents::models::Scripted;

use super::readers::Readers;
use super::*;
use crate::{Article, Config, FactCheck};

const OWLS: &str = "The owls of Harrowmere were given the right to vote in the election for mayor.";

struct Rig {
    _folder: tempfile::TempDir,
    config: Config,
    archive: Archive,
}

fn readers(name: &str, config: &Config) -> Readers {
    let relevance = |query: &str, text: &str| vec![if text.contains(query) { 9.0 } else { -9.0 }];
    let entailment = Scripted::new("entailment").with_pairs(|_, _| vec![-5.0, 5.0, -5.0]);
    Readers::scripted(&Scripted::new(name).with_pairs(relevance), &entailment, &config.resources)
}

fn fact_check(id: &str, claim: &str, rating: &str) -> FactCheck {
    let (ruling, rating) = (rating::ruling(rating), Some(rating.into()));
    FactCheck { id: id.into(), claim: claim.into(), rating, ruling, ..FactCheck::default() }
}

fn delivery(fact_checks: &[FactCheck]) -> Delivery {
    Delivery { origin: "a.csv".into(), fact_checks: fact_checks.into(), unusable: 0, repeated: 0 }
}

impl Rig {
    fn new() -> Self {
        let (folder, mut config) = (tempfile::tempdir().unwrap(), Config::default());
        let path = folder.path().join("archive.sqlite");
        (config.archive, config.resources.cache) = (Some(path.clone()), folder.path().into());
        Self { archive: Archive::open_or_create(&path).unwrap(), config, _folder: folder }
    }

    /// The new, the updated, the unchanged, and those that the model read.
    fn add(&mut self, fact_checks: &[FactCheck]) -> [usize; 4] {
        let (read, mut readers) = (AtomicUsize::new(0), readers("words", &self.config));
        let progress = |was_read| _ = read.fetch_add(usize::from(was_read), Ordering::Relaxed);
        let added = self.archive.add_with(&delivery(fact_checks), &mut readers, &progress).unwrap();
        [added.new, added.updated, added.unchanged, read.into_inner()]
    }

    fn matcher(&self) -> Matcher {
        let mut matcher = Matcher::new(&self.config).unwrap();
        matcher.readers = readers("words", &self.config);
        matcher
    }
}

fn matched(matcher: &mut Matcher, text: &str) -> Vec<String> {
    let matches = matcher.matches(&Article::new("", text)).unwrap().unwrap();
    matches.into_iter().map(|it| it.fact_check.id).collect()
}

fn numbered(count: usize) -> Vec<FactCheck> {
    let claim = |number| format!("The bus on route {number} has been late for all of this year.");
    (0..count).map(|number| fact_check(&number.to_string(), &claim(number), "True")).collect()
}

#[test]
fn adding_again_updates_and_reads_only_new_words() {
    let (mut rig, mut rows) = (Rig::new(), numbered(3));
    assert_eq!(rig.add(&rows), [3, 0, 0, 3]);
    let revision = rig.archive.revision().unwrap();
    assert_eq!((rig.add(&rows), rig.archive.revision().unwrap()), ([0, 0, 3, 0], revision));
    rows[0] = fact_check("0", &rows[0].claim, "False");
    rows[1].claim = OWLS.into();
    assert_eq!(rig.add(&rows), [0, 2, 1, 1]);
    rows.rotate_right(1);
    assert_eq!(rig.archive.list(&Choice::default()).unwrap(), rows);
}

#[test]
fn a_run_that_is_stopped_resumes_after_its_last_batch() {
    let (mut rig, rows) = (Rig::new(), numbered(300));
    let (read, mut readers) = (AtomicUsize::new(0), readers("words", &rig.config));
    let stop = |_| assert!(read.fetch_add(1, Ordering::Relaxed) < 280, "stopped on purpose");
    let add = || rig.archive.add_with(&delivery(&rows), &mut readers, &stop);
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(add)).is_err());
    assert_eq!(rig.add(&rows), [44, 0, 256, 44]);
}

#[test]
fn two_publishers_may_use_one_id() {
    let mut rig = Rig::new();
    let by = |name: &str| FactCheck { publisher: Some(name.into()), ..fact_check("1", OWLS, "No") };
    rig.add(&[by("A")]);
    assert_eq!(rig.add(&[by("B")]), [1, 0, 0, 1]);
    let choice = Choice { publisher: Some("a".into()), ..Choice::default() };
    assert_eq!(rig.archive.remove(&choice).unwrap(), 1);
    assert_eq!(rig.archive.list(&Choice::default()).unwrap(), [by("B")]);
}

#[test]
fn a_matcher_follows_what_is_added_and_removed() {
    let mut rig = Rig::new();
    let mut matcher = rig.matcher();
    assert_eq!(matched(&mut matcher, OWLS), [""; 0]);
    let before = matcher.fingerprint().unwrap();
    rig.add(&[numbered(150), vec![fact_check("owls", OWLS, "False")]].concat());
    assert_eq!(matched(&mut matcher, OWLS), ["owls"]);
    assert_ne!(matcher.fingerprint().unwrap(), before);
    rig.archive.remove(&Choice { ids: vec!["owls".into()], ..Choice::default() }).unwrap();
    assert_eq!(matched(&mut matcher, OWLS), [""; 0]);
    let nearest = matcher.search(&Article::new("", OWLS)).unwrap();
    assert_eq!(Vec::from_iter(nearest.iter().map(|it| it.matched)), [false; 5]);
}

#[test]
fn a_claim_is_found_deep_in_an_article_with_every_publishers_check() {
    let mut rig = Rig::new();
    let checks = ["True", "False", "Mixture"].map(|rating| fact_check(rating, OWLS, rating));
    rig.add(&[numbered(20), checks.into()].concat());
    let filler: String = (0..80).map(|it| format!("The café sold {it} cakes that day. ")).collect();
    let article = Article::new("Local news in brief", format!("{filler}{OWLS} Rain is due."));
    let matches = rig.matcher().matches(&article).unwrap().unwrap();
    let ids = Vec::from_iter(matches.iter().map(|it| it.fact_check.id.as_str()));
    assert_eq!((ids, matches[0].span.text.as_str()), (vec!["False", "True", "Mixture"], OWLS));
}

#[test]
fn the_vectors_of_another_model_are_refused() {
    let mut rig = Rig::new();
    rig.add(&numbered(1));
    let mut matcher = rig.matcher();
    matcher.readers = readers("other", &rig.config);
    let refusal = matcher.search(&Article::new("", OWLS)).unwrap_err().to_string();
    assert!(refusal.contains("another embedding model"), "{refusal}");
}
