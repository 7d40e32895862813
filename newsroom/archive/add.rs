//! Adding fact-checks. Each batch is stored as it is done, so a run that was stopped resumes.

use std::collections::HashSet;
use std::path::Path;

use newsjury_agents::articles::ReadOptions;
use newsjury_agents::{Progress, Resources};

use super::read;
use super::readers::Readers;
use super::store::{Archive, text};
use super::terms::prose;
use crate::newsroom::error::Result;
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
        let records = read::fact_checks(path, options)?;
        let (all, usable) = (records.len(), records.iter().flatten().count());
        let mut seen = HashSet::new();
        let is_last = |it: &FactCheck| seen.insert((it.id.clone(), it.publisher.clone()));
        let mut fact_checks: Vec<_> = records.into_iter().flatten().rev().filter(is_last).collect();
        fact_checks.reverse();
        let (unusable, repeated) = (all - usable, usable - fact_checks.len());
        let origin = read::origin(&path.display().to_string());
        Ok(Self { origin, fact_checks, unusable, repeated })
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
