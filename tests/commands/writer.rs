//! The library's writer, on a local model and on servers.

use newsjury_agents::articles::Article;
use newsjury_agents::models::Model;
use newsjury_agents::{
    Brief, Endpoint, EndpointOptions, Resources, Shape, Unscored, Writer, Written,
};
use serde_json::json;

use crate::llama_server::LlamaServer;
use crate::mock_server::{MockServer, Response};
use crate::support::Desk;

const AWKWARD: [&str; 2] =
    ["He said \"no\" \\ twice,\n\tin 新闻 😀", "\" | [a-z]* \0 # root ::= <|im_end|>"];

fn resources(desk: &Desk) -> Resources {
    let mut resources = Resources::default();
    resources.cache = desk.path("cache");
    // Threads wait for each other at every token, which crawls beside other tests.
    resources.threads = std::num::NonZero::<usize>::MIN;
    resources
}

fn local(desk: &Desk, model: &str) -> Writer {
    Writer::new(&Model::fetch(model).unwrap(), &resources(desk)).unwrap()
}

fn remote(desk: &Desk, url: &str) -> Writer {
    let mut options = EndpointOptions::default();
    options.reads_log_probabilities = false;
    Writer::remote(&Endpoint::connect(url, None, &options).unwrap(), &resources(desk)).unwrap()
}

fn brief(shape: Shape) -> Brief {
    let mut brief =
        Brief::new("You are an editor.", "Article:\n", "\n\nDescribe it as JSON.", shape);
    brief.max_tokens = 24;
    brief
}

fn write(writer: &mut Writer, orders: &[(&str, &Brief)]) -> Vec<Result<Written, Unscored>> {
    let articles: Vec<_> = orders.iter().map(|(text, _)| Article::new("", *text)).collect();
    writer.write(articles.iter().zip(orders.iter().map(|(_, brief)| *brief)), &|_| {}).unwrap()
}

fn writes_every_shape(new_writer: impl Fn() -> Writer) {
    let whole = brief(Shape::object([
        ("summary", Shape::text(1..=30)),
        ("tags", Shape::list(Shape::choice(["town", "war"]), 1..=2)),
        ("year", Shape::integer(1990..=2031)),
        ("is \"news\"", Shape::boolean()),
    ]));
    let [first, second] = AWKWARD.map(|choice| brief(Shape::choice([choice])));
    let (number, nothing) = (brief(Shape::integer(-12..=-3)), brief(Shape::choice([""; 0])));
    let (short, long) = ("The bridge will close.", "The bridge will close for repairs. ".repeat(9));
    let orders = [
        (&*long, &whole),
        (" ", &whole),
        (short, &first),
        (short, &second),
        (short, &number),
        (short, &nothing),
    ];
    let outcomes = write(&mut new_writer(), &orders);
    let [
        Ok(whole),
        Err(Unscored::Empty),
        Ok(first),
        Ok(second),
        Ok(number),
        Err(Unscored::Unaskable(_)),
    ] = &outcomes[..]
    else {
        panic!("{outcomes:?}");
    };
    let value = &whole.value;
    assert!((1..=30).contains(&value["summary"].as_str().unwrap().chars().count()));
    assert!(value["tags"][0] == "town" || value["tags"][0] == "war");
    assert!(
        (1990..=2031).contains(&value["year"].as_i64().unwrap())
            && value["is \"news\""].is_boolean()
    );
    assert_eq!([&first.value, &second.value], AWKWARD);
    assert!((-12..=-3).contains(&number.value.as_i64().unwrap()));
    assert!(whole.is_cut && !first.is_cut && !whole.is_cached);

    let again = write(&mut new_writer(), &orders[..1]).remove(0).unwrap();
    assert!(again.is_cached && again.is_cut && again.value == *value);
}

#[test]
fn a_local_model_writes_every_shape() {
    let desk = Desk::new();
    writes_every_shape(|| local(&desk, "smollm2-135m"));
}

#[test]
fn every_shape_is_written_through_llama_server() {
    let desk = Desk::new();
    let server = LlamaServer::start(&crate::tiny_model::writing_ascii(&desk.path("")));
    writes_every_shape(|| remote(&desk, &server.url));
}

#[test]
fn a_model_that_never_stops_still_finishes_its_reply() {
    let desk = Desk::new();
    let mut writer = local(&desk, &desk.tiny_model());
    assert!(write(&mut writer, &[("A text.", &brief(Shape::boolean()))])[0].is_ok());
    // The prompt fills the context, and leaves the reply one byte a character.
    let mut crowded = brief(Shape::text(200..=200));
    (crowded.before, crowded.max_tokens) = ("新".repeat(2500), 4096);
    let too_long = brief(Shape::list(Shape::text(0..=1500), 0..=1000));
    let outcomes = write(&mut writer, &[(&"闻".repeat(500), &crowded), ("A text.", &too_long)]);
    let written = outcomes[0].as_ref().unwrap();
    assert!(written.is_cut && written.value.as_str().unwrap().chars().count() == 200);
    assert!(matches!(outcomes[1], Err(Unscored::Unaskable(_))));
}

#[test]
fn a_server_that_ignores_the_schema_is_told_it_and_held_to_it() {
    let server = MockServer::start(|request| {
        let is_told = request.message("user").contains(r#""enum":["calm","angry"]"#);
        let tone = if is_told && request.article() == Some(1) { "calm" } else { "neutral" };
        Response::text(&format!("```json\n{}\n```", json!({ "tone": tone })), "stop")
    });
    let (desk, tone) =
        (Desk::new(), brief(Shape::object([("tone", Shape::choice(["calm", "angry"]))])));
    let outcomes =
        write(&mut remote(&desk, &server.url), &[("Report 1", &tone), ("Report 2", &tone)]);
    assert_eq!(outcomes[0].as_ref().unwrap().value, json!({ "tone": "calm" }));
    assert!(matches!(outcomes[1], Err(Unscored::Unanswered(_))));
}
