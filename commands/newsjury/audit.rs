//! newsjury/audit.
