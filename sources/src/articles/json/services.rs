//! Where well-known services keep an article's parts.

use serde_json::value::{RawValue, to_raw_value};

use super::object::Object;

/// A column's usual name, and the fields that fill it where the object has nothing plain there.
const FIELDS: [(&str, &[&str]); 6] = [
    // WordPress, the Guardian, Bluesky, Reddit, snscrape and JSON Feed.
    (
        "text",
        &[
            "content.rendered",
            "fields.bodyText",
            "fields.body",
            "record.text",
            "selftext",
            "rawContent",
            "content_text",
            "content_html",
        ],
    ),
    ("title", &["title.rendered", "headline.main", "webTitle"]),
    ("source_name", &["source.name", "source.title", "publisher.name"]),
    ("screen_name", &["user.screen_name", "user.username", "account.acct", "author.handle"]),
    ("created_at", &["record.createdAt"]),
    ("content", &["reblog.content"]),
];
/// X cuts a long post, and a repost even in its `full_text`.
const WHOLE_POST: [&str; 5] = [
    "retweeted_status.extended_tweet.full_text",
    "retweeted_status.full_text",
    "retweeted_status.text",
    "note_tweet.text",
    "extended_tweet.full_text",
];

/// Gives the object the usual columns. `None` for what is no message, such as a notice of joining.
pub(super) fn tidy(mut object: Object) -> Option<Object> {
    let kind = object.get("type").map(RawValue::get);
    let is_telegram =
        ["from_id", "action", "text_entities", "date"].iter().any(|it| object.get(it).is_some());
    if is_telegram
        && object.get("text").is_some()
        && matches!(kind, Some("\"message\"" | "\"service\""))
    {
        return telegram(object);
    }
    let first = |object: &Object, paths: &[&str]| paths.iter().find_map(|path| object.at(path));
    for (name, paths) in FIELDS {
        let is_free =
            object.get(name).is_none_or(|it| it.get().starts_with('{') || it.get() == "\"\"");
        if is_free && let Some(value) = first(&object, paths) {
            object.set(name, value);
        }
    }
    if let Some(whole) = first(&object, &WHOLE_POST) {
        object.set("full_text", whole);
    }
    Some(object)
}

/// A text with a link or a bold word in it is a list of its pieces.
fn telegram(mut message: Object) -> Option<Object> {
    let text = message.get("text")?;
    let pieces = serde_json::from_str(text.get()).unwrap_or_else(|_| vec![text]);
    let words = |piece: &RawValue| {
        let inner = Object::of(piece).and_then(|piece| piece.at("text"));
        serde_json::from_str::<String>(inner.as_deref().unwrap_or(piece).get()).ok()
    };
    let text: String = pieces.into_iter().filter_map(words).collect();
    if text.trim().is_empty() {
        return None;
    }
    message.set("text", to_raw_value(&text).ok()?);
    // It is that of an attached song.
    message.members.retain(|(key, _)| key != "title");
    Some(message)
}
