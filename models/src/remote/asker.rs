//! The one task of a server: many texts' questions at a time.

use std::sync::Once;

use futures_util::stream::{self, StreamExt, TryStreamExt};
use serde_json::json;

use super::client::block_on;
use super::request::{Form, Question};
use super::signature::Signature;
use super::{Endpoint, text};
use crate::abilities::Reader;
use crate::error::{Result, Unscored};
use crate::prompt::{Prompts, Text};
use crate::reading::Reply;
use crate::task::{Key, Order, Store, Task, key_of};

pub(super) struct Job<'a> {
    pub text: &'a Text,
    /// Each answer is one part of the result.
    pub questions: Vec<Question>,
    /// Of the text.
    pub max_tokens: usize,
}

type Describe<Input> = dyn Fn(&Input) -> Job<'_> + Send;

pub(super) struct Asker<Input> {
    endpoint: Endpoint,
    job: Box<Describe<Input>>,
    /// Of the model that was behind the name when the batch began.
    signature: Option<Signature>,
    unknown_model: Once,
}

impl<Input> Asker<Input> {
    pub fn new(endpoint: &Endpoint, job: impl Fn(&Input) -> Job<'_> + Send + 'static) -> Self {
        let (endpoint, job) = (endpoint.clone(), Box::new(job));
        Self { endpoint, job, signature: None, unknown_model: Once::new() }
    }

    /// A text's questions go one after the other, so that the server has its start cached.
    async fn answer<Part: Clone + From<Reply>>(
        &self,
        order: &Order<'_, Input, Part>,
    ) -> Result<Result<(), Unscored>> {
        let (server, missing) = (&self.endpoint.server, order.missing()?);
        let job = (self.job)(order.job);
        let (whole, was_cut) = text::joined(job.text, job.max_tokens);
        let start = match server.start(&whole, job.max_tokens).await? {
            Ok(start) => start,
            Err(reason) => return Ok(Err(reason)),
        };
        let is_cut = was_cut || start.len() < whole.len();
        for index in missing {
            match server.ask(&job.questions[index], start).await? {
                Ok(answer) => {
                    let reply = Reply { value: answer.value, is_cut };
                    order.fill(index, vec![reply.into()], answer.tokens)?;
                }
                Err(reason) => return Ok(Err(reason)),
            }
        }
        Ok(Ok(()))
    }
}

impl<Input, Part: Clone + From<Reply>> Task<Input, Part> for Asker<Input> {
    /// Each time, since a desk or a long run may outlast a model.
    fn is_identified(&mut self, notes: &dyn Store<Reply>) -> Result<bool> {
        let server = &self.endpoint.server;
        let (place, style) = (server.client.address.place(), server.digits.map(|it| it.top_tokens));
        let key = key_of(&json!(["signatures", place, self.endpoint.fingerprint(), style]));
        let taken = block_on(Signature::take(server))?;
        self.signature = taken.map(|signature| signature.as_known(notes, &key)).transpose()?;
        if self.signature.is_none() {
            self.unknown_model.call_once(|| {
                tracing::info!(
                    "The server's model did not answer a trial question, so it cannot be told from \
                     another, and the cache is not used."
                );
            });
        }
        Ok(self.signature.is_some())
    }

    /// Two servers may give one name to different models, so the place is part of the key.
    fn keys(&self, input: &Input) -> Vec<Key> {
        let (job, place) = ((self.job)(input), self.endpoint.server.client.address.place());
        let (name, model) = (self.endpoint.fingerprint(), &self.signature);
        let text = (text::joined(job.text, job.max_tokens), job.max_tokens);
        let key = |Question { script, form }: &Question| {
            let form = match form {
                Form::Digits(style) => json!(style.top_tokens),
                Form::Json { schema, .. } => schema.clone(),
            };
            key_of(&json!(["remote", place, name, model, script, form, text]))
        };
        job.questions.iter().map(key).collect()
    }

    fn run(&mut self, orders: &[&Order<Input, Part>]) -> Result<()> {
        let (asker, concurrency) = (&*self, self.endpoint.server.client.options.concurrency);
        let asked = stream::iter(orders).map(|order| async move {
            asker.answer(order).await?.unwrap_or_else(|reason| order.fail(reason));
            Ok(())
        });
        block_on(asked.buffer_unordered(concurrency.get()).try_collect())
    }
}

impl Reader for Asker<Text> {
    /// The messages under their roles, since the chat template is the server's.
    fn prompts(&mut self, text: &Text) -> Result<Result<Prompts, Unscored>> {
        let job = (self.job)(text);
        let (whole, _) = text::joined(text, job.max_tokens);
        Ok(block_on(self.endpoint.server.start(&whole, job.max_tokens))?.map(|start| {
            let prompt = |question: &Question| {
                let messages = question.messages(start).into_iter();
                let text: String =
                    messages.map(|(role, said)| format!("[{role}]\n{said}\n")).collect();
                let tokens = text::estimated_tokens(&text);
                (text, tokens)
            };
            Prompts::separate(job.questions.iter().map(prompt).collect())
        }))
    }
}
