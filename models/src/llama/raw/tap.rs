//! The eval callback: it sums hidden states by sentence while the graph runs, and ends the graph
//! after the last layer that is wanted.

use std::collections::HashMap;
use std::ffi::{CStr, c_void};

use llama_cpp_sys_2 as sys;

use super::pooler::{Pooler, copied};
use crate::excerpt::add_normalised;
use crate::llama::batch::Batch;

#[derive(Default)]
pub(in crate::llama) struct Tap {
    /// In the graph's order.
    pub tensors: Vec<Tapped>,
    stops_early: bool,
    pub(super) has_stopped: bool,
    /// For each token of the batch, the sum that its state joins. Those of none join one more.
    groups: Vec<i32>,
    group_count: usize,
    /// A CPU's readings must keep their rounding, and its states are at hand anyway.
    pub pools_on_device: bool,
    /// `None` for a device that cannot, whose states are copied out whole.
    poolers: HashMap<sys::ggml_backend_buffer_type_t, Option<Pooler>>,
}

pub(in crate::llama) struct Tapped {
    name: String,
    /// The tokens that were seen, over all micro-batches.
    pub tokens: usize,
    /// Of their normalised states, by group.
    pub sums: Vec<Vec<f32>>,
}

impl Tap {
    /// For the next batch. `stops_early` ends the graph after the last of the named tensors.
    pub fn set(&mut self, names: Vec<String>, stops_early: bool, batch: &Batch) {
        let tapped = |name| Tapped { name, tokens: 0, sums: Vec::new() };
        self.tensors = names.into_iter().map(tapped).collect();
        self.stops_early = stops_early;
        self.group_count = batch.groups;
        self.groups =
            batch.rows.iter().map(|row| row.group.unwrap_or(batch.groups) as i32).collect();
    }

    /// Whether every device that it has met did its own pooling.
    #[cfg(test)]
    pub fn has_pooled_on_device(&self) -> bool {
        !self.poolers.is_empty() && self.poolers.values().all(Option::is_some)
    }

    /// # Safety
    /// `states` is computed, contiguous and of 32-bit floats.
    unsafe fn pool(&mut self, index: usize, states: &sys::ggml_tensor) {
        let (width, rows) = (states.ne[0] as usize, unsafe { sys::ggml_nrows(states) } as usize);
        let Tapped { tokens, sums, .. } = &mut self.tensors[index];
        let groups = self.groups.get(*tokens..*tokens + rows);
        *tokens += rows;
        let Some(groups) = groups.filter(|_| width * rows > 0) else { return };
        sums.resize(self.group_count, vec![0.0; width]);
        if self.pools_on_device {
            // SAFETY: a computed tensor has a buffer, and no group is above the count.
            let memory = unsafe { sys::ggml_backend_buffer_get_type(states.buffer) };
            let pooler =
                self.poolers.entry(memory).or_insert_with(|| unsafe { Pooler::new(memory) });
            let count = self.group_count + 1;
            match pooler.as_mut().and_then(|it| unsafe { it.sums(states, groups, count) }) {
                Some(parts) => {
                    let totals = sums.iter_mut().flatten();
                    return totals.zip(parts).for_each(|(total, part)| *total += part);
                }
                None => *pooler = None,
            }
        }
        for (state, &group) in unsafe { copied(states) }.chunks(width).zip(groups) {
            sums.get_mut(group as usize).into_iter().for_each(|sum| add_normalised(sum, state));
        }
    }
}

/// The scheduler asks of each node whether it is wanted, then waits for its device and shows the
/// wanted ones computed. `false` to the latter ends only the current split, the run of nodes on one
/// device, so each later split is ended at its first node.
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
    let is_plain = tensor.type_ == sys::GGML_TYPE_F32 && unsafe { sys::ggml_is_contiguous(node) };
    if is_plain && tap.group_count > 0 {
        unsafe { tap.pool(index, tensor) };
    }
    tap.has_stopped = tap.stops_early && index + 1 == tap.tensors.len();
    !tap.has_stopped
}
