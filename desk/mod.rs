//! The review desk: a page and a JSON API. docs/desk.md describes them.
//!
//! The calling thread runs the models, one job at a time. Requests are served on others, and reach
//! it through the [`Clerk`].

mod accounts;
mod bench;
mod body;
mod caller;
mod connections;
mod export;
mod folded;
mod guard;
mod problem;
pub(crate) mod restart;
mod routes;
mod store;
mod watcher;
mod worker;

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::Result;
use newsjury_agents::articles::ReadOptions;
use rusqlite::Connection;
use tokio::sync::Semaphore;

pub(crate) use self::accounts::{Account, Accounts, Role, Token};
use self::bench::About;
pub(crate) use self::bench::Bench;
pub(crate) use self::guard::Guard;
use self::problem::Problem;
pub(crate) use self::store::Store;
use self::worker::Clerk;

const UPLOADS_AT_ONCE: usize = 2;
/// Checking a password takes 19 MB.
const LOGINS_AT_ONCE: usize = 4;

/// What the operator has chosen.
pub(crate) struct Settings {
    pub most_waiting: usize,
    pub allows_private_links: bool,
    /// Links of feeds, and absolute paths of folders.
    pub watches: Vec<String>,
    pub watch_seconds: u32,
}

/// What every request may use.
struct Desk {
    about: About,
    store: Store,
    clerk: Clerk,
    /// Places for articles that wait for the model.
    seats: Arc<Semaphore>,
    uploads: Arc<Semaphore>,
    logins: Arc<Semaphore>,
    allows_private_links: bool,
}

impl Desk {
    /// For work on files and the database, which would hold up other requests.
    async fn on_disk<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let desk = Arc::clone(self);
        tokio::task::spawn_blocking(move || work(&desk)).await?
    }

    fn read_options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.keep.extend(self.about.column.clone());
        options.allows_private_links = self.allows_private_links;
        options
    }
}

/// Runs until it is interrupted.
pub(crate) fn serve(
    listener: TcpListener,
    guard: Guard,
    mut bench: Bench,
    database: Connection,
    settings: Settings,
    when_ready: impl FnOnce(),
) -> Result<()> {
    let (about, (clerk, worker)) = (bench.about()?, worker::hire());
    let (panel, judge, agents) =
        (about.panel.clone(), about.judge.clone(), about.maker.agents.clone());
    let store = Store::new(database, panel, judge, agents, settings.watches.clone())?;
    for address in &settings.watches {
        store.add_watch(address, &watcher::queue_name(address), true, about.prior)?;
    }
    let places = |count| Arc::new(Semaphore::new(count));
    let desk = Arc::new(Desk {
        about,
        store,
        clerk: clerk.clone(),
        seats: places(settings.most_waiting),
        uploads: places(UPLOADS_AT_ONCE),
        logins: places(LOGINS_AT_ONCE),
        allows_private_links: settings.allows_private_links,
    });
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let _entered = runtime.enter();
    let teller = clerk.clone();
    restart::prepare(&listener, guard.token(), move |reason| teller.give_up(reason))?;
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;
    runtime.spawn(connections::accept(listener, routes::all(&desk, guard)?));
    runtime.spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            tracing::info!("Stopping after the article under way. Ctrl-C again stops at once.");
            clerk.stop();
            let _ = tokio::signal::ctrl_c().await;
            std::process::exit(130);
        }
    });
    watcher::start(&desk, settings.watch_seconds);
    when_ready();
    worker.run(&mut bench, &desk.store);
    Ok(())
}
