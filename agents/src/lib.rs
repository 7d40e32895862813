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
//!
//! `ensemble train -o run` leaves those two files in its folder. The [`cues`] need no model:
//!
//! ```
//! use newsjury_agents::cues::Cues;
//!
//! let english = r#"
//!     format = 1
//!     language = "en"
//!     function_words = ["the", "is", "to", "this"]
//!     first_person = ["I", "we"]
//!     second_person = ["you"]
//!     sharing = ["share this"]
//!     reporting = ["said"]
//!     politics = ["mayor"]
//! "#;
//! let counts = Cues::new(&[english])?.count("", "The mayor is LYING to you! Share this!");
//!
//! assert_eq!((counts.language.as_str(), counts.words), ("en", 8));
//! assert_eq!((Cues::NAMES[0], counts.values[0]), ("cue_exclamations", Some(2.0 / 8.0)));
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
pub mod private;
mod probes;
mod prompt;
mod reading;
mod readout;
mod remote;
mod trial;
mod writer;

pub use error::{Error, Unscored};
pub use jury::{Assessment, Jury, Prompts};
pub use panel::{Panel, Review, Variant};
pub use probes::{Contrast, Evidence, FitOptions, Fitted, Probes};
pub use reading::{Progress, Resources};
pub use readout::Readout;
pub use remote::{Endpoint, EndpointOptions};
pub use trial::Trial;
pub use writer::{Brief, Shape, Writer, Written};

/// Names a file's contents: the first sixteen hex digits of their BLAKE3.
pub fn fingerprint(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..16].to_owned()
}
