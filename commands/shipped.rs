//! The panels, contrast sets, probes and ensembles that ship in the binary.

use anyhow::Result;
use newsjury_ensemble::{Ensemble, Identity};

use crate::scorer::sources::split_identity;

/// Files by the name that scores give as their source.
pub(crate) type Shelf = &'static [(&'static str, &'static str)];

macro_rules! shelf {
    ($folder:literal, $suffix:literal, [$($name:literal),*]) => {
        &[$(($name, include_str!(concat!("../data/", $folder, "/", $name, $suffix)))),*]
    };
}

/// Each name is a panel's, a hyphen, and a model's.
macro_rules! fitted {
    ($file:literal) => {
        shelf!(
            "fitted",
            $file,
            [
                "news-smollm2-360m",
                "news-multilingual",
                "checkworthy-labse",
                "checkworthy-multilingual",
                "topic-multilingual",
                "authorship-smollm2-135m",
                "satire-smollm2-360m",
                "satire-multilingual",
                "strength-smollm2-360m",
                "fallacy-multilingual",
                "argument-smollm2-360m"
            ]
        )
    };
}

pub(crate) const PANELS: Shelf = shelf!(
    "panels",
    ".toml",
    ["news", "checkworthy", "authorship", "topic", "satire", "strength", "fallacy", "argument"]
);
/// By the name of their panel.
pub(crate) const CONTRAST_SETS: Shelf = shelf!("contrast", "-fit.jsonl", ["news", "checkworthy"]);
pub(crate) const PROBES: Shelf = fitted!("/probes.json");
const ENSEMBLES: Shelf = fitted!("/ensemble.json");

/// The model that `newsjury check` uses in every build, since it has probes and an ensemble.
pub(crate) const CHECK_MODEL: &str = "smollm2-360m";
pub(crate) const MANY_LANGUAGES_MODEL: &str = "multilingual";
/// The presets that cannot answer or write.
pub(crate) const ENCODERS: [&str; 2] = ["multilingual", "labse"];

pub(crate) fn find(shelf: Shelf, name: &str) -> Option<&'static str> {
    shelf.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, file)| *file)
}

fn first_ensemble(is_wanted: impl Fn(&Identity) -> bool) -> Result<Option<Ensemble>> {
    let all = ENSEMBLES.iter().map(|(_, json)| Ensemble::from_json(json));
    Ok(all.collect::<Result<Vec<_>, _>>()?.into_iter().find(|it| is_wanted(it.identity())))
}

/// The ensemble for scores of this identity.
pub(crate) fn ensemble(identity: &Identity) -> Result<Option<Ensemble>> {
    first_ensemble(|trained| trained.difference(identity).is_none())
}

/// Whether a built-in panel ships fitted for a model, given as `SOURCE#FINGERPRINT`.
pub(crate) fn is_fitted(panel: &str, model: &str) -> Result<bool> {
    let found = first_ensemble(|trained| {
        split_identity(&trained.panel).0 == panel
            && split_identity(&trained.model).1 == split_identity(model).1
    });
    Ok(found?.is_some())
}
