//! A file becomes a queue, by the reader that the commands use.

use std::path::Path;

use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use newsjury_agents::articles::{Article, Choices, Input, InputFile, ReadOptions};
use newsjury_text::first_characters;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::AtDesk;
use crate::desk::Desk;
use crate::desk::accounts::Role;
use crate::desk::body::{Incoming, Limit, admit};
use crate::desk::caller::Caller;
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
const PREVIEW_ROWS: usize = 5;
const PREVIEW_CHARACTERS: usize = 240;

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
pub(super) struct WholeFile(Vec<u8>);

#[derive(Serialize, ToSchema)]
pub(super) struct Added {
    id: i64,
    rows: usize,
    notices: Vec<String>,
}

/// How a file would be read.
#[derive(Serialize, ToSchema)]
pub(super) struct Preview {
    /// Empty unless it is a workbook.
    sheets: Vec<String>,
    /// Empty unless it is a table.
    columns: Vec<String>,
    sheet: Option<String>,
    text_column: Option<String>,
    title_column: Option<String>,
    id_column: Option<String>,
    /// The start of its first articles.
    rows: Vec<Glimpse>,
    notices: Vec<String>,
    /// Why it cannot be read so.
    #[schema(required)]
    problem: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Glimpse {
    id: String,
    title: String,
    text: String,
}

pub(super) fn file_name(given: &str) -> Result<String, Problem> {
    let name = printable(given.rsplit(['/', '\\']).next().unwrap_or_default());
    match Path::new(&name).file_name() == Some(name.as_ref()) && name.len() <= MOST_NAME_BYTES {
        true => Ok(name),
        false => Err(Problem::bad_request("give the file's name, such as queue.csv")),
    }
}

/// Into a file with no name, so that nobody else can open it, and it is gone however the desk ends.
pub(super) async fn spool(name: &str, body: Incoming) -> Result<InputFile, Problem> {
    let mut spool = tokio::fs::File::from_std(tempfile::tempfile()?);
    body.copy_to(&mut spool, FILE).await?;
    Ok(InputFile::opened(name, spool.into_std().await))
}

/// Gives `work` the file that was sent or linked to.
async fn receive<T: Send + 'static>(
    State(desk): AtDesk,
    caller: &Caller,
    mut upload: Upload,
    body: Incoming,
    work: fn(&Desk, InputFile, &Upload) -> Result<T, Problem>,
) -> Result<Json<T>, Problem> {
    caller.require(Role::Reviewer)?;
    let turn = admit(&desk.uploads)?;
    upload.name = file_name(&upload.name)?;
    let file = match &upload.url {
        Some(url) => InputFile::link(url),
        None => spool(&upload.name, body).await?,
    };
    desk.on_disk(move |desk| {
        let _turn = turn;
        work(desk, file, &upload).map(Json)
    })
    .await
}

/// Make a queue of a file.
#[utoipa::path(post, path = "/api/queues", operation_id = "addQueue", params(Upload),
    request_body(content = inline(WholeFile), content_type = "application/octet-stream"),
    responses((status = 201, body = Added)))]
pub(super) async fn add_queue(
    desk: AtDesk,
    Extension(caller): Extension<Caller>,
    Query(upload): Query<Upload>,
    body: Incoming,
) -> Result<(StatusCode, Json<Added>), Problem> {
    Ok((StatusCode::CREATED, receive(desk, &caller, upload, body, import).await?))
}

/// The first rows of a file as they would be read, and its sheets and columns. Nothing is stored.
#[utoipa::path(post, path = "/api/preview", operation_id = "previewQueue", params(Upload),
    request_body(content = inline(WholeFile), content_type = "application/octet-stream"),
    responses((status = 200, body = Preview)))]
pub(super) async fn preview(
    desk: AtDesk,
    Extension(caller): Extension<Caller>,
    Query(upload): Query<Upload>,
    body: Incoming,
) -> Result<Json<Preview>, Problem> {
    receive(desk, &caller, upload, body, glance).await
}

impl Upload {
    fn options(&self, desk: &Desk, most_rows: usize) -> ReadOptions {
        let mut options = desk.read_options();
        options.text_column.clone_from(&self.text_column);
        options.title_column.clone_from(&self.title_column);
        options.id_column.clone_from(&self.id_column);
        options.encoding.clone_from(&self.encoding);
        options.sheet.clone_from(&self.sheet);
        options.has_no_header = self.no_header.unwrap_or_default();
        options.follows_links = self.full_text.unwrap_or_default();
        (options.limit, options.max_links) = (Some(most_rows), Some(MOST_LINKS));
        options
    }
}

fn glance(desk: &Desk, file: InputFile, upload: &Upload) -> Result<Preview, Problem> {
    let options = upload.options(desk, PREVIEW_ROWS);
    let (opened, notices) = with_notices(|| Input::open(&[file], &options));
    let Choices { sheets, sheet, columns, text_column, title_column, id_column, .. } =
        opened.as_ref().map_or_else(|error| error.choices().clone(), Input::choices);
    let glimpse = |Article { id, title, text, .. }| {
        let [id, title, text] =
            [id, title, text].map(|it| first_characters(&it, PREVIEW_CHARACTERS).into());
        Glimpse { id, title, text }
    };
    Ok(Preview {
        sheets,
        columns,
        sheet,
        text_column,
        title_column,
        id_column,
        rows: opened.iter().flat_map(Input::articles).flatten().map(glimpse).collect(),
        notices: notices.lines().map(String::from).collect(),
        problem: opened.as_ref().err().map(ToString::to_string),
    })
}

fn import(desk: &Desk, file: InputFile, upload: &Upload) -> Result<Added, Problem> {
    let prior =
        upload.prior.as_deref().map(parse_share).transpose().map_err(Problem::bad_request)?;
    if prior.is_some() && !desk.about.takes_prior {
        return Err(Problem::bad_request("a prior takes a learned ensemble of two labels"));
    }
    let options = upload.options(desk, MOST_ROWS + 1);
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
    let queue = desk.store.add_queue(
        &upload.name,
        prior.or(desk.about.prior),
        input.kept_columns(),
        articles,
    )?;
    desk.clerk.rows_changed();
    let notices = notices.lines().map(String::from).collect();
    Ok(Added { id: queue, rows: input.len(), notices })
}
