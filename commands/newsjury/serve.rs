//! `newsjury serve`.

use std::io::{Write, stdout};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::archive::is_link;
use crate::commands::Outcome;
use crate::commands::model_flags::NewsroomArgs;
use crate::desk::{self, Accounts, Bench, Guard, Settings, Store, restart};
use crate::newsroom::room::parse_share;

/// Open a review desk in the browser, with a JSON API
#[derive(clap::Args)]
#[command(after_help = "Examples:
  newsjury serve
  newsjury serve --watch https://news.example/feed.xml --watch inbox
  newsjury serve --ensemble run --port 9000
  newsjury serve --host 0.0.0.0 --allow-host desk.example.org")]
pub(super) struct Args {
    /// The port to listen on; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 8420)]
    port: u16,
    /// The address to listen on. On any but loopback, people sign in with `newsjury accounts`
    /// or NEWSJURY_TOKEN. With neither, a token is made up and printed
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = address)]
    host: IpAddr,
    /// A further name by which the desk is reached; may be repeated. People then sign in
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow_host: Vec<String>,
    /// The database of queues and marks [default: newsjury/desk.sqlite in your data folder]
    #[arg(long, value_name = "FILE")]
    database: Option<PathBuf>,
    /// A feed or a folder whose new articles join a queue; may be repeated
    #[arg(long, value_name = "URL|FOLDER")]
    watch: Vec<String>,
    /// The seconds between two looks at a feed. A folder is looked at every 10 at most
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    watch_every: u32,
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

fn watched(text: &str) -> Result<String> {
    if is_link(text) {
        return Ok(text.to_owned());
    }
    let folder = std::fs::canonicalize(text)
        .with_context(|| format!("cannot watch {text}; give a feed's link or a folder"))?;
    ensure!(folder.is_dir(), "cannot watch {text}, which is a file; name the folder that it is in");
    folder.to_str().map(String::from).context("the folder's path is not UTF-8")
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let plan = args.scorer.plan()?;
    let watches = args.watch.iter().map(|it| watched(it)).collect::<Result<_>>()?;
    let wanted = SocketAddr::new(args.host, args.port);
    let inherited = restart::listener();
    let is_restart = inherited.is_some();
    let listener = inherited
        .map_or_else(|| TcpListener::bind(wanted), Ok)
        .with_context(|| format!("cannot listen on {wanted}; choose another --port or --host"))?;
    let path = Store::path(args.database)?;
    let database = Store::open(&path)?;
    let guard = Guard::new(args.host, &args.allow_host, !Accounts(&database).all()?.is_empty())?;

    let mut bench = Bench::new(plan, args.prior)?;
    if !args.check_only {
        bench.seat_others(&args.scorer.config(), &args.also);
    }
    tracing::info!("Queues and marks are kept in {}. Ctrl-C stops the desk.", path.display());
    let link = guard.link(listener.local_addr()?);
    let settings = Settings {
        most_waiting: args.max_waiting.into(),
        allows_private_links: args.allow_private_links,
        watches,
        watch_seconds: args.watch_every,
    };
    desk::serve(listener, guard, bench, database, settings, || {
        // The desk is of use with nobody to read this.
        let _ = (!is_restart).then(|| writeln!(stdout(), "{link}"));
    })?;
    Ok(Outcome::Complete)
}
