//! The jury: a panel's agents on one model, scoring articles.

use newsjury_models::{Backend, Endpoint, Progress, Prompts};

use crate::answers::{Calibration, answers, expected_score, over_windows};
use crate::articles::Article;
use crate::assessment::Assessment;
use crate::error::{Result, Unscored};
use crate::panel::Panel;
use crate::reading::{Read, Reader, Resources, Window};
use crate::readout::Readout;

/// Before so many articles, a server's model has to show that it is still the same.
const ASKED_AT_ONCE: usize = 128;

/// A panel's agents on one model, ready to score articles.
pub struct Jury {
    readout: Readout,
    reader: Reader,
    agents: Vec<String>,
    is_calibrated: bool,
    /// Read with the first articles.
    calibration: Option<Calibration>,
}

impl Jury {
    /// A local model is loaded when an article first needs it, so a fully cached run never does.
    pub fn new(
        model: &dyn Backend,
        panel: &Panel,
        readout: Readout,
        resources: &Resources,
    ) -> Result<Self> {
        let agents = match &readout {
            Readout::Probe(probes) => probes.view().agents(panel),
            _ => panel.file.asked(),
        };
        // A written digit has no probability to divide.
        let has_probabilities = matches!(readout, Readout::Answer) && model.gives_probabilities();
        Ok(Self {
            reader: readout.reader(model, panel, resources)?,
            readout,
            agents: agents.iter().map(|agent| agent.name.clone()).collect(),
            is_calibrated: panel.file.calibrate && has_probabilities,
            calibration: None,
        })
    }

    /// As [`new`](Self::new), on a server's model. That takes any readout but probes.
    pub fn remote(
        endpoint: &Endpoint,
        panel: &Panel,
        readout: Readout,
        resources: &Resources,
    ) -> Result<Self> {
        Self::new(endpoint, panel, readout, resources)
    }

    /// The panel's agents that it scores. Those that read a token statistic need probes on a
    /// local decoder, and are otherwise left out.
    pub fn agent_names(&self) -> &[String] {
        &self.agents
    }

    /// The layer after which the model stops. `None` if it runs to its end.
    pub fn last_layer(&self) -> Option<usize> {
        let Readout::Probe(probes) = &self.readout else { return None };
        probes.view().layers.last().copied().filter(|_| !probes.view().with_statistics)
    }

    /// Adds nothing to the cache from here on, as suits probes that are used once.
    pub fn spare_cache(&mut self) {
        self.reader.cache.stop_writing();
    }

    /// One result per article, in order. Pass many at a time: they are spread over the cores.
    pub fn score(
        &mut self,
        articles: &[Article],
        progress: Progress,
    ) -> Result<Vec<Result<Assessment, Unscored>>> {
        self.assess(articles, false, progress)
    }

    /// As [`score`](Self::score), with evidence.
    pub fn explain(
        &mut self,
        articles: &[Article],
        progress: Progress,
    ) -> Result<Vec<Result<Assessment, Unscored>>> {
        self.assess(articles, true, progress)
    }

    /// What the model would be asked about each window of an article. A local model is loaded to
    /// count the tokens.
    pub fn prompts(&mut self, article: &Article) -> Result<Result<Vec<Prompts>, Unscored>> {
        self.reader.prompts(article)
    }

    /// Has the model read an article even if it is cached, so that this can be timed.
    pub fn read_afresh(&mut self, article: &Article) -> Result<()> {
        let passage = self.reader.passage(article);
        self.reader.read([&passage], true, &|_| {}).map(drop)
    }

    fn assess(
        &mut self,
        articles: &[Article],
        with_evidence: bool,
        progress: Progress,
    ) -> Result<Vec<Result<Assessment, Unscored>>> {
        if let Readout::Probe(probes) = &self.readout {
            return probes.assess(&mut self.reader, articles, with_evidence, progress);
        }
        let mut outcomes = Vec::new();
        for batch in articles.chunks(ASKED_AT_ONCE) {
            let passages = Vec::from_iter(batch.iter().map(|it| self.reader.passage(it)));
            outcomes.extend(self.reader.read(&passages, false, progress)?);
        }
        if self.is_calibrated && self.calibration.is_none() {
            self.calibration = Some(Calibration::read(&mut self.reader)?);
        }
        Ok(outcomes.into_iter().map(|read| self.answered(&read?)).collect())
    }

    fn answered(&self, read: &Read) -> Result<Assessment, Unscored> {
        let answers = read.windows.iter().map(|window| self.scores_of(window));
        let answers = answers.collect::<Result<Vec<_>, _>>()?;
        let score = |agent: usize| {
            over_windows(read.windows.iter().zip(&answers).map(|(it, all)| (it.share, all[agent])))
        };
        Ok(Assessment {
            scores: (0..answers[0].len()).map(score).collect(),
            is_cut: read.is_cut(),
            computed_tokens: read.computed_tokens,
            ..Assessment::default()
        })
    }

    fn scores_of(&self, window: &Window) -> Result<Vec<f64>, Unscored> {
        let answers = answers(window);
        if !matches!(self.readout, Readout::Answer) {
            return Ok(answers.iter().map(|hundredths| hundredths.to_f64() / 100.0).collect());
        }
        let score = |(index, (digits, agent)): (usize, (_, &String))| {
            let habit = self.calibration.as_ref().map(|it| it.habit(index));
            expected_score(digits, habit).ok_or_else(|| Unscored::OffList(agent.clone()))
        };
        answers.chunks(10).zip(&self.agents).enumerate().map(score).collect()
    }
}
