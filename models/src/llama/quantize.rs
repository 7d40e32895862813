//! llama.cpp's quantiser: one GGUF file in, a smaller one out.

use std::path::Path;

use llama_cpp_sys_2 as sys;

use super::raw;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantization {
    Q4_0,
    Q4KM,
    Q8_0,
    F16,
    F32,
}

impl Quantization {
    pub(crate) const ALL: [Self; 5] = [Self::Q4_0, Self::Q4KM, Self::Q8_0, Self::F16, Self::F32];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Q4_0 => "q4_0",
            Self::Q4KM => "q4_k_m",
            Self::Q8_0 => "q8_0",
            Self::F16 => "f16",
            Self::F32 => "f32",
        }
    }

    fn file_type(self) -> sys::llama_ftype {
        match self {
            Self::Q4_0 => sys::LLAMA_FTYPE_MOSTLY_Q4_0,
            Self::Q4KM => sys::LLAMA_FTYPE_MOSTLY_Q4_K_M,
            Self::Q8_0 => sys::LLAMA_FTYPE_MOSTLY_Q8_0,
            Self::F16 => sys::LLAMA_FTYPE_MOSTLY_F16,
            Self::F32 => sys::LLAMA_FTYPE_ALL_F32,
        }
    }
}

/// The metadata is copied in its order. The error is llama.cpp's own account.
pub(crate) fn quantize(from: &Path, to: &Path, quantization: Quantization) -> Result<(), String> {
    raw::quantize(from, to, quantization.file_type())
}
