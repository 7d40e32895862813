//! `ensemble train` replaces the files that it wrote, and no others.

use std::fs;

use crate::ensemble_support::{Sheet, ensemble};
use crate::support::{Desk, project_file};

const TRAIN: &str = "train scores.csv --epochs 1 -o run";
const LABEL_FREE: &str = "train scores.csv --label-free --prior 0.5 -o run";
const MINE: &str = "{\"format\": 1, \"by\": \"me\"}\n";
const NAMES: [&str; 7] = [
    "ensemble.json",
    "metrics.json",
    "report.html",
    "split.csv",
    "roc_curve.png",
    "panel.toml",
    "probes.json",
];

/// Its scores name a panel and probes, of which a run makes copies.
fn desk_with_sources(folder: &str) -> Desk {
    let (desk, mut sheet) = (Desk::new(), Sheet::new(60));
    fs::create_dir(desk.path(folder)).unwrap();
    for (field, name) in [("panel", "panel.toml"), ("probes", "probes.json")] {
        let path = desk.path(folder).join(name);
        fs::write(&path, field).unwrap();
        let fingerprint = newsjury_agents::fingerprint(field.as_bytes());
        sheet = sheet.fill(&[field], &format!("{}#{fingerprint}", path.display()));
    }
    desk.write("scores.csv", sheet.csv());
    desk
}

#[test]
fn a_users_file_stops_the_run_alone_or_in_an_earlier_runs_place() {
    let desk = desk_with_sources("sources");
    // Each refusal takes a training, so only one of the three cases goes through every name.
    let refuses_each = |step| {
        for name in NAMES.into_iter().step_by(step) {
            let path = format!("run/{name}");
            let earlier = fs::read(desk.path(&path));
            desk.write(&path, MINE);
            ensemble(&desk, TRAIN).exits(2).says(name).says("would be overwritten");
            assert_eq!(desk.read(&path), MINE);
            match earlier {
                Ok(bytes) => desk.write(&path, bytes),
                Err(_) => fs::remove_file(desk.path(&path)).unwrap(),
            }
        }
    };
    fs::create_dir(desk.path("run")).unwrap();
    refuses_each(3);
    assert_eq!(fs::read_dir(desk.path("run")).unwrap().count(), 0);
    ensemble(&desk, TRAIN).exits(0);
    refuses_each(1);
    // As the first release left it, with no list and fewer files.
    for file in fs::read_dir(desk.path("run")).unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        if !NAMES.contains(&name.as_str()) && !name.ends_with(".png") {
            fs::remove_file(file.path()).unwrap();
        }
    }
    refuses_each(3);
    ensemble(&desk, &format!("{TRAIN} --seed 1")).exits(0);
}

#[test]
fn a_run_clears_away_only_its_own_stale_files() {
    let desk = Sheet::new(60).desk();
    ensemble(&desk, TRAIN).exits(0);
    let annotated = desk.read("run/report.html").replace("<h1>", "<h1>My notes on the ");
    desk.write("run/report.html", &annotated);
    for _ in 0..2 {
        ensemble(&desk, LABEL_FREE).exits(0);
        assert!(desk.read("run/report.html") == annotated && !desk.path("run/split.csv").exists());
    }
    ensemble(&desk, TRAIN).exits(2).says("report.html");
}

#[test]
fn an_original_in_the_folder_does_not_become_a_copy() {
    let desk = desk_with_sources("run");
    ensemble(&desk, LABEL_FREE).exits(0);
    desk.write("scores.csv", desk.read("scores.csv").replace("run/panel.toml", "other.toml"));
    let [old, new] = ["panel", "other"].map(|text| newsjury_agents::fingerprint(text.as_bytes()));
    desk.write("scores.csv", desk.read("scores.csv").replace(&old, &new));
    desk.write("other.toml", "other");
    ensemble(&desk, LABEL_FREE).exits(2).says("panel.toml");
    assert_eq!(desk.read("run/panel.toml"), "panel");
}

#[test]
fn stored_folders_can_be_trained_into_again() {
    for stored in ["two-labels", "three-labels", "sketched"] {
        let desk = Sheet::new(60).desk();
        fs::create_dir(desk.path("run")).unwrap();
        for file in fs::read_dir(project_file(&format!("tests/formats/{stored}"))).unwrap() {
            let file = file.unwrap();
            if file.path().is_file() {
                fs::copy(file.path(), desk.path("run").join(file.file_name())).unwrap();
            }
        }
        ensemble(&desk, TRAIN).exits(0);
        assert!(desk.read("run/metrics.json").contains("sentiment"));
        assert!(desk.path("run/scores.csv").exists());
    }
}
