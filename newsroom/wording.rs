//! A panel's labels and agents in the words that people read. A label such as `fake` would be
//! quoted as a finding of fact, and an agent's name does not say which end of its scale is which.

use newsjury_agents::Panel;

use super::finding::Finding;
use super::printable::one_line;
use super::shipped::{self, Task};

/// An explanation names so many agents at most.
const AGENTS_NAMED: usize = 2;

/// The words for a panel's labels and agents.
pub struct Wording<'a> {
    panel: &'a Panel,
    task: Option<&'static Task>,
}

impl<'a> Wording<'a> {
    /// A user's panel with the labels of `news` is worded like it.
    pub fn of(panel: &'a Panel) -> Self {
        let is_news = panel.labels().iter().map(|it| it.to_lowercase()).eq(["real", "fake"]);
        let name = if is_news { shipped::DEFAULT_PANEL } else { panel.name() };
        Self { panel, task: shipped::task(name) }
    }

    /// As in "reads as unreliable". `None` where the label is to be shown as it is.
    pub fn reading(&self, label: &str) -> Option<&'static str> {
        self.task?.wording.get(&label.to_lowercase()).map(String::as_str)
    }

    /// What a reader must be told where a label could pass for a finding of fact.
    pub fn caveat(&self) -> Option<&'static str> {
        let says_fake = self.panel.labels().iter().any(|label| label == "fake");
        says_fake
            .then_some("newsjury judges how a text is written and argued. It has checked no fact.")
    }

    /// What a high score of this agent means.
    pub fn scale(&self, agent: &'a str) -> &'a str {
        let high = self.panel.ends(agent).map(|[_, high]| high).filter(|high| !high.is_empty());
        let named = self.task.and_then(|task| task.scales.get(agent));
        named.map(String::as_str).or(high).unwrap_or(agent)
    }

    /// The verdict with its figures, or why there is none, as a sentence.
    pub fn verdict(&self, finding: &Finding) -> String {
        let Some(verdict) = &finding.verdict else {
            let reasons: Vec<_> =
                finding.review_reasons.iter().map(|it| it.message.as_str()).collect();
            return format!("We cannot tell: {}.", reasons.join("; "));
        };
        let said = match self.reading(verdict) {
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
        let positive = &self.panel.labels()[1];
        let figures = match (finding.threshold, self.reading(positive)) {
            (None, _) => format!("probability {}", shown(probability)),
            (Some(threshold), reading) => {
                let what = reading.map_or(positive.clone(), |it| it.replace("reads as", "being"));
                format!(
                    "probability of {what} {}, threshold {}",
                    shown(probability),
                    shown(threshold)
                )
            }
        };
        let basis = match (finding.calibrated, finding.prior) {
            (false, _) => "; label-free, not calibrated".to_owned(),
            (true, prior) => prior.map_or(String::new(), |prior| format!(", prior {prior}")),
        };
        format!("{said} ({figures}{basis}).")
    }

    /// The reasons for a finding, put together from its scores and evidence. Nothing is said that
    /// is not in those, and the text's own words stand in quotation marks.
    pub fn explanation(&self, finding: &'a Finding) -> Option<String> {
        if let Some(reason) = finding.withheld_for() {
            return finding.error.is_none().then(|| format!("We cannot tell: {}.", reason.message));
        }
        let label = finding.verdict.as_ref().or(finding.guess.as_ref().map(|it| &it.label))?;
        let labels = self.panel.labels();
        let is_low = labels.len() == 2 && *label == labels[0];
        let mut ranked: Vec<_> = finding.scores.0.iter().collect();
        ranked.sort_by(|a, b| if is_low { a.1.total_cmp(&b.1) } else { b.1.total_cmp(&a.1) });
        ranked.truncate(if labels.len() == 2 { AGENTS_NAMED } else { 1 });
        let (side, end, moved) = match is_low {
            true => (&finding.counter_evidence, "lowest", "lowered"),
            false => (&finding.evidence, "highest", "raised"),
        };
        let (first, _) = ranked.first()?;
        let named =
            ranked.iter().map(|(agent, score)| format!("{} ({score:.2})", self.scale(agent)));
        let mut words = format!("It scores {end} for {}.", named.collect::<Vec<_>>().join(" and "));
        let own = finding.techniques.iter().flatten().filter(|it| !it.quoted && it.agent.is_some());
        if let Some(likeliest) =
            own.max_by(|a, b| a.probability.total_cmp(&b.probability)).filter(|_| !is_low)
        {
            words += &format!(
                " It has {} in “{}”",
                likeliest.in_words(),
                one_line(&likeliest.span.text)
            );
        } else if let Some(quote) = side.get(first).and_then(|quotes| quotes.first()) {
            let (scale, quote) = (self.scale(first), one_line(&quote.span.text));
            words += &format!(" The sentence that {moved} the score for {scale} most is “{quote}”");
        }
        Some(words)
    }
}
