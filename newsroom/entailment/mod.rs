//! Whether one text bears another out, denies it, or only speaks of it.
