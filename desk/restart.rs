//! Keeps the desk serving when llama.cpp fails one of its assertions, from which it cannot return.
//!
//! The process starts itself again in place. It keeps its port, so clients only wait, and it is told
//! which rows were under way. Those are read one at a time, and one that fails alone is given up.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::net::TcpListener;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use newsjury_agents::articles::Article;
use serde::{Deserialize, Serialize};

const VARIABLE: &str = "NEWSJURY_RESTARTED";

/// Articles are known by a hash, since a row's number may be used again.
#[derive(Default, Deserialize, Serialize)]
struct Memory {
    suspects: HashSet<u64>,
    /// With llama.cpp's reason.
    failed: HashMap<u64, String>,
    #[serde(skip)]
    under_way: Vec<u64>,
}

fn memory() -> MutexGuard<'static, Memory> {
    static MEMORY: LazyLock<Mutex<Memory>> = LazyLock::new(|| {
        let told = std::env::var(VARIABLE).ok().and_then(|it| serde_json::from_str(&it).ok());
        Mutex::new(told.unwrap_or_default())
    });
    MEMORY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn key(article: &Article) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one((&article.title, &article.text))
}

pub(super) fn is_suspect(article: &Article) -> bool {
    memory().suspects.contains(&key(article))
}

/// Gives the articles to `work`, with those that were given up marked as unread.
pub(super) fn watched<T>(mut articles: Vec<Article>, work: impl FnOnce(Vec<Article>) -> T) -> T {
    for article in &mut articles {
        let (mut memory, key) = (memory(), key(article));
        match memory.failed.get(&key) {
            Some(reason) => (article.text, article.unread) = (String::new(), Some(gave_up(reason))),
            None => memory.under_way.push(key),
        }
    }
    let result = work(articles);
    memory().under_way.clear();
    result
}

pub(super) fn gave_up(reason: &str) -> String {
    format!("llama.cpp gave up: {reason}")
}

/// The port that was open before the restart, if this is one. It comes as standard input.
pub(crate) fn listener() -> Option<TcpListener> {
    std::env::var_os(VARIABLE)?;
    #[cfg(unix)]
    return std::os::fd::AsFd::as_fd(&std::io::stdin()).try_clone_to_owned().ok().map(Into::into);
    #[cfg(not(unix))]
    None
}

/// `tell` gets the reason, for the requests that wait for the model.
#[cfg(unix)]
pub(super) fn prepare(
    listener: &TcpListener,
    token: Option<(&'static str, String)>,
    tell: impl Fn(&str) + Send + Sync + 'static,
) -> std::io::Result<()> {
    use std::os::fd::OwnedFd;
    use std::os::unix::process::CommandExt;

    /// For those answers to go out.
    const GRACE: std::time::Duration = std::time::Duration::from_millis(500);
    let mut again = crate::invocation::again()?;
    again.args(&crate::invocation::arguments()[1..]).envs(token);
    again.stdin(OwnedFd::from(listener.try_clone()?));
    let again = Mutex::new(again);
    newsjury_agents::models::before_giving_up(move |reason| {
        // Other threads may fail too. They wait here.
        let mut again = again.lock().unwrap_or_else(PoisonError::into_inner);
        let Memory { mut suspects, mut failed, under_way } = std::mem::take(&mut *memory());
        if let [alone] = under_way[..] {
            failed.insert(alone, newsjury_text::first_characters(reason, 200).to_owned());
        }
        suspects.extend(under_way);
        let Ok(told) = serde_json::to_string(&Memory { suspects, failed, under_way: vec![] })
        else {
            return;
        };
        tracing::warn!("the desk starts again, and goes on with its other articles");
        tell(reason);
        std::thread::sleep(GRACE);
        let error = again.env(VARIABLE, told).exec();
        tracing::warn!("the desk cannot start again: {error}");
    });
    Ok(())
}

/// Only Unix can replace a process.
#[cfg(not(unix))]
pub(super) fn prepare(
    _: &TcpListener,
    _: Option<(&'static str, String)>,
    _: impl Fn(&str),
) -> std::io::Result<()> {
    Ok(())
}
