//! llama.cpp, and with it all `unsafe` code.

mod backend;
mod batch;
mod grammar;
pub(crate) mod quantize;
mod session;
mod tap;
mod weights;

pub(crate) use session::{Capacity, MAX_GENERATED_TOKENS, Session};
pub(crate) use weights::{Markup, Weights, kernels, uses_gpu};
