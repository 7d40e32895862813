//! Input past a limit, which must be refused within the memory that docs/files.md states.

use std::fs;

use crate::support::{Desk, Run, project_file};

const CAP_KB: usize = 1_000_000;

/// `script` is for the shell, and may have pipes.
fn capped(desk: &Desk, script: &str) -> Run {
    desk.write("script", format!("ulimit -v {CAP_KB}\n{script}"));
    desk.sh("sh script")
}

#[test]
fn articles_past_a_limit_are_refused() {
    let desk = Desk::new();
    desk.write(
        "deep.json",
        format!("[{{\"text\": {}{}}}]", "[".repeat(1_000_000), "]".repeat(1_000_000)),
    );
    desk.write("deep.html", "<div>".repeat(1_000_000));
    // Gzip files may be joined, so these unpack to 2 GB.
    for (name, start, unit) in
        [("row.csv.gz", "id,text\n1,", "a"), ("blank.csv.gz", "id,text\n", " ")]
    {
        desk.write("start", start);
        desk.write("unit", unit.repeat(1_000_000) + if unit == " " { "\n" } else { "" });
        desk.sh("gzip -f start unit").exits(0);
        let [start, unit] = ["start.gz", "unit.gz"].map(|name| fs::read(desk.path(name)).unwrap());
        desk.write(name, [start, unit.repeat(2000)].concat());
    }
    let sample = |name| project_file(&format!("tests/damaged/{name}"));
    for (file, limit) in [
        ("deep.json".into(), "limit of 127 levels"),
        ("deep.html".into(), "512 inside each other"),
        ("row.csv.gz".into(), "limit of 10 MB"),
        ("blank.csv.gz".into(), "500 times its size"),
        (sample("large-page.parquet"), "limit of 256 MB"),
        (sample("repeated-text.parquet"), "limit of 10 MB"),
        (sample("empty-rows.xlsx"), "500 times its size"),
        (sample("far-cell.xls"), "limit of 10000000 cells"),
    ] {
        capped(&desk, &format!("newsjury audit '{file}'")).exits(2).says(limit);
    }
}

#[test]
fn small_files_that_are_vast_as_trees_stay_within_the_cap() {
    let desk = Desk::new();
    let open: String = (0..400).map(|it| format!("<b id={it}>")).collect();
    desk.write("open.html", format!("<p>{open}{}", "<p>Words.".repeat(40_000)));
    capped(&desk, "newsjury audit open.html").exits(2).says("limit of 100000 tags");
    desk.write(
        "lists.json",
        format!("[{{\"text\":\"One\",\"x\":[{}0]}}]", "[0],".repeat(2_400_000)),
    );
    capped(&desk, "agents extract --readout cues lists.json").exits(0);
    for flag in ["--panel", "--probes"] {
        capped(&desk, &format!("agents extract lists.json {flag} /dev/zero"))
            .exits(2)
            .says("limit of 32 MB");
    }
}

#[test]
fn scores_past_a_limit_are_refused() {
    let desk = Desk::new();
    for (start, endless, limit) in [
        ("id,style\\n1,", "aaaaaaaa", "limit of 64 MiB"),
        ("id,style\\n1", ",,,,,,,,", "1000000 separators"),
        ("{\"id\":[", "0,0,0,0,", "limit of 64 MiB"),
    ] {
        let row = format!("(printf '{start}'; yes {endless} | tr -d '\\n')");
        capped(&desk, &format!("{row} | ensemble evaluate - --label-free --prior 0.5"))
            .exits(2)
            .says(limit);
    }
    for (values, limit) in [("[".repeat(200), "127 levels"), ("[0],".repeat(600_000), "separators")]
    {
        desk.write("scores.jsonl", format!("{{\"id\":[{values}"));
        capped(&desk, "ensemble evaluate scores.jsonl --label-free --prior 0.5")
            .exits(2)
            .says(limit);
    }
}
