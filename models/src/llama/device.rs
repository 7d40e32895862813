//! Where models run: on the GPUs that this build finds, or else on the CPU.

use std::sync::{LazyLock, Once};

use llama_cpp_sys_2 as sys;

use super::raw::{self, Device};
use crate::error::{Error, Result};

const LAYERS_VARIABLE: &str = "NEWSJURY_GPU_LAYERS";

/// This build's GPU backend, and what to check if it finds no GPU.
const BACKEND: Option<(&str, &str)> = if cfg!(feature = "cuda") {
    Some(("CUDA", "Check that `nvidia-smi` lists one; in Colab, choose a GPU runtime"))
} else if cfg!(feature = "vulkan") {
    Some(("Vulkan", "Check that `vulkaninfo --summary` lists one, and install its driver if not"))
} else if cfg!(feature = "metal") {
    Some(("Metal", "Check that this Mac has one that supports Metal"))
} else {
    None
};

/// llama.cpp takes more memory while it computes, and aborts the process if it gets none.
const SPARE_BYTES: usize = 300_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Placement {
    Cpu,
    /// With this many of the model's last layers on the GPUs, or all.
    Gpu(Option<u16>),
}

/// Decided once, before a default model is chosen or a reading looked up.
pub(super) fn placement() -> Result<Placement> {
    static CHOSEN: LazyLock<Result<Placement, String>> = LazyLock::new(|| {
        let setting = std::env::var_os(LAYERS_VARIABLE).unwrap_or_default();
        let layers = parse_layers(&setting.to_string_lossy())?;
        if layers == Some(0) {
            return Ok(Placement::Cpu);
        }
        if !gpus().is_empty() {
            return Ok(Placement::Gpu(layers));
        }
        if let Some((name, advice)) = BACKEND {
            let reason = raw::complaints().map(|text| format!(" ({text})")).unwrap_or_default();
            tracing::warn!(
                "this is a {name} build, but it finds no GPU{reason}, so it uses the CPU. \
                 {advice}. {LAYERS_VARIABLE}=0 chooses the CPU without this warning."
            );
        } else if layers.is_some() {
            tracing::warn!(
                "{LAYERS_VARIABLE} is set, but this build uses no GPU. Install again with \
                 --features cuda, metal or vulkan."
            );
        }
        Ok(Placement::Cpu)
    });
    CHOSEN.clone().map_err(Error::Engine)
}

fn parse_layers(setting: &str) -> Result<Option<u16>, String> {
    let setting = setting.trim();
    // -1 is llama.cpp's own way to say it.
    if ["", "all", "-1"].iter().any(|all| setting.eq_ignore_ascii_case(all)) {
        return Ok(None);
    }
    setting.parse().map(Some).map_err(|_| {
        format!("{LAYERS_VARIABLE} is a number of layers, 0 for the CPU, or all; not {setting:?}")
    })
}

pub(crate) fn uses_gpu() -> bool {
    matches!(placement(), Ok(Placement::Gpu(_)))
}

/// The GPUs that models run on, taken together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gpu {
    pub name: String,
    /// By all programs.
    pub bytes_in_use: usize,
}

impl Gpu {
    /// As they are now. `None` where models run on the CPU.
    pub fn in_use() -> Option<Self> {
        let used = |(free, total): (usize, usize)| total.saturating_sub(free);
        let bytes = || gpus().iter().map(Device::memory).map(used).sum();
        uses_gpu().then(|| Self { name: list_gpus(Device::name), bytes_in_use: bytes() })
    }
}

fn with_free_memory(device: &Device) -> String {
    let (free, total) = device.memory();
    format!("{} ({:.1} of {:.1} GB free)", device.name(), gigabytes(free), gigabytes(total))
}

fn gigabytes(bytes: usize) -> f64 {
    bytes as f64 / 1e9
}

/// As llama.cpp chooses: integrated GPUs only where there is no other.
fn gpus() -> Vec<Device> {
    let discrete = Device::of_kind(sys::GGML_BACKEND_DEVICE_TYPE_GPU);
    if discrete.is_empty() { Device::of_kind(sys::GGML_BACKEND_DEVICE_TYPE_IGPU) } else { discrete }
}

fn list_gpus(describe: fn(&Device) -> String) -> String {
    gpus().iter().map(describe).collect::<Vec<_>>().join(" and ")
}

/// Says, once, where models run.
pub(super) fn announce(placement: Placement) {
    static SAID: Once = Once::new();
    SAID.call_once(|| match placement {
        Placement::Gpu(layers) => {
            let share = layers.map(|layers| format!(", with at most {layers} layers on it"));
            let gpus = list_gpus(with_free_memory);
            tracing::info!("Running on the GPU: {gpus}{}.", share.unwrap_or_default());
        }
        Placement::Cpu => {
            for cpu in Device::of_kind(sys::GGML_BACKEND_DEVICE_TYPE_CPU) {
                let total = gigabytes(cpu.memory().1);
                tracing::info!("Running on the CPU: {} ({total:.1} GB of memory).", cpu.name());
            }
            mention_unused_instructions();
        }
    });
}

/// llama.cpp picks its kernels when it is compiled, and `cargo install` stops at AVX2 unless told.
fn mention_unused_instructions() {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512f") && !kernels().contains("AVX512 = 1") {
        tracing::info!(
            "This CPU has AVX-512, which this build does not use. To use it, install again from \
             a checkout, with `cargo install --locked --path .`."
        );
    }
}

/// What to do, if `reason` is llama.cpp's account of running out of memory on a GPU.
pub(super) fn out_of_memory(reason: &str) -> Option<Error> {
    (uses_gpu() && reason.contains("alloc"))
        .then(|| Error::Engine(format!("{} (llama.cpp: {reason})", too_little_memory())))
}

/// For after a session has started. Some drivers report no memory at all.
pub(super) fn is_memory_scarce() -> bool {
    let is_scarce = |(free, total): (usize, usize)| total > 0 && free < SPARE_BYTES;
    uses_gpu() && gpus().iter().map(Device::memory).any(is_scarce)
}

pub(super) fn mention_scarce_memory() {
    if is_memory_scarce() {
        tracing::warn!("the run may fail: {}", too_little_memory());
    }
}

fn too_little_memory() -> String {
    format!(
        "there is too little memory for this model on {}. Close other programs that use the GPU, \
         choose a smaller --model, or set {LAYERS_VARIABLE} to put fewer of its layers there: 0 \
         uses the CPU alone",
        list_gpus(with_free_memory)
    )
}

/// Names the kernels in use. Other kernels round differently, so their readings are kept apart.
pub(super) fn kernels() -> &'static str {
    static KERNELS: LazyLock<String> = LazyLock::new(|| {
        let device = match placement() {
            Ok(Placement::Gpu(layers)) => {
                let layers = layers.map_or("all".to_owned(), |layers| layers.to_string());
                format!("{layers} layers on {}", list_gpus(Device::name))
            }
            _ => "cpu".to_owned(),
        };
        format!("llama-cpp-sys-2 0.1.161, {device}, {}", raw::system_info().trim())
    });
    &KERNELS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layers_are_a_number_or_all() {
        for (setting, layers) in [("", None), ("All", None), ("-1", None), (" 20 ", Some(20))] {
            assert_eq!(parse_layers(setting), Ok(layers));
        }
        assert!(parse_layers("half").unwrap_err().ends_with("not \"half\""));
    }
}
