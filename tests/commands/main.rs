//! The commands, driven from outside as a user would.

mod audit;
mod conversion;
mod ensemble;
mod ensemble_files;
mod ensemble_label_free;
mod ensemble_support;
mod inputs;
mod models;
mod support;
mod tiny_model;
