//! A finding for people to read.

use std::io::{Result, Write};

use newsjury_agents::Panel;
use newsjury_agents::articles::Article;

use crate::newsroom::printable::{one_line, printable};
use crate::{Finding, Wording};

const SENTENCES_SHOWN: usize = 2;
const BAR_CELLS: usize = 10;

pub(super) fn write(
    out: &mut impl Write,
    panel: &Panel,
    article: &Article,
    finding: &Finding,
) -> Result<()> {
    let opening = if article.title.trim().is_empty() { &article.text } else { &article.title };
    writeln!(out, "[{}] {}", printable(&article.id), one_line(opening))?;
    if let Some(error) = &finding.error {
        return writeln!(out, "Not scored: {}.\n", printable(error));
    }
    writeln!(out, "{}", headline(panel, finding))?;
    if finding.withheld_for().is_none() {
        if let Some(reasons) = &finding.explanation {
            writeln!(out, "Why: {}", printable(reasons))?;
        }
        for reason in finding.review_reasons.iter().filter(|_| finding.verdict.is_some()) {
            writeln!(out, "Needs review: {}.", reason.message)?;
        }
    }
    if finding.has_grounds() {
        if let Some(passage) = &finding.worst_passage {
            let opening = one_line(&passage.text);
            writeln!(out, "The scores are those of a passage that stands out: {opening}")?;
        }
        write_scores(out, &Wording::of(panel), finding)?;
        if let Some(model) = &finding.model {
            let part = if finding.cut { "The article was cut: its start was read" } else { "Read" };
            writeln!(out, "{part} by {}.", printable(model))?;
        }
    }
    writeln!(out)
}

fn write_scores<'a>(out: &mut impl Write, words: &Wording<'a>, finding: &'a Finding) -> Result<()> {
    for (agent, score) in &finding.scores.0 {
        let filled = ((score * BAR_CELLS as f64).round() as usize).min(BAR_CELLS);
        let (bar, scale) =
            ("█".repeat(filled) + &"·".repeat(BAR_CELLS - filled), words.scale(agent));
        writeln!(out, "  {score:.2}  {bar}  {} ({agent})", printable(scale))?;
        let side = if *score >= 0.5 { &finding.evidence } else { &finding.counter_evidence };
        for quote in side.get(agent).into_iter().flatten().take(SENTENCES_SHOWN) {
            writeln!(out, "      {:+.2}  {}", quote.effect, one_line(&quote.span.text))?;
        }
    }
    Ok(())
}

fn headline(panel: &Panel, finding: &Finding) -> String {
    let Some(verdict) = &finding.verdict else {
        let reasons: Vec<_> = finding.review_reasons.iter().map(|it| it.message.as_str()).collect();
        return format!("We cannot tell: {}.", reasons.join("; "));
    };
    let words = Wording::of(panel);
    let said = match words.reading(verdict) {
        Some(reading) => format!("This text {reading}"),
        None => format!("Verdict: {verdict}"),
    };
    let Some(probability) = finding.probability else {
        return format!("{said} (the highest score, uncalibrated).");
    };
    // Two decimals would round a near-certainty up to a certainty.
    let shown = |share: f64| match share {
        ..0.01 => "under 0.01".to_owned(),
        0.99.. => "over 0.99".to_owned(),
        _ => format!("{share:.2}"),
    };
    let positive = &panel.labels()[1];
    let figures = match (finding.threshold, words.reading(positive)) {
        (None, _) => format!("probability {}", shown(probability)),
        (Some(threshold), reading) => {
            let what = reading.map_or(positive.clone(), |it| it.replace("reads as", "being"));
            format!("probability of {what} {}, threshold {}", shown(probability), shown(threshold))
        }
    };
    let basis = match (finding.calibrated, finding.prior) {
        (false, _) => "; label-free, not calibrated".to_owned(),
        (true, prior) => prior.map_or(String::new(), |prior| format!(", prior {prior}")),
    };
    format!("{said} ({figures}{basis}).")
}
