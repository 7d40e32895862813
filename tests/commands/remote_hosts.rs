//! `--endpoint` on imitations of particular servers, each as its source or its users describe it.

use serde_json::{Value, json};

use crate::mock_server::{MockServer, Request, Response};
use crate::samples::article;
use crate::support::Desk;

/// A sound server's answer, as `change` leaves it.
fn answer_with(request: &Request, change: impl FnOnce(&mut Value)) -> Response {
    let Response::Http(_, _, body) = request.answer() else { unreachable!() };
    let mut completion = serde_json::from_str(&body).unwrap();
    change(&mut completion);
    Response::ok(completion)
}

#[test]
fn a_reasoning_model_of_openai_gets_room_to_think() {
    let server = MockServer::start(|request| {
        let refused = ["logprobs", "max_tokens", "temperature", "reasoning_effort"];
        let room = request.body["max_completion_tokens"].as_u64().unwrap_or(0);
        match refused.into_iter().find(|&field| !request.body[field].is_null()) {
            Some("max_tokens") => Response::error(400, "Use 'max_completion_tokens' instead."),
            Some(field) => Response::error(400, &format!("Unsupported value: '{field}'")),
            None if room < 500 || request.article() == Some(2) => Response::error(
                400,
                "Could not finish the message because max_tokens or model output limit was \
                 reached. Please try again with higher max_tokens.",
            ),
            None => answer_with(request, |completion| {
                completion["usage"]["completion_tokens_details"]["reasoning_tokens"] = 448.into();
            }),
        }
    });
    for (readout, scale) in [("answer", 9.0), ("generate", 10.0)] {
        let desk = Desk::new();
        desk.write_numbered(3);
        desk.extract_from(&server.url, false, &["--readout", readout]).exits(1);
        let cut_off = "the model gave no usable answer: the reply was cut off";
        assert_eq!(desk.ratings(scale), ["0", "1", cut_off]);
        let requests = server.take_requests();
        assert_eq!(requests.iter().filter(|it| it.article() == Some(1)).count(), 4);
    }
}

#[test]
fn mistrals_chunks_are_read_without_the_thinking() {
    let server = MockServer::start(|request| match &request.body {
        body if body["logprobs"] == true => Response::error(422, "Extra inputs are not permitted"),
        body if body["top_p"] != 1 => {
            Response::error(400, "top_p must be 1 when using greedy sampling.")
        }
        _ => answer_with(request, |completion| {
            let choice = &mut completion["choices"][0];
            let text = |text: &str| json!({ "type": "text", "text": text });
            let (start, end) = choice["message"]["content"].as_str().unwrap().split_at(3);
            let thinking = json!({ "type": "thinking", "thinking": [text(r#"{"rating": 9}"#)] });
            choice["message"]["content"] = json!([thinking, text(start), text(end)]);
            if request.article() == Some(2) {
                choice["finish_reason"] = "model_length".into();
            }
        }),
    });
    let desk = Desk::new();
    desk.write_numbered(3);
    desk.extract_from(&server.url, false, &[]).exits(1);
    let ratings = desk.ratings(9.0);
    assert!(ratings[..2] == ["0", "1"] && ratings[2].ends_with("cut off"), "{ratings:?}");
}

const CONTEXT: usize = 4096;

/// Its model thinks unless told not to, and its tokens are words. A prompt that does not fit is cut
/// to `cut_to` tokens.
fn ollama(cut_to: usize, lists_context: bool) -> MockServer {
    MockServer::start(move |request| {
        if request.head.starts_with("GET /api/ps") {
            let running =
                json!({ "models": [{ "name": "mock:latest", "context_length": CONTEXT }] });
            return if lists_context { Response::ok(running) } else { Response::error(404, "") };
        }
        answer_with(request, |completion| {
            let words = request.message("user").split_whitespace().count();
            let read = if words < CONTEXT { words } else { cut_to };
            completion["system_fingerprint"] = "fp_ollama".into();
            completion["usage"] = json!({ "prompt_tokens": read, "total_tokens": read + 2 });
            if request.body["reasoning_effort"] != "none" {
                completion["choices"][0]["message"]["reasoning"] = "Let me see.".into();
            }
        })
    })
}

#[test]
fn ollama_is_told_not_to_think() {
    let server = ollama(CONTEXT, true);
    for (readout, scale) in [("answer", 9.0), ("generate", 10.0)] {
        let desk = Desk::new();
        desk.write_numbered(2);
        desk.extract_from(&server.url, false, &["--readout", readout]).exits(0);
        assert_eq!(desk.ratings(scale), ["0", "1"]);
        assert_eq!(desk.rows("scores.csv")[0]["readout"], readout);
        let mut asked = server.take_requests().into_iter().filter(|it| it.article().is_some());
        assert!(asked.all(|it| it.body["reasoning_effort"] == "none"));
    }
}

#[test]
fn a_prompt_that_ollama_has_cut_gives_no_score() {
    let panel = "name = 'long'\nlabels = ['a', 'b']\nmax_tokens = 4096\n\
                 agents = [{ name = 'style', high = 'poor', question = 'How poor?' }]";
    let long = |(n, words): (usize, usize)| {
        let sentences: String = (0..words / 4).map(|it| format!(" So {it} a b.")).collect();
        article(&n.to_string(), "", &format!("Report {n} came out.{sentences}"))
    };
    // The second is whole, though as long as the latest releases leave one that they cut.
    let articles = [0, CONTEXT / 2, 3500, CONTEXT + 100].into_iter().enumerate().map(long);
    let desk = Desk::new();
    desk.write("panel.toml", panel);
    desk.write_articles("in.csv", &articles.collect::<Vec<_>>());
    for (cut_to, lists_context) in
        [(CONTEXT, true), (CONTEXT - 1, true), (CONTEXT / 2 + 2, true), (CONTEXT, false)]
    {
        let server = ollama(cut_to, lists_context);
        desk.extract_from(&server.url, false, &["--panel", "panel.toml"]).exits(1);
        let ratings = desk.ratings(9.0);
        assert_eq!(ratings[..3], ["0", "1", "2"]);
        assert!(ratings[3].ends_with("OLLAMA_CONTEXT_LENGTH"), "{ratings:?}");
    }
}
