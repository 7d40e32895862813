//! What each column of a scores file is.

use newsjury_sources::scores::{Table, heading};

use super::ReadSettings;
use crate::error::{Error, Result, require};
use crate::features::{CUES, is_cue};
use crate::identity::Identity;

pub(super) const SKETCH: &str = "text.sketch";
const PROBE_FOLD: &str = "probes.fold";
/// With the identity's columns and the cues, these end the run of agents.
const BOOKKEEPING: [&str; 11] = [
    "language",
    "cut",
    "error",
    "text_hash",
    SKETCH,
    PROBE_FOLD,
    "source",
    "row",
    "shard",
    "labels",
    "format",
];
/// Of those, the ones by which errors are broken down.
const OWN_TRAITS: [&str; 2] = ["language", "source"];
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
    pub(super) title: Option<usize>,
    pub(super) probe_fold: Option<usize>,
    pub(super) labels: Option<usize>,
    pub(super) format: Option<usize>,
    pub(super) shard: Option<usize>,
    pub(super) row: Option<usize>,
    pub(super) identity: [Option<usize>; 4],
    /// The agents, then the cues.
    pub(super) numbers: Vec<(String, usize)>,
    /// One for each of the settings' `columns`.
    pub(super) kept: Vec<usize>,
    /// The columns that say what kind of text a row has.
    pub(super) traits: Vec<usize>,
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
            None => [agents.clone(), CUES.to_vec()].concat(),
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
        let is_trait = |&place: &usize| {
            let name = header[place].as_str();
            let is_count = name.starts_with("technique") || name == "sentences_read";
            let is_score = agents.contains(&name) || numbers.iter().any(|it| it.1 == place);
            OWN_TRAITS.contains(&name) || !(is_ours(name) || is_plain(name) || is_count || is_score)
        };
        let traits = (0..header.len()).filter(is_trait).collect();
        let [model, panel, readout, probes] = Identity::COLUMNS.map(find);
        Ok(Self {
            id,
            label,
            error: find("error")?,
            language: header.iter().rposition(|name| name == "language"),
            text_hash: find("text_hash")?,
            sketch: find(SKETCH)?,
            text: find("text")?,
            title: find("title")?,
            probe_fold: find(PROBE_FOLD)?,
            labels: find("labels")?,
            format: find("format")?,
            shard: header.iter().rposition(|name| name == "shard"),
            row: header.iter().rposition(|name| name == "row"),
            identity: [model?, panel?, readout?, probes?],
            numbers,
            kept,
            traits,
        })
    }
}

/// A spreadsheet's user may type a space or a hyphen for an underscore.
fn same_name(heading: &str, name: &str) -> bool {
    heading == name || heading.replace([' ', '-'], "_") == name
}

fn is_ours(heading: &str) -> bool {
    let mut ours = BOOKKEEPING.iter().chain(&Identity::COLUMNS).chain(&CUES);
    is_cue(heading) || ours.any(|name| same_name(heading, name))
}

fn is_plain(heading: &str) -> bool {
    NOT_AGENTS.contains(&heading) || heading.starts_with("unnamed: ")
}

fn run_of_agents<'a>(header: &'a [String], start: usize, kept: &[usize]) -> Vec<&'a str> {
    let columns = header.iter().map(String::as_str).enumerate().skip(start);
    columns
        .take_while(|(_, name)| !is_ours(name))
        .filter(|(place, name)| !kept.contains(place) && !is_plain(name))
        .map(|(_, name)| name)
        .collect()
}
