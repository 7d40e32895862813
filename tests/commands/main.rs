//! The commands, driven from outside as a user would.

mod audit;
mod check;
mod conversion;
mod devices;
mod ensemble;
mod ensemble_files;
mod ensemble_label_free;
mod ensemble_many;
mod ensemble_support;
mod ensemble_two;
mod extract;
mod filter;
mod fit;
mod inputs;
mod llama_server;
mod main_job;
mod mock_server;
mod models;
mod readouts;
mod remote;
mod remote_faults;
mod samples;
mod shards;
mod support;
mod tiny_model;
mod writer;
