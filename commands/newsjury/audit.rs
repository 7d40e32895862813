//! `newsjury audit`: what to know about a labelled corpus before training on it.

use std::io::{self, Write};

use anyhow::Result;
use newsjury_agents::audit::{Giveaway, Kind, Repeat, Report, audit};

use crate::commands::Outcome;
use crate::commands::input::InputArgs;
use crate::newsroom::printable::printable;

const WORDS_PER_PLACE: usize = 6;
const GROUPS_SHOWN: usize = 5;
const IDS_SHOWN: usize = 6;

/// Find what gives a corpus's labels away, and its repeats, conflicting labels and empty rows
#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:
  newsjury audit corpus.csv
  newsjury audit --real True.csv --fake Fake.csv --json")]
pub(crate) struct Args {
    /// Print every finding, as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let report = audit(&args.input.discover()?)?;
    let out = &mut io::stdout().lock();
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&report)?)?;
    } else {
        write_report(out, &report)?;
    }
    Ok(Outcome::Complete)
}

fn write_report(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let labels = report.labels.iter().map(|it| format!("{} {}", it.rows, printable(&it.name)));
    let unlabelled = (report.unlabelled > 0).then(|| format!("{} unlabelled", report.unlabelled));
    let counts: Vec<_> = labels.chain(unlabelled).collect();
    writeln!(out, "{}: {}\n", counted(report.rows, "row"), counts.join(", "))?;
    write_giveaways(out, report)?;
    let (conflicts, repeats): (Vec<_>, Vec<_>) =
        report.repeats.iter().partition(|it| it.conflicting);
    write_repeats(out, "Repeats", &repeats)?;
    write_repeats(out, "Repeats with conflicting labels", &conflicts)?;
    match report.empty.len() {
        0 => writeln!(out, "Empty texts: none"),
        rows => writeln!(out, "Empty texts: {} ({})", counted(rows, "row"), ids(&report.empty)),
    }
}

fn write_giveaways(out: &mut impl Write, report: &Report) -> io::Result<()> {
    if report.labels.len() < 2 {
        let advice = "add a label column, or use --real and --fake";
        return writeln!(out, "Giveaways: not tested, which takes two labels; {advice}");
    }
    if report.giveaways.is_empty() {
        return writeln!(out, "Giveaways: none found");
    }
    writeln!(out, "Giveaways: a model can learn these in place of the label")?;
    let mut places: Vec<&str> = Vec::new();
    for giveaway in &report.giveaways {
        if !places.contains(&giveaway.place.as_str()) {
            places.push(&giveaway.place);
        }
    }
    for place in places {
        writeln!(out, "\n  {}", printable(place))?;
        let mut words = 0;
        for giveaway in report.giveaways.iter().filter(|giveaway| giveaway.place == place) {
            words += usize::from(giveaway.kind == Kind::Word);
            if giveaway.kind != Kind::Word || words <= WORDS_PER_PLACE {
                write_giveaway(out, giveaway, report)?;
            }
        }
        if words > WORDS_PER_PLACE {
            writeln!(
                out,
                "    and {} (see --json)",
                counted(words - WORDS_PER_PLACE, "more word")
            )?;
        }
    }
    writeln!(out)
}

fn write_giveaway(out: &mut impl Write, giveaway: &Giveaway, report: &Report) -> io::Result<()> {
    let Giveaway { feature, label, .. } = giveaway;
    let what = match giveaway.kind {
        Kind::Word => format!("the word \"{feature}\""),
        Kind::Mark if !feature.contains(' ') => format!("the mark \"{feature}\""),
        Kind::Opening => format!("an opening shaped like \"{feature}\""),
        Kind::Values => format!("the values {feature}"),
        Kind::Spelling => format!("values shaped like {feature}"),
        _ => feature.clone(),
    };
    let other = report.labels.iter().find(|it| report.labels.len() == 2 && it.name != *label);
    let others = other.map_or("the rest", |other| &other.name);
    let (share, elsewhere) = (100.0 * giveaway.share, 100.0 * giveaway.share_elsewhere);
    let line = format!("{what}: {share:.1}% of {label}, {elsewhere:.1}% of {others}");
    writeln!(out, "    {}", printable(&line))?;
    match &giveaway.example {
        Some(example) => writeln!(out, "        as in \"{}\"", printable(example)),
        None => Ok(()),
    }
}

fn write_repeats(out: &mut impl Write, heading: &str, groups: &[&Repeat]) -> io::Result<()> {
    if groups.is_empty() {
        return writeln!(out, "{heading}: none");
    }
    let rows: usize = groups.iter().map(|group| group.ids.len()).sum();
    writeln!(out, "{heading}: {rows} rows in {}", counted(groups.len(), "group"))?;
    for group in groups.iter().take(GROUPS_SHOWN) {
        let likeness = if group.exact { "the same" } else { "nearly the same" };
        let labels =
            if group.labels.is_empty() { "unlabelled" } else { &group.labels.join(" and ") };
        writeln!(out, "    {}: {likeness}, {}", ids(&group.ids), printable(labels))?;
        writeln!(out, "        \"{}\"", printable(&group.excerpt))?;
    }
    if groups.len() > GROUPS_SHOWN {
        writeln!(
            out,
            "    and {} (see --json)",
            counted(groups.len() - GROUPS_SHOWN, "more group")
        )?;
    }
    writeln!(out)
}

fn ids(ids: &[String]) -> String {
    let shown = printable(&ids[..ids.len().min(IDS_SHOWN)].join(", "));
    match ids.len().saturating_sub(IDS_SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
