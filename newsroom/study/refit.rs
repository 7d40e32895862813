//! Probes that are fitted on a part of a study's rows.

use std::collections::BTreeSet;

use newsjury_agents::articles::Article;
use newsjury_agents::models::Model;
use newsjury_agents::{FitOptions, Jury, Probes, Progress, Readout};
use newsjury_ensemble::{Role, Round, Scores};

use super::design::{Design, FOLDS, Member, essential};
use crate::newsroom::error::Result;
use crate::newsroom::fitting::Fitting;
use crate::newsroom::named;
use crate::newsroom::plan::Plan;

/// As in the shipped probes, which are meant for new sources too.
const GROUP_AGREEMENT: f32 = 15.0;

pub(super) struct Refitter {
    plan: Plan,
    pub fitting: Fitting,
    model: Model,
    options: FitOptions,
}

impl Refitter {
    /// It reads the layers that the shipped probes read, if any ship for this model and panel.
    pub(super) fn new(plan: &Plan, articles: &[Article]) -> Result<Self> {
        let rows = articles.iter().cloned().map(Ok);
        let fitting = Fitting::of_rows(plan.clone(), articles.len(), rows)?;
        let (model, mut options) = fitting.prepare()?;
        let probes =
            named::shipped_probes(&model, &plan.panel)?.filter(|it| it.value.suit(&plan.panel));
        if let Some(probes) = probes {
            probes.value.pass_on(&mut options);
        }
        Ok(Self { plan: plan.clone(), fitting, model, options })
    }

    /// The probes' file. They score each of these `rows` with weights that were fitted without its
    /// group, where there are groups to spare, so the ensemble learns what a new group looks like.
    pub(super) fn fit(
        &mut self,
        (articles, design): (&[Article], &Design),
        rows: &[usize],
        progress: Progress,
    ) -> Result<String> {
        let as_tested = |row: &usize| Member { role: Role::Both, ..design.members[row].clone() };
        let members: Vec<_> = rows.iter().map(as_tested).collect();
        let mut options = self.options.clone();
        options.is_grouped = design.settings.group.is_some()
            && essential(members.iter(), self.plan.panel.labels().len()).is_none();
        let is_by_group = options.is_grouped && design.settings.leave_one_out;
        options.folds = (!is_by_group).then_some(FOLDS);
        options.file_agreement = if is_by_group { GROUP_AGREEMENT } else { 0.0 };
        let grouped = |(&row, member): (&usize, Member)| {
            let mut article = articles[row].clone();
            (article.kept, article.source) = (vec![member.group.clone()], member.group);
            article
        };
        self.fitting.articles = rows.iter().zip(members).map(grouped).collect();
        Ok(self.fitting.fit(&self.model, &options, progress)?.json)
    }

    /// The scores of one fold, from probes that never saw its tested rows.
    pub(super) fn scores(&mut self, study: (&[Article], &Design), round: &Round) -> Result<Scores> {
        tracing::info!("Fitting the probes for fold {} of {}.", round.done + 1, round.count);
        let probes = Probes::from_json(&self.fit(study, &round.fitted, &|_| {})?)?;
        let Plan { panel, config, .. } = &self.plan;
        let mut jury = Jury::new(&self.model, panel, Readout::Probe(probes), &config.resources)?;
        jury.spare_cache();
        let rows: BTreeSet<_> = round.fitted.iter().chain(&round.tested).copied().collect();
        let articles: Vec<_> = rows.iter().map(|&row| study.0[row].clone()).collect();
        let mut all = vec![Vec::new(); study.0.len()];
        for (row, assessed) in rows.into_iter().zip(jury.score(&articles, &|_| {})?) {
            all[row].extend(assessed.into_iter().flat_map(|it| it.scores).map(Some));
        }
        Ok(Scores::from_rows(panel.labels(), jury.agent_names(), all)?)
    }
}
