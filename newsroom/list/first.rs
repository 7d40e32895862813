//! Where each story appeared first.

use newsjury_text::Provenance;

use super::moment::moments;
use super::table::Entry;

/// That of each story's earliest article. Without dates, it is the first in the input.
pub(super) fn first_appearances(stories: &[Vec<Entry>]) -> Vec<Provenance> {
    let read = |entry: &Entry| entry.provenance.date.as_deref().map_or([None; 2], moments);
    let times: Vec<Vec<_>> = stories.iter().map(|story| story.iter().map(read).collect()).collect();
    // For a way of reading them: the dates that it cannot read, how far apart it puts the articles
    // of a story, and the earliest of each.
    let [by_day, by_month] = [0, 1].map(|way| {
        let unread = times.iter().flatten().filter(|it| it[way].is_none()).count();
        let (mut spread, mut earliest) = (0, Vec::new());
        for story in &times {
            let known = story.iter().enumerate().filter_map(|(place, it)| Some((it[way]?, place)));
            let (first, last) = known.clone().min().zip(known.max()).unwrap_or_default();
            spread += last.0 - first.0;
            earliest.push(first.1);
        }
        (unread, spread, earliest)
    });
    let is_by_day = (by_day.0, by_day.1) <= (by_month.0, by_month.1);
    if by_day.0 == by_month.0 && by_day.2 != by_month.2 {
        let first = if is_by_day { "day" } else { "month" };
        tracing::warn!(
            "the dates could have the day or the month first. First appearances take it to be \
             the {first}; dates such as 2031-02-01 leave no doubt"
        );
    }
    let (.., earliest) = if is_by_day { by_day } else { by_month };
    stories.iter().zip(earliest).map(|(story, first)| story[first].provenance.clone()).collect()
}
