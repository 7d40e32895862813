//! The errors, as tables for people.

use newsjury_text::first_characters;

use super::comparisons::{brief, part};
use super::tables::{Table, number, range};
use crate::predictions::{Mistake, Trait};
use crate::training::{CrossValidation, Record, Tested, Training};

const VALUES_SHOWN: usize = 20;
const VALUE_CHARS: usize = 40;
const EXCERPT_CHARS: usize = 70;

pub(super) fn by_trait(Trait { column, values }: &Trait, labels: &[String]) -> Table {
    let labels = if labels.len() == 2 { labels } else { &[] };
    let mut header =
        [column, "rows", "misjudged", "95% interval", "AUC"].map(String::from).to_vec();
    header.extend(labels.iter().map(|label| format!("{label} misjudged")));
    let rows = values.iter().take(VALUES_SHOWN).map(|it| {
        let name = first_characters(&it.value, VALUE_CHARS).to_owned();
        let start = [
            name,
            it.rows.to_string(),
            number(Some(it.error_rate)),
            range(it.interval, 3),
            brief(it.auc),
        ];
        let errors = (0..labels.len()).map(|at| part(it.errors_by_label[at], it.rows_by_label[at]));
        start.into_iter().chain(errors).collect()
    });
    let mut table = Table::new(format!("Errors by {column}"), &header, rows);
    if values.len() > VALUES_SHOWN {
        table
            .notes
            .push(format!("These are the {VALUES_SHOWN} most common of {} values.", values.len()));
    }
    table
}

fn title(tested: &Tested, most: usize) -> String {
    let all = tested.mistakes.len();
    format!("The most confident mistakes: {} of {all}", most.min(all))
}

pub(super) fn mistakes(training: &Training, tested: &Tested, most: usize) -> Table {
    let (Record { labels, cross_validation, .. }, all) = (&training.record, &tested.predictions);
    let mut header = vec!["text".to_owned()];
    header.extend(cross_validation.iter().map(|_| training.record.fold_word().to_owned()));
    header.extend(["label".into(), "verdict".into(), probability_name(labels)]);
    header.extend_from_slice(training.ensemble().features());
    let rows =
        tested.mistakes.iter().take(most).map(|Mistake { place, id, excerpt, is_disputed }| {
            let fold = cross_validation.iter().map(|it| it.folds[all.folds[*place]].name.clone());
            let label =
                format!("{}{}", labels[all.truth[*place]], if *is_disputed { " †" } else { "" });
            let numbers =
                [all.ours.probability(*place)].into_iter().chain(all.values.row(*place).to_vec());
            let cells = [format!("{id}\n{excerpt}").trim().to_owned()].into_iter().chain(fold);
            let cells = cells.chain([label, labels[all.ours.verdicts[*place]].clone()]);
            cells.chain(numbers.map(Some).map(number)).collect()
        });
    let mut table = Table::new(title(tested, most), &header, rows);
    table
        .notes
        .push("Such rows often have a wrong label, or a text that is not the article.".into());
    if tested.mistakes.iter().take(most).any(|it| it.is_disputed) {
        table.notes.push("† A repeat of this story has the other label.".into());
    }
    table
}

/// For a terminal.
pub(super) fn mistakes_in_brief(record: &Record, folds: &CrossValidation, most: usize) -> Table {
    let all = &folds.pooled.predictions;
    let rows =
        folds.pooled.mistakes.iter().take(most).map(|Mistake { place, id, excerpt, .. }| {
            let text =
                format!("{id}: {}", excerpt.split_whitespace().collect::<Vec<_>>().join(" "));
            vec![
                first_characters(text.trim_end_matches([':', ' ']), EXCERPT_CHARS).to_owned(),
                folds.folds[all.folds[*place]].name.clone(),
                record.labels[all.truth[*place]].clone(),
                number(Some(all.ours.probability(*place))),
            ]
        });
    let header = ["text", record.fold_word(), "label", &probability_name(&record.labels)];
    Table::new(title(&folds.pooled, most), &header, rows)
}

fn probability_name(labels: &[String]) -> String {
    format!("probability of {}", if labels.len() == 2 { &labels[1] } else { "the verdict" })
}
