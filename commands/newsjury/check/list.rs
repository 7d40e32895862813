//! The ranked list, as a file and for people to read.

use std::io::{Result, Write};

use console::{Term, truncate_str};
use newsjury_sources::output::table::{Form, Table};

use crate::newsroom::list::{Entry, Line, Story, columns};
use crate::newsroom::printable::printable;

/// More would scroll the first off a screen.
const STORIES_ON_A_SCREEN: usize = 15;
const USUAL_WIDTH: usize = 110;
const LEAST_WIDTH: usize = 60;
const HEADER: &str = "rank  priority  risk  ";

pub(super) fn write_file(
    file: &mut dyn Write,
    form: Form,
    ranked: &[(Story, Vec<Entry>)],
) -> Result<()> {
    let mut table = Table::new(form, &columns(&[]), file)?;
    for (rank, (story, entries)) in (1..).zip(ranked) {
        for (place, entry) in entries.iter().enumerate() {
            let copy_of = (place > 0).then_some(entries[0].id.as_str());
            table.row(&Line { rank, story, entry, copy_of }.cells(&[]))?;
        }
    }
    table.finish()
}

/// A few lines for each story. A pipe gets them all, unless they are in a file too.
pub(super) fn write_text(
    out: &mut impl Write,
    ranked: &[(Story, Vec<Entry>)],
    has_file: bool,
) -> Result<()> {
    let screen = Term::stdout().size_checked().map(|(_, width)| usize::from(width));
    let room = screen.unwrap_or(USUAL_WIDTH).max(LEAST_WIDTH) - HEADER.len();
    let shown = if screen.is_some() || has_file { STORIES_ON_A_SCREEN } else { ranked.len() };
    let fitted = |text: &str| truncate_str(&printable(text), room, "…").into_owned();
    writeln!(out, "{HEADER}story")?;
    for (rank, (story, entries)) in (1..).zip(ranked).take(shown) {
        let Entry { id, headline, provenance, risk, brief, .. } = &entries[0];
        let priority = story.priority.map_or("-".into(), |it| format!("{:.0}", it.floor()));
        // Two decimals would round a near-certainty up to a certainty.
        let risk = risk.map_or("-".into(), |it| format!("{:.2}", it.clamp(0.01, 0.99)));
        let source = provenance.source.as_ref().map(|it| format!("{it}: ")).unwrap_or_default();
        let story_line = fitted(&format!("[{id}] {source}{headline}"));
        writeln!(out, "{rank:>4}  {priority:>8}  {risk:>4}  {story_line}")?;
        let reason = brief.as_ref().map(|it| it.reason(story.copies)).unwrap_or_default();
        let indent = " ".repeat(HEADER.len());
        writeln!(out, "{indent}{}", printable(&reason))?;
        let first =
            Vec::from_iter([&story.first.source, &story.first.date].into_iter().flatten().cloned());
        if story.copies > 1 && !first.is_empty() {
            writeln!(out, "{indent}{}", fitted(&format!("first seen: {}", first.join(", "))))?;
        }
    }
    let articles: usize = ranked.iter().map(|(story, _)| story.copies).sum();
    write!(out, "\nArticles: {articles}. Stories: {}", ranked.len())?;
    if shown < ranked.len() {
        write!(out, ", of which these are the first {shown}")?;
    }
    let more =
        if has_file { "" } else { " -o list.csv writes it all, and --each shows the grounds." };
    writeln!(out, ".{more}")
}
