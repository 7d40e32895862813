//! What newsjury knows of a text without a model. Nothing here reads or writes a file.
//!
//! An [`Editor`] cleans an [`Article`] into the [`Passage`] that a model reads:
//!
//! ```
//! use newsjury_text::{Article, Editor, Extent, ShortcutRules};
//!
//! let rules = ShortcutRules { remove: true, outlets: vec![] };
//! let editor = Editor::new(&rules, Extent::Whole { ignores_case: false })?;
//! let passage = editor.passage(&Article::new("", "LEEDS (Wire) - Dr. Roe resigned. Why?"))?;
//! assert_eq!(passage.pieces().collect::<Vec<_>>(), ["Dr. Roe resigned.", " Why?"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Groups`] finds the texts that repeat each other, and [`Stories`] also those in other words:
//!
//! ```
//! let texts = [
//!     "The council voted on Monday to close the old bridge for repairs.",
//!     "Rain is due in the north this week.",
//!     "LEEDS - The council voted on Monday to close the old bridge for repairs.",
//! ];
//! assert_eq!(newsjury_text::Groups::of_repeats(&texts).firsts(), [0, 1, 0]);
//! ```

mod article;
mod dates;
mod groups;
pub mod language;
mod markup;
mod passage;
mod sentences;
mod sketch;
mod span;
mod stories;
mod traced;
mod words;

pub use article::{Article, Provenance, text_digest};
pub use dates::day_number;
pub use groups::Groups;
pub use markup::{is_html, without_markup};
pub use passage::{Blank, Editor, Extent, OutletsError, Passage, Sentence, ShortcutRules};
pub use sentences::sentences;
pub use sketch::Sketch;
pub use span::Span;
pub use stories::{Gist, Stories};
pub use words::{Word, phrase_key, words};

/// The start of a text, or all of one that is no longer.
pub fn first_characters(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}
