//! The panels, contrast sets, probes and ensembles that ship in the binary.

/// Files by the name that scores give as their source.
pub(crate) type Shelf = &'static [(&'static str, &'static str)];

pub(crate) const PANELS: Shelf = &[("news", include_str!("../data/panels/news.toml"))];

/// By the name of their panel.
pub(crate) const CONTRAST_SETS: Shelf =
    &[("news", include_str!("../data/contrast/news-fit.jsonl"))];

pub(crate) const PROBES: Shelf = &[
    ("news-smollm2-360m", include_str!("../data/fitted/news-smollm2-360m/probes.json")),
    ("news-multilingual", include_str!("../data/fitted/news-multilingual/probes.json")),
];

pub(crate) const ENSEMBLES: [&str; 2] = [
    include_str!("../data/fitted/news-smollm2-360m/ensemble.json"),
    include_str!("../data/fitted/news-multilingual/ensemble.json"),
];

/// The model that `newsjury check` uses in every build, since it has probes and an ensemble.
pub(crate) const CHECK_MODEL: &str = "smollm2-360m";

pub(crate) fn find(shelf: Shelf, name: &str) -> Option<&'static str> {
    shelf.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, file)| *file)
}
