//! Converted models, run by llama.cpp, against what transformers computed from the same weights.

use std::num::NonZero;
use std::sync::LazyLock;

use llama_cpp_2::context::params::{LlamaContextParams, LlamaPoolingType};
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::{LlamaModel, params::LlamaModelParams};
use llama_cpp_2::token::LlamaToken;
use newsjury_agents::models::{Embeddings, Model, Pairs, Reading, Task, Unscored, perform};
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

#[derive(Deserialize)]
struct Pooled {
    max_tokens: usize,
    /// One text or two, their tokens, and the logits or the start of the embedding.
    cases: Vec<(Vec<String>, usize, Vec<f32>)>,
}

const THREADS: NonZero<usize> = NonZero::new(2).unwrap();

fn readings<Job>(
    task: &mut dyn Task<Job, Reading>,
    jobs: impl IntoIterator<Item = Job>,
) -> Vec<Result<Reading, Unscored>> {
    let jobs = Vec::from_iter(jobs.into_iter().map(Ok));
    let outcomes = perform(task, &jobs, &(), false, &|_| {}).unwrap();
    outcomes.into_iter().map(|outcome| outcome.map(|mut done| done.parts.remove(0))).collect()
}

/// The counts of tokens must be equal, which also shows that a text spells no control token.
#[track_caller]
fn assert_pooled_matches(name: &str, model: &Model, tolerance: f32) {
    let Pooled { max_tokens, cases } = reference(name, "pooled.json");
    let texts = cases.iter().map(|case| case.0.clone());
    let ours = if cases[0].0.len() == 1 {
        readings(&mut *model.embedder(max_tokens, THREADS), texts.flatten())
    } else {
        let pairs = texts.map(|texts| (texts[0].clone(), texts[1].clone()));
        readings(&mut *model.pair_reader(max_tokens, THREADS), pairs)
    };
    for (ours, (texts, tokens, theirs)) in ours.into_iter().zip(&cases) {
        let Reading { values, body_tokens, is_cut, .. } = ours.unwrap();
        assert_eq!(body_tokens, *tokens, "{name}: {texts:?}");
        assert!(!is_cut || body_tokens == max_tokens);
        let gap = |(at, theirs): (usize, &f32)| (values[at].to_f32() - theirs).abs();
        let largest = theirs.iter().enumerate().map(gap).fold(0.0, f32::max);
        println!("{name}: largest difference {largest:.5}");
        assert!(largest < tolerance, "{name}: off by {largest} for {texts:?}");
    }
}

#[test]
fn tiny_cross_encoders_match_transformers() {
    let dir = tempfile::tempdir().unwrap();
    for name in ["tiny-bert-pairs", "tiny-roberta-pairs"] {
        let spec = format!("{}:f32", tiny_model::write_folder(name, dir.path()).display());
        assert_pooled_matches(name, &Model::fetch_cross_encoder(&spec).unwrap(), 0.003);
    }
}

#[test]
fn the_embedders_match_transformers() {
    for name in ["minilm", "multilingual"] {
        assert_pooled_matches(name, &Model::fetch(name).unwrap(), 0.01);
    }
}

#[test]
fn the_cross_encoders_match_transformers() {
    for name in ["reranker", "entailment"] {
        assert_pooled_matches(name, &Model::fetch(name).unwrap(), 0.25);
    }
}

#[test]
fn a_pair_reads_the_same_in_any_company_and_a_blank_side_fails_alone() {
    let dir = tempfile::tempdir().unwrap();
    let folder = tiny_model::write_folder("tiny-roberta-pairs", dir.path());
    let model = Model::fetch_cross_encoder(folder.to_str().unwrap()).unwrap();
    let pair = |second: &str| ("The old vote".to_owned(), second.to_owned());
    let endless = "é\0".repeat(1 << 20);
    let all = ["said the news", " \n", &endless, "to score"].map(pair);
    let together = readings(&mut *model.pair_reader(usize::MAX, THREADS), all.clone());
    assert_eq!(together[1], Err(Unscored::Empty));
    assert!(together[2].as_ref().unwrap().is_cut);
    let mut reader = model.pair_reader(usize::MAX, NonZero::<usize>::MIN);
    assert_eq!(together, all.map(|pair| readings(&mut *reader, [pair]).remove(0)));
}

#[test]
fn a_model_without_the_ability_is_refused() {
    let dir = tempfile::tempdir().unwrap();
    let folder = |name| tiny_model::write_folder(name, dir.path()).display().to_string();
    let mut embedder = Model::fetch(&folder("tiny-qwen2")).unwrap().embedder(64, THREADS);
    let refusal = perform(&mut *embedder, &[Ok("a".into())], &(), false, &|_| {}).unwrap_err();
    assert!(refusal.to_string().contains("is not an encoder"));
    let mut headless = Model::fetch(&folder("tiny-bert-pairs")).unwrap().pair_reader(64, THREADS);
    let refusal = perform(&mut *headless, &[Ok(("a".into(), "b".into()))], &(), false, &|_| {});
    assert!(refusal.unwrap_err().to_string().contains("is not a cross-encoder"));
    for (name, words) in [("tiny-qwen2", "as a cross-encoder"), ("tiny-bert", "lack classifier")] {
        let refusal = Model::fetch_cross_encoder(&folder(name)).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}
