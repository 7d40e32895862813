//! The holistic method: a generating model judges claims and article in one pass, and may check itself.
//!
//! The sentences are numbered and the model names claims by number, so it cannot make one up.

use newsjury_agents::articles::Article;
use newsjury_agents::{Brief, Progress, Shape, Unscored, Writer, Written};
use serde_json::Value;

use super::judged::{Analysis, Claim, Judged, Review, Support, Verdict, hundredths};
use super::outline::Outline;
use crate::newsroom::error::Result;

const PROMPT: &str = include_str!("../../data/prompts/claims.txt");
/// With the prompt and the reply, this fits the 4,096 tokens that many servers start with.
pub(super) const MOST_CHARACTERS: usize = 8000;
const MOST_TOKENS: usize = 2600;
const MOST_CLAIMS: usize = 6;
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
    first, each with its \"sentence\" number, its \"verdict\" and your \"confidence\" from 0 to 100.";
const ANALYSIS_REQUEST: &str = " Then give the \"main_argument\", a \"logical_assessment\" of whether \
    it follows from the evidence, the \"fallacy\" if any, your \"reasoning\", and the \"article_verdict\".";

fn brief(request: String, shape: Shape) -> Brief {
    let mut brief = Brief::new(PROMPT, "Article:\n", request, shape);
    brief.max_tokens = MOST_TOKENS;
    brief
}

fn verdict_shape() -> Shape {
    Shape::choice(Verdict::ALL.map(Verdict::name))
}

fn first_brief(outline: &Outline, with_analysis: bool) -> Brief {
    let count = outline.sentences.len();
    let claim = Shape::object([
        ("sentence", Shape::integer(1..=count as i32)),
        ("verdict", Shape::choice(Support::ALL.map(Support::name))),
        ("confidence", Shape::integer(0..=100)),
    ]);
    let mut fields = vec![("claims", Shape::list(claim, 1..=count.min(MOST_CLAIMS)))];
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
    brief(format!("{CLAIMS_REQUEST}{more}"), Shape::object(fields))
}

fn ask(
    writer: &mut Writer,
    orders: Vec<(&Outline, Brief)>,
    progress: &dyn Fn(bool),
) -> Result<Vec<Result<Written, Unscored>>> {
    let numbered = |(outline, _): &(&Outline, Brief)| {
        let lines = (1..).zip(&outline.sentences).map(|(n, it)| format!("[{n}] {}\n", it.text));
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
    outlines: &[&Outline],
    progress: Progress,
) -> Result<Vec<Result<Judged, String>>> {
    let orders = outlines.iter().map(|&outline| (outline, first_brief(outline, true)));
    let replies = ask(writer, orders.collect(), progress)?;
    let failed = outlines.iter().zip(&replies).filter(|(_, reply)| reply.is_err());
    let orders = failed.map(|(&outline, _)| (outline, first_brief(outline, false)));
    let mut second_replies = ask(writer, orders.collect(), &|_| {})?.into_iter();
    let judged = |(outline, reply): (&&Outline, Result<Written, Unscored>)| {
        let (reply, analysis) = match reply {
            Ok(reply) => {
                let analysis =
                    analysis(&reply.value).ok_or_else(|| "it gave no verdict".to_owned());
                (reply, analysis)
            }
            Err(reason) => match second_replies.next() {
                Some(Ok(reply)) => (reply, Err(reason.to_string())),
                _ => return Err(reason.to_string()),
            },
        };
        let claims = claims(&reply.value, outline).ok_or("the model named no claim")?;
        Ok(Judged { claims, analysis, review: None, is_cut: outline.is_cut || reply.is_cut })
    };
    Ok(outlines.iter().zip(replies).map(judged).collect())
}

fn verdict(value: &Value) -> Option<Verdict> {
    Verdict::ALL.into_iter().find(|verdict| *value == verdict.name())
}

fn words(reply: &Value, field: &str) -> Option<String> {
    Some(reply[field].as_str()?.trim().to_owned())
}

fn analysis(reply: &Value) -> Option<Analysis> {
    Some(Analysis {
        verdict: verdict(&reply["article_verdict"])?,
        main_argument: words(reply, "main_argument")?,
        logical_assessment: words(reply, "logical_assessment")?,
        fallacy: words(reply, "fallacy").filter(|name| name != NO_FALLACY),
        reasoning: words(reply, "reasoning")?,
    })
}

/// A sentence that is named twice counts the first time.
fn claims(reply: &Value, outline: &Outline) -> Option<Vec<Claim>> {
    let (mut claims, mut named) = (Vec::new(), Vec::new());
    for claim in reply["claims"].as_array()? {
        let sentence = (claim["sentence"].as_f64()? as usize).checked_sub(1)?;
        if named.contains(&sentence) {
            continue;
        }
        named.push(sentence);
        claims.push(Claim {
            span: outline.sentences.get(sentence)?.clone(),
            central: claims.is_empty(),
            weight: 0.0,
            verdict: Support::ALL.into_iter().find(|it| claim["verdict"] == it.name())?,
            confidence: claim["confidence"].as_f64()? / 100.0,
            rule: None,
            reason: None,
            strength: None,
            rests_on: Vec::new(),
        });
    }
    claims.iter_mut().for_each(|claim| claim.weight = hundredths(1.0 / named.len() as f64));
    Some(claims).filter(|claims| !claims.is_empty())
}

/// The checking pass: the model holds each verdict against its article once more.
pub(super) fn review(writer: &mut Writer, cases: Vec<(&Outline, &mut Judged)>) -> Result<()> {
    let order = |judged: &Judged| {
        let reasoning = judged.analysis.as_ref().map_or("", |analysis| &analysis.reasoning);
        let request = format!(
            "\n\nA first reader called this article {}. Their reasoning: {reasoning:?}\nCheck that \
             against the article. Reply with JSON: your \"reasoning\", then the right \"article_verdict\".",
            judged.verdict().name()
        );
        let fields = [("reasoning", Shape::text(1..=240)), ("article_verdict", verdict_shape())];
        brief(request, Shape::object(fields))
    };
    let orders = cases.iter().map(|(outline, judged)| (*outline, order(judged))).collect();
    for (reply, (_, judged)) in ask(writer, orders, &|_| {})?.into_iter().zip(cases) {
        let first_verdict = judged.verdict();
        let review = |Written { value, .. }: Written| {
            let found = verdict(&value["article_verdict"]).zip(words(&value, "reasoning"));
            let (verdict, reasoning) = found.ok_or("it gave no verdict")?;
            Ok(Review { first_verdict, verdict, reasoning })
        };
        judged.review = Some(reply.map_err(|reason| reason.to_string()).and_then(review));
    }
    Ok(())
}
