//! Models in this process, through llama.cpp.
//!
//! `reader`, `writer` and `encoder` are the tasks. They turn texts into tokens, and `workers` spread those
//! over sessions. Only `raw` is `unsafe`.

mod bare;
mod batch;
mod capacity;
mod chat;
mod device;
mod encoder;
mod frames;
mod packs;
mod passes;
mod prediction;
mod prepared;
mod quantize;
#[expect(unsafe_code, reason = "it has what llama-cpp-2's safe API lacks")]
mod raw;
mod reader;
mod sampler;
mod session;
#[cfg(test)]
mod tests;
mod weights;
mod workers;
mod writer;

pub use self::bare::BareSpeed;
pub(crate) use self::bare::bare_speeds;
pub use self::device::Gpu;
pub(crate) use self::device::uses_gpu;
pub(crate) use self::encoder::LlamaEncoder;
pub(crate) use self::quantize::{Quantization, quantize};
pub use self::raw::before_giving_up;
pub(crate) use self::reader::LlamaReader;
pub(crate) use self::weights::{Gguf, SECOND_TOKENS_KEY, SEPARATORS_KEY};
pub(crate) use self::writer::LlamaWriter;

type Token = i32;
