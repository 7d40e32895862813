//! Converted models, run by llama.cpp, against what transformers computed from the same weights.

use std::sync::LazyLock;

use llama_cpp_2::context::params::{LlamaContextParams, LlamaPoolingType};
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::{LlamaModel, params::LlamaModelParams};
use llama_cpp_2::token::LlamaToken;
use newsjury_agents::models::Model;
use serde::Deserialize;

use crate::tiny_model::{self, reference};

#[derive(Deserialize)]
struct Expected {
    texts: Vec<(String, Vec<i32>)>,
    chat_template: Option<String>,
    prompt: (String, Vec<i32>),
    /// Position, column, and the logit or hidden state there.
    samples: Vec<(i32, usize, f32)>,
}

static BACKEND: LazyLock<LlamaBackend> = LazyLock::new(|| {
    // Another test may have had the library start it.
    let mut backend = LlamaBackend::init().unwrap_or_else(|_| LlamaBackend {});
    backend.void_logs();
    backend
});

/// Tokens must be equal. For values, `tolerance` bounds RMS(error) / SD(transformers' values).
#[track_caller]
fn assert_matches(name: &str, spec: &str, tolerance: f32) -> Model {
    let expected: Expected = reference(name, "expected.json");
    let fetched = Model::fetch(spec).unwrap();
    let on_cpu = LlamaModelParams::default().with_n_gpu_layers(0);
    let model = LlamaModel::load_from_file(&BACKEND, fetched.path(), &on_cpu).unwrap();
    let ids = |text: &str, is_prompt| -> Vec<i32> {
        model.vocab().tokenize(text.as_bytes(), true, is_prompt).iter().map(|id| id.0).collect()
    };
    for (text, expected) in &expected.texts {
        assert_eq!(&ids(text, false), expected, "{name}: {text:?}");
    }
    assert_eq!(ids(&expected.prompt.0, true), expected.prompt.1);
    assert_eq!(model.meta_val_str("tokenizer.chat_template").ok(), expected.chat_template);

    let spells_control = |is_prompt| {
        let tokens = model.vocab().tokenize(b"<|im_start|></s>[SEP]", false, is_prompt);
        tokens.iter().any(|&token| model.vocab().is_control(token))
    };
    assert!(spells_control(true) && !spells_control(false), "{name}: control tokens");

    let values = sample(&model, &expected);
    let theirs = || expected.samples.iter().map(|sample| sample.2);
    let mean = theirs().sum::<f32>() / values.len() as f32;
    let spread: f32 = theirs().map(|value| (value - mean).powi(2)).sum();
    let errors = || theirs().zip(&values).map(|(theirs, ours)| (theirs - ours).abs());
    let error = (errors().map(|error| error * error).sum::<f32>() / spread).sqrt();
    let largest = errors().fold(0.0, f32::max);
    println!("{spec}: relative error {error:.4}, largest {largest:.4}");
    assert!(error < tolerance, "{spec}: relative error {error}");
    fetched
}

fn sample(model: &LlamaModel, expected: &Expected) -> Vec<f32> {
    let is_encoder = model.meta_val_str("general.architecture").unwrap() == "bert";
    let parameters = LlamaContextParams::default()
        .with_n_threads_batch(1)
        .with_embeddings(is_encoder)
        .with_pooling_type(LlamaPoolingType::None);
    let mut context = model.new_context(&BACKEND, parameters).unwrap();
    let mut batch = LlamaBatch::new(expected.prompt.1.len(), 1);
    for (position, &id) in (0..).zip(&expected.prompt.1) {
        let is_read = is_encoder || expected.samples.iter().any(|sample| sample.0 == position);
        batch.add(LlamaToken(id), position, &[0], is_read).unwrap();
    }
    context.decode(&mut batch).unwrap();
    let row = |position| match is_encoder {
        true => context.embeddings_ith(position).unwrap(),
        false => context.get_logits_ith(position),
    };
    expected.samples.iter().map(|&(position, column, _)| row(position)[column]).collect()
}

#[test]
fn tiny_models_of_every_architecture_match_transformers() {
    let dir = tempfile::tempdir().unwrap();
    for name in ["tiny-qwen2", "tiny-llama2", "tiny-llama3", "tiny-bert", "tiny-xlm-roberta"] {
        let folder = tiny_model::write_folder(name, dir.path());
        assert_matches(name, &format!("{}:f32", folder.display()), 0.005);
    }
}

#[test]
fn every_quantisation_stays_near_and_has_its_own_fingerprint() {
    let dir = tempfile::tempdir().unwrap();
    let folder = tiny_model::safetensors_folder(dir.path());
    let mut seen = std::collections::HashSet::new();
    for (quantization, tolerance) in
        [("f16", 0.005), ("Q8_0", 0.05), ("q4_k_m", 0.3), ("q4_0", 0.5)]
    {
        let spec = format!("{}:{quantization}", folder.display());
        let model = assert_matches("tiny-qwen2", &spec, tolerance);
        assert!(seen.insert(model.fingerprint().to_owned()));
    }
}

#[test]
fn a_split_gguf_is_loaded_from_any_part() {
    let dir = tempfile::tempdir().unwrap();
    let first = tiny_model::split_gguf(dir.path());
    let second = first.to_str().unwrap().replace("00001-of", "00002-of");
    let model = assert_matches("tiny-qwen2", &second, 0.005);
    assert_eq!(model, Model::fetch(first.to_str().unwrap()).unwrap());
}

#[test]
fn smollm2_135m_matches_transformers() {
    assert_matches("smollm2-135m", "HuggingFaceTB/SmolLM2-135M-Instruct:f16", 0.005);
}

// The shipped probes name the next two fingerprints: a change to conversion must keep them.

#[test]
fn smollm2_360m_matches_transformers() {
    assert_eq!(
        assert_matches("smollm2-360m", "smollm2-360m", 0.3).fingerprint(),
        "195020e7ba3c5af0"
    );
}

#[test]
fn the_multilingual_model_matches_transformers() {
    assert_eq!(
        assert_matches("multilingual", "multilingual", 0.05).fingerprint(),
        "78546cd8397a4940"
    );
}
