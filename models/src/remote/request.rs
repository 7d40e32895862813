//! What is asked of a server, and how the request is spelt for it.

use std::sync::Arc;

use serde_json::{Value, json};

use super::text::defuse;
use crate::prompt::{Script, TODAY};

/// Enough for "Rating: 7" where the reply cannot be started for the model.
const UNSTARTED_DIGIT_TOKENS: usize = 16;
/// A digit, after the space that some chat templates trim from the start of the reply.
const STARTED_DIGIT_TOKENS: usize = 2;
const THINKING_TOKENS: usize = 2048;

/// One prompt with a gap for the article, and the answer that it wants.
#[derive(Clone)]
pub(super) struct Question {
    pub script: Script,
    pub form: Form,
}

/// Gives the answer that a JSON reply holds, if it holds a valid one.
pub(super) type Accept = Arc<dyn Fn(&Value) -> Option<Value> + Send + Sync>;

#[derive(Clone)]
pub(super) enum Form {
    /// The answer is the probabilities of the digits 0 to 9, as a list.
    Digits(DigitStyle),
    /// The schema is that of an object.
    Json { schema: Value, accept: Accept, max_tokens: usize },
}

#[derive(Clone, Copy)]
pub(super) struct DigitStyle {
    /// Whether the model goes on from the script's start of the reply, as a local one does.
    pub is_prefilled: bool,
    /// How many of the likeliest tokens the server reports.
    pub top_tokens: usize,
}

impl Question {
    /// The system's message, the user's, and any start of the reply, each with its role.
    pub fn messages(&self, article: &str) -> Vec<(&'static str, String)> {
        let Script { system, before, after, reply } = &self.script;
        let is_prefilled = matches!(self.form, Form::Digits(style) if style.is_prefilled);
        let messages = [
            ("system", defuse(system)),
            ("user", defuse(&format!("{before}{article}{after}"))),
            ("assistant", if is_prefilled { reply.clone() } else { String::new() }),
        ];
        messages.into_iter().filter(|(_, content)| !content.is_empty()).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Constraint {
    Schema,
    AnyObject,
    Unconstrained,
}

/// The parts of the API on which servers differ. Each starts at its best, and yields to a refusal.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Dialect {
    /// llama-server and vLLM take settings for the chat template. OpenAI refuses unknown fields.
    takes_template_settings: bool,
    limit_field: &'static str,
    takes_temperature: bool,
    /// Mistral refuses a temperature of 0 beside its own default for `top_p`.
    needs_top_p: bool,
    has_system_role: bool,
    constraint: Constraint,
    pub thinks: bool,
    /// Whether the model thinks unless it is told not to, as on Ollama.
    pub forbids_thinking: bool,
}

/// How a request differs from its first try.
#[derive(Clone, Copy, Default)]
pub(super) struct Retry {
    pub has_more_room: bool,
    /// Some servers take a schema and ignore it.
    pub spells_out_schema: bool,
}

impl Dialect {
    pub fn new(takes_template_settings: bool) -> Self {
        Self {
            takes_template_settings,
            limit_field: "max_tokens",
            takes_temperature: true,
            needs_top_p: false,
            has_system_role: true,
            constraint: Constraint::Schema,
            thinks: false,
            forbids_thinking: false,
        }
    }

    /// The dialect without what a refusal names, and what the user should know of that.
    pub fn without(mut self, refusal: &str) -> Option<(Self, Option<&'static str>)> {
        let refusal = refusal.to_lowercase();
        let names = |words: &[&str]| words.iter().any(|word| refusal.contains(word));
        let names_format =
            names(&["response_format", "response format", "json_schema", "json schema"]);
        let mut notice = None;
        if self.limit_field == "max_tokens" && names(&["max_completion_tokens"]) {
            self.limit_field = "max_completion_tokens";
        } else if !self.needs_top_p && names(&["top_p must be 1"]) {
            self.needs_top_p = true;
        } else if self.takes_temperature && names(&["temperature"]) {
            self.takes_temperature = false;
            notice =
                Some("the server refuses a temperature of 0, so its answers vary from run to run");
        } else if self.has_system_role
            && names(&["system role", "'system'", "developer instruction"])
        {
            self.has_system_role = false;
        } else if self.constraint == Constraint::Schema && names_format {
            self.constraint = Constraint::AnyObject;
            notice = Some("the server refuses the JSON schema, so the prompt states it instead");
        } else if self.constraint == Constraint::AnyObject && names_format {
            self.constraint = Constraint::Unconstrained;
        } else {
            return None;
        }
        Some((self, notice))
    }

    /// The body of a request to `chat/completions`.
    pub fn body(&self, model: &str, question: &Question, article: &str, retry: Retry) -> Value {
        let mut messages = question.messages(article);
        if !self.has_system_role && matches!(messages[..], [("system", _), ("user", _), ..]) {
            let (_, system) = messages.remove(0);
            messages[0].1.insert_str(0, &format!("{system}\n\n"));
        }
        let mut body = json!({ "model": model });
        let max_tokens = match &question.form {
            Form::Digits(style) => {
                body["logprobs"] = true.into();
                body["top_logprobs"] = style.top_tokens.into();
                if style.is_prefilled {
                    body["continue_final_message"] = true.into();
                    body["add_generation_prompt"] = false.into();
                }
                if style.is_prefilled { STARTED_DIGIT_TOKENS } else { UNSTARTED_DIGIT_TOKENS }
            }
            Form::Json { schema, max_tokens, .. } => {
                if self.constraint == Constraint::Schema {
                    let named = json!({ "name": "answer", "strict": true, "schema": schema });
                    body["response_format"] =
                        json!({ "type": "json_schema", "json_schema": named });
                } else if self.constraint == Constraint::AnyObject {
                    body["response_format"] = json!({ "type": "json_object" });
                }
                if let Some((_, user)) = messages.last_mut()
                    && (retry.spells_out_schema || self.constraint != Constraint::Schema)
                {
                    let demand = "\n\nReply with JSON alone, valid under this schema:";
                    user.push_str(&defuse(&format!("{demand} {schema}")));
                }
                *max_tokens
            }
        };
        let room = if self.thinks || retry.has_more_room { THINKING_TOKENS } else { 0 };
        body[self.limit_field] = (max_tokens + room).into();
        if self.takes_temperature {
            body["temperature"] = 0.into();
        }
        if self.needs_top_p {
            body["top_p"] = 1.into();
        }
        if self.forbids_thinking {
            body["reasoning_effort"] = "none".into();
        }
        if self.takes_template_settings {
            // Llama 3's templates would otherwise get the day's date.
            let date = TODAY.format("%d %b %Y").to_string();
            body["chat_template_kwargs"] = json!({ "enable_thinking": false, "date_string": date });
        }
        let message = |(role, content)| json!({ "role": role, "content": content });
        body["messages"] = messages.into_iter().map(message).collect();
        body
    }
}
