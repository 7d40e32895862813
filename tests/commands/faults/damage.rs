//! Files that were damaged on disk, and models that nothing can be fitted on.

use std::fs;

use super::rig::{EXTRACT, FIT};
use crate::models::edit;
use crate::review_desk::eventually;
use crate::support::{Desk, project_file};
use crate::tiny_model::write_folder;

type Damage = fn(&mut Vec<u8>);

const HALVED: Damage = |bytes| bytes.truncate(bytes.len() / 2);

/// Flips a bit `offset` bytes after the first of these words.
fn flip_after(bytes: &mut [u8], words: &str, offset: usize) {
    let start = bytes.windows(words.len()).position(|found| found == words.as_bytes()).unwrap();
    bytes[start + words.len() + offset] ^= 1;
}

#[test]
fn a_damaged_cache_names_a_remedy_that_works() {
    let desk = Desk::with_probes(20);
    desk.sh(EXTRACT).exits(0);
    let scores = desk.files("out");
    let cache = desk.path("cache/readings.sqlite");
    for damage in [HALVED, |bytes| bytes[..100].fill(7), |bytes| bytes[4096..].fill(7)] {
        edit(&cache, damage);
        desk.sh(EXTRACT).exits(2).says("readings.sqlite").says("If it is damaged, delete it");
        fs::remove_file(&cache).unwrap();
        desk.sh(EXTRACT).exits(0);
        assert!(desk.files("out") == scores);
    }
}

#[test]
fn a_damaged_gguf_is_refused_even_where_llama_cpp_would_abort() {
    let desk = Desk::with_articles(1);
    let sound = desk.pull();
    let damages: [(Damage, _); _] = [
        (HALVED, "fetch it again"),
        (|bytes| bytes.truncate(10), "fetch it again"),
        (|bytes| bytes.clear(), "give a whole GGUF file"),
        (|bytes| bytes.reverse(), "give a whole GGUF file"),
        (|bytes| bytes[4..].reverse(), "fetch it again"),
        (|bytes| flip_after(bytes, "GGUF", 10), "fetch it again"),
        // A value comes after the four bytes of its type.
        (|bytes| flip_after(bytes, "block_count", 7), "fetch it again"),
        (|bytes| flip_after(bytes, "head_count", 4), "fetch it again"),
    ];
    for (damage, remedy) in damages {
        fs::copy(&sound, desk.path("a.gguf")).unwrap();
        edit(&desk.path("a.gguf"), damage);
        let line = "agents extract in.csv --model a.gguf --readout answer -o out/scores.csv";
        desk.sh(line).exits(2).says(remedy);
        assert_eq!(desk.files("out").len(), 0);
    }
}

/// With `a.gguf`, on which llama.cpp gives up at an emoji.
fn with_a_vocabulary_that_has_lost_a_byte() -> Desk {
    let desk = Desk::with_articles(1);
    write_folder("tiny-llama2", &desk.path(""));
    desk.write("tiny-llama2/chat_template.jinja", desk.read("tiny-qwen2/chat_template.jinja"));
    let sound = desk.sh("agents pull tiny-llama2").exits(0).stdout;
    fs::copy(sound.trim_end(), desk.path("a.gguf")).unwrap();
    edit(&desk.path("a.gguf"), |bytes| flip_after(bytes, "<0xF0", 0));
    desk
}

#[test]
fn the_desk_outlives_llama_cpp_and_gives_up_only_the_row_that_ended_it() {
    let desk = with_a_vocabulary_that_has_lost_a_byte();
    let flags = ["--model=a.gguf", "--readout=answer", "--check-only", "--threads=2"];
    let mut server = desk.serve(&flags);
    let check = |text: &str| server.post("/api/check", &serde_json::json!({ "text": text }));
    check("It is 😀.").refuses(500, "llama.cpp gave up");
    // A request that comes just before the restart would be cut off.
    eventually("the restart", || {
        (desk.read("desk.log").matches("Queues and").count() == 2).then_some(())
    });
    assert!(check("It is dry.").json(200)["error"].is_null());
    server.upload("name=a.csv", "text\nIt is wet.\nIt is 😀.\nIt is cold.\n").json(201);
    eventually("two more", || {
        (desk.read("desk.log").matches("Queues and").count() == 4).then_some(())
    });
    server.finish_queues();
    let rows = server.rows("");
    let failed: Vec<_> = rows.iter().filter(|row| !row["finding"]["error"].is_null()).collect();
    assert_eq!((rows.len(), failed.len(), failed[0]["id"].as_str()), (3, 1, Some("2")));
    assert!(failed[0]["finding"]["error"].as_str().unwrap().contains("cannot spell"));
    assert_eq!(server.process.try_wait().unwrap(), None);
}

#[test]
fn a_vocabulary_that_has_lost_a_byte_is_named() {
    let desk = with_a_vocabulary_that_has_lost_a_byte();
    desk.write("a.txt", "The first byte of 😀 is F0.");
    let line = "agents extract a.txt --model a.gguf --readout answer";
    desk.sh(line).exits(2).says("cannot spell").says("fetch it again");
}

#[test]
fn a_converted_model_that_has_changed_is_converted_again() {
    let desk = Desk::with_articles(1);
    let gguf = desk.pull();
    let sound = fs::read(&gguf).unwrap();
    edit(&gguf, |bytes| bytes[100_000] ^= 1);
    assert!(fs::read(desk.pull()).unwrap() == sound);
}

#[test]
fn damaged_probes_and_ensembles_name_the_command_that_makes_them() {
    let desk = Desk::with_probes(20);
    desk.sh(EXTRACT).exits(0);
    desk.sh("ensemble train out/scores.csv --label-free --prior 0.5 -o run").exits(0);
    for (file, remedy) in
        [("run/probes.json", "`agents fit`"), ("run/ensemble.json", "`ensemble train`")]
    {
        let sound = desk.read(file);
        for damage in [HALVED, |bytes| bytes.fill(0), |bytes| bytes.clear()] {
            edit(&desk.path(file), damage);
            desk.sh("newsjury check in.csv --ensemble run").exits(2).says(file).says(remedy);
            desk.write(file, &sound);
        }
    }
}

#[test]
fn a_library_that_panics_on_a_damaged_table_is_not_heard() {
    let file = project_file("tests/damaged/changed-byte.parquet");
    let run = Desk::new().run(&["newsjury", "audit", &file]).exits(2).says("its parser gave up");
    assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
}

#[test]
fn a_table_cut_inside_a_doubled_quote_is_refused_or_warned_of() {
    let desk = Desk::new();
    let audit = |table: String| desk.pipe(&["newsjury", "audit", "-"], &table);
    for text in [r#""She said ""#, r#""She said ""never""#] {
        audit(format!("id,text,label\n1,{text}")).exits(2).says("line 2").says("cut short");
        let warned = audit(format!("id,text\n1,{text}")).exits(0);
        assert_eq!(warned.stderr.matches("line 2: the file ends on a quote").count(), 1);
        assert_eq!(audit(format!("id,text\n1,{text}\n")).exits(0).stderr, "");
    }
    assert_eq!(audit("id,text\n1,\"She said \"\"never\"\"\"".into()).exits(0).stderr, "");
}

#[test]
fn fitting_says_what_is_wrong_with_its_rows_or_its_model() {
    let desk = Desk::with_articles(24);
    let sound = desk.read("in.csv");
    let same = "The same text.,real\nThe same text.,fake\n".repeat(12);
    for (table, cause) in [
        (sound.replace(",real\n", ",fake\n"), "0 rows labelled real"),
        (format!("text,label\n{same}"), "too few different texts"),
    ] {
        desk.write("in.csv", table);
        desk.sh(FIT).exits(2).says(cause);
    }
    desk.write("in.csv", sound);
    let weights = desk.sh("agents pull tiny-qwen2:f16").exits(0).stdout;
    // A byte of all ones makes every weight NaN.
    for (byte, cause) in [(0, "states are constant"), (0xFF, "arithmetic overflowed")] {
        fs::copy(weights.trim_end(), desk.path("a.gguf")).unwrap();
        edit(&desk.path("a.gguf"), |bytes| {
            let last_name = bytes.windows(7).rposition(|name| name == b".weight").unwrap();
            bytes[last_name + 48..].fill(byte);
        });
        desk.sh(&FIT.replace("tiny-qwen2", "a.gguf")).exits(2).says(cause);
    }
    assert_eq!(desk.files("out").len(), 0);
}
