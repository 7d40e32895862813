//! A finding for people to read.

use std::io::{Result, Write};

use newsjury_agents::Panel;
use newsjury_agents::articles::Article;

use crate::newsroom::finding::{Match, Technique};
use crate::newsroom::list::headline;
use crate::newsroom::printable::{one_line, printable, unbroken};
use crate::{Finding, Wording};

const SENTENCES_AN_AGENT: usize = 2;
const MARKED_SENTENCES: usize = 8;
const BAR_CELLS: usize = 10;

pub(super) fn write(
    out: &mut impl Write,
    panel: &Panel,
    article: &Article,
    finding: &Finding,
) -> Result<()> {
    writeln!(out, "[{}] {}", printable(&article.id), headline(article))?;
    if let Some(error) = &finding.error {
        return writeln!(out, "Not scored: {}.\n", printable(error));
    }
    let words = Wording::of(panel);
    writeln!(out, "{}", printable(&words.verdict(finding)))?;
    if finding.withheld_for().is_none() {
        if let Some(reasons) = &finding.explanation {
            writeln!(out, "Why: {}", printable(reasons))?;
        }
        for reason in finding.doubts() {
            writeln!(out, "Needs review: {}.", printable(&reason.message))?;
        }
    }
    finding.matches.iter().flatten().try_for_each(|found| write_match(out, found))?;
    if finding.has_grounds() {
        if let Some(passage) = &finding.worst_passage {
            let opening = one_line(&passage.text);
            writeln!(out, "The scores are those of a passage that stands out: {opening}")?;
        }
        write_scores(out, &words, finding)?;
        if let Some(found) = &finding.contradiction {
            writeln!(out, "These two sentences may contradict each other (coherence):")?;
            for sentence in [&found.first, &found.second] {
                writeln!(out, "  “{}”", unbroken(&sentence.text))?;
            }
        }
        write_techniques(out, finding.techniques.as_deref().unwrap_or_default())?;
        if let Some(model) = &finding.model {
            let part = if finding.cut { "The article was cut: its start was read" } else { "Read" };
            writeln!(out, "{part} by {}.", printable(model))?;
        }
    }
    writeln!(out)
}

fn write_match(out: &mut impl Write, found: &Match) -> Result<()> {
    writeln!(out, "Fact-check: {} (match {:.2}).", printable(&found.summary()), found.probability)?;
    writeln!(out, "  The text:    {}", one_line(&found.span.text))?;
    writeln!(out, "  Was checked: {}", unbroken(&found.fact_check.claim))?;
    found.fact_check.url.iter().try_for_each(|url| writeln!(out, "  {}", printable(url)))
}

fn write_scores<'a>(out: &mut impl Write, words: &Wording<'a>, finding: &'a Finding) -> Result<()> {
    // A technique says more than a sentence's effect does.
    let has_own = finding.techniques.iter().flatten().any(|it| !it.quoted);
    let shown = if has_own { 1 } else { SENTENCES_AN_AGENT };
    for (agent, score) in &finding.scores.0 {
        let filled = ((score * BAR_CELLS as f64).round() as usize).min(BAR_CELLS);
        let (bar, scale) =
            ("█".repeat(filled) + &"·".repeat(BAR_CELLS - filled), words.scale(agent));
        writeln!(out, "  {score:.2}  {bar}  {} ({agent})", printable(scale))?;
        let side = if *score >= 0.5 { &finding.evidence } else { &finding.counter_evidence };
        for quote in side.get(agent).into_iter().flatten().take(shown) {
            writeln!(out, "      {:+.2}  {}", quote.effect, one_line(&quote.span.text))?;
        }
    }
    Ok(())
}

/// Of many, those are kept that are the writer's own, have a name, and are likeliest.
fn write_techniques(out: &mut impl Write, all: &[Technique]) -> Result<()> {
    let mut sentences: Vec<_> = Technique::by_sentence(all).enumerate().collect();
    let rank = |it: &Technique| (!it.quoted, it.agent.is_some(), it.probability);
    sentences.sort_by(|a, b| rank(&b.1[0]).partial_cmp(&rank(&a.1[0])).unwrap_or(a.0.cmp(&b.0)));
    let more = sentences.split_off(MARKED_SENTENCES.min(sentences.len())).len();
    sentences.sort_by_key(|(place, _)| *place);
    if !sentences.is_empty() {
        writeln!(out, "Techniques, in the order of the text:")?;
    }
    for (_, own) in &sentences {
        writeln!(out, "  {}", printable(&Technique::tag(own)))?;
        writeln!(out, "      “{}”", unbroken(&own[0].span.text))?;
    }
    if more > 0 {
        writeln!(out, "  And {more} more, which --html and --json show.")?;
    }
    for technique in Technique::kinds(sentences.into_iter().flat_map(|(_, own)| own)) {
        writeln!(out, "  · {}", printable(&technique.definition()))?;
    }
    Ok(())
}
