//! Llama and Qwen2: their settings and tensors under GGUF's names.

use std::f64::consts::TAU;

use super::checkpoint::{Checkpoint, Tensor};
use super::config::{Architecture, Config, Llama3Scaling, RopeScaling};
use super::gguf::Gguf;
use crate::fetch::error::ModelError;

pub(super) fn describe(
    config: &Config,
    checkpoint: &Checkpoint,
    gguf: &mut Gguf,
) -> Result<(), ModelError> {
    let head_size = config.head_size();
    let rope_base = config.rope_theta.unwrap_or(10_000.0);
    config.set(gguf, "attention.head_count_kv", config.key_value_heads());
    config.set(gguf, "attention.key_length", head_size);
    config.set(gguf, "attention.value_length", head_size);
    config.set(gguf, "attention.layer_norm_rms_epsilon", config.rms_norm_eps.unwrap_or(1e-6));
    config.set(gguf, "rope.dimension_count", head_size);
    config.set(gguf, "rope.freq_base", rope_base as f32);

    let table = [config.vocab_size, config.width];
    gguf.add("token_embd.weight", checkpoint.tensor("embed_tokens.weight", &table)?);
    gguf.add("output_norm.weight", checkpoint.tensor("norm.weight", &[config.width])?);
    if !config.tie_word_embeddings {
        gguf.add("output.weight", checkpoint.tensor("lm_head.weight", &table)?);
    }
    for layer in 0..config.layers {
        add_layer(layer, config, checkpoint, gguf)?;
    }
    match config.rope {
        RopeScaling::None => {}
        RopeScaling::Linear(factor) => {
            config.set(gguf, "rope.scaling.type", "linear");
            config.set(gguf, "rope.scaling.factor", factor);
        }
        RopeScaling::Llama3(scaling) => {
            gguf.add("rope_freqs.weight", frequency_divisors(scaling, rope_base, head_size));
        }
    }
    Ok(())
}

fn add_layer(
    layer: u32,
    config: &Config,
    checkpoint: &Checkpoint,
    gguf: &mut Gguf,
) -> Result<(), ModelError> {
    let (width, inner, head_size) = (config.width, config.inner_width, config.head_size());
    let (queries, keys) = (config.heads * head_size, config.key_value_heads() * head_size);
    let parts: [(&str, &str, &[u32]); 9] = [
        ("attn_norm", "input_layernorm", &[width]),
        ("attn_q", "self_attn.q_proj", &[queries, width]),
        ("attn_k", "self_attn.k_proj", &[keys, width]),
        ("attn_v", "self_attn.v_proj", &[keys, width]),
        ("attn_output", "self_attn.o_proj", &[width, queries]),
        ("ffn_norm", "post_attention_layernorm", &[width]),
        ("ffn_gate", "mlp.gate_proj", &[inner, width]),
        ("ffn_up", "mlp.up_proj", &[inner, width]),
        ("ffn_down", "mlp.down_proj", &[width, inner]),
    ];
    for (ours, theirs, shape) in parts {
        for (kind, shape) in [("weight", shape), ("bias", &shape[..1])] {
            let name = format!("layers.{layer}.{theirs}.{kind}");
            if kind == "bias" && !checkpoint.has(&name) {
                continue;
            }
            let mut tensor = checkpoint.tensor(&name, shape)?;
            if config.architecture == Architecture::Llama && matches!(ours, "attn_q" | "attn_k") {
                tensor = tensor.with_heads_interleaved(head_size);
            }
            gguf.add(format!("blk.{layer}.{ours}.{kind}"), tensor);
        }
    }
    Ok(())
}

/// Llama 3 keeps fast rotations and slows slow ones by `factor`. Pair i makes
/// t = original context / (2π · base^(2i/d)) turns, and its frequency is divided by
/// 1 / (s + (1 − s) / factor), where s = clamp((t − low) / (high − low), 0, 1).
fn frequency_divisors(scaling: Llama3Scaling, base: f64, head_size: u32) -> Tensor {
    let Llama3Scaling { factor, low_freq_factor: low, high_freq_factor: high, .. } = scaling;
    let divisor = |pair: u32| {
        let wavelength = TAU * base.powf(f64::from(2 * pair) / f64::from(head_size));
        let turns = scaling.original_max_position_embeddings / wavelength;
        let kept = ((turns - low) / (high - low)).clamp(0.0, 1.0);
        (kept + (1.0 - kept) / factor).recip() as f32
    };
    Tensor::computed((0..head_size / 2).map(divisor).collect())
}
