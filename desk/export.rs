//! The tables that the desk gives out.

use std::io::Write;

use anyhow::Result;
use newsjury_sources::Shard;
use newsjury_sources::output::table::{self, Table};
use newsjury_sources::output::text_cell;

use super::Desk;
use super::store::{Correction, Mark, Row, Selection};
use crate::newsroom::forms::matches::{self, cell};
use crate::newsroom::forms::scores::{Form, RowScores, ScoresFile};
use crate::newsroom::list::{self, Entry, Line, Story};

const WAITING: &str = "not scored yet";
const FINDING_COLUMNS: [&str; 5] =
    ["verdict", "probability", "confidence", "mean_score", "needs_review"];
const MARK_COLUMNS: [&str; 2] = ["reviewer", "reviewed_at"];
const LIST_COLUMNS: [&str; 6] = ["mark", "reviewer", "reviewed_at", "note", "link", "assignee"];

/// A scores file, for `ensemble train`, that has the texts too, for `agents fit`.
pub(super) fn corrections(desk: &Desk, form: Form, sink: &mut dyn Write) -> Result<()> {
    let (maker, column) = (&desk.about.maker, desk.about.column.as_deref());
    let own = MARK_COLUMNS.into_iter().chain(["title", "text", "note", "link", "conflict"]);
    let keep: Vec<_> = own.chain(column).map(String::from).collect();
    let mut file = ScoresFile::start(sink, form, maker, &keep, Shard::WHOLE_STAMP.into())?;
    for (row, correction) in (1..).zip(desk.store.corrections(column)?) {
        let Correction { mut article, mark, scores, rival, is_contradicted } = correction;
        let told = |it: &Mark| format!("{} by {}", it.label, it.reviewer);
        let conflict = rival.map(|it| format!("marked {}, and a copy {}", told(&mark), told(&it)));
        article.label = maker.labels.iter().position(|label| *label == mark.label);
        let scores = match article.label {
            Some(_) => scores.unwrap_or_else(|| RowScores::unread(WAITING)),
            None => {
                RowScores::unread(&format!("marked {}, which the panel has no more", mark.label))
            }
        };
        // One text with two labels would teach nothing, and it is for people to settle.
        article.label = article.label.filter(|_| !is_contradicted);
        let own = [mark.reviewer, mark.reviewed_at, article.title.clone(), article.text.clone()];
        let more = [mark.note, mark.link, conflict].map(Option::unwrap_or_default);
        article.kept.splice(..0, own.into_iter().chain(more));
        article.kept.resize(keep.len(), String::new());
        file.add(row, &article, scores)?;
    }
    Ok(file.flush()?)
}

/// The ranked list's table, and what people have made of each row.
pub(super) fn list(
    desk: &Desk,
    selection: &Selection,
    form: table::Form,
    sink: &mut dyn Write,
) -> Result<()> {
    let mut table = Table::new(form, &list::columns(&LIST_COLUMNS), sink)?;
    // Of the story under way: its id, and the id and the priority of its first row.
    let (mut lead, mut rank) = ((None, String::new(), None), 0);
    desk.store.each_selected(selection, true, |row| {
        let Row {
            id, opening, provenance, priority, brief, story, finding, mark, assignee, ..
        } = row;
        let story_id = story.as_ref().map(|story| story.id);
        let is_copy = story_id.is_some() && story_id == lead.0;
        if !is_copy {
            (lead, rank) = ((story_id, id.clone(), priority), rank + 1);
        }
        let (copy_of, priority) = (is_copy.then_some(lead.1.as_str()), lead.2);
        let (copies, first) = story.map_or((1, provenance.clone()), |it| (it.copies, it.first));
        let entry = Entry::new(id, opening, provenance, &finding.unwrap_or_default(), brief);
        let mark = mark.as_ref();
        let more = [
            mark.map(|it| &it.label),
            mark.map(|it| &it.reviewer),
            mark.map(|it| &it.reviewed_at),
            mark.and_then(|it| it.note.as_ref()),
            mark.and_then(|it| it.link.as_ref()),
            assignee.as_ref(),
        ];
        let line = Line { rank, story: &Story { priority, copies, first }, entry: &entry, copy_of };
        Ok(table.row(&line.cells(&more.map(|it| it.map(String::as_str))))?)
    })?;
    Ok(table.finish()?)
}

/// It starts as `verdicts.csv` does.
pub(super) fn results(desk: &Desk, selection: &Selection, sink: &mut dyn Write) -> Result<()> {
    let agents = &desk.about.maker.agents;
    let mut table = csv::Writer::from_writer(sink);
    let header = ["id"].into_iter().chain(FINDING_COLUMNS).chain(["review_reasons"]);
    let header = header.chain(agents.iter().map(String::as_str));
    let header = header.chain(["label"]).chain(MARK_COLUMNS).chain(["opening", "error", "model"]);
    let header = header.chain(["url", "source", "date"]).map(String::from);
    table.write_record(header.chain(matches::columns()))?;
    desk.store.each_selected(selection, false, |row| {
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
