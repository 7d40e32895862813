//! Type, target and harm, from the rules and the satire agent or from a generating model.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use newsjury_agents::Progress;
use newsjury_agents::articles::Article;

use super::chooser::Chooser;
use super::fields::Row;
use super::rules::Cuts;
use super::veracity::Judged;
use crate::newsroom::checker::Checker;
use crate::newsroom::config::Config;
use crate::newsroom::error::Result;
use crate::newsroom::shipped;

/// The satire panel takes half of the fakes for satire, where it is one type of five.
const SATIRE_FROM: f64 = 0.8;

/// Gives rows their type, target and harm, once their veracity is settled.
pub(super) struct Typist<'a> {
    cuts: Cuts,
    chooser: Option<Chooser>,
    config: &'a Config,
    /// The satire agent on each model that has needed it.
    satire: BTreeMap<&'static str, Checker>,
}

impl<'a> Typist<'a> {
    pub(super) fn new(cuts: Cuts, chooser: Option<Chooser>, config: &'a Config) -> Self {
        Self { cuts, chooser, config, satire: BTreeMap::new() }
    }

    pub(super) fn describe(
        &mut self,
        batch: Vec<(Article, Judged)>,
        progress: Progress,
    ) -> Result<Vec<Row>> {
        let is_judged = |row: &Judged| row.veracity.is_fake().is_some();
        let mut chosen = Vec::new().into_iter();
        let mut is_satire = vec![None; batch.len()];
        if let Some(chooser) = &mut self.chooser {
            let wanted = batch.iter().filter(|(_, row)| is_judged(row)).map(|it| it.0.clone());
            chosen = chooser.choose(&wanted.collect::<Vec<_>>(), progress)?.into_iter();
        } else {
            self.tell_satire(&batch, &mut is_satire)?;
            batch.iter().for_each(|_| progress(false));
        }
        let describe = |((_, row), is_satire): ((Article, Judged), _)| {
            let chosen = is_judged(&row).then(|| chosen.next()).flatten();
            let Judged { id, model, rates, mut veracity, matches, .. } = row;
            let by_rules = rates.is_counted().then(|| self.cuts.traits(&rates, is_satire));
            if let Some(Err(reason)) = &chosen {
                veracity.add_note(&format!("the rules chose: {reason}"));
            }
            let traits = chosen.and_then(Result::ok).or(by_rules);
            if traits.is_none() {
                veracity.add_note("its language has no word lists to tell type, target and harm");
            }
            Row { id, model, veracity, traits, matches }
        };
        Ok(batch.into_iter().zip(is_satire).map(describe).collect())
    }

    /// For the fakes, by the model that read each.
    fn tell_satire(
        &mut self,
        batch: &[(Article, Judged)],
        told: &mut [Option<bool>],
    ) -> Result<()> {
        for fitted in shipped::task("satire").into_iter().flat_map(|task| &task.fitted) {
            let is_own = |row: &Judged| {
                row.veracity.is_fake() == Some(true)
                    && row.model.as_ref() == Some(&fitted.model)
                    && fitted.languages.contains(&row.language)
            };
            let own = batch.iter().zip(told.iter_mut()).filter(|((_, row), _)| is_own(row));
            let (articles, told): (Vec<_>, Vec<_>) = own.map(|(it, to)| (it.0.clone(), to)).unzip();
            let checker = match self.satire.entry(&fitted.model) {
                _ if articles.is_empty() => continue,
                Entry::Occupied(seated) => seated.into_mut(),
                Entry::Vacant(free) => {
                    free.insert(Checker::shipped("satire", &fitted.model, self.config)?)
                }
            };
            for (finding, told) in checker.check(articles, &|_| {})?.into_iter().zip(told) {
                *told = finding.guess.and_then(|it| Some(*it.probabilities.last()? >= SATIRE_FROM));
            }
        }
        Ok(())
    }
}
