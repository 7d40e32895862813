//! `newsjury serve`: one article through the API, and who is let in.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Command;

use serde_json::{Value, json};

use crate::samples::articles;
use crate::serve_document::Document;
use crate::support::Desk;

fn sent([id, title, text, _]: &[String; 4]) -> Value {
    json!({ "id": id, "title": title, "text": text })
}

#[test]
fn the_api_answers_as_the_commands_do() {
    let (desk, mut rows) = (Desk::new(), articles(2));
    rows[1][2].clear();
    desk.write_articles("in.csv", &rows);
    let server = desk.serve(&["--also", "topic,no-such-panel", "--threads", "1"]);
    assert!(desk.read("desk.log").contains("the panel no-such-panel is left out"));
    let printed = |words: &[&str]| {
        desk.run(&[&["newsjury"], words, &["in.csv", "--json"]].concat()).exits(1).findings()
    };
    let answers =
        |path| rows.iter().map(|row| server.post(path, &sent(row)).json(200)).collect::<Vec<_>>();

    let checked = answers("/api/check");
    assert!(checked[0]["evidence"]["style"].is_array() && checked[1]["verdict"].is_null());
    assert_eq!(checked, printed(&["check"]));
    assert_eq!(answers("/api/claims"), printed(&["claims"]));
    let topics: Vec<_> = answers("/api/panels").iter().map(|all| all["topic"].clone()).collect();
    assert_eq!(topics, printed(&["check", "--panel", "topic", "--no-evidence"]));

    let document = Document::of(&server);
    for path in ["/api/check", "/api/claims", "/api/panels"] {
        for row in &rows {
            document.assert_describes("post", path, &server.post(path, &sent(row)));
        }
    }
}

#[test]
fn each_waiting_client_gets_its_own_answer_and_one_more_a_clean_429() {
    let (desk, rows) = (Desk::new(), articles(6));
    let server = desk.serve(&["--check-only", "--max-waiting", "6", "--threads", "1"]);
    // The desk asks for a body once the request has its seat, which it keeps while we hold back.
    let seat = |row| {
        let mut socket = TcpStream::connect(&server.origin["http://".len()..]).unwrap();
        let head = "POST /api/check HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n";
        let length = sent(row).to_string().len();
        write!(socket, "{head}Expect: 100-continue\r\nContent-Length: {length}\r\n\r\n").unwrap();
        let mut asked = [0; 25];
        socket.read_exact(&mut asked).unwrap();
        assert_eq!(&asked, b"HTTP/1.1 100 Continue\r\n\r\n");
        socket
    };
    let mut seated: Vec<_> = rows.iter().map(seat).collect();
    let refused = server.post("/api/check", &sent(&rows[0]));
    assert!(refused.headers.contains_key("retry-after"));
    refused.refuses(429, "try again");

    for (row, socket) in rows.iter().zip(&mut seated) {
        socket.write_all(sent(row).to_string().as_bytes()).unwrap();
    }
    for (row, socket) in rows.iter().zip(seated) {
        let reply = std::io::read_to_string(socket).unwrap();
        let answer: Value = serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap();
        assert_eq!(answer["id"], row[0]);
        assert_eq!(answer, server.post("/api/check", &sent(row)).json(200));
    }
}

#[test]
fn foreign_hosts_and_origins_are_refused() {
    let desk = Desk::new();
    let server = desk.serve(&desk.on_cues());
    assert!(server.origin.starts_with("http://127.0.0.1:"));
    let check = |headers: &[(&str, &str)]| {
        server.send("POST", "/api/check", headers, r#"{"text": "Rain is due."}"#)
    };
    for host in ["news.invalid", "localhost.news.invalid", "192.0.2.1", "a@localhost"] {
        check(&[("host", host)]).refuses(403, "Host");
        server.send("GET", "/", &[("host", host)], ()).refuses(403, "Host");
    }
    for origin in
        ["http://news.invalid", "null", "http://127.0.0.1:1", &format!("{}.invalid", server.origin)]
    {
        check(&[("origin", origin)]).refuses(403, "Origin");
    }
    check(&[("origin", &server.origin)]).json(200);
    check(&[("host", "LOCALHOST:9000"), ("origin", "http://localhost:9000")]).json(200);
    let policy = &server.get("/").headers["content-security-policy"];
    assert!(policy.to_str().unwrap().starts_with("default-src 'self';"));
}

#[test]
fn any_other_address_or_name_needs_a_token() {
    let desk = Desk::new();
    let cues = desk.on_cues();
    for (flags, own) in
        [(["--host", "0.0.0.0"], ""), (["--allow-host", "desk.invalid"], "sixteen-letters-or-more")]
    {
        let server = desk.serve_with_token(&[&cues[..], &flags].concat(), own);
        let token = server.link.split_once("#token=").map_or(own, |(_, token)| token);
        assert!(token.len() >= 16 && server.link.contains(token) == own.is_empty());
        let queues =
            |shown: &str| server.send("GET", "/api/queues", &[("authorization", shown)], ());
        server.get("/api/queues").refuses(401, "token");
        queues(&format!("Bearer {}", &token[1..])).refuses(401, "token");
        queues(&format!("Bearer {token}")).json(200);
        let named = server.send("GET", "/health", &[("host", "desk.invalid")], ());
        assert_eq!(named.status, if own.is_empty() { 403 } else { 200 });
    }
    let weak =
        desk.command(&["newsjury", "serve"]).env("NEWSJURY_TOKEN", "short").output().unwrap();
    assert!(String::from_utf8(weak.stderr).unwrap().contains("16 or more"));
}

#[test]
fn bad_and_oversized_requests_are_told_why() {
    let desk = Desk::new();
    let server = desk.serve(&desk.on_cues());
    let check = |body: &str| server.send("POST", "/api/check", &[], body);
    check(r#"{"title": "Rain"}"#).refuses(400, "missing field `text`");
    for body in
        ["", "Rain is due.", r#"[1, "Rain", "It is due."]"#, r#"{"text": 7}"#, &"[".repeat(10_000)]
    {
        check(body).refuses(400, "as JSON");
    }
    let large = json!({ "text": "word ".repeat(1_000_000) }).to_string();
    check(&large).refuses(413, "1 MB");
    let in_chunks = ureq::SendBody::from_owned_reader(std::io::Cursor::new(large));
    server.send("POST", "/api/check", &[], in_chunks).refuses(413, "1 MB");
    server.post("/api/claims", &json!({ "text": "Rain." })).refuses(503, "--check-only");
    server.get("/api/check").refuses(405, "Not Allowed");
    server.get("/api/nothing").refuses(404, "Not Found");

    // The refusal comes before any of the body.
    let mut socket = TcpStream::connect(&server.origin["http://".len()..]).unwrap();
    let head = "POST /api/queues?name=a.csv HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999000000\r\n\r\n";
    socket.write_all(head.as_bytes()).unwrap();
    assert!(BufReader::new(socket).lines().next().unwrap().unwrap().contains("413"));
}

#[test]
fn a_taken_port_is_named_and_ctrl_c_is_no_error() {
    let desk = Desk::new();
    let mut server = desk.serve(&desk.on_cues());
    let port = server.origin.rsplit(':').next().unwrap();
    desk.run(&["newsjury", "serve", "--port", port]).exits(2).says("another --port");
    server.get("/health").json(200);
    let interrupt = format!("kill -INT {}", server.process.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert_eq!(server.process.wait().unwrap().code(), Some(0));
}
