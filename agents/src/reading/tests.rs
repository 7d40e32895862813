//! Readings of real models: against transformers, and packed against single.

use super::*;
use crate::articles::Article;
use crate::panel::Panel;
use crate::readout::Readout;

const DECODER: &str = "HuggingFaceTB/SmolLM2-135M-Instruct:f16";
const STORY: &str = "The council voted on Tuesday to repair the old bridge before the harvest.";
const OTHERS: [&str; 2] = ["They are LYING to you!", "Rain closed two roads, the police said."];
const PANEL: &str = r#"
    name = "test"
    labels = ["no", "yes"]
    persona = "You read."
    max_tokens = 64
    agents = [
        { name = "calm", low = "no", high = "yes", question = "Calm?", opening = "The tone is" },
        { name = "true", low = "no", high = "yes", question = "Is it true?", opening = "It is" },
    ]"#;

struct Rig {
    model: Model,
    cache: tempfile::TempDir,
}

impl Rig {
    fn new(model: &str) -> Self {
        Self { model: Model::fetch(model).unwrap(), cache: tempfile::tempdir().unwrap() }
    }

    fn read(&self, job: &Job, texts: &[&str], is_packed: bool) -> Result<Vec<Read>> {
        let panel = Panel::from_toml(PANEL)?;
        let (editor, request) = match *job {
            Job::Answers => Readout::Answer.plan(&panel)?,
            Job::States(layers) | Job::Statistics(layers) => {
                crate::readout::plan_states(&panel, layers.to_vec(), 64, false)?
            }
        };
        let request = Request { with_statistics: matches!(job, Job::Statistics(_)), ..request };
        let resources =
            Resources { cache: self.cache.path().into(), threads: NonZero::<usize>::MIN };
        let passages: Vec<_> =
            texts.iter().map(|&text| editor.passage(&Article::new("", text))).collect();
        let mut reader = Reader::with_packing(&self.model, request, &resources, is_packed)?;
        Ok(reader.read(&passages, false, &|_| {})?.into_iter().map(Result::unwrap).collect())
    }

    fn read_one(&self, job: &Job, text: &str) -> Read {
        self.read(job, &[text], false).unwrap().remove(0)
    }
}

enum Job {
    Answers,
    States(&'static [usize]),
    Statistics(&'static [usize]),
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
    let read = Rig::new(DECODER).read_one(&Job::Statistics(&[30]), STORY);
    assert_near(&read.readings[1].values, [-4.3872, 2.5092, 4.2217, -0.2483], 0.01);
    assert_near(body_start(&read.readings[0], 576), [-0.3756, 0.2433, -0.1826, 0.6386], 0.005);
}

#[test]
fn an_encoders_final_output_matches_transformers() {
    let read = Rig::new("multilingual").read_one(&Job::States(&[12, 13]), STORY);
    assert_near(body_start(&read.readings[1], 384), [-0.4071, 0.0594, 0.8703, -0.0729], 0.05);
}

#[test]
fn an_encoder_has_no_token_statistics() {
    let refusal = Rig::new("multilingual").read(&Job::Statistics(&[6]), &[STORY], false);
    assert!(refusal.is_err_and(|error| error.to_string().contains("no token statistics")));
}

#[test]
fn no_reading_depends_on_what_else_is_read() {
    // At 4 bits, where any change in the shape of a batch would show.
    let fresh = |job| Rig::new("smollm2-135m").read_one(&job, STORY).readings;
    let rig = Rig::new("smollm2-135m");
    let all = rig.read(&Job::Statistics(&[3, 30]), &[OTHERS[0], STORY], false).unwrap();
    let apart = [Job::States(&[3]), Job::States(&[30]), Job::Statistics(&[])].map(fresh);
    assert_eq!(all[1].readings, apart.concat());
    assert_eq!(rig.read_one(&Job::Statistics(&[3]), STORY).computed_tokens, 0);
}

#[test]
fn packed_readings_are_near_single_ones_and_cached_apart() {
    let texts = [OTHERS[0], STORY, OTHERS[0], OTHERS[1]];
    // As docs/gpu.md states them.
    for (model, job, tolerance) in [
        (DECODER, Job::Statistics(&[12]), 0.1),
        (DECODER, Job::Answers, 0.003),
        ("multilingual", Job::States(&[9]), 0.1),
    ] {
        let rig = Rig::new(model);
        let [single, packed, again] =
            [false, true, true].map(|it| rig.read(&job, &texts, it).unwrap());
        let was_read =
            |reads: &[Read]| Vec::from_iter(reads.iter().map(|it| it.computed_tokens > 0));
        assert_eq!(was_read(&packed), [true, true, false, true]);
        assert_eq!(was_read(&again), [false; 4]);
        let values = |reads: &[Read]| -> Vec<f16> {
            reads.iter().flat_map(|read| &read.readings).flat_map(|it| it.values.clone()).collect()
        };
        assert_eq!(values(&packed), values(&again));
        assert_near(&values(&packed), values(&single).into_iter().map(f16::to_f32), tolerance);
    }
}
