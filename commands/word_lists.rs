//! word_lists.
