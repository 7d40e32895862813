//! A disk that fills up.

use super::rig::{EXTRACT, FIT};
use crate::ensemble_support::Sheet;
use crate::support::Desk;

const REMEDY: &str = "make room";

#[test]
fn an_output_that_does_not_fit_leaves_the_earlier_one() {
    let desk = Desk::with_articles(60);
    desk.sh("agents extract in.csv --readout cues -o scores.csv").exits(0);
    std::fs::create_dir(desk.path("out")).unwrap();
    for (command, full) in [
        ("agents extract in.csv --readout cues", "cannot write out/a.csv"),
        ("ensemble predict scores.csv --label-free --prior 0.5", "cannot write out/a.csv"),
        ("newsjury triage in.csv --readout cues --prior 0.5", "cannot write out/a.csv"),
    ] {
        desk.write("out/a.csv", "earlier");
        let (line, earlier) = (format!("{command} -o out/a.csv"), desk.files("out"));
        desk.sh_with_room(500, &line).exits(2).says(full).says(REMEDY);
        assert_eq!(desk.files("out"), earlier);
        desk.sh(&line).exits(0);
        assert_eq!(desk.rows("out/a.csv").len(), 60);
        for output in ["/dev/full", "- > /dev/full"] {
            desk.sh(&format!("{command} -o {output}")).exits(2).says("cannot write").says(REMEDY);
        }
    }
    desk.sh("newsjury audit in.csv > /dev/full").exits(2).says(REMEDY);
}

#[test]
fn a_cache_that_fills_the_disk_keeps_what_it_has() {
    let desk = Desk::with_probes(30);
    for line in [FIT, EXTRACT] {
        let earlier = desk.files("out");
        desk.sh_with_room(100_000, line).exits(2).says("cache of readings").says(REMEDY);
        assert!(desk.files("out") == earlier);
        let resumed = desk.sh(line).exits(0).stderr;
        assert!(!resumed.contains("(0 from the cache"), "{resumed}");
        let files = desk.files("out");
        desk.empty_cache();
        desk.sh(line).exits(0);
        assert!(desk.files("out") == files);
        desk.empty_cache();
    }
}

#[test]
fn an_ensemble_that_does_not_fit_leaves_the_earlier_folder() {
    let desk = Sheet::new(60).desk();
    desk.sh("ensemble train scores.csv --label-free --prior 0.5 -o run").exits(0);
    let (line, earlier) = ("ensemble train scores.csv --epochs 1 -o run", desk.files("run"));
    desk.sh_with_room(20_000, line).exits(2).says("cannot write in run").says(REMEDY);
    assert!(desk.files("run") == earlier);
    desk.sh(line).exits(0);
    assert_eq!(desk.files("run").len(), 18);
}

#[test]
fn a_conversion_that_does_not_fit_leaves_nothing() {
    let desk = Desk::with_articles(2);
    let line = "agents pull tiny-qwen2:f32";
    // The copy of the weights takes 0.46 MB, and the result 0.91 MB.
    for (room, remedy) in [(100_000, REMEDY), (600_000, "has room"), (907_000, "has room")] {
        desk.sh_with_room(room, line).exits(2).says(remedy);
        assert_eq!(desk.converted("gguf").len() + desk.converted("partial").len(), 0);
    }
    desk.sh(line).exits(0);
}
