//! What was stored before articles were read whole still means the same, and so does what is
//! stored since. `tests/formats` has the files.

use std::fs;

use rusqlite::Connection;

use crate::formats::{OTHER_MACHINE, assert_alike, extract, rows, sample, tiny_model};
use crate::samples::{article, articles};
use crate::support::{Desk, project_file};

const AGENTS: [&str; 2] = ["fault", "remedy"];

#[test]
fn an_ensemble_on_the_earlier_shipped_probes_gives_its_verdicts() {
    let desk = Desk::new();
    fs::create_dir(desk.path("run")).unwrap();
    // The ensemble refuses copies whose fingerprints are not the ones that it names.
    for (from, to) in [
        (sample("opening/ensemble.json"), "run/ensemble.json"),
        (project_file("data/panels/news-opening.toml"), "run/panel.toml"),
        (project_file("data/fitted/news-smollm2-360m/probes.json"), "run/probes.json"),
    ] {
        fs::copy(from, desk.path(to)).unwrap();
    }
    let (texts, then) = (sample("opening/texts.csv"), rows("opening/verdicts.csv"));
    let check = ["newsjury", "check", &texts, "--json", "--ensemble", "run"];
    let found = desk.run(&check).exits(0).findings();
    assert!(found.iter().zip(&then).all(|(now, then)| now["verdict"] == then["verdict"]));
    assert!(found.len() == then.len() && found.iter().any(|finding| finding["cut"] == true));
    for flags in [
        &["--ensemble", "run", "--panel", "news"][..],
        &["--probes", "run/probes.json"],
        &["--model", "smollm2-360m"],
    ] {
        desk.extract(&texts, flags).exits(0);
        let predict = ["ensemble", "predict", "scores.csv", "--ensemble", "run", "-o", "now.csv"];
        desk.run(&predict).exits(0);
        assert_alike(&desk.rows("now.csv"), &then, &["verdict", "probability"], 0.05);
    }
}

#[test]
fn an_ensemble_on_answers_keeps_the_cut_that_its_panel_had_by_default() {
    let desk = Desk::new();
    let model = desk.tiny_model();
    let mut texts = articles(20);
    texts.push(article("long", "", &"The council met again. ".repeat(100)));
    desk.write_articles("in.csv", &texts);
    let cut = |flags: &[&str]| {
        desk.extract("in.csv", flags).exits(0);
        desk.rows("scores.csv")[20]["cut"].clone()
    };
    assert_eq!(cut(&["--model", &model]), "false");
    desk.run(&["ensemble", "train", "scores.csv", "-o", "run"]).exits(0);
    assert_eq!(cut(&["--ensemble", "run"]), "false");
    desk.write("run/ensemble.json", desk.read("run/ensemble.json").replace("+whole", ""));
    let predict = ["ensemble", "predict", "scores.csv", "--ensemble", "run", "-o", "now.csv"];
    desk.run(&predict).exits(2).says("extract them again");
    assert_eq!(cut(&["--ensemble", "run"]), "true");
    desk.run(&predict).exits(0);
}

#[test]
fn stored_probes_and_states_of_whole_articles_give_the_stored_scores() {
    let desk = Desk::new();
    let (model, probes) = (tiny_model(&desk), sample("whole/probes.json"));
    let (flags, then) = (["--model", &model, "--probes", &probes], rows("whole/scores.csv"));
    let first = [&flags[..], &["--limit", "1"]].concat();
    extract(&desk, "whole", &first);
    fs::rename(desk.path("cache"), desk.path("keys")).unwrap();
    for (kept, emptied) in [("states", "readings"), ("readings", "states")] {
        fs::create_dir(desk.path("cache")).unwrap();
        desk.write("cache/readings.sqlite", fs::read(sample("whole/readings.sqlite")).unwrap());
        let cache = Connection::open(desk.path("cache/readings.sqlite")).unwrap();
        // Keys cover the instruction set, so the stored row takes the one that it has here.
        cache.execute("ATTACH ?1 AS here", [desk.path("keys/readings.sqlite").to_str()]).unwrap();
        let adopt = format!("UPDATE main.{kept} SET key = (SELECT key FROM here.{kept})");
        cache.execute_batch(&format!("{adopt}; DELETE FROM main.{emptied}")).unwrap();
        drop(cache);
        extract(&desk, "whole", &first).says("(1 from the cache, 0 tokens");
        assert_alike(&desk.rows("scores.csv"), &then[..1], &AGENTS, 1e-5);
        desk.empty_cache();
    }
    extract(&desk, "whole", &flags);
    assert_alike(&desk.rows("scores.csv"), &then, &AGENTS, OTHER_MACHINE);
}
