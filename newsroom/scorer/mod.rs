//! One panel on one model with one readout: articles in, scores out.

mod techniques;
mod trial;

use newsjury_agents::articles::Article;
use newsjury_agents::cues::CueCounts;
use newsjury_agents::models::Model;
use newsjury_agents::{
    self as agents, Assessment, Endpoint, Jury, Marker, Probes, Progress, Unscored, Writer,
};
use newsjury_ensemble::{Ensemble, Identity};

pub(crate) use self::trial::{failed_trial, tried_writer};
use super::config::{Config, Readout};
use super::error::{Error, Result, require};
use super::named::{self, WHOLE, split_identity};
use super::plan::{Plan, REMOTE};
use super::shipped;

pub(crate) struct Scorer {
    pub plan: Plan,
    /// As the scores file spells it.
    pub identity: Identity,
    /// The languages that the probes cover. Empty where nothing is known.
    pub languages: Vec<String>,
    /// `None` for the cues alone.
    pub jury: Option<Jury>,
    /// That of the probes.
    pub marker: Option<Marker>,
    /// Whether its model's answers are read, and have passed the trial or been excused from it.
    is_trusted_to_write: bool,
}

pub(crate) struct Scored {
    pub article: Article,
    pub cues: CueCounts,
    /// `Ok(None)` for the cues alone.
    pub assessment: Result<Option<Assessment>, Unscored>,
}

/// What a scores file says of the scorer.
#[derive(Clone)]
pub(crate) struct Maker {
    pub identity: Identity,
    pub labels: Vec<String>,
    pub agents: Vec<String>,
    /// The names that are counted, if any.
    pub techniques: Vec<String>,
}

impl Scorer {
    /// Fetches the model, which can take minutes: check the input first.
    pub(crate) fn new(plan: Plan, default_model: &str) -> Result<Self> {
        let mut scorer = Self::untried(plan, default_model)?;
        scorer.stand_trial()?;
        Ok(scorer)
    }

    /// For showing or measuring what a model does.
    pub(crate) fn untried(plan: Plan, default_model: &str) -> Result<Self> {
        let identity = Identity::default();
        let mut scorer = Self {
            plan,
            identity,
            languages: Vec::new(),
            jury: None,
            marker: None,
            is_trusted_to_write: false,
        };
        let readout = match scorer.plan.config.readout {
            Some(Readout::Cues) => Readout::Cues,
            asked => {
                match connect(&scorer.plan.config, matches!(asked, None | Some(Readout::Answer)))? {
                    Some(endpoint) => scorer.seat_remote_jury(&endpoint)?,
                    None => scorer.seat_jury(default_model)?,
                }
            }
        };
        let Plan { config, panel, panel_source, .. } = &scorer.plan;
        require!(
            config.techniques.is_none() || scorer.marker.is_some(),
            Config,
            "--techniques goes with --readout probe only"
        );
        let is_asked = matches!(readout, Readout::Answer | Readout::AnswerJson | Readout::Generate);
        let mark = if is_asked && panel.max_tokens().is_none() { WHOLE } else { "" };
        scorer.identity.panel = format!("{panel_source}#{}{mark}", panel.fingerprint());
        scorer.identity.readout = readout.name().into();
        let trained = scorer.plan.ensemble.as_ref().map(Ensemble::identity);
        match trained
            .filter(|it| !it.model.is_empty())
            .and_then(|it| it.difference(&scorer.identity))
        {
            Some([field, theirs, ours]) => Err(Error::Config(format!(
                "the ensemble was trained with the {field} {theirs:?}, and this run would use {ours:?}"
            ))),
            None => Ok(scorer),
        }
    }

    /// Gives the readout that it has settled on.
    fn seat_jury(&mut self, default_model: &str) -> Result<Readout> {
        let Plan { config, panel, panel_source, .. } = &mut self.plan;
        let is_probed = matches!(config.readout, None | Some(Readout::Probe));
        let own = config.probes.as_deref().map(named::probes).transpose()?;
        let name = (config.model.as_deref())
            .or(own.as_ref().map(|probes| probes.value.model_source()))
            // A panel's model is chosen for its probes, and may be unable to answer.
            .or(panel.model().filter(|&name| is_probed || !shipped::is_encoder(name)));
        let model = Model::fetch(match name {
            None if is_probed => named::probed_model(panel, default_model)?,
            _ => name.unwrap_or(default_model),
        })?;
        let probes = match own {
            None if is_probed => named::shipped_probes(&model, panel)?,
            own => own,
        };
        let (name, source) = (config.readout.unwrap_or(Readout::Answer), model.source());
        let (name, readout) = match probes {
            Some(probes) => {
                if let Some(edition) = named::edition_for(&probes.value, panel)? {
                    (*panel_source, *panel) = (edition.source, edition.value);
                }
                self.identity.probes = format!("{}#{}", probes.source, probes.value.fingerprint());
                self.languages = probes.value.languages().to_vec();
                self.marker = named::marker(config.techniques.as_deref(), panel, &probes.value)?;
                let marked =
                    self.marker.iter().cloned().try_fold(probes.value, Probes::marked_by)?;
                (Readout::Probe, agents::Readout::Probe(marked))
            }
            None => {
                require!(
                    name != Readout::Probe,
                    Config,
                    "no probes ship for {source} with this panel; make them with `agents fit` and \
                     pass --probes"
                );
                if config.readout.is_none() {
                    tracing::info!(
                        "No probes ship for {source} with this panel, so its answers are read."
                    );
                }
                (name, answering(name))
            }
        };
        self.identity.model = format!("{source}#{}", model.fingerprint());
        self.jury = Some(Jury::new(&model, panel, readout, &config.resources)?);
        Ok(name)
    }

    fn seat_remote_jury(&mut self, endpoint: &Endpoint) -> Result<Readout> {
        let Plan { config, panel, .. } = &self.plan;
        let mut name = config.readout.unwrap_or(Readout::Answer);
        if name == Readout::Answer && !endpoint.reads_log_probabilities() {
            tracing::info!(
                "The server gives no usable log-probabilities for this model, so the model writes \
                 each rating, and the readout is answer-json."
            );
            name = Readout::AnswerJson;
        }
        self.identity.model =
            format!("{REMOTE}{}#{}", endpoint.model_name(), endpoint.fingerprint());
        self.jury = Some(Jury::remote(endpoint, panel, answering(name), &config.resources)?);
        Ok(name)
    }

    /// The agents that give scores: none for the cues alone.
    pub(crate) fn agents(&self) -> Vec<String> {
        self.jury.as_ref().map_or(Vec::new(), |jury| jury.agent_names().to_vec())
    }

    /// Its name, as `--model` takes it. Empty for the cues alone.
    pub(crate) fn model(&self) -> &str {
        split_identity(&self.identity.model).0
    }

    pub(crate) fn has_evidence(&self) -> bool {
        !self.identity.probes.is_empty()
    }

    pub(crate) fn maker(&self) -> Maker {
        let (identity, labels) = (self.identity.clone(), self.plan.panel.labels().to_vec());
        let techniques = self.marker.iter().flat_map(Marker::names).map(String::from).collect();
        Maker { identity, labels, agents: self.agents(), techniques }
    }

    /// Its own model as a writer, if that is to be trusted.
    pub(crate) fn writer(&self) -> Result<Option<Writer>> {
        self.is_trusted_to_write.then(|| writer(&self.plan.config, self.model())).transpose()
    }

    pub(crate) fn score(
        &mut self,
        articles: Vec<Article>,
        with_evidence: bool,
        progress: Progress,
    ) -> Result<Vec<Scored>> {
        let with_evidence = with_evidence && self.has_evidence();
        let (jury, cues) = (&mut self.jury, &self.plan.cues);
        let (assessments, counts) = std::thread::scope(|scope| {
            let counts = articles.iter().map(|it| cues.count(&it.title, &it.text));
            let counting = scope.spawn(|| Vec::from_iter(counts));
            let assessments = match jury {
                Some(jury) if with_evidence => jury.explain(&articles, progress),
                Some(jury) => jury.score(&articles, progress),
                None => Ok(Vec::new()),
            };
            (assessments, counting.join().unwrap_or_else(|it| std::panic::resume_unwind(it)))
        });
        let mut assessments = assessments?.into_iter();
        let scored = |(article, cues): (Article, CueCounts)| {
            let assessment = assessments.next().map(|it| it.map(Some)).unwrap_or_else(|| {
                progress(true);
                match cues.words {
                    _ if article.text.trim().is_empty() => Err(Unscored::Empty),
                    0 => Err(Unscored::NoWords),
                    _ => Ok(None),
                }
            });
            let assessment =
                article.unread.clone().map_or(assessment, |why| Err(Unscored::Unread(why)));
            let mut scored = Scored { article, cues, assessment };
            self.settle_marks(&mut scored);
            scored
        };
        Ok(articles.into_iter().zip(counts).map(scored).collect())
    }
}

fn answering(readout: Readout) -> agents::Readout {
    match readout {
        Readout::Generate => agents::Readout::Generate,
        Readout::Classic => agents::Readout::Classic,
        _ => agents::Readout::Answer,
    }
}

/// `None` where the model is a local one.
fn connect(config: &Config, reads_log_probabilities: bool) -> Result<Option<Endpoint>> {
    let model = config.model.as_deref();
    let Some(server) = &config.server else {
        let name = model.unwrap_or_default();
        require!(
            !name.starts_with(REMOTE),
            Config,
            "the model {name:?} is on a server; name that server with --endpoint"
        );
        return Ok(None);
    };
    let mut options = server.options.clone();
    options.reads_log_probabilities &= reads_log_probabilities;
    let model = model.map(|model| model.strip_prefix(REMOTE).unwrap_or(model));
    Ok(Some(Endpoint::connect(&server.url, model, &options).map_err(agents::Error::from)?))
}

/// Fetches the model or meets the server, which can take minutes.
pub(crate) fn writer(config: &Config, default_model: &str) -> Result<Writer> {
    let Config { model, resources, .. } = config;
    Ok(match connect(config, false)? {
        Some(endpoint) => Writer::remote(&endpoint, resources)?,
        None => Writer::new(&Model::fetch(model.as_deref().unwrap_or(default_model))?, resources)?,
    })
}
