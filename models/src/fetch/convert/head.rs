//! A cross-encoder's head: two layers on the first token's state, with a logit for each label.

use std::path::Path;

use super::checkpoint::Checkpoint;
use super::config::Config;
use super::encoder::add_with_bias;
use super::gguf::Gguf;
use super::read_json;
use super::tokenizer::{PairFrame, Tokenizer};
use crate::fetch::error::ModelError;
use crate::fetch::files::TOKENIZER;
use crate::llama::{SECOND_TOKENS_KEY, SEPARATORS_KEY};

pub(super) fn pair_frame(
    name: &str,
    folder: &Path,
    config: &Config,
) -> Result<PairFrame, ModelError> {
    let tokenizer: Tokenizer = read_json(&folder.join(TOKENIZER))?;
    let fits = |frame: &PairFrame| {
        config.architecture.is_encoder()
            && !(frame.has_second_type && config.type_vocab_size == Some(1))
    };
    tokenizer.pair_frame().filter(fits).ok_or_else(|| {
        let what = format!("{name} as a cross-encoder");
        ModelError::unsupported(what, "classifiers of pairs on BERT, RoBERTa and XLM-R")
    })
}

/// Adds nothing unless the head is to be kept.
pub(super) fn describe(
    config: &Config,
    checkpoint: &Checkpoint,
    gguf: &mut Gguf,
) -> Result<(), ModelError> {
    let Some(pair) = config.pair else { return Ok(()) };
    // transformers leaves its default of two labels out of `config.json`.
    let count = config.id2label.as_object().map_or(2, |labels| labels.len().max(1));
    let label = |index: usize| config.id2label[index.to_string()].as_str().unwrap_or("unnamed");
    config.set(gguf, "classifier.output_labels", Vec::from_iter((0..count).map(label)));
    gguf.set(SEPARATORS_KEY, pair.separators);
    gguf.set(SECOND_TOKENS_KEY, config.second_tokens());
    let (hidden, output) = match checkpoint.has("classifier.dense.weight") {
        true => ("classifier.dense", "classifier.out_proj"),
        false => ("pooler.dense", "classifier"),
    };
    add_with_bias(checkpoint, gguf, "cls", hidden, &[config.width, config.width])?;
    add_with_bias(checkpoint, gguf, "cls.output", output, &[count as u32, config.width])
}
