//! A Hugging Face hub on loopback. Like the real one, it redirects weights to a storage server.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;

use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, SHA256, digest};
use serde_json::json;

use super::rig::{Files, finish};
use crate::support::Desk;

pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
pub const LAST_SHARD: &str = "model-00002-of-00002.safetensors";

/// What goes wrong with the last shard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// Each answer ends after a sixth of the file.
    Cut,
    /// Cut, and with no length to tell it by.
    QuietlyCut,
    CutOnceAndRangeIgnored,
    BusyOnce,
    /// The second half never comes, and the connection stays open.
    Stall,
    FlippedBit,
    ErrorPage,
}

#[derive(Clone)]
pub struct Request {
    pub is_to_storage: bool,
    pub authorization: Option<String>,
}

#[derive(Default)]
struct State {
    files: Files,
    storage: String,
    fault: Option<Fault>,
    requests: Vec<Request>,
    downloads: Vec<(String, usize)>,
    stalled: Vec<TcpStream>,
}

/// Every repository on it holds the tiny model.
pub struct Hub {
    pub desk: Desk,
    /// It answers whatever the hub does, and so can stand in for a proxy.
    pub storage: String,
    url: String,
    state: Arc<Mutex<State>>,
}

impl Hub {
    pub fn new() -> Self {
        let desk = Desk::with_articles(1);
        let state = State { files: desk.files("tiny-qwen2"), ..State::default() };
        let state = Arc::new(Mutex::new(state));
        let [url, storage] = [false, true].map(|is_storage| {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let (address, state) = (listener.local_addr().unwrap(), Arc::clone(&state));
            thread::spawn(move || {
                for stream in listener.incoming() {
                    state.lock().unwrap().answer(stream.unwrap(), is_storage);
                }
            });
            format!("http://{address}")
        });
        state.lock().unwrap().storage.clone_from(&storage);
        Self { desk, storage, url, state }
    }

    /// `agents pull`. The records of requests and downloads start anew.
    pub fn pull(&self, fault: Option<Fault>) -> Command {
        let mut state = self.state.lock().unwrap();
        (state.fault, state.requests, state.downloads) = (fault, Vec::new(), Vec::new());
        let mut command = self.desk.line("agents pull any/model");
        for name in ["HF_HUB_OFFLINE", "HF_HUB_DISABLE_IMPLICIT_TOKEN", "HF_TOKEN", "HF_TOKEN_PATH"]
        {
            command.env_remove(name);
        }
        command.env("HF_ENDPOINT", &self.url).env("NO_PROXY", "127.0.0.1");
        command
    }

    pub fn assert_pulls_the_model(&self, fault: Option<Fault>) {
        let path = finish(&mut self.pull(fault)).exits(0).stdout;
        // A converted model is named by a hash of its contents.
        assert_eq!(self.desk.pull().display().to_string(), path.trim_end());
    }

    pub fn size(&self, file: &str) -> usize {
        self.state.lock().unwrap().files[file].len()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().requests.clone()
    }

    /// Each file whose bytes were asked for, and the first of those bytes.
    pub fn downloads(&self) -> Vec<(String, usize)> {
        self.state.lock().unwrap().downloads.clone()
    }

    pub fn starts(&self, file: &str) -> Vec<usize> {
        self.downloads().into_iter().filter(|(name, _)| name == file).map(|it| it.1).collect()
    }
}

pub fn checksum(name: &str, bytes: &[u8]) -> String {
    let hash = if name.ends_with(".safetensors") {
        digest(&SHA256, bytes)
    } else {
        let blob = [format!("blob {}\0", bytes.len()).as_bytes(), bytes].concat();
        digest(&SHA1_FOR_LEGACY_USE_ONLY, &blob)
    };
    hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

impl State {
    fn answer(&mut self, stream: TcpStream, is_to_storage: bool) {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let Some(request) = head.first() else { return };
        let header = |name| head.iter().find_map(|line| line.strip_prefix(name));
        let authorization = header("authorization: ").map(str::to_owned);
        self.requests.push(Request { is_to_storage, authorization });

        let name = request.trim_end_matches(" HTTP/1.1").rsplit('/').next().unwrap();
        let Some(file) = self.files.get(name) else {
            let names: Vec<_> = self.files.keys().map(|name| json!({"rfilename": name})).collect();
            let listing = json!({"sha": COMMIT, "siblings": names}).to_string();
            return send(&stream, 200, "", listing.as_bytes());
        };
        let (tag, size) = (checksum(name, file), file.len());
        if request.contains("/resolve/") && name.ends_with(".safetensors") {
            let to = format!("Location: {}/first/{name}\r\n", self.storage);
            let about = format!("X-Linked-Etag: \"{tag}\"\r\nX-Linked-Size: {size}\r\n");
            send(&stream, 302, &(to + &about), b"");
        } else if request.contains("/resolve/") || request.contains("/first/") {
            send(&stream, 307, &format!("Location: /second/{name}\r\nContent-Length: 0\r\n"), b"");
        } else if request.starts_with("HEAD") {
            send(&stream, 200, &format!("ETag: W/\"{tag}\"\r\nContent-Length: {size}\r\n"), b"");
        } else {
            let start = header("range: bytes=").map(|it| it.trim_end_matches('-').parse().unwrap());
            self.send_file(stream, name, start.unwrap_or(0));
        }
    }

    fn send_file(&mut self, stream: TcpStream, name: &str, start: usize) {
        let is_first = self.downloads.iter().all(|(other, _)| other != name);
        self.downloads.push((name.to_owned(), start));
        let fault = self.fault.filter(|_| name == LAST_SHARD);
        let start = if fault == Some(Fault::CutOnceAndRangeIgnored) { 0 } else { start };
        let size = self.files[name].len();
        let mut body = self.files[name][start..].to_vec();
        let mut headers = format!("Content-Length: {}\r\n", body.len());
        match fault {
            Some(Fault::Cut) => body.truncate(size.div_ceil(6)),
            Some(Fault::CutOnceAndRangeIgnored) if is_first => body.truncate(size.div_ceil(6)),
            Some(Fault::QuietlyCut) => {
                body.truncate(size.div_ceil(6));
                headers.clear();
            }
            Some(Fault::BusyOnce) if is_first => return send(&stream, 503, "", b"<p>Busy"),
            Some(Fault::Stall) => {
                body.truncate(size / 2 - start);
                self.stalled.push(stream.try_clone().unwrap());
            }
            Some(Fault::FlippedBit) => body[size / 2] ^= 1,
            Some(Fault::ErrorPage) => return send(&stream, 403, "", b"<p>Sign in"),
            _ => {}
        }
        if start > 0 {
            headers += &format!("Content-Range: bytes {start}-{}/{size}\r\n", size - 1);
        }
        send(&stream, if start > 0 { 206 } else { 200 }, &headers, &body);
    }
}

fn send(mut stream: &TcpStream, status: u16, headers: &str, body: &[u8]) {
    let head = format!("HTTP/1.1 {status} -\r\n{headers}Connection: close\r\n\r\n");
    // The client may have left.
    let _ = stream.write_all(&[head.as_bytes(), body].concat());
}
