//! An archive of published fact-checks, and the search for those that an article's claims have had.
//!
//! ```no_run
//! use newsjury::archive::Matcher;
//! use newsjury::{Article, Config};
//!
//! let post = Article::new("", "Wrenholme's tap water rewrites your DNA!");
//! for found in Matcher::new(&Config::default())?.matches(&post)?.unwrap_or_default() {
//!     println!("{}: {}", found.fact_check.claim, found.fact_check.citation());
//! }
//! # Ok::<(), newsjury::Error>(())
//! ```

mod add;
mod claim_review;
mod features;
mod index;
mod matcher;
mod query;
mod rating;
mod read;
mod readers;
mod search;
mod store;
mod terms;
#[cfg(test)]
mod tests;
mod vector;
mod weights;

pub use self::add::{Added, Delivery};
pub use self::matcher::{Candidate, Matcher};
pub(crate) use self::read::{is_link, origin};
pub use self::store::{Archive, Choice};
