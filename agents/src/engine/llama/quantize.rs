//! llama.cpp's quantiser: one GGUF file in, a smaller one out.

use std::ffi::CString;
use std::path::Path;

use llama_cpp_sys_2 as sys;

use super::backend;

/// Rows are quantised in slabs of this size, so memory does not grow with the largest tensor.
const SLAB_BYTES: usize = 64 << 20;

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
    let c_path = |path: &Path| {
        CString::new(path.as_os_str().as_encoded_bytes()).map_err(|error| error.to_string())
    };
    let (from, to) = (c_path(from)?, c_path(to)?);
    backend::init();
    // SAFETY: the paths and the parameters outlive the call, which catches its own exceptions.
    let status = unsafe {
        let parameters = sys::llama_model_quantize_params {
            ftype: quantization.file_type(),
            max_buf_size: SLAB_BYTES,
            ..sys::llama_model_quantize_default_params()
        };
        sys::llama_model_quantize(from.as_ptr(), to.as_ptr(), &parameters)
    };
    if status == 0 { Ok(()) } else { Err(backend::last_error()) }
}
