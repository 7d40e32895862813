//! What a rule can find wrong with a claim.

use crate::newsroom::claims::judged::Support;

pub(super) struct Fault {
    pub rule: &'static str,
    pub support: Support,
    /// Whether the claim fails, or is only weakened.
    pub is_fatal: bool,
    pub reason: &'static str,
    /// Where the rule implies none, the fallacy agent may name one.
    pub fallacy: Option<&'static str>,
}

/// A fault, and the sentences that show it.
pub(super) type Finding = (&'static Fault, Vec<usize>);

const fn fatal(
    rule: &'static str,
    support: Support,
    fallacy: Option<&'static str>,
    reason: &'static str,
) -> Fault {
    Fault { rule, support, is_fatal: true, reason, fallacy }
}

const fn mild(rule: &'static str, reason: &'static str) -> Fault {
    Fault { rule, support: Support::Overstated, is_fatal: false, reason, fallacy: None }
}

const HEADLINE: Option<&str> = Some("headline not borne out");
const GENERALISED: Option<&str> = Some("faulty generalization");

pub(super) const OPPOSITE: Fault =
    fatal("contradiction", Support::Contradicted, HEADLINE, "the body reports the opposite");
pub(super) const NOT_FOUND: Fault = fatal(
    "contradiction",
    Support::Contradicted,
    HEADLINE,
    "the body says that no such thing was found",
);
pub(super) const UNDECIDED: Fault =
    fatal("contradiction", Support::Contradicted, HEADLINE, "the body says that it is not decided");
pub(super) const LAB: Fault = fatal(
    "animal_study",
    Support::Overstated,
    GENERALISED,
    "the evidence is from animals or cells, and the claim does not say so",
);
pub(super) const ANECDOTE: Fault = fatal(
    "anecdote",
    Support::Overstated,
    GENERALISED,
    "it makes a general rule of a few people's cases",
);
pub(super) const SELF_SELECTED: Fault = fatal(
    "anecdote",
    Support::Overstated,
    GENERALISED,
    "it speaks for all, from those who chose to answer",
);
pub(super) const CORRELATION: Fault = fatal(
    "correlation",
    Support::Overstated,
    Some("false causality"),
    "it claims a cause, and the evidence shows only that two things go together",
);
pub(super) const CHERRY_PICKED: Fault = fatal(
    "cherry_picking",
    Support::Overstated,
    Some("cherry-picking"),
    "it draws a trend from a short period, beside a longer record",
);
pub(super) const RECOUNTED: Fault = fatal(
    "changed_count",
    Support::Overstated,
    Some("false comparison"),
    "it draws a trend across a change in what is counted",
);
pub(super) const UNTESTED: Fault = fatal(
    "non_sequitur",
    Support::Unsupported,
    Some("conclusion does not follow"),
    "it goes from what a thing contains to an effect that nobody tested",
);
pub(super) const LEAP: Fault = fatal(
    "non_sequitur",
    Support::Unsupported,
    None,
    "it is the writer's own inference, which no source in the article draws",
);
pub(super) const BASELESS: Fault = fatal(
    "no_support",
    Support::Unsupported,
    None,
    "it has no source, and the body does not take it up",
);
pub(super) const OVERREACH: Fault = fatal(
    "argument",
    Support::Overstated,
    None,
    "it reads like a claim that its evidence does not bear out, though no rule says how",
);
pub(super) const PARTLY: Fault = mild(
    "argument",
    "it reads like a claim that is only partly borne out, though no rule says how",
);
pub(super) const ASIDE: Fault = Fault {
    support: Support::Unsupported,
    ..mild("no_support", "it asserts a cause or an outcome with no source or figure")
};
pub(super) const HEARSAY: Fault = Fault {
    support: Support::Unsupported,
    ..mild("no_support", "it rests on hearsay, or on a source that is not named")
};
pub(super) const LIKELY_CAUSE: Fault =
    mild("correlation", "it points to a cause that a study of this kind cannot settle");
pub(super) const EARLY: Fault =
    mild("animal_study", "it is hedged, but leaves out that the evidence is from animals or cells");
pub(super) const CAVEAT: Fault =
    mild("caveat", "it leaves out a limit or a doubt that the body gives");
pub(super) const HYPE: Fault =
    mild("caveat", "its wording is stronger than the effect that the body gives");
