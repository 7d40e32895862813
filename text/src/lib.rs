//! Near-repeated texts, for the audit of a corpus and for every split of one.
//!
//! ```
//! use newsjury_text::{Groups, Sketch};
//!
//! let texts = [
//!     "The council voted on Monday to close the old bridge for repairs.",
//!     "Rain is due in the north this week.",
//!     "LEEDS - The council voted on Monday to close the old bridge for repairs.",
//! ];
//! let mut groups = Groups::new(texts.len());
//! groups.join_near(&texts.map(Sketch::of));
//! assert_eq!(groups.firsts(), [0, 1, 0]);
//! ```

mod groups;
mod sketch;

pub use groups::Groups;
pub use sketch::Sketch;
