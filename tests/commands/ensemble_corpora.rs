//! `newsjury study`, on the tiny model.

use crate::ensemble_support::json;
use crate::samples::articles;
use crate::support::{Desk, Row, Run};

/// One agent and no contrast set, which keeps the fits short.
const PANEL: &str =
    "name = 'plain'\nlabels = ['real', 'fake']\n[[agents]]\nname = 'tone'\nhigh = 'lurid'\n";

/// `a.csv` and `b.csv` have both labels, `c.csv` has fakes and satire, and `d.csv` other labels.
/// The last row of `b.csv` is the first of `a.csv`. `flip` swaps the labels of that file and copy.
fn corpora(flip: bool) -> Desk {
    let (desk, mut rows) = (Desk::new(), articles(60));
    rows.iter_mut().for_each(|row| row[2] = row[2].chars().take(240).collect());
    let (real, fake): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row[3] == "real");
    let relabel = |rows: &[[String; 4]], label: &str| -> Vec<_> {
        rows.iter().cloned().map(|[id, title, text, _]| [id, title, text, label.into()]).collect()
    };
    let [one, other] = if flip { ["fake", "legit"] } else { ["legit", "fake"] };
    let first = [relabel(&real[..14], one), relabel(&fake[..11], other)].concat();
    desk.write_articles("a.csv", &first);
    desk.write_articles("b.csv", &[&real[14..], &fake[11..22], &first[..1]].concat());
    desk.write_articles("c.csv", &[&fake[22..28], &relabel(&fake[28..], "satire")].concat());
    desk.write_articles("d.csv", &relabel(&real[..2], "mainstream"));
    desk.write("panel.toml", PANEL);
    desk
}

fn study(desk: &Desk, words: &str) -> Run {
    let words = format!("newsjury study -o run {words}");
    desk.run(&words.split(' ').collect::<Vec<_>>())
}

#[test]
fn each_corpus_is_judged_by_probes_and_baselines_that_never_saw_it() {
    let [plain, flipped] = [false, true].map(|flip| {
        let desk = corpora(flip);
        let flags =
            format!("a.csv b.csv c.csv d.csv --panel panel.toml --model {}", desk.tiny_model());
        let run = study(&desk, &flags).exits(0).says("having no row labelled real or fake: d");
        assert!(run.stdout.contains("Each corpus left out") && run.stdout.contains("fitted anew"));
        desk
    });
    let of = |desk: &Desk, corpus: &str| -> Vec<Row> {
        let mut rows = desk.rows("run/predictions.csv");
        rows.retain_mut(|row| row.remove("label").is_some() && row["fold"] == corpus);
        rows
    };
    assert_eq!(["a", "b", "c"].map(|corpus| of(&plain, corpus).len()), [25, 28, 6]);
    assert!(of(&plain, "a")[0].contains_key("tf_idf.probability"));
    assert_eq!(of(&plain, "a"), of(&flipped, "a"));
    assert_ne!(of(&plain, "c")[0]["score.tone"], of(&flipped, "c")[0]["score.tone"]);

    // The folder is an ensemble, and its probes know the rows that they were fitted on.
    plain.extract("c.csv", &["--ensemble", "run"]).exits(0);
    let folds: Vec<_> =
        plain.rows("scores.csv").iter().map(|row| row["probes.fold"].clone()).collect();
    assert_eq!(folds, ["3", "3", "3", "3", "3", "3", "", ""]);
    let run = study(&plain, "a.csv b.csv --panel panel.toml --probes run/probes.json");
    run.exits(2).says("also an input");
}

#[test]
fn the_design_follows_from_the_labels() {
    let desk = corpora(false);
    let run = study(&desk, "b.csv c.csv --readout cues").exits(0);
    run.says("only \"b\" has real rows").says("5 folds of rows");
    study(&desk, "c.csv").exits(2).says("no real rows");
    study(&desk, "a.csv --group label --readout cues").exits(2).says("`label`");

    // A column that newsjury has too, and one that marks the test rows.
    let mut table = csv::Writer::from_path(desk.path("one.csv")).unwrap();
    table.write_record(["id", "title", "text", "label", "source", "split"]).unwrap();
    for (row, cells) in articles(60).iter().enumerate() {
        let more = [["wire", "blog"][row / 30], ["train", "test"][row / 45]];
        table.write_record(cells.iter().map(String::as_str).chain(more)).unwrap();
    }
    table.flush().unwrap();
    for (flags, folds) in [("--group source", vec!["blog", "wire"]), ("--role split", vec!["test"])]
    {
        study(&desk, &format!("one.csv --features cues {flags}")).exits(0);
        let found = json(&desk.read("run/metrics.json"))["cross_validation"]["folds"].take();
        assert!(
            found.as_array().unwrap().iter().map(|fold| fold["name"].as_str().unwrap()).eq(folds)
        );
    }
}
