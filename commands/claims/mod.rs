//! An article's claims, and its verdict as a whole.

mod holistic;
mod hybrid;
mod outline;
pub(crate) mod report;
mod summary;

use anyhow::{Result, ensure};
use newsjury_agents::Writer;
use newsjury_agents::articles::Article;
use newsjury_agents::models::Model;

use self::hybrid::Hybrid;
use self::outline::Outline;
use self::report::{Method, Report};
use crate::progress::Progress;
use crate::scorer::{EndpointArgs, ModelArgs};
use crate::shipped;

pub(crate) struct Examiner {
    hybrid: Option<Hybrid>,
    /// For the holistic method, and for the checking pass.
    writer: Option<Writer>,
    with_judge: bool,
}

impl Examiner {
    /// With no `method`, a model that ships with the hybrid method's agents gets that.
    pub(crate) fn new(
        model: &ModelArgs,
        server: &EndpointArgs,
        method: Option<Method>,
        with_judge: bool,
    ) -> Result<Self> {
        let default = match method {
            Some(Method::Hybrid) => shipped::CHECK_MODEL,
            _ => Model::default_name(),
        };
        let mut hybrid = None;
        if method != Some(Method::Holistic) && !server.is_given() {
            let local = Model::fetch(model.model.as_deref().unwrap_or(default))?;
            let is_fitted = shipped::is_fitted("strength", &format!("#{}", local.fingerprint()))?;
            hybrid = is_fitted.then(|| Hybrid::new(model, local.source())).transpose()?;
        }
        ensure!(
            hybrid.is_some() || method != Some(Method::Hybrid),
            "the hybrid method's agents are fitted for {default} on this machine; leave out \
             --model and --endpoint, or use --method holistic"
        );
        let writes = hybrid.is_none() || with_judge;
        let writer = writes.then(|| model.writer(server, default)).transpose()?;
        Ok(Self { hybrid, writer, with_judge })
    }

    /// One report per article, in order.
    pub(crate) fn examine(
        &mut self,
        articles: &[Article],
        progress: &Progress,
    ) -> Result<Vec<Report>> {
        let (method, most_characters) = match self.hybrid {
            Some(_) => (Method::Hybrid, hybrid::MOST_CHARACTERS),
            None => (Method::Holistic, holistic::MOST_CHARACTERS),
        };
        let outlines: Vec<_> =
            articles.iter().map(|it| Outline::new(it, most_characters)).collect();
        let readable: Vec<_> = outlines.iter().flatten().collect();
        progress.0.inc((articles.len() - readable.len()) as u64);
        let mut judged = match (&mut self.hybrid, &mut self.writer) {
            (Some(hybrid), _) => hybrid.judge(&readable, progress)?,
            (None, Some(writer)) => holistic::judge(writer, &readable, progress)?,
            (None, None) => Vec::new(),
        };
        if let Some(writer) = self.writer.as_mut().filter(|_| self.with_judge) {
            let cases = readable.iter().zip(&mut judged);
            let cases =
                cases.filter_map(|(&outline, judged)| Some((outline, judged.as_mut().ok()?)));
            holistic::review(writer, cases.collect())?;
        }
        let mut judged = judged.into_iter();
        let report = |(article, outline): (&Article, Result<Outline, String>)| {
            let judged = outline.map_or_else(|reason| Some(Err(reason)), |_| judged.next())?;
            Some(Report::new(article.id.clone(), method, judged))
        };
        Ok(articles.iter().zip(outlines).filter_map(report).collect())
    }
}
