//! Ollama drops the start of a prompt that outgrows its context, and answers as if it had not.
//!
//! Its count of the tokens read gives that away. Some releases cut a prompt to the whole context,
//! and later ones to half of it, plus the few tokens that a model keeps from the start.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::Value;

use super::client::{Client, Fault};
use super::reply::Completion;

/// Taken where the server does not tell: the smallest default that Ollama has had.
const SMALLEST_CONTEXT: usize = 2048;
const MOST_KEPT_TOKENS: usize = 128;

/// The context's size when it was last looked up, which spares most prompts a further request.
#[derive(Default)]
pub(super) struct Context(AtomicUsize);

impl Context {
    /// Refuses a completion of which Ollama has not seen the whole `request`.
    pub async fn check(
        &self,
        client: &Client,
        request: &Value,
        completion: &Completion,
    ) -> Result<(), Fault> {
        let (true, Some(read), Some(total)) =
            (completion.is_ollamas(), completion.prompt_tokens(), completion.total_tokens())
        else {
            return Ok(());
        };
        if 2 * total < self.0.load(Relaxed) {
            return Ok(());
        }
        let listed = listed_size(client, request["model"].as_str().unwrap_or("")).await;
        self.0.store(listed.unwrap_or(SMALLEST_CONTEXT), Relaxed);
        let is_cut = match listed {
            // A reply that reaches the end of the context pushes the prompt's start out too.
            Some(size) if total >= size => true,
            Some(size) if !(size / 2..size / 2 + MOST_KEPT_TOKENS).contains(&read) => false,
            None if 2 * total < SMALLEST_CONTEXT => false,
            _ => tokens_when_longer(client, request.clone()).await?.is_some_and(|it| it <= read),
        };
        if !is_cut {
            return Ok(());
        }
        Err(Fault::Refused(
            "Ollama cut the prompt to fit its context; start it with a larger OLLAMA_CONTEXT_LENGTH"
                .into(),
        ))
    }
}

/// Of the model as it is loaded now. Old releases do not give it, and a proxy may not pass it on.
async fn listed_size(client: &Client, name: &str) -> Option<usize> {
    let running: Value = client.send("/api/ps", None).await.ok()?;
    let bare = |name: &str| name.trim_end_matches(":latest").to_lowercase();
    let is_it = |model: &&Value| model["name"].as_str().is_some_and(|it| bare(it) == bare(name));
    let size = running["models"].as_array()?.iter().find(is_it)?["context_length"].as_u64()?;
    usize::try_from(size).ok().filter(|&size| size > 0)
}

/// A prompt that was read whole counts for more with a few words added. One that was cut does not.
async fn tokens_when_longer(client: &Client, mut request: Value) -> Result<Option<usize>, Fault> {
    let last = request["messages"].as_array_mut().and_then(|messages| messages.last_mut());
    if let Some(Value::String(content)) = last.map(|message| &mut message["content"]) {
        content.push_str(" Thank you very much.");
    }
    request["max_tokens"] = 1.into();
    let completion: Completion = client.send("chat/completions", Some(&request)).await?;
    Ok(completion.prompt_tokens())
}
