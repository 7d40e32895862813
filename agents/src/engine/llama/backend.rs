//! Starts llama.cpp once. Its log is silenced, but for the error lines that explain a failed call.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::{CStr, c_char, c_void};
use std::sync::Once;

use llama_cpp_sys_2 as sys;

const LINES_KEPT: usize = 3;

thread_local! {
    // llama.cpp logs a failure on the calling thread, so one call's errors never explain another's.
    static ERRORS: RefCell<VecDeque<String>> = const { RefCell::new(VecDeque::new()) };
}

/// Must come before any other call into llama.cpp. Calling it again does nothing.
pub(crate) fn init() {
    static STARTED: Once = Once::new();
    // SAFETY: the callback needs no user data, and `Once` keeps both calls from racing.
    STARTED.call_once(|| unsafe {
        sys::llama_log_set(Some(keep_errors), std::ptr::null_mut());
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
