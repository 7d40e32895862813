//! Runs the `sh` blocks of the README and the guides, as a reader would in a copy of the samples.
//! What cannot run here stands in `bash` blocks.

use std::path::Path;
use std::process::Command;
use std::{env, fs, iter};

use crate::support::{Desk, project_file};

const PAGES: [&str; 4] = ["README.md", "docs/desk.md", "docs/researcher.md", "docs/analyst.md"];

fn commands_of(page: &str) -> Vec<String> {
    let text = fs::read_to_string(project_file(page)).unwrap().replace("\\\n", " ");
    let blocks = text.split("```sh\n").skip(1);
    let lines = blocks.flat_map(|block| block.lines().take_while(|line| *line != "```"));
    lines.map(String::from).collect()
}

fn copy_samples(folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    for sample in fs::read_dir(project_file("data/samples")).unwrap().map(Result::unwrap) {
        fs::copy(sample.path(), folder.join(sample.file_name())).unwrap();
    }
}

/// A shell with the desk's settings, which finds the commands under test before any others.
fn shell(desk: &Desk) -> Command {
    let ours = desk.command(&["newsjury"]);
    let binaries = Path::new(ours.get_program()).parent().unwrap().to_owned();
    let usual = env::var_os("PATH").unwrap();
    let path = env::join_paths(iter::once(binaries).chain(env::split_paths(&usual))).unwrap();
    let mut shell = Command::new("bash");
    shell.envs(ours.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.env("PATH", path).args(["-o", "pipefail", "-c"]);
    shell
}

#[test]
fn every_command_of_the_readme_and_the_guides_runs() {
    // The pages share one cache, but no files, since a reader may start with any of them.
    let desk = Desk::with_trial();
    for page in PAGES {
        let (folder, commands) = (desk.path(page), commands_of(page));
        assert!(!commands.is_empty(), "{page} shows no command");
        copy_samples(&folder);
        for command in commands {
            let output = shell(&desk).arg(&command).current_dir(&folder).output().unwrap();
            let notices = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success(), "{page}: {command}\n{}\n{notices}", output.status);
        }
    }
}
