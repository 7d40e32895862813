//! The rows of a selection, in order, each with its story.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::Result;
use serde::Serialize;
use utoipa::ToSchema;

use super::Store;
use super::board::{Board, Listed};
use super::groups::Group;
use super::rows::Row;
use super::selection::{PAGE_ROWS, Place, Selection};
use crate::newsroom::list::Urgency;

/// A download reads so many rows at a time, and lets other requests in between.
const BATCH_ROWS: usize = 1000;

#[derive(Serialize, ToSchema)]
pub(in crate::desk) struct Page {
    total: usize,
    /// The rows before this page.
    offset: usize,
    rows: Vec<Row>,
    /// For `before`, unless this is the first page.
    #[schema(required)]
    previous: Option<String>,
    /// For `after`, unless this is the last page.
    #[schema(required)]
    next: Option<String>,
}

/// A row that is in the list.
struct Chosen {
    row: i64,
    group: Group,
    place: Place,
}

/// Of exact copies, one that is marked leads, so that a story is not checked twice.
fn leads(row: &Listed, rival: &Listed) -> bool {
    let is_copy = row.digest == rival.digest;
    match (row.label.is_some(), rival.label.is_some()) {
        (own, other) if is_copy && own != other => own,
        _ => Urgency::order(row.urgency(), rival.urgency()).is_gt(),
    }
}

impl Store {
    /// Gives `take` the rows that pass the filters, but for those that need their stories.
    pub(super) fn sift<T>(
        &self,
        selection: &Selection,
        take: impl FnOnce(&Board, Vec<&Listed>) -> T,
    ) -> Result<T> {
        let hits = selection.search.as_deref().map(|it| self.search(it, selection.queue));
        let (hits, sieve) = (hits.transpose()?, selection.sieve(&self.agents));
        let is_hit =
            |row: &&Listed| hits.as_ref().is_none_or(|it| it.binary_search(&row.id).is_ok());
        let board = self.board()?;
        Ok(take(&board, board.live().filter(|row| sieve.passes(row)).filter(is_hit).collect()))
    }

    fn choose(&self, selection: &Selection) -> Result<Vec<Chosen>> {
        let sieve = selection.sieve(&self.agents);
        let mut chosen: Vec<_> = self.sift(selection, |board, mut rows| {
            if selection.stories {
                let mut leaders = HashMap::<i64, &Listed>::with_capacity(rows.len());
                rows.retain(|&row| {
                    match (row.story > 0).then(|| leaders.entry(row.story)) {
                        None => return true,
                        Some(Entry::Occupied(rival)) if !leads(row, rival.get()) => {}
                        Some(entry) => drop(entry.insert_entry(row)),
                    }
                    false
                });
                rows.extend(leaders.into_values());
            }
            let groups = board.groups();
            let chosen = |row: &Listed| {
                let group = groups.get(&row.story).copied().unwrap_or_else(|| Group::of(row));
                let passes = (selection.marked != Some(false) || row.label.is_none())
                    && selection.conflict.is_none_or(|it| it == group.has_conflict);
                passes.then(|| Chosen { row: row.id, group, place: sieve.place(row, group.copies) })
            };
            rows.into_iter().filter_map(chosen).collect()
        })?;
        chosen.sort_unstable_by(|a, b| a.place.order(&b.place));
        Ok(chosen)
    }

    fn read_chosen(&self, chosen: &[Chosen]) -> Result<Vec<Row>> {
        self.read_rows(&Vec::from_iter(chosen.iter().map(|it| (it.row, it.group))))
    }

    pub(in crate::desk) fn page(&self, selection: &Selection) -> Result<Page> {
        let all = self.choose(selection)?;
        let length = usize::from(selection.limit.unwrap_or(PAGE_ROWS));
        let start = match (&selection.after, &selection.before) {
            (Some(after), _) => all.partition_point(|it| it.place.order(after).is_le()),
            (_, Some(before)) => {
                all.partition_point(|it| it.place.order(before).is_lt()).saturating_sub(length)
            }
            _ => 0,
        };
        let offset = start.saturating_add(selection.offset as usize).min(all.len());
        let shown = &all[offset..all.len().min(offset + length)];
        let place = |it: Option<&Chosen>| it.map(|it| it.place.to_string());
        Ok(Page {
            total: all.len(),
            offset,
            rows: self.read_chosen(shown)?,
            previous: place(shown.first().filter(|_| offset > 0)),
            next: place(shown.last().filter(|_| offset + shown.len() < all.len())),
        })
    }

    /// All that pass the filters. `by_story` brings a story's later rows up to its first.
    pub(in crate::desk) fn each_selected(
        &self,
        selection: &Selection,
        by_story: bool,
        mut take: impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        let (mut all, mut places) = (self.choose(selection)?, HashMap::new());
        if by_story {
            for (place, chosen) in all.iter().enumerate() {
                places.entry(chosen.group.first).or_insert(place);
            }
            all.sort_by_cached_key(|chosen| places[&chosen.group.first]);
        }
        for batch in all.chunks(BATCH_ROWS) {
            self.read_chosen(batch)?.into_iter().try_for_each(&mut take)?;
        }
        Ok(())
    }
}
