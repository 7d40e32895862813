//! A loaded model and its tokenizer, shared by every session.

use std::ffi::{CStr, CString, c_char};
use std::path::Path;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use llama_cpp_sys_2 as sys;

use super::backend;
use super::device::{self, Placement};
use crate::engine::Token;
use crate::error::{Error, Result};
use crate::models::Model;

pub(crate) struct Weights(NonNull<sys::llama_model>);

// SAFETY: llama.cpp never changes a model or its vocabulary after loading.
unsafe impl Send for Weights {}
// SAFETY: as above.
unsafe impl Sync for Weights {}

/// Whether the spelling of a control token, such as `<|im_end|>`, becomes that token.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Markup {
    Obeyed,
    Text,
}

impl Weights {
    /// Several panels may read with one model, and it takes gigabytes.
    pub fn shared(model: &Model) -> Result<Arc<Self>> {
        static LOADED: Mutex<Vec<(String, Weak<Weights>)>> = Mutex::new(Vec::new());
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        let mut own = loaded.iter().filter(|(fingerprint, _)| fingerprint == model.fingerprint());
        if let Some(weights) = own.find_map(|(_, weights)| weights.upgrade()) {
            return Ok(weights);
        }
        let weights = Arc::new(Self::load(model.path())?);
        loaded.retain(|(_, weights)| weights.strong_count() > 0);
        loaded.push((model.fingerprint().to_owned(), Arc::downgrade(&weights)));
        Ok(weights)
    }

    fn load(path: &Path) -> Result<Self> {
        backend::init();
        let placement = device::placement()?;
        device::announce(placement);
        let failed = |reason: String| {
            Error::Engine(format!(
                "cannot load the model {}: {reason}. If the file is damaged, delete it and fetch it again",
                path.display()
            ))
        };
        let c_path = CString::new(path.as_os_str().as_encoded_bytes())
            .map_err(|error| failed(error.to_string()))?;
        let mut no_devices = [std::ptr::null_mut()];
        // SAFETY: the path and the list outlive the call, and a failure comes back as null.
        let model = unsafe {
            let mut params = sys::llama_model_default_params();
            match placement {
                Placement::Gpu(layers) => params.n_gpu_layers = layers.map_or(-1, i32::from),
                // Even with no layer on it, a GPU that is listed would be sent large batches.
                Placement::Cpu => {
                    (params.n_gpu_layers, params.devices) = (0, no_devices.as_mut_ptr())
                }
            }
            sys::llama_model_load_from_file(c_path.as_ptr(), params)
        };
        NonNull::new(model).map(Self).ok_or_else(|| {
            let reason = backend::last_error();
            device::out_of_memory(&reason).unwrap_or_else(|| failed(reason))
        })
    }

    pub(super) fn raw(&self) -> *mut sys::llama_model {
        self.0.as_ptr()
    }

    pub(super) fn vocabulary(&self) -> *const sys::llama_vocab {
        // SAFETY: here and below, the model lives as long as `self`.
        unsafe { sys::llama_model_get_vocab(self.raw()) }
    }

    pub(super) fn vocabulary_size(&self) -> usize {
        unsafe { sys::llama_vocab_n_tokens(self.vocabulary()) as usize }
    }

    pub fn layer_count(&self) -> usize {
        unsafe { sys::llama_model_n_layer(self.raw()) as usize }
    }

    /// An encoder's layers are read halfway through, so its final output counts as one more.
    pub fn deepest_readable_layer(&self) -> usize {
        self.layer_count() + usize::from(self.is_encoder())
    }

    pub fn context_length(&self) -> usize {
        unsafe { sys::llama_model_n_ctx_train(self.raw()) as usize }
    }

    /// An encoder sees the whole text at once: it has no KV cache, and cannot answer.
    pub fn is_encoder(&self) -> bool {
        self.metadata(c"general.architecture") == "bert"
    }

    pub(super) fn has_experts(&self) -> bool {
        let key = CString::new(self.metadata(c"general.architecture") + ".expert_count");
        key.is_ok_and(|key| self.metadata(&key).parse::<u32>().is_ok_and(|count| count > 0))
    }

    fn metadata(&self, key: &CStr) -> String {
        let mut value = [0 as c_char; 64];
        // SAFETY: llama.cpp writes a terminated string of at most the given length.
        unsafe {
            sys::llama_model_meta_val_str(
                self.raw(),
                key.as_ptr(),
                value.as_mut_ptr(),
                value.len(),
            );
            CStr::from_ptr(value.as_ptr()).to_string_lossy().into_owned()
        }
    }

    pub fn chat_template(&self) -> Option<String> {
        // SAFETY: the result is null or a terminated string that the model owns.
        unsafe {
            let template = sys::llama_model_chat_template(self.raw(), std::ptr::null());
            (!template.is_null()).then(|| CStr::from_ptr(template).to_string_lossy().into_owned())
        }
    }

    /// The spellings of the tokens that begin and end a text, for a chat template.
    pub fn text_markers(&self) -> [String; 2] {
        let vocabulary = self.vocabulary();
        let tokens =
            unsafe { [sys::llama_vocab_bos(vocabulary), sys::llama_vocab_eos(vocabulary)] };
        tokens.map(|token| self.spell(&[token]))
    }

    pub(super) fn ends_generation(&self, token: Token) -> bool {
        unsafe { sys::llama_vocab_is_eog(self.vocabulary(), token) }
    }

    /// The tokens that the model expects before and after any text.
    pub fn enclosing_tokens(&self) -> (Vec<Token>, Vec<Token>) {
        let mut before = self.run_tokenizer("", true, Markup::Text);
        let has_opener =
            self.is_encoder() || unsafe { sys::llama_vocab_get_add_bos(self.vocabulary()) };
        let after = before.split_off(usize::from(has_opener).min(before.len()));
        (before, after)
    }

    pub fn tokenize(&self, text: &str, markup: Markup) -> Vec<Token> {
        self.run_tokenizer(text, false, markup)
    }

    fn run_tokenizer(&self, text: &str, enclose: bool, markup: Markup) -> Vec<Token> {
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
        fill_buffer(text.len() + 4, |tokens: &mut [Token]| {
            // SAFETY: both lengths are those of the buffers beside them.
            backend::or_give_up("the model's vocabulary cannot spell a text", || unsafe {
                llama_tokenize(
                    self.vocabulary(),
                    text.as_ptr().cast(),
                    text.len() as i32,
                    tokens.as_mut_ptr(),
                    tokens.len() as i32,
                    enclose,
                    markup == Markup::Obeyed,
                )
            })
        })
    }

    pub fn spell(&self, tokens: &[Token]) -> String {
        let known = 0..self.vocabulary_size() as Token;
        let bytes: Vec<u8> = (tokens.iter().filter(|token| known.contains(token)))
            .flat_map(|&token| {
                // SAFETY: the token is in the vocabulary, and the length is the buffer's.
                fill_buffer(32, |piece: &mut [u8]| unsafe {
                    let (start, room) = (piece.as_mut_ptr().cast(), piece.len() as i32);
                    sys::llama_token_to_piece(self.vocabulary(), token, start, room, 0, true)
                })
            })
            .collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

impl Drop for Weights {
    fn drop(&mut self) {
        // SAFETY: every session holds the weights, so none is left.
        unsafe { sys::llama_model_free(self.raw()) }
    }
}

/// llama.cpp returns the count that it wrote, or minus the count that it needs room for.
fn fill_buffer<T: Clone + Default>(guess: usize, fill: impl Fn(&mut [T]) -> i32) -> Vec<T> {
    let mut buffer = vec![T::default(); guess];
    let mut count = fill(&mut buffer);
    if count < 0 {
        buffer.resize(count.unsigned_abs() as usize, T::default());
        count = fill(&mut buffer);
    }
    buffer.truncate(count.max(0) as usize);
    buffer
}
