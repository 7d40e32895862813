//! A finding for people to read.

use std::io::{Result, Write};

use newsjury_agents::articles::Article;

use crate::checker::Finding;
use crate::terminal::{one_line, printable};

const SENTENCES_SHOWN: usize = 2;
const BAR_CELLS: usize = 10;

pub(super) fn write(out: &mut impl Write, article: &Article, finding: &Finding) -> Result<()> {
    let opening = if article.title.trim().is_empty() { &article.text } else { &article.title };
    writeln!(out, "[{}] {}", printable(&article.id), one_line(opening))?;
    if let Some(error) = &finding.error {
        return writeln!(out, "Not scored: {error}.\n");
    }
    writeln!(out, "{}", headline(finding))?;
    if let Some((label, reason)) = finding.leaning.as_ref().zip(finding.explanation.as_ref()) {
        writeln!(out, "Why {label}, in the model's words: {}", printable(reason))?;
    }
    for reason in &finding.review_reasons {
        writeln!(out, "Needs review: {}.", reason.message)?;
    }
    let width = finding.scores.0.iter().map(|(agent, _)| agent.chars().count()).max().unwrap_or(0);
    for (index, (agent, score)) in finding.scores.0.iter().enumerate() {
        let filled = ((score * BAR_CELLS as f64).round() as usize).min(BAR_CELLS);
        writeln!(
            out,
            "  {agent:width$}  {score:.2}  {}{}",
            "█".repeat(filled),
            "·".repeat(BAR_CELLS - filled)
        )?;
        let side = if *score >= 0.5 { &finding.evidence } else { &finding.counter_evidence };
        for quote in
            side.0.get(index).into_iter().flat_map(|(_, quotes)| quotes).take(SENTENCES_SHOWN)
        {
            writeln!(out, "      {:+.2}  {}", quote.effect, one_line(&quote.span.text))?;
        }
    }
    if finding.cut {
        writeln!(out, "The article was cut: only its start was read.")?;
    }
    writeln!(out)
}

fn headline(finding: &Finding) -> String {
    let Some(verdict) = &finding.verdict else {
        let mean = finding.mean_score.map_or(String::new(), |mean| format!(" {mean:.2}"));
        return format!("No verdict. Mean score{mean}, uncalibrated.");
    };
    let Some(probability) = finding.probability else {
        return format!("Verdict: {verdict} (the highest score, uncalibrated).");
    };
    let reading = match verdict.as_str() {
        "fake" if finding.positive_label == "fake" => "fake, it reads like unreliable news",
        "real" => "real, it reads like reliable news",
        other => other,
    };
    let basis = if finding.calibrated { "" } else { "; label-free, not calibrated" };
    // Two decimals would round a near-certainty up to a certainty.
    let probability = probability.clamp(0.01, 0.99);
    let Some(threshold) = finding.threshold else {
        return format!("Verdict: {reading} (probability {probability:.2}{basis}).");
    };
    format!(
        "Verdict: {reading} (probability of {} {probability:.2}, threshold {threshold:.2}{basis}).",
        finding.positive_label
    )
}
