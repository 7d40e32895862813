//! Copies hidden states out of llama.cpp's graph while it runs, and stops it after the last.
//!
//! llama.cpp's own way to get states, its embeddings mode, runs every layer and the vocabulary head
//! at every token. The eval callback needs neither, and works on the same GGUF as the other readouts.

use std::ffi::{CStr, c_void};

use llama_cpp_sys_2 as sys;

use super::{Weights, device};

/// What is wanted of a pass.
#[derive(Clone, PartialEq)]
pub(super) struct Depth {
    /// Counted from 1, and rising.
    pub layers: Vec<usize>,
    pub to_logits: bool,
}

impl Depth {
    pub const LOGITS: Self = Self { layers: Vec::new(), to_logits: true };
}

#[derive(Default)]
pub(super) struct Tap {
    /// In the graph's order.
    pub tensors: Vec<Tapped>,
    stops_early: bool,
    has_stopped: bool,
}

pub(super) struct Tapped {
    name: String,
    pub width: usize,
    /// Token after token, over all micro-batches.
    pub values: Vec<f32>,
}

impl Tap {
    pub fn on(depth: &Depth, weights: &Weights) -> Self {
        let name = |layer: usize| match weights.is_encoder() {
            false => format!("l_out-{}", layer - 1),
            true if layer > weights.layer_count() => "result_embd".to_owned(),
            // BERT's graph leaves a layer's output unnamed, so it is read after the layer's attention.
            true => format!("ffn_inp-{}", layer - 1),
        };
        let tapped = |&layer: &usize| Tapped { name: name(layer), width: 0, values: Vec::new() };
        // A stopped graph's later splits start on stale data, which must not be an expert's number.
        let may_stop = !(device::uses_gpu() && weights.has_experts());
        Self {
            tensors: depth.layers.iter().map(tapped).collect(),
            stops_early: !depth.to_logits && may_stop,
            has_stopped: false,
        }
    }

    pub fn start_graph(&mut self) {
        self.has_stopped = false;
    }
}

/// The scheduler asks of each node whether it is wanted, then shows the wanted ones computed.
/// `false` to the latter ends only the current split, the run of nodes on one device, so each later
/// split is ended at its first node.
///
/// # Safety
/// `tap` points to a [`Tap`] that nothing else uses during the call.
pub(super) unsafe extern "C" fn on_node(
    node: *mut sys::ggml_tensor,
    is_asking: bool,
    tap: *mut c_void,
) -> bool {
    // SAFETY: the scheduler passes a live node, whose name is a terminated string.
    let (tap, tensor) = unsafe { (&mut *tap.cast::<Tap>(), &*node) };
    if tap.has_stopped {
        return is_asking;
    }
    let name = unsafe { CStr::from_ptr(tensor.name.as_ptr()) }.to_bytes();
    let Some(index) = tap.tensors.iter().position(|tapped| tapped.name.as_bytes() == name) else {
        return !is_asking;
    };
    if is_asking {
        return true;
    }
    if tensor.type_ == sys::GGML_TYPE_F32 && unsafe { sys::ggml_is_contiguous(node) } {
        let tapped = &mut tap.tensors[index];
        let (start, count) = (tapped.values.len(), unsafe { sys::ggml_nelements(node) } as usize);
        tapped.width = tensor.ne[0] as usize;
        tapped.values.resize(start + count, 0.0);
        let room = &mut tapped.values[start..];
        // SAFETY: `room` is exactly the tensor's size. The call also copies from a GPU.
        unsafe {
            sys::ggml_backend_tensor_get(node, room.as_mut_ptr().cast(), 0, size_of_val(room))
        };
    }
    tap.has_stopped = tap.stops_early && index + 1 == tap.tensors.len();
    !tap.has_stopped
}
