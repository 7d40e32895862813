//! The commands, driven from outside as a user would.

mod audit;
mod conversion;
mod ensemble;
mod inputs;
mod models;
mod support;
mod tiny_model;
