//! The panel, model and readout of a run, scoring its articles.

mod args;
mod endpoint;
mod plan;
pub(crate) mod sources;
mod trial;
mod writer;

use std::sync::Arc;

use anyhow::{Result, bail};
use newsjury_agents::articles::Article;
use newsjury_agents::cues::{CueCounts, Cues};
use newsjury_agents::models::Model;
use newsjury_agents::{Assessment, Endpoint, Jury, Panel, Readout, Unscored};
use newsjury_ensemble::{Ensemble, Identity};

use self::args::ReadoutName;
pub(crate) use self::args::{ModelArgs, ScorerArgs};
pub(crate) use self::endpoint::EndpointArgs;
pub(crate) use self::endpoint::REMOTE;
pub(crate) use self::plan::Plan;
use crate::input::Input;
use crate::progress::Progress;
use crate::shipped;

/// Enough to keep every core busy, and few enough for memory to stay flat.
const BATCH_ARTICLES: usize = 128;

pub(crate) struct Scorer {
    pub panel: Panel,
    /// As the scores file spells it.
    pub identity: Identity,
    /// The one that `--ensemble` names.
    pub ensemble: Option<Ensemble>,
    /// The languages that the probes cover. Empty where nothing is known.
    pub languages: Vec<String>,
    /// `None` for the cues alone.
    pub jury: Option<Jury>,
    pub cues: Arc<Cues>,
    /// Whether its model's answers are read, and have passed the trial or been excused from it.
    pub is_trusted_to_write: bool,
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
}

impl Scorer {
    /// Fetches the model, which can take minutes: check the input first.
    pub(crate) fn new(plan: Plan, default_model: &str) -> Result<Self> {
        let args = plan.args.clone();
        let mut scorer = Self::untried(plan, default_model)?;
        scorer.stand_trial(&args, default_model)?;
        Ok(scorer)
    }

    /// For showing or measuring what a model does.
    pub(crate) fn untried(
        Plan { args, panel, cues, ensemble, .. }: Plan,
        default_model: &str,
    ) -> Result<Self> {
        let mut identity = Identity::default();
        identity.panel = format!("{}#{}", panel.source, panel.value.fingerprint());
        let mut scorer = Self {
            panel: panel.value,
            identity,
            ensemble,
            languages: Vec::new(),
            jury: None,
            cues,
            is_trusted_to_write: false,
        };
        if args.readout == Some(ReadoutName::Cues) {
            scorer.identity.readout = "cues".into();
        } else {
            scorer.seat_jury(&args, default_model)?;
        }
        if let Some(trained) = scorer.ensemble.as_ref().map(Ensemble::identity)
            && !trained.model.is_empty()
            && let Some([field, theirs, ours]) = trained.difference(&scorer.identity)
        {
            bail!(
                "the ensemble was trained with the {field} {theirs:?}, and this run would use {ours:?}"
            );
        }
        Ok(scorer)
    }

    fn seat_jury(&mut self, args: &ScorerArgs, default_model: &str) -> Result<()> {
        let readout = args.readout;
        let is_answer = matches!(readout, None | Some(ReadoutName::Answer));
        if let Some(endpoint) = args.server.connect(args.model.model.as_deref(), is_answer)? {
            return self.seat_remote_jury(args, &endpoint);
        }
        let is_probed = matches!(readout, None | Some(ReadoutName::Probe));
        let named = args.probes.as_deref().map(sources::probes).transpose()?;
        let model_name = args
            .model
            .model
            .as_deref()
            .or(named.as_ref().map(|probes| probes.value.model_source()))
            // A panel's model is chosen for its probes, and may be unable to answer.
            .or(self.panel.model().filter(|&name| is_probed || !shipped::is_encoder(name)));
        let model = Model::fetch(model_name.unwrap_or(default_model))?;
        let probes = match named {
            None if is_probed => sources::shipped_probes(&model, &self.panel)?,
            named => named,
        };
        let (name, readout) = match (probes, readout) {
            (Some(probes), _) => {
                self.identity.probes = format!("{}#{}", probes.source, probes.value.fingerprint());
                self.languages = probes.value.languages().to_vec();
                ("probe", Readout::Probe(probes.value))
            }
            (None, Some(ReadoutName::Probe)) => bail!(
                "no probes ship for {} with this panel; make them with `agents fit` and pass --probes",
                model.source()
            ),
            (None, Some(ReadoutName::Generate)) => ("generate", Readout::Generate),
            (None, Some(ReadoutName::Classic)) => ("classic", Readout::Classic),
            (None, chosen) => {
                if chosen.is_none() {
                    tracing::info!(
                        "No probes ship for {} with this panel, so its answers are read.",
                        model.source()
                    );
                }
                ("answer", Readout::Answer)
            }
        };
        self.identity.model = format!("{}#{}", model.source(), model.fingerprint());
        self.identity.readout = name.into();
        self.jury = Some(Jury::new(&model, &self.panel, readout, &args.model.resources())?);
        Ok(())
    }

    fn seat_remote_jury(&mut self, args: &ScorerArgs, endpoint: &Endpoint) -> Result<()> {
        let (name, readout) = match args.readout {
            Some(ReadoutName::Generate) => ("generate", Readout::Generate),
            Some(ReadoutName::Classic) => ("classic", Readout::Classic),
            _ if endpoint.reads_log_probabilities() => ("answer", Readout::Answer),
            chosen => {
                if chosen != Some(ReadoutName::AnswerJson) {
                    tracing::info!(
                        "The server gives no usable log-probabilities for this model, so the model \
                         writes each rating, and the readout is answer-json."
                    );
                }
                ("answer-json", Readout::Answer)
            }
        };
        self.identity.model =
            format!("{REMOTE}{}#{}", endpoint.model_name(), endpoint.fingerprint());
        self.identity.readout = name.into();
        self.jury = Some(Jury::remote(endpoint, &self.panel, readout, &args.model.resources())?);
        Ok(())
    }

    /// The agents that give scores: none for the cues alone.
    pub(crate) fn agents(&self) -> Vec<String> {
        self.jury.as_ref().map_or(Vec::new(), |jury| jury.agent_names().to_vec())
    }

    /// Its name, as `--model` takes it. Empty for the cues alone.
    pub(crate) fn model(&self) -> &str {
        sources::split_identity(&self.identity.model).0
    }

    pub(crate) fn has_evidence(&self) -> bool {
        !self.identity.probes.is_empty()
    }

    pub(crate) fn maker(&self) -> Maker {
        let (identity, labels) = (self.identity.clone(), self.panel.labels().to_vec());
        Maker { identity, labels, agents: self.agents() }
    }

    /// Hands every article of `input` to `take`, in order.
    pub(crate) fn score_all(
        &mut self,
        input: &Input,
        with_evidence: bool,
        take: impl FnMut(Scored) -> Result<()>,
    ) -> Result<()> {
        let score = |batch, progress: &Progress| self.score(batch, with_evidence, progress);
        in_batches(input, with_evidence, score, take)
    }

    pub(crate) fn score(
        &mut self,
        articles: Vec<Article>,
        with_evidence: bool,
        progress: &Progress,
    ) -> Result<Vec<Scored>> {
        let with_evidence = with_evidence && self.has_evidence();
        let advance = |was_read| progress.advance(was_read);
        let assessments = match &mut self.jury {
            Some(jury) if with_evidence => jury.explain(&articles, &advance)?,
            Some(jury) => jury.score(&articles, &advance)?,
            None => {
                progress.0.inc(articles.len() as u64);
                Vec::new()
            }
        };
        let mut assessments = assessments.into_iter();
        let scored = |article: Article| {
            let cues = self.cues.count(&article.title, &article.text);
            let assessment = match assessments.next().transpose() {
                Ok(None) if article.text.trim().is_empty() => Err(Unscored::Empty),
                Ok(None) if cues.words == 0 => Err(Unscored::NoWords),
                assessment => assessment,
            };
            Scored { article, cues, assessment }
        };
        Ok(articles.into_iter().map(scored).collect())
    }
}

/// Hands what `work` makes of every article to `take`, in order. `is_awaited` takes smaller steps,
/// for someone who is waiting to read the first.
pub(crate) fn in_batches<T>(
    input: &Input,
    is_awaited: bool,
    mut work: impl FnMut(Vec<Article>, &Progress) -> Result<Vec<T>>,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let (progress, mut articles) = (Progress::new(input.len()), input.articles());
    let size = if is_awaited { BATCH_ARTICLES / 8 } else { BATCH_ARTICLES };
    loop {
        let batch = articles.by_ref().take(size).collect::<Result<Vec<_>>>()?;
        if batch.is_empty() {
            return Ok(());
        }
        let done = work(batch, &progress)?;
        progress.0.suspend(|| done.into_iter().try_for_each(&mut take))?;
    }
}
