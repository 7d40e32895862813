//! What a GPU's packs take of memory, found out on the CPU. docs/models.md has the result.

use std::num::NonZero;

use super::packs::with_orders;
use super::{DIGITS, STORY, states};
use crate::fetch::Model;
use crate::llama::capacity::Capacity;
use crate::llama::prepared::{Prepared, Request};
use crate::llama::reader::read;
use crate::llama::session::Session;
use crate::llama::workers::Workers;
use crate::prompt::{Questions, Script, Text};

/// What the process has allocated, whether or not it has touched it yet.
fn megabytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmData:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<usize>().unwrap() * 1024 / 1_000_000
}

/// It halves the pack too, if `ulimit -d` leaves too little room.
#[test]
#[ignore = "it measures the model that NEWSJURY_TEST_MODEL names, on Linux"]
fn a_full_pack_and_the_longest_text_take_this_much_memory() {
    let model = Model::fetch(&std::env::var("NEWSJURY_TEST_MODEL").unwrap()).unwrap();
    let weights = model.gguf().load().unwrap();
    let loaded = megabytes();
    println!("{loaded} MB are allocated with the weights loaded.");
    // About as long as the prompts of `news`, and with the budgets of its windows.
    let prepared = |method, max_tokens| {
        let (system, after) = (STORY.repeat(4), STORY.repeat(6));
        let script = |n| Script {
            system: system.clone(),
            after: format!("{n} {after}"),
            ..Script::default()
        };
        let (names, scripts) = (0..4).map(|n| (n.to_string(), script(n))).unzip();
        let questions = Questions { names, scripts, max_tokens: Some(max_tokens) };
        Prepared::new(weights.clone(), Request::new(questions, method, true)).unwrap()
    };
    let answers = prepared(DIGITS, 3072);
    let [probes, statistics] = [false, true].map(|all| prepared(states(&[1], all), 1536));
    for (name, it) in [("answers", &answers), ("probes", &probes), ("statistics", &statistics)] {
        let (before, session) = (megabytes(), Session::new(weights.clone(), it.capacity));
        let taken = session.as_ref().map(|_| megabytes() - before);
        println!("A session for {name}, of {} tokens, takes {taken:?} MB.", it.capacity.tokens());
    }

    // The whole graph is allocated, although it stops after the first layer.
    let stopping = prepared(states(&[1], false), 3072);
    let texts = [41, 42, 300].map(|sentences| Text::plain(STORY.repeat(sentences)));
    let (mut capacity, mut workers) = (stopping.capacity, Workers::new(NonZero::<usize>::MIN));
    let readings = with_orders(&texts, |orders| {
        let attempt = |workers: &mut Workers, it: Capacity| read(&stopping, it, workers, orders);
        workers.within_memory(&mut capacity, attempt)
    });
    assert_eq!(readings.unwrap().len(), texts.len());
    let tokens = texts.map(|it| stopping.computed_tokens(&stopping.excerpt(&it)));
    println!("{tokens:?} tokens in packs of {} took {} MB.", capacity.pack, megabytes() - loaded);
}
