//! Models from a user's own files: their identity, and what is said when they cannot be used.

use std::fs;
use std::path::Path;

use newsjury_agents::models::Model;
use serde_json::{Value, json};

use crate::tiny_model::{safetensors_folder, split_gguf};

const SECOND_SHARD: &str = "model-00002-of-00002.safetensors";

fn fetch(path: &Path) -> Model {
    Model::fetch(path.to_str().unwrap()).unwrap()
}

#[track_caller]
fn assert_refused(spec: impl AsRef<Path>, words: &str) {
    let error = Model::fetch(spec.as_ref().to_str().unwrap()).unwrap_err().to_string();
    assert!(error.contains(words), "no {words:?} in: {error}");
}

pub fn edit(file: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    change(&mut bytes);
    fs::write(file, bytes).unwrap();
}

fn edit_json(file: &Path, change: impl FnOnce(&mut Value)) {
    edit(file, |bytes| {
        let mut json = serde_json::from_slice(bytes).unwrap();
        change(&mut json);
        *bytes = serde_json::to_vec_pretty(&json).unwrap();
    });
}

fn nudge_a_weight(file: &Path) {
    edit(file, |bytes| *bytes.iter_mut().nth_back(63).unwrap() ^= 1);
}

#[test]
fn the_fingerprint_follows_the_weights_and_not_the_place() {
    let dir = tempfile::tempdir().unwrap();
    let model = fetch(&safetensors_folder(&dir.path().join("here")));
    assert_eq!(Model::fetch(model.source()).unwrap(), model);

    let copy = safetensors_folder(&dir.path().join("with: a space"));
    edit_json(&copy.join("config.json"), |config| config["transformers_version"] = json!("9"));
    edit(&copy.join("tokenizer.json"), |bytes| _ = bytes.splice(..0, "\u{feff}".bytes()));
    let gguf = dir.path().join("renamed.bin");
    fs::copy(model.path(), &gguf).unwrap();
    for place in [&copy, &copy.join(SECOND_SHARD), &gguf] {
        assert_eq!(fetch(place).fingerprint(), model.fingerprint());
    }
    assert_eq!(fetch(&copy).path(), model.path());

    nudge_a_weight(&copy.join(SECOND_SHARD));
    nudge_a_weight(&gguf);
    for place in [&copy, &gguf] {
        assert_ne!(fetch(place).fingerprint(), model.fingerprint());
    }
}

#[test]
fn a_preset_its_repository_and_its_gguf_are_one_model() {
    let preset = Model::fetch("multilingual").unwrap();
    let repository = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
    for spec in [repository, "Multilingual:Q8_0", preset.path().to_str().unwrap()] {
        assert_eq!(Model::fetch(spec).unwrap().fingerprint(), preset.fingerprint());
    }
}

#[test]
fn conversion_recovers_from_a_killed_run_and_bears_several_at_once() {
    let dir = tempfile::tempdir().unwrap();
    let folder = safetensors_folder(dir.path());
    // No other test may be using the file that this one spoils.
    edit_json(&folder.join("config.json"), |config| config["rms_norm_eps"] = json!(3e-6));
    let model = fetch(&folder);
    let whole = fs::read(model.path()).unwrap();
    edit(model.path(), |bytes| bytes.truncate(bytes.len() / 2));
    let litter = model.path().with_extension("partial");
    fs::create_dir_all(litter.join("whole")).unwrap();

    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert!(fs::read(fetch(&folder).path()).unwrap() == whole));
        }
    });
    assert!(!litter.exists());
}

#[test]
fn settings_that_would_be_computed_wrongly_are_refused_by_name() {
    let dir = tempfile::tempdir().unwrap();
    let cases = [
        ("config.json", "model_type", json!("gemma2"), "architecture \"gemma2\""),
        ("config.json", "rope_scaling", json!({"type": "yarn"}), "rope scaling \"yarn\""),
        ("config.json", "quantization_config", json!({"quant_method": "awq"}), "awq"),
        ("config.json", "use_sliding_window", json!(true), "use_sliding_window"),
        ("config.json", "hidden_act", json!("relu"), "relu"),
        ("config.json", "num_attention_heads", json!(0), "do not fit"),
        ("config.json", "num_key_value_heads", json!(0), "do not fit"),
        ("config.json", "num_hidden_layers", json!(7), "lack layers.6."),
        ("config.json", "vocab_size", json!(4_000_000_000u32), "config.json says"),
        ("config.json", "hidden_size", json!("wide"), "config.json"),
        ("tokenizer.json", "pre_tokenizer", json!({"type": "Whitespace"}), "Whitespace"),
        ("tokenizer.json", "normalizer", json!({"type": "Lowercase"}), "Lowercase"),
    ];
    for (file, key, value, words) in cases {
        let folder = safetensors_folder(dir.path());
        edit_json(&folder.join(file), |json| json[key] = value);
        assert_refused(&folder, words);
    }
}

#[test]
fn broken_and_missing_files_are_named() {
    let dir = tempfile::tempdir().unwrap();
    let folder = safetensors_folder(dir.path());
    assert_refused(format!("{}:q5", folder.display()), "choose among q4_0, q4_k_m, q8_0, f16, f32");
    assert_refused(folder.join("config.json"), "not a GGUF file");
    let shard = folder.join(SECOND_SHARD);
    edit(&shard, |bytes| bytes.truncate(bytes.len() - 1));
    assert_refused(&folder, "00002.safetensors: cut short");
    fs::write(&shard, "version 1\noid sha256:0\nsize 1\n").unwrap();
    assert_refused(&folder, "not a safetensors file");
    fs::remove_file(&shard).unwrap();
    assert_refused(&folder, "00002.safetensors is missing");
    assert_refused(dir.path(), "neither a GGUF file nor model.safetensors");

    let first = split_gguf(dir.path());
    assert_eq!(fetch(dir.path()).path(), fetch(&first).path());
    assert_refused(format!("{}:q4_0", first.display()), "leave out :q4_0");
    fs::remove_file(dir.path().join("tiny-f32-00002-of-00002.gguf")).unwrap();
    assert_refused(&first, "00002-of-00002.gguf is missing");
}
