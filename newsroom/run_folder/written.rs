//! Which files in a folder `ensemble train` wrote, and so may replace.

use std::fs;
use std::io;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use newsjury_agents::fingerprint;
use newsjury_ensemble::{Ensemble, Training};
use newsjury_sources::output::{Part, is_input};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{COPIES, METRICS, REPORT};
use crate::newsroom::error::{Error, Result};

pub(super) const LIST: &str = ".written.json";
const FORMAT: u64 = 1;
/// The first release kept no list, and left this where a run was killed.
const UNFINISHED: &str = ".unfinished";

/// The list that a run keeps beside its files.
#[derive(Serialize, Deserialize)]
pub(super) struct Written {
    format: u64,
    /// Names with fingerprints. While one run gives way to the next, a name may have two.
    files: Vec<(String, String)>,
}

impl Written {
    fn new() -> Self {
        Self { format: FORMAT, files: Vec::new() }
    }

    pub(super) fn add(&mut self, name: &str, bytes: &[u8]) {
        self.files.push((name.to_owned(), fingerprint(bytes)));
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.0 == name)
    }

    /// Those of `names` that are in the folder just as a run wrote them.
    pub(super) fn find<'a>(folder: &Path, names: impl Iterator<Item = &'a str>) -> Result<Self> {
        let path = folder.join(LIST);
        let list = path.exists().then(|| {
            let list =
                contents(&path).and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
            list.filter(|list| list.format <= FORMAT).ok_or_else(|| {
                let path = path.display();
                Error::Config(format!(
                    "{path} is damaged, or of a newer release; remove it, or choose another folder"
                ))
            })
        });
        let (list, mut found) = (list.transpose()?, Self::new());
        for name in names {
            let Some(bytes) = contents(&folder.join(name)) else { continue };
            let is_ours = match &list {
                Some(list) => list.files.contains(&(name.to_owned(), fingerprint(&bytes))),
                None => looks_written(folder, name, &bytes),
            };
            if is_ours {
                found.add(name, &bytes);
            }
        }
        Ok(found)
    }

    /// Drops what was listed of this file.
    pub(super) fn forget(&mut self, name: &str) {
        self.files.retain(|file| file.0 != name);
    }

    pub(super) fn save(&self, folder: &Path) -> io::Result<()> {
        let mut part = Part::claim(&folder.join(LIST))?;
        part.fill(serde_json::to_vec(self)?.as_slice())?;
        part.place()
    }
}

/// Of a plain file only: no run writes a link, and a pipe would never end.
fn contents(path: &Path) -> Option<Vec<u8>> {
    path.symlink_metadata().ok().filter(fs::Metadata::is_file).and_then(|_| fs::read(path).ok())
}

/// For a folder with no list, as the first release left it: whether the file has the form that a
/// run gives it, and belongs to the ensemble beside it.
fn looks_written(folder: &Path, name: &str, bytes: &[u8]) -> bool {
    let read = |name| String::from_utf8(contents(&folder.join(name))?).ok();
    let ensemble = read(Ensemble::FILE).and_then(|json| Ensemble::from_json(&json).ok());
    let was_killed = ensemble.is_none() && folder.join(UNFINISHED).exists();
    if let Some(copy) = COPIES.iter().position(|&copy| copy == name) {
        let cells = ensemble.as_ref().map(|it| [&it.identity().panel, &it.identity().probes]);
        let named = cells.and_then(|cells| cells[copy].rsplit_once('#'));
        return named.map_or(was_killed, |(source, expected)| {
            let is_original = is_input(&folder.join(name), &[source]);
            fingerprint(bytes) == expected && !is_original
        });
    }
    let has_results = was_killed || ensemble.as_ref().is_some_and(|it| !it.is_label_free());
    let is_report = |page: &str| {
        page.contains("<title>newsjury: ensemble report</title>") && page.ends_with("</html>\n")
    };
    let text = String::from_utf8_lossy(bytes);
    match name {
        Ensemble::FILE => ensemble.is_some(),
        _ if !has_results => false,
        METRICS => serde_json::from_slice::<Value>(bytes).is_ok_and(|metrics| {
            let is_its_own =
                |it: &Ensemble| metrics["threshold"].as_f64().unwrap_or(0.0) == it.threshold();
            metrics["history"]["validation_loss"].is_array() && ensemble.iter().all(is_its_own)
        }),
        REPORT => is_report(&text),
        Training::SPLIT_FILE => ["id,part,text_hash\n", "id,part,text_hash,text.sketch,scores\n"]
            .iter()
            .any(|header| text.starts_with(header)),
        // A plot, which the report holds too.
        _ => read(REPORT).is_some_and(|page| {
            is_report(&page) && page.contains(&format!("base64,{}\"", STANDARD.encode(bytes)))
        }),
    }
}
