//! `config.json`: the architecture and its sizes. What llama.cpp would compute wrongly is refused.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::gguf::{self, Gguf};
use super::read_json;
use super::tokenizer::PairFrame;
use crate::fetch::error::ModelError;

/// llama.cpp aborts on more.
const MOST_LAYERS: u32 = 512;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Architecture {
    #[default]
    Llama,
    Qwen2,
    Bert,
    /// XLM-R too, which differs only in its tokenizer.
    Roberta,
}

#[derive(Clone, Copy, Default)]
pub(super) enum RopeScaling {
    #[default]
    None,
    Linear(f32),
    Llama3(Llama3Scaling),
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Llama3Scaling {
    pub factor: f64,
    pub low_freq_factor: f64,
    pub high_freq_factor: f64,
    pub original_max_position_embeddings: f64,
}

/// Missing settings take transformers' defaults.
#[derive(Deserialize)]
pub(super) struct Config {
    #[serde(skip)]
    pub architecture: Architecture,
    #[serde(rename = "hidden_size")]
    pub width: u32,
    #[serde(rename = "intermediate_size")]
    pub inner_width: u32,
    #[serde(rename = "num_hidden_layers")]
    pub layers: u32,
    #[serde(rename = "num_attention_heads")]
    pub heads: u32,
    #[serde(rename = "max_position_embeddings")]
    pub positions: u32,
    pub vocab_size: u32,
    pub type_vocab_size: Option<u32>,
    pub rms_norm_eps: Option<f32>,
    pub layer_norm_eps: Option<f32>,
    pub rope_theta: Option<f64>,
    #[serde(skip)]
    pub rope: RopeScaling,
    #[serde(default)]
    pub tie_word_embeddings: bool,
    #[serde(default)]
    pub bos_token_id: Value,
    #[serde(default)]
    pub eos_token_id: Value,
    #[serde(default)]
    pub id2label: Value,
    /// Of a cross-encoder whose head is kept.
    #[serde(skip)]
    pub pair: Option<PairFrame>,
    #[serde(default)]
    pad_token_id: Value,
    num_key_value_heads: Option<u32>,
    head_dim: Option<u32>,
}

impl Architecture {
    pub fn is_encoder(self) -> bool {
        matches!(self, Self::Bert | Self::Roberta)
    }

    fn gguf_name(self) -> &'static str {
        match self {
            Self::Llama => "llama",
            Self::Qwen2 => "qwen2",
            Self::Bert | Self::Roberta => "bert",
        }
    }
}

impl Config {
    pub fn read(path: &Path) -> Result<Self, ModelError> {
        let json: Value = read_json(path)?;
        let damaged = |error| ModelError::damaged(path, error);
        let architecture = architecture(&json)?;
        let mut config = Self { architecture, ..Self::deserialize(&json).map_err(damaged)? };

        // transformers 5 moved `rope_theta` and `rope_scaling` into `rope_parameters`.
        let rope = Some(&json["rope_scaling"]).filter(|rope| rope.is_object());
        let rope = rope.unwrap_or(&json["rope_parameters"]);
        config.rope_theta = json["rope_parameters"]["rope_theta"].as_f64().or(config.rope_theta);
        config.rope = match rope["rope_type"].as_str().or(rope["type"].as_str()) {
            None | Some("default") => RopeScaling::None,
            Some("linear") => {
                RopeScaling::Linear(f32::deserialize(&rope["factor"]).map_err(damaged)?)
            }
            Some("llama3") if architecture == Architecture::Llama => {
                RopeScaling::Llama3(Llama3Scaling::deserialize(rope).map_err(damaged)?)
            }
            Some(other) => {
                let what = format!("the rope scaling {other:?}");
                return Err(ModelError::unsupported(what, "none, linear, and llama3 for Llama"));
            }
        };
        if config.has_possible_sizes() {
            Ok(config)
        } else {
            Err(ModelError::damaged(path, "its layers, heads and widths do not fit together"))
        }
    }

    pub fn key_value_heads(&self) -> u32 {
        self.num_key_value_heads.unwrap_or(self.heads)
    }

    pub fn head_size(&self) -> u32 {
        self.head_dim.unwrap_or(self.width / self.heads)
    }

    /// RoBERTa counts positions from the padding token's id plus one, and llama.cpp from zero.
    pub fn first_position(&self) -> u32 {
        let padding = u32::deserialize(&self.pad_token_id).unwrap_or(1);
        if self.architecture == Architecture::Roberta { padding.saturating_add(1) } else { 0 }
    }

    /// What is added to the tokens of a pair's second text, where that has its own token type.
    pub fn second_tokens(&self) -> u32 {
        let is_typed = self.pair.is_some_and(|pair| pair.has_second_type);
        if is_typed { self.vocab_size } else { 0 }
    }

    /// The metadata that every architecture has.
    pub fn describe(&self, gguf: &mut Gguf) {
        gguf.set("general.architecture", self.architecture.gguf_name());
        self.set(gguf, "block_count", self.layers);
        self.set(gguf, "context_length", self.positions - self.first_position());
        self.set(gguf, "embedding_length", self.width);
        self.set(gguf, "feed_forward_length", self.inner_width);
        self.set(gguf, "attention.head_count", self.heads);
    }

    /// Sets a key under the architecture's name.
    pub fn set(&self, gguf: &mut Gguf, key: &str, value: impl gguf::Value) {
        gguf.set(&format!("{}.{key}", self.architecture.gguf_name()), value);
    }

    fn has_possible_sizes(&self) -> bool {
        let sizes = [self.width, self.inner_width, self.heads, self.vocab_size];
        if sizes.contains(&0) || self.head_size() == 0 || self.type_vocab_size == Some(0) {
            return false;
        }
        let Some(all_heads) = self.heads.checked_mul(self.head_size()) else { return false };
        (1..=MOST_LAYERS).contains(&self.layers)
            && self.positions > self.first_position()
            && self.heads.is_multiple_of(self.key_value_heads())
            && (all_heads == self.width || self.architecture == Architecture::Llama)
            && (self.head_size().is_multiple_of(2) || self.architecture.is_encoder())
    }
}

fn architecture(json: &Value) -> Result<Architecture, ModelError> {
    let refuse = |what: String, supported| Err(ModelError::unsupported(what, supported));
    let architecture = match json["model_type"].as_str() {
        Some("llama") => Architecture::Llama,
        Some("qwen2") => Architecture::Qwen2,
        Some("bert") => Architecture::Bert,
        Some("roberta" | "xlm-roberta") => Architecture::Roberta,
        other => {
            let what = format!("the architecture {:?}", other.unwrap_or("unnamed"));
            return refuse(what, "llama, qwen2, bert, roberta, xlm-roberta");
        }
    };
    if json["quantization_config"].is_object() {
        let method = &json["quantization_config"]["quant_method"];
        return refuse(format!("weights already quantised by {method}"), "F32, F16, BF16");
    }
    let activation = if architecture.is_encoder() { "gelu" } else { "silu" };
    for (setting, supported) in
        [("hidden_act", activation), ("position_embedding_type", "absolute")]
    {
        // GELU has several approximations, each with a suffix.
        if let Some(value) = json[setting].as_str().filter(|value| !value.starts_with(supported)) {
            return refuse(format!("{setting} {value:?}"), supported);
        }
    }
    match ["use_sliding_window", "is_decoder"].iter().find(|setting| json[setting] == true) {
        Some(setting) => refuse(format!("{setting} on"), "off"),
        None => Ok(architecture),
    }
}
