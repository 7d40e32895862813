//! Starts llama.cpp once. Its log is silenced, but for the error lines that explain a failed call.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::io::{self, Write};
use std::sync::Once;

use llama_cpp_sys_2 as sys;

const LINES_KEPT: usize = 3;
pub(super) const REMEDY: &str =
    "Memory may have run out. If the model's file is damaged, delete it and fetch it again";

thread_local! {
    // llama.cpp logs a failure on the calling thread, so one call's errors never explain another's.
    static ERRORS: RefCell<VecDeque<String>> = const { RefCell::new(VecDeque::new()) };
}

/// Must come before any other call into llama.cpp. Calling it again does nothing.
pub(crate) fn init() {
    static STARTED: Once = Once::new();
    // SAFETY: the callbacks need no user data, and `Once` keeps the calls from racing.
    STARTED.call_once(|| unsafe {
        sys::llama_log_set(Some(keep_errors), std::ptr::null_mut());
        sys::ggml_set_abort_callback(Some(give_up));
        sys::llama_backend_init();
    });
}

/// What llama.cpp has complained of on this thread since the last time this was asked.
pub(super) fn complaints() -> Option<String> {
    let lines = Vec::from(ERRORS.take());
    (!lines.is_empty()).then(|| lines.join("; "))
}

pub(crate) fn last_error() -> String {
    complaints().unwrap_or_else(|| "llama.cpp gave no reason".to_owned())
}

unsafe extern "C" fn keep_errors(level: sys::ggml_log_level, text: *const c_char, _: *mut c_void) {
    if level != sys::GGML_LOG_LEVEL_ERROR || text.is_null() {
        return;
    }
    // SAFETY: llama.cpp passes a NUL-terminated string that outlives the call.
    let line = unsafe { CStr::from_ptr(text) }.to_string_lossy();
    // A thread that is ending has nobody left to ask.
    let _ = ERRORS.try_with(|errors| {
        let mut errors = errors.borrow_mut();
        if errors.len() == LINES_KEPT {
            errors.pop_front();
        }
        errors.push_back(line.trim().replace(char::is_control, " "));
    });
}

/// llama.cpp aborts on some damaged files, and cannot be returned to. The process ends as it does
/// on any other error, with a reason and status 2.
unsafe extern "C" fn give_up(reason: *const c_char) {
    unsafe extern "C" {
        /// Runs no destructors, which other threads may still depend on.
        safe fn _Exit(status: c_int) -> !;
    }
    // SAFETY: ggml passes a NUL-terminated string that outlives the call.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy().replace(char::is_control, " ");
    // It opens with the path of a source file on the machine that built it.
    let reason = reason.split_once(": ").map_or(&*reason, |(_, reason)| reason);
    let _ = writeln!(io::stderr(), "error: llama.cpp gave up: {reason}. {REMEDY}");
    _Exit(2)
}
