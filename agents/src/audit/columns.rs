//! Categories, spellings and ranges that give the label away.

use std::collections::BTreeMap;

use newsjury_sources::listed;
use newsjury_text::{day_number, words};

use super::evidence::{EXCLUSIVE_RATIO, Evidence, Sample};
use super::report::{Giveaway, Kind};
use super::wording;

/// The share of a column's filled cells that must be numbers or dates for it to have a range.
const ORDERED_SHARE: f64 = 0.8;
const VALUES_NAMED: usize = 4;

pub(super) fn giveaways(name: &str, cells: &[&str], sample: &Sample<'_>) -> Vec<Giveaway> {
    let name = if name.is_empty() { "(unnamed column)" } else { name };
    let values = categories(Kind::Values, name, cells, sample);
    let shapes: Vec<_> = cells.iter().map(|cell| wording::shape(cell)).collect();
    let shapes: Vec<_> = shapes.iter().map(String::as_str).collect();
    let spelling = categories(Kind::Spelling, name, &shapes, sample).map(|mut found| {
        let shown = |(shape, _): &(&&str, _)| found.feature.starts_with(&listed([shape]));
        found.example = shapes.iter().zip(cells).find(shown).map(|(_, it)| super::excerpt(it, 0));
        found
    });
    let word = wording::giveaways(name, cells, sample).into_iter().find(|it| it.kind == Kind::Word);
    // Values, their shapes and their words mostly tell the same, so the strongest speaks for all.
    let views = [values, spelling, word].into_iter().flatten();
    let strongest = views.min_by(|one, other| other.gap().total_cmp(&one.gap()));
    strongest.into_iter().chain(range(name, cells, sample)).collect()
}

pub(super) fn length(place: &str, cells: &[&str], sample: &Sample<'_>) -> Option<Giveaway> {
    let lengths: Vec<_> = cells.iter().map(|cell| Some(words(cell).count() as f64)).collect();
    let (evidence, side, row) = best_cut(&lengths, sample)?;
    let feature = format!("{side} {} words", lengths[row]?);
    Some(sample.giveaway(evidence, Kind::Length, place, feature))
}

/// Tests "has a value that leans to the label". Each row is judged by the other rows with its
/// value, or else a column of unique values would give everything away.
fn categories(kind: Kind, name: &str, cells: &[&str], sample: &Sample<'_>) -> Option<Giveaway> {
    let mut by_value = BTreeMap::<&str, Vec<usize>>::new();
    for (cell, &label) in cells.iter().zip(&sample.labels) {
        by_value.entry(cell).or_insert_with(|| vec![0; sample.sizes.len()])[label] += 1;
    }
    let ratios = [1.0, EXCLUSIVE_RATIO];
    let attempt = |(label, ratio): (usize, f64)| {
        let (size, rest) = (sample.sizes[label], cells.len() - sample.sizes[label]);
        let leans =
            |own: usize, others: usize| (own * rest) as f64 > ratio * (others * size) as f64;
        let (mut own_rows, mut other_rows, mut values) = (0, 0, Vec::new());
        for (&value, counts) in &by_value {
            let (own, others) = (counts[label], counts.iter().sum::<usize>() - counts[label]);
            if own > 0 && leans(own - 1, others) {
                own_rows += own;
                values.push((own, value));
            }
            if others > 0 && leans(own, others - 1) {
                other_rows += others;
            }
        }
        let evidence =
            sample.test_label(label, own_rows, other_rows, ratios.len() * by_value.len())?;
        evidence.is_shown_by(label).then_some((evidence, values))
    };
    let attempts = (0..sample.sizes.len()).flat_map(|label| ratios.map(|ratio| (label, ratio)));
    let passed = attempts.filter_map(attempt);
    let (evidence, mut values) =
        passed.min_by(|one, other| other.0.gap().total_cmp(&one.0.gap()))?;
    values.sort_by_key(|&(rows, _)| std::cmp::Reverse(rows));
    let mut feature = listed(values.iter().take(VALUES_NAMED).map(|(_, value)| value));
    if values.len() > VALUES_NAMED {
        feature += &format!(" and {} more", values.len() - VALUES_NAMED);
    }
    Some(sample.giveaway(evidence, kind, name, feature))
}

fn range(name: &str, cells: &[&str], sample: &Sample<'_>) -> Option<Giveaway> {
    let number = |cell: &str| cell.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let filled = cells.iter().filter(|cell| !cell.trim().is_empty()).count();
    let readings: [fn(&str) -> Option<f64>; 2] = [number, day_number];
    let positions = (readings.iter())
        .map(|read| cells.iter().map(|cell| read(cell)).collect::<Vec<_>>())
        .find(|it| it.iter().flatten().count() as f64 >= ORDERED_SHARE * filled as f64)?;
    let (evidence, side, row) = best_cut(&positions, sample)?;
    Some(sample.giveaway(evidence, Kind::Range, name, format!("{side} {}", cells[row].trim())))
}

/// The cut that best sets a label apart: the side that it is on, and the row at the cut.
fn best_cut(
    positions: &[Option<f64>],
    sample: &Sample<'_>,
) -> Option<(Evidence, &'static str, usize)> {
    let placed = positions.iter().enumerate().filter_map(|(row, it)| Some(((*it)?, row)));
    let mut rows: Vec<_> = placed.collect();
    rows.sort_by(|one, other| one.0.total_cmp(&other.0));
    let cuts = 2 * rows.chunk_by(|one, other| one.0 == other.0).count();
    let mut best: Option<(Evidence, _, _)> = None;
    for side in ["at most", "at least"] {
        let mut counts = vec![0; sample.sizes.len()];
        for tied in rows.chunk_by(|one, other| one.0 == other.0) {
            tied.iter().for_each(|&(_, row)| counts[sample.labels[row]] += 1);
            let is_better = |found: &Evidence| best.is_none_or(|best| found.gap() > best.0.gap());
            if let Some(evidence) = sample.test(&counts, cuts).filter(is_better) {
                best = Some((evidence, side, tied[0].1));
            }
        }
        rows.reverse();
    }
    best
}
