//! Tests of entailment.
