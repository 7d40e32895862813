//! The product as a library. There is one way through it: a [`config`] is resolved to a [`plan`], a
//! [`scorer`] gives scores, a [`checker`] adds the verdict, and the [`room`] gives each article to
//! the checker for its language. All else is a view of the [`finding`].

pub mod archive;
pub(crate) mod bench;
pub(crate) mod checker;
pub mod claims;
pub(crate) mod compare;
pub(crate) mod config;
pub(crate) mod database;
pub(crate) mod entailment;
pub(crate) mod error;
pub(crate) mod explain;
pub(crate) mod finding;
pub(crate) mod fitting;
pub(crate) mod forms;
pub(crate) mod label_check;
pub(crate) mod list;
pub(crate) mod named;
pub(crate) mod plan;
pub(crate) mod printable;
pub(crate) mod room;
pub(crate) mod run_folder;
pub(crate) mod scorer;
pub(crate) mod shipped;
pub(crate) mod stance;
pub(crate) mod study;
pub(crate) mod tables;
pub mod triage;
pub(crate) mod wording;
