//! Writes the scores file. docs/formats.md describes its columns.

use std::collections::HashSet;
use std::io::Write;

use anyhow::{Result, ensure};
use newsjury_agents::cues::Cues;

use crate::output::text_cell;
use crate::scorer::{Scored, Scorer};

const FORMAT: &str = "1";
const ROW_COLUMNS: [&str; 6] = ["language", "cut", "error", "text_hash", "source", "row"];
const RUN_COLUMNS: [&str; 7] = ["shard", "labels", "model", "panel", "readout", "probes", "format"];

pub(super) struct ScoresFile<'a> {
    writer: csv::Writer<&'a mut dyn Write>,
    labels: Vec<String>,
    agent_count: usize,
    run_cells: [String; RUN_COLUMNS.len()],
    rows: usize,
}

impl<'a> ScoresFile<'a> {
    pub(super) fn start(sink: &'a mut dyn Write, scorer: &Scorer, keep: &[String]) -> Result<Self> {
        let agents = scorer.agents();
        let own = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect::<Vec<_>>();
        let before = [own(&["id", "label"]), agents.clone(), own(&Cues::NAMES)].concat();
        let after = [own(&ROW_COLUMNS), own(&RUN_COLUMNS)].concat();
        let mut taken: HashSet<_> =
            before.iter().chain(&after).map(|name| name.to_lowercase()).collect();
        let mut kept = Vec::new();
        for name in keep {
            // `source` and `language` are common in corpora, and taken here.
            let clashes =
                taken.contains(&name.to_lowercase()) || name.to_lowercase().starts_with("cue_");
            let column = if clashes { format!("kept_{name}") } else { name.clone() };
            ensure!(taken.insert(column.to_lowercase()), "--keep names {name} more than once");
            if clashes {
                tracing::info!(
                    "The scores file has a column `{name}` of its own, so yours is `{column}`."
                );
            }
            kept.push(text_cell(&column).into_owned());
        }
        let mut writer = csv::Writer::from_writer(sink);
        writer.write_record([before, kept, after].concat())?;
        let (labels, identity) = (scorer.panel.labels().to_vec(), &scorer.identity);
        let run_cells = [
            "1/1",
            &labels.join("|"),
            &identity.model,
            &identity.panel,
            &identity.readout,
            &identity.probes,
            FORMAT,
        ]
        .map(String::from);
        Ok(Self { writer, labels, agent_count: agents.len(), run_cells, rows: 0 })
    }

    pub(super) fn add(&mut self, Scored { article, cues, assessment }: &Scored) -> Result<()> {
        self.rows += 1;
        let writer = &mut self.writer;
        writer.write_field(&*text_cell(&article.id))?;
        writer.write_field(article.label.map_or("", |label| &self.labels[label]))?;
        let assessed = assessment.as_ref().ok().and_then(Option::as_ref);
        let scores =
            (0..self.agent_count).map(|agent| assessed.map(|assessed| assessed.scores[agent]));
        for value in scores.chain(cues.values.map(|value| value.filter(|_| assessment.is_ok()))) {
            writer.write_field(value.map_or(String::new(), |value| format!("{value:.6}")))?;
        }
        for cell in &article.kept {
            writer.write_field(&*text_cell(cell))?;
        }
        let row_cells: [&str; ROW_COLUMNS.len()] = [
            &cues.language,
            &assessed.is_some_and(|assessed| assessed.is_cut).to_string(),
            &assessment.as_ref().err().map_or(String::new(), ToString::to_string),
            &article.text_hash(),
            &text_cell(&article.source),
            &self.rows.to_string(),
        ];
        Ok(writer
            .write_record(row_cells.into_iter().chain(self.run_cells.iter().map(String::as_str)))?)
    }

    pub(super) fn finish(mut self) -> Result<()> {
        Ok(self.writer.flush()?)
    }
}
