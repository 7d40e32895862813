//! What ships in the binary, as data/shipped.toml lists and explains it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use newsjury_agents::{Panel, fingerprint};
use newsjury_ensemble::{Ensemble, Identity};
use serde::Deserialize;

use super::error::Result;

pub(crate) const DEFAULT_PANEL: &str = "news";
const MANIFEST_TEXT: &str = include_str!("../data/shipped.toml");
/// build.rs lists them.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

static MANIFEST: LazyLock<Manifest> = LazyLock::new(|| {
    let mut manifest: Manifest = toml::from_str(MANIFEST_TEXT).expect("a test reads the manifest");
    for panel in &mut manifest.panels {
        let unnamed = panel.fitted.iter_mut().filter(|it| it.name.is_empty());
        unnamed.for_each(|it| it.name = format!("{}-{}", panel.name, it.model));
    }
    manifest
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    encoders: Vec<String>,
    techniques: Vec<String>,
    panels: Vec<Task>,
}

/// A built-in panel, and all that ships for it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Task {
    pub name: String,
    #[serde(default)]
    pub wording: BTreeMap<String, String>,
    #[serde(default)]
    pub scales: BTreeMap<String, String>,
    pub screened_out: Option<String>,
    pub only_if: Option<[String; 2]>,
    pub fitted: Vec<Fitted>,
}

/// A panel's probes and ensemble for one model.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Fitted {
    /// What scores give as the source of these probes.
    #[serde(default)]
    pub name: String,
    pub model: String,
    pub languages: Vec<String>,
    pub screen_from: Option<f64>,
    pub undecided_from: Option<f64>,
}

fn file(path: &str) -> Option<&'static str> {
    FILES.iter().find(|(known, _)| *known == path).map(|(_, text)| *text)
}

pub(crate) fn tasks() -> &'static [Task] {
    &MANIFEST.panels
}

pub(crate) fn task(name: &str) -> Option<&'static Task> {
    tasks().iter().find(|task| task.name.eq_ignore_ascii_case(name))
}

/// The text of a built-in panel, of articles or of sentences.
pub(crate) fn panel(name: &str) -> Option<&'static str> {
    file(&format!("panels/{name}.toml"))
}

/// Each model that the panel `techniques` is fitted for, with that file.
pub(crate) fn markers() -> impl Iterator<Item = (&'static str, &'static str)> {
    let models = MANIFEST.techniques.iter();
    models.filter_map(|it| Some((it.as_str(), file(&format!("fitted/news-{it}/techniques.json"))?)))
}

/// The task whose panel this is, under whatever name it was found.
pub(crate) fn task_of(panel: &Panel) -> Option<&'static Task> {
    tasks().iter().find(|task| task.text() == panel.to_toml())
}

pub(crate) fn fitted(name: &str) -> Option<&'static Fitted> {
    tasks().iter().flat_map(|task| &task.fitted).find(|it| it.name.eq_ignore_ascii_case(name))
}

/// What ships, for any panel, for scores of this identity.
pub(crate) fn fitted_on(scores: &Identity) -> Result<Option<&'static Fitted>> {
    tasks().iter().find_map(|task| task.fitted_on(scores).transpose()).transpose()
}

/// The file of the panel or the probes that scores name.
pub(crate) fn with_fingerprint(wanted: &str) -> Option<&'static str> {
    FILES.iter().map(|(_, text)| *text).find(|text| fingerprint(text.as_bytes()) == wanted)
}

pub(crate) fn is_encoder(preset: &str) -> bool {
    MANIFEST.encoders.iter().any(|name| name == preset)
}

/// The cues' word lists for a language code.
pub(crate) fn word_lists(code: &str) -> Option<&'static str> {
    file(&format!("cues/{code}.toml"))
}

/// The contrast set for a panel with the agents of a built-in one.
pub(crate) fn contrast_set(panel: &Panel) -> Result<Option<&'static str>> {
    Ok(tasks_like(panel)?.iter().find_map(|it| file(&format!("contrast/{}-fit.jsonl", it.name))))
}

/// Those whose agents have the same names.
pub(crate) fn tasks_like(panel: &Panel) -> Result<Vec<&'static Task>> {
    let mut alike = Vec::new();
    for task in tasks() {
        let own = Panel::from_toml(task.text())?;
        alike.extend((own.agent_names() == panel.agent_names()).then_some(task));
    }
    Ok(alike)
}

impl Task {
    pub(crate) fn text(&self) -> &'static str {
        panel(&self.name).unwrap_or_default()
    }

    /// Changes with all that ships for it, and with the rules for its verdicts.
    pub(crate) fn fingerprint(&self) -> String {
        let files = self.fitted.iter().flat_map(|it| [it.file("ensemble"), it.screen()]);
        fingerprint(files.flatten().chain([MANIFEST_TEXT]).collect::<String>().as_bytes())
    }

    /// What ships for this model, given as `SOURCE#FINGERPRINT`.
    pub(crate) fn fitted_for(&self, model: &str) -> Result<Option<&Fitted>> {
        let weights = |identity: &str| identity.rsplit('#').next().map(String::from);
        for fitted in &self.fitted {
            if weights(&fitted.ensemble()?.identity().model) == weights(model) {
                return Ok(Some(fitted));
            }
        }
        Ok(None)
    }

    /// What ships for scores of this identity.
    pub(crate) fn fitted_on(&self, scores: &Identity) -> Result<Option<&Fitted>> {
        let Some(fitted) = self.fitted_for(&scores.model)? else { return Ok(None) };
        Ok(fitted.ensemble()?.identity().difference(scores).is_none().then_some(fitted))
    }
}

impl Fitted {
    fn file(&self, kind: &str) -> Option<&'static str> {
        file(&format!("fitted/{}/{kind}.json", self.name))
    }

    pub(crate) fn probes(&self) -> &'static str {
        self.file("probes").unwrap_or_default()
    }

    pub(crate) fn screen(&self) -> Option<&'static str> {
        self.file("screen")
    }

    pub(crate) fn ensemble(&self) -> Result<Ensemble> {
        Ok(Ensemble::from_json(self.file("ensemble").unwrap_or_default())?)
    }
}

#[cfg(test)]
mod tests {
    use newsjury_agents::{Marker, Probes};

    use super::*;

    #[test]
    fn the_manifest_and_the_files_agree() {
        assert_eq!(tasks()[0].name, DEFAULT_PANEL);
        for task in tasks() {
            let panel = Panel::from_toml(task.text()).unwrap();
            assert!(task.wording.keys().all(|label| panel.labels().contains(label)));
            assert!(task.scales.keys().all(|agent| panel.ends(agent).is_some()));
            for fitted in &task.fitted {
                let mut probes = Probes::from_json(fitted.probes()).unwrap();
                if let Some(screen) = fitted.screen() {
                    probes = probes.screened_by(Probes::from_json(screen).unwrap()).unwrap();
                }
                assert_eq!(fitted.screen().is_some(), fitted.screen_from.is_some());
                let ensemble = fitted.ensemble().unwrap();
                assert!(ensemble.identity().probes.ends_with(probes.fingerprint()));
                assert!(ensemble.identity().panel.ends_with(panel.fingerprint()));
            }
        }
        assert_eq!(markers().count(), MANIFEST.techniques.len());
        for (model, marker) in markers() {
            let probes = Probes::from_json(fitted(&format!("news-{model}")).unwrap().probes());
            assert!(Marker::from_json(marker).unwrap().suits(&probes.unwrap()));
        }
        let listed = tasks().iter().flat_map(|task| &task.fitted).count();
        assert_eq!(FILES.iter().filter(|(path, _)| path.ends_with("/probes.json")).count(), listed);
    }
}
