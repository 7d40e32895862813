//! The yardsticks of `scripts/benchmark.py`. Each prints one number.
//!
//! - `model GGUF TOKENS LAYERS`: tokens a second of bare llama.cpp on prompts of that length
//! - `load GGUF`: seconds to load the model
//! - `cues TABLE WORD_LIST...`: megabytes a second of the cues

use std::hint::black_box;
use std::time::{Duration, Instant};

use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::token::LlamaToken;
use newsjury_agents::articles::{Input, InputFile, ReadOptions};
use newsjury_agents::cues::Cues;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const PERIOD: Duration = Duration::from_secs(8);

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let mut backend = LlamaBackend::init()?;
    backend.void_logs();
    let load =
        |gguf: &str| LlamaModel::load_from_file(&backend, gguf, &LlamaModelParams::default());
    let figure = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["model", gguf, tokens, layers] => {
            let (model, cores) = (load(gguf)?, std::thread::available_parallelism()?.get());
            let shared = prompt_rate(&backend, &model, tokens.parse()?, 1, cores)?;
            let apart = prompt_rate(&backend, &model, tokens.parse()?, cores, 1)?;
            // All layers cost the same, and llama.cpp by itself cannot stop at one.
            shared.max(apart) * f64::from(model.n_layer()) / layers.parse::<f64>()?
        }
        ["load", gguf] => {
            let started = Instant::now();
            load(gguf).map(|_| started.elapsed().as_secs_f64())?
        }
        ["cues", table, ref lists @ ..] => cue_rate(table, lists)?,
        _ => return Err("usage: model GGUF TOKENS LAYERS | load GGUF | cues TABLE LIST...".into()),
    };
    println!("{figure}");
    Ok(())
}

/// Calls `work` once to warm up and then for a period. Returns its calls a second.
fn rate(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    work()?;
    let (started, mut calls) = (Instant::now(), 0.0);
    while started.elapsed() < PERIOD {
        work()?;
        calls += 1.0;
    }
    Ok(calls / started.elapsed().as_secs_f64())
}

fn prompt_rate(
    backend: &LlamaBackend,
    model: &LlamaModel,
    tokens: usize,
    contexts: usize,
    threads: usize,
) -> Result<f64> {
    let one_context = || {
        let params = LlamaContextParams::default().with_n_threads_batch(threads as i32);
        let mut context = model.new_context(backend, params)?;
        let prompt: Vec<_> = (1000..).map(LlamaToken).take(tokens).collect();
        rate(|| {
            context.clear_kv_cache();
            let mut batch = LlamaBatch::new(tokens, 1);
            batch.add_sequence(&prompt, 0, false)?;
            Ok(context.decode(&mut batch)?)
        })
    };
    std::thread::scope(|scope| {
        let running: Vec<_> = (0..contexts).map(|_| scope.spawn(one_context)).collect();
        let rates =
            running.into_iter().map(|thread| thread.join().map_err(|_| "a thread failed")?);
        Ok(rates.sum::<Result<f64>>()? * tokens as f64)
    })
}

fn cue_rate(table: &str, lists: &[&str]) -> Result<f64> {
    let lists = lists.iter().map(std::fs::read_to_string).collect::<std::io::Result<Vec<_>>>()?;
    let cues = Cues::new(&lists.iter().map(String::as_str).collect::<Vec<_>>())?;
    let input = Input::open(&[InputFile::new(table, None)], &ReadOptions::default())?;
    let articles = input.articles().collect::<std::result::Result<Vec<_>, _>>()?;
    let bytes: usize =
        articles.iter().map(|article| article.title.len() + article.text.len()).sum();
    let passes = rate(|| {
        for article in &articles {
            black_box(cues.count(&article.title, &article.text));
        }
        Ok(())
    })?;
    Ok(passes * bytes as f64 / 1e6)
}
