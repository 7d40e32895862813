//! BERT and XLM-R: their settings and tensors under GGUF's names. Task heads are left out.

use super::checkpoint::Checkpoint;
use super::config::Config;
use super::gguf::Gguf;
use crate::fetch::error::ModelError;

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
    gguf.add("token_embd.weight", table("word", config.vocab_size)?);
    gguf.add("token_types.weight", table("token_type", token_types)?.widened());
    gguf.add("position_embd.weight", positions.without_first_rows(config.first_position()));

    let mut add_with_bias = |ours: &str, theirs: &str, shape: &[u32]| {
        for (kind, shape) in [("weight", shape), ("bias", &shape[..1])] {
            let tensor = checkpoint.tensor(&format!("{theirs}.{kind}"), shape)?;
            gguf.add(format!("{ours}.{kind}"), tensor);
        }
        Ok::<(), ModelError>(())
    };
    add_with_bias("token_embd_norm", "embeddings.LayerNorm", &[width])?;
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
            add_with_bias(&format!("blk.{layer}.{ours}"), &theirs, shape)?;
        }
    }
    Ok(())
}
