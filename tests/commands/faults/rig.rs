//! Runs that have a folder of models to themselves, and can be stopped or held to a limit.

use std::collections::BTreeMap;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use crate::samples::articles;
use crate::support::{Desk, Run};
use crate::tiny_model::safetensors_folder;

pub const EXTRACT: &str = "agents extract in.csv --probes probes.json -o out/scores.csv";
pub const FIT: &str =
    "agents fit in.csv --model tiny-qwen2 --contrast-weight 0 --max-tokens 32 -o out/probes.json";
pub const CONVERTED: &str = "hf/newsjury/v1";

/// Files by name.
pub type Files = BTreeMap<String, Vec<u8>>;

impl Desk {
    /// With `in.csv`, of short articles, and the safetensors `tiny-qwen2`.
    pub fn with_articles(count: usize) -> Self {
        let numbered = |(number, [_, title, text, label]): (usize, [String; 4])| {
            let text = format!("{number} {}", text.chars().take(120).collect::<String>());
            [number.to_string(), format!("{number} {title}"), text, label]
        };
        let samples = articles(count).into_iter().cycle().take(count);
        let (desk, rows) = (Self::new(), Vec::from_iter(samples.enumerate().map(numbered)));
        desk.write_articles("in.csv", &rows);
        safetensors_folder(&desk.path(""));
        desk
    }

    /// The same with `probes.json`, which read the model in a few milliseconds an article.
    pub fn with_probes(count: usize) -> Self {
        let desk = Self::with_articles(count);
        desk.sh(&FIT.replace("-o out/", "--limit 20 -o ")).exits(0);
        desk.empty_cache();
        desk
    }

    /// A line for the shell. The command takes the shell's place, and so gets its signals.
    pub fn line(&self, line: &str) -> Command {
        let folder = Path::new(env!("CARGO_BIN_EXE_agents")).with_file_name("");
        let path = format!("{}:{}", folder.display(), env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command.args(["-c", &format!("exec {line}")]).current_dir(self.path(""));
        command.env("PATH", path).env("NEWSJURY_CACHE", self.path("cache"));
        command.env("NEWSJURY_SKIP_TRIAL", "1");
        command.env("HF_HOME", self.path("hf")).env("HF_HUB_CACHE", self.path("hf/hub"));
        command.env("HF_HUB_OFFLINE", "1").stdin(Stdio::null());
        command
    }

    pub fn sh(&self, line: &str) -> Run {
        finish(&mut self.line(line))
    }

    /// As on a disk on which no file can grow past this size.
    pub fn sh_with_room(&self, bytes: u64, line: &str) -> Run {
        finish(with_room(&mut self.line(line), bytes))
    }

    /// The system kills the run as it takes any file past this size.
    pub fn kill_at_byte(&self, bytes: u64, line: &str) {
        let mut command = self.line(line);
        // SAFETY: both calls may be made between fork and exec.
        unsafe {
            with_room(&mut command, bytes).pre_exec(|| {
                libc::signal(libc::SIGXFSZ, libc::SIG_DFL);
                libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
                Ok(())
            });
        }
        assert_eq!(command.output().unwrap().status.signal(), Some(libc::SIGXFSZ));
    }

    /// Sends `signal` a `delay` after `is_due`. False if the run had ended by then.
    pub fn stop(
        &self,
        line: &str,
        signal: i32,
        is_due: impl Fn() -> bool,
        delay: Duration,
    ) -> bool {
        let mut command = self.line(line);
        // SAFETY: `signal` may be called between fork and exec.
        unsafe {
            // A job in the background passes on that it ignores Ctrl-C.
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(())
            });
        }
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !is_due() && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_micros(200));
        }
        thread::sleep(delay);
        if child.try_wait().unwrap().is_none() {
            // SAFETY: the child has not been reaped, so the id is still its own.
            unsafe { libc::kill(child.id() as i32, signal) };
        }
        let status = child.wait().unwrap();
        assert!(status.success() || status.signal() == Some(signal), "{status}");
        !status.success()
    }

    /// The entries of a folder, hidden ones too. One that is a folder has no bytes.
    pub fn files(&self, folder: &str) -> Files {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().map(Result::unwrap);
        let file = |entry: fs::DirEntry| {
            (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap_or_default())
        };
        entries.map(file).collect()
    }

    /// The converted models, or their scratch folders.
    pub fn converted(&self, extension: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path(CONVERTED)).into_iter().flatten().flatten();
        let paths = entries.map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
    }

    /// Converts the tiny model, and gives its file.
    pub fn pull(&self) -> PathBuf {
        self.sh("agents pull tiny-qwen2").exits(0).stdout.trim_end().into()
    }
}

pub fn with_room(command: &mut Command, bytes: u64) -> &mut Command {
    // SAFETY: both calls may be made between fork and exec.
    unsafe {
        command.pre_exec(move || {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes });
            Ok(())
        })
    }
}

pub fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let (stdout, stderr) = (text(output.stdout), text(output.stderr));
    assert!(!stderr.contains("panicked"), "{stderr}");
    Run { status: output.status.code().unwrap_or(-1), stdout, stderr }
}

/// Starts them together. All must succeed.
pub fn at_once<const N: usize>(desk: &Desk, lines: [&str; N]) -> [Run; N] {
    thread::scope(|scope| {
        let runs = lines.map(|line| scope.spawn(move || desk.sh(line)));
        runs.map(|run| run.join().unwrap().exits(0))
    })
}
