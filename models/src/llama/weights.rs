//! A loaded model and its tokenizer, shared by every session.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use llama_cpp_2::LlamaModelLoadError;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::token::LlamaToken;

use super::device::{self, Placement};
use super::{Token, raw};
use crate::abilities::Outline;
use crate::error::{Error, Result};
use crate::excerpt::Excerpt;
use crate::prompt::Text;

/// In a cross-encoder's GGUF: how many end tokens stand between the texts of a pair.
pub(crate) const SEPARATORS_KEY: &str = "newsjury.pair.separators";
/// What is added to the second text's tokens. The embeddings from there on carry its token type.
pub(crate) const SECOND_TOKENS_KEY: &str = "newsjury.pair.second_tokens";

/// A model's file, which is not loaded yet.
pub(crate) struct Gguf {
    pub path: PathBuf,
    pub fingerprint: String,
}

#[derive(Clone)]
pub(crate) struct Weights {
    pub(super) model: Arc<LlamaModel>,
    pub outline: Outline,
    pub(super) has_experts: bool,
}

/// Whether the spelling of a control token, such as `<|im_end|>`, becomes that token.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Markup {
    Obeyed,
    Text,
}

impl Gguf {
    /// Several panels may read with one model, and it takes gigabytes, so they share it.
    pub fn load(&self) -> Result<Weights> {
        static LOADED: Mutex<Vec<(String, Weak<LlamaModel>)>> = Mutex::new(Vec::new());
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        let mut own = loaded.iter().filter(|(fingerprint, _)| *fingerprint == self.fingerprint);
        if let Some(model) = own.find_map(|(_, model)| model.upgrade()) {
            return Ok(Weights::of(model));
        }
        let model = Arc::new(self.read()?);
        if let Some(kind) = raw::foreign_kind(&model) {
            return Err(Error::Engine(format!(
                "{} is {kind} model, which newsjury cannot run itself. Choose another, or serve \
                 this one and name the server with --endpoint",
                Weights::of(model).architecture()
            )));
        }
        loaded.retain(|(_, model)| model.strong_count() > 0);
        loaded.push((self.fingerprint.clone(), Arc::downgrade(&model)));
        Ok(Weights::of(model))
    }

    fn read(&self) -> Result<LlamaModel> {
        let (backend, placement) = (raw::backend(), device::placement()?);
        device::announce(placement);
        let failed = |reason: String| {
            Error::Engine(format!(
                "cannot load the model {}: {reason}. If the file is damaged, delete it and fetch it again",
                self.path.display()
            ))
        };
        // llama-cpp-2 may panic on a file that is gone.
        self.path.metadata().map_err(|error| failed(error.to_string()))?;
        let all = LlamaModelParams::default();
        let params = match placement {
            Placement::Gpu(None) => all,
            Placement::Gpu(Some(layers)) => all.with_n_gpu_layers(layers.into()),
            // Even with no layer on it, a GPU that is listed would be sent large batches.
            Placement::Cpu => (all.with_n_gpu_layers(0).with_devices(&[]))
                .map_err(|error| failed(error.to_string()))?,
        };
        LlamaModel::load_from_file(backend, &self.path, &params).map_err(|error| {
            let reason = match error {
                LlamaModelLoadError::NullResult => raw::last_error(),
                other => other.to_string(),
            };
            device::out_of_memory(&reason).unwrap_or_else(|| failed(reason))
        })
    }
}

impl Weights {
    fn of(model: Arc<LlamaModel>) -> Self {
        let metadata = |key: &str| model.meta_val_str(key).unwrap_or_default();
        let architecture = metadata("general.architecture");
        let experts = metadata(&format!("{architecture}.expert_count")).parse().unwrap_or(0_u32);
        let layers = model.n_layer() as usize;
        let outline = Outline { layers, is_encoder: architecture == "bert" };
        Self { model, outline, has_experts: experts > 0 }
    }

    /// An encoder has no KV cache, and cannot answer.
    pub(super) fn is_encoder(&self) -> bool {
        self.outline.is_encoder
    }

    pub(super) fn architecture(&self) -> String {
        let name = self.model.meta_val_str("general.architecture").unwrap_or_default();
        name.replace(char::is_control, " ")
    }

    pub(super) fn vocabulary_size(&self) -> usize {
        self.model.n_vocab() as usize
    }

    pub(super) fn context_length(&self) -> usize {
        self.model.n_ctx_train() as usize
    }

    /// `None` unless it is a cross-encoder with its head.
    pub(super) fn separators(&self) -> Option<usize> {
        self.number(SEPARATORS_KEY)
    }

    pub(super) fn second_tokens(&self) -> Token {
        self.number(SECOND_TOKENS_KEY).unwrap_or(0)
    }

    fn number<T: std::str::FromStr>(&self, key: &str) -> Option<T> {
        self.model.meta_val_str(key).ok()?.parse().ok()
    }

    pub(super) fn chat_template(&self) -> Option<String> {
        Some(self.model.chat_template(None).ok()?.as_c_str().to_string_lossy().into_owned())
    }

    /// The spellings of the tokens that begin and end a text, for a chat template.
    pub(super) fn text_markers(&self) -> [String; 2] {
        let vocabulary = self.model.vocab();
        [vocabulary.bos(), vocabulary.eos()].map(|token| self.spell(&[token.0]))
    }

    pub(super) fn ends_generation(&self, token: Token) -> bool {
        self.model.vocab().is_eog(LlamaToken(token))
    }

    /// The tokens that the model expects before and after any text.
    pub(super) fn enclosing_tokens(&self) -> (Vec<Token>, Vec<Token>) {
        let mut before = raw::tokenize(&self.model, "", true, false);
        let has_opener = self.is_encoder() || self.model.vocab().should_add_bos();
        let after = before.split_off(usize::from(has_opener).min(before.len()));
        (before, after)
    }

    pub(super) fn tokenize(&self, text: &str, markup: Markup) -> Vec<Token> {
        raw::tokenize(&self.model, text, false, markup == Markup::Obeyed)
    }

    pub(super) fn excerpt(&self, text: &Text, max_tokens: usize) -> Excerpt<Token> {
        Excerpt::new(text, max_tokens, |sentence| self.tokenize(sentence, Markup::Text))
    }

    pub(super) fn spell(&self, tokens: &[Token]) -> String {
        let (vocabulary, known) = (self.model.vocab(), 0..self.model.n_vocab());
        let bytes: Vec<u8> = (tokens.iter().filter(|token| known.contains(token)))
            .flat_map(|&token| vocabulary.token_to_piece(LlamaToken(token), true, None))
            .collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
