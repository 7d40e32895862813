//! A text as the matcher reads it: its prose, its language and its terms.

use std::sync::{Arc, LazyLock};

use newsjury_agents::cues::Cues;

use crate::newsroom::config::Config;
pub(super) use crate::newsroom::entailment::terms::{Term, plain_words, prose, terms};
use crate::newsroom::plan::Plan;

/// An ISO 639 code, or `und`.
pub(super) fn language(title: &str, text: &str) -> String {
    static CUES: LazyLock<Arc<Cues>> =
        LazyLock::new(|| Plan::new(&Config::default()).expect("what ships is valid").cues);
    CUES.count(title, text).language
}
