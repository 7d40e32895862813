//! The writer: one JSON value of a given shape about each article.

use newsjury_models::{
    self as models, Brief, Done, Endpoint, Generation, Progress, Reply, TOKEN_BUDGETS, perform,
};
use newsjury_text::{Editor, Extent, ShortcutRules};
use serde_json::Value;

use crate::articles::Article;
use crate::cache::Cache;
use crate::error::{Result, Unscored, unscored};
use crate::panel::Panel;
use crate::reading::{Resources, text};

/// Enough for any brief.
const EXTENT: Extent = Extent::Start(*TOKEN_BUDGETS.end());

/// What the model wrote about one article.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Written {
    /// It has the brief's shape. Its texts are the model's, and as little to be trusted as a user's.
    pub value: Value,
    /// Whether only the start of the article was read.
    pub is_cut: bool,
    pub is_cached: bool,
}

/// Has a model write about articles. Each reply is cached as it is made, so a killed run resumes.
///
/// ```no_run
/// use newsjury_agents::{Brief, Resources, Shape, Writer, articles::Article, models::Model};
///
/// let mut writer = Writer::new(&Model::fetch("smollm2-360m")?, &Resources::default())?;
/// let tone = Shape::choice(["calm", "angry"]);
/// let shape = Shape::object([("reason", Shape::text(1..=200)), ("tone", tone)]);
/// let ask = "\n\nAs JSON, give a reason and then the tone: calm or angry.";
/// let brief = Brief::new("You are a news editor.", "Article:\n", ask, shape);
///
/// let articles = [Article::new("Bridge to close", "The council said on Monday that ...")];
/// for written in writer.write(articles.iter().map(|article| (article, &brief)), &|_| {})? {
///     println!("{}", written?.value["tone"]);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Writer {
    editor: Editor,
    task: Box<models::Writer>,
    cache: Cache,
}

impl Writer {
    /// A local model is loaded when an article first needs it, so a fully cached run never does.
    pub fn new(model: &dyn Generation, resources: &Resources) -> Result<Self> {
        Ok(Self {
            editor: Editor::new(&ShortcutRules::default(), EXTENT)?,
            task: model.writer(resources.threads),
            cache: Cache::open(&resources.cache)?,
        })
    }

    /// As [`new`](Self::new), with a server's model.
    pub fn remote(endpoint: &Endpoint, resources: &Resources) -> Result<Self> {
        Self::new(endpoint, resources)
    }

    /// Hides from the model what the panel hides from its agents, such as outlets' names.
    /// Otherwise only an article's spacing is evened.
    pub fn without_shortcuts(self, panel: &Panel) -> Result<Self> {
        Ok(Self { editor: Editor::new(&panel.file.shortcuts, EXTENT)?, ..self })
    }

    /// Keeps new replies out of the cache. They may quote their articles, and would outlast them.
    pub fn stop_caching(&mut self) {
        self.cache.stop_writing();
    }

    /// One result per article, in order. Each may have a brief of its own. Pass many at a time:
    /// they are spread over the cores or connections.
    pub fn write<'a>(
        &mut self,
        articles: impl IntoIterator<Item = (&'a Article, &'a Brief)>,
        progress: Progress,
    ) -> Result<Vec<Result<Written, Unscored>>> {
        let job = |(article, brief): (_, &Brief)| {
            let passage = self.editor.passage(article).map_err(unscored)?;
            brief.check().map_err(Unscored::Unaskable)?;
            Ok((text(&passage), brief.clone()))
        };
        let jobs: Vec<_> = articles.into_iter().map(job).collect();
        let written = |Done { mut parts, computed_tokens }: Done<Reply>| {
            let Reply { value, is_cut } = parts.remove(0);
            Written { value, is_cut, is_cached: computed_tokens == 0 }
        };
        let outcomes = perform(&mut *self.task, &jobs, &self.cache, false, progress)?;
        Ok(outcomes.into_iter().map(|outcome| outcome.map(written)).collect())
    }
}
