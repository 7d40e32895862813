//! The folder that `ensemble train` writes.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use newsjury_agents::fingerprint;
use newsjury_ensemble::{Ensemble, Scores, Training};

use crate::output::{Part, is_input, text_cell};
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

const COPIES: [&str; 2] = ["panel.toml", "probes.json"];
/// Is there while a run's files take their places, and tells the next run that they are ours.
const UNFINISHED: &str = ".unfinished";

type Document = (&'static str, Vec<u8>);

/// Every file that a run may have written in a folder.
pub(crate) fn files(folder: &Path) -> Vec<PathBuf> {
    RESULTS.iter().chain(&COPIES).map(|name| folder.join(name)).collect()
}

pub(super) struct Folder<'a> {
    path: &'a Path,
    inputs: &'a [PathBuf],
}

impl<'a> Folder<'a> {
    /// Refuses, before any work is done, a folder in which a result would replace an input.
    pub(super) fn claim(path: &'a Path, inputs: &'a [PathBuf]) -> Result<Self> {
        let is_usable = path != Path::new("-") && (path.is_dir() || !path.exists());
        ensure!(
            is_usable,
            "{} is not a folder; -o names the folder for the results",
            path.display()
        );
        let folder = Self { path, inputs };
        folder.spare_inputs()?;
        Ok(folder)
    }

    fn spare_inputs(&self) -> Result<()> {
        for file in files(self.path) {
            let name = file.display();
            ensure!(
                !is_input(&file, self.inputs),
                "{name} is also an input; choose another folder"
            );
            ensure!(!file.is_dir(), "{name} is a folder; choose another output");
        }
        Ok(())
    }

    /// Writes everything aside first, so a failure leaves an earlier run as it was. The old ensemble
    /// goes first and the new one comes last, so none ever lies beside another run's figures.
    pub(super) fn save(&self, ensemble: &Ensemble, mut documents: Vec<Document>) -> Result<()> {
        let cannot_write = || format!("cannot write in {}", self.path.display());
        fs::create_dir_all(self.path).with_context(cannot_write)?;
        // Again, since `new/..` names a folder only once `new` is there.
        self.spare_inputs()?;
        // Held to the end, so that two runs take turns.
        let mut last = Part::claim(&self.path.join(Ensemble::FILE)).with_context(cannot_write)?;
        let unfinished = self.path.join(UNFINISHED);
        let held_a_run = self.path.join(Ensemble::FILE).exists() || unfinished.exists();
        documents.extend(self.copies(ensemble, held_a_run)?);

        let mut replace = || {
            let mut parts = Vec::new();
            // A killed run may have left parts of files that this one does not write.
            for name in RESULTS[1..].iter().chain(&COPIES) {
                Part::claim(&self.path.join(name))?;
            }
            for (name, bytes) in &documents {
                let mut part = Part::claim(&self.path.join(name))?;
                part.fill(bytes.as_slice())?;
                parts.push(part);
            }
            last.fill(ensemble.to_json().as_bytes())?;
            fs::write(&unfinished, "")?;
            let earlier = RESULTS.iter().map(|name| self.path.join(name));
            earlier.filter(|file| held_a_run && file.exists()).try_for_each(fs::remove_file)?;
            parts.into_iter().try_for_each(Part::place)
        };
        replace().and_then(|()| last.place()).with_context(cannot_write)?;
        // Another run may have had its turn, and removed it.
        let _ = fs::remove_file(unfinished);
        let names: Vec<_> =
            documents.iter().map(|(name, _)| *name).chain([Ensemble::FILE]).collect();
        tracing::info!("Saved in {}: {}.", self.path.display(), names.join(", "));
        Ok(())
    }

    /// Built-in files are copied too, so that the ensemble outlives a release that changes them.
    fn copies(&self, ensemble: &Ensemble, held_a_run: bool) -> Result<Vec<Document>> {
        let (identity, mut copies) = (ensemble.identity(), Vec::new());
        let sources = [(&identity.panel, shipped::PANELS), (&identity.probes, shipped::PROBES)];
        for (name, (cell, shelf)) in COPIES.into_iter().zip(sources) {
            let Some(bytes) = named_file(cell, shelf) else { continue };
            let copy = self.path.join(name);
            let is_free = held_a_run || fs::read(&copy).map_or(true, |found| found == bytes);
            ensure!(is_free, "{} would be overwritten; choose another folder", copy.display());
            copies.push((name, bytes));
        }
        Ok(copies)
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
