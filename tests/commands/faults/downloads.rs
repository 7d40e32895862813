//! Downloads from a hub on loopback that spoils them.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, SHA256, digest};
use serde_json::json;

use super::rig::{CONVERTED, Files, finish, with_room};
use crate::models::edit;
use crate::support::Desk;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const LAST_SHARD: &str = "model-00002-of-00002.safetensors";

#[derive(Clone, Copy, Debug)]
enum Fault {
    Cut,
    /// Cut, and with no length to tell it by.
    QuietlyCut,
    FlippedBit,
    ErrorPage,
}

#[derive(Default)]
struct State {
    fault: Option<(&'static str, Fault)>,
    downloads: Vec<String>,
}

/// Every repository on it holds the tiny model.
struct Hub {
    desk: Desk,
    url: String,
    state: Arc<Mutex<State>>,
}

impl Hub {
    fn new() -> Self {
        let (desk, listener) = (Desk::with_articles(1), TcpListener::bind("127.0.0.1:0").unwrap());
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (files, state) = (desk.files("tiny-qwen2"), Arc::new(Mutex::default()));
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            listener
                .incoming()
                .for_each(|it| answer(&it.unwrap(), &files, &mut shared.lock().unwrap()));
        });
        Self { desk, url, state }
    }

    /// `agents pull`, with a fault in one file.
    fn pull(&self, fault: Option<(&'static str, Fault)>) -> Command {
        *self.state.lock().unwrap() = State { fault, downloads: Vec::new() };
        let mut command = self.desk.line("agents pull any/model");
        command.env("HF_ENDPOINT", &self.url).env_remove("HF_HUB_OFFLINE").env_remove("HF_TOKEN");
        command.env("NO_PROXY", "127.0.0.1");
        command
    }

    /// Gives the files that were downloaded.
    fn assert_pulls_the_model(&self) -> Vec<String> {
        let path = finish(&mut self.pull(None)).exits(0).stdout;
        // A converted model is named by a hash of its contents.
        assert_eq!(self.desk.pull().display().to_string(), path.trim_end());
        self.state.lock().unwrap().downloads.clone()
    }
}

fn checksum(name: &str, bytes: &[u8]) -> String {
    let hash = if name.ends_with(".safetensors") {
        digest(&SHA256, bytes)
    } else {
        digest(
            &SHA1_FOR_LEGACY_USE_ONLY,
            &[format!("blob {}\0", bytes.len()).as_bytes(), bytes].concat(),
        )
    };
    hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn answer(mut stream: &TcpStream, files: &Files, state: &mut State) {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let Some(request) = head.first() else { return };
    let name = request.trim_end_matches(" HTTP/1.1").rsplit('/').next().unwrap();
    let siblings: Vec<_> = files.keys().map(|name| json!({"rfilename": name})).collect();
    let listing = json!({"id": "any/model", "sha": COMMIT, "siblings": siblings}).to_string();
    let mut body = files.get(name).cloned().unwrap_or(listing.into());
    let (etag, mut status, mut length) = (checksum(name, &body), 200, Some(body.len()));
    if request.starts_with("HEAD") {
        body.clear();
    } else if files.contains_key(name) {
        state.downloads.push(name.to_owned());
        let half = body.len() / 2;
        match state.fault.filter(|(file, _)| *file == name).map(|(_, fault)| fault) {
            Some(Fault::Cut) => body.truncate(half),
            Some(Fault::QuietlyCut) => (body, length) = (body[..half].to_vec(), None),
            Some(Fault::FlippedBit) => body[half] ^= 1,
            Some(Fault::ErrorPage) => (status, body, length) = (403, b"<p>Sign in".to_vec(), None),
            None => {}
        }
    }
    let length = length.map(|length| format!("Content-Length: {length}\r\n")).unwrap_or_default();
    let head = format!(
        "HTTP/1.1 {status} -\r\nETag: \"{etag}\"\r\nX-Repo-Commit: {COMMIT}\r\n{length}\
         Connection: close\r\n\r\n"
    );
    // The client may have left.
    let _ = stream.write_all(&[head.into_bytes(), body].concat());
}

#[test]
fn a_broken_download_is_not_used_and_the_next_run_goes_on_from_that_file() {
    for (file, fault) in [
        (LAST_SHARD, Fault::Cut),
        (LAST_SHARD, Fault::QuietlyCut),
        (LAST_SHARD, Fault::FlippedBit),
        ("tokenizer.json", Fault::ErrorPage),
    ] {
        let hub = Hub::new();
        finish(&mut hub.pull(Some((file, fault)))).exits(2).says("try again");
        assert_eq!(hub.desk.converted("gguf").len(), 0);
        assert_eq!(hub.assert_pulls_the_model()[0], file, "{fault:?}");
    }
}

#[test]
fn a_download_that_does_not_fit_is_finished_later() {
    let hub = Hub::new();
    finish(with_room(&mut hub.pull(None), 100_000)).exits(2).says("Make room");
    assert_eq!(hub.assert_pulls_the_model().len(), 2);
}

#[test]
fn weights_that_were_damaged_in_the_cache_are_fetched_again() {
    let hub = Hub::new();
    hub.assert_pulls_the_model();
    fs::remove_dir_all(hub.desk.path(CONVERTED)).unwrap();
    let shard =
        hub.desk.path(&format!("hf/hub/models--any--model/snapshots/{COMMIT}/{LAST_SHARD}"));
    edit(&shard, |bytes| bytes[100_000] ^= 1);
    assert_eq!(hub.assert_pulls_the_model(), [LAST_SHARD]);
}
