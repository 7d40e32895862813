//! Readings: what a model made of a passage, from the cache where it has been read before.

use std::num::NonZero;
use std::path::PathBuf;

use newsjury_models::{
    self as models, Answers, Done, Layers, Progress, Prompts, Questions, Reading, Scale, States,
    TOKEN_BUDGETS, Text, perform,
};
use newsjury_text::{Editor, Passage};

use crate::articles::Article;
use crate::cache::Cache;
use crate::error::{Error, Result, Unscored, unscored};
use crate::panel::Panel;
use crate::prompt::{self, Wording};

/// Where and how fast the model runs. Neither changes a score.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Resources {
    /// The folder of the cache of readings. By default `NEWSJURY_CACHE`, or the user's cache folder.
    pub cache: PathBuf,
    /// By default one per core.
    pub threads: NonZero<usize>,
}

impl Default for Resources {
    fn default() -> Self {
        let chosen = std::env::var_os("NEWSJURY_CACHE").filter(|folder| !folder.is_empty());
        let usual = || dirs::cache_dir().unwrap_or_else(|| ".cache".into()).join("newsjury");
        Self {
            cache: chosen.map_or_else(usual, PathBuf::from),
            threads: std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
        }
    }
}

/// One article's passage, and what the model made of it.
pub(crate) struct Read {
    pub passage: Passage,
    pub readings: Vec<Reading>,
    /// 0 for a cached reading.
    pub computed_tokens: usize,
}

/// Has any model read articles for one panel.
pub(crate) struct Reader {
    editor: Editor,
    task: Box<dyn models::Reader>,
    cache: Cache,
}

impl Reader {
    pub fn of_states(
        model: &dyn States,
        panel: &Panel,
        layers: Layers,
        max_tokens: usize,
        resources: &Resources,
    ) -> Result<Self> {
        Self::new(panel, prompt::probe, Some(max_tokens), resources, |questions| {
            model.states(questions, layers, resources.threads)
        })
    }

    /// Without `max_tokens`, articles are cut as the published method cuts them.
    pub fn of_answers(
        model: &dyn Answers,
        panel: &Panel,
        (wording, scale): (Wording, Scale),
        max_tokens: Option<usize>,
        resources: &Resources,
    ) -> Result<Self> {
        Self::new(panel, wording, max_tokens, resources, |questions| {
            model.answers(questions, scale, resources.threads)
        })
    }

    fn new(
        Panel { file, .. }: &Panel,
        wording: Wording,
        max_tokens: Option<usize>,
        resources: &Resources,
        task: impl FnOnce(Questions) -> Box<dyn models::Reader>,
    ) -> Result<Self> {
        let editor = match max_tokens {
            None => Editor::CLASSIC,
            Some(budget) if TOKEN_BUDGETS.contains(&budget) => {
                Editor::new(&file.shortcuts, budget)?
            }
            Some(budget) => {
                let (least, most) = TOKEN_BUDGETS.into_inner();
                let message = format!("the text budget is {least} to {most} tokens, not {budget}");
                return Err(Error::Engine(message));
            }
        };
        let task = task(Questions {
            names: file.asked().iter().map(|agent| agent.name.clone()).collect(),
            scripts: file.asked().iter().map(|agent| wording(file, agent)).collect(),
            max_tokens,
        });
        Ok(Self { editor, task, cache: Cache::open(&resources.cache)? })
    }

    /// One outcome per article. `is_fresh` reads even what is cached, for the sentences' states.
    pub fn read<'a>(
        &mut self,
        articles: impl IntoIterator<Item = &'a Article>,
        is_fresh: bool,
        progress: Progress,
    ) -> Result<Vec<Result<Read, Unscored>>> {
        let passages: Vec<_> =
            articles.into_iter().map(|it| self.editor.passage(it).map_err(unscored)).collect();
        let texts: Vec<_> = passages
            .iter()
            .map(|passage| passage.as_ref().map(text).map_err(Clone::clone))
            .collect();
        let outcomes = perform(&mut *self.task, &texts, &self.cache, is_fresh, progress)?;
        let read = |(passage, outcome): (Result<_, Unscored>, Result<_, Unscored>)| {
            let Done { parts, computed_tokens } = outcome?;
            Ok(Read { passage: passage?, readings: parts, computed_tokens })
        };
        Ok(passages.into_iter().zip(outcomes).map(read).collect())
    }

    pub fn prompts(&mut self, article: &Article) -> Result<Result<Prompts, Unscored>> {
        match self.editor.passage(article) {
            Ok(passage) => Ok(self.task.prompts(&text(&passage))?),
            Err(blank) => Ok(Err(unscored(blank))),
        }
    }
}

pub(crate) fn text(passage: &Passage) -> Text {
    Text {
        sentences: passage.pieces().collect(),
        has_headline: passage.sentences.first().is_some_and(|first| first.is_headline),
        is_cut: passage.is_cut,
    }
}
