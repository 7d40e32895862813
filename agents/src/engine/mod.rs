//! Engines: what runs a model.

pub(crate) mod llama;
