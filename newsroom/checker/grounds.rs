//! What a verdict needs: a text of a kind, a language and a length that the judge was measured on.

use newsjury_agents::Assessment;
use newsjury_agents::articles::Article;
use newsjury_agents::cues::Cues;
use newsjury_ensemble::Ensemble;

use crate::newsroom::finding::Reason;
use crate::newsroom::scorer::Scorer;
use crate::newsroom::shipped::{self, Fitted, Task};

/// In fewer words, one language is too often taken for another.
const WORDS_TO_TELL_LANGUAGE: usize = 40;

/// What can be said of a text without a model.
pub(crate) struct Profile {
    pub language: String,
    /// Without those of links.
    words: usize,
}

impl Profile {
    pub(crate) fn new(article: &Article, cues: &Cues) -> Self {
        let is_link = |word: &&str| word.contains("://") || word.starts_with("www.");
        let links: Vec<_> = article.text.split_whitespace().filter(is_link).collect();
        let all = cues.count(&article.title, &article.text);
        let words = all.words.saturating_sub(cues.count("", &links.join(" ")).words);
        Self { language: all.language, words }
    }

    /// An empty list stands for any language.
    pub(crate) fn is_in(&self, languages: &[String]) -> bool {
        languages.is_empty()
            || languages.contains(&self.language)
            || (self.language == "und" && self.words < WORDS_TO_TELL_LANGUAGE)
    }
}

pub(super) struct Grounds {
    task: Option<&'static Task>,
    languages: Vec<String>,
    least_words: usize,
    /// An ensemble for a user's panel may not say how short the texts were that it learned from.
    knows_lengths: bool,
    minds_unfamiliar: bool,
    screen_from: Option<f64>,
}

impl Grounds {
    /// `fitted` is what ships for the scorer's probes.
    pub(super) fn new(scorer: &Scorer, fitted: Option<&Fitted>) -> Self {
        let (panel, own) = (&scorer.plan.panel, scorer.plan.ensemble.as_ref());
        let (task, review) = (shipped::task_of(panel), panel.review());
        let languages = match (own, fitted) {
            (Some(own), _) => [&scorer.languages, own.languages()].concat(),
            (None, Some(fitted)) => fitted.languages.clone(),
            (None, None) => scorer.languages.clone(),
        };
        let shortest = own.map(Ensemble::least_words);
        Self {
            task,
            languages,
            least_words: review.least_words.min(shortest.flatten().unwrap_or(usize::MAX)),
            knows_lengths: task.is_some() || shortest != Some(None),
            minds_unfamiliar: review.unfamiliar,
            screen_from: fitted.and_then(|fitted| fitted.screen_from),
        }
    }

    /// What the text lacks, the weightiest first.
    pub(super) fn lacks(&self, text: &Profile, assessment: Option<&Assessment>) -> Vec<Reason> {
        let mut reasons = Vec::new();
        if text.words < self.least_words {
            let reason = Reason::too_short(text.words, self.least_words);
            reasons.push(Reason { withholds: self.knows_lengths, ..reason });
        }
        if !text.is_in(&self.languages) {
            let fitted = self.task.iter().flat_map(|task| &task.fitted);
            let other = fitted.into_iter().find(|fitted| text.is_in(&fitted.languages));
            reasons.push(Reason::language(&text.language, other.map(|it| it.model.as_str())));
        }
        // Short and foreign texts are unfamiliar too, which would add nothing.
        let Some(assessment) = assessment.filter(|_| reasons.is_empty()) else { return reasons };
        // A screen knows the panel's kind of text far better than the distance from its centre does.
        let message = match assessment.screen_score.zip(self.screen_from) {
            Some((score, from)) => {
                self.task.and_then(|it| it.screened_out.as_deref()).filter(|_| score >= from)
            }
            None => (self.minds_unfamiliar && assessment.is_unfamiliar)
                .then_some("the text is unlike any that the agents were fitted on"),
        };
        Vec::from_iter(message.map(Reason::unfamiliar))
    }
}
