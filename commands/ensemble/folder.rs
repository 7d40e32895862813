//! The folder that `ensemble train` writes.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use newsjury_agents::fingerprint;
use newsjury_ensemble::{Ensemble, Scores, Training};

use crate::output::{text_cell, write_output};
use crate::shipped;

const SPLIT: &str = "split.csv";
/// What a run writes, and what of an earlier run's must not outlive it. The ensemble is first.
const RESULTS: [&str; 7] = [
    Ensemble::FILE,
    "metrics.json",
    "roc_curve.png",
    "reliability.png",
    "loss_vs_epoch.png",
    "report.html",
    SPLIT,
];

type Document = (&'static str, Vec<u8>);

pub(super) struct Folder<'a>(&'a Path);

impl<'a> Folder<'a> {
    /// Refuses, before any work is done, a folder in which a result would replace an input.
    pub(super) fn claim(path: &'a Path, inputs: &[PathBuf]) -> Result<Self> {
        let is_usable = path != Path::new("-") && (path.is_dir() || !path.exists());
        ensure!(
            is_usable,
            "{} is not a folder; -o names the folder for the results",
            path.display()
        );
        let inputs: Vec<_> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        for result in RESULTS.map(|name| path.join(name)) {
            let is_input = result.canonicalize().is_ok_and(|result| inputs.contains(&result));
            ensure!(!is_input, "{} is also an input; choose another folder", result.display());
            ensure!(!result.is_dir(), "{} is a folder; choose another output", result.display());
        }
        Ok(Self(path))
    }

    /// Writes everything aside first, so a failure leaves an earlier run as it was. The old ensemble
    /// goes first and the new one comes last, so none ever lies beside another run's figures.
    pub(super) fn save(&self, ensemble: &Ensemble, mut documents: Vec<Document>) -> Result<()> {
        let held_a_run = self.0.join(Ensemble::FILE).exists();
        let identity = ensemble.identity();
        // Built-in files are copied too, so that the ensemble outlives a release that changes them.
        for (name, cell, shelf) in [
            ("panel.toml", &identity.panel, shipped::PANELS),
            ("probes.json", &identity.probes, shipped::PROBES),
        ] {
            let Some(bytes) = named_file(cell, shelf) else { continue };
            let copy = self.0.join(name);
            let is_free = held_a_run || fs::read(&copy).map_or(true, |found| found == bytes);
            ensure!(is_free, "{} would be overwritten; choose another folder", copy.display());
            documents.push((name, bytes));
        }
        documents.push((Ensemble::FILE, ensemble.to_json().into_bytes()));

        let cannot_write = || format!("cannot write in {}", self.0.display());
        fs::create_dir_all(self.0).with_context(cannot_write)?;
        let stage = tempfile::tempdir_in(self.0).with_context(cannot_write)?;
        for (name, bytes) in &documents {
            write_output(&stage.path().join(name), &[self.0], |file| Ok(file.write_all(bytes)?))
                .with_context(cannot_write)?;
        }
        let earlier = RESULTS.iter().map(|name| self.0.join(name));
        for file in earlier.filter(|file| held_a_run && file.exists()) {
            fs::remove_file(file).with_context(cannot_write)?;
        }
        for (name, _) in &documents {
            fs::rename(stage.path().join(name), self.0.join(name)).with_context(cannot_write)?;
        }
        let names: Vec<_> = documents.iter().map(|(name, _)| *name).collect();
        tracing::info!("Saved in {}: {}.", self.0.display(), names.join(", "));
        Ok(())
    }
}

/// The contents of the file that a `SOURCE#FINGERPRINT` names, if it is there and unchanged.
fn named_file(cell: &str, shelf: shipped::Shelf) -> Option<Vec<u8>> {
    let (source, expected) = cell.rsplit_once('#')?;
    let path = Path::new(source);
    if !path.is_absolute() {
        let built_in = shipped::find(shelf, source).map(str::as_bytes);
        return built_in.filter(|bytes| fingerprint(bytes) == expected).map(Vec::from);
    }
    let fault = match path.is_file().then(|| fs::read(path)) {
        Some(Ok(bytes)) if fingerprint(&bytes) == expected => return Some(bytes),
        Some(Ok(_)) => "has changed since the scores were made".to_owned(),
        Some(Err(error)) => format!("cannot be read ({error})"),
        None => "is gone".to_owned(),
    };
    tracing::warn!(
        "{source:?} {fault}, so the ensemble's folder gets no copy; `newsjury check` needs the \
         original to use this ensemble"
    );
    None
}

/// Which part of the split each row fell in.
pub(super) fn split_document(training: &Training, scores: &Scores) -> Result<Document> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["id", "part", "text_hash"])?;
    for row in 0..scores.len() {
        let cells = [scores.id(row), training.part(row).unwrap_or_default(), scores.text_hash(row)];
        table.write_record(cells.map(text_cell).iter().map(|cell| cell.as_bytes()))?;
    }
    Ok((SPLIT, table.into_inner()?))
}

/// The hashes of the texts that the ensemble in a folder was fitted on, as far as it still says.
pub(super) fn fitted_texts(folder: &Path) -> HashSet<String> {
    let rows = csv::Reader::from_path(folder.join(SPLIT)).map(csv::Reader::into_deserialize);
    let rows = rows.into_iter().flatten().map_while(|row: csv::Result<[String; 3]>| row.ok());
    let fitted = rows.filter(|[_, part, _]| part == "training" || part == "validation");
    fitted.map(|[_, _, hash]| hash).filter(|hash| !hash.is_empty()).collect()
}
