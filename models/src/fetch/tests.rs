//! Downloads and the store, against a hub of our own on loopback. Only the model's first bytes
//! are ever checked here, so a few letters stand in for a GGUF file.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;

use super::*;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const QWEN: &[&str] = &[
    "README.md",
    "qwen2.5-7b-instruct-fp16-00001-of-00002.gguf",
    "qwen2.5-7b-instruct-fp16-00002-of-00002.gguf",
    "qwen2.5-7b-instruct-q2_k.gguf",
    "qwen2.5-7b-instruct-q4_0.gguf",
    "qwen2.5-7b-instruct-q4_k_m-00001-of-00002.gguf",
    "qwen2.5-7b-instruct-q4_k_m-00002-of-00002.gguf",
];

/// An empty cache, and a hub on which every repository has the same files.
struct Rig {
    home: tempfile::TempDir,
    endpoint: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Rig {
    fn new(files: &'static [&'static str]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        std::thread::spawn(move || {
            listener.incoming().for_each(|stream| answer(&stream.unwrap(), files, &log));
        });
        Self { home: tempfile::tempdir().unwrap(), endpoint, requests }
    }

    fn fetch(&self, spec: &str) -> Result<Model, ModelError> {
        let store = Store::new(self.home.path().to_owned(), self.home.path().join("hub"));
        let access = Access {
            endpoint: self.endpoint.clone(),
            token: None,
            is_offline: false,
            patience: Duration::from_secs(600),
        };
        Model::fetch_with(spec, &store, &access)
    }

    /// The requests since this was last asked.
    fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    fn downloads(&self) -> Vec<String> {
        let is_download =
            |request: &String| request.starts_with("GET") && !request.contains("/api/");
        let name = |request: String| request.rsplit('/').next().unwrap().to_owned();
        self.requests().into_iter().filter(is_download).map(name).collect()
    }
}

fn answer(mut stream: &TcpStream, files: &[&str], log: &Mutex<Vec<String>>) {
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let request = head[0].trim_end_matches(" HTTP/1.1");
    log.lock().unwrap().push(request.to_owned());
    let (status, body) = if request.contains("gated") {
        (403, String::new())
    } else if request.contains("absent") || !(request.contains("/main") || request.contains(COMMIT))
    {
        (404, String::new())
    } else if request.contains("/api/") {
        let siblings: Vec<_> = files.iter().map(|name| json!({"rfilename": name})).collect();
        (200, json!({"id": "any/model", "sha": COMMIT, "siblings": siblings}).to_string())
    } else if request.ends_with("config.json") {
        (200, json!({"model_type": "gpt2"}).to_string())
    } else {
        (200, format!("GGUF {}", request.rsplit('/').next().unwrap()))
    };
    let (etag, length) = (crate::fingerprint(body.as_bytes()), body.len());
    let body = if request.starts_with("HEAD") { "" } else { &body };
    write!(
        stream,
        "HTTP/1.1 {status} -\r\nETag: \"{etag}\"\r\nX-Repo-Commit: {COMMIT}\r\n\
         Content-Length: {length}\r\nConnection: close\r\n\r\n{body}"
    )
    .unwrap();
}

#[test]
fn the_qwen_preset_asks_for_its_own_revision() {
    let rig = Rig::new(QWEN);
    rig.fetch("qwen2.5-7b").unwrap();
    assert!(rig.requests()[0].contains("bb5d59e06d9551d752d08b292a50eb208b07ab1f"));
}

#[test]
fn the_qwen_preset_downloads_its_two_parts_and_then_needs_no_network() {
    let rig = Rig::new(QWEN);
    let model = rig.fetch("Qwen2.5-7B").unwrap();
    assert_eq!(model.source(), "qwen2.5-7b");
    assert!(model.path().ends_with(QWEN[5]));
    assert_eq!(rig.downloads(), QWEN[5..]);

    assert_eq!(rig.fetch("qwen2.5-7b").unwrap(), model);
    // As on a machine whose cache was filled by another of the hub's clients.
    fs::remove_dir_all(rig.home.path().join("newsjury")).unwrap();
    let second_part = model.path().with_file_name(QWEN[6]);
    for spec in ["Qwen/Qwen2.5-7B-Instruct-GGUF:Q4_K_M", second_part.to_str().unwrap()] {
        let same = rig.fetch(spec).unwrap();
        assert_eq!((same.path(), same.fingerprint()), (model.path(), model.fingerprint()));
    }
    assert_eq!(rig.requests(), [""; 0]);
}

#[test]
fn a_download_that_lacks_a_part_is_finished() {
    let rig = Rig::new(QWEN);
    let model = rig.fetch("qwen2.5-7b").unwrap();
    fs::remove_file(model.path().with_file_name(QWEN[6]).canonicalize().unwrap()).unwrap();
    rig.requests();
    assert_eq!(rig.fetch("qwen2.5-7b").unwrap(), model);
    assert_eq!(rig.downloads(), QWEN[6..]);
}

#[test]
fn runs_at_once_download_once() {
    let rig = Rig::new(QWEN);
    std::thread::scope(|scope| {
        (0..3).for_each(|_| _ = scope.spawn(|| rig.fetch("qwen2.5-7b").unwrap()));
    });
    assert_eq!(rig.downloads(), QWEN[5..]);
}

#[test]
fn the_choice_of_quantisation_does_not_depend_on_what_is_cached() {
    let rig = Rig::new(QWEN);
    for (spec, file) in [("a/b:q4_0", 4), ("a/b:f16", 1), ("a/b:Q2_K", 3), ("a/b", 5)] {
        assert!(rig.fetch(spec).unwrap().path().ends_with(QWEN[file]), "{spec}");
    }
    let error = rig.fetch("a/b:q8_0").unwrap_err().to_string();
    assert!(error.contains("q2_k.gguf") && error.contains("after a colon"), "{error}");
}

#[test]
fn a_sole_gguf_is_taken_whatever_its_name_and_folder() {
    let rig = Rig::new(&["mmproj-q8_0.gguf", "../outside-q4_0.gguf", "weights/model.gguf"]);
    let model = rig.fetch("a/b").unwrap();
    assert_eq!(fs::read_to_string(model.path()).unwrap(), "GGUF model.gguf");
    rig.requests();
    assert_eq!(rig.fetch("a/b").unwrap(), model);
    assert_eq!(rig.requests(), [""; 0]);
}

#[test]
fn what_cannot_be_converted_is_refused_before_its_weights_are_downloaded() {
    let rig = Rig::new(&["config.json", "tokenizer.json", "model.safetensors"]);
    assert!(rig.fetch("a/b:q3").unwrap_err().to_string().contains("choose among q4_0"));
    // This preset's commit is not on the hub, so the main branch stands in.
    assert!(rig.fetch("smollm2-135m").unwrap_err().to_string().contains("architecture \"gpt2\""));
    assert_eq!(rig.downloads(), ["config.json"]);
}

#[test]
fn refusals_name_the_remedy() {
    let rig = Rig::new(&["config.json", "pytorch_model.bin"]);
    let cases =
        [("a/gated", "HF_TOKEN"), ("a/absent", "spelling"), ("a/b", "saved as safetensors")];
    for (spec, remedy) in cases {
        let error = rig.fetch(spec).unwrap_err().to_string();
        assert!(error.contains(spec) && error.contains(remedy), "{error}");
    }
}

#[test]
fn a_mistyped_path_or_preset_is_not_sent_to_the_hub() {
    let rig = Rig::new(QWEN);
    for spec in ["models/qwen.gguf", "./qwen", "/no/such", "a/b/c", "smolm2-360m", "", "../no-such"]
    {
        let error = rig.fetch(spec).unwrap_err().to_string();
        assert!(error.contains("no such file") && error.contains("smollm2-360m"), "{error}");
    }
    assert_eq!(rig.requests(), [""; 0]);
}
