//! What the rows of a story have in common.

use std::collections::HashMap;

use super::board::{Board, Listed};

/// What is known of a story from all of its rows, whatever the filters.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub copies: usize,
    /// When it first appeared, and in which row.
    pub first: (i64, i64),
    /// A row that is marked.
    pub marked: Option<i64>,
    pub has_conflict: bool,
}

impl Group {
    pub(super) fn of(row: &Listed) -> Self {
        let marked = row.label.as_ref().map(|_| row.id);
        Self { copies: 1, first: (row.appeared_at, row.id), marked, has_conflict: false }
    }
}

impl Board {
    /// By story. Rows that wait have none.
    pub(super) fn groups(&self) -> HashMap<i64, Group> {
        let mut groups = HashMap::<i64, Group>::with_capacity(self.rows.len());
        for row in self.live().filter(|row| row.story > 0) {
            let own = Group::of(row);
            let join = |group: &mut Group| {
                group.has_conflict |= own.marked.is_some()
                    && group.marked.is_some_and(|other| self.rows[&other].label != row.label);
                (group.copies, group.first) = (group.copies + 1, group.first.min(own.first));
                group.marked = group.marked.or(own.marked);
            };
            groups.entry(row.story).and_modify(join).or_insert(own);
        }
        groups
    }
}
