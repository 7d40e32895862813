//! A study: from labelled articles to cross-validated figures, beside baselines.
//!
//! Probes are fitted to labels, so leaving rows out of the ensemble alone would not make them
//! unseen. Unless the user names the agents' weights, each fold gets probes of its own.

mod design;
mod refit;

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;

use newsjury_agents::Progress;
use newsjury_agents::articles::Article;
use newsjury_agents::models::Model;
use newsjury_ensemble::{
    FeatureSet, ReadSettings, Role, Scores, TrainSettings, Training, train, train_refitting,
};
use newsjury_sources::Shard;

pub(crate) use self::design::kept_columns;
use self::design::{Design, place};
use self::refit::Refitter;
use super::config::Readout;
use super::error::{Result, require};
use super::forms::scores::{Form, RowScores, ScoresFile};
use super::label_check::LabelCheck;
use super::named::split_identity;
use super::plan::Plan;
use super::scorer::Scorer;

/// Each fold reads every article's states again, and the cache keeps those of not many more.
const MOST_ROWS: usize = 40_000;
const BATCH_ROWS: usize = 256;

pub(crate) struct Study {
    plan: Plan,
    /// All of the input's rows, with no text in those that have no label.
    articles: Vec<Article>,
    design: Design,
    refitter: Option<Refitter>,
}

/// What the agents made of a study's articles.
pub(crate) struct Scoring {
    pub scores: Scores,
    /// The file of those that were fitted on all rows, if any were.
    pub probes: Option<String>,
    /// The labelled rows that have no scores.
    pub failures: usize,
}

impl Study {
    /// The `count` rows keep the [`kept_columns`].
    pub(crate) fn new(
        mut plan: Plan,
        (count, rows): (usize, impl Iterator<Item = Result<Article>>),
        columns: Vec<String>,
        settings: TrainSettings,
    ) -> Result<Self> {
        require!(
            count <= MOST_ROWS,
            Rows,
            "a study takes up to {MOST_ROWS} rows, not {count}; take a sample, or use `agents \
             extract` and then `ensemble train`"
        );
        let mut articles = rows.collect::<Result<Vec<_>>>()?;
        for article in articles.iter_mut().filter(|article| article.label.is_none()) {
            (article.title, article.text) = Default::default();
        }
        let design = Design::settle(&mut articles, plan.panel.labels(), columns, settings)?;
        design.settings.check()?;
        let config = &mut plan.config;
        if design.settings.features == Some(FeatureSet::Cues) && config.probes.is_none() {
            config.readout.get_or_insert(Readout::Cues);
        }
        let refits = (config.probes.is_none() && config.server.is_none())
            && matches!(config.readout, None | Some(Readout::Probe));
        let refitter = refits.then(|| Refitter::new(&plan, &articles)).transpose()?;
        Ok(Self { plan, articles, design, refitter })
    }

    /// With no file, the set of the built-in panel that has the same agents.
    pub(crate) fn add_contrast(&mut self, file: Option<&Path>) -> Result<()> {
        require!(
            file.is_none() || self.refitter.is_some(),
            Config,
            "--contrast is for fitting probes, and this study fits none"
        );
        self.refitter.iter_mut().try_for_each(|it| it.fitting.add_contrast(file))
    }

    /// How many [`score`](Self::score) reads.
    pub(crate) fn texts(&self) -> usize {
        self.design.members.len() + self.refitter.as_ref().map_or(0, |it| it.fitting.contrast.len())
    }

    /// Has the model read every labelled article. The scores name `home` as the file of any probes
    /// that are fitted here.
    pub(crate) fn score(&mut self, home: &Path, progress: Progress) -> Result<Scoring> {
        let (Self { plan, articles, design, refitter }, scratch) = (self, tempfile::tempdir()?);
        let learned = design.members.iter().filter(|(_, member)| member.role != Role::Test);
        let learned: Vec<_> = learned.map(|(&row, _)| row).collect();
        let probes = refitter.as_mut().map(|it| it.fit((articles, design), &learned, progress));
        let (probes, mut plan) = (probes.transpose()?, plan.clone());
        if let Some(json) = &probes {
            let path = scratch.path().join("probes.json");
            fs::write(&path, json)?;
            plan.config.probes = Some(path.display().to_string());
        }
        let (mut scorer, mut labels) =
            (Scorer::new(plan, Model::default_name())?, LabelCheck::default());
        articles.iter().try_for_each(|article| labels.add(article, &mut scorer))?;
        labels.judge(&mut scorer)?;
        let mut maker = scorer.maker();
        if probes.is_some() {
            maker.identity.probes =
                format!("{}#{}", home.display(), split_identity(&maker.identity.probes).1);
        }

        let path = scratch.path().join("scores.csv");
        let mut sink = BufWriter::new(File::create(&path)?);
        let stamp = Shard::WHOLE_STAMP.to_owned();
        let mut file = ScoresFile::start(&mut sink, Form::Csv, &maker, &design.columns, stamp)?;
        let (mut rows, mut failures) = (1.., 0);
        for batch in articles.chunks(BATCH_ROWS) {
            let labelled =
                batch.iter().filter(|article| article.label.is_some()).cloned().collect();
            // Fitting has counted the rows that it read.
            let count = |was_read| {
                if was_read || probes.is_none() {
                    progress(was_read)
                }
            };
            let mut scored = scorer.score(labelled, false, &count)?.into_iter();
            for (article, row) in batch.iter().zip(&mut rows) {
                let own = article.label.and_then(|_| scored.next());
                failures += usize::from(own.as_ref().is_some_and(|it| it.assessment.is_err()));
                let found = own
                    .map_or_else(|| RowScores::unread("it has no label"), |it| RowScores::of(&it));
                file.add(row, article, found)?;
            }
        }
        for name in design.settings.columns_mut() {
            if let Some(place) = place(&design.columns, name) {
                name.clone_from(&file.kept[place]);
            }
        }
        let mut reading = ReadSettings::default();
        reading.columns = design.settings.columns();
        file.finish()?;
        let texts = articles.iter().map(|article| [article.title.as_str(), &article.text]);
        Ok(Scoring {
            scores: Scores::read(&[path], &reading)?.with_texts(texts)?,
            probes,
            failures,
        })
    }

    pub(crate) fn measure(self, scores: &Scores) -> Result<Training> {
        let Self { articles, design, refitter, .. } = self;
        let Some(mut refitter) = refitter else { return Ok(train(scores, &design.settings)?) };
        train_refitting(scores, &design.settings, |round| {
            refitter.scores((&articles, &design), round)
        })
    }
}
