//! Does the body deny its headline? The entailment model and some words of denial give five signs.
//!
//! probability = logistic(bias + weights · signs), as fitted on people's real headlines.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use newsjury_text::Span;
use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::claim::{Fault, Status};
use super::outline::Outline;
use crate::newsroom::checker::rounded;
use crate::newsroom::entailment::head::Head;
use crate::newsroom::entailment::{Entailment, Relation};
use crate::newsroom::error::Result;
use crate::newsroom::finding::SpanSchema;

/// The sentences that the model reads beside the headline, and those that it reads both ways.
const READ: usize = 3;
const READ_BOTH_WAYS: usize = 2;
/// Enough to take "closes" for "closed".
const STEM_LETTERS: usize = 5;
const STOP_WORDS: &str = "about after against all also and are been before but can could did does \
    for from had has have her his how into its may more most new not one our out over said says she \
    study than that the their them they this was were what when which who why will with would you your";

static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    words(
        r"hoax\w*|fake[ds]?|false\w*|untrue|debunk\w*|den(y|ie[sd]|ial|ying)|bogus|prank\w*|satir\w+
        |refut\w+|dismiss\w*|doubt\w*|myth|fabricat\w+|(not|\w+n't) (true|real|the case)
        |no (evidence|truth|proof)|fooled|duped|stunt|incorrect\w*|inaccurate|erroneous\w*
        |misinformation|disput\w+|retract\w*|s[kc]eptic\w*|unfounded|baseless|spoof|made up|parody
        |photoshopped|doctored|contrary to|turn(s|ed)? out|misleading|wrong|flawed|scam
        |unsubstantiated|unproven|lacks evidence",
    )
});
static NEGATION: LazyLock<Regex> = LazyLock::new(|| words(r"no|not|never|nope|cannot|\w+n't"));

/// ASCII patterns compile many times faster.
fn words(choices: &str) -> Regex {
    let pattern = format!(r"(?i)\b({})\b", choices.lines().map(str::trim).collect::<String>());
    RegexBuilder::new(&pattern).unicode(false).build().expect("the patterns are valid")
}

#[derive(Deserialize)]
struct Fitted {
    threshold: f64,
    #[serde(flatten)]
    head: Head,
}

static FITTED: LazyLock<Fitted> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/claims/headline.toml")).expect("a test reads them")
});

/// The headline, held against the body.
#[derive(Serialize, ToSchema)]
pub struct HeadlineCheck {
    /// That the body denies it, among articles of which a third do.
    pub probability: f64,
    /// What the probability rests on.
    pub signs: BTreeMap<String, f64>,
    /// The one that is most at odds with it. Without one it is not faulted.
    #[schema(value_type = Option<SpanSchema>, required)]
    pub sentence: Option<Span>,
}

/// A sentence of the body, beside the headline.
pub(super) struct Near {
    pub sentence: usize,
    /// Its place in the body, from 0.
    place: f64,
    /// The share of the headline's stems that it has, and the same with the sentence before it.
    pub overlap: f64,
    context: f64,
    denies: bool,
    negates: bool,
}

/// The starts of the words that carry a text's meaning.
fn stems(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_alphabetic()).map(str::to_lowercase);
    let words = words.filter(|word| word.len() > 2 && !STOP_WORDS.split(' ').any(|it| it == word));
    words.map(|word| word.trim_end_matches('s').chars().take(STEM_LETTERS).collect()).collect()
}

/// Whether a text calls something false.
pub(super) fn denies(text: &str) -> bool {
    DENIAL.is_match(text.as_bytes())
}

fn negates(text: &str) -> bool {
    NEGATION.is_match(text.as_bytes()) || denies(text)
}

/// The statements after a claim, those with most of its words first.
pub(super) fn nearest(outline: &Outline, claim: usize) -> Vec<Near> {
    let (own, mut near) = (stems(outline.text(claim)), Vec::<Near>::new());
    for sentence in outline.statements().filter(|&sentence| sentence > claim) {
        let text = outline.text(sentence);
        let overlap = own.intersection(&stems(text)).count() as f64 / own.len().max(1) as f64;
        let context = near.last().map_or(overlap, |last| last.overlap.max(overlap));
        let (place, denies) = (near.len() as f64, denies(text));
        near.push(Near { sentence, place, overlap, context, denies, negates: negates(text) });
    }
    near.sort_by(|a, b| b.overlap.total_cmp(&a.overlap));
    near
}

fn most(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::max)
}

impl Near {
    /// What comes early, and is on the headline's subject, counts most.
    fn denial(&self) -> f64 {
        f64::from(self.denies) * (4.0 * self.context).min(1.0) / (1.0 + self.place / 4.0)
    }

    fn negation(&self) -> f64 {
        f64::from(self.negates) * self.overlap / (1.0 + self.place / 8.0)
    }
}

impl HeadlineCheck {
    /// `near` are the headline's [`nearest`]. `None` if there are none.
    pub(super) fn new(
        model: &Entailment,
        outline: &Outline,
        near: &[Near],
    ) -> Result<Option<Self>> {
        let (headline, text) = (outline.text(0), |it: &Near| outline.text(it.sentence));
        let (is_negative, closest) = (negates(headline), &near[..near.len().min(READ)]);
        let denying = |it: &&Near| it.negation() + 0.3 * it.denial();
        let denier = near.iter().max_by(|a, b| denying(a).total_cmp(&denying(b)));
        let denier = denier.filter(|it| !is_negative && denying(it) > 0.0);
        let read: Vec<_> = closest.iter().chain(denier).collect();
        let forwards = read.iter().map(|it| (text(it), headline));
        let backwards = closest.iter().take(READ_BOTH_WAYS).map(|it| (headline, text(it)));
        let relations = model.relations(&forwards.chain(backwards).collect::<Vec<_>>())?;
        let relations: Option<Vec<Relation>> = relations.into_iter().collect();
        let Some(relations) = relations.filter(|it| !it.is_empty()) else { return Ok(None) };
        let (forwards, backwards) = relations.split_at(read.len());

        let entailed = most(forwards[..closest.len()].iter().map(|it| it.entailment));
        let entailed = entailed.clamp(0.001, 0.999);
        let echo = most(near.iter().filter(|it| it.negates).map(|it| 2.0 * it.overlap)).min(1.0);
        let denial = most(near.iter().map(Near::denial));
        let [positive, negative] = [!is_negative, is_negative].map(f64::from);
        let signs = [
            // The log-odds that a close sentence bears the headline out.
            ("entailment", (entailed / (1.0 - entailed)).ln()),
            ("contradiction", most(backwards.iter().map(|it| it.contradiction))),
            // The headline asserts, and the body speaks of a hoax, or says "not".
            ("denial", positive * denial),
            ("negation", positive * most(near.iter().map(Near::negation))),
            // The headline denies, and the body does not.
            ("unechoed", negative * (1.0 - echo) * (1.0 - denial)),
        ];

        let grounds = read.iter().enumerate().filter_map(|(at, near)| {
            let both = [forwards.get(at), backwards.get(at)].into_iter().flatten();
            let contradiction = most(both.map(|it| it.contradiction));
            let cues = [near.negates != is_negative, near.denies && !is_negative];
            let force = contradiction + cues.map(f64::from).iter().sum::<f64>() / 2.0;
            (contradiction > 0.5 || cues[1])
                .then_some((force * (near.overlap + 0.3), near.sentence))
        });
        let ground = grounds.max_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Some(Self {
            probability: rounded(FITTED.head.probability(&signs.into())),
            signs: signs.map(|(name, value)| (name.to_owned(), rounded(value))).into(),
            sentence: ground.map(|(_, sentence)| outline.sentences[sentence].clone()),
        }))
    }

    pub(super) fn fault(&self) -> Option<Fault> {
        Some(Fault {
            status: Status::Contradicted,
            rule: "contradiction",
            reason: "the body reads as saying otherwise",
            confidence: self.probability,
            sentence: self.sentence.clone().filter(|_| self.probability >= FITTED.threshold)?,
        })
    }
}
