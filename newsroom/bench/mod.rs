//! How fast a model reads on this machine, in how much memory, and whether a GPU judges as the CPU
//! does. No model stands trial here, and every reading goes to a cache that is then deleted.

mod agreement;
mod memory;
mod speed;
mod texts;

use std::io;
use std::time::Duration;

use newsjury_agents::articles::Article;
use newsjury_agents::models::{BareSpeed, Gpu, Model};
use serde::Serialize;

pub(crate) use self::agreement::{Agreement, Inquiry, Opinion};
pub(crate) use self::speed::Speed;
pub(crate) use self::texts::{built_in, sample};
use super::config::{Config, Readout};
use super::error::{Result, require};

/// How many articles the CPU reads again after a GPU: with probes, and with any other readout.
const COMPARED_ARTICLES: [usize; 2] = [100, 2];

pub(crate) struct Bench {
    /// Its readout and its cache are not used.
    pub config: Config,
    /// If empty, all that the model has, with the one that it would use first.
    pub readouts: Vec<Readout>,
    /// By default the same model.
    pub classic_model: Option<String>,
    /// About how long each readout reads.
    pub period: Duration,
    /// By default some on a GPU, and none on the CPU.
    pub compared_articles: Option<usize>,
}

#[derive(Serialize)]
pub(crate) struct Report {
    /// The GPU's name, or `CPU`.
    pub device: String,
    pub threads: usize,
    /// The comparisons below are of the first.
    pub readouts: Vec<Speed>,
    pub equal_text: Option<EqualText>,
    pub bare: Option<Bare>,
    pub agreement: Option<Agreement>,
}

/// The first readout on the very text that the published method read.
#[derive(Serialize)]
pub(crate) struct EqualText {
    pub times_classic: f64,
    #[serde(flatten)]
    pub speed: Speed,
}

#[derive(Serialize)]
pub(crate) struct Bare {
    /// Of the best shape's tokens a second.
    pub share: f64,
    /// `None` for all of them.
    pub layers: Option<usize>,
    /// The best first.
    pub shapes: Vec<BareSpeed>,
}

impl Bench {
    /// A process keeps to one device, so `ask_cpu` has another one answer the inquiry.
    pub(crate) fn run(
        &self,
        articles: &[Article],
        ask_cpu: impl FnOnce(&Inquiry) -> io::Result<Vec<Opinion>>,
    ) -> Result<Report> {
        require!(!articles.is_empty(), Rows, "there is no article to read");
        let mut report = Report {
            device: Gpu::in_use().map_or("CPU".to_owned(), |gpu| gpu.name),
            threads: self.config.resources.threads.get(),
            readouts: self.speeds(articles)?,
            equal_text: None,
            bare: None,
            agreement: None,
        };
        let first = &report.readouts[0];
        let Some(model) = first.model.as_deref() else { return Ok(report) };
        let config = self.config_for(Readout::named(&first.readout), Some(model));

        let classic = report.readouts[1..].iter().find(|it| it.readout == Readout::Classic.name());
        if let Some(classic) = classic {
            let speed =
                Speed::of(&config, texts::equal(&articles[..classic.offered]), self.period)?;
            let times_classic = speed.articles_per_second / classic.articles_per_second;
            report.equal_text = Some(EqualText { times_classic, speed });
        }
        report.bare = Some(self.bare(model, first)?);

        let usual = COMPARED_ARTICLES[usize::from(config.readout != Some(Readout::Probe))];
        let count = self.compared_articles.or(Gpu::in_use().map(|_| usual)).unwrap_or(0);
        if count > 0 && first.unscored < first.offered {
            let inquiry = Inquiry::new(&config, &articles[..count.min(articles.len())]);
            report.agreement = Some(Agreement::of(&inquiry.answer()?, &ask_cpu(&inquiry)?));
        }
        Ok(report)
    }

    fn speeds(&self, articles: &[Article]) -> Result<Vec<Speed>> {
        let measure = |readout, model: Option<&str>| {
            Speed::of(&self.config_for(readout, model), articles.iter().cloned(), self.period)
        };
        let first = measure(self.readouts.first().copied(), None)?;
        let mut rest = match &self.readouts[..] {
            [_, rest @ ..] => rest.to_vec(),
            [] if first.is_encoder => vec![Readout::Cues],
            [] => vec![Readout::Answer, Readout::Generate, Readout::Classic, Readout::Cues],
        };
        rest.extend(self.classic_model.as_ref().map(|_| Readout::Classic));
        let (model, mut speeds) = (first.model.clone(), vec![first]);
        for readout in rest {
            if speeds.iter().all(|done| done.readout != readout.name()) {
                speeds.push(measure(Some(readout), model.as_deref())?);
            }
        }
        Ok(speeds)
    }

    fn config_for(&self, readout: Option<Readout>, model: Option<&str>) -> Config {
        let own = self.classic_model.as_deref().filter(|_| readout == Some(Readout::Classic));
        let model = own.or(self.config.model.as_deref()).or(model).map(String::from);
        let is_probed = matches!(readout, None | Some(Readout::Probe));
        let probes = self.config.probes.clone().filter(|_| is_probed);
        Config { model, readout, probes, ..self.config.clone() }
    }

    fn bare(&self, model: &str, ours: &Speed) -> Result<Bare> {
        tracing::info!("Timing llama.cpp alone.");
        let (layers, threads) = (ours.last_layer, self.config.resources.threads);
        let shapes = Model::fetch(model)?.bare_speeds(layers, threads, self.period / 8);
        let mut shapes = shapes.map_err(newsjury_agents::Error::from)?;
        shapes.sort_by(|a, b| b.tokens_per_second.total_cmp(&a.tokens_per_second));
        Ok(Bare { share: ours.tokens_per_second / shapes[0].tokens_per_second, layers, shapes })
    }
}
