//! Shell completions.

use std::process::Command;

use crate::support::Desk;

/// What bash offers for the last of `words`.
fn offers(words: &[&str]) -> String {
    const COMPLETE: &str = r#"
        source ./script.bash
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        [[ $(complete -p "$1") =~ -F\ ([^ ]+) ]]
        "${BASH_REMATCH[1]}" "$1" "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
        echo -n "${COMPREPLY[*]}""#;
    let desk = Desk::new();
    desk.write("script.bash", desk.run(&[words[0], "completions", "bash"]).exits(0).stdout);
    let mut bash = Command::new("bash");
    bash.args(["-c", COMPLETE, "bash"]).args(words).current_dir(desk.path(""));
    String::from_utf8(bash.output().unwrap().stdout).unwrap()
}

#[test]
fn bash_completes_subcommands_flags_and_values() {
    assert_eq!(offers(&["agents", "ext"]), "extract");
    assert_eq!(offers(&["agents", "extract", "--readout", "gen"]), "generate");
    assert_eq!(offers(&["ensemble", "train", "--learn"]), "--learning-rate");
    assert_eq!(offers(&["newsjury", "check", "--js"]), "--json");
}

#[test]
fn other_shells_get_a_script_and_unknown_ones_a_list() {
    let desk = Desk::new();
    for shell in ["zsh", "fish", "elvish", "PowerShell"] {
        let script = desk.run(&["ensemble", "completions", shell]).exits(0).stdout;
        assert!(script.contains("learning-rate"), "{shell}: {script}");
    }
    desk.run(&["ensemble", "completions", "csh"]).exits(2).says("fish");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let desk = Desk::new();
    let output = desk.command(&["agents", "completions", "bash"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}
