//! The commands, driven from outside as a user would.

mod audit;
mod ensemble;
mod inputs;
mod models;
mod support;
