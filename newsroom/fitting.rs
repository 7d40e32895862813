//! Fitting a panel's probes to labelled articles.

use std::collections::BTreeMap;
use std::path::Path;

use newsjury_agents::articles::Article;
use newsjury_agents::models::Model;
use newsjury_agents::{
    Contrast, FitOptions, Fitted, FittedMarker, Marker, Panel, Probes, Progress,
};
use newsjury_ensemble::auc;

use super::error::{Error, Result, require};
use super::label_check::LabelCheck;
use super::plan::Plan;
use super::scorer::Scorer;
use super::{named, shipped};

/// Fitting holds every row's states in memory, about 50 kB a row on the default model.
const MAX_ROWS: usize = 100_000;
/// A language with a smaller share of the rows is a stray, which the probes have not learned.
const LEAST_LANGUAGE_SHARE: f64 = 0.05;

pub(crate) struct Fitting {
    plan: Plan,
    pub articles: Vec<Article>,
    pub contrast: Contrast,
}

impl Fitting {
    /// Takes the labelled ones among `count` rows.
    pub(crate) fn of_rows(
        plan: Plan,
        count: usize,
        rows: impl Iterator<Item = Result<Article>>,
    ) -> Result<Self> {
        let mut fitting = Self::of_all_rows(plan, count, rows)?;
        fitting.articles.retain(|article| article.label.is_some());
        Ok(fitting)
    }

    pub(crate) fn of_all_rows(
        plan: Plan,
        count: usize,
        rows: impl Iterator<Item = Result<Article>>,
    ) -> Result<Self> {
        require!(
            count <= MAX_ROWS,
            Rows,
            "fitting takes up to {MAX_ROWS} rows, not {count}; use --limit"
        );
        Ok(Self { plan, articles: rows.collect::<Result<_>>()?, contrast: Contrast::default() })
    }

    pub(crate) fn of_examples(plan: Plan) -> Result<Self> {
        let articles = plan.panel.examples();
        require!(
            !articles.is_empty(),
            Rows,
            "name a FILE of labelled rows, or write `examples` into the panel"
        );
        tracing::info!("No file is named, so the panel's descriptions and examples are fitted on.");
        Ok(Self { plan, articles, contrast: Contrast::default() })
    }

    /// With no file, the set of the built-in panel that has the same agents.
    pub(crate) fn add_contrast(&mut self, file: Option<&Path>) -> Result<()> {
        let panel = &self.plan.panel;
        let parse = |lines: &str| Contrast::from_json_lines(lines, panel);
        if let Some(path) = file {
            self.contrast = named::from_file(path, parse)?.value;
        } else if let Some(lines) = shipped::contrast_set(panel)? {
            self.contrast = parse(lines)?;
        } else if panel.has_twin_agents() {
            tracing::warn!(
                "with no --contrast set, agents that learn the same label will score much alike"
            );
        }
        Ok(())
    }

    /// Fetches the model, and gives the panel's settings for it.
    pub(crate) fn prepare(&self) -> Result<(Model, FitOptions)> {
        let Plan { config, panel, .. } = &self.plan;
        let name = config.model.as_deref().or(panel.model());
        let usual = || named::probed_model(panel, Model::default_name());
        let model = Model::fetch(name.map_or_else(usual, Ok)?)?;
        if self.articles.iter().any(|article| article.label_by_convention.is_some())
            && named::shipped_probes(&model, panel)?.is_some()
        {
            let mut scorer = Scorer::new(self.plan.clone(), Model::default_name())?;
            let mut check = LabelCheck::default();
            self.articles.iter().try_for_each(|article| check.add(article, &mut scorer))?;
            check.judge(&mut scorer)?;
        }
        let mut options = panel.fit_options(&model);
        options.languages = self.languages();
        Ok((model, options))
    }

    pub(crate) fn fit(
        &self,
        model: &Model,
        options: &FitOptions,
        progress: Progress,
    ) -> Result<Fitted> {
        let (Plan { config, panel, .. }, texts) =
            (&self.plan, (&self.articles[..], &self.contrast));
        Ok(Probes::fit(model, panel, texts, options, auc, &config.resources, progress)?)
    }

    /// Fits a panel of sentences beside the plan's probes, or those that ship for its panel.
    pub(crate) fn fit_marker(
        &self,
        sentences: &Panel,
        choose: impl FnOnce(FitOptions) -> FitOptions,
        progress: Progress,
    ) -> Result<FittedMarker> {
        let Plan { config, panel, .. } = &self.plan;
        let own = config.probes.as_deref().map(named::probes).transpose()?;
        let name = config.model.as_deref().or(own.as_ref().map(|it| it.value.model_source()));
        let usual = || named::probed_model(panel, Model::SMALL);
        let model = Model::fetch(name.or(panel.model()).map_or_else(usual, Ok)?)?;
        let lacking = || {
            Error::Config(format!(
                "no probes ship for {} on this model; name yours with --probes",
                panel.name()
            ))
        };
        let probes =
            own.map_or_else(|| named::shipped_probes(&model, panel)?.ok_or_else(lacking), Ok)?;
        let mut options = sentences.fit_options(&model);
        // Many a sentence is too short to tell its language.
        options.languages = self.languages().into_iter().filter(|code| code != "und").collect();
        let (host, rows) = ((panel, &probes.value), &self.articles);
        Ok(Marker::fit(
            &model,
            host,
            sentences,
            rows,
            &choose(options),
            &config.resources,
            progress,
        )?)
    }

    fn languages(&self) -> Vec<String> {
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for Article { title, text, .. } in &self.articles {
            *counts.entry(self.plan.cues.count(title, text).language).or_default() += 1;
        }
        counts
            .retain(|_, count| *count as f64 >= LEAST_LANGUAGE_SHARE * self.articles.len() as f64);
        counts.into_keys().collect()
    }
}
