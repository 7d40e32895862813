//! newsjury tells how far a news text reads like unreliable news, and why, on your own machine.
//!
//! ```no_run
//! use newsjury::{Article, Config, Newsroom};
//!
//! let mut newsroom = Newsroom::new(&Config::default())?;
//! let text = std::fs::read_to_string("article.txt")?;
//! let finding = newsroom.check(Article::new("The headline", text))?;
//! match &finding.verdict {
//!     Some(label) => println!("{label}, at a probability of {:?}", finding.probability),
//!     None => println!("cannot tell: {}", finding.why_none()),
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Config`] says what judges the articles, and its default is what ships. A [`Newsroom`] gives
//! the findings of `newsjury check`, an [`Examiner`] the reports of `newsjury claims`, and
//! [`triage`](triage::triage) the rows of `newsjury triage`. Findings cite the fact-checks of an
//! [`archive`], where there is one. Notices go to `tracing`.

#[doc(hidden)]
pub mod commands;
mod desk;
#[doc(hidden)]
pub mod invocation;
mod newsroom;
mod notices;

pub use newsjury_agents::articles::Article;
pub use newsjury_agents::{EndpointOptions, Progress, Resources};
pub use newsjury_text::{Provenance, Span};

pub use self::newsroom::archive;
pub use self::newsroom::claims::{self, Examiner};
pub use self::newsroom::config::{Config, Readout, Server};
pub use self::newsroom::database::DatabaseError;
pub use self::newsroom::entailment::{Entailment, Relation};
pub use self::newsroom::error::Error;
pub use self::newsroom::explain::Explainer;
pub use self::newsroom::finding::{
    Contradiction, FactCheck, Finding, Guess, Keyed, Match, Quote, Reason, Ruling, Technique,
};
pub use self::newsroom::room::{Newsroom, Request};
pub use self::newsroom::stance::Stance;
pub use self::newsroom::tables::{Features, Tables};
pub use self::newsroom::triage;
pub use self::newsroom::wording::Wording;
pub use self::notices::with_listener;
