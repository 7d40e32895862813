//! What each column of a scores file is.

use newsjury_sources::scores::{Table, heading};

use super::ReadSettings;
use crate::error::{Error, Result, require};
use crate::features::{CUES, is_cue};
use crate::identity::Identity;

pub(super) const SKETCH: &str = "text.sketch";
/// With the identity's columns and the cues, these end the run of agents.
const BOOKKEEPING: [&str; 10] =
    ["language", "cut", "error", "text_hash", SKETCH, "source", "row", "shard", "labels", "format"];
/// Columns that are no agents wherever they stand.
const NOT_AGENTS: [&str; 7] = ["id", "label", "title", "text", "", "index", "level_0"];

/// Positions in the header; `None` where the file lacks the column.
pub(super) struct Layout {
    pub(super) id: Option<usize>,
    pub(super) label: Option<usize>,
    pub(super) error: Option<usize>,
    pub(super) language: Option<usize>,
    pub(super) text_hash: Option<usize>,
    pub(super) sketch: Option<usize>,
    pub(super) text: Option<usize>,
    pub(super) excerpt: Option<usize>,
    pub(super) labels: Option<usize>,
    pub(super) format: Option<usize>,
    pub(super) shard: Option<usize>,
    pub(super) row: Option<usize>,
    pub(super) identity: [Option<usize>; 4],
    /// The agents, then the cues.
    pub(super) numbers: Vec<(String, usize)>,
    /// One for each of the settings' `columns`.
    pub(super) kept: Vec<usize>,
}

impl Layout {
    pub(super) fn of(table: &Table, settings: &ReadSettings) -> Result<Self> {
        let (header, file) = (&table.header, table.name());
        let find = |name: &str| {
            let mut places = (0..header.len()).filter(|&place| same_name(&header[place], name));
            let first = places.next();
            require!(places.next().is_none(), Scores, "{file} has two columns named `{name}`");
            Ok(first)
        };
        let demand = |name: &str| {
            // `agents extract --keep` renames a column whose name it uses itself.
            if header.contains(&format!("kept_{name}")) {
                tracing::warn!("`{name}` in {file} is newsjury's own; yours is `kept_{name}`");
            }
            find(name)?.ok_or_else(|| {
                let columns = header.join(", ");
                Error::Scores(format!("{file} has no column `{name}`; its columns are {columns}"))
            })
        };
        let kept = settings.columns.iter().map(|name| demand(&heading(name)));
        let kept = kept.collect::<Result<Vec<_>>>()?;
        let (id, label) = (find("id")?, find("label")?);

        // Where the label is absent, or has been moved to the end, the agents come first.
        let is_inside = |label: &usize| header[label + 1..].iter().any(|name| name != "id");
        let agents = run_of_agents(header, label.filter(is_inside).unwrap_or(0), &kept);
        let names = match &settings.features {
            Some(features) => features.iter().map(String::as_str).collect(),
            None => [agents, CUES.to_vec()].concat(),
        };
        let mut numbers = Vec::new();
        for name in names {
            numbers.extend(find(name)?.map(|place| (name.to_owned(), place)));
        }
        require!(
            settings.features.is_some() || !numbers.is_empty(),
            Scores,
            "{file} has no agents' scores after `label`, and no cues; `agents extract` turns \
             articles into scores"
        );
        let [model, panel, readout, probes] = Identity::COLUMNS.map(find);
        Ok(Self {
            id,
            label,
            error: find("error")?,
            language: header.iter().rposition(|name| name == "language"),
            text_hash: find("text_hash")?,
            sketch: find(SKETCH)?,
            text: find("text")?,
            excerpt: find("title")?.or(find("text")?),
            labels: find("labels")?,
            format: find("format")?,
            shard: header.iter().rposition(|name| name == "shard"),
            row: header.iter().rposition(|name| name == "row"),
            identity: [model?, panel?, readout?, probes?],
            numbers,
            kept,
        })
    }
}

/// A spreadsheet's user may type a space or a hyphen for an underscore.
fn same_name(heading: &str, name: &str) -> bool {
    heading == name || heading.replace([' ', '-'], "_") == name
}

fn run_of_agents<'a>(header: &'a [String], start: usize, kept: &[usize]) -> Vec<&'a str> {
    let ends_run = |heading: &str| {
        let mut ours = BOOKKEEPING.iter().chain(&Identity::COLUMNS).chain(&CUES);
        is_cue(heading) || ours.any(|name| same_name(heading, name))
    };
    let columns = header.iter().map(String::as_str).enumerate().skip(start);
    columns
        .take_while(|(_, name)| !ends_run(name))
        .filter(|(place, name)| {
            !kept.contains(place) && !NOT_AGENTS.contains(name) && !name.starts_with("unnamed: ")
        })
        .map(|(_, name)| name)
        .collect()
}
