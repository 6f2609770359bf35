//! The Vera analysis database and its embedding API.
