//! An ensemble's one file, and the checks on it.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::{Ensemble, Origin, Rule, Stored, pretty_json};
use crate::error::{Error, Result, require};
use crate::features::LARGEST_CUE;
use crate::scores::MOST_LABELS;

/// A file has the lowest format that holds it, so that every release that would judge it rightly
/// reads it. Format 1 has two labels, and format 2 more.
pub(super) const FORMAT_WITH_PRIOR: u64 = 3;
const FORMAT: u64 = FORMAT_WITH_PRIOR;
const FILE_MIB: u64 = 256;
/// Weights act on standardised scores, and training gives them sizes near 1.
const LARGEST_WEIGHT: f64 = 1e6;

impl Ensemble {
    /// Reads the ensemble that `ensemble train` saved in a folder.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        let (folder, mut json) = (folder.as_ref(), Vec::new());
        let path = folder.join(Self::FILE);
        let limit = FILE_MIB << 20;
        match File::open(&path).and_then(|file| file.take(limit + 1).read_to_end(&mut json)) {
            Err(error)
                if [ErrorKind::NotFound, ErrorKind::NotADirectory].contains(&error.kind()) =>
            {
                Err(Error::Saved(format!(
                    "{} is not a folder that holds {}; name the one that `ensemble train -o` wrote",
                    folder.display(),
                    Self::FILE
                )))
            }
            Err(error) => Err(Error::Read(path, error)),
            Ok(length) if length as u64 > limit => {
                Err(Error::Saved(format!("{} is over the limit of {FILE_MIB} MiB", path.display())))
            }
            Ok(_) => Self::from_json(&String::from_utf8_lossy(&json))
                .map(|ensemble| Self { origin: Origin::Folder(folder.to_owned()), ..ensemble })
                .map_err(|error| Error::Saved(format!("{}: {error}", path.display()))),
        }
    }

    /// Reads what [`to_json`](Self::to_json) wrote, in this release or an earlier one.
    pub fn from_json(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::Saved(format!("the ensemble is damaged ({cause}); run `ensemble train` again"))
        };
        let json = json.trim_start_matches('\u{feff}');
        let Version { format } = serde_json::from_str(json).map_err(|error| damaged(&error))?;
        require!(
            format <= FORMAT,
            Saved,
            "the ensemble has format {format}, and this release reads up to format {FORMAT}; update newsjury"
        );
        let stored: Stored = serde_json::from_str(json).map_err(|error| damaged(&error))?;
        let (features, labels) = (stored.features.len(), stored.labels.len());
        let fits = match &stored.rule {
            Rule::Network(learned) => learned.is_sound(features, labels),
            Rule::LabelFree(statistics) => labels == 2 && statistics.is_sound(features),
            Rule::HighestZ(rule) => labels > 2 && labels == features && rule.is_sound(features),
        };
        if !fits || labels > MOST_LABELS || features == 0 {
            return Err(damaged(&"its labels, features and numbers do not fit together"));
        }
        if let Some(cause) = absurd_number("rule", &serde_json::json!(stored.rule)) {
            return Err(damaged(&cause));
        }
        Ok(Self { stored, origin: Origin::Unknown })
    }

    /// The contents of the ensemble's file.
    pub fn to_json(&self) -> String {
        pretty_json(&self.stored)
    }
}

/// Names the first number under `value`, whose key is `key`, that no fitting gives.
pub(super) fn absurd_number(key: &str, value: &Value) -> Option<String> {
    let number = match value {
        Value::Object(fields) => return fields.iter().find_map(|(key, it)| absurd_number(key, it)),
        Value::Array(items) => return items.iter().find_map(|item| absurd_number(key, item)),
        other => other.as_f64()?,
    };
    let is_possible = match key {
        "weights" | "biases" | "intercept" | "cut" => number.abs() <= LARGEST_WEIGHT,
        "slope" | "temperature" => (1.0 / LARGEST_WEIGHT..=LARGEST_WEIGHT).contains(&number),
        "deviations" | "deviation" | "spread" => {
            number == 0.0 || (1e-30..=2.0 * LARGEST_CUE).contains(&number)
        }
        "direction" => number.abs() == 1.0,
        "prior" | "positive_share" => number > 0.0 && number < 1.0,
        _ => number.abs() <= LARGEST_CUE,
    };
    (!is_possible).then(|| format!("`{key}` holds {number:?}, which no sound training gives"))
}
