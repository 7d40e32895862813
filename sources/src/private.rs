//! Files that hold users' text, or what was made of it, and that only their owner may read.
//!
//! Outside Unix, files take their permissions from the user's own folders.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

/// SQLite keeps parts of a database in files of its name with these endings.
pub(crate) const SIDE_FILES: [&str; 3] = ["-journal", "-wal", "-shm"];

/// Makes an empty file, and any missing folders. What is there already stays as it is.
/// SQLite gives a database's side files the permissions of the database.
pub fn create(path: &Path) -> io::Result<()> {
    let (mut folders, mut file) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        folders.mode(0o700);
        file.mode(0o600);
    }
    folders.recursive(true).create(path.with_file_name(""))?;
    // Only a new file is opened: closing an old one would drop this process's SQLite locks on it.
    match file.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// Takes a file and its side files away from other users. Where it cannot, as with a file of
/// someone else's, it warns through `tracing`.
pub fn restrict(path: &Path) {
    // The side files lie beside the file itself, and not beside a link to it.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    #[cfg(unix)]
    for ending in [""].into_iter().chain(SIDE_FILES) {
        let mut file = path.clone();
        file.as_mut_os_string().push(ending);
        if let Ok(mode) = fs::metadata(&file).map(|about| about.permissions().mode())
            && mode & 0o077 != 0
            && let Err(error) = fs::set_permissions(&file, fs::Permissions::from_mode(mode & 0o700))
        {
            tracing::warn!("{} cannot be closed to other users: {error}", file.display());
        }
    }
}
