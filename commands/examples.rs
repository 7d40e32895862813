//! Holds the examples in `--help` and in the manual to the commands' real flags.

use std::fs;
use std::path::Path;

use clap::Command;

fn programs() -> [Command; 3] {
    [super::agents::definition(), super::ensemble::definition(), super::newsjury::definition()]
}

/// The calls of our programs in some lines of shell, each as its words. Panics at one that they refuse.
fn parsed_calls(shell: &str) -> Vec<Vec<&str>> {
    let mut calls = Vec::new();
    for line in shell.lines() {
        let code = line.split(" #").next().unwrap_or_default();
        for stage in code.split(['|', '&']) {
            let words = stage.split_whitespace().skip_while(|word| word.contains('='));
            let words = Vec::from_iter(words.take_while(|word| !word.starts_with(['>', '<'])));
            let is_called = |program: &Command| words.first() == Some(&program.get_name());
            let Some(program) = programs().into_iter().find(is_called) else { continue };
            match program.try_get_matches_from(&words) {
                Err(refusal) if refusal.use_stderr() => panic!("{line}\n{refusal}"),
                _ => calls.push(words),
            }
        }
    }
    calls
}

fn assert_explained(command: &Command, parents: &[&str]) {
    let path = [parents, &[command.get_name()]].concat();
    assert!(command.get_about().is_some(), "{path:?} does not say what it does");
    for argument in command.get_arguments() {
        assert!(argument.get_help().is_some(), "{path:?} does not explain {}", argument.get_id());
    }
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let has_example = parsed_calls(&examples).iter().any(|call| call.starts_with(&path));
    assert!(has_example, "{path:?} has no example of itself");
    command.get_subcommands().for_each(|subcommand| assert_explained(subcommand, &path));
}

#[test]
fn every_help_has_an_example_that_parses() {
    for program in programs() {
        assert_explained(&program, &[]);
        program.debug_assert();
    }
}

#[test]
fn every_command_in_the_manual_parses() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    let mut count = 0;
    for page in pages.chain([root.join("README.md")]) {
        let text = fs::read_to_string(page).unwrap().replace("\\\n", " ");
        for block in text.replace("```bash\n", "```sh\n").split("```sh\n").skip(1) {
            // The value of a variable is not known here.
            let lines = block.lines().take_while(|line| !line.contains("```"));
            count += lines.filter(|line| !line.contains('$')).flat_map(parsed_calls).count();
        }
    }
    assert!(count > 40, "only {count} commands were found");
}

#[test]
#[should_panic(expected = "--no-such-flag")]
fn a_wrong_example_is_caught() {
    parsed_calls("cat posts.jsonl | NAME=value agents extract --no-such-flag > scores.jsonl");
}
