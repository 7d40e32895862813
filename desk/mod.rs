//! The review desk: a page and a JSON API. docs/desk.md describes them.
//!
//! The calling thread runs the models, one job at a time. Requests are served on others, and reach
//! it through the [`Clerk`].

mod bench;
mod body;
mod connections;
mod export;
mod guard;
mod problem;
pub(crate) mod restart;
mod routes;
mod store;
mod worker;

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::Result;
use tokio::sync::Semaphore;

use self::bench::About;
pub(crate) use self::bench::Bench;
pub(crate) use self::guard::Guard;
use self::problem::Problem;
pub(crate) use self::store::Store;
use self::worker::Clerk;

const UPLOADS_AT_ONCE: usize = 2;

/// What every request may use.
struct Desk {
    about: About,
    store: Arc<Store>,
    clerk: Clerk,
    /// Places for articles that wait for the model.
    seats: Arc<Semaphore>,
    uploads: Arc<Semaphore>,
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
}

/// Runs until it is interrupted.
pub(crate) fn serve(
    listener: TcpListener,
    guard: Guard,
    mut bench: Bench,
    store: Store,
    most_waiting: usize,
    allows_private_links: bool,
    when_ready: impl FnOnce(),
) -> Result<()> {
    let store = Arc::new(store);
    let (clerk, worker) = worker::hire();
    let desk = Desk {
        about: bench.about()?,
        store: Arc::clone(&store),
        clerk: clerk.clone(),
        seats: Arc::new(Semaphore::new(most_waiting)),
        uploads: Arc::new(Semaphore::new(UPLOADS_AT_ONCE)),
        allows_private_links,
    };
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let _entered = runtime.enter();
    let teller = clerk.clone();
    restart::prepare(&listener, guard.token(), move |reason| teller.give_up(reason))?;
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;
    runtime.spawn(connections::accept(listener, routes::all(desk, guard)?));
    runtime.spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            tracing::info!("Stopping after the article under way. Ctrl-C again stops at once.");
            clerk.stop();
            let _ = tokio::signal::ctrl_c().await;
            std::process::exit(130);
        }
    });
    when_ready();
    worker.run(&mut bench, &store);
    Ok(())
}
