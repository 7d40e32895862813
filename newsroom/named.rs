//! Finds panels, word lists and probes by name or path, and keeps where each came from.

use std::path::{Path, PathBuf};

use newsjury_agents::cues::Cues;
use newsjury_agents::models::Model;
use newsjury_agents::{Marker, Panel, Probes, fingerprint};

use super::error::{Error, Result, require};
use super::shipped;

/// Ends the panel's fingerprint in the identity of answers about whole articles.
pub(crate) const WHOLE: &str = "+whole";

/// For a panel, a word list or probes.
const MAX_MEGABYTES: u64 = 32;

pub(crate) struct Sourced<T> {
    /// A built-in name or an absolute path.
    pub source: String,
    pub value: T,
}

/// The two halves of `SOURCE#FINGERPRINT`.
pub(crate) fn split_identity(identity: &str) -> (&str, &str) {
    identity.rsplit_once('#').unwrap_or((identity, ""))
}

fn read(path: &Path) -> Result<String> {
    newsjury_sources::read_at_most(path, MAX_MEGABYTES)
        .map_err(|error| Error::Read(path.to_owned(), error))
}

pub(super) fn from_file<T>(
    path: &Path,
    parse: impl Fn(&str) -> Result<T, newsjury_agents::Error>,
) -> Result<Sourced<T>> {
    let value = parse(&read(path)?).map_err(|error| Error::Use(path.to_owned(), error))?;
    Ok(Sourced { source: std::path::absolute(path)?.display().to_string(), value })
}

/// One that judges articles.
pub(crate) fn panel(name: &str) -> Result<Sourced<Panel>> {
    let panel = any_panel(name)?;
    require!(
        panel.value.sentences_of().is_none(),
        Config,
        "the panel {name} labels sentences within another panel's reading, and gives no verdict. \
         `check` shows techniques without a flag, and --techniques takes your own from `agents fit`"
    );
    Ok(panel)
}

pub(crate) fn any_panel(name: &str) -> Result<Sourced<Panel>> {
    let source = name.to_lowercase();
    match shipped::panel(&source) {
        Some(text) => Ok(Sourced { source, value: Panel::from_toml(text)? }),
        None if Path::new(name).exists() => from_file(Path::new(name), Panel::from_toml),
        None => {
            let names: Vec<_> = shipped::tasks().iter().map(|task| task.name.as_str()).collect();
            let names = names.join(", ");
            Err(Error::Config(format!("{name} is neither a file nor a built-in panel ({names})")))
        }
    }
}

/// Shipped probes bring their screen, also as a copy in an ensemble's folder.
pub(super) fn probes(name: &str) -> Result<Sourced<Probes>> {
    let mut probes = match shipped::fitted(name) {
        Some(it) => Sourced { source: it.name.clone(), value: Probes::from_json(it.probes())? },
        None => from_file(Path::new(name), Probes::from_json)?,
    };
    let mut screened = shipped::tasks().iter().flat_map(|task| &task.fitted);
    let screen = screened.find_map(|fitted| {
        fitted
            .screen()
            .filter(|_| fingerprint(fitted.probes().as_bytes()) == probes.value.fingerprint())
    });
    if let Some(screen) = screen {
        probes.value = probes.value.screened_by(Probes::from_json(screen)?)?;
    }
    Ok(probes)
}

/// The user's, or else the one that ships if it suits the probes.
pub(super) fn marker(path: Option<&str>, panel: &Panel, probes: &Probes) -> Result<Option<Marker>> {
    if let Some(path) = path {
        return Ok(Some(from_file(Path::new(path), Marker::from_json)?.value));
    }
    // Its file is large, and other panels on the same model have no use for it.
    if !self::panel(shipped::DEFAULT_PANEL)?.value.reads_like(panel) {
        return Ok(None);
    }
    let text = shipped::markers().find(|(model, _)| *model == probes.model_source());
    Ok(text.map(|(_, text)| Marker::from_json(text)).transpose()?.filter(|it| it.suits(probes)))
}

/// The model to fit and read a panel's probes on, where the panel names none. One that ships with
/// probes takes the place of the small one, but not of a GPU's large one.
pub(crate) fn probed_model<'a>(panel: &Panel, usual: &'a str) -> Result<&'a str> {
    for task in shipped::tasks_like(panel)?.into_iter().filter(|_| usual == Model::SMALL) {
        if Panel::from_toml(task.text())?.reads_like(panel) {
            return Ok(&task.fitted[0].model);
        }
    }
    Ok(usual)
}

pub(crate) fn shipped_probes(model: &Model, panel: &Panel) -> Result<Option<Sourced<Probes>>> {
    for task in shipped::tasks_like(panel)? {
        let Some(fitted) = task.fitted_for(model.fingerprint())? else { continue };
        let probes = probes(&fitted.name)?;
        if probes.value.suit(panel) || edition_for(&probes.value, panel)?.is_some() {
            return Ok(Some(probes));
        }
    }
    Ok(None)
}

/// The other edition of a built-in panel, if that is what the probes were fitted for.
pub(crate) fn edition_for(probes: &Probes, panel: &Panel) -> Result<Option<Sourced<Panel>>> {
    if probes.suit(panel) || shipped::task_of(panel).is_none() {
        return Ok(None);
    }
    let editions = shipped::tasks_like(panel)?.into_iter().map(|task| self::panel(&task.name));
    Ok(editions.collect::<Result<Vec<_>>>()?.into_iter().find(|it| probes.suit(&it.value)))
}

fn word_list_path(panel_source: &str, name: &str) -> PathBuf {
    Path::new(panel_source).with_file_name("").join(name)
}

/// The panel's word lists that are not built in.
pub(crate) fn word_list_files(panel: &Panel, panel_source: &str) -> Vec<PathBuf> {
    let own = panel.cue_lists().iter().filter(|name| shipped::word_lists(name).is_none());
    own.map(|name| word_list_path(panel_source, name)).collect()
}

/// With the fingerprint of their word lists, whose paths count from the folder of `panel_source`.
pub(crate) fn cues(panel: &Panel, panel_source: &str) -> Result<(Cues, String)> {
    let text = |name: &String| match shipped::word_lists(name) {
        Some(text) => Ok(text.to_owned()),
        None => read(&word_list_path(panel_source, name)),
    };
    let lists = panel.cue_lists().iter().map(text).collect::<Result<Vec<_>>>()?;
    let cues = Cues::new(&lists.iter().map(String::as_str).collect::<Vec<_>>())?;
    Ok((cues, fingerprint(lists.concat().as_bytes())))
}
