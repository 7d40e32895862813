//! An open file with a position of its own, so that two passes can run side by side.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::ReadError;

#[derive(Clone, Debug)]
pub(super) struct Handle {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl Handle {
    pub(super) fn new(file: File) -> Self {
        Self { file: Arc::new(Mutex::new(file)), position: 0 }
    }

    pub(super) fn at(&self, position: u64) -> Self {
        Self { file: Arc::clone(&self.file), position }
    }

    fn moving<T>(&mut self, action: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        let result = action(&mut file)?;
        self.position = file.stream_position()?;
        Ok(result)
    }
}

impl Read for Handle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.moving(|file| file.read(buffer))
    }
}

impl Write for Handle {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.moving(|file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Handle {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.moving(|file| file.seek(to))
    }
}

pub(super) fn cannot_copy(error: impl std::fmt::Display) -> ReadError {
    ReadError::new(format!("cannot be copied to TMPDIR: {error}"))
}
