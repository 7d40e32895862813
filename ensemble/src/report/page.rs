//! The HTML report: one file, with no script and nothing to fetch.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::plots::Plot;
use super::tables::{self, Table, number};
use crate::identity::Identity;
use crate::training::{HeldOut, Record, Training};

const HEAD: &str = include_str!("head.html");

pub(super) fn page(training: &Training, plots: &[Plot]) -> String {
    let record = &training.record;
    let overview = escape(&tables::overview(training).join(" "));
    let mut page = format!("{HEAD}<h1>Ensemble report</h1>\n<p>{overview}</p>\n");
    page += "<p class=\"note\">The ensemble judges how a text is written and argued. \
             It checks no facts.</p>\n<div class=\"plots\">\n";
    for plot in plots {
        let (title, png) = (escape(&plot.title), STANDARD.encode(&plot.png));
        page += &format!("<img alt=\"{title}\" src=\"data:image/png;base64,{png}\">\n");
    }
    page += "</div>\n<div class=\"tables\">\n";
    page.extend(tables::of_training(record).iter().map(|table| section(table, "figures")));
    page.extend(record.held_out.as_ref().map(contributions));
    page += "</div>\n";
    if let Some(held_out) = &record.held_out {
        page += &match held_out.worst_errors.len() {
            0 => {
                "<section><h2>Worst errors</h2><p>No test row was misjudged.</p></section>\n".into()
            }
            _ => section(&worst_errors(held_out, &record.labels), "errors"),
        };
    }
    page + &section(&provenance(record), "provenance") + "</body>\n</html>\n"
}

fn section(table: &Table, class: &str) -> String {
    let mut html =
        format!("<section class=\"{class}\"><h2>{}</h2>\n<table>\n", escape(&table.title));
    for (index, row) in table.rows.iter().enumerate() {
        let tag = if index == 0 { "th" } else { "td" };
        let cells: String =
            row.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell))).collect();
        html += &format!("<tr>{cells}</tr>\n");
    }
    html + "</table></section>\n"
}

fn contributions(held_out: &HeldOut) -> String {
    let moves = || held_out.features.iter().filter_map(|f| Some((&f.name, f.contribution?)));
    let largest = moves().map(|(_, moved)| moved).fold(f64::MIN_POSITIVE, f64::max);
    let bar = |(name, moved): (&String, f64)| {
        let (name, width) = (escape(name), 100.0 * moved / largest);
        format!("<tr><td>{name}</td><td><div style=\"width:{width:.1}%\"></div></td></tr>\n")
    };
    format!(
        "<section class=\"bars\"><h2>Contributions</h2>\n<table>\n{}</table>\n<p class=\"note\">\
         How far the probability moves, on average, when the feature is held at its training mean. \
         Features that agree with each other share the credit.</p></section>\n",
        moves().map(bar).collect::<String>()
    )
}

fn worst_errors(held_out: &HeldOut, labels: &[String]) -> Table {
    let (is_binary, of_positive) = (labels.len() == 2, format!("probability of {}", labels[1]));
    let mut header = vec!["text", "label"];
    header.extend(if is_binary {
        vec![of_positive.as_str()]
    } else {
        vec!["verdict", "probability"]
    });
    header.extend(held_out.features.iter().map(|feature| feature.name.as_str()));
    let rows = held_out.worst_errors.iter().map(|error| {
        let text = format!("{}\n{}", error.id, error.excerpt).trim().to_owned();
        let numbers = [&error.probability].into_iter().chain(&error.values);
        let verdict = (!is_binary).then(|| labels[error.verdict].clone());
        let start = [text, labels[error.label].clone()].into_iter().chain(verdict);
        start.chain(numbers.map(|&value| number(Some(value)))).collect()
    });
    Table::new("Worst errors on the test rows", &header, rows)
}

fn provenance(record: &Record) -> Table {
    let makers = Identity::COLUMNS.into_iter().zip(record.identity.cells());
    let mut rows: Vec<_> = makers.map(|(field, value)| [field.into(), value.into()]).collect();
    let settings = serde_json::json!(record.settings);
    for (name, value) in settings.as_object().into_iter().flatten().filter(|(_, v)| !v.is_null()) {
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        rows.push([format!("--{}", name.replace('_', "-")), value]);
    }
    let rows = rows.into_iter().filter(|[_, value]| !value.is_empty()).map(Vec::from);
    Table::new("How it was made", &["setting", "value"], rows)
}

/// Safe between tags and in a double-quoted attribute.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
