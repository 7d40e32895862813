//! A scripted OpenAI-compatible server on loopback, which keeps what it was sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::samples::article;
use crate::support::{Desk, Run};

pub const KEY: &str = "sk-test-0123456789abcdefghij";

#[derive(Clone)]
pub struct Request {
    /// The request line and the headers.
    pub head: String,
    pub body: Value,
    /// How often the same article and question came before.
    pub earlier: usize,
}

pub enum Response {
    /// The status, further header lines, and the body.
    Http(u16, String, String),
    /// The connection closes in the middle of the body.
    Torn,
    /// Nothing is sent until the client gives up.
    Stall,
}

pub struct MockServer {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Request {
    pub fn message(&self, role: &str) -> &str {
        let mut messages = self.body["messages"].as_array().into_iter().flatten();
        messages.find(|it| it["role"] == role).and_then(|it| it["content"].as_str()).unwrap_or("")
    }

    /// The number of the article from [`Desk::write_numbered`] that it is about.
    pub fn article(&self) -> Option<usize> {
        self.message("user").split_once("Report ")?.1[..1].parse().ok()
    }

    fn question(&self) -> [&str; 2] {
        [self.message("system"), self.message("user").split("\n\nReply with JSON").next().unwrap()]
    }

    /// What a sound server says: article n is rated n, or scored n tenths.
    pub fn answer(&self) -> Response {
        let number = self.article().unwrap_or(5);
        if self.body["logprobs"] == true {
            Response::tokens(&[&number.to_string()], "stop")
        } else if self.message("user").contains("{\"rating\"") {
            Response::text(&json!({ "rating": number }).to_string(), "stop")
        } else {
            Response::text(&json!({ "score": number as f64 / 10.0 }).to_string(), "stop")
        }
    }
}

impl Response {
    pub fn ok(body: impl ToString) -> Self {
        Self::Http(200, String::new(), body.to_string())
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::Http(status, String::new(), json!({ "error": { "message": message } }).to_string())
    }

    pub fn text(content: &str, finish_reason: &str) -> Self {
        Self::ok(
            json!({ "choices": [{ "message": { "content": content }, "finish_reason": finish_reason }] }),
        )
    }

    /// With log-probabilities, by which each token is certain.
    pub fn tokens(tokens: &[&str], finish_reason: &str) -> Self {
        let certain =
            |token| json!({ "token": token, "top_logprobs": [{ "token": token, "logprob": 0 }] });
        Self::ok(json!({ "choices": [{
            "message": { "content": tokens.concat() },
            "finish_reason": finish_reason,
            "logprobs": { "content": tokens.iter().map(certain).collect::<Vec<_>>() },
        }] }))
    }
}

impl MockServer {
    /// Lists the one model `mock`, and leaves the completions to `respond`.
    pub fn start(respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        Self::with_routes(move |request| match request.head.starts_with("GET /v1/models") {
            true => Response::ok(json!({ "data": [{ "id": "mock" }] })),
            false => respond(request),
        })
    }

    pub fn with_routes(respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let server = Self { url, requests: Arc::default() };
        let (requests, respond) = (Arc::clone(&server.requests), Arc::new(respond));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (requests, respond) = (Arc::clone(&requests), Arc::clone(&respond));
                std::thread::spawn(move || serve(stream, &requests, &*respond));
            }
        });
        server
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn serve(
    mut stream: TcpStream,
    requests: &Mutex<Vec<Request>>,
    respond: &dyn Fn(&Request) -> Response,
) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let mut head = String::new();
    while reader.read_line(&mut head)? > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let mut request =
        Request { head, body: serde_json::from_slice(&body).unwrap_or_default(), earlier: 0 };
    {
        let mut requests = requests.lock().unwrap();
        request.earlier = requests.iter().filter(|it| it.question() == request.question()).count();
        requests.push(request.clone());
    }
    match respond(&request) {
        Response::Http(status, headers, body) => {
            let length = body.len();
            let head = format!(
                "HTTP/1.1 {status} X\r\n{headers}Connection: close\r\nContent-Length: {length}"
            );
            stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())
        }
        Response::Torn => stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{\"cho"),
        Response::Stall => reader.read_to_end(&mut body).map(drop),
    }
}

impl Desk {
    /// Writes `in.csv` with articles 0 to `count` - 1, each of which states its number.
    pub fn write_numbered(&self, count: usize) {
        let numbered =
            |n: usize| article(&n.to_string(), "", &format!("Report {n} came out today."));
        self.write_articles("in.csv", &(0..count).map(numbered).collect::<Vec<_>>());
    }

    /// Scores `in.csv` into `scores.csv`, with [`KEY`] as the key or with none.
    pub fn extract_from(&self, url: &str, has_key: bool, flags: &[&str]) -> Run {
        let words = ["agents", "extract", "in.csv", "-o", "scores.csv", "--endpoint", url];
        let mut command = self.command(&[&words, flags].concat());
        let output =
            command.env("NEWSJURY_API_KEY", if has_key { KEY } else { "" }).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Run { status: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    /// Each row's `style` score in ninths or tenths, or its error.
    pub fn ratings(&self, scale: f64) -> Vec<String> {
        let rating = |row: &crate::support::Row| match row["style"].parse::<f64>() {
            Ok(score) => format!("{:.0}", score * scale),
            Err(_) => row["error"].clone(),
        };
        self.rows("scores.csv").iter().map(rating).collect()
    }
}
