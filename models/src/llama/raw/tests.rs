//! What a user reads when llama.cpp aborts. Each case runs in a process of its own.

use std::process::Command;

use super::*;

const CAUSE_VARIABLE: &str = "NEWSJURY_TEST_CUDA_CAUSE";

/// Logs and aborts as `ggml_cuda_error` does.
fn fail_as_cuda(cause: &str) {
    unsafe extern "C" {
        fn ggml_log_internal(level: sys::ggml_log_level, format: *const c_char, ...);
        fn ggml_abort(file: *const c_char, line: c_int, format: *const c_char, ...);
    }
    backend();
    let lines = [
        "an earlier complaint\n".to_owned(),
        format!("CUDA error: {cause}\n"),
        "  current device: 0, in function alloc at ggml-cuda.cu:1\n".to_owned(),
        "  cudaMalloc(&ptr, size)\n".to_owned(),
    ];
    // SAFETY: each format has the strings that it names, and all outlive the call.
    unsafe {
        for line in lines.map(|line| CString::new(line).unwrap()) {
            ggml_log_internal(sys::GGML_LOG_LEVEL_ERROR, c"%s".as_ptr(), line.as_ptr());
        }
        ggml_abort(c"ggml-cuda.cu".as_ptr(), 1, c"CUDA error".as_ptr());
    }
}

#[test]
fn a_cuda_error_comes_with_its_cause_and_its_own_remedy() {
    if let Ok(cause) = std::env::var(CAUSE_VARIABLE) {
        return fail_as_cuda(&cause);
    }
    for (cause, remedy) in [
        ("out of memory", "fewer of its layers"),
        ("no kernel image is available for execution on the device", "CMAKE_CUDA_ARCHITECTURES"),
        ("the provided PTX was compiled with an unsupported toolchain.", "Install again"),
        ("unspecified launch failure", "nvidia-smi"),
    ] {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.arg("a_cuda_error_comes").env(CAUSE_VARIABLE, cause).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{said}");
        assert!(said.contains(&format!("gave up: CUDA error: {cause}; current device")), "{said}");
        assert!(said.contains(remedy) && !said.contains("damaged"), "{said}");
    }
}
