//! Finds panels, word lists and probes by name or path, and keeps where each came from.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use newsjury_agents::cues::Cues;
use newsjury_agents::models::Model;
use newsjury_agents::{Panel, Probes, fingerprint};

use crate::{shipped, word_lists};

pub(crate) const DEFAULT_PANEL: &str = "news";

pub(crate) struct Sourced<T> {
    /// A built-in name or an absolute path.
    pub source: String,
    pub value: T,
}

/// The two halves of `SOURCE#FINGERPRINT`.
pub(crate) fn split_identity(identity: &str) -> (&str, &str) {
    identity.rsplit_once('#').unwrap_or((identity, ""))
}

fn from_file<T>(
    path: &Path,
    parse: fn(&str) -> Result<T, newsjury_agents::Error>,
) -> Result<Sourced<T>> {
    let text =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let value = parse(&text).with_context(|| format!("cannot use {}", path.display()))?;
    Ok(Sourced { source: std::path::absolute(path)?.display().to_string(), value })
}

pub(crate) fn panel(name: &str) -> Result<Sourced<Panel>> {
    match shipped::find(shipped::PANELS, name) {
        Some(text) => Ok(Sourced { source: name.to_lowercase(), value: Panel::from_toml(text)? }),
        None if Path::new(name).exists() => from_file(Path::new(name), Panel::from_toml),
        None => {
            let names: Vec<_> = shipped::PANELS.iter().map(|(name, _)| *name).collect();
            bail!("{name} is neither a file nor a built-in panel ({})", names.join(", "))
        }
    }
}

pub(super) fn probes(name: &str) -> Result<Sourced<Probes>> {
    match shipped::find(shipped::PROBES, name) {
        Some(text) => Ok(Sourced { source: name.to_lowercase(), value: Probes::from_json(text)? }),
        None => from_file(Path::new(name), Probes::from_json),
    }
}

pub(crate) fn shipped_probes(model: &Model, panel: &Panel) -> Result<Option<Sourced<Probes>>> {
    for (name, _) in shipped::PROBES {
        // Panels are quicker to parse than probes.
        let own = self::panel(name.split('-').next().unwrap_or_default())?.value;
        if own.agent_names() != panel.agent_names() {
            continue;
        }
        let probes = probes(name)?;
        if probes.value.check(model, panel).is_ok() {
            return Ok(Some(probes));
        }
    }
    Ok(None)
}

fn word_list_path(panel_source: &str, name: &str) -> PathBuf {
    Path::new(panel_source).with_file_name("").join(name)
}

/// The panel's word lists that are not built in.
pub(crate) fn word_list_files(panel: &Panel, panel_source: &str) -> Vec<PathBuf> {
    let own = panel.cue_lists().iter().filter(|name| word_lists::built_in(name).is_none());
    own.map(|name| word_list_path(panel_source, name)).collect()
}

/// With the fingerprint of their word lists, whose paths count from the folder of `panel_source`.
pub(crate) fn cues(panel: &Panel, panel_source: &str) -> Result<(Cues, String)> {
    let read = |name: &String| match word_lists::built_in(name) {
        Some(text) => Ok(text.to_owned()),
        None => {
            let path = word_list_path(panel_source, name);
            fs::read_to_string(&path)
                .with_context(|| format!("cannot read the word list {}", path.display()))
        }
    };
    let lists = panel.cue_lists().iter().map(read).collect::<Result<Vec<_>>>()?;
    let cues = Cues::new(&lists.iter().map(String::as_str).collect::<Vec<_>>())?;
    Ok((cues, fingerprint(lists.concat().as_bytes())))
}
