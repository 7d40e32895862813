//! llama.cpp, and with it all `unsafe` code.

mod backend;
mod batch;
mod capacity;
mod device;
mod grammar;
mod passes;
pub(crate) mod quantize;
mod session;
mod tap;
#[cfg(test)]
mod tests;
mod weights;

pub(crate) use capacity::{Capacity, Task};
pub(crate) use device::{kernels, uses_gpu};
pub(crate) use session::Session;
pub(crate) use weights::{Markup, Weights};
