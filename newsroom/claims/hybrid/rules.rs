//! The rules that hold the central claim against the body. docs/methods.md lists them.

use super::case::{Case, is_attributed, is_backed, is_spoken};
use super::faults::{self, Finding};
use super::signs::{SIGNS, stems};

/// The first fault that fails the claim, or else the first that weakens it.
pub(super) fn central_fault(case: &Case) -> Option<Finding> {
    // A report of an accusation or a debunking does not make the claim itself.
    if case.says(&SIGNS.secondhand) {
        return None;
    }
    let rules = [
        opposite,
        not_found,
        undecided,
        lab,
        few_people,
        cherry_picked,
        recounted,
        correlation,
        untested,
        leap,
        baseless,
        caveat,
    ];
    rules.iter().filter_map(|rule| rule(case)).min_by_key(|(fault, _)| !fault.is_fatal)
}

fn opposite(case: &Case) -> Option<Finding> {
    let pairs = SIGNS.opposites.iter().flat_map(|[a, b]| [(a, b), (b, a)]);
    let mut claimed = pairs.filter(|(own, other)| case.says(own) && !case.says(other));
    claimed.find_map(|(own, other)| {
        let (agreeing, opposing) = (case.all(own), case.all(other));
        let is_on_subject = opposing.iter().any(|&it| case.shared_stems(&case.sentences[it]) > 0);
        let is_opposed =
            opposing.len() >= 2 * agreeing.len() && (is_on_subject || opposing.len() > 1);
        let is_plain = !case.says(&SIGNS.negation) && !agreeing.contains(&case.lead);
        (is_opposed && is_plain && !case.is_causal()).then_some((&faults::OPPOSITE, opposing))
    })
}

fn not_found(case: &Case) -> Option<Finding> {
    let is_main_result = |text: &str| case.shared_stems(text) > 0 || text.contains("the groups");
    let denies_it = |text: &str| {
        let object =
            |[.., after]: [&str; 3]| after.split(' ').take(6).collect::<Vec<_>>().join(" ");
        let denied = SIGNS.null_finding.split(text).map(object).unwrap_or_default();
        case.shared_stems(&denied) > 0
            || (case.is_causal() && SIGNS.null_result.is_in(text) && is_main_result(text))
    };
    let (sentence, _) = case.body().find(|(_, text)| denies_it(text))?;
    (!case.says(&SIGNS.negation)).then(|| (&faults::NOT_FOUND, vec![sentence]))
}

fn undecided(case: &Case) -> Option<Finding> {
    let is_settled = case.says(&SIGNS.decision) && !case.says(&SIGNS.plan) && !case.is_hedged();
    let sentence = case.find(&SIGNS.undecided)?;
    (is_settled && !case.lead_says(&SIGNS.decision)).then(|| (&faults::UNDECIDED, vec![sentence]))
}

fn lab(case: &Case) -> Option<Finding> {
    let sentence = case.find(&SIGNS.lab_subject)?;
    case.find(&SIGNS.research)?;
    let is_owned = case.says(&SIGNS.lab_subject) || case.says(&SIGNS.stays_in_lab);
    let fault = if case.is_hedged() { &faults::EARLY } else { &faults::LAB };
    (!is_owned && case.find(&SIGNS.people_tested).is_none()).then(|| (fault, vec![sentence]))
}

fn few_people(case: &Case) -> Option<Finding> {
    if case.is_hedged() {
        return None;
    }
    if let Some(sentence) = case.find(&SIGNS.self_selected).filter(|_| !case.says(&SIGNS.own_crowd))
    {
        return Some((&faults::SELF_SELECTED, vec![sentence]));
    }
    if let Some(sentence) = case.find(&SIGNS.tiny_sample).filter(|_| case.is_causal()) {
        return Some((&faults::ANECDOTE, vec![sentence]));
    }
    let person = case.find(&SIGNS.one_person)?;
    let rule = case.all(&SIGNS.everyone).into_iter().find(|&it| !is_spoken(&case.sentences[it]))?;
    let is_studied = case.find_affirmed(&SIGNS.experiment).or(case.find(&SIGNS.people_tested));
    (case.is_causal() && is_studied.is_none()).then(|| (&faults::ANECDOTE, vec![person, rule]))
}

fn cherry_picked(case: &Case) -> Option<Finding> {
    let names_its_period = [&SIGNS.long_period, &SIGNS.short_period].iter().any(|it| case.says(it));
    if !case.says(&SIGNS.trend) || names_its_period || case.lead_says(&SIGNS.long_period) {
        return None;
    }
    let is_record = |&sentence: &usize| SIGNS.record_set.is_in(&case.sentences[sentence]);
    let longer = case.all(&SIGNS.long_period).into_iter().find(|it| !is_record(it));
    let shown = vec![case.find(&SIGNS.short_period)?, case.find(&SIGNS.odd_start).or(longer)?];
    Some((&faults::CHERRY_PICKED, shown))
}

fn recounted(case: &Case) -> Option<Finding> {
    let sentence = case.find(&SIGNS.recounted)?;
    let is_owned = case.says(&SIGNS.recounted) || case.lead_says(&SIGNS.recounted);
    (case.says(&SIGNS.trend) && !is_owned && !case.is_hedged())
        .then(|| (&faults::RECOUNTED, vec![sentence]))
}

fn correlation(case: &Case) -> Option<Finding> {
    let admission = case.find(&SIGNS.no_cause_shown);
    if !case.is_causal() || (case.shows_a_cause() && admission.is_none()) {
        return None;
    }
    let shown: Vec<_> = case.find(&SIGNS.observational).into_iter().chain(admission).collect();
    let is_careful =
        case.is_hedged() || (case.find_affirmed(&SIGNS.adjusted).is_some() && admission.is_none());
    let fault = if is_careful { &faults::LIKELY_CAUSE } else { &faults::CORRELATION };
    (!shown.is_empty()).then_some((fault, shown))
}

fn untested(case: &Case) -> Option<Finding> {
    let sentence = case.find(&SIGNS.composition)?;
    let is_tested = case.find_affirmed(&SIGNS.experiment).or(case.find(&SIGNS.people_tested));
    let is_bold = !case.is_hedged() && !case.says(&SIGNS.stays_in_lab);
    let is_claimed = case.says(&SIGNS.remedy_or_poison) && case.is_causal() && is_bold;
    (is_claimed && is_tested.is_none()).then(|| (&faults::UNTESTED, vec![sentence]))
}

fn leap(case: &Case) -> Option<Finding> {
    let is_leap = |text: &str| {
        let is_own = !is_spoken(text) && !SIGNS.hedge.is_in(text);
        SIGNS.inference.is_in(text) && is_own && case.shared_stems(text) > 0
    };
    case.body().find(|(_, text)| is_leap(text)).map(|(index, _)| (&faults::LEAP, vec![index]))
}

fn baseless(case: &Case) -> Option<Finding> {
    let [_, charge, _] = SIGNS.grave.split(case.claim())?;
    let rest = || case.body().filter(|(index, _)| *index != case.lead);
    let is_taken_up = rest().any(|(_, text)| !stems(text).is_disjoint(&stems(charge)));
    (!is_taken_up && !is_attributed(&case.sentences[case.lead]) && !is_attributed(case.claim()))
        .then(|| (&faults::BASELESS, Vec::new()))
}

fn caveat(case: &Case) -> Option<Finding> {
    let hype = case.find(&SIGNS.modest).filter(|_| case.says(&SIGNS.hype));
    let is_modest = case.is_hedged() || case.says(&SIGNS.negation);
    let caveat = case.find(&SIGNS.caveat).filter(|_| !is_modest);
    hype.map(|it| (&faults::HYPE, vec![it])).or(caveat.map(|it| (&faults::CAVEAT, vec![it])))
}

/// Whether a sentence asserts a cause or an outcome on the writer's word alone.
pub(super) fn is_bare_assertion(text: &str) -> bool {
    let asserts = SIGNS.causal.is_in(text) || SIGNS.inference.is_in(text);
    asserts && !is_backed(text) && !SIGNS.hedge.is_in(text) && !SIGNS.negation.is_in(text)
}
