//! A file on its way to its place.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use same_file::Handle;

/// Room for the dot and the suffix within the usual limit on a name, of 255 bytes.
const MAX_NAME_BYTES: usize = 240;

/// `.NAME.part`, beside `NAME`. It is gone when dropped, and since its name is fixed, the next run
/// takes over what a killed one left.
pub struct Part {
    file: File,
    path: PathBuf,
    target: PathBuf,
    is_placed: bool,
}

impl Part {
    /// Waits for any other run that is writing the same file.
    pub fn claim(target: &Path) -> io::Result<Self> {
        let name = target.file_name().unwrap_or_default().to_string_lossy();
        let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
        let path = target.with_file_name(format!(".{name}.part"));
        loop {
            let file = OpenOptions::new().write(true).create(true).truncate(false).open(&path)?;
            // Some network disks have no locks. There, one run at a time must write a file.
            let is_locked = file.lock().is_ok();
            // The run that held the lock has since renamed or removed its file.
            let held = Handle::from_file(file.try_clone()?)?;
            if !is_locked || Handle::from_path(&path).is_ok_and(|named| named == held) {
                file.set_len(0)?;
                return Ok(Self { file, path, target: target.to_owned(), is_placed: false });
            }
        }
    }

    /// Takes the permissions of any earlier file first, so that what is private never lies open.
    pub fn fill(&mut self, mut contents: impl Read) -> io::Result<()> {
        let earlier = fs::metadata(&self.target).map(|earlier| earlier.permissions());
        if let Some(permissions) = earlier.ok().filter(|permissions| !permissions.readonly()) {
            // Not every kind of disk has them.
            let _ = self.file.set_permissions(permissions);
        }
        io::copy(&mut contents, &mut self.file)?;
        self.file.sync_all()
    }

    /// Takes the place of any earlier file.
    pub fn place(mut self) -> io::Result<()> {
        fs::rename(&self.path, &self.target)?;
        self.is_placed = true;
        Ok(())
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        if !self.is_placed {
            let _ = fs::remove_file(&self.path);
        }
    }
}
