//! The rows in an object: itself, or those that it wraps, as `{"status": "ok", "articles": [...]}` does.

use serde_json::value::RawValue;

use super::object::{Object, cell};
use super::services::tidy;
use crate::articles::columns::{Role, role_of};
use crate::articles::options::ReadOptions;
use crate::error::{ReadError, Result, listed, quoted};
use crate::header::bare;

/// The keys under which services put their rows, or the fields of one row.
const WRAPPERS: &str = "articles article messages message data items results result response posts post \
    statuses tweets tweet docs documents records rows row entries stories news feed value values \
    hits _source children chats left_chats list edges node attributes payload channel_post";
/// All the keys of a reply that only says how a request went.
const STATUS_KEYS: &str =
    "status statuscode code errorcode message error errors success ok count total totalresults";
const STATUS_WORDS: [&str; 5] = ["ok", "success", "successful", "successfully", "done"];
const MAX_STATUS_BYTES: usize = 30;
const MAX_DEPTH: usize = 8;

/// What was found under one key.
struct Found {
    key: String,
    rows: Vec<Object>,
    has_text: bool,
    has_list: bool,
}

/// `trail` is the keys that lead to the object, each with a dot after it.
pub(super) fn rows(object: Object, trail: &str, options: &ReadOptions) -> Result<Vec<Object>> {
    let found = search(object, trail, options)?;
    if let [only] = found.rows.as_slice()
        && trail.is_empty()
        && !found.has_text
        && options.text_column.is_none()
        && let Some(said) = status(only, options)
    {
        let problem = format!(
            "is a service's reply without a list of articles: {}. Name the field that holds the \
             text, as in --text-column data.body or --text-column message",
            quoted(&said)
        );
        return Err(ReadError::new(problem).of_other_kind());
    }
    Ok(found.rows)
}

/// What an object says, if that is how a request went and no message of its own.
fn status(object: &Object, options: &ReadOptions) -> Option<String> {
    let said = cell(object.get("message").or(object.get("error"))?).ok()?;
    let others = || object.members.iter().filter(|(key, _)| key != "message");
    let is_status = |key: &str| STATUS_KEYS.split(' ').any(|it| it == bare(key));
    let is_all_status = others().next().is_some() && others().all(|(key, _)| is_status(key));
    let is_about_others = said.split(' ').take(6).any(|word| STATUS_WORDS.contains(&&*bare(word)))
        && others().any(|(key, value)| is_wrapper(key) || is_list_of_objects(value))
        && !others().any(|(key, _)| role_of(key, options) == Some(Role::Id));
    (is_all_status || is_about_others).then_some(said)
}

pub(super) fn is_wrapper(key: &str) -> bool {
    WRAPPERS.split(' ').any(|it| it.eq_ignore_ascii_case(key))
}

/// Whether this key makes its object an article. A `message` may be only a status.
pub(super) fn is_own_text(key: &str, options: &ReadOptions) -> bool {
    match &options.text_column {
        Some(chosen) => key == chosen || bare(key) == bare(chosen),
        None => key == "text" || (key != "message" && role_of(key, options) == Some(Role::Text)),
    }
}

/// The rows with a text under one key of an object that is too large to hold.
pub(super) fn under(
    key: &str,
    value: &RawValue,
    trail: &str,
    options: &ReadOptions,
) -> Result<Vec<Object>> {
    let found = search_under(key, value, trail, options)?;
    Ok(if found.has_text { found.rows } else { Vec::new() })
}

fn search(mut object: Object, trail: &str, options: &ReadOptions) -> Result<Found> {
    let found = |rows, has_text, has_list| Found { key: String::new(), rows, has_text, has_list };
    add_named_fields(&mut object, trail, options);
    let Some(mut object) = tidy(object) else { return Ok(found(Vec::new(), true, false)) };
    let is_text = |(key, value): &(String, Box<RawValue>)| {
        !value.get().starts_with('{') && !is_list_of_objects(value) && is_own_text(key, options)
    };
    let has_role = |roles: &[Role]| {
        object
            .members
            .iter()
            .any(|(key, _)| role_of(key, options).is_some_and(|it| roles.contains(&it)))
    };
    // A row that lacks its text is not to be replaced by its comments.
    let may_be_row = has_role(&[Role::Id, Role::Title, Role::Label]);
    let own =
        object.members.iter().filter(|it| is_text(it)).map(|(_, text)| text.get().len()).max();
    // Beside a list of articles, a word or two are the query or the status.
    let has_rows =
        || object.members.iter().any(|(key, it)| is_wrapper(key) && is_list_of_objects(it));
    let is_article = own.is_some_and(|bytes| bytes > MAX_STATUS_BYTES || may_be_row || !has_rows());
    if is_article || trail.matches('.').count() > MAX_DEPTH {
        return Ok(found(vec![object], is_article, false));
    }
    let search_where = |is_wanted: &dyn Fn(&str, &RawValue) -> bool| {
        let wanted = object.members.iter().filter(|(key, value)| is_wanted(key, value));
        wanted
            .map(|(key, value)| search_under(key, value, trail, options))
            .collect::<Result<Vec<_>>>()
    };
    let named =
        options.text_column.as_deref().and_then(|it| it.strip_prefix(trail)?.split_once('.'));
    let mut inner = match named.filter(|(key, _)| object.get(key).is_some()) {
        Some((named, _)) => search_where(&|key, _| key == named)?,
        None => search_where(&|key, _| is_wrapper(key))?,
    };
    if !may_be_row && !inner.iter().any(|it| it.has_text) {
        let mut others = search_where(&|key, value| !is_wrapper(key) && is_list_of_objects(value))?;
        others.retain(|it| it.has_text);
        if let [first, _, ..] = others.as_slice() {
            return Err(ReadError::new(format!(
                "the articles could be in any of {}; choose one, as in --text-column {}",
                listed(others.iter().map(|it| &it.key)),
                quoted(&format!("{trail}{}.text", first.key))
            )));
        }
        inner.extend(others);
    }
    let has_text = inner.iter().any(|it| it.has_text);
    if own.is_some() && !has_text {
        return Ok(found(vec![object], true, false));
    }
    inner.retain(|it| {
        it.has_text || (!has_text && it.has_list && (!may_be_row || it.key == "messages"))
    });
    let has_list = inner.iter().any(|it| it.has_list);
    if inner.is_empty() {
        let has_message = options.text_column.is_none() && object.get("message").is_some();
        return Ok(found(vec![object], has_message && !trail.is_empty(), false));
    }
    object.members.retain(|(key, _)| key != "message" && inner.iter().all(|it| it.key != *key));
    let mut rows: Vec<_> = inner.into_iter().flat_map(|it| it.rows).collect();
    // An envelope may hold the id or the label of the one row in it.
    if let ([row], false) = (rows.as_mut_slice(), has_list) {
        object.members.retain(|(key, _)| row.get(key).is_none());
        row.members.append(&mut object.members);
    }
    Ok(found(rows, has_text, has_list))
}

fn search_under(key: &str, value: &RawValue, trail: &str, options: &ReadOptions) -> Result<Found> {
    let trail = format!("{trail}{key}.");
    let is_empty_list = value.get().strip_prefix('[').is_some_and(|it| it.trim_start() == "]");
    let has_list = is_empty_list || is_list_of_objects(value);
    let mut all = Found { key: key.to_owned(), rows: Vec::new(), has_text: false, has_list };
    let items = match has_list {
        true => serde_json::from_str(value.get()).map_err(ReadError::new)?,
        false => vec![value],
    };
    for item in items.into_iter().filter(|item| item.get().starts_with('{')) {
        let object = match Object::parse(item.get()) {
            Err(_) if !has_list => continue,
            parsed => parsed.map_err(ReadError::new)?,
        };
        let found = search(object, &trail, options)?;
        all.rows.extend(found.rows);
        all.has_text |= found.has_text;
        all.has_list |= found.has_list;
    }
    Ok(all)
}

fn is_list_of_objects(value: &RawValue) -> bool {
    value.get().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'))
}

/// Makes a column of each nested field that a flag names, from the row or from the file's top.
fn add_named_fields(object: &mut Object, trail: &str, options: &ReadOptions) {
    let ReadOptions { id_column, title_column, text_column, label_column, keep, .. } = options;
    let names = [id_column, title_column, text_column, label_column].into_iter().flatten();
    for name in names.chain(keep).filter(|name| name.contains('.')) {
        if let Some(value) = object.at(name).or_else(|| object.at(name.strip_prefix(trail)?)) {
            object.set(name, value);
        }
    }
}
