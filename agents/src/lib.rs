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
//! `ensemble train -o run` leaves those two files in its folder. A [`Scripted`](models::Scripted)
//! model stands in for a real one in a test:
//!
//! ```
//! use newsjury_agents::{Jury, Panel, Readout, Resources, articles::Article, models::Scripted};
//!
//! let panel = Panel::from_toml(
//!     r#"name = "tone"
//!        labels = ["calm", "angry"]
//!        agents = [{ name = "anger", high = "furious" }]"#,
//! )?;
//! let model = Scripted::new("shouts").with_answers(|_, text| Some(text.contains('!').into()));
//! let mut resources = Resources::default();
//! # let folder = tempfile::tempdir()?;
//! # resources.cache = folder.path().into();
//! let mut jury = Jury::new(&model, &panel, Readout::Answer, &resources)?;
//!
//! let assessment = jury.score(&[Article::new("", "Wake up!")], &|_| {})?.remove(0)?;
//! assert_eq!(assessment.scores, [1.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The [`cues`] need no model:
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
mod assessment;
pub mod audit;
mod cache;
pub mod cues;
mod error;
mod jury;
mod panel;
mod probes;
mod prompt;
mod reading;
mod readout;
mod relay;
#[cfg(test)]
mod tests;
mod trial;
mod writer;

pub use assessment::{Assessment, Evidence, Mark};
pub use cache::Cache;
pub use error::Error;
pub use jury::Jury;
pub use newsjury_models as models;
pub use newsjury_models::{
    Brief, Endpoint, EndpointOptions, Progress, Prompts, Shape, Unscored, fingerprint,
};
pub use newsjury_sources::articles;
pub use panel::{FitOptions, Panel, Review, Variant};
pub use probes::{Auc, Contrast, Fitted, FittedMarker, Marker, Probes, Skill};
pub use reading::Resources;
pub use readout::Readout;
pub use trial::Trial;
pub use writer::{Writer, Written};
