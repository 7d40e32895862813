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
        sys::ggml_set_abort_callback(Some(on_abort));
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

/// Runs a `C-unwind` call into llama.cpp that may throw, which Rust cannot catch and would abort on.
pub(super) fn or_give_up<T>(reason: &str, call: impl FnOnce() -> T) -> T {
    struct OnThrow<'a>(&'a str);
    impl Drop for OnThrow<'_> {
        fn drop(&mut self) {
            give_up(self.0);
        }
    }
    let on_throw = OnThrow(reason);
    let result = call();
    std::mem::forget(on_throw);
    result
}

unsafe extern "C" fn on_abort(message: *const c_char) {
    // SAFETY: ggml passes a NUL-terminated string that outlives the call.
    let message =
        unsafe { CStr::from_ptr(message) }.to_string_lossy().replace(char::is_control, " ");
    // It opens with the path of a source file on the machine that built it.
    give_up(message.split_once(": ").map_or(&message, |(_, reason)| reason));
}

/// llama.cpp cannot go on after some damaged files. The process ends as it does on any other error,
/// with a reason and status 2.
fn give_up(reason: &str) -> ! {
    unsafe extern "C" {
        /// Runs no destructors, which other threads may still depend on.
        safe fn _Exit(status: c_int) -> !;
    }
    let _ = writeln!(io::stderr(), "error: llama.cpp gave up: {reason}. {REMEDY}");
    _Exit(2)
}
