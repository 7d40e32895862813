//! The folder that `ensemble train` and `newsjury study` write.

mod provenance;
mod written;

use std::fs;
use std::path::{Path, PathBuf};

use newsjury_agents::{Probes, fingerprint};
use newsjury_ensemble::{Ensemble, Scores, Training};
use newsjury_sources::output::table::{Cell, Form, Kind, Table};
use newsjury_sources::output::{Part, is_input};

pub(crate) use self::provenance::provenance;
use self::written::{LIST, Written};
use super::error::{Error, Result, require};
use super::named::WHOLE;
use super::shipped;

const METRICS: &str = "metrics.json";
const REPORT: &str = "report.html";
/// What a run writes, and what of an earlier run's must not outlive it. The ensemble is first.
const RESULTS: [&str; 21] = [
    Ensemble::FILE,
    METRICS,
    "roc_curve.png",
    "reliability.png",
    "loss_vs_epoch.png",
    REPORT,
    Training::SPLIT_FILE,
    "provenance.json",
    "roc_curve.svg",
    "reliability.svg",
    "loss_vs_epoch.svg",
    "folds.png",
    "folds.svg",
    "predictions.csv",
    "figures.csv",
    "baselines.csv",
    "folds.csv",
    "confusion.csv",
    "features.csv",
    "errors.csv",
    "mistakes.csv",
];

const COPIES: [&str; 2] = ["panel.toml", "probes.json"];

type Document = (&'static str, Vec<u8>);

/// Every file that a run may have written in a folder.
pub(crate) fn files(folder: &Path) -> Vec<PathBuf> {
    RESULTS.iter().chain(&COPIES).chain(&[LIST]).map(|name| folder.join(name)).collect()
}

/// Those that the ensemble in a folder gives verdicts on: the ones of its rows and of its probes.
/// Empty, for any, unless it has a copy of probes that lists some.
pub(crate) fn languages(folder: &Path, ensemble: &Ensemble) -> Vec<String> {
    let copy = fs::read_to_string(folder.join(COPIES[1])).ok();
    let probes = copy.and_then(|json| Probes::from_json(&json).ok());
    let probes = probes.filter(|it| ensemble.identity().probes.ends_with(it.fingerprint()));
    probes.map_or(Vec::new(), |probes| [probes.languages(), ensemble.languages()].concat())
}

pub(crate) struct Folder<'a> {
    path: &'a Path,
    inputs: &'a [PathBuf],
}

impl<'a> Folder<'a> {
    /// Refuses, before any work is done, a folder in which a result would replace an input.
    pub(crate) fn claim(path: &'a Path, inputs: &'a [PathBuf]) -> Result<Self> {
        let is_usable = path != Path::new("-") && (path.is_dir() || !path.exists());
        require!(
            is_usable,
            Config,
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
            require!(
                !is_input(&file, self.inputs),
                Config,
                "{name} is also an input; choose another folder"
            );
            require!(!file.is_dir(), Config, "{name} is a folder; choose another output");
        }
        Ok(())
    }

    /// Where its copy of the probes lies.
    pub(crate) fn probes(&self) -> Result<PathBuf> {
        Ok(std::path::absolute(self.path.join(COPIES[1]))?)
    }

    /// `scores` are those that it was trained on, and `probes` any that were fitted in the same run.
    pub(crate) fn save_training(
        &self,
        training: &Training,
        scores: &Scores,
        probes: Option<String>,
    ) -> Result<()> {
        let mut documents = training.documents()?;
        for (name, rows) in training.sheets(scores) {
            documents.push((name, csv(rows)?));
        }
        documents.push((Training::SPLIT_FILE, csv(training.split_table(scores)?.map(Vec::from))?));
        documents.extend(probes.map(|json| (COPIES[1], json.into_bytes())));
        self.save(training.ensemble(), documents)
    }

    /// Writes everything aside first, so a failure leaves an earlier run as it was. The old ensemble
    /// goes first and the new one comes last, so none ever lies beside another run's figures.
    /// No file is replaced or removed but those that a run wrote.
    pub(crate) fn save(&self, ensemble: &Ensemble, mut documents: Vec<Document>) -> Result<()> {
        let cannot_write = |error| Error::Write(self.path.into(), error);
        fs::create_dir_all(self.path).map_err(cannot_write)?;
        // Again, since `new/..` names a folder only once `new` is there.
        self.spare_inputs()?;
        // Held to the end, so that two runs take turns.
        let mut last = Part::claim(&self.path.join(Ensemble::FILE)).map_err(cannot_write)?;
        let mut written = Written::find(self.path, RESULTS.into_iter().chain(COPIES))?;
        // An equal file of the user's, such as the original, does as well and stays theirs.
        documents.extend(copies(ensemble, &documents).into_iter().filter(|(name, bytes)| {
            written.has(name) || !fs::read(self.path.join(name)).is_ok_and(|found| found == *bytes)
        }));
        let json = ensemble.to_json().into_bytes();
        let new: Vec<_> = documents
            .iter()
            .map(|(name, bytes)| (*name, bytes))
            .chain([(Ensemble::FILE, &json)])
            .collect();
        let names: Vec<_> = new.iter().map(|(name, _)| *name).collect();
        let is_theirs =
            |name: &&str| !written.has(name) && self.path.join(name).symlink_metadata().is_ok();
        let theirs: Vec<_> = names.iter().copied().filter(is_theirs).collect();
        require!(
            theirs.is_empty(),
            Config,
            "{} in {} would be overwritten, and `ensemble train` did not write that or it has been \
             changed since; move it away, or choose another folder",
            theirs.join(", "),
            self.path.display()
        );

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
            last.fill(json.as_slice())?;
            let earlier: Vec<_> = RESULTS.into_iter().filter(|name| written.has(name)).collect();
            // With both runs on the list, the next knows whatever a kill leaves.
            new.iter().for_each(|(name, bytes)| written.add(name, bytes));
            written.save(self.path)?;
            earlier.iter().try_for_each(|name| fs::remove_file(self.path.join(name)))?;
            parts.into_iter().try_for_each(Part::place)?;
            earlier.iter().chain(&names).for_each(|name| written.forget(name));
            new.iter().for_each(|(name, bytes)| written.add(name, bytes));
            written.save(self.path)
        };
        replace().and_then(|()| last.place()).map_err(cannot_write)?;
        let names = match names.contains(&REPORT) {
            true => format!("{REPORT}, with the ensemble, its tables and its plots"),
            false => names.join(", "),
        };
        tracing::info!("Saved in {}: {names}.", self.path.display());
        Ok(())
    }
}

/// Built-in files are copied too, so that the ensemble outlives a release that changes them.
fn copies(ensemble: &Ensemble, at_hand: &[Document]) -> Vec<Document> {
    let identity = ensemble.identity();
    let named = COPIES.into_iter().zip([&identity.panel, &identity.probes]);
    let wanted = named.filter(|(name, _)| at_hand.iter().all(|document| document.0 != *name));
    wanted.filter_map(|(name, cell)| Some((name, named_file(cell)?))).collect()
}

/// The contents of the file that a `SOURCE#FINGERPRINT` names, if it is there and unchanged.
fn named_file(cell: &str) -> Option<Vec<u8>> {
    let (source, expected) = cell.rsplit_once('#')?;
    let (path, expected) = (Path::new(source), expected.trim_end_matches(WHOLE));
    if !path.is_absolute() {
        return shipped::with_fingerprint(expected).map(Vec::from);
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

/// The first row is the header.
fn csv(mut rows: impl Iterator<Item = Vec<String>>) -> Result<Vec<u8>> {
    let (header, mut bytes) = (rows.next().unwrap_or_default(), Vec::new());
    let columns: Vec<_> = header.iter().map(|name| (name.as_str(), Kind::Text)).collect();
    let mut table = Table::new(Form::Csv, &columns, &mut bytes)?;
    rows.try_for_each(|row| {
        table.row(&row.into_iter().map(|it| Cell::Text(it.into())).collect::<Vec<_>>())
    })?;
    table.finish()?;
    Ok(bytes)
}
