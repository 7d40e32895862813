//! A file becomes a queue, by the reader that the commands use.

use std::path::Path;

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use newsjury_agents::articles::{Input, InputFile, ReadOptions};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::AtDesk;
use crate::desk::Desk;
use crate::desk::body::{Incoming, Limit, admit};
use crate::desk::problem::Problem;
use crate::newsroom::printable::printable;
use crate::newsroom::room::parse_share;
use crate::notices::with_notices;

const FILE: Limit = Limit { megabytes: 250, seconds: 600 };
const MOST_ROWS: usize = 100_000;
/// A packed file may hold far more than it weighs.
const MOST_TEXT_MEGABYTES: usize = 1_000;
/// They are fetched while the request waits.
const MOST_LINKS: usize = 200;
const MOST_NAME_BYTES: usize = 240;

/// The file's name, and the commands' flags for reading and judging it.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Upload {
    /// The file's name, which tells its form.
    name: String,
    /// A page or a feed to fetch, in place of the request's body.
    url: Option<String>,
    /// As `--full-text`, for at most 200 links.
    full_text: Option<bool>,
    /// As `--no-header`.
    no_header: Option<bool>,
    /// As `--text-column`.
    text_column: Option<String>,
    /// As `--title-column`.
    title_column: Option<String>,
    /// As `--id-column`.
    id_column: Option<String>,
    /// As `--encoding`.
    encoding: Option<String>,
    /// As `--sheet`.
    sheet: Option<String>,
    /// As `--prior`. The queue keeps it.
    #[param(value_type = Option<f64>)]
    prior: Option<String>,
}

/// The file itself, not a form.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[allow(dead_code, reason = "only its schema is used")]
struct WholeFile(Vec<u8>);

#[derive(Serialize, ToSchema)]
pub(super) struct Added {
    id: i64,
    rows: usize,
    notices: Vec<String>,
}

/// Make a queue of a file.
#[utoipa::path(post, path = "/api/queues", operation_id = "addQueue", params(Upload),
    request_body(content = inline(WholeFile), content_type = "application/octet-stream"),
    responses((status = 201, body = Added)))]
pub(super) async fn add_queue(
    State(desk): AtDesk,
    Query(upload): Query<Upload>,
    body: Incoming,
) -> Result<(StatusCode, Json<Added>), Problem> {
    let turn = admit(&desk.uploads)?;
    let name = printable(upload.name.rsplit(['/', '\\']).next().unwrap_or_default());
    if Path::new(&name).file_name() != Some(name.as_ref()) || name.len() > MOST_NAME_BYTES {
        return Err(Problem::bad_request("give the file's name, such as queue.csv"));
    }
    let file = match &upload.url {
        Some(url) => InputFile::link(url),
        None => {
            // With no name, so that nobody else can open it, and it is gone however the desk ends.
            let mut spool = tokio::fs::File::from_std(tempfile::tempfile()?);
            body.copy_to(&mut spool, FILE).await?;
            InputFile::opened(&name, spool.into_std().await)
        }
    };
    let added = desk.on_disk(move |desk| {
        let _turn = turn;
        import(desk, file, &name, upload)
    });
    Ok((StatusCode::CREATED, Json(added.await?)))
}

fn import(desk: &Desk, file: InputFile, name: &str, upload: Upload) -> Result<Added, Problem> {
    let prior =
        upload.prior.as_deref().map(parse_share).transpose().map_err(Problem::bad_request)?;
    if prior.is_some() && !desk.about.takes_prior {
        return Err(Problem::bad_request("a prior takes a learned ensemble of two labels"));
    }
    let mut options = ReadOptions::default();
    (options.text_column, options.title_column) = (upload.text_column, upload.title_column);
    (options.id_column, options.encoding, options.sheet) =
        (upload.id_column, upload.encoding, upload.sheet);
    options.keep.extend(desk.about.column.clone());
    options.limit = Some(MOST_ROWS + 1);
    options.has_no_header = upload.no_header.unwrap_or_default();
    options.follows_links = upload.full_text.unwrap_or_default();
    (options.max_links, options.allows_private_links) =
        (Some(MOST_LINKS), desk.allows_private_links);
    let (opened, notices) = with_notices(|| Input::open(&[file], &options));
    let input = opened.map_err(Problem::bad_request)?;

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
    let queue =
        desk.store.add_queue(name, prior.or(desk.about.prior), input.kept_columns(), articles)?;
    desk.clerk.rows_changed();
    let notices = notices.lines().map(String::from).collect();
    Ok(Added { id: queue, rows: input.len(), notices })
}
