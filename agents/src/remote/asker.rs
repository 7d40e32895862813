//! Many articles' questions at a time, from the cache where they have been answered before.

use std::collections::HashMap;
use std::sync::Once;

use futures_util::stream::{self, StreamExt, TryStreamExt};
use serde_json::{Value, json};

use super::client::block_on;
use super::request::{Form, Question};
use super::signature::Signature;
use super::{Endpoint, text};
use crate::error::{Result, Unscored};
use crate::passage::Passage;
use crate::reading::cache::{Cache, Key, key_of};
use crate::reading::{Progress, Resources};

pub(crate) struct Job<'a> {
    pub passage: &'a Passage,
    pub questions: &'a [Question],
    /// Of the passage.
    pub max_tokens: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Answers {
    /// One per question.
    pub values: Vec<Value>,
    pub is_cut: bool,
    /// 0 where all came from the cache.
    pub computed_tokens: usize,
}

pub(crate) struct Asker {
    endpoint: Endpoint,
    pub cache: Cache,
    unknown_model: Once,
}

impl Asker {
    pub fn new(endpoint: &Endpoint, resources: &Resources) -> Result<Self> {
        Ok(Self {
            endpoint: endpoint.clone(),
            cache: Cache::open(&resources.cache)?,
            unknown_model: Once::new(),
        })
    }

    /// One outcome per job, in order. `is_fresh` asks even what is cached.
    pub fn ask(
        &self,
        jobs: &[Result<Job, Unscored>],
        is_fresh: bool,
        progress: Progress,
    ) -> Result<Vec<Result<Answers, Unscored>>> {
        // Each time, since a desk or a long run may outlast a model.
        let model = if jobs.iter().any(Result::is_ok) { self.model()? } else { None };
        let is_fresh = is_fresh || model.is_none();
        // A repeat is asked once: it would cost twice, and might be answered differently.
        let mut rows: HashMap<Vec<Key>, (&Job, Vec<usize>)> = HashMap::new();
        let mut outcomes = Vec::new();
        for (row, job) in jobs.iter().enumerate() {
            match job {
                Ok(job) => rows
                    .entry(self.keys(job, model.as_ref()))
                    .or_insert((job, Vec::new()))
                    .1
                    .push(row),
                Err(reason) => {
                    progress(false);
                    outcomes.push((row, Err(reason.clone())));
                }
            }
        }
        let mut distinct: Vec<_> = rows.into_iter().collect();
        distinct.sort_by_key(|(_, (_, rows))| rows[0]);
        let asked = stream::iter(distinct).map(|(keys, (job, rows))| async move {
            self.answers(job, &keys, is_fresh).await.map(|outcome| (rows, outcome))
        });
        let concurrency = self.endpoint.server.client.options.concurrency.get();
        block_on(asked.buffer_unordered(concurrency).try_for_each(|(rows, mut outcome)| {
            for row in rows {
                progress(!outcome.as_ref().is_ok_and(|answers| answers.computed_tokens == 0));
                outcomes.push((row, outcome.clone()));
                outcome.iter_mut().for_each(|answers| answers.computed_tokens = 0);
            }
            std::future::ready(Ok(()))
        }))?;
        outcomes.sort_by_key(|(row, _)| *row);
        Ok(outcomes.into_iter().map(|(_, outcome)| outcome).collect())
    }

    /// The start of a passage that the server is sent.
    pub fn excerpt(
        &self,
        passage: &Passage,
        max_tokens: usize,
    ) -> Result<Result<String, Unscored>> {
        let (whole, _) = text::joined(passage, max_tokens);
        Ok(block_on(self.endpoint.server.start(&whole, max_tokens))?.map(String::from))
    }

    /// The model that is behind the name now, if it can be told from another.
    fn model(&self) -> Result<Option<Signature>> {
        let server = &self.endpoint.server;
        let Some(signature) = block_on(Signature::take(server))? else {
            self.unknown_model.call_once(|| {
                tracing::info!(
                    "The server's model did not answer a trial question, so it cannot be told from \
                     another, and the cache is not used."
                );
            });
            return Ok(None);
        };
        let (place, style) = (server.client.address.place(), server.digits.map(|it| it.top_tokens));
        let key = key_of(&json!(["signatures", place, self.endpoint.fingerprint(), style]));
        signature.as_known(&self.cache, &key).map(Some)
    }

    /// Two servers may give one name to different models, so the place is part of the key.
    fn keys(&self, job: &Job, model: Option<&Signature>) -> Vec<Key> {
        let place = self.endpoint.server.client.address.place();
        let article = (text::joined(job.passage, job.max_tokens), job.max_tokens);
        let key = |Question { script, form }: &Question| {
            let form = match form {
                Form::Digits(style) => json!(style.top_tokens),
                Form::Json { schema, .. } => schema.clone(),
            };
            key_of(&json!([
                "remote",
                place,
                self.endpoint.fingerprint(),
                model,
                script,
                form,
                article
            ]))
        };
        job.questions.iter().map(key).collect()
    }

    /// An article's questions go one after the other, so that the server has its start cached.
    async fn answers(
        &self,
        job: &Job<'_>,
        keys: &[Key],
        is_fresh: bool,
    ) -> Result<Result<Answers, Unscored>> {
        let server = &self.endpoint.server;
        let (whole, was_cut) = text::joined(job.passage, job.max_tokens);
        let (mut answers, mut excerpt) = (Answers::default(), None);
        for (question, key) in job.questions.iter().zip(keys) {
            if !is_fresh && let Some((value, is_cut)) = self.cache.get_answer(key)? {
                answers.values.push(value);
                answers.is_cut = is_cut;
                continue;
            }
            let start = match excerpt {
                Some(start) => start,
                None => match server.start(&whole, job.max_tokens).await? {
                    Ok(start) => *excerpt.insert(start),
                    Err(reason) => return Ok(Err(reason)),
                },
            };
            let answer = match server.ask(question, start).await? {
                Ok(answer) => answer,
                Err(reason) => return Ok(Err(reason)),
            };
            answers.is_cut = was_cut || start.len() < whole.len();
            self.cache.put_answer(key, &answer.value, answers.is_cut)?;
            answers.values.push(answer.value);
            answers.computed_tokens += answer.tokens;
        }
        Ok(Ok(answers))
    }
}
