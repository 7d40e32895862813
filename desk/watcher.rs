//! Looks at watched feeds and folders, and adds what is new to their queues.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Result, bail, ensure};
use newsjury_agents::articles::{Article, Input, InputFile, ReadOptions};
use newsjury_text::{Provenance, text_digest};

use super::Desk;
use super::store::Watch;
use crate::archive::{is_link, origin};
use crate::newsroom::printable::one_line;
use crate::notices::with_notices;

const TICK: Duration = Duration::from_secs(1);
/// A folder costs nobody anything to look at.
const FOLDER_SECONDS: i64 = 10;
/// A file that changed more lately may still be being written.
const SETTLED: Duration = Duration::from_secs(2);
/// An item with less has only a teaser, so its link is read.
const TEASER_BYTES: usize = 600;
/// So many are fetched before they are stored, at one a second.
const ITEMS_A_STEP: usize = 10;
const MOST_ITEMS: usize = 1000;
const FAULTS_NAMED: usize = 3;

/// Feeds and folders have a thread each, so that a slow server keeps no file waiting.
pub(super) fn start(desk: &Arc<Desk>, seconds: u32) {
    for takes_feeds in [true, false] {
        let desk = Arc::clone(desk);
        let seconds = i64::from(seconds).min(if takes_feeds { i64::MAX } else { FOLDER_SECONDS });
        std::thread::spawn(move || {
            loop {
                if let Err(error) = look_at_due(&desk, takes_feeds, seconds) {
                    tracing::warn!("watching has paused: {error:#}");
                    std::thread::sleep(60 * TICK);
                }
                std::thread::sleep(TICK);
            }
        });
    }
}

/// A folder's own name, or a link without its scheme and query.
pub(super) fn queue_name(address: &str) -> String {
    let name = match origin(address).split_once("://").filter(|_| is_link(address)) {
        Some((_, rest)) => rest.trim_end_matches('/').to_owned(),
        None => Path::new(address).file_name().unwrap_or(address.as_ref()).display().to_string(),
    };
    one_line(&name)
}

fn look_at_due(desk: &Desk, takes_feeds: bool, seconds: i64) -> Result<()> {
    for watch in desk.store.watches()? {
        if is_link(&watch.whole_address) != takes_feeds
            || watch.seconds_since.is_some_and(|since| (0..seconds).contains(&since))
        {
            continue;
        }
        // The same warnings would fill the log at each look.
        let (looked, _) =
            with_notices(|| if takes_feeds { feed(desk, &watch) } else { folder(desk, &watch) });
        let error = looked.err().map(|error| without_query(&format!("{error:#}"), &watch));
        desk.store.note_look(watch.queue, error.as_deref())?;
    }
    Ok(())
}

/// A link's query may hold a key, and everyone at the desk reads the message.
fn without_query(message: &str, watch: &Watch) -> String {
    let query = watch.whole_address.split_once('?').filter(|_| is_link(&watch.address));
    let message =
        query.map_or(message.into(), |(_, query)| message.replace(&format!("?{query}"), ""));
    message.strip_prefix(&format!("{}: ", watch.address)).unwrap_or(&message).to_owned()
}

fn key(parts: &[Option<&str>]) -> i64 {
    let parts = parts.iter().map(|part| text_digest(part.unwrap_or_default()).to_le_bytes());
    let hash = blake3::hash(&parts.flatten().collect::<Vec<_>>());
    i64::from_le_bytes(hash.as_bytes().as_chunks().0[0])
}

/// None where it is sound and has no articles yet, which is no fault.
fn open(file: InputFile, options: &ReadOptions) -> Result<Option<Input>> {
    match Input::open(&[file], options) {
        Err(error) if error.is_empty() => Ok(None),
        opened => Ok(Some(opened?)),
    }
}

fn feed(desk: &Desk, watch: &Watch) -> Result<()> {
    let address = &watch.whole_address;
    let file = if watch.named { InputFile::new(address, None) } else { InputFile::link(address) };
    let mut options = desk.read_options();
    options.limit = Some(MOST_ITEMS);
    let Some(input) = open(file, &options)? else { return Ok(()) };
    let mut new = Vec::new();
    for article in input.articles() {
        let article = article?;
        // An item whose text is corrected is no new one.
        let told_by = if article.title.is_empty() { &article.text } else { &article.title };
        let key = key(&[article.provenance.url.as_deref(), Some(told_by)]);
        if !desk.store.has_seen(watch.queue, key)? {
            new.push((key, article));
        }
    }
    for step in new.chunks_mut(ITEMS_A_STEP) {
        read_links(desk, step.iter_mut().map(|(_, article)| article).collect());
        let arrivals = step.iter().map(|(key, article)| Ok((*key, Some(article.clone()))));
        desk.store.take_in(watch.queue, input.kept_columns(), arrivals)?;
        desk.clerk.rows_changed();
    }
    Ok(())
}

/// Where a page cannot be had, the teaser stays.
fn read_links(desk: &Desk, mut items: Vec<&mut Article>) {
    items.retain(|item| item.text.len() < TEASER_BYTES);
    let links = items.iter().filter_map(|item| item.provenance.url.as_deref());
    let links: Vec<_> = links.map(InputFile::link).collect();
    let mut options = desk.read_options();
    (options.limit, options.keep) = (Some(1), Vec::new());
    let Ok(pages) = Input::open(&links, &options) else { return };
    let pages: HashMap<_, _> = pages.articles().flatten().map(|it| (it.source, it.text)).collect();
    for item in items {
        let page = item.provenance.url.as_ref().and_then(|url| pages.get(url));
        if let Some(text) = page.filter(|text| text.len() > item.text.len()) {
            (item.text, item.unread) = (text.clone(), None);
        }
    }
}

/// A file that cannot be read keeps no other waiting, and is tried again.
fn folder(desk: &Desk, watch: &Watch) -> Result<()> {
    let root = Path::new(&watch.whole_address);
    ensure!(root.is_dir(), "the folder is not there");
    let paths = InputFile::new(root, None).paths();
    let faults = paths.iter().filter_map(|path| file(desk, watch.queue, root, path).err());
    let faults: Vec<_> = faults.map(|error| format!("{error:#}")).collect();
    match faults.len() {
        0 => Ok(()),
        1..=FAULTS_NAMED => bail!("{}", faults.join(". ")),
        all => bail!("{}. In all, {all} files cannot be read", faults[..FAULTS_NAMED].join(". ")),
    }
}

fn file(desk: &Desk, queue: i64, root: &Path, path: &Path) -> Result<()> {
    let (about, name) = (path.metadata()?, path.strip_prefix(root)?.display().to_string());
    let changed = about.modified()?;
    let state = format!("{}x{}", about.len(), changed.duration_since(UNIX_EPOCH)?.as_nanos());
    let file_key = key(&[Some(&name), Some(&state)]);
    if changed.elapsed().is_ok_and(|it| it < SETTLED) || desk.store.has_seen(queue, file_key)? {
        return Ok(());
    }
    let opened = InputFile::opened(&name, std::fs::File::open(path)?);
    let Some(input) = open(opened, &desk.read_options())? else { return Ok(()) };
    // A file that has grown brings only its new rows.
    let arrivals = input.articles().map(|article| {
        let mut article = article?;
        let Provenance { url, source, date } = &article.provenance;
        let own = [Some(&name), Some(&article.title), Some(&article.text)].into_iter();
        let parts: Vec<_> = own.chain([url, source, date].map(Option::as_ref)).collect();
        let key = key(&parts.into_iter().map(|it| it.map(String::as_str)).collect::<Vec<_>>());
        article.id = format!("{name}:{}", article.id);
        Ok((key, Some(article)))
    });
    desk.store.take_in(queue, input.kept_columns(), arrivals.chain([Ok((file_key, None))]))?;
    desk.clerk.rows_changed();
    Ok(())
}
