//! The scoring half of newsjury: articles in, one score per agent out.
//!
//! A [`Panel`] names the agents. A [`Jury`] has a [`Model`](models::Model) read each article, and a
//! [`Readout`] turns that reading into scores.
//!
//! ```no_run
//! use newsjury_agents::{Jury, Panel, Probes, Readout, Resources, articles::Article, models::Model};
//!
//! let panel = Panel::from_toml(&std::fs::read_to_string("run/panel.toml")?)?;
//! let probes = Probes::from_json(&std::fs::read_to_string("run/probes.json")?)?;
//! let model = Model::fetch(probes.model_source())?;
//! let mut jury = Jury::new(&model, &panel, Readout::Probe(probes), &Resources::default())?;
//!
//! let articles = [Article::new("Bridge to close", "The council said on Monday that ...")];
//! for assessment in jury.score(&articles, &|_| {})? {
//!     println!("{:?}", assessment?.scores);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answers;
pub mod articles;
pub mod audit;
pub mod cues;
mod engine;
mod error;
mod jury;
pub mod models;
mod panel;
mod passage;
mod probes;
mod prompt;
mod reading;
mod readout;
mod remote;
mod writer;

pub use error::{Error, Unscored};
pub use jury::{Assessment, Jury, Prompts};
pub use panel::{Panel, Review, Variant};
pub use probes::{Contrast, Evidence, FitOptions, Fitted, Probes};
pub use reading::{Progress, Resources};
pub use readout::Readout;
pub use remote::{Endpoint, EndpointOptions};
pub use writer::{Brief, Shape, Writer, Written};

/// Names a file's contents: the first sixteen hex digits of their BLAKE3.
pub fn fingerprint(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..16].to_owned()
}
