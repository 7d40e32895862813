//! Readings: what a model made of a passage, from the cache where it has been read before.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use newsjury_models::{
    self as models, Answers, Done, Key, Layers, Progress, Prompts, Questions, Reading, Scale,
    States, TOKEN_BUDGETS, Text, perform,
};
use newsjury_text::{Editor, Extent, Passage};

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

/// The size of the windows in which a whole article is read. Fitted probes rest on it.
#[derive(Clone, Copy)]
struct WindowSize {
    bytes: usize,
    /// Enough for those bytes in any script.
    tokens: usize,
}

/// About 200 words. A window does not see the others, so a sober opening cannot colour the rest.
const STATES_WINDOW: WindowSize = WindowSize { bytes: 1200, tokens: 1536 };
/// About 1,000 words, so that a model that answers sees most articles at once.
const ANSWERS_WINDOW: WindowSize = WindowSize { bytes: 6000, tokens: 3072 };

/// Those of some 70 articles: enough to keep a GPU busy while the next are cleaned.
const BATCH_SENTENCES: usize = 2048;

/// What the model made of one passage.
pub(crate) struct Read {
    /// At least one.
    pub windows: Vec<Window>,
    /// 0 for a cached reading.
    pub computed_tokens: usize,
}

pub(crate) struct Window {
    /// The share of the passage's bytes that it holds.
    pub share: f64,
    /// Those that it holds. A budget may have kept the last from being read.
    pub sentences: usize,
    pub readings: Vec<Reading>,
}

impl Read {
    pub fn is_cut(&self) -> bool {
        self.windows.iter().any(|window| window.readings[0].is_cut)
    }
}

/// Has any model read articles for one panel.
pub(crate) struct Reader {
    editor: Editor,
    /// Without it, a passage is one window.
    window_bytes: Option<usize>,
    task: Box<dyn models::Reader>,
    pub cache: Arc<Cache>,
}

impl Reader {
    pub fn of_states(
        model: &dyn States,
        panel: &Panel,
        layers: Layers,
        extent: Extent,
        resources: &Resources,
    ) -> Result<Self> {
        Self::new(panel, prompt::probe, Some(extent), STATES_WINDOW, resources, |questions| {
            model.states(questions, layers, resources.threads)
        })
    }

    /// Without an `extent`, articles are cut as the published method cuts them.
    pub fn of_answers(
        model: &dyn Answers,
        panel: &Panel,
        (wording, scale): (Wording, Scale),
        extent: Option<Extent>,
        resources: &Resources,
    ) -> Result<Self> {
        Self::new(panel, wording, extent, ANSWERS_WINDOW, resources, |questions| {
            model.answers(questions, scale, resources.threads)
        })
    }

    fn new(
        Panel { file, .. }: &Panel,
        wording: Wording,
        extent: Option<Extent>,
        window: WindowSize,
        resources: &Resources,
        task: impl FnOnce(Questions) -> Box<dyn models::Reader>,
    ) -> Result<Self> {
        let (max_tokens, window_bytes) = match extent {
            None => (None, None),
            Some(Extent::Whole { .. }) => (Some(window.tokens), Some(window.bytes)),
            Some(Extent::Start(budget)) if TOKEN_BUDGETS.contains(&budget) => (Some(budget), None),
            Some(Extent::Start(budget)) => {
                let (least, most) = TOKEN_BUDGETS.into_inner();
                let message = format!("the text budget is {least} to {most} tokens, not {budget}");
                return Err(Error::Engine(message));
            }
        };
        let editor = extent.map_or(Ok(Editor::CLASSIC), |it| Editor::new(&file.shortcuts, it))?;
        let task = task(Questions {
            names: file.asked().iter().map(|agent| agent.name.clone()).collect(),
            scripts: file.asked().iter().map(|agent| wording(file, agent)).collect(),
            max_tokens,
        });
        Ok(Self { editor, window_bytes, task, cache: Cache::open(&resources.cache)?.into() })
    }

    pub fn passage(&self, article: &Article) -> Result<Passage, Unscored> {
        self.editor.passage(article).map_err(unscored)
    }

    /// Runs of passages whose sentences' states fit in memory together. Each is made when it is
    /// asked for, on any thread.
    pub fn batches_of<'a, Articles: IntoIterator<Item = &'a Article>>(
        &self,
        articles: Articles,
    ) -> impl Iterator<Item = Vec<Result<Passage, Unscored>>> + use<'a, Articles> {
        let (editor, mut articles) = (self.editor.clone(), articles.into_iter());
        std::iter::from_fn(move || {
            let (mut batch, mut sentences) = (Vec::new(), 0);
            for article in articles.by_ref() {
                let passage = editor.passage(article).map_err(unscored);
                sentences += passage.as_ref().map_or(0, |it| it.sentences.len());
                batch.push(passage);
                if sentences >= BATCH_SENTENCES {
                    break;
                }
            }
            (!batch.is_empty()).then_some(batch)
        })
    }

    fn windows(&self, passage: &Passage) -> Vec<Text> {
        match self.window_bytes {
            Some(bytes) => passage.windows(bytes).iter().map(text).collect(),
            None => vec![text(passage)],
        }
    }

    /// Whether the cache can tell this model from any other.
    pub fn is_identified(&mut self) -> Result<bool> {
        Ok(self.task.is_identified(&*self.cache)?)
    }

    /// For what `maker` makes of a passage's readings.
    pub fn key(&self, passage: &Passage, maker: &str) -> Key {
        let keys =
            self.windows(passage).iter().flat_map(|it| self.task.keys(it)).collect::<Vec<_>>();
        blake3::hash(&[keys.as_flattened(), maker.as_bytes()].concat()).into()
    }

    /// One outcome per passage. `is_fresh` reads even what is cached.
    pub fn read<'a>(
        &mut self,
        passages: impl IntoIterator<Item = &'a Result<Passage, Unscored>>,
        is_fresh: bool,
        progress: Progress,
    ) -> Result<Vec<Result<Read, Unscored>>> {
        let (mut texts, mut ends) = (Vec::new(), Vec::new());
        for passage in passages {
            match passage {
                Ok(passage) => texts.extend(self.windows(passage).into_iter().map(Ok)),
                Err(reason) => texts.push(Err(reason.clone())),
            }
            ends.push(texts.len());
        }
        // Windows finish in any order, so a passage counts as done when as many are as it has.
        let done = Mutex::new((0, false));
        let count = |was_read: bool| {
            let (windows, any_read) = &mut *done.lock().unwrap_or_else(PoisonError::into_inner);
            (*windows, *any_read) = (*windows + 1, *any_read || was_read);
            if ends.binary_search(windows).is_ok() {
                progress(std::mem::take(any_read));
            }
        };
        let outcomes = perform(&mut *self.task, &texts, &*self.cache, is_fresh, &count)?;
        let (mut all, mut start) = (texts.into_iter().zip(outcomes), 0);
        let own = |&end: &usize| {
            let count = end - std::mem::replace(&mut start, end);
            // All are taken before any fault ends the passage.
            let own: Vec<_> = all.by_ref().take(count).map(|(it, done)| Ok((it?, done?))).collect();
            own.into_iter().collect::<Result<_, Unscored>>().map(joined)
        };
        Ok(ends.iter().map(own).collect())
    }

    /// Those of each window.
    pub fn prompts(&mut self, article: &Article) -> Result<Result<Vec<Prompts>, Unscored>> {
        match self.passage(article) {
            Ok(passage) => Ok((self.windows(&passage).iter())
                .map(|window| self.task.prompts(window))
                .collect::<Result<_, _>>()?),
            Err(reason) => Ok(Err(reason)),
        }
    }
}

fn joined(windows: Vec<(Text, Done<Reading>)>) -> Read {
    let bytes = |text: &Text| text.sentences.iter().map(String::len).sum::<usize>() as f64;
    let total: f64 = windows.iter().map(|(text, _)| bytes(text)).sum();
    let computed_tokens = windows.iter().map(|(_, done)| done.computed_tokens).sum();
    let window = |(text, done): (Text, Done<Reading>)| Window {
        share: bytes(&text) / total,
        sentences: text.sentences.len(),
        readings: done.parts,
    };
    Read { windows: windows.into_iter().map(window).collect(), computed_tokens }
}

pub(crate) fn text(passage: &Passage) -> Text {
    Text {
        sentences: passage.pieces().collect(),
        has_headline: passage.sentences.first().is_some_and(|first| first.is_headline),
        is_cut: passage.is_cut,
    }
}
