//! GGUFs unlike the presets: other chat templates, and other kinds of memory.

use std::ffi::CString;
use std::fs;

use llama_cpp_sys_2 as sys;
use newsjury_agents::models::{Layers, Model, Questions, Script, States, Text};

use crate::samples::article;
use crate::support::Desk;
use crate::tiny_model::{made_up_weights, safetensors_folder};

const WIDTH: u32 = 32;
const VOCABULARY: u32 = 299;
/// In each, `N` stands for the architecture.
const SETTINGS: [(&str, u32); 10] = [
    ("N.context_length", 8192),
    ("N.block_count", 2),
    ("N.embedding_length", WIDTH),
    ("N.feed_forward_length", 32),
    ("N.attention.head_count", 1),
    ("N.shortconv.l_cache", 3),
    ("N.ssm.conv_kernel", 4),
    ("N.ssm.inner_size", 64),
    ("N.ssm.state_size", 16),
    ("N.ssm.time_step_rank", 2),
];

/// As the architecture's loader in llama.cpp wants them, for one layer.
fn layer_tensors(architecture: &str, layer: usize) -> Vec<(String, Vec<u32>)> {
    let squares = |names: &str| -> Vec<_> {
        names.split(' ').map(|name| (format!("{name}.weight"), vec![WIDTH, WIDTH])).collect()
    };
    let shaped = |tensors: &[(&str, &[u32])]| -> Vec<_> {
        tensors.iter().map(|(name, shape)| (name.to_string(), shape.to_vec())).collect()
    };
    let feed = [squares("ffn_gate ffn_down ffn_up"), shaped(&[("ffn_norm.weight", &[WIDTH])])];
    let attention = squares("attn_q attn_k attn_v attn_output");
    let own = match (architecture, layer) {
        ("mamba", _) => shaped(&[
            ("ssm_in.weight", &[WIDTH, 128]),
            ("ssm_conv1d.weight", &[4, 64]),
            ("ssm_conv1d.bias", &[64]),
            ("ssm_x.weight", &[64, 34]),
            ("ssm_dt.weight", &[2, 64]),
            ("ssm_dt.bias", &[64]),
            ("ssm_a", &[16, 64]),
            ("ssm_d", &[64]),
            ("ssm_out.weight", &[64, WIDTH]),
        ]),
        ("lfm2", 0) => {
            let filter = [
                ("shortconv.conv.weight", &[3, WIDTH][..]),
                ("shortconv.in_proj.weight", &[WIDTH, 3 * WIDTH]),
            ];
            [feed.concat(), shaped(&filter), squares("shortconv.out_proj")].concat()
        }
        ("lfm2", _) => {
            let norms =
                shaped(&[("attn_q_norm.weight", &[WIDTH]), ("attn_k_norm.weight", &[WIDTH])]);
            [feed.concat(), attention, norms].concat()
        }
        _ => [feed.concat(), attention].concat(),
    };
    let all = own.into_iter().chain(shaped(&[("attn_norm.weight", &[WIDTH])]));
    all.map(|(name, shape)| (format!("blk.{layer}.{name}"), shape)).collect()
}

/// Two layers with made-up weights, and the tiny Qwen2's vocabulary and template.
fn gguf(desk: &Desk, architecture: &str) -> String {
    let qwen = Model::fetch(&format!("{}:f32", safetensors_folder(&desk.path("")).display()));
    let path = desk.path(&format!("{architecture}.gguf")).display().to_string();
    let last_norm = if architecture == "lfm2" { "token_embd_norm" } else { "output_norm" };
    let mut tensors: Vec<_> = (0..2).flat_map(|layer| layer_tensors(architecture, layer)).collect();
    tensors.push(("token_embd.weight".into(), vec![WIDTH, VOCABULARY]));
    tensors.push((format!("{last_norm}.weight"), vec![WIDTH]));
    let c = |text: &str| CString::new(text).unwrap();
    let key = |key: &str| c(&key.replace('N', architecture));
    // SAFETY: each pointer comes from ggml, is used before it is freed, and is freed once. A
    // tensor gets as many numbers as its shape holds.
    unsafe {
        let header = sys::gguf_init_params { no_alloc: true, ctx: std::ptr::null_mut() };
        let source = c(qwen.unwrap().path().to_str().unwrap());
        let (source, file) =
            (sys::gguf_init_from_file(source.as_ptr(), header), sys::gguf_init_empty());
        sys::gguf_set_kv(file, source);
        sys::gguf_set_val_str(file, c"general.architecture".as_ptr(), c(architecture).as_ptr());
        for (name, value) in SETTINGS {
            sys::gguf_set_val_u32(file, key(name).as_ptr(), value);
        }
        sys::gguf_set_val_f32(file, key("N.attention.layer_norm_rms_epsilon").as_ptr(), 1e-6);
        let (heads, name) =
            ([u32::from(architecture != "lfm2"), 1], key("N.attention.head_count_kv"));
        sys::gguf_set_arr_data(
            file,
            name.as_ptr(),
            sys::GGUF_TYPE_UINT32,
            heads.as_ptr().cast(),
            2,
        );
        let room = sys::ggml_init_params {
            mem_size: 1 << 20,
            mem_buffer: std::ptr::null_mut(),
            no_alloc: false,
        };
        let room = sys::ggml_init(room);
        for (index, (name, shape)) in tensors.iter().enumerate() {
            let sizes: Vec<i64> = shape.iter().map(|&size| size.into()).collect();
            let tensor =
                sys::ggml_new_tensor(room, sys::GGML_TYPE_F32, sizes.len() as i32, sizes.as_ptr());
            let shape: Vec<u64> = shape.iter().map(|&size| size.into()).collect();
            for (place, weight) in made_up_weights(index as u64, name, &shape).enumerate() {
                (*tensor).data.cast::<f32>().add(place).write(weight);
            }
            sys::ggml_set_name(tensor, c(name).as_ptr());
            sys::gguf_add_tensor(file, tensor);
        }
        assert!(sys::gguf_write_to_file(file, c(&path).as_ptr(), false));
        sys::gguf_free(file);
        sys::gguf_free(source);
        sys::ggml_free(room);
    }
    path
}

#[test]
fn a_model_without_a_plain_kv_cache_is_refused_by_name() {
    let desk = Desk::new();
    desk.write_articles("in.csv", &[article("1", "", "Rain closed two roads.")]);
    desk.extract("in.csv", &["--model", &gguf(&desk, "llama")]).exits(0);
    for (architecture, kind) in [("mamba", "recurrent"), ("lfm2", "hybrid"), ("dream", "diffusion")]
    {
        let run = desk.extract("in.csv", &["--model", &gguf(&desk, architecture)]).exits(2);
        run.says(&format!("{architecture} is a {kind} model")).says("--endpoint");
    }
}

/// The tiny Qwen2, with more in its template before and after its own.
fn templated(desk: &Desk, before: &str, after: &str) -> String {
    let folder = safetensors_folder(&desk.path(""));
    let template = folder.join("chat_template.jinja");
    let own = fs::read_to_string(&template).unwrap();
    fs::write(template, format!("{before}{own}{after}")).unwrap();
    folder.display().to_string()
}

#[test]
fn an_answer_is_read_after_the_thought_that_a_template_opens() {
    let desk = Desk::new();
    desk.write_articles("in.csv", &[article("1", "", "Rain closed two roads.")]);
    let date = "{% generation %}{{ strftime_now('%Y-%m-%d') }}{% endgeneration %}";
    for (open, closed) in [
        ("<think>\\n", "<think>\n\n</think>\n\nRating"),
        ("<think>", "<think></think>Rating"),
        ("<think></think>", "\n<think></think>Rating"),
        ("<|end|><|start|>assistant", "assistant<|channel|>final<|message|>Rating"),
    ] {
        let model = templated(&desk, date, &format!("{{{{ '{open}' }}}}"));
        let shown = desk.run(&["agents", "show", "in.csv", "--model", &model]).exits(0).stdout;
        assert_eq!(shown.matches(closed).count(), 4, "{shown}");
        assert!(shown.contains("2024-07-26<|im_start|>system"), "{shown}");
    }
}

#[test]
fn states_are_still_read_inside_that_thought() {
    let desk = Desk::new();
    let model = Model::fetch(&templated(&desk, "", "<think>")).unwrap();
    let scripts = vec![Script { reply: "It is".into(), ..Script::default() }];
    let questions = Questions { names: vec!["it".into()], scripts, max_tokens: None };
    let layers = Layers { numbers: vec![1], with_statistics: false };
    let mut reader = model.states(questions, layers, std::num::NonZero::<usize>::MIN);
    let prompts = reader.prompts(&Text::plain("Rain.")).unwrap().unwrap();
    assert!(prompts.texts[0].0.ends_with("<think>It is"));
}
