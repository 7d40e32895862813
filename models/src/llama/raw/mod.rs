//! The calls into llama.cpp that llama-cpp-2's safe API lacks, or makes in a way that does not do.
//!
//! - It has no quantiser, no list of the CPU's features, and no hook for an abort.
//! - Its log goes to `tracing` or nowhere, and we need the lines that explain one failed call.
//! - Its tokenizer aborts the process, with no reason given, where a damaged vocabulary throws.
//! - Its list of devices asks each for its memory. That starts CUDA, even for a run on the CPU or
//!   from the cache, and aborts if the GPU is full.
//! - Its contexts lack what [`context`] says.

pub(super) mod context;
mod pooler;
#[cfg(test)]
mod product_tests;
pub(super) mod tap;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::io::{self, Write};
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_sys_2 as sys;

use super::Token;

const LINES_KEPT: usize = 3;
pub(super) const REMEDY: &str =
    "Memory may have run out. If the model's file is damaged, delete it and fetch it again";

thread_local! {
    // llama.cpp logs a failure on the calling thread, so one call's errors never explain another's.
    static ERRORS: RefCell<VecDeque<String>> = const { RefCell::new(VecDeque::new()) };
}

/// Starts llama.cpp once, with its log silenced. It must come before any other call.
pub(super) fn backend() -> &'static LlamaBackend {
    static BACKEND: LazyLock<LlamaBackend> = LazyLock::new(|| {
        // SAFETY: the callbacks need no user data, and the lock keeps the calls from racing.
        unsafe {
            sys::llama_log_set(Some(keep_errors), std::ptr::null_mut());
            sys::ggml_set_abort_callback(Some(on_abort));
        }
        // It fails only where the program that we are part of has started llama.cpp itself.
        LlamaBackend::init().unwrap_or_else(|_| LlamaBackend {})
    });
    &BACKEND
}

/// What llama.cpp has complained of on this thread since the last time this was asked.
pub(super) fn complaints() -> Option<String> {
    let lines = Vec::from(ERRORS.try_with(RefCell::take).unwrap_or_default());
    (!lines.is_empty()).then(|| lines.join("; "))
}

pub(super) fn last_error() -> String {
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

unsafe extern "C" fn on_abort(message: *const c_char) {
    // SAFETY: ggml passes a NUL-terminated string that outlives the call.
    let message =
        unsafe { CStr::from_ptr(message) }.to_string_lossy().replace(char::is_control, " ");
    // It opens with the path of a source file on the machine that built it.
    let reason = message.split_once(": ").map_or(&*message, |(_, reason)| reason);
    // After a CUDA error it says no more than that. The cause and the call have gone to the log.
    let logged = complaints().unwrap_or_default();
    give_up(&match logged.find(&format!("{reason}: ")) {
        Some(start) => logged[start..].to_owned(),
        None if logged.is_empty() => reason.to_owned(),
        None => format!("{reason} ({logged})"),
    });
}

/// It asks nothing of the GPU, since any call may now abort again.
fn remedy(reason: &str) -> &'static str {
    let names = |words: &[&str]| words.iter().any(|word| reason.contains(word));
    if !reason.starts_with("CUDA error") {
        REMEDY
    } else if names(&["out of memory", "allocation failed", "ALLOC_FAILED"]) {
        "Close other programs that use the GPU, choose a smaller --model, or set \
         NEWSJURY_GPU_LAYERS to put fewer of its layers there: 0 uses the CPU alone"
    } else if names(&["kernel image", "PTX", "invalid device function", "symbol not found"]) {
        "This build has no kernels for this GPU and driver. Install again with \
         CMAKE_CUDA_ARCHITECTURES set for the card, such as 75-real for a T4"
    } else {
        "Check the GPU and its driver with `nvidia-smi`; NEWSJURY_GPU_LAYERS=0 uses the CPU"
    }
}

type Hook = Box<dyn Fn(&str) + Send + Sync>;
static BEFORE_GIVING_UP: OnceLock<Hook> = OnceLock::new();

/// `hook` gets the reason when llama.cpp cannot go on, on the thread that failed. If it returns, the
/// process ends. Only the first hook is kept.
pub fn before_giving_up(hook: impl Fn(&str) + Send + Sync + 'static) {
    let _ = BEFORE_GIVING_UP.set(Box::new(hook));
}

/// llama.cpp cannot go on after some damaged files. The process ends as it does on any other error,
/// with a reason and status 2.
fn give_up(reason: &str) -> ! {
    unsafe extern "C" {
        /// Runs no destructors, which other threads may still depend on.
        safe fn _Exit(status: c_int) -> !;
    }
    let _ = writeln!(io::stderr(), "error: llama.cpp gave up: {reason}. {}", remedy(reason));
    if let Some(hook) = BEFORE_GIVING_UP.get() {
        hook(reason);
    }
    _Exit(2)
}

fn pointer(model: &LlamaModel) -> *mut sys::llama_model {
    // SAFETY: in the pinned version, `LlamaModel` is `repr(transparent)` over this pointer.
    unsafe { *std::ptr::from_ref(model).cast() }
}

/// Names a kind of model whose prompts cannot share a start, or go back to one. That takes a KV
/// cache in every layer, whereas a recurrent layer keeps one state for all that it has read.
pub(super) fn foreign_kind(model: &LlamaModel) -> Option<&'static str> {
    let model = pointer(model);
    // SAFETY: each only looks at the architecture of a live model.
    let kinds = unsafe {
        [
            (sys::llama_model_is_recurrent(model), "a recurrent"),
            (sys::llama_model_is_hybrid(model), "a hybrid"),
            (sys::llama_model_is_diffusion(model), "a diffusion"),
            (sys::llama_model_has_encoder(model), "an encoder-decoder"),
        ]
    };
    kinds.into_iter().find_map(|(is_it, kind)| is_it.then_some(kind))
}

/// `enclose` adds the tokens that the model expects around a text.
pub(super) fn tokenize(
    model: &LlamaModel,
    text: &str,
    enclose: bool,
    obey_markup: bool,
) -> Vec<Token> {
    unsafe extern "C-unwind" {
        /// As in `sys`, which does not allow for its throwing.
        fn llama_tokenize(
            vocabulary: *const sys::llama_vocab,
            text: *const c_char,
            length: i32,
            tokens: *mut Token,
            room: i32,
            enclose: bool,
            obey_markup: bool,
        ) -> i32;
    }
    /// Rust cannot catch an exception, but runs destructors on its way.
    struct OnThrow;
    impl Drop for OnThrow {
        fn drop(&mut self) {
            give_up("the model's vocabulary cannot spell a text");
        }
    }
    let mut tokens = vec![0; text.len() + 4];
    loop {
        let on_throw = OnThrow;
        // SAFETY: both lengths are those of the buffers beside them.
        let count = unsafe {
            llama_tokenize(
                sys::llama_model_get_vocab(pointer(model)),
                text.as_ptr().cast(),
                text.len() as i32,
                tokens.as_mut_ptr(),
                tokens.len() as i32,
                enclose,
                obey_markup,
            )
        };
        std::mem::forget(on_throw);
        // It is the count that was written, or minus the count that needs room.
        tokens.resize(count.unsigned_abs() as usize, 0);
        if count >= 0 {
            return tokens;
        }
    }
}

/// Reads only the file's header. What is wrong with a file is told when it is loaded.
pub(super) fn stored_chat_template(path: &Path) -> Option<String> {
    let path = CString::new(path.as_os_str().as_encoded_bytes()).ok()?;
    let header = sys::gguf_init_params { no_alloc: true, ctx: std::ptr::null_mut() };
    backend();
    // SAFETY: the header is freed once, after its value is found to be a string and is copied.
    unsafe {
        let file = sys::gguf_init_from_file(path.as_ptr(), header);
        complaints();
        if file.is_null() {
            return None;
        }
        let key = sys::gguf_find_key(file, c"tokenizer.chat_template".as_ptr());
        let template = (key >= 0 && sys::gguf_get_kv_type(file, key) == sys::GGUF_TYPE_STRING)
            .then(|| {
                CStr::from_ptr(sys::gguf_get_val_str(file, key)).to_string_lossy().into_owned()
            });
        sys::gguf_free(file);
        template
    }
}

/// The error is llama.cpp's own account.
pub(super) fn quantize(from: &Path, to: &Path, file_type: sys::llama_ftype) -> Result<(), String> {
    /// Rows are quantised in slabs of this size, so memory does not grow with the largest tensor.
    const SLAB_BYTES: usize = 64 << 20;
    let c_path = |path: &Path| {
        CString::new(path.as_os_str().as_encoded_bytes()).map_err(|error| error.to_string())
    };
    let (from, to) = (c_path(from)?, c_path(to)?);
    backend();
    // SAFETY: the paths and the parameters outlive the call, which catches its own exceptions.
    let status = unsafe {
        let parameters = sys::llama_model_quantize_params {
            ftype: file_type,
            max_buf_size: SLAB_BYTES,
            ..sys::llama_model_quantize_default_params()
        };
        sys::llama_model_quantize(from.as_ptr(), to.as_ptr(), &parameters)
    };
    if status == 0 { Ok(()) } else { Err(last_error()) }
}

/// The features of the CPU that this build uses.
pub(super) fn system_info() -> String {
    backend();
    // SAFETY: llama.cpp's static string is copied before any other call can change it.
    unsafe { CStr::from_ptr(sys::llama_print_system_info()) }.to_string_lossy().into_owned()
}

pub(super) struct Device(sys::ggml_backend_dev_t);

impl Device {
    pub fn of_kind(kind: sys::ggml_backend_dev_type) -> Vec<Self> {
        backend();
        // SAFETY: here and below, llama.cpp keeps its devices and their names for good.
        unsafe {
            let all = (0..sys::ggml_backend_dev_count()).map(|at| sys::ggml_backend_dev_get(at));
            all.filter(|&device| sys::ggml_backend_dev_type(device) == kind).map(Self).collect()
        }
    }

    pub fn name(&self) -> String {
        let name = unsafe { CStr::from_ptr(sys::ggml_backend_dev_description(self.0)) };
        name.to_string_lossy().trim().to_owned()
    }

    /// Free and total bytes. Of a CPU, llama.cpp knows only the total.
    pub fn memory(&self) -> (usize, usize) {
        let (mut free, mut total) = (0, 0);
        unsafe { sys::ggml_backend_dev_memory(self.0, &mut free, &mut total) };
        (free, total)
    }
}
