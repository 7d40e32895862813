//! A real llama-server on loopback. A test that starts one has `through_llama_server` in its name,
//! by which scripts/test.sh leaves it out where there is none.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use newsjury_agents::models::Model;

use crate::support::project_file;

static PROGRAM: LazyLock<String> = LazyLock::new(|| {
    let found = Command::new(project_file("scripts/llama-server.sh")).output().unwrap();
    let reason = String::from_utf8_lossy(&found.stderr);
    assert!(found.status.success(), "{reason}scripts/test.sh leaves this test out.");
    String::from_utf8(found.stdout).unwrap().trim().to_owned()
});

/// It stops when dropped.
pub struct LlamaServer {
    process: Child,
    /// For `--endpoint`.
    pub url: String,
}

impl LlamaServer {
    /// Serves `model`, named as for `--model`, under that name.
    pub fn start(model: &str) -> Self {
        let mut command = Command::new(&*PROGRAM);
        command.arg("--model").arg(Model::fetch(model).unwrap().path()).args(["--alias", model]);
        // One thread, since threads that wait for each other crawl beside other tests.
        command.args(["--threads", "1", "--parallel", "1", "--ctx-size", "8192", "--no-warmup"]);
        command.args(["--host", "127.0.0.1", "--port", "0"]);
        let process = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut server = Self { process, url: String::new() };
        let mut log = BufReader::new(server.process.stderr.take().unwrap());
        let mut said = String::new();
        while !said.contains("listening on http") {
            assert!(log.read_line(&mut said).unwrap() > 0, "llama-server did not start:\n{said}");
        }
        let (_, rest) = said.split_once("listening on ").unwrap();
        server.url = format!("{}/v1", rest.split_whitespace().next().unwrap());
        std::thread::spawn(move || std::io::copy(&mut log, &mut std::io::sink()));
        server
    }
}

impl Drop for LlamaServer {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}
