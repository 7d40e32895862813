//! Adding fact-checks. Each batch is stored as it is done, so a run that was stopped resumes.

use std::collections::HashSet;
use std::path::Path;

use newsjury_agents::articles::{InputFile, ReadOptions};
use newsjury_agents::{Progress, Resources};
use serde_json::Value;

use super::readers::Readers;
use super::store::{Archive, text};
use super::terms::prose;
use super::{claim_review, read};
use crate::newsroom::error::{Result, require};
use crate::newsroom::finding::{FactCheck, Ruling};

const BATCH: usize = 256;

/// The fact-checks of one file or address, read and not yet stored.
pub struct Delivery {
    /// Its name, without any query.
    pub origin: String,
    pub fact_checks: Vec<FactCheck>,
    /// The records that hold no claim in words.
    pub unusable: usize,
    /// The records that a later one with the same id replaces.
    pub repeated: usize,
}

/// What became of a delivery's fact-checks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Added {
    pub new: usize,
    pub updated: usize,
    pub unchanged: usize,
}

impl Delivery {
    /// Takes ClaimReview as JSON, a page that embeds it, or a table with a column `claim`.
    pub fn read(path: &Path, options: &ReadOptions) -> Result<Self> {
        Self::of_file(&path.display().to_string(), &InputFile::new(path, None), options)
    }

    /// A link that someone else gave. It reaches a private address only if the options allow it.
    pub(crate) fn fetch(url: &str, options: &ReadOptions) -> Result<Self> {
        let is_trusted = options.allows_private_links && read::is_link(url);
        let file = if is_trusted { InputFile::new(url, None) } else { InputFile::link(url) };
        Self::of_file(url, &file, options)
    }

    pub(crate) fn of_file(name: &str, file: &InputFile, options: &ReadOptions) -> Result<Self> {
        Ok(Self::of_records(name, read::fact_checks(name, file, options)?))
    }

    /// It has exactly one fact-check.
    pub(crate) fn of_claim_review(origin: &str, review: &Value) -> Result<Self> {
        let record = read::cleaned(claim_review::from_schema(review));
        require!(record.is_some(), Rows, "give the claim in words");
        Ok(Self::of_records(origin, vec![record]))
    }

    fn of_records(name: &str, records: Vec<Option<FactCheck>>) -> Self {
        let (all, usable) = (records.len(), records.iter().flatten().count());
        let mut seen = HashSet::new();
        let is_last = |it: &FactCheck| seen.insert((it.id.clone(), it.publisher.clone()));
        let mut fact_checks: Vec<_> = records.into_iter().flatten().rev().filter(is_last).collect();
        fact_checks.reverse();
        let (unusable, repeated) = (all - usable, usable - fact_checks.len());
        Self { origin: read::origin(name), fact_checks, unusable, repeated }
    }

    /// The number that can be cited, but neither refute nor confirm.
    pub fn unrated(&self) -> usize {
        self.fact_checks.iter().filter(|it| it.ruling == Ruling::Unrated).count()
    }
}

impl Archive {
    /// A fact-check replaces the stored one with its id, unless they name different publishers.
    pub fn add(
        &mut self,
        deliveries: &[Delivery],
        resources: &Resources,
        progress: Progress,
    ) -> Result<Vec<Added>> {
        let mut readers = Readers::new(resources);
        deliveries.iter().map(|delivery| self.add_with(delivery, &mut readers, progress)).collect()
    }

    pub(super) fn add_with(
        &mut self,
        delivery: &Delivery,
        readers: &mut Readers,
        progress: Progress,
    ) -> Result<Added> {
        let model = readers.fingerprint()?;
        self.expect_model(&model)?;
        let mut added = Added::default();
        for batch in delivery.fact_checks.chunks(BATCH) {
            let (mut rows, mut unread) = (Vec::new(), Vec::new());
            for new in batch {
                let old = self.counterpart(new)?;
                *match &old {
                    None => &mut added.new,
                    Some((old, _)) if old == new => &mut added.unchanged,
                    Some(_) => &mut added.updated,
                } += 1;
                match old.filter(|(old, _)| text(old) == text(new)) {
                    Some((old, vector)) => {
                        rows.extend((old != *new).then(|| (new.clone(), vector)));
                        progress(false);
                    }
                    None => unread.push(new.clone()),
                }
            }
            let vectors =
                readers.embed(unread.iter().map(|it| prose(&text(it))).collect(), progress)?;
            rows.extend(unread.into_iter().zip(vectors));
            if !rows.is_empty() {
                self.put(&rows, &delivery.origin, &model)?;
            }
        }
        Ok(added)
    }
}
