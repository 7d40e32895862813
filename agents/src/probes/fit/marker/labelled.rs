//! Labelled sentences, each read in its place in its article.

use std::collections::{BTreeMap, HashSet};

use newsjury_models::Progress;
use newsjury_text::text_digest;

use crate::articles::Article;
use crate::error::Result;
use crate::panel::{Agent, Panel};
use crate::probes::fit::folds::stratified;
use crate::probes::sentence::Sentence;
use crate::probes::{Probes, opening};
use crate::reading::Reader;

/// What people write for a sentence without a technique, besides the panel's first label.
const NO_TECHNIQUE: [&str; 6] = ["", "0", "no", "none", "false", "nan"];
/// Such a row is read with its article, and not fitted on.
const UNKNOWN: &str = "?";
const GAP: &str = "\n\n";

pub(super) struct Labelled {
    pub sentences: Vec<Sentence>,
    /// Per agent, whether each sentence has its technique.
    pub truths: Vec<Vec<bool>>,
    pub fold_of_sentence: Vec<usize>,
    /// For each sentence, the agents' mean logit for its article.
    pub article_logits: Vec<f32>,
    /// The labels that no agent learns by name, with their counts of rows.
    pub unknown: BTreeMap<String, usize>,
}

/// Equal for labels that differ only in letter case and punctuation.
pub(super) fn key(label: &str) -> String {
    label.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Labelled {
    /// A row's first kept cell has its labels. Neighbours with the same second one are an article.
    pub fn read(
        (reader, probes): (&mut Reader, &Probes),
        panel: &Panel,
        rows: &[Article],
        folds: usize,
        progress: Progress,
    ) -> Result<Self> {
        let group = |row: &Article| row.kept.get(1).filter(|it| !it.is_empty()).cloned();
        let runs: Vec<_> =
            rows.chunk_by(|a, b| group(a).is_some() && group(a) == group(b)).collect();
        let joined = |run: &&[Article]| {
            let texts: Vec<_> = run.iter().map(|row| row.text.as_str()).collect();
            let mut article = Article::new("", texts.join(GAP));
            article.kept.extend(group(&run[0]));
            article
        };
        let articles: Vec<_> = runs.iter().map(joined).collect();
        let batches = Vec::from_iter(reader.batches_of(&articles));
        let passages = batches.iter().flatten();
        let openings =
            Vec::from_iter(passages.map(|it| it.as_ref().map(opening).unwrap_or_default()));
        let fold_of_article = stratified(&Vec::from_iter(&articles), &openings, folds, true);

        let truths = vec![Vec::new(); panel.file.agents.len()];
        let mut labelled = Self {
            sentences: Vec::new(),
            truths,
            fold_of_sentence: Vec::new(),
            article_logits: Vec::new(),
            unknown: BTreeMap::new(),
        };
        // A footer that recurs in every fold would pass for skill.
        let mut seen = HashSet::new();
        let mut places = runs.into_iter().zip(fold_of_article);
        for batch in &batches {
            let reads = batch.iter().zip(reader.read(batch, false, progress)?);
            for ((passage, read), (run, fold)) in reads.zip(&mut places) {
                let (Ok(passage), Ok(read)) = (passage, read) else { continue };
                let logit = probes.project(passage, &read)?.mean_logit();
                let (mut ends, mut truths) = (Vec::new(), Vec::new());
                for row in run {
                    ends.push(ends.last().unwrap_or(&0) + row.text.chars().count() + GAP.len());
                    truths.push(labelled.truths_of(row, panel));
                }
                for (sentence, own) in
                    Sentence::all(passage, &read).into_iter().zip(&passage.sentences)
                {
                    let row = ends
                        .partition_point(|&end| end <= own.origin.start.midpoint(own.origin.end));
                    if let Some(truths) = truths[row]
                        .as_ref()
                        .filter(|_| sentence.is_whole() && seen.insert(text_digest(&own.text)))
                    {
                        labelled.sentences.push(sentence);
                        labelled.article_logits.push(logit);
                        labelled.fold_of_sentence.push(fold);
                        labelled.truths.iter_mut().zip(truths).for_each(|(all, it)| all.push(*it));
                    }
                }
            }
        }
        Ok(labelled)
    }

    /// The first agent has every technique.
    fn truths_of(&mut self, row: &Article, panel: &Panel) -> Option<Vec<bool>> {
        let learns = |agent: &Agent, label: &str| {
            agent.covers.iter().chain([&agent.name]).any(|own| key(own) == key(label))
        };
        let is_none = |label: &str| {
            NO_TECHNIQUE.contains(&&*key(label)) || key(label) == key(&panel.labels()[0])
        };
        let (agents, cell) = (&panel.file.agents, row.kept.first().map_or("", String::as_str));
        if cell.trim() == UNKNOWN {
            return None;
        }
        let mut truths = vec![false; agents.len()];
        for label in cell.split(['|', ';']).filter(|label| !is_none(label)) {
            // A comma may join two labels, or stand inside one.
            let has = |agent| label.split(',').chain([label]).any(|part| learns(agent, part));
            truths.iter_mut().zip(agents).for_each(|(truth, agent)| *truth |= has(agent));
            truths[0] = true;
            if !agents.iter().any(has) {
                *self.unknown.entry(label.trim().to_owned()).or_default() += 1;
            }
        }
        Some(truths)
    }
}
