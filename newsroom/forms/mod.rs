//! The tables that results are written as.

pub(crate) mod checkthat;
pub(crate) mod matches;
pub(crate) mod page;
pub(crate) mod scores;
pub(crate) mod submission;
pub(crate) mod verdicts;
