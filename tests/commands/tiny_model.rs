//! Tiny models with made-up weights. Their other files are in `tests/reference`.

use std::ffi::CString;
use std::fs;
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use llama_cpp_sys_2 as sys;
use newsjury_agents::models::Model;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::support::project_file;

/// A Qwen2 of 6 layers, 64 wide, with a context of 8,192, a token for every byte and ChatML.
pub fn safetensors_folder(dir: &Path) -> PathBuf {
    write_folder("tiny-qwen2", dir)
}

/// The same Qwen2 for `--model`, but it writes only ASCII: llama-server fails on broken characters.
pub fn writing_ascii(dir: &Path) -> String {
    let tokenizer: Value = reference("tiny-qwen2", "tokenizer.json");
    let vocabulary = tokenizer["model"]["vocab"].as_object().unwrap();
    let others = vocabulary.iter().filter(|(token, _)| !token.is_ascii());
    let others = Vec::from_iter(others.map(|(_, id)| id.as_u64().unwrap()));
    let is_zero = |name: &str, row| name == "lm_head.weight" && others.contains(&row);
    format!("{}:f32", write_with_zeros("tiny-qwen2", dir, is_zero).display())
}

/// The same Qwen2, unquantised, as a GGUF in two parts. Returns the first.
pub fn split_gguf(dir: &Path) -> PathBuf {
    let whole = Model::fetch(&format!("{}:f32", safetensors_folder(dir).display())).unwrap();
    let parts = [1, 2].map(|part| dir.join(format!("tiny-f32-0000{part}-of-00002.gguf")));
    let c_path = |path: &Path| CString::new(path.to_str().unwrap()).unwrap();
    let mut tensors = std::ptr::null_mut();
    // SAFETY: each pointer comes from ggml, is used before it is freed, and is freed once.
    unsafe {
        let with_data = sys::gguf_init_params { no_alloc: false, ctx: &mut tensors };
        let source = sys::gguf_init_from_file(c_path(whole.path()).as_ptr(), with_data);
        assert!(!source.is_null());
        let count = sys::gguf_get_n_tensors(source);
        for (number, range) in [0..count / 2, count / 2..count].into_iter().enumerate() {
            let part = sys::gguf_init_empty();
            if number == 0 {
                sys::gguf_set_kv(part, source);
            }
            sys::gguf_set_val_u16(part, c"split.no".as_ptr(), number as u16);
            sys::gguf_set_val_u16(part, c"split.count".as_ptr(), 2);
            sys::gguf_set_val_i32(part, c"split.tensors.count".as_ptr(), count as i32);
            for index in range {
                let name = sys::gguf_get_tensor_name(source, index);
                sys::gguf_add_tensor(part, sys::ggml_get_tensor(tensors, name));
            }
            assert!(sys::gguf_write_to_file(part, c_path(&parts[number]).as_ptr(), false));
            sys::gguf_free(part);
        }
        sys::gguf_free(source);
        sys::ggml_free(tensors);
    }
    parts[0].clone()
}

/// A JSON file that `scripts/reference_models.py` wrote.
pub fn reference<T: DeserializeOwned>(model: &str, file: &str) -> T {
    let path = project_file(&format!("tests/reference/{model}/{file}"));
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Writes `dir/model` as transformers would, with the weights in two shards.
pub fn write_folder(model: &str, dir: &Path) -> PathBuf {
    write_with_zeros(model, dir, |_, _| false)
}

/// `is_zero` gets a tensor's name and the number of a row.
fn write_with_zeros(model: &str, dir: &Path, is_zero: impl Fn(&str, u64) -> bool) -> PathBuf {
    let folder = dir.join(model);
    fs::create_dir_all(&folder).unwrap();
    for file in fs::read_dir(project_file(&format!("tests/reference/{model}"))).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), folder.join(file.file_name())).unwrap();
    }
    let config: Value = reference(model, "config.json");
    let (dtype, encode): (_, fn(f32) -> Vec<u8>) = match config["dtype"].as_str() {
        Some("bfloat16") => ("BF16", |value| bf16::from_f32(value).to_le_bytes().into()),
        Some("float16") => ("F16", |value| f16::from_f32(value).to_le_bytes().into()),
        _ => ("F32", |value| value.to_le_bytes().into()),
    };
    let tensors: Vec<(String, Vec<u64>)> = reference(model, "tensors.json");
    for shard in 0..2 {
        let (mut header, mut data) = (Map::new(), Vec::new());
        for (index, (name, shape)) in tensors.iter().enumerate().skip(shard).step_by(2) {
            let start = data.len();
            let width = shape[shape.len() - 1];
            for (weight, place) in made_up_weights(index as u64, name, shape).zip(0..) {
                data.extend(encode(if is_zero(name, place / width) { 0.0 } else { weight }));
            }
            let about =
                json!({"dtype": dtype, "shape": shape, "data_offsets": [start, data.len()]});
            header.insert(name.clone(), about);
        }
        let header = serde_json::to_vec(&header).unwrap();
        let file = [(header.len() as u64).to_le_bytes().into(), header, data].concat();
        let name = format!("model-0000{}-of-00002.safetensors", shard + 1);
        fs::write(folder.join(name), file).unwrap();
    }
    folder
}

/// As the function of this name in `scripts/reference_models.py`.
pub fn made_up_weights(index: u64, name: &str, shape: &[u64]) -> impl Iterator<Item = f32> {
    let is_gain = name.to_lowercase().ends_with("norm.weight");
    (0..shape.iter().product::<u64>()).map(move |place| {
        let mut state = (place + 100_003 * (index + 1)) % (1 << 31);
        for _ in 0..3 {
            state = ((state ^ (state >> 15)) * 1_103_515_245) % (1 << 31);
        }
        let byte = (state >> 23) as i32;
        if is_gain { 1.0 + (byte / 8 - 16) as f32 / 128.0 } else { (byte - 128) as f32 / 512.0 }
    })
}
