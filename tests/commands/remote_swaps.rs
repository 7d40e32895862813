//! `--endpoint` on a server that changes the model behind a name, and does not say so.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use newsjury_agents::articles::Article;
use newsjury_agents::{Brief, Endpoint, EndpointOptions, Resources, Shape, Writer};
use serde_json::json;

use crate::llama_server::LlamaServer;
use crate::mock_server::{MockServer, Request, Response};
use crate::support::Desk;

/// Model m rates article n as n + m. All models write the same digit for any other text, and differ
/// there only in their doubt and their wording. No two log-probabilities are quite the same.
fn swappable() -> (MockServer, Arc<AtomicUsize>) {
    let (model, requests) = (Arc::new(AtomicUsize::new(0)), AtomicUsize::new(0));
    let loaded = Arc::clone(&model);
    let server = MockServer::start(move |request| {
        let model = loaded.load(SeqCst);
        let digit = request.article().map_or(5, |article| article + model);
        if request.body["logprobs"] == true {
            let noise = requests.fetch_add(1, SeqCst) as f64 * 1e-4;
            let doubt = json!({ "token": "9", "logprob": noise - 12.0 - model as f64 });
            let top = [json!({ "token": digit.to_string(), "logprob": 0 }), doubt];
            let content = [json!({ "token": digit.to_string(), "top_logprobs": top })];
            let choice = json!({ "message": {}, "logprobs": { "content": content } });
            return Response::ok(json!({ "choices": [choice] }));
        }
        let reply = match request.message("user").contains("{\"sentence\"") {
            true => json!({ "sentence": format!("Then {model} owls moved in.") }),
            false => json!({ "rating": digit, "score": digit as f64 / 10.0 }),
        };
        Response::text(&reply.to_string(), "stop")
    });
    (server, model)
}

#[test]
fn scores_are_those_of_the_model_that_is_there_now() {
    for (readout, scale) in [("answer", 9.0), ("answer-json", 9.0), ("generate", 10.0)] {
        let (desk, (server, model)) = (Desk::new(), swappable());
        desk.write_numbered(3);
        let mut identities = Vec::new();
        for (loaded, cached, ratings) in
            [(0, 0, "012"), (0, 3, "012"), (1, 0, "123"), (0, 3, "012")]
        {
            model.store(loaded, SeqCst);
            let run = desk.extract_from(&server.url, false, &["--readout", readout]).exits(0);
            assert_eq!(desk.ratings(scale).concat(), ratings, "{readout}");
            assert_eq!(run.stderr.contains("(3 from the cache"), cached == 3, "{}", run.stderr);
            identities.push(desk.rows("scores.csv")[0]["model"].clone());
        }
        // What ensembles were trained on: noise in it would make them refuse their own server.
        assert!(identities.iter().all(|identity| *identity == identities[0]));
    }
}

#[test]
fn a_writer_that_outlasts_a_swap_gives_the_new_models_words() {
    let (desk, (server, model)) = (Desk::new(), swappable());
    let (mut resources, mut options) = (Resources::default(), EndpointOptions::default());
    (resources.cache, options.reads_log_probabilities) = (desk.path("cache"), false);
    let endpoint = Endpoint::connect(&server.url, None, &options).unwrap();
    let mut writer = Writer::remote(&endpoint, &resources).unwrap();
    let brief = Brief::new("", "", "", Shape::object([("rating", Shape::integer(0..=9))]));
    for (loaded, is_cached) in [(0, false), (0, true), (1, false)] {
        model.store(loaded, SeqCst);
        let written = writer.write([(&Article::new("", "Report 2"), &brief)], &|_| {});
        let written = written.unwrap().remove(0).unwrap();
        assert_eq!(
            (written.value, written.is_cached),
            (json!({ "rating": 2 + loaded }), is_cached)
        );
    }
}

#[test]
fn a_model_that_will_not_show_itself_is_always_asked() {
    let server = MockServer::start(|request| match request.article() {
        Some(_) => request.answer(),
        None => Response::error(400, "against the content policy"),
    });
    let desk = Desk::new();
    desk.write_numbered(1);
    for _ in 0..2 {
        desk.extract_from(&server.url, false, &["--classic"]).exits(0).says("cannot be told");
        assert_eq!(server.take_requests().iter().filter_map(Request::article).count(), 4);
    }
}

#[test]
fn one_model_is_known_again_through_llama_server() {
    let (desk, server) = (Desk::new(), LlamaServer::start("smollm2-135m"));
    desk.write_numbered(1);
    for readout in ["answer", "answer-json"] {
        for cached in ["(0 from the cache", "(1 from the cache"] {
            let flags = ["--readout", readout, "--timeout", "900"];
            desk.extract_from(&server.url, false, &flags).exits(0).says(cached);
        }
    }
}
