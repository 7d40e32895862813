//! Writes GGUF version 3: a header, metadata, a table of tensors, then their aligned data.

use std::io::{self, Write};

use super::checkpoint::Tensor;

const ALIGNMENT: usize = 32;
const ARRAY: u32 = 9;

#[derive(Default)]
pub(super) struct Gguf {
    keys: u64,
    metadata: Vec<u8>,
    tensors: Vec<(String, Tensor)>,
}

/// What metadata can hold. `TYPE` is GGUF's number for it.
pub(super) trait Value {
    const TYPE: u32;
    fn encode(&self, out: &mut Vec<u8>);
}

macro_rules! numbers {
    ($($number:ty = $code:literal),*) => {$(
        impl Value for $number {
            const TYPE: u32 = $code;
            fn encode(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }
        }
    )*};
}
numbers!(u8 = 0, u32 = 4, i32 = 5, f32 = 6, u64 = 10);

impl Value for bool {
    const TYPE: u32 = 7;
    fn encode(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }
}

impl Value for &str {
    const TYPE: u32 = 8;
    fn encode(&self, out: &mut Vec<u8>) {
        (self.len() as u64).encode(out);
        out.extend(self.as_bytes());
    }
}

impl<T: Value> Value for Vec<T> {
    const TYPE: u32 = ARRAY;
    fn encode(&self, out: &mut Vec<u8>) {
        T::TYPE.encode(out);
        (self.len() as u64).encode(out);
        self.iter().for_each(|item| item.encode(out));
    }
}

impl Gguf {
    pub fn set<T: Value>(&mut self, key: &str, value: T) {
        self.keys += 1;
        key.encode(&mut self.metadata);
        T::TYPE.encode(&mut self.metadata);
        value.encode(&mut self.metadata);
    }

    pub fn add(&mut self, name: impl Into<String>, tensor: Tensor) {
        self.tensors.push((name.into(), tensor));
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut head = b"GGUF".to_vec();
        3u32.encode(&mut head);
        (self.tensors.len() as u64).encode(&mut head);
        self.keys.encode(&mut head);
        head.extend(&self.metadata);
        let mut offset = 0;
        for (name, tensor) in &self.tensors {
            name.as_str().encode(&mut head);
            (tensor.shape().len() as u32).encode(&mut head);
            // GGUF lists the fastest-changing dimension first.
            tensor.shape().iter().rev().for_each(|&size| (size as u64).encode(&mut head));
            tensor.ggml_type().encode(&mut head);
            (offset as u64).encode(&mut head);
            offset += tensor.bytes().next_multiple_of(ALIGNMENT);
        }
        out.write_all(&head)?;
        pad(out, head.len())?;
        for (_, tensor) in &self.tensors {
            tensor.write(out)?;
            pad(out, tensor.bytes())?;
        }
        Ok(())
    }
}

fn pad(out: &mut impl Write, written: usize) -> io::Result<()> {
    out.write_all(&[0; ALIGNMENT][..written.next_multiple_of(ALIGNMENT) - written])
}
