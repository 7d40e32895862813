//! The two quick ways to a few dozen candidates: by shared terms, and by the signs of the vectors.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use rusqlite::OptionalExtension;

use super::store::{Archive, COLUMNS, fact_check};
use super::terms::Term;
use super::vector::Vector;
use crate::newsroom::error::Result;
use crate::newsroom::finding::FactCheck;

/// BM25 takes time for each fact-check that has any of the terms, so the commonest are left out.
const MOST_POSTINGS: usize = 10_000;
const MOST_TERMS: usize = 40;
/// In a smaller archive, a term that occurs once counts as much as an ordinary word in a large one.
const LEAST_SIZE: usize = 1000;

/// An archive as it was at one revision.
pub(super) struct Index {
    pub archive: Archive,
    revision: String,
    signs: Vec<(i64, Signs)>,
    /// By stem, the number of fact-checks that have it.
    counts: RefCell<HashMap<String, usize>>,
}

type Signs = [u128; 3];

pub(super) struct Entry {
    pub number: i64,
    pub fact_check: FactCheck,
    pub language: String,
}

fn packed(bytes: &[u8]) -> Signs {
    let mut signs = Signs::default();
    for (word, chunk) in signs.iter_mut().zip(bytes.chunks(16)) {
        let mut padded = [0; 16];
        padded[..chunk.len()].copy_from_slice(chunk);
        *word = u128::from_le_bytes(padded);
    }
    signs
}

impl Index {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let archive = Archive::open(path)?;
        let revision = archive.revision()?;
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, packed(row.get_ref(1)?.as_blob()?)));
        let signs =
            archive.read(|it| it.prepare("SELECT * FROM signs")?.query_map([], read)?.collect())?;
        Ok(Self { archive, revision, signs, counts: RefCell::default() })
    }

    pub(super) fn is_current(&self) -> Result<bool> {
        Ok(self.archive.revision()? == self.revision)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.signs.is_empty()
    }

    pub(super) fn is_small(&self) -> bool {
        self.signs.len() < LEAST_SIZE
    }

    fn count(&self, stem: &str) -> Result<usize> {
        if let Some(&count) = self.counts.borrow().get(stem) {
            return Ok(count);
        }
        let sql = "SELECT doc FROM term_counts WHERE term = ?1";
        let count = self
            .archive
            .read(|it| it.prepare_cached(sql)?.query_row([stem], |row| row.get(0)).optional())?;
        // Only the archive's own stems are kept, or a long run's memory would grow without end.
        self.counts.borrow_mut().extend(count.map(|count| (stem.to_owned(), count)));
        Ok(count.unwrap_or(0))
    }

    /// The inverse document frequency: ln(N / (n + 1)) for a stem that n of N fact-checks have.
    pub(super) fn rarity(&self, stem: &str) -> Result<f64> {
        let size = self.signs.len().max(LEAST_SIZE) as f64;
        Ok((size / (self.count(stem)? + 1) as f64).ln().max(0.0))
    }

    /// The numbers of the best by BM25.
    pub(super) fn by_terms(&self, terms: &[Term], wanted: usize) -> Result<Vec<i64>> {
        let counted = terms.iter().map(|term| Ok((self.count(&term.stem)?, term.stem.as_str())));
        let mut counted = counted.collect::<Result<Vec<_>>>()?;
        counted.sort_unstable();
        counted.dedup();
        let mut postings = 0;
        let known = counted.into_iter().filter(|&(count, _)| count > 0).take(MOST_TERMS);
        let rarest = known.take_while(|(count, _)| {
            postings += count;
            postings <= MOST_POSTINGS.max(*count)
        });
        // A stem has only letters and digits.
        let any = Vec::from_iter(rarest.map(|(_, stem)| format!("\"{stem}\""))).join(" OR ");
        if any.is_empty() {
            return Ok(Vec::new());
        }
        let sql =
            "SELECT rowid FROM terms WHERE terms MATCH ?1 ORDER BY bm25(terms), rowid LIMIT ?2";
        self.archive.read(|it| {
            it.prepare_cached(sql)?.query_map((any, wanted), |row| row.get(0))?.collect()
        })
    }

    /// The numbers of those whose signs differ least.
    pub(super) fn by_signs(&self, vector: &Vector, wanted: usize) -> Vec<i64> {
        let [a, b, c] = packed(&vector.signs());
        let distance = |&(number, [x, y, z]): &(i64, Signs)| {
            ((a ^ x).count_ones() + (b ^ y).count_ones() + (c ^ z).count_ones(), number)
        };
        let mut all: Vec<_> = self.signs.iter().map(distance).collect();
        if wanted < all.len() {
            all.select_nth_unstable(wanted);
        }
        all.into_iter().take(wanted).map(|(_, number)| number).collect()
    }

    /// Like [`entry`](Self::entry), `None` if another run has just removed it.
    pub(super) fn vector(&self, number: i64) -> Result<Option<Vector>> {
        let sql = "SELECT vector FROM fact_checks WHERE number = ?1";
        self.archive
            .read(|it| it.prepare_cached(sql)?.query_row([number], |row| row.get(0)).optional())
    }

    pub(super) fn entry(&self, number: i64) -> Result<Option<Entry>> {
        let sql = format!("SELECT {COLUMNS}, language FROM fact_checks WHERE number = ?1");
        let read = |row: &rusqlite::Row| {
            Ok(Entry { number, fact_check: fact_check(row)?, language: row.get("language")? })
        };
        self.archive.read(|it| it.prepare_cached(&sql)?.query_row([number], read).optional())
    }
}
