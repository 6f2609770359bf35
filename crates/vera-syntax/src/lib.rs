//! Lossless, recovering parser for Vera.
