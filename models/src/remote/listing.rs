//! The model that is meant, and what the server's list of models tells about it.

use serde_json::{Value, json};

use super::client::{Client, Fault};
use crate::error::Result;

const NAMES_SHOWN: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Software {
    LlamaServer,
    Vllm,
    Other,
}

pub(super) struct Listed {
    /// As requests spell it.
    pub name: String,
    pub software: Software,
    /// llama-server's count of parameters and bytes, which tell files of one name apart.
    pub size: Value,
}

impl Listed {
    pub async fn find(client: &Client, name: Option<&str>) -> Result<Self> {
        let list: Value = match client.send("models", None).await {
            // Not every server has a list, and not every key may read it.
            Err(Fault::Refused(_)) if name.is_some() => Value::Null,
            Err(Fault::Refused(reason)) => {
                let reason =
                    format!("{reason}. If it has no list of models, name one with --model");
                return Err(client.stop(Fault::Fatal(reason)));
            }
            list => list.map_err(|fault| client.stop(fault))?,
        };
        let models = list["data"].as_array().or(list.as_array()).map_or(&[][..], Vec::as_slice);
        let id = |model: &Value| model["id"].as_str().unwrap_or("").to_owned();
        let (name, model) = match (name, models) {
            // It answers to any name, so the name would not tell whose scores they are.
            (Some(name), [only]) if software(only) == Software::LlamaServer && id(only) != name => {
                let served = client.address.scrub(&id(only));
                tracing::warn!("the server has one model, {served}, and uses it for any name");
                (id(only), only)
            }
            (Some(name), _) => {
                (name.to_owned(), models.iter().find(|it| id(it) == name).unwrap_or(&Value::Null))
            }
            (None, [only]) if !id(only).is_empty() => (id(only), only),
            (None, _) => {
                let names: Vec<_> = models.iter().take(NAMES_SHOWN).map(id).collect();
                let more = if models.len() > NAMES_SHOWN { ", …" } else { "" };
                let names = client.address.scrub(&names.join(", "));
                let listed = if names.is_empty() { "no model" } else { &names };
                let reason = format!("it lists {listed}{more}; name one with --model");
                return Err(client.stop(Fault::Fatal(reason)));
            }
        };
        let size = json!([model["meta"]["n_params"], model["meta"]["size"]]);
        Ok(Self { name, software: software(model), size })
    }
}

fn software(model: &Value) -> Software {
    match model["owned_by"].as_str() {
        Some("llamacpp") => Software::LlamaServer,
        Some("vllm") => Software::Vllm,
        _ => Software::Other,
    }
}
