//! Labels of 0 and 1 that the shipped agents contradict.

use crate::samples::articles;
use crate::support::Desk;

const ADVICE: &str = "--label-map 0=fake,1=real";

/// Sample articles, sorted by label, with `real` and `fake` in the labels' place.
fn relabelled(real: &str, fake: &str) -> Vec<[String; 4]> {
    let of = |name: &'static str, value: &str| {
        let rows = articles(60).into_iter().filter(|row| row[3] == name).take(12);
        Vec::from_iter(rows.map(|[id, title, text, _]| [id, title, text, value.to_owned()]))
    };
    [of("real", real), of("fake", fake)].concat()
}

#[test]
fn labels_that_the_agents_contradict_stop_the_run_unless_they_were_mapped() {
    let desk = Desk::new();
    desk.write_articles("usual.csv", &relabelled("0", "1"));
    desk.extract("usual.csv", &[]).exits(0).says("(0 from the cache");
    std::fs::remove_file(desk.path("scores.csv")).unwrap();

    let reversed = relabelled("1", "0");
    desk.write_articles("in.csv", &reversed);
    let stops = |run: crate::support::Run| run.exits(2).says("wrong way round");
    stops(desk.extract("in.csv", &[])).says(&format!("Add {ADVICE}"));
    assert_eq!(stops(desk.run(&["agents", "extract", "in.csv"])).stdout, "");
    stops(desk.run(&["agents", "fit", "in.csv", "-o", "probes.json"]))
        .says(&format!("Add {ADVICE}"));
    let line = |[_, title, text, label]: &[String; 4]| {
        format!("{}\n", serde_json::json!({ "title": title, "text": text, "label": label == "0" }))
    };
    let lines: String = reversed.iter().map(line).collect();
    stops(desk.pipe(&["agents", "extract", "-o", "scores.jsonl"], &lines))
        .says("Add --label-map false=real,true=fake");
    for output in ["scores.csv", "scores.jsonl", "probes.json"] {
        assert!(!desk.path(output).exists());
    }

    for (map, first) in [("0=fake,1=real", "real"), ("1=fake", "fake")] {
        desk.extract("in.csv", &["--label-map", map]).exits(0);
        assert_eq!(desk.rows("scores.csv")[0]["label"], first);
    }

    let mut unrelated = reversed;
    (0..).zip(&mut unrelated).for_each(|(row, cells)| cells[3] = (row % 2).to_string());
    desk.write_articles("unrelated.csv", &unrelated);
    desk.extract("unrelated.csv", &[]).exits(0);
}

#[test]
fn rows_in_a_language_that_the_probes_do_not_cover_contradict_nothing() {
    let row = |row: usize| {
        let (text, label) = match row % 2 {
            0 => (
                "El ayuntamiento aprobó el lunes las obras del puente, según dijo la alcaldesa",
                "1",
            ),
            _ => (
                "¡¡ESCÁNDALO!! ¡Los políticos nos MIENTEN y nos envenenan! ¡Comparte esto YA!",
                "0",
            ),
        };
        [row.to_string(), String::new(), format!("{text} ({row})"), label.into()]
    };
    let desk = Desk::new();
    desk.write_articles("in.csv", &Vec::from_iter((0..18).map(row)));
    desk.extract("in.csv", &[]).exits(0);
    let rows = desk.rows("scores.csv");
    let sums = Vec::from_iter(rows.iter().map(|row| crate::samples::scores(row).iter().sum()));
    let is_fake = Vec::from_iter(rows.iter().map(|row| row["label"] == "fake"));
    assert!(newsjury_ensemble::contradicts(&sums, &is_fake), "only the language spares them");
}
