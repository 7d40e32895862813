//! The most memory that was in use while a readout ran.

use std::fs;

use newsjury_agents::models::Gpu;
use serde::Serialize;

#[derive(Default, Serialize)]
pub(crate) struct Peak {
    /// Resident in this process. Only Linux tells.
    #[serde(rename = "peak_megabytes")]
    pub process: Option<usize>,
    /// With the driver's share, and that of any other program. llama.cpp keeps its buffers between
    /// batches, so a look after each finds the peak.
    #[serde(rename = "peak_gpu_megabytes")]
    pub gpu: Option<usize>,
}

impl Peak {
    pub(super) fn from_now() -> Self {
        // Linux then forgets the peak so far. Where it will not, an earlier one may show.
        let _ = fs::write("/proc/self/clear_refs", "5");
        Self::default()
    }

    pub(super) fn update(&mut self) {
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let kibibytes = |line: &str| {
            let value = line.strip_prefix("VmHWM:").or(line.strip_prefix("VmRSS:"))?;
            value.split_whitespace().next()?.parse::<usize>().ok()
        };
        let process = status.lines().filter_map(kibibytes).max();
        self.process = self.process.max(process.map(|it| it * 1024 / 1_000_000));
        self.gpu = self.gpu.max(Gpu::in_use().map(|gpu| gpu.bytes_in_use / 1_000_000));
    }
}
