//! The jury: a panel's agents on one model, scoring articles.

use crate::answers::{Calibration, expected_score};
use crate::articles::Article;
use crate::error::{Result, Unscored};
use crate::models::Model;
use crate::panel::Panel;
use crate::passage::{Editor, Passage};
use crate::probes::Evidence;
use crate::reading::{Method, Outcome, Progress, Read, Reader, Request, Resources};
use crate::readout::Readout;
use crate::remote::{Endpoint, RemoteReader};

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

/// The prompts for one article, as the model gets them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prompts {
    /// Each agent's prompt and its length in tokens. An encoder has one for all. For a model
    /// on a server they are the messages, and the lengths are estimates.
    pub texts: Vec<(String, usize)>,
    /// The tokens that the model computes, once what the prompts share is counted once.
    pub computed_tokens: usize,
}

/// A panel's agents on one model, local or on a server, ready to score articles.
pub struct Jury {
    readout: Readout,
    editor: Editor,
    source: Source,
    agents: Vec<String>,
    /// `None` unless the panel calibrates its answers.
    calibration: Option<Calibration>,
}

/// Where readings come from. All that follows a reading is the same for both.
enum Source {
    Local(Box<Reader>),
    Remote(Box<RemoteReader>),
}

impl Source {
    fn request(&self) -> &Request {
        match self {
            Self::Local(reader) => &reader.request,
            Self::Remote(reader) => &reader.request,
        }
    }

    fn read(
        &mut self,
        passages: &[Result<Passage, Unscored>],
        is_fresh: bool,
        progress: Progress,
    ) -> Result<Vec<Outcome>> {
        match self {
            Self::Local(reader) => reader.read(passages, is_fresh, progress),
            Self::Remote(reader) => reader.read(passages, is_fresh, progress),
        }
    }

    fn prompts(&mut self, passage: &Passage) -> Result<Result<Prompts, Unscored>> {
        let reader = match self {
            Self::Local(reader) => reader,
            Self::Remote(reader) => return reader.prompts(passage),
        };
        let prepared = reader.prepared()?;
        let excerpt = prepared.excerpt(passage);
        let prompts = (0..prepared.frames.heads.len())
            .map(|agent| prepared.frames.prompt(agent, &excerpt.tokens));
        Ok(Ok(Prompts {
            texts: prompts.map(|tokens| (prepared.weights.spell(&tokens), tokens.len())).collect(),
            computed_tokens: prepared.work(&reader.request.method, &excerpt),
        }))
    }
}

impl Jury {
    /// The model is loaded when an article first needs it, so a fully cached run never does.
    pub fn new(
        model: &Model,
        panel: &Panel,
        readout: Readout,
        resources: &Resources,
    ) -> Result<Self> {
        if let Readout::Probe(probes) = &readout {
            probes.check(model, panel)?;
        }
        let (editor, request) = readout.plan(panel)?;
        let source = Source::Local(Box::new(Reader::new(model, request, resources)?));
        Ok(Self::seated(panel, readout, editor, source))
    }

    /// The same panel on a server's model, with any readout but probes.
    pub fn remote(
        endpoint: &Endpoint,
        panel: &Panel,
        readout: Readout,
        resources: &Resources,
    ) -> Result<Self> {
        let (editor, reader) = RemoteReader::new(endpoint, panel, &readout, resources)?;
        let mut jury = Self::seated(panel, readout, editor, Source::Remote(Box::new(reader)));
        // A written digit has no probability to divide.
        jury.calibration.take_if(|_| !endpoint.reads_log_probabilities());
        Ok(jury)
    }

    fn seated(panel: &Panel, readout: Readout, editor: Editor, source: Source) -> Self {
        let agents = match &readout {
            Readout::Probe(probes) => probes.view().agents(panel),
            _ => panel.file.asked(),
        };
        let agents = agents.iter().map(|agent| agent.name.clone()).collect();
        let calibrates = panel.file.calibrate && matches!(readout, Readout::Answer);
        Self { readout, editor, source, agents, calibration: calibrates.then(Calibration::default) }
    }

    /// The panel's agents that it scores. Those that read a token statistic need probes on a
    /// local decoder, and are otherwise left out.
    pub fn agent_names(&self) -> &[String] {
        &self.agents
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
        match self.editor.passage(article) {
            Ok(passage) => self.source.prompts(&passage),
            Err(reason) => Ok(Err(reason)),
        }
    }

    fn assess(
        &mut self,
        articles: &[Article],
        with_evidence: bool,
        progress: Progress,
    ) -> Result<Vec<Result<Assessment, Unscored>>> {
        let passages: Vec<_> =
            articles.iter().map(|article| self.editor.passage(article)).collect();
        let outcomes = self.source.read(&passages, with_evidence, progress)?;
        if let Some(calibration) = self.calibration.as_mut().filter(|it| !it.is_read()) {
            let empty = [self.editor.passage(&Article::new("", Calibration::EMPTY_TEXT))];
            *calibration = Calibration::new(self.source.read(&empty, false, &|_| {})?.remove(0))?;
        }
        let mut assessments = Vec::new();
        for (passage, outcome) in passages.into_iter().zip(outcomes) {
            assessments.push(match passage.and_then(|passage| Ok((passage, outcome?))) {
                Ok((passage, read)) => self.assessment(&passage, &read, with_evidence)?,
                Err(reason) => Err(reason),
            });
        }
        Ok(assessments)
    }

    fn assessment(
        &self,
        passage: &Passage,
        read: &Read,
        with_evidence: bool,
    ) -> Result<Result<Assessment, Unscored>> {
        let first = &read.readings[0];
        let mut assessment = Assessment {
            scores: Vec::new(),
            is_cut: first.is_cut,
            is_unfamiliar: false,
            screen_score: None,
            evidence: Vec::new(),
            computed_tokens: read.computed_tokens,
        };
        let request = self.source.request();
        match (&self.readout, &request.method) {
            (Readout::Probe(probes), _) => {
                let judged = probes.judge(passage, &read.readings)?;
                assessment.scores = judged.scores();
                assessment.is_unfamiliar = judged.is_unfamiliar();
                assessment.screen_score = judged.screen_score();
                if with_evidence {
                    assessment.evidence = judged.evidence(passage, read);
                }
            }
            (_, Method::Digits) => {
                let answers = first.values.chunks(10).zip(&request.agents);
                for (index, (digits, agent)) in answers.enumerate() {
                    let habit = self.calibration.as_ref().map(|it| it.habit(index));
                    match expected_score(digits, habit) {
                        Some(score) => assessment.scores.push(score),
                        None => return Ok(Err(Unscored::OffList(agent.clone()))),
                    }
                }
            }
            _ => assessment.scores.extend(first.values.iter().map(|x| x.to_f64() / 100.0)),
        }
        Ok(Ok(assessment))
    }
}
