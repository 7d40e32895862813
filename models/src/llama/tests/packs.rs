//! Packs: how they are filled, pooled and halved. In a GPU build, all of this runs on the GPU.

use std::num::NonZero;
use std::sync::Mutex;

use super::{OTHERS, STORY, assert_near, states};
use crate::abilities::Method;
use crate::error::{Error, Result};
use crate::fetch::Model;
use crate::llama::capacity::Capacity;
use crate::llama::packs::Packer;
use crate::llama::prepared::{Prepared, Request};
use crate::llama::reader::read;
use crate::llama::session::Session;
use crate::llama::workers::Workers;
use crate::prompt::{Questions, Script, Text};
use crate::reading::Reading;
use crate::task::{Key, Order, Task, key_of, perform};

const DECODER: &str = "smollm2-135m";

/// Under a budget that none of the texts comes near.
fn prepared(model: &str, method: Method, is_packed: bool) -> Prepared {
    let script = |reply: &str| Script { reply: reply.into(), ..Script::default() };
    let questions = Questions {
        names: ["calm", "true"].map(String::from).into(),
        scripts: ["The tone is", "It is"].map(script).into(),
        max_tokens: Some(1100),
    };
    let weights = Model::fetch(model).unwrap().gguf().load().unwrap();
    Prepared::new(weights, Request::new(questions, method, is_packed)).unwrap()
}

/// Of a headline and one to five sentences.
fn texts(count: usize) -> Vec<Text> {
    let text = |number: usize| {
        let body = [STORY, OTHERS[0], OTHERS[1]].into_iter().cycle().skip(number);
        let body = body.take(1 + number % 5).map(|sentence| format!(" {sentence}"));
        let sentences = [format!("Report {number}")].into_iter().chain(body).collect();
        Text { sentences, has_headline: true, is_cut: false }
    };
    (0..count).map(text).collect()
}

struct Running<F>(F);

impl<F: FnMut(&[&Order<Text, Reading>]) -> Result<()> + Send> Task<Text, Reading> for Running<F> {
    fn keys(&self, text: &Text) -> Vec<Key> {
        vec![key_of(&text.sentences.clone().into())]
    }

    fn run(&mut self, orders: &[&Order<Text, Reading>]) -> Result<()> {
        self.0(orders)
    }
}

/// The readings that `run` has made.
pub(super) fn with_orders(
    texts: &[Text],
    run: impl FnMut(&[&Order<Text, Reading>]) -> Result<()> + Send,
) -> Result<Vec<Reading>> {
    let jobs = Vec::from_iter(texts.iter().cloned().map(Ok));
    let outcomes = perform(&mut Running(run), &jobs, &(), false, &|_| {})?;
    Ok(outcomes.into_iter().flatten().flat_map(|done| done.parts).collect())
}

fn workers(threads: usize) -> Workers {
    Workers::new(NonZero::new(threads).unwrap())
}

#[test]
fn a_pack_is_filled_by_the_tokens_that_its_texts_have() {
    let prepared = prepared(DECODER, states(&[2], false), true);
    let (mut capacity, mut texts) = (prepared.capacity, texts(40));
    capacity.pack = 256;
    texts[20] = Text::plain(STORY.repeat(30));
    let mut packs: Vec<Vec<usize>> = Vec::new();
    with_orders(&texts, |orders| {
        let packer = Packer::new(&prepared, orders);
        packs.extend(packer.packs(capacity).map(|pack| {
            Vec::from_iter(pack.iter().map(|(_, excerpt)| prepared.computed_tokens(excerpt)))
        }));
        Ok(())
    })
    .unwrap();
    assert_eq!(packs.concat().len(), 40);
    let tokens = |pack: &Vec<usize>| pack.iter().sum::<usize>();
    assert!(packs.iter().all(|pack| tokens(pack) <= 256 || pack.len() == 1), "{packs:?}");
    assert!(packs.windows(2).all(|two| tokens(&two[0]) + two[1][0] > 256), "{packs:?}");
    assert!(packs.iter().any(|pack| tokens(pack) > 256));
}

fn assert_pools_as_the_host(model: &str, pack: usize) {
    let prepared = prepared(model, states(&[2, 3], false), true);
    let mut capacity = prepared.capacity;
    capacity.pack = pack;
    let excerpts = Vec::from_iter(texts(6).iter().map(|text| prepared.excerpt(text)));
    let mut session = Session::new(prepared.weights.clone(), capacity).unwrap();
    let [host, device] = [false, true].map(|on_device| {
        session.tap().pools_on_device = on_device;
        let read = prepared.read(&mut session, &Vec::from_iter(&excerpts)).unwrap();
        Vec::from_iter(read.into_iter().flat_map(Result::unwrap))
    });
    assert!(session.tap().has_pooled_on_device() || cfg!(feature = "metal"));
    assert_eq!((host.len(), device.len()), (12, 12));
    for (host, device) in host.iter().zip(&device) {
        assert_near(&device.values, host.values.iter().map(|it| it.to_f32()), 0.002);
        assert_eq!(host.sentences.len(), device.sentences.len());
        for (host, device) in host.sentences.iter().zip(&device.sentences) {
            let is_near = |(a, b): (&f32, &f32)| (a - b).abs() < 1e-3 * a.abs().max(1.0);
            assert!(host.tokens == device.tokens && host.sum.iter().zip(&device.sum).all(is_near));
        }
    }
}

#[test]
fn a_device_pools_as_the_host_does_across_micro_batches() {
    assert_pools_as_the_host(DECODER, 128);
}

#[test]
fn a_device_pools_an_encoders_states_as_the_host_does() {
    assert_pools_as_the_host("multilingual", 256);
}

#[test]
fn packed_readings_do_not_depend_on_the_number_of_sessions() {
    let prepared = prepared(DECODER, states(&[2], false), true);
    let (mut capacity, texts) = (prepared.capacity, texts(24));
    capacity.pack = 256;
    assert_eq!(capacity.sessions(&prepared.weights, 24, 4), 4);
    let [one, four] = [1, 4].map(|threads| {
        with_orders(&texts, |orders| read(&prepared, capacity, &mut workers(threads), orders))
    });
    let (one, four) = (one.unwrap(), four.unwrap());
    assert!(one.len() == 24 && one == four);
}

#[test]
fn sessions_and_then_packs_are_halved_until_they_fit() {
    let (packed, texts) = (prepared(DECODER, states(&[2], false), true), texts(24));
    let tried = Mutex::new(Vec::new());
    let within = |room: usize, fault: &str| {
        tried.lock().unwrap().clear();
        with_orders(&texts, |orders| {
            let attempt = |workers: &mut Workers, capacity: Capacity| {
                tried.lock().unwrap().push((capacity.most_sessions, capacity.pack));
                match capacity.most_sessions * capacity.pack <= room {
                    true => read(&packed, capacity, workers, orders),
                    false => Err(Error::Engine(fault.into())),
                }
            };
            workers(1).within_memory(&mut { packed.capacity }, attempt)
        })
    };
    let no_memory = "failed to allocate compute pp buffers";
    let halved = within(512, no_memory).unwrap();
    assert_eq!(*tried.lock().unwrap(), [(4, 2048), (2, 2048), (1, 2048), (1, 1024), (1, 512)]);
    let mut small = packed.capacity;
    small.pack = 512;
    let direct = with_orders(&texts, |orders| read(&packed, small, &mut workers(1), orders));
    assert!(halved.len() == 24 && halved == direct.unwrap());

    assert_eq!(within(0, no_memory).unwrap_err().to_string(), no_memory);
    assert!(within(0, "a damaged file").is_err() && tried.lock().unwrap().len() == 1);
}
