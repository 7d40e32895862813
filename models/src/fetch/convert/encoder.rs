//! BERT, RoBERTa and XLM-R: their settings and tensors under GGUF's names, without any head.

use super::checkpoint::Checkpoint;
use super::config::Config;
use super::gguf::Gguf;
use crate::fetch::error::{At, ModelError};

pub(super) fn describe(
    config: &Config,
    checkpoint: &Checkpoint,
    gguf: &mut Gguf,
) -> Result<(), ModelError> {
    let (width, inner) = (config.width, config.inner_width);
    let token_types = config.type_vocab_size.unwrap_or(2);
    config.set(gguf, "attention.causal", false);
    config.set(gguf, "attention.layer_norm_epsilon", config.layer_norm_eps.unwrap_or(1e-12));
    gguf.set("tokenizer.ggml.token_type_count", token_types);

    let table = |name: &str, rows| {
        checkpoint.tensor(&format!("embeddings.{name}_embeddings.weight"), &[rows, width])
    };
    let positions = table("position", config.positions)?.widened();
    let mut words = table("word", config.vocab_size)?;
    if config.second_tokens() > 0 {
        // llama.cpp gives every token the first type. A type is only added to a token's embedding,
        // so a second copy of the vocabulary can carry the difference to the second type.
        let types = table("token_type", token_types)?.values().at(&checkpoint.folder)?;
        let (first, others) = types.split_at(width as usize);
        let shift = Vec::from_iter(others.iter().zip(first).map(|(second, first)| second - first));
        words = words.with_shifted_copy(&shift).at(&checkpoint.folder)?;
    }
    gguf.add("token_embd.weight", words);
    gguf.add("token_types.weight", table("token_type", token_types)?.widened());
    gguf.add("position_embd.weight", positions.without_first_rows(config.first_position()));

    add_with_bias(checkpoint, gguf, "token_embd_norm", "embeddings.LayerNorm", &[width])?;
    let parts: [(&str, &str, &[u32]); 8] = [
        ("attn_q", "attention.self.query", &[width, width]),
        ("attn_k", "attention.self.key", &[width, width]),
        ("attn_v", "attention.self.value", &[width, width]),
        ("attn_output", "attention.output.dense", &[width, width]),
        ("attn_output_norm", "attention.output.LayerNorm", &[width]),
        ("ffn_up", "intermediate.dense", &[inner, width]),
        ("ffn_down", "output.dense", &[width, inner]),
        ("layer_output_norm", "output.LayerNorm", &[width]),
    ];
    for layer in 0..config.layers {
        for (ours, theirs, shape) in parts {
            let theirs = format!("encoder.layer.{layer}.{theirs}");
            add_with_bias(checkpoint, gguf, &format!("blk.{layer}.{ours}"), &theirs, shape)?;
        }
    }
    Ok(())
}

pub(super) fn add_with_bias(
    checkpoint: &Checkpoint,
    gguf: &mut Gguf,
    ours: &str,
    theirs: &str,
    shape: &[u32],
) -> Result<(), ModelError> {
    for (kind, shape) in [("weight", shape), ("bias", &shape[..1])] {
        gguf.add(format!("{ours}.{kind}"), checkpoint.tensor(&format!("{theirs}.{kind}"), shape)?);
    }
    Ok(())
}
