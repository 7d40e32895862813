//! The jury, its trial, the writer and fitting, on scripted models.

mod fitting;
mod jury;
mod marker;
mod writer;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::articles::Article;
use crate::{Panel, Resources};

const PANEL: &str = r#"
    name = "tone"
    labels = ["calm", "angry"]
    max_tokens = 16
    agents = [
        { name = "volume", high = "loud", question = "How loud?" },
        { name = "spite", high = "spiteful", question = "How spiteful?" },
    ]"#;

fn panel(settings: &str) -> Panel {
    Panel::from_toml(&format!("{settings}\n{PANEL}")).unwrap()
}

/// It sets no `max_tokens`.
fn whole_panel() -> Panel {
    Panel::from_toml(&PANEL.replace("max_tokens = 16", "")).unwrap()
}

fn articles<const N: usize>(texts: [&str; N]) -> [Article; N] {
    texts.map(|text| Article::new("", text))
}

/// The cache lasts as long as the folder.
fn empty_cache() -> (tempfile::TempDir, Resources) {
    let folder = tempfile::tempdir().unwrap();
    let resources = Resources { cache: folder.path().into(), ..Resources::default() };
    (folder, resources)
}

/// Counts the calls of a model's closure.
#[derive(Clone, Default)]
struct Calls(Arc<AtomicUsize>);

impl Calls {
    fn add(&self) {
        self.0.fetch_add(1, SeqCst);
    }

    /// Since the last time this was asked.
    fn take(&self) -> usize {
        self.0.swap(0, SeqCst)
    }
}
