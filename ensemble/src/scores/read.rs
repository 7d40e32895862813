//! Fills [`Scores`] from files, row by row, and refuses rows that do not belong together.

use std::path::Path;

use newsjury_sources::scores::{Table, heading};
use newsjury_text::{Sketch, first_characters};

use super::layout::{Layout, SKETCH};
use super::shards::Shards;
use super::{ReadSettings, Scores, Texts, parse_number};
use crate::error::{Error, Result, require};
use crate::features::{fault_of_value, is_cue};
use crate::identity::Identity;

const TRAIT_CHARS: usize = 100;
/// Of all texts together. TF-IDF takes a few times their size in memory.
const WORDING_BYTES: usize = 100_000_000;
const EXCERPT_CHARS: usize = 140;

impl Scores {
    /// The newest format of a scores file. Format 2 added `probes.fold`.
    pub const FORMAT: u8 = 2;

    /// Reads one or more scores files as one table. `-` is stdin. Shards must make a whole set,
    /// and their rows are put in the order of the input.
    pub fn read(paths: &[impl AsRef<Path>], settings: &ReadSettings) -> Result<Self> {
        let kept = settings.columns.iter().map(|name| (heading(name), Texts::default()));
        let spelling = settings.labels.clone();
        let mut scores = Self { kept: kept.collect(), spelling, ..Self::default() };
        let (mut seen, mut shards) = (Vec::new(), Shards::default());
        for path in paths.iter().map(AsRef::as_ref) {
            let file = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            require!(!seen.contains(&file), Scores, "{} is given twice", path.display());
            seen.push(file);
            if !shards.skips_empty(path) {
                scores.append(Table::open(path)?, settings, &mut shards)?;
            }
        }
        shards.arrange(&mut scores)?;
        require!(!scores.is_empty(), Scores, "there are no rows of scores under the header");
        Ok(scores)
    }

    fn append(
        &mut self,
        mut table: Table,
        settings: &ReadSettings,
        shards: &mut Shards,
    ) -> Result<()> {
        let layout = Layout::of(&table, settings)?;
        if self.is_empty() {
            self.numbers = layout.numbers.iter().map(|(name, _)| (name.clone(), vec![])).collect();
            let traits = layout.traits.iter().filter(|_| !settings.without_sketches);
            self.traits = traits.map(|&it| (table.header[it].clone(), Texts::default())).collect();
            self.wordings = (!settings.without_sketches).then(Texts::default);
            self.tells_probe_folds = true;
        }
        self.tells_probe_folds &= layout.probe_fold.is_some();
        self.wordings.take_if(|_| layout.text.is_none());
        let find = |(name, _): &(String, _)| table.header.iter().position(|it| it == name);
        let traits: Vec<_> = self.traits.iter().map(find).collect();
        let place = |name: &String| layout.numbers.iter().find(|found| found.0 == *name);
        let places: Vec<_> =
            self.numbers.iter().filter_map(|ours| Some(place(&ours.0)?.1)).collect();
        while table.advance()? {
            self.check_maker(&table, &layout)?;
            shards.add(&table, &layout)?;
            if places.len() != self.numbers.len() || places.len() != layout.numbers.len() {
                let theirs: Vec<_> = layout.numbers.iter().map(|(name, _)| name).collect();
                let ours: Vec<_> = self.numbers.iter().map(|(name, _)| name).collect();
                return Err(Error::Mismatch(format!(
                    "{} has the score columns {theirs:?}, but the files before it have {ours:?}",
                    table.name()
                )));
            }
            self.push(&table, &layout, &places)?;
            for ((_, texts), &place) in self.traits.iter_mut().zip(&traits) {
                texts.push(first_characters(table.text(place), TRAIT_CHARS));
            }
            if !settings.without_sketches {
                self.sketches.push(match layout.sketch {
                    Some(_) => read_sketch(&table, layout.sketch)?,
                    None => Sketch::of(table.text(layout.text)),
                });
            }
        }
        Ok(())
    }

    pub(super) fn push_text(&mut self, title: &str, text: &str) {
        let start = if title.is_empty() { text } else { title };
        self.excerpts.push(first_characters(start, EXCERPT_CHARS));
        let Some(wordings) = &mut self.wordings else { return };
        wordings.push(&format!("{}\n{text}", title.replace('\n', " ")));
        if self.wordings.take_if(|it| it.joined.len() > WORDING_BYTES).is_some() {
            tracing::info!("The texts are over 100 MB, which is too much for the TF-IDF baseline.");
        }
    }

    fn check_maker(&mut self, table: &Table, layout: &Layout) -> Result<()> {
        let format = table.value(layout.format);
        let is_known = (1..=Self::FORMAT).any(|known| parse_number(format) == Some(known.into()));
        if !format.is_empty() && !is_known {
            return Err(table.fault(format!(
                "its format is {format:?}, and this release reads format 1 to {}; update newsjury, \
                 or remove the row if it is a total or a note",
                Self::FORMAT
            )).into());
        }
        let identity = layout.identity.map(|column| table.value(column));
        let labels = table.value(layout.labels);
        if self.is_empty() {
            self.identity = Identity::from_cells(identity);
            self.declared_labels = labels.to_owned();
        }
        let other_labels = (!labels.eq_ignore_ascii_case(&self.declared_labels)).then_some([
            "labels",
            &self.declared_labels,
            labels,
        ]);
        let Some([field, before, here]) =
            self.identity.difference_from_cells(identity).or(other_labels)
        else {
            return Ok(());
        };
        let cause = format!(
            "it has {field} {here:?}, but the rows before it have {before:?}; scores made in \
             different ways cannot be mixed"
        );
        Err(Error::Mismatch(table.fault(cause).to_string()))
    }

    fn push(&mut self, table: &Table, layout: &Layout, places: &[usize]) -> Result<()> {
        let error = table.value(layout.error);
        let from_model = !self.identity.model.is_empty();
        for ((name, values), &place) in self.numbers.iter_mut().zip(places) {
            let cell = table.value(Some(place));
            values.push(if cell.is_empty() || !error.is_empty() {
                f64::NAN
            } else {
                read_score(cell, name, from_model).map_err(|cause| table.fault(cause))?
            });
        }
        match layout.id {
            Some(_) => self.ids.push(table.text(layout.id)),
            None => self.ids.push(&(self.len() + 1).to_string()),
        }
        self.labels.push(table.value(layout.label));
        self.errors.push(error);
        self.languages.push(table.value(layout.language));
        self.text_hashes.push(table.value(layout.text_hash));
        self.probe_folds.push(table.value(layout.probe_fold));
        self.push_text(table.text(layout.title), table.text(layout.text));
        for ((_, texts), &place) in self.kept.iter_mut().zip(&layout.kept) {
            texts.push(table.text(Some(place)));
        }
        Ok(())
    }
}

pub(super) fn read_sketch(table: &Table, column: Option<usize>) -> Result<Sketch> {
    let remedy = "make the file again, or update newsjury";
    let fault = || table.fault(format!("`{SKETCH}` is damaged, or of a newer release; {remedy}"));
    Ok(Sketch::parse(table.value(column)).ok_or_else(fault)?)
}

fn read_score(cell: &str, column: &str, from_model: bool) -> std::result::Result<f64, String> {
    let Some(value) = parse_number(cell) else {
        let remedy = match is_cue(column) || from_model {
            true => "",
            false => {
                "; the columns after `label` are taken for agents' scores, so move any other \
                 column before it"
            }
        };
        return Err(format!(
            "`{column}` is {:?}, which is not a number{remedy}",
            first_characters(cell, 40)
        ));
    };
    fault_of_value(column, value).map_or(Ok(value), Err)
}
