//! The HTML report: one file, with no script and nothing to fetch.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::plots::Plot;
use super::tables::{self, Table};
use super::{comparisons, errors};
use crate::identity::Identity;
use crate::predictions::Method;
use crate::training::{HeldOut, Training};

const HEAD: &str = include_str!("head.html");
const MISTAKES_SHOWN: usize = 20;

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
    page.extend(comparisons::of_training(record).iter().map(figures));
    page.extend(record.held_out.as_ref().map(contributions));
    page += "</div>\n";
    if let Some((kind, tested)) = record.tested().last() {
        if tested.comparison.get(&Method::TfIdf).is_none() {
            page += "<p class=\"note\">A TF-IDF baseline takes the texts, which \
                     <code>agents extract --keep title,text</code> keeps.</p>\n";
        }
        page += &format!("<h1>Errors on the {kind} rows</h1>\n<div class=\"tables\">\n");
        page.extend(
            tested.errors_by.iter().map(|it| figures(&errors::by_trait(it, &record.labels))),
        );
        page += "</div>\n";
        page += &match tested.mistakes.len() {
            0 => "<p>No row was misjudged.</p>\n".into(),
            _ => section(&errors::mistakes(training, tested, MISTAKES_SHOWN), "errors"),
        };
    }
    page + &section(&provenance(training), "provenance") + "</body>\n</html>\n"
}

fn figures(table: &Table) -> String {
    section(table, if table.rows[0].len() > 6 { "figures wide" } else { "figures" })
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
    html += "</table>";
    if !table.notes.is_empty() {
        html += &format!("<p class=\"note\">{}</p>", escape(&table.notes.join(" ")));
    }
    html + "</section>\n"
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

fn provenance(training: &Training) -> Table {
    let Training { record, provenance, .. } = training;
    let mut rows = vec![["command".to_owned(), provenance.command.clone()]];
    rows.extend(provenance.versions.iter().cloned().map(<[String; 2]>::from));
    let input =
        |(file, fingerprint): &(String, String)| ["input".into(), format!("{file}#{fingerprint}")];
    rows.extend(provenance.inputs.iter().map(input));
    let makers = Identity::COLUMNS.into_iter().zip(record.identity.cells());
    rows.extend(makers.map(|(field, value)| [field.into(), value.into()]));
    let settings = serde_json::json!(record.settings);
    let is_set = |(_, value): &(_, &Value)| !value.is_null() && **value != false;
    for (name, value) in settings.as_object().into_iter().flatten().filter(is_set) {
        let plain = |it: &Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
        let pair = value.as_array().map(|it| it.iter().map(plain).collect::<Vec<_>>().join("="));
        let value = pair.unwrap_or_else(|| plain(value));
        rows.push([format!("--{}", name.replace('_', "-")), value]);
    }
    let rows = rows.into_iter().filter(|[_, value]| !value.is_empty()).map(Vec::from);
    Table::new("How it was made", &["setting", "value"], rows)
}

/// Safe between tags and in a double-quoted attribute.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
