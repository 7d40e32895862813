//! The writer: one JSON value of a given shape about each article, from a local model or a server.

mod grammar;
mod local;
mod remote;
mod shape;

use serde_json::Value;

use self::local::LocalWriter;
pub use self::shape::Shape;
use crate::articles::Article;
use crate::error::{Result, Unscored};
use crate::models::Model;
use crate::panel::{Panel, ShortcutRules};
use crate::passage::{Editor, Passage};
use crate::prompt::Script;
use crate::reading::{Progress, Resources, TOKEN_BUDGETS};
use crate::remote::{Asker, Endpoint};

/// What to ask about an article. The user's message is `before`, the article, and `after`, with
/// nothing put between them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Brief {
    pub system: String,
    /// What the articles' briefs share goes here or into `system`, where it is read only once.
    pub before: String,
    /// The model is not shown the shape, so this should say what each field is for.
    pub after: String,
    /// How much of the headline and text is read: 16 to 4,096 tokens, and by default 1,024.
    pub max_tokens: usize,
    pub shape: Shape,
}

impl Brief {
    pub fn new(
        system: impl Into<String>,
        before: impl Into<String>,
        after: impl Into<String>,
        shape: Shape,
    ) -> Self {
        let (system, before, after) = (system.into(), before.into(), after.into());
        Self { system, before, after, max_tokens: 1024, shape }
    }

    fn script(&self) -> Script {
        let Self { system, before, after, .. } = self.clone();
        Script { system, before, after, reply: String::new() }
    }

    fn check(&self) -> Result<(), String> {
        if !TOKEN_BUDGETS.contains(&self.max_tokens) {
            return Err(format!(
                "the budget of {} tokens is outside {TOKEN_BUDGETS:?}",
                self.max_tokens
            ));
        }
        self.shape.0.check()
    }
}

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
    author: Author,
}

enum Author {
    Local(Box<LocalWriter>),
    Remote(Box<Asker>),
}

/// An article that can be read, with a brief that can be met.
struct Order<'a> {
    passage: Passage,
    brief: &'a Brief,
}

impl Writer {
    /// The model is loaded when an article first needs it, so a fully cached run never does.
    pub fn new(model: &Model, resources: &Resources) -> Result<Self> {
        Self::by(Author::Local(Box::new(LocalWriter::new(model, resources)?)))
    }

    pub fn remote(endpoint: &Endpoint, resources: &Resources) -> Result<Self> {
        Self::by(Author::Remote(Box::new(Asker::new(endpoint, resources)?)))
    }

    fn by(author: Author) -> Result<Self> {
        Ok(Self { editor: Editor::new(&ShortcutRules::default(), *TOKEN_BUDGETS.end())?, author })
    }

    /// Hides from the model what the panel hides from its agents, such as outlets' names.
    /// Otherwise only an article's spacing is evened.
    pub fn without_shortcuts(self, panel: &Panel) -> Result<Self> {
        Ok(Self { editor: Editor::new(&panel.file.shortcuts, *TOKEN_BUDGETS.end())?, ..self })
    }

    /// Keeps new replies out of the cache. They may quote their articles, and would outlast them.
    pub fn stop_caching(&mut self) {
        match &mut self.author {
            Author::Local(writer) => writer.cache.is_read_only = true,
            Author::Remote(asker) => asker.cache.is_read_only = true,
        }
    }

    /// One result per article, in order. Each may have a brief of its own. Pass many at a time:
    /// they are spread over the cores or connections.
    pub fn write<'a>(
        &mut self,
        articles: impl IntoIterator<Item = (&'a Article, &'a Brief)>,
        progress: Progress,
    ) -> Result<Vec<Result<Written, Unscored>>> {
        let order = |(article, brief): (_, &'a Brief)| {
            let passage = self.editor.passage(article)?;
            brief.check().map_err(Unscored::Unaskable)?;
            Ok(Order { passage, brief })
        };
        let orders: Vec<_> = articles.into_iter().map(order).collect();
        match &mut self.author {
            Author::Local(writer) => writer.write(&orders, progress),
            Author::Remote(asker) => remote::write(asker, &orders, progress),
        }
    }
}
