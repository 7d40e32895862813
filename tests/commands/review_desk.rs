//! A running `newsjury serve`, and plain requests to it.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Desk, Run, project_file};

pub const PASSWORD: &str = "a long enough password";

/// It is killed when dropped.
pub struct ReviewDesk {
    pub process: Child,
    /// As it was printed.
    pub link: String,
    /// As in `http://127.0.0.1:8420`.
    pub origin: String,
}

pub struct Reply {
    pub status: u16,
    pub headers: ureq::http::HeaderMap,
    pub text: String,
}

pub fn send(
    method: &str,
    url: &str,
    headers: &[(&str, &str)],
    body: impl ureq::AsSendBody,
) -> Reply {
    let client = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build();
    let request = ureq::http::Request::builder().method(method).uri(url);
    let request =
        headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
    let (head, mut body) =
        client.new_agent().run(request.body(body).unwrap()).unwrap().into_parts();
    Reply {
        status: head.status.as_u16(),
        headers: head.headers,
        text: body.read_to_string().unwrap(),
    }
}

/// The limit only keeps a broken test from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < Duration::from_secs(180), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

impl Reply {
    #[track_caller]
    pub fn json(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        serde_json::from_str(&self.text).unwrap()
    }

    #[track_caller]
    pub fn refuses(self, status: u16, words: &str) {
        let problem = self.json(status);
        assert!(problem["error"].as_str().unwrap().contains(words), "no {words:?} in {problem}");
    }
}

impl Desk {
    pub fn serve(&self, flags: &[&str]) -> ReviewDesk {
        self.serve_with_token(flags, "")
    }

    pub fn serve_with_token(&self, flags: &[&str], token: &str) -> ReviewDesk {
        let own = ["newsjury", "serve", "--port", "0", "--database", "desk.sqlite"];
        let mut command = self.command(&[&own, flags].concat());
        command.env("NEWSJURY_TOKEN", token).stderr(File::create(self.path("desk.log")).unwrap());
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let link = BufReader::new(process.stdout.take().unwrap()).lines().next();
        let link = link.unwrap_or_else(|| panic!("no desk: {}", self.read("desk.log"))).unwrap();
        let origin = link.rsplit_once('/').unwrap().0.to_owned();
        ReviewDesk { process, link, origin }
    }

    pub fn accounts(&self, words: &[&str]) -> Run {
        let words = [&["newsjury", "accounts"], words, &["--database", "desk.sqlite"]].concat();
        self.pipe(&words, &format!("{PASSWORD}\r\n"))
    }

    pub fn add_team(&self) {
        for (name, role) in [("Ada", "editor"), ("Ben", "reviewer"), ("Vi", "Viewer")] {
            self.accounts(&["add", name, "--role", role]).exits(0);
        }
    }

    /// Trains an ensemble that needs no model, and gives the flags that serve it.
    pub fn on_cues(&self) -> [&'static str; 3] {
        let samples = project_file("data/samples/articles.csv");
        self.run(&["agents", "extract", &samples, "--readout", "cues", "-o", "cues.csv"]).exits(0);
        self.run(&["ensemble", "train", "cues.csv", "--label-free", "--prior=0.5", "-o", "cues"])
            .exits(0);
        ["--ensemble", "cues", "--check-only"]
    }
}

impl ReviewDesk {
    pub fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: impl ureq::AsSendBody,
    ) -> Reply {
        send(method, &format!("{}{path}", self.origin), headers, body)
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], ())
    }

    pub fn post(&self, path: &str, body: &Value) -> Reply {
        self.send("POST", path, &[], body.to_string())
    }

    pub fn put(&self, path: &str, body: &Value) -> Reply {
        self.send("PUT", path, &[], body.to_string())
    }

    pub fn upload(&self, query: &str, file: impl ureq::AsSendBody) -> Reply {
        self.send("POST", &format!("/api/queues?{query}"), &[], file)
    }

    pub fn mark(&self, row: &Value, label: Option<&str>, reviewer: &str) -> Reply {
        let mark = json!({ "label": label, "reviewer": reviewer });
        self.put(&format!("/api/rows/{}/mark", row["row"]), &mark)
    }

    pub fn queues(&self) -> Vec<Value> {
        self.get("/api/queues").json(200)["queues"].as_array().unwrap().clone()
    }

    /// Of the first queue that was added.
    pub fn rows(&self, query: &str) -> Vec<Value> {
        let page = self.get(&format!("/api/queues/1/rows?{query}")).json(200);
        page["rows"].as_array().unwrap().clone()
    }

    /// Of all queues.
    pub fn list(&self, query: &str) -> Vec<Value> {
        self.get(&format!("/api/rows?{query}")).json(200)["rows"].as_array().unwrap().clone()
    }

    pub fn finish_queues(&self) {
        let is_done = || self.queues().iter().all(|queue| queue["done"] == queue["rows"]);
        eventually("the queues", || is_done().then_some(()));
    }
}

impl Drop for ReviewDesk {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}
