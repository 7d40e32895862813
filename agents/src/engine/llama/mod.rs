//! llama.cpp, and with it all `unsafe` code.

mod backend;
pub(crate) mod quantize;
