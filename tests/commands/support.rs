//! A scratch folder, with its own cache of readings, in which to run the commands.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub struct Desk {
    folder: tempfile::TempDir,
    /// Tiny models and mock servers would fail it.
    skips_trial: bool,
}

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub type Row = std::collections::HashMap<String, String>;

/// A path that Cargo names. The variable overrides it, for a test binary on another machine.
macro_rules! cargo_path {
    ($name:literal) => {
        PathBuf::from(std::env::var_os($name).unwrap_or(env!($name).into()))
    };
}

/// A file of the repository, as an argument for a command.
pub fn project_file(path: &str) -> String {
    cargo_path!("CARGO_MANIFEST_DIR").join(path).display().to_string()
}

impl Desk {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), skips_trial: true }
    }

    /// With no setting that a user would not have.
    pub fn with_trial() -> Self {
        Self { skips_trial: false, ..Self::new() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
        let mut reader = csv::Reader::from_path(self.path(name)).unwrap();
        reader.deserialize().map(Result::unwrap).collect()
    }

    /// `words` starts with the command's name.
    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(match words[0] {
            "agents" => cargo_path!("CARGO_BIN_EXE_agents"),
            "ensemble" => cargo_path!("CARGO_BIN_EXE_ensemble"),
            "newsjury" => cargo_path!("CARGO_BIN_EXE_newsjury"),
            other => panic!("no command {other}"),
        });
        command.args(&words[1..]).current_dir(self.folder.path());
        command.env("NEWSJURY_CACHE", self.path("cache")).env("XDG_DATA_HOME", self.path("data"));
        command.env("NEWSJURY_SKIP_TRIAL", if self.skips_trial { "1" } else { "" });
        command
    }

    pub fn run(&self, words: &[&str]) -> Run {
        self.pipe(words, "")
    }

    pub fn pipe(&self, words: &[&str], stdin: &str) -> Run {
        let mut command = self.command(words);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // A command that refuses its flags never reads its input.
        let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
        let output = child.wait_with_output().unwrap();
        Run {
            status: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "no {words:?} in:\n{}", self.stderr);
        self
    }
}
