//! Sums normalised states on the device that computed them, so that only the sums are copied back.
//!
//! The graph is `rms_norm`, then `get_rows_back`, which adds each row to the sum that it names. A
//! product with a matrix of ones would do the same, but cuBLAS rounds its factors to ten bits, and
//! one text's overflow would spread to every sum of the pack.

use std::ptr::{NonNull, null, null_mut};

use llama_cpp_sys_2 as sys;

use crate::excerpt::NORM_EPSILON;

/// More than the graph has.
const TENSORS: usize = 8;

pub(super) struct Pooler {
    /// llama.cpp does not show its own. On a GPU, this one is a stream beside it.
    backend: NonNull<sys::ggml_backend>,
    allocator: sys::ggml_gallocr_t,
}

/// The descriptions of a graph's tensors.
struct Arena(*mut sys::ggml_context);

impl Pooler {
    /// For tensors in this kind of memory.
    ///
    /// # Safety
    /// `memory` is the type of a live buffer.
    pub unsafe fn new(memory: sys::ggml_backend_buffer_type_t) -> Option<Self> {
        // SAFETY: the device and the backend are used only where they are not null.
        unsafe {
            // Host memory names no device, or the GPU that it is pinned for.
            let device = match sys::ggml_backend_buft_is_host(memory) {
                true => sys::ggml_backend_dev_by_type(sys::GGML_BACKEND_DEVICE_TYPE_CPU),
                false => sys::ggml_backend_buft_get_device(memory),
            };
            let backend = sys::ggml_backend_dev_init(NonNull::new(device)?.as_ptr(), null());
            let backend = NonNull::new(backend)?;
            let own_memory = sys::ggml_backend_get_default_buffer_type(backend.as_ptr());
            Some(Self { backend, allocator: sys::ggml_gallocr_new(own_memory) })
        }
    }

    /// `count` sums, end to end. `None` where the backend lacks an operation, as Metal does, or has
    /// no memory. It must then not be asked again.
    ///
    /// # Safety
    /// `states` is computed, contiguous, of 32-bit floats and in the memory that this was made for.
    /// `groups` has a number below `count` for each of its rows.
    pub unsafe fn sums(
        &mut self,
        states: &sys::ggml_tensor,
        groups: &[i32],
        count: usize,
    ) -> Option<Vec<f32>> {
        let (backend, width, rows) = (self.backend.as_ptr(), states.ne[0], groups.len() as i64);
        // SAFETY: every tensor lives in the arena, which has room for all, and each copy has the
        // size of its tensor.
        unsafe {
            let mem_size = TENSORS * sys::ggml_tensor_overhead()
                + sys::ggml_graph_overhead_custom(TENSORS, false);
            let settings =
                sys::ggml_init_params { mem_size, mem_buffer: null_mut(), no_alloc: true };
            let arena = Arena(NonNull::new(sys::ggml_init(settings))?.as_ptr());
            let matrix = |rows| sys::ggml_new_tensor_2d(arena.0, sys::GGML_TYPE_F32, width, rows);

            // A view would bring all that the states were computed from into the graph.
            let alias = matrix(rows);
            let status = sys::ggml_backend_tensor_alloc(states.buffer, alias, states.data);
            let names = sys::ggml_new_tensor_1d(arena.0, sys::GGML_TYPE_I32, rows);
            let normalised = sys::ggml_rms_norm(arena.0, alias, NORM_EPSILON);
            let sums = sys::ggml_get_rows_back(arena.0, normalised, names, matrix(count as i64));
            sys::ggml_set_input(names);
            sys::ggml_set_output(sums);
            let graph = sys::ggml_new_graph_custom(arena.0, TENSORS, false);
            sys::ggml_build_forward_expand(graph, sums);
            let is_ready = status == sys::GGML_STATUS_SUCCESS
                && [normalised, sums].iter().all(|&op| sys::ggml_backend_supports_op(backend, op))
                && sys::ggml_gallocr_alloc_graph(self.allocator, graph);
            is_ready.then_some(())?;

            // Each of these calls waits for the device.
            sys::ggml_backend_tensor_set(names, groups.as_ptr().cast(), 0, size_of_val(groups));
            let status = sys::ggml_backend_graph_compute(backend, graph);
            (status == sys::GGML_STATUS_SUCCESS).then(|| copied(sums))
        }
    }
}

/// # Safety
/// `tensor` is computed, contiguous and of 32-bit floats.
pub(super) unsafe fn copied(tensor: *const sys::ggml_tensor) -> Vec<f32> {
    // SAFETY: `values` is exactly the tensor's size. The call also copies from a GPU.
    unsafe {
        let mut values = vec![0.0_f32; sys::ggml_nelements(tensor) as usize];
        sys::ggml_backend_tensor_get(tensor, values.as_mut_ptr().cast(), 0, size_of_val(&*values));
        values
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        // SAFETY: here and below, each is freed once, by its only owner.
        unsafe {
            sys::ggml_gallocr_free(self.allocator);
            sys::ggml_backend_free(self.backend.as_ptr());
        }
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        unsafe { sys::ggml_free(self.0) }
    }
}
