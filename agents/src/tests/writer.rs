use serde_json::json;

use super::{Calls, articles, empty_cache, panel};
use crate::models::Scripted;
use crate::{Brief, Shape, Unscored, Writer};

/// Replies with the text that it was shown.
fn echo(calls: &Calls) -> Scripted {
    let calls = calls.clone();
    Scripted::new("echo").cached().with_replies(move |_, text| {
        calls.add();
        json!(text)
    })
}

fn brief(longest: usize) -> Brief {
    Brief::new("", "", "", Shape::text(1..=longest))
}

#[test]
fn each_article_is_held_to_its_own_brief() {
    let (_folder, resources) = empty_cache();
    let mut writer = Writer::new(&echo(&Calls::default()), &resources).unwrap();
    let briefs = [brief(20), brief(3), brief(2000), brief(20)];
    let texts = articles(["A text.", "A text.", "A text.", " "]);
    let found = writer.write(texts.iter().zip(&briefs), &|_| {}).unwrap();
    let [
        Ok(first),
        Err(Unscored::Unanswered(_)),
        Err(Unscored::Unaskable(_)),
        Err(Unscored::Empty),
    ] = &found[..]
    else {
        panic!("{found:?}");
    };
    assert_eq!(first.value, "A text.");
}

#[test]
fn a_writer_that_stops_caching_still_finds_what_is_stored() {
    let ((_folder, resources), calls) = (empty_cache(), Calls::default());
    let (mut writer, brief) = (Writer::new(&echo(&calls), &resources).unwrap(), brief(20));
    let is_cached = |writer: &mut Writer, text| {
        let found = writer.write([(&articles([text])[0], &brief)], &|_| {});
        found.unwrap().remove(0).unwrap().is_cached
    };
    assert!(!is_cached(&mut writer, "Public."));
    writer.stop_caching();
    let found = ["Public.", "Private.", "Private."].map(|text| is_cached(&mut writer, text));
    assert_eq!((found, calls.take()), ([true, false, false], 3));
}

#[test]
fn a_panels_shortcuts_can_be_hidden_from_the_model() {
    let (_folder, resources) = empty_cache();
    let panel = panel(r#"shortcuts = { remove = true, outlets = ["Reuters"] }"#);
    let writer = Writer::new(&echo(&Calls::default()), &resources).unwrap();
    let (texts, brief) = (articles(["OSLO (Reuters) - The vote failed."]), brief(99));
    let found = writer.without_shortcuts(&panel).unwrap().write([(&texts[0], &brief)], &|_| {});
    assert_eq!(found.unwrap().remove(0).unwrap().value, "The vote failed.");
}
