//! The jury: a panel's agents on one model, scoring articles.

use newsjury_models::{Backend, Endpoint, Progress, Prompts};

use crate::answers::{Calibration, answers, expected_score};
use crate::articles::Article;
use crate::error::{Result, Unscored};
use crate::panel::Panel;
use crate::probes::Evidence;
use crate::reading::{Read, Reader, Resources};
use crate::readout::Readout;

/// What the agents made of one article.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Assessment {
    /// One for each of the [jury's agents](Jury::agent_names), from 0 to 1.
    pub scores: Vec<f64>,
    /// Whether only the start of the article was read.
    pub is_cut: bool,
    /// Whether the text lies far from all that the probes were fitted on. Other readouts cannot tell.
    pub is_unfamiliar: bool,
    /// From 0 to 1, where the probes have a [screen](crate::Probes::screened_by).
    pub screen_score: Option<f64>,
    /// Per agent, every sentence that was read, the one that raised its score most first.
    /// Filled by [`Jury::explain`] with the probe readout, and otherwise empty.
    pub evidence: Vec<Vec<Evidence>>,
    /// The tokens that the model computed for it: 0 if the reading came from the cache.
    pub computed_tokens: usize,
}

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

    /// One result per article, in order. Pass many at a time: they are spread over the cores.
    pub fn score(
        &mut self,
        articles: &[Article],
        progress: Progress,
    ) -> Result<Vec<Result<Assessment, Unscored>>> {
        self.assess(articles, false, progress)
    }

    /// As [`score`](Self::score), with evidence. That takes token states, which the cache does not
    /// keep, so the model reads each article afresh.
    pub fn explain(
        &mut self,
        articles: &[Article],
        progress: Progress,
    ) -> Result<Vec<Result<Assessment, Unscored>>> {
        self.assess(articles, true, progress)
    }

    /// What the model would be asked about an article. A local model is loaded to count the tokens.
    pub fn prompts(&mut self, article: &Article) -> Result<Result<Prompts, Unscored>> {
        self.reader.prompts(article)
    }

    fn assess(
        &mut self,
        articles: &[Article],
        with_evidence: bool,
        progress: Progress,
    ) -> Result<Vec<Result<Assessment, Unscored>>> {
        let outcomes = self.reader.read(articles, with_evidence, progress)?;
        if self.is_calibrated && self.calibration.is_none() {
            self.calibration = Some(Calibration::read(&mut self.reader)?);
        }
        let assess = |outcome| match outcome {
            Ok(read) => self.assessment(&read, with_evidence),
            Err(reason) => Ok(Err(reason)),
        };
        outcomes.into_iter().map(assess).collect()
    }

    fn assessment(&self, read: &Read, with_evidence: bool) -> Result<Result<Assessment, Unscored>> {
        let mut assessment = Assessment {
            scores: Vec::new(),
            is_cut: read.readings[0].is_cut,
            is_unfamiliar: false,
            screen_score: None,
            evidence: Vec::new(),
            computed_tokens: read.computed_tokens,
        };
        match &self.readout {
            Readout::Probe(probes) => {
                let judged = probes.judge(&read.passage, &read.readings)?;
                assessment.scores = judged.scores();
                assessment.is_unfamiliar = judged.is_unfamiliar();
                assessment.screen_score = judged.screen_score();
                if with_evidence {
                    assessment.evidence = judged.evidence(&read.passage, &read.readings);
                }
            }
            Readout::Answer => {
                for (index, (digits, agent)) in
                    answers(read).chunks(10).zip(&self.agents).enumerate()
                {
                    let habit = self.calibration.as_ref().map(|it| it.habit(index));
                    match expected_score(digits, habit) {
                        Some(score) => assessment.scores.push(score),
                        None => return Ok(Err(Unscored::OffList(agent.clone()))),
                    }
                }
            }
            Readout::Generate | Readout::Classic => {
                assessment.scores.extend(answers(read).iter().map(|x| x.to_f64() / 100.0));
            }
        }
        Ok(Ok(assessment))
    }
}
