//! Greedy sampling under a GBNF grammar.

use std::ffi::CString;
use std::ptr::NonNull;

use llama_cpp_sys_2 as sys;

use super::Weights;
use crate::error::{Error, Result};

pub(super) struct GrammarSampler(NonNull<sys::llama_sampler>);

impl GrammarSampler {
    /// The sampler must not outlive `weights`.
    pub fn new(weights: &Weights, grammar: &str) -> Result<Self> {
        let refused = || Error::Engine("llama.cpp refused the answer's grammar".into());
        let grammar = CString::new(grammar).map_err(|_| refused())?;
        // SAFETY: the strings outlive the calls, and the chain takes over what is added to it.
        unsafe {
            let rules = sys::llama_sampler_init_grammar(
                weights.vocabulary(),
                grammar.as_ptr(),
                c"root".as_ptr(),
            );
            let rules = NonNull::new(rules).ok_or_else(refused)?;
            let chain = sys::llama_sampler_chain_init(sys::llama_sampler_chain_default_params());
            sys::llama_sampler_chain_add(chain, rules.as_ptr());
            sys::llama_sampler_chain_add(chain, sys::llama_sampler_init_greedy());
            NonNull::new(chain).map(Self).ok_or_else(refused)
        }
    }

    pub fn raw(&mut self) -> *mut sys::llama_sampler {
        self.0.as_ptr()
    }
}

impl Drop for GrammarSampler {
    fn drop(&mut self) {
        // SAFETY: the chain is ours alone.
        unsafe { sys::llama_sampler_free(self.raw()) }
    }
}
