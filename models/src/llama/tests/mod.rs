//! Readings of real models: against transformers, and packed against single.

mod generation;
mod memory;
mod packs;

use std::num::NonZero;

use half::f16;

use super::LlamaReader;
use super::prepared::Request;
use crate::abilities::{Layers, Method, Scale};
use crate::error::Result;
use crate::fetch::Model;
use crate::prompt::{Questions, Script, Text};
use crate::reading::Reading;
use crate::task::{Done, Task, perform};

const DECODER: &str = "HuggingFaceTB/SmolLM2-135M-Instruct:f16";
const STORY: &str = "The council voted on Tuesday to repair the old bridge before the harvest.";
const OTHERS: [&str; 2] = ["They are LYING to you!", "Rain closed two roads, the police said."];
const DIGITS: Method = Method::Answers(Scale::Digits);

fn states(layers: &[usize], with_statistics: bool) -> Method {
    Method::States(Layers { numbers: layers.to_vec(), with_statistics })
}

fn reader(model: &str, method: &Method, is_packed: bool) -> LlamaReader {
    let script = |(question, opening): (&str, &str)| {
        let (after, reply) = match method {
            Method::States(_) => (String::new(), opening),
            Method::Answers(_) => (
                format!(
                    "\n\nAnswer with one digit from 0 to 9. {question} 0 means no. 9 means yes."
                ),
                "Rating: ",
            ),
        };
        Script { system: "You read.".into(), after, reply: reply.into(), ..Script::default() }
    };
    let questions = Questions {
        names: ["calm", "true"].map(String::from).into(),
        scripts: [("Calm?", "The tone is"), ("Is it true?", "It is")].map(script).into(),
        max_tokens: Some(64),
    };
    let request = Request::new(questions, method.clone(), is_packed);
    LlamaReader::of(Model::fetch(model).unwrap().gguf(), request, NonZero::<usize>::MIN)
}

fn read(mut reader: LlamaReader, texts: &[&str]) -> Result<Vec<Done<Reading>>> {
    let texts: Vec<_> = texts.iter().map(|&text| Ok(Text::plain(text))).collect();
    let outcomes = perform(&mut reader, &texts, &(), false, &|_| {})?;
    Ok(outcomes.into_iter().map(Result::unwrap).collect())
}

fn read_story(model: &str, method: &Method) -> Vec<Reading> {
    read(reader(model, method, false), &[STORY]).unwrap().remove(0).parts
}

/// Above 1 the tolerance is relative: a few of a state's numbers are twenty times the rest.
#[track_caller]
fn assert_near(ours: &[f16], theirs: impl IntoIterator<Item = f32>, tolerance: f32) {
    let theirs = Vec::from_iter(theirs);
    assert_eq!(ours.len(), theirs.len());
    let gap = |(ours, theirs): (&f16, f32)| (ours.to_f32() - theirs).abs() / theirs.abs().max(1.0);
    let largest = ours.iter().zip(theirs).map(gap).fold(0.0, f32::max);
    println!("largest difference {largest:.5}");
    assert!(largest < tolerance, "off by {largest}: {:?}", &ours[..4]);
}

/// The first numbers of the body's mean state, which follows the headline's.
fn body_start(reading: &Reading, width: usize) -> &[f16] {
    &reading.values[width..][..4]
}

// scripts/reference_readings.py prints the numbers of the next two tests.

#[test]
fn token_statistics_and_the_last_layer_match_transformers() {
    let read = read_story(DECODER, &states(&[30], true));
    assert_near(&read[1].values, [-4.3872, 2.5092, 4.2217, -0.2483], 0.01);
    assert_near(body_start(&read[0], 576), [-0.3756, 0.2433, -0.1826, 0.6386], 0.005);
}

#[test]
fn an_encoders_final_output_matches_transformers() {
    let read = read_story("multilingual", &states(&[12, 13], false));
    assert_near(body_start(&read[1], 384), [-0.4071, 0.0594, 0.8703, -0.0729], 0.05);
}

#[test]
fn an_encoder_has_no_token_statistics() {
    let refusal = read(reader("multilingual", &states(&[6], true), false), &[STORY]);
    assert!(refusal.is_err_and(|error| error.to_string().contains("no token statistics")));
}

#[test]
fn no_reading_depends_on_what_else_is_read() {
    // At 4 bits, where any change in the shape of a batch would show.
    let (model, together) = ("smollm2-135m", states(&[3, 30], true));
    let all = read(reader(model, &together, false), &[OTHERS[0], STORY]).unwrap();
    let apart = [states(&[3], false), states(&[30], false), states(&[], true)];
    assert_eq!(all[1].parts, apart.each_ref().map(|method| read_story(model, method)).concat());
    let keys = |method: &Method| reader(model, method, false).keys(&Text::plain(STORY));
    assert_eq!(keys(&together), apart.each_ref().map(keys).concat());
}

#[test]
fn packed_readings_are_near_single_ones_and_cached_apart() {
    let texts = [OTHERS[0], STORY, OTHERS[0], OTHERS[1]];
    // As the manual states them.
    for (model, method, tolerance) in [
        (DECODER, states(&[12], true), 0.1),
        (DECODER, DIGITS, 0.003),
        ("multilingual", states(&[9], false), 0.1),
    ] {
        let readers = [false, true].map(|is_packed| reader(model, &method, is_packed));
        let [one, other] = readers.each_ref().map(|reader| reader.keys(&Text::plain(STORY)));
        assert!(one.iter().all(|key| !other.contains(key)));
        let [single, packed] = readers.map(|reader| read(reader, &texts).unwrap());
        let was_read = Vec::from_iter(packed.iter().map(|it| it.computed_tokens > 0));
        assert_eq!(was_read, [true, true, false, true]);
        let values = |all: &[Done<Reading>]| -> Vec<f16> {
            all.iter().flat_map(|done| &done.parts).flat_map(|it| it.values.clone()).collect()
        };
        assert_near(&values(&packed), values(&single).into_iter().map(f16::to_f32), tolerance);
    }
}
