//! What it takes to run a training again.

use serde_json::{Map, Value, json};

use crate::ensemble::pretty_json;
use crate::identity::Identity;
use crate::learned::TrainSettings;

/// The version of `provenance.json`.
const FORMAT: u64 = 1;

/// What only the program that trains can know. It is kept apart from `metrics.json`, which is the
/// same for the same rows however they were given.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Provenance {
    /// As it would be typed in a shell.
    pub command: String,
    /// Each part of the software, with its version.
    pub versions: Vec<(String, String)>,
    /// Each file that was read, with its fingerprint.
    pub inputs: Vec<(String, String)>,
}

impl Provenance {
    pub(crate) fn json(&self, identity: &Identity, settings: &TrainSettings) -> String {
        let versions: Map<_, _> = self
            .versions
            .iter()
            .map(|(part, it)| (part.clone(), Value::from(it.as_str())))
            .collect();
        let inputs =
            self.inputs.iter().map(|(file, it)| json!({ "file": file, "fingerprint": it }));
        pretty_json(&json!({
            "format": FORMAT,
            "command": self.command,
            "seed": settings.seed,
            "versions": versions,
            "inputs": inputs.collect::<Vec<_>>(),
            "identity": identity,
        }))
    }
}
