//! The hybrid method: fitted weights rank the claims, and small models hold the central one against
//! the rest of the article. Nothing is judged from a model's memory.

use newsjury_agents::articles::Article;
use newsjury_text::first_characters;

use super::claim::{Claim, Fault, Status};
use super::headline::{HeadlineCheck, Near, denies, nearest};
use super::judged::{Judged, Verdict};
use super::outline::{Case, Outline};
use super::source::source;
use super::worth::worth;
use crate::newsroom::checker::{Checker, Profile};
use crate::newsroom::config::Config;
use crate::newsroom::entailment::Entailment;
use crate::newsroom::error::Result;
use crate::newsroom::finding::{Finding, Reason};
use crate::newsroom::shipped::DEFAULT_PANEL;

/// As much as `check` reads.
pub(super) const MOST_CHARACTERS: usize = 100_000;
/// The one that `check` loads. A larger one would take too long.
const MODEL: &str = "smollm2-135m";
const MOST_SIDE_CLAIMS: usize = 6;
/// A text whose best sentence is worth less has no claim. From the second, it surely has one.
const LEAST_WORTH: f64 = 0.15;
const SURE_WORTH: f64 = 0.9;
/// Enough to tell a recipe or a cookie banner from news.
const SCREENED_CHARACTERS: usize = 600;
/// How sure the `strength` panel must be of a cause, and of a correlation.
const SURE_STRENGTH: f64 = 0.5;
const WEIGHED_SENTENCES: usize = 3;
/// Only research shows a mere correlation, and an experiment earns a cause.
const RESEARCH: [&str; 6] = ["study", "studies", "survey", "research", "scientists", "analysis"];
const EXPERIMENT: [&str; 5] = ["randomi", "randomly", "placebo", "control group", "clinical trial"];
/// A bold headline is what the `argument` panel doubts most, so one makes sound this much likelier.
const EXPERIMENT_ODDS: f64 = 2.0;
/// Fewer make no argument.
const LEAST_ARGUED_SENTENCES: usize = 3;
/// The `argument` panel's probabilities of misleading, and of any fault, that count.
const MISLEADING_FROM: f64 = 0.25;
const FAULT_FROM: f64 = 0.6;

pub(super) struct Hybrid {
    config: Config,
    entailment: Entailment,
    strength: Checker,
    argument: Checker,
    /// For its screen. Few texts need it.
    news: Option<Checker>,
    /// Loading takes one core, so the first article has both models work side by side.
    loads_at_once: bool,
}

/// The probability of one of a panel's labels, by its place.
fn chance(finding: &Finding, label: usize) -> f64 {
    finding.guess.as_ref().and_then(|it| it.probabilities.get(label).copied()).unwrap_or(0.0)
}

fn speaks_of(outline: &Outline, words: &[&str]) -> bool {
    let body = outline.body().join(" ").to_lowercase();
    words.iter().any(|word| body.contains(word))
}

/// The central claim, which is the first statement, and then the others by their worth.
pub(super) fn ranked(outline: &Outline) -> Vec<(usize, f64)> {
    let mut all: Vec<_> = outline.statements().map(|it| (it, worth(outline.text(it)))).collect();
    let best = all.iter().map(|it| it.1).fold(0.0, f64::max);
    let mut seen = std::collections::HashSet::new();
    all.retain(|&(sentence, worth)| {
        let is_claim = (outline.has_headline && sentence == 0) || worth >= best / 2.0;
        best >= LEAST_WORTH && is_claim && seen.insert(outline.text(sentence))
    });
    all.get_mut(1..).unwrap_or_default().sort_by(|a, b| b.1.total_cmp(&a.1));
    all.truncate(1 + MOST_SIDE_CLAIMS);
    all
}

impl Hybrid {
    pub(super) fn new(config: &Config) -> Result<Self> {
        Ok(Self {
            config: config.clone(),
            entailment: Entailment::new(&config.resources)?,
            strength: Checker::shipped("strength", MODEL, config)?,
            argument: Checker::shipped("argument", MODEL, config)?,
            news: None,
            loads_at_once: config.resources.threads.get() > 1,
        })
    }

    pub(super) fn judge(&mut self, case: &Case) -> Result<Judged> {
        let Case { article, outline, .. } = case;
        let mut ranked = ranked(outline);
        let text = Profile::new(article, &self.argument.scorer.plan.cues);
        if !text.is_in(&self.argument.scorer.languages) {
            let withheld = Some(Reason::language(&text.language, None));
            return Ok(Judged { withheld, ..Judged::default() });
        }
        if !ranked.is_empty()
            && ranked.iter().all(|it| it.1 < SURE_WORTH)
            && !self.is_news(article)?
        {
            ranked.clear();
        }
        let claim = |&(sentence, worth): &(usize, f64)| {
            let mut claim = Claim::unchecked(outline.sentences[sentence].clone(), worth);
            source(outline, sentence).into_iter().for_each(|name| claim.attribute(name));
            claim
        };
        let mut judged = Judged { claims: ranked.iter().map(claim).collect(), ..Judged::default() };
        let Some(&(central, _)) = ranked.first() else { return Ok(judged) };
        let near = nearest(outline, central);
        let (model, is_headline) = (self.entailment.clone(), outline.has_headline && central == 0);
        let check = || HeadlineCheck::new(&model, outline, if is_headline { &near } else { &[] });
        let (headline, overstated) = match std::mem::take(&mut self.loads_at_once) {
            true => std::thread::scope(|scope| {
                let checking = scope.spawn(check);
                let overstated = Some(self.overstatement(case, central, &near));
                (checking.join().unwrap_or_else(|it| std::panic::resume_unwind(it)), overstated)
            }),
            false => (check(), None),
        };
        judged.headline = headline?;
        let fault = match judged.headline.as_ref().and_then(HeadlineCheck::fault) {
            Some(fault) => Some((fault, Verdict::Misleading)),
            None => overstated.unwrap_or_else(|| self.overstatement(case, central, &near))?,
        };
        if let Some((fault, verdict)) = fault {
            judged.claims[0].fault(fault);
            judged.opinion = Some(verdict);
        }
        Ok(judged)
    }

    fn overstatement(
        &mut self,
        case: &Case,
        claim: usize,
        near: &[Near],
    ) -> Result<Option<(Fault, Verdict)>> {
        // A report of a denial or a debunking does not make the claim itself.
        if denies(case.outline.text(claim)) {
            return Ok(None);
        }
        match self.too_strong(&case.outline, claim, near)? {
            Some(fault) => Ok(Some((fault, Verdict::Misleading))),
            None if near.len() < LEAST_ARGUED_SENTENCES => Ok(None),
            None => self.overreach(case, claim),
        }
    }

    fn is_news(&mut self, article: &Article) -> Result<bool> {
        let news = match &mut self.news {
            Some(news) => news,
            none => none.insert(Checker::shipped(DEFAULT_PANEL, MODEL, &self.config)?),
        };
        let opening =
            Article::new(&article.title, first_characters(&article.text, SCREENED_CHARACTERS));
        let found = news.check(vec![opening], &|_| {})?;
        Ok(!found.iter().flat_map(Finding::withheld_for).any(|it| it.code == "unfamiliar"))
    }

    /// The claim states a cause, where the body has a correlation.
    fn too_strong(
        &mut self,
        outline: &Outline,
        claim: usize,
        near: &[Near],
    ) -> Result<Option<Fault>> {
        let [correlation, cause] = [1, 3];
        let mut read = |sentences: &[usize]| {
            let texts = sentences.iter().map(|&it| Article::new("", outline.text(it)));
            self.strength.check(texts.collect(), &|_| {})
        };
        let near = near.iter().take(WEIGHED_SENTENCES).filter(|it| it.overlap > 0.0);
        let near: Vec<_> = near.map(|it| it.sentence).collect();
        if near.is_empty() || !speaks_of(outline, &RESEARCH) || speaks_of(outline, &EXPERIMENT) {
            return Ok(None);
        }
        let claimed = chance(&read(&[claim])?[0], cause);
        if claimed < SURE_STRENGTH {
            return Ok(None);
        }
        let found = read(&near)?;
        let weaker = found.iter().map(|it| chance(it, correlation)).zip(near);
        let weakest = weaker.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 >= SURE_STRENGTH);
        Ok(weakest.map(|(found, sentence)| Fault {
            status: Status::Overstated,
            rule: "correlation",
            reason: "it claims a cause, where the body says only that two things go together",
            confidence: claimed * found,
            sentence: outline.sentences[sentence].clone(),
        }))
    }

    /// The `argument` panel's doubt, with the sentence that raised it most.
    fn overreach(&mut self, case: &Case, claim: usize) -> Result<Option<(Fault, Verdict)>> {
        let Case { article, outline, .. } = case;
        let article = Article::new(&outline.sentences[claim].text, &article.text);
        let (found, scored) = self.argument.assess(vec![article], true, None, &|_| {})?.remove(0);
        let odds = if speaks_of(outline, &EXPERIMENT) { EXPERIMENT_ODDS } else { 1.0 };
        let total = 1.0 + (odds - 1.0) * chance(&found, 0);
        let [mixed, misleading] = [1, 2].map(|label| chance(&found, label) / total);
        let (verdict, agent) = match mixed + misleading {
            _ if misleading >= MISLEADING_FROM => (Verdict::Misleading, 2),
            FAULT_FROM.. => (Verdict::Mixed, 1),
            _ => return Ok(None),
        };
        let evidence = scored.assessment.ok().flatten().map(|it| it.evidence).unwrap_or_default();
        let mut raising = evidence.get(agent).into_iter().flatten().filter(|it| !it.is_headline);
        // A lead only says the claim again.
        let last_said = claim.max(outline.lead().unwrap_or(claim));
        let others = outline.statements().filter(|&it| it > last_said);
        let others: Vec<_> = others.map(|it| &outline.sentences[it]).collect();
        let sentence = raising.find_map(|it| {
            let middle = it.characters.start.midpoint(it.characters.end);
            others.iter().find(|other| other.characters.contains(&middle)).copied().cloned()
        });
        let fault = |sentence| Fault {
            status: Status::Overstated,
            rule: "argument",
            reason: "it reads as going beyond the evidence that the body gives",
            confidence: mixed + misleading,
            sentence,
        };
        Ok(sentence.map(|sentence| (fault(sentence), verdict)))
    }
}
