//! `.cargo/matmul.cpp` multiplies many tokens at once, and leaves a single one to llama.cpp.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use llama_cpp_sys_2 as sys;

const INPUTS: usize = 160;
const OUTPUTS: usize = 96;

/// Where a model's weights would be packed for AMX, if this build does that.
fn amx_memory() -> Option<sys::ggml_backend_buffer_type_t> {
    // SAFETY: the function has this type, and its list ends with null.
    unsafe {
        let (cpu, name) = (sys::ggml_backend_cpu_reg(), c"ggml_backend_dev_get_extra_bufts");
        let list: sys::ggml_backend_dev_get_extra_bufts_t =
            std::mem::transmute(sys::ggml_backend_reg_get_proc_address(cpu, name.as_ptr()));
        let first = *list?(sys::ggml_backend_reg_dev_get(cpu, 0));
        (!first.is_null() && CStr::from_ptr(sys::ggml_backend_buft_name(first)) == c"AMX")
            .then_some(first)
    }
}

fn product(kind: sys::ggml_type, weights: &[f32], tokens: &[f32], threads: i32) -> Vec<f32> {
    let (inputs, outputs, count) = (INPUTS as i64, OUTPUTS as i64, tokens.len() / INPUTS);
    // SAFETY: each copy has the size of its tensor, and all is freed once, after its last use.
    unsafe {
        let cpu = sys::ggml_backend_cpu_init();
        sys::ggml_backend_cpu_set_n_threads(cpu, threads);
        let arena =
            sys::ggml_init_params { mem_size: 1 << 20, mem_buffer: null_mut(), no_alloc: true };
        let arena = sys::ggml_init(arena);
        let matrix = sys::ggml_new_tensor_2d(arena, kind, inputs, outputs);
        let memory = amx_memory().unwrap_or(sys::ggml_backend_cpu_buffer_type());
        let packed = sys::ggml_backend_alloc_ctx_tensors_from_buft(arena, memory);
        let rows = sys::ggml_new_tensor_2d(arena, sys::GGML_TYPE_F32, inputs, count as i64);
        let product = sys::ggml_mul_mat(arena, matrix, rows);
        let plain = sys::ggml_backend_alloc_ctx_tensors(arena, cpu);

        let mut quants = vec![0_u8; sys::ggml_nbytes(matrix)];
        let (from, to) = (weights.as_ptr(), quants.as_mut_ptr().cast());
        sys::ggml_quantize_chunk(kind, from, to, 0, outputs, inputs, null());
        sys::ggml_backend_tensor_set(matrix, to, 0, quants.len());
        sys::ggml_backend_tensor_set(rows, tokens.as_ptr().cast(), 0, size_of_val(tokens));
        let graph = sys::ggml_new_graph(arena);
        sys::ggml_build_forward_expand(graph, product);
        assert_eq!(sys::ggml_backend_graph_compute(cpu, graph), sys::GGML_STATUS_SUCCESS);
        let values = super::pooler::copied(product);
        [packed, plain].into_iter().for_each(|buffer| sys::ggml_backend_buffer_free(buffer));
        sys::ggml_free(arena);
        sys::ggml_backend_free(cpu);
        values
    }
}

#[test]
fn many_tokens_give_what_each_gives_alone_and_with_amx_to_the_bit() {
    super::backend();
    let mut random = fastrand::Rng::with_seed(1);
    let mut draw = |count| Vec::from_iter((0..count).map(|_| random.f32() - 0.5));
    let (weights, tolerance) = (draw(INPUTS * OUTPUTS), amx_memory().map_or(1e-4, |_| 0.0));
    for kind in [sys::GGML_TYPE_Q4_0, sys::GGML_TYPE_Q8_0] {
        for (count, threads) in [(2, 1), (6, 2), (7, 4), (41, 1)] {
            let tokens = draw(INPUTS * count);
            let alone = tokens.chunks(INPUTS).flat_map(|token| product(kind, &weights, token, 1));
            let together = product(kind, &weights, &tokens, threads);
            assert!(together.iter().any(|value| value.abs() > 1.0));
            assert!(
                alone.zip(together).all(|(a, b)| (a - b).abs() <= tolerance),
                "{kind}, {count}"
            );
        }
    }
}
