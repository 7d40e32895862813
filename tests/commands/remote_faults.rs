//! `--endpoint` on servers that fail: no row is lost, no score is made up, and no key gets out.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::mock_server::{KEY, MockServer, Request, Response};
use crate::support::Desk;

fn throttled(retry_after: &str) -> Response {
    Response::Http(429, format!("Retry-After: {retry_after}\r\n"), String::new())
}

#[test]
fn passing_faults_lose_no_article_and_count_none_twice() {
    let server = MockServer::start(|request| match (request.article(), request.earlier) {
        (Some(0), 0) => throttled("0"),
        (Some(1), 0) => throttled("Thu, 01 Jan 1970 00:00:00 GMT"),
        (Some(2), 0 | 1) => Response::error(500, "overloaded"),
        (Some(3), 0) if request.message("user").contains("sourced") => Response::Stall,
        (Some(4), 0) => Response::Torn,
        (Some(5), 0) => Response::ok("<html>"),
        (Some(6), 0) => Response::tokens(&[], "stop"),
        (Some(7), 0) => Response::tokens(&["<think>", "1"], "length"),
        (Some(7), _) => Response::tokens(&["<think>", "1", "</think>", "7"], "stop"),
        (Some(8), 0) => Response::tokens(&["Sorry"], "stop"),
        _ => request.answer(),
    });
    let desk = Desk::new();
    desk.write_numbered(10);
    desk.extract_from(&server.url, false, &["--timeout", "3", "--concurrency", "10"]).exits(0);
    assert_eq!(desk.ratings(9.0).concat(), "0123456789");
}

#[test]
fn a_lasting_fault_costs_its_own_row_and_a_second_run_asks_only_for_that() {
    let is_mended = Arc::new(AtomicBool::new(false));
    let mended = Arc::clone(&is_mended);
    let server = MockServer::start(move |request| match request.article() {
        _ if mended.load(SeqCst) || request.message("user").contains("sourced") => request.answer(),
        Some(0) => Response::text("", "stop"),
        Some(1) => Response::text(r#"{"score": 0.1"#, "length"),
        Some(2) => Response::text(r#"{"score": 7}"#, "stop"),
        Some(3) => Response::error(400, "against the content policy"),
        Some(4) => Response::error(500, "crashed"),
        Some(5) => Response::ok(" ".repeat(17 << 20)),
        Some(6) => Response::text(r#"<think>{"score": 0.1}</think>{"score": 0.6}"#, "stop"),
        _ => request.answer(),
    });
    let desk = Desk::new();
    desk.write_numbered(8);
    let flags = ["--readout", "generate", "--retries", "1"];
    desk.extract_from(&server.url, false, &flags).exits(1).says("6 of 8 rows have no scores");
    let expected =
        ["is empty", "cut off", "those allowed", "policy", "crashed", "16 MiB", "6", "7"];
    let ratings = desk.ratings(10.0);
    assert!(ratings.iter().zip(expected).all(|(rating, end)| rating.ends_with(end)), "{ratings:?}");

    is_mended.store(true, SeqCst);
    server.take_requests();
    desk.extract_from(&server.url, false, &flags).exits(0).says("2 from the cache");
    assert_eq!(desk.ratings(10.0).concat(), "01234567");
    assert_eq!(server.take_requests().iter().filter_map(Request::article).count(), 6 * 3);
}

#[test]
fn a_server_that_is_of_no_use_stops_the_run_at_once() {
    type Respond = fn(&Request) -> Response;
    let cases: [(Respond, &str); 6] = [
        (|_| Response::error(401, "no"), "Put its key in NEWSJURY_API_KEY"),
        (|_| Response::error(404, "no such route"), "usually ends in /v1"),
        (|_| Response::error(500, "out of memory"), "out of memory"),
        (|_| Response::ok("<html>"), "not the JSON"),
        (|_| throttled("86400"), "a wait of 86400 s"),
        (|_| throttled("Fri, 01 Jan 2100 00:00:00 GMT"), "run this again then"),
    ];
    let desk = Desk::new();
    desk.write_numbered(10);
    let flags = ["--classic", "--retries", "1", "--concurrency", "1"];
    for (respond, message) in cases {
        let server = MockServer::start(respond);
        desk.extract_from(&server.url, false, &flags).exits(2).says(message);
        assert!(server.take_requests().iter().filter_map(Request::article).all(|row| row == 0));
    }
    let frozen = MockServer::with_routes(|_| Response::Stall);
    desk.extract_from(&frozen.url, false, &["--timeout", "1"]).exits(2).says("does not respond");
    // It speaks no TLS, so no connection comes about.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    desk.extract_from(&url, false, &[]).exits(2).says("no connection");
    assert!(!desk.path("scores.csv").exists());
}

#[test]
fn log_probabilities_that_vanish_stop_the_run() {
    let has_changed = AtomicBool::new(false);
    let server = MockServer::start(move |request| {
        match has_changed.fetch_or(request.article() == Some(1), SeqCst) {
            true => Response::text("5", "stop"),
            false => request.answer(),
        }
    });
    let desk = Desk::new();
    desk.write_numbered(3);
    desk.extract_from(&server.url, false, &[]).exits(2).says("--readout answer-json");
}

#[test]
fn an_echoed_secret_reaches_no_message_and_no_file() {
    let server = MockServer::start(|request| match request.article() {
        Some(0) => {
            let cut_short = request.head.replace(&KEY[14..], "…");
            Response::error(400, &format!("{}{cut_short}", request.head))
        }
        Some(1) => Response::text(&request.head, "stop"),
        _ => request.answer(),
    });
    let with_password = server.url.replace("//", "//ann:pass-0123456789@");
    let with_query = format!("{}?key=query-0123456789", server.url);
    for (url, has_key, sent) in [
        (&server.url, true, format!("Bearer {KEY}")),
        (&with_password, false, "Basic YW5uOnBhc3MtMDEyMzQ1Njc4OQ==".into()),
        (&with_query, false, "?key=query-0123456789".into()),
    ] {
        let desk = Desk::new();
        desk.write_numbered(3);
        let run = desk.extract_from(url, has_key, &["--classic"]).exits(1).says("[hidden]");
        assert!(server.take_requests().iter().all(|request| request.head.contains(&sent)));
        let cached = fs::read_dir(desk.path("cache"))
            .unwrap()
            .map(|file| fs::read(file.unwrap().path()).unwrap());
        let cached = String::from_utf8_lossy(&cached.flatten().collect::<Vec<_>>()).into_owned();
        for text in [run.stderr, desk.read("scores.csv"), cached] {
            assert!([&sent[sent.len() - 12..], "sk-test"].iter().all(|part| !text.contains(part)));
        }
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = MockServer::start(Request::answer);
    let location = format!("Location: {}/chat/completions\r\n", elsewhere.url);
    let server = MockServer::start(move |_| Response::Http(307, location.clone(), String::new()));
    let desk = Desk::new();
    desk.write_numbered(1);
    desk.extract_from(&server.url, true, &[]).exits(2).says("Redirects are not followed");
    assert!(elsewhere.take_requests().is_empty());
}
