//! The holistic method: a generating model judges claims and article in one pass, and may check itself.
//!
//! The sentences are numbered, and the model names claims and their grounds by number, so it cannot
//! make one up. A verdict whose grounds are not there does not count.

use newsjury_agents::articles::Article;
use newsjury_agents::{Brief, Progress, Shape, Unscored, Writer, Written};
use serde_json::Value;

use super::claim::{Claim, Fault, Status};
use super::judged::{Analysis, Judged, Review, Verdict};
use super::outline::{Case, is_same};
use super::source::source;
use crate::newsroom::error::Result;
use crate::newsroom::printable::one_line;
use crate::newsroom::stance::Stance;

const PROMPT: &str = include_str!("../../data/prompts/claims.txt");
/// With the prompt and the reply, this fits the 4,096 tokens that many servers start with.
pub(super) const MOST_CHARACTERS: usize = 8000;
const MOST_TOKENS: usize = 2600;
const MOST_CLAIMS: usize = 6;
const MOST_FACT_CHECKS: usize = 5;
const NO_FALLACY: &str = "none";
const FALLACIES: [&str; 7] = [
    NO_FALLACY,
    "false causality",
    "faulty generalization",
    "cherry-picking",
    "conclusion does not follow",
    "headline not borne out",
    "other",
];
const CLAIMS_REQUEST: &str = "\n\nReply with JSON. \"claims\" lists the main claims, the central one \
    first, each with its \"sentence\" number, its \"verdict\", the number of the sentence that is its \
    \"ground\" or 0, its \"source\" as the article spells it or \"\", and your \"confidence\" from 0 to 100.";
const ANALYSIS_REQUEST: &str = " Then give the \"main_argument\", a \"logical_assessment\" of whether \
    it follows from the evidence, the \"fallacy\" if any, your \"reasoning\", and the \"article_verdict\".";

fn brief(case: &Case, request: &str, shape: Shape) -> Brief {
    let mut brief = Brief::new(PROMPT, "Article:\n", fact_checks(case) + request, shape);
    brief.max_tokens = MOST_TOKENS;
    brief
}

/// Their words are quoted, since a feed may hold anything.
fn fact_checks(Case { outline, matches, .. }: &Case) -> String {
    let lines = matches.iter().flatten().take(MOST_FACT_CHECKS).map(|found| {
        let sentence = outline.sentences.iter().position(|it| is_same(&found.span, it));
        let place = sentence.map_or("the text".into(), |at| format!("sentence {}", at + 1));
        let [claim, rated] =
            [&found.fact_check.claim, &found.fact_check.citation()].map(|it| one_line(it));
        format!("\nFact-check for {place}: {:?}", format!("{claim}: {rated}"))
    });
    match lines.collect::<String>() {
        none if none.is_empty() => "\n\nNo fact-check was found.".into(),
        lines => format!("\n{lines}"),
    }
}

fn verdict_shape() -> Shape {
    Shape::choice(Verdict::ALL.map(Verdict::name))
}

fn first_brief(case: &Case, with_analysis: bool) -> Brief {
    let count = case.outline.sentences.len().max(1);
    let claim = Shape::object([
        ("sentence", Shape::integer(1..=count as i32)),
        ("verdict", Shape::choice(Status::ALL.map(Status::name))),
        ("ground", Shape::integer(0..=count as i32)),
        ("source", Shape::text(0..=60)),
        ("confidence", Shape::integer(0..=100)),
    ]);
    let mut fields = vec![("claims", Shape::list(claim, 0..=count.min(MOST_CLAIMS)))];
    if with_analysis {
        fields.extend([
            ("main_argument", Shape::text(1..=160)),
            ("logical_assessment", Shape::text(1..=200)),
            ("fallacy", Shape::choice(FALLACIES)),
            ("reasoning", Shape::text(1..=240)),
            ("article_verdict", verdict_shape()),
        ]);
    }
    let more = if with_analysis { ANALYSIS_REQUEST } else { "" };
    brief(case, &format!("{CLAIMS_REQUEST}{more}"), Shape::object(fields))
}

fn ask(
    writer: &mut Writer,
    orders: Vec<(&Case, Brief)>,
    progress: &dyn Fn(bool),
) -> Result<Vec<Result<Written, Unscored>>> {
    let numbered = |(case, _): &(&Case, Brief)| {
        let lines =
            (1..).zip(&case.outline.sentences).map(|(n, it)| format!("[{n}] {}\n", it.text));
        Article::new("", lines.collect::<String>())
    };
    let articles: Vec<_> = orders.iter().map(numbered).collect();
    let replies =
        writer.write(articles.iter().zip(orders.iter().map(|(_, brief)| brief)), &|_| {})?;
    replies.iter().for_each(|reply| progress(reply.as_ref().is_ok_and(|it| !it.is_cached)));
    Ok(replies)
}

/// Where the whole pass fails, the claims are asked for alone.
pub(super) fn judge(
    writer: &mut Writer,
    cases: &mut [Case],
    progress: Progress,
) -> Result<Vec<Result<Judged, String>>> {
    let orders = cases.iter().map(|case| (case, first_brief(case, true)));
    let replies = ask(writer, orders.collect(), progress)?;
    let failed = cases.iter().zip(&replies).filter(|(_, reply)| reply.is_err());
    let orders = failed.map(|(case, _)| (case, first_brief(case, false)));
    let mut second_replies = ask(writer, orders.collect(), &|_| {})?.into_iter();
    let judged = |(case, reply): (&mut Case, Result<Written, Unscored>)| {
        let mut judged = Judged { fell_back: reply.is_err(), ..Judged::default() };
        let Written { value, is_cut, .. } = reply.or_else(|reason| {
            judged.notes.push(format!(
                "The article as a whole could not be judged ({reason}), so the claims' average stands in."
            ));
            second_replies.next().and_then(Result::ok).ok_or(reason.to_string())
        })?;
        for written in value["claims"].as_array().into_iter().flatten() {
            // A sentence that is named twice counts the first time.
            let is_new =
                |new: &Claim| !judged.claims.iter().any(|it| it.span.text == new.span.text);
            let claim = claim(written, case).filter(is_new);
            judged.claims.extend(claim);
        }
        let (opinion, analysis) = (verdict(&value), analysis(&value));
        Ok(Judged { opinion, analysis, is_cut, ..judged })
    };
    Ok(cases.iter_mut().zip(replies).map(judged).collect())
}

fn verdict(reply: &Value) -> Option<Verdict> {
    Verdict::ALL.into_iter().find(|verdict| reply["article_verdict"] == verdict.name())
}

fn words(reply: &Value, field: &str) -> Option<String> {
    Some(reply[field].as_str()?.trim().to_owned())
}

fn analysis(reply: &Value) -> Option<Analysis> {
    Some(Analysis {
        main_argument: words(reply, "main_argument")?,
        logical_assessment: words(reply, "logical_assessment")?,
        fallacy: words(reply, "fallacy").filter(|name| name != NO_FALLACY),
        reasoning: words(reply, "reasoning")?,
    })
}

/// With the model's verdict, as far as its grounds are in the article or the archive.
fn claim(written: &Value, Case { outline, matches, .. }: &mut Case) -> Option<Claim> {
    let numbered = |field: &str| {
        let number = (written[field].as_f64()? as usize).checked_sub(1)?;
        outline.sentences.get(number).map(|span| (number, span.clone()))
    };
    let (sentence, span) = numbered("sentence")?;
    let status = Status::ALL.into_iter().find(|it| written["verdict"] == it.name())?;
    // Outside English, only the model can tell that the article asserts what was checked.
    for found in matches.iter_mut().flatten().filter(|it| is_same(&it.span, &span)) {
        let agrees = Status::by(found.fact_check.ruling) == Some(status);
        found.stance = found.stance.or(agrees.then_some(Stance::Asserts));
    }
    let mut claim = Claim::unchecked(span, 1.0);
    let ground = numbered("ground").filter(|(other, _)| *other != sentence).map(|it| it.1);
    // A name has a capital, in a script that has them.
    let is_named = |name: &String| {
        let has_it = ground.iter().chain([&claim.span]).any(|it| it.text.contains(name));
        has_it && name.contains(|c: char| c.is_alphabetic() && !c.is_lowercase())
    };
    let named = words(written, "source").filter(|it| status == Status::Attributed && is_named(it));
    if let Some(name) = named.or_else(|| source(outline, sentence)) {
        claim.attribute(name);
    }
    let reason = match status {
        Status::Contradicted => "the model reads this sentence as saying otherwise",
        Status::Overstated => "the model reads it as going beyond this sentence",
        _ => return Some(claim),
    };
    if let Some((sentence, confidence)) = ground.zip(written["confidence"].as_f64()) {
        claim.fault(Fault {
            status,
            rule: "model",
            reason,
            confidence: confidence / 100.0,
            sentence,
        });
    }
    Some(claim)
}

/// The checking pass: the model holds each verdict against its article once more.
pub(super) fn review(writer: &mut Writer, cases: Vec<(&Case, &mut Judged)>) -> Result<()> {
    let cases = cases.into_iter().filter_map(|(case, it)| Some((case, it.verdict()?, it)));
    let cases: Vec<_> = cases.collect();
    let order = |case, verdict: Verdict, judged: &Judged| {
        let own = judged.analysis.as_ref().map(|analysis| analysis.reasoning.as_str());
        let faulted = judged.claims.iter().find(|claim| claim.verdict.is_fault());
        let reasoning = own.or(faulted.and_then(|it| it.reason.as_deref())).unwrap_or_default();
        let request = format!(
            "\n\nA first reader gave the verdict {}. Their reasoning: {reasoning:?}\nCheck that \
             against the article. Reply with JSON: your \"reasoning\", then the right \"article_verdict\".",
            verdict.name()
        );
        let fields = [("reasoning", Shape::text(1..=240)), ("article_verdict", verdict_shape())];
        brief(case, &request, Shape::object(fields))
    };
    let orders = cases.iter().map(|(case, verdict, it)| (*case, order(case, *verdict, it)));
    let replies = ask(writer, orders.collect(), &|_| {})?;
    for (reply, (_, first_verdict, judged)) in replies.into_iter().zip(cases) {
        match reply {
            Ok(Written { value, .. }) => {
                judged.opinion = verdict(&value);
                let review = |(verdict, reasoning)| Review { first_verdict, verdict, reasoning };
                judged.review = judged.opinion.zip(words(&value, "reasoning")).map(review);
            }
            Err(reason) => judged.notes.push(format!("The checking pass failed: {reason}.")),
        }
    }
    Ok(())
}
