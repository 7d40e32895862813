//! A file becomes a queue, by the reader that the commands use.

use std::path::Path;

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use newsjury_agents::articles::{Input, InputFile, ReadOptions};
use serde::Deserialize;
use serde_json::{Value, json};

use super::AtDesk;
use crate::desk::body::{Incoming, Limit, admit};
use crate::desk::{Desk, Problem};
use crate::terminal::{printable, with_notices};

const FILE: Limit = Limit { megabytes: 250, seconds: 600 };
const MOST_ROWS: usize = 100_000;
/// A packed file may hold far more than it weighs.
const MOST_TEXT_MEGABYTES: usize = 1_000;
const MOST_NAME_BYTES: usize = 240;

/// The file's name, and the commands' flags for reading it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Upload {
    name: String,
    text_column: Option<String>,
    title_column: Option<String>,
    id_column: Option<String>,
    encoding: Option<String>,
    sheet: Option<String>,
}

pub(super) async fn add_queue(
    State(desk): AtDesk,
    Query(upload): Query<Upload>,
    body: Incoming,
) -> Result<(StatusCode, Json<Value>), Problem> {
    let turn = admit(&desk.uploads)?;
    let name = printable(upload.name.rsplit(['/', '\\']).next().unwrap_or_default());
    if Path::new(&name).file_name() != Some(name.as_ref()) || name.len() > MOST_NAME_BYTES {
        return Err(Problem::bad_request("give the file's name, such as queue.csv"));
    }
    // Under its own name, which tells its form.
    let folder = tempfile::tempdir()?;
    body.copy_to(&mut tokio::fs::File::create(folder.path().join(&name)).await?, FILE).await?;
    let added = desk.on_disk(move |desk| {
        let _turn = turn;
        import(desk, folder.path(), &name, upload)
    });
    Ok((StatusCode::CREATED, Json(added.await?)))
}

fn import(desk: &Desk, folder: &Path, name: &str, upload: Upload) -> Result<Value, Problem> {
    let mut options = ReadOptions::default();
    (options.text_column, options.title_column) = (upload.text_column, upload.title_column);
    (options.id_column, options.encoding, options.sheet) =
        (upload.id_column, upload.encoding, upload.sheet);
    options.keep.extend(desk.about.column.clone());
    options.limit = Some(MOST_ROWS + 1);
    let file = InputFile::new(folder.join(name), None);
    let (opened, notices) = with_notices(|| Input::open(&[file], &options));
    let without_folder =
        |message: &str| message.replace(&folder.join("").display().to_string(), "");
    let input = opened.map_err(|error| Problem::bad_request(without_folder(&error.to_string())))?;

    let text_bytes: usize =
        input.articles().flatten().map(|it| it.title.len() + it.text.len()).sum();
    if input.len() > MOST_ROWS || text_bytes > MOST_TEXT_MEGABYTES * 1_000_000 {
        return Err(Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!(
                "a queue holds at most {MOST_ROWS} rows and {MOST_TEXT_MEGABYTES} MB of text; split \
                 the file, or use `agents extract`"
            ),
        ));
    }
    let articles = input.articles().map(|article| Ok(article?));
    let queue = desk.store.add_queue(name, input.kept_columns(), articles)?;
    desk.clerk.rows_changed();
    let notices: Vec<_> = notices.lines().map(without_folder).collect();
    Ok(json!({ "id": queue, "rows": input.len(), "notices": notices }))
}
