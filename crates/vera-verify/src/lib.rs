//! Proof obligations and verdicts for Vera.
