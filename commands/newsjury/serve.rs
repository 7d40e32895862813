//! `newsjury serve`.

use std::io::{Write, stdout};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::commands::Outcome;
use crate::commands::model_flags::NewsroomArgs;
use crate::desk::{self, Bench, Guard, Store, restart};
use crate::newsroom::room::parse_share;

/// Open a review desk in the browser, with a JSON API
#[derive(clap::Args)]
#[command(after_help = "Examples:
  newsjury serve
  newsjury serve --ensemble run --port 9000
  newsjury serve --host 0.0.0.0 --allow-host desk.example.org")]
pub(super) struct Args {
    /// The port to listen on; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 8420)]
    port: u16,
    /// The address to listen on. On any but loopback, requests need a token: NEWSJURY_TOKEN, or
    /// else one that is made up and printed
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = address)]
    host: IpAddr,
    /// A further name by which the desk is reached; may be repeated. Requests then need the token
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow_host: Vec<String>,
    /// The database of queues and marks [default: newsjury/desk.sqlite in your data folder]
    #[arg(long, value_name = "FILE")]
    database: Option<PathBuf>,
    /// The other panels that answer for one article
    #[arg(long, value_name = "NAME|FILE", value_delimiter = ',')]
    #[arg(default_value = "checkworthy,authorship,topic,satire")]
    also: Vec<String>,
    /// Leave out the claims and the other panels, and so their models
    #[arg(long, conflicts_with = "also")]
    check_only: bool,
    /// The articles that may wait for the model; more get a 429
    #[arg(long, value_name = "N", default_value_t = 32)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=200))]
    max_waiting: u16,
    /// The share of articles that you expect to be unreliable, or to have the second label. Each
    /// new queue keeps it, unless its upload gives another [default: as for `check`]
    #[arg(long, value_name = "P", value_parser = parse_share)]
    prior: Option<f64>,
    /// Let the links that the desk is sent reach this machine, private networks and your proxy
    #[arg(long)]
    allow_private_links: bool,
    #[command(flatten)]
    scorer: NewsroomArgs,
}

fn address(text: &str) -> Result<IpAddr, &'static str> {
    match text.eq_ignore_ascii_case("localhost") {
        true => Ok(Ipv4Addr::LOCALHOST.into()),
        false => text.parse().or(Err("give an IP address, such as 127.0.0.1 or 0.0.0.0")),
    }
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let plan = args.scorer.plan()?;
    let guard = Guard::new(args.host, &args.allow_host)?;
    let wanted = SocketAddr::new(args.host, args.port);
    let inherited = restart::listener();
    let is_restart = inherited.is_some();
    let listener = inherited
        .map_or_else(|| TcpListener::bind(wanted), Ok)
        .with_context(|| format!("cannot listen on {wanted}; choose another --port or --host"))?;
    let usual = || dirs::data_dir().map(|folder| folder.join("newsjury").join("desk.sqlite"));
    let path = args.database.or_else(usual).context("name a file with --database")?;
    let database = Store::open(&path)?;

    let mut bench = Bench::new(plan, args.prior)?;
    if !args.check_only {
        bench.seat_others(&args.scorer.config(), &args.also);
    }
    let judge = bench.fingerprint()?;
    let store = Store::new(database, bench.panel_name(), judge)?;
    tracing::info!("Queues and marks are kept in {}. Ctrl-C stops the desk.", path.display());
    let link = guard.link(listener.local_addr()?);
    desk::serve(
        listener,
        guard,
        bench,
        store,
        args.max_waiting.into(),
        args.allow_private_links,
        || {
            // The desk is of use with nobody to read this.
            let _ = (!is_restart).then(|| writeln!(stdout(), "{link}"));
        },
    )?;
    Ok(Outcome::Complete)
}
