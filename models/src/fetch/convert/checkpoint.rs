//! The tensors in safetensors files. Only headers are held; data is read as it is written out.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use crate::fetch::error::{At, ModelError};

pub(super) struct Checkpoint {
    pub folder: PathBuf,
    tensors: HashMap<String, Stored>,
}

struct Stored {
    shard: PathBuf,
    start: u64,
    info: TensorInfo,
}

#[derive(Clone, Copy, PartialEq)]
enum Float {
    F32,
    F16,
    Bf16,
}

/// A tensor on its way into a GGUF file.
pub(super) struct Tensor {
    shape: Vec<usize>,
    data: Data,
}

enum Data {
    Computed(Vec<f32>),
    InFile { shard: PathBuf, start: u64, stored: Float, written: Float, head_size: Option<usize> },
}

impl Checkpoint {
    pub fn open(shards: &[PathBuf]) -> Result<Self, ModelError> {
        let mut tensors = HashMap::new();
        for shard in shards {
            let (data_start, header) = read_header(shard)?;
            for (name, info) in header.tensors() {
                let start = data_start + info.data_offsets.0 as u64;
                let stored = Stored { shard: shard.clone(), start, info: info.clone() };
                tensors.insert(plain_name(&name), stored);
            }
        }
        Ok(Self { folder: shards[0].with_file_name(""), tensors })
    }

    pub fn has(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }

    /// `shape` is what `config.json` leads one to expect, rows first.
    pub fn tensor(&self, name: &str, shape: &[u32]) -> Result<Tensor, ModelError> {
        let Some(Stored { shard, start, info }) = self.tensors.get(name) else {
            return Err(ModelError::damaged(&self.folder, format!("the weights lack {name}")));
        };
        let shape: Vec<usize> = shape.iter().map(|&size| size as usize).collect();
        if info.shape != shape {
            let fault =
                format!("{name} has shape {:?}, but config.json says {shape:?}", info.shape);
            return Err(ModelError::damaged(shard, fault));
        }
        let stored = match info.dtype {
            Dtype::F32 => Float::F32,
            Dtype::F16 => Float::F16,
            Dtype::BF16 => Float::Bf16,
            other => {
                return Err(ModelError::unsupported(format!("{other} weights"), "F32, F16, BF16"));
            }
        };
        let (shard, start) = (shard.clone(), *start);
        let data = Data::InFile { shard, start, stored, written: stored, head_size: None };
        let tensor = Tensor { shape, data };
        Ok(if tensor.shape.len() == 1 { tensor.widened() } else { tensor })
    }
}

/// The same name whether the model was saved bare, with a head on it, or long ago.
fn plain_name(name: &str) -> String {
    let bare = ["model.", "bert.", "roberta."].iter().find_map(|prefix| name.strip_prefix(prefix));
    bare.unwrap_or(name).replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
}

/// The header, and where the data after it starts.
fn read_header(shard: &Path) -> Result<(u64, Metadata), ModelError> {
    let mut file = File::open(shard).at(shard)?;
    let size = file.metadata().at(shard)?.len();
    let cut_short = || ModelError::damaged(shard, "cut short, or not a safetensors file");
    let mut length = [0; 8];
    file.read_exact(&mut length).map_err(|_| cut_short())?;
    let length = u64::from_le_bytes(length);
    let data_size = size.checked_sub(length.saturating_add(8)).ok_or_else(cut_short)?;
    let header: Metadata = serde_json::from_reader(BufReader::new(file.take(length)))
        .map_err(|error| ModelError::damaged(shard, error))?;
    if header.data_len() as u64 > data_size { Err(cut_short()) } else { Ok((8 + length, header)) }
}

impl Float {
    fn size(self) -> usize {
        if self == Self::F32 { 4 } else { 2 }
    }
}

impl Tensor {
    pub fn computed(values: Vec<f32>) -> Self {
        Self { shape: vec![values.len()], data: Data::Computed(values) }
    }

    /// Its rows, and then each once more with `shift` added.
    pub fn with_shifted_copy(self, shift: &[f32]) -> io::Result<Self> {
        let shape = vec![2 * self.shape[0], self.row_length()];
        let rows = self.values()?;
        let shifted = rows.iter().zip(shift.iter().cycle()).map(|(value, shift)| value + shift);
        Ok(Self { shape, data: Data::Computed(rows.iter().copied().chain(shifted).collect()) })
    }

    pub fn values(self) -> io::Result<Vec<f32>> {
        let mut bytes = Vec::new();
        self.widened().write(&mut bytes)?;
        Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
    }

    /// As 32-bit floats, which llama.cpp needs of whatever it adds to a state or scales it by.
    pub fn widened(mut self) -> Self {
        if let Data::InFile { written, .. } = &mut self.data {
            *written = Float::F32;
        }
        self
    }

    pub fn without_first_rows(mut self, rows: u32) -> Self {
        let row_length = self.row_length();
        if let Data::InFile { start, stored, .. } = &mut self.data {
            *start += (rows as usize * row_length * stored.size()) as u64;
            self.shape[0] -= rows as usize;
        }
        self
    }

    /// Within a head of size d, transformers' Llama rotates rows i and i + d/2 together, and
    /// llama.cpp's rotates rows 2i and 2i + 1.
    pub fn with_heads_interleaved(mut self, size: u32) -> Self {
        if let Data::InFile { head_size, .. } = &mut self.data {
            *head_size = Some(size as usize);
        }
        self
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn ggml_type(&self) -> u32 {
        match self.float() {
            Float::F32 => 0,
            Float::F16 => 1,
            Float::Bf16 => 30,
        }
    }

    pub fn bytes(&self) -> usize {
        self.shape[0] * self.row_length() * self.float().size()
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let (shard, start, stored, written, head_size) = match &self.data {
            Data::Computed(values) => {
                return values.iter().try_for_each(|value| out.write_all(&value.to_le_bytes()));
            }
            Data::InFile { shard, start, stored, written, head_size } => {
                (shard, *start, *stored, *written, *head_size)
            }
        };
        let mut file = File::open(shard)?;
        file.seek(SeekFrom::Start(start))?;
        let row_bytes = self.row_length() * stored.size();
        let rows_at_once = head_size.unwrap_or(256);
        let mut block = Vec::new();
        for first_row in (0..self.shape[0]).step_by(rows_at_once) {
            block.resize(rows_at_once.min(self.shape[0] - first_row) * row_bytes, 0);
            file.read_exact(&mut block)?;
            if head_size.is_some() {
                block = interleave(&block, row_bytes);
            }
            if stored != written {
                block = widen(&block, stored);
            }
            out.write_all(&block)?;
        }
        Ok(())
    }

    fn row_length(&self) -> usize {
        self.shape[1..].iter().product()
    }

    fn float(&self) -> Float {
        match self.data {
            Data::Computed(_) => Float::F32,
            Data::InFile { written, .. } => written,
        }
    }
}

fn interleave(head: &[u8], row_bytes: usize) -> Vec<u8> {
    let (first, second) = head.split_at(head.len() / 2);
    let pairs = first.chunks(row_bytes).zip(second.chunks(row_bytes));
    pairs.flat_map(|(a, b)| [a, b]).collect::<Vec<_>>().concat()
}

fn widen(halves: &[u8], stored: Float) -> Vec<u8> {
    let value = |&bytes: &[u8; 2]| match stored {
        Float::Bf16 => bf16::from_le_bytes(bytes).to_f32(),
        _ => f16::from_le_bytes(bytes).to_f32(),
    };
    halves.as_chunks().0.iter().map(value).flat_map(f32::to_le_bytes).collect()
}
