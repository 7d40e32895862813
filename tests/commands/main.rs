//! The commands, driven from outside as a user would.

mod audit;
mod check;
mod claims;
mod completions;
mod conversion;
mod devices;
mod ensemble;
mod ensemble_files;
mod ensemble_label_free;
mod ensemble_many;
mod ensemble_support;
mod ensemble_two;
mod extract;
#[cfg(target_os = "linux")]
mod faults;
mod filter;
mod fit;
mod formats;
mod inputs;
mod llama_server;
mod main_job;
mod mock_server;
mod models;
mod panels;
mod readouts;
mod remote;
mod remote_faults;
mod samples;
mod shards;
mod support;
mod tiny_model;
mod triage;
mod writer;
