//! The two tables that the desk gives out.

use std::io::Write;

use anyhow::Result;
use newsjury_sources::Shard;
use newsjury_sources::output::text_cell;

use super::Desk;
use super::store::{Row, Selection};
use crate::newsroom::forms::matches::{self, cell};
use crate::newsroom::forms::scores::{Form, RowScores, ScoresFile};

const WAITING: &str = "not scored yet";
const FINDING_COLUMNS: [&str; 5] =
    ["verdict", "probability", "confidence", "mean_score", "needs_review"];
const MARK_COLUMNS: [&str; 2] = ["reviewer", "reviewed_at"];

/// A scores file, for `ensemble train`, that has the texts too, for `agents fit`.
pub(super) fn corrections(desk: &Desk, form: Form, sink: &mut dyn Write) -> Result<()> {
    let (maker, column) = (&desk.about.maker, desk.about.column.as_deref());
    let keep = MARK_COLUMNS.into_iter().chain(["title", "text"]).chain(column);
    let keep: Vec<_> = keep.map(String::from).collect();
    let mut file = ScoresFile::start(sink, form, maker, &keep, Shard::WHOLE_STAMP.into())?;
    let mut rows = 0;
    desk.store.each_marked(column, |mut article, mark, scores| {
        let own = [mark.reviewer, mark.reviewed_at, article.title.clone(), article.text.clone()];
        article.kept.splice(..0, own);
        article.kept.resize(keep.len(), String::new());
        article.label = maker.labels.iter().position(|label| *label == mark.label);
        let scores = match article.label {
            Some(_) => scores.unwrap_or_else(|| RowScores::unread(WAITING)),
            None => {
                RowScores::unread(&format!("marked {}, which the panel has no more", mark.label))
            }
        };
        rows += 1;
        Ok(file.add(rows, &article, scores)?)
    })?;
    Ok(file.flush()?)
}

/// It starts as `verdicts.csv` does.
pub(super) fn results(
    desk: &Desk,
    queue: i64,
    selection: &Selection,
    sink: &mut dyn Write,
) -> Result<()> {
    let agents = &desk.about.maker.agents;
    let mut table = csv::Writer::from_writer(sink);
    let header = ["id"].into_iter().chain(FINDING_COLUMNS).chain(["review_reasons"]);
    let header = header.chain(agents.iter().map(String::as_str));
    let header = header.chain(["label"]).chain(MARK_COLUMNS).chain(["opening", "error", "model"]);
    let header = header.chain(["url", "source", "date"]).map(String::from);
    table.write_record(header.chain(matches::columns()))?;
    desk.store.each_selected(queue, selection, |row| {
        let Row { id, opening, provenance: from, finding, mark, .. } = row;
        let error = finding.as_ref().map_or(WAITING.into(), |finding| cell(&finding["error"]));
        let finding = finding.unwrap_or_default();
        let reasons = finding["review_reasons"].as_array().into_iter().flatten();
        let reasons: Vec<_> = reasons.map(|reason| cell(&reason["message"])).collect();
        let cells = [id]
            .into_iter()
            .chain(FINDING_COLUMNS.map(|column| cell(&finding[column])))
            .chain([reasons.join("; ")])
            .chain(agents.iter().map(|agent| cell(&finding["scores"][agent])))
            .chain(mark.map(|it| [it.label, it.reviewer, it.reviewed_at]).unwrap_or_default())
            .chain([opening, error, cell(&finding["model"])])
            .chain([from.url, from.source, from.date].map(Option::unwrap_or_default))
            .chain(matches::cells(&finding["matches"]));
        Ok(table.write_record(cells.map(|cell| text_cell(&cell).into_owned()))?)
    })?;
    Ok(table.flush()?)
}
