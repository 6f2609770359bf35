//! The outcome store on disk, as `vera cache` manages it.

use vera_smt::{CacheError, CacheOptions, CacheUsage, Store};

/// How much the cache holds. Creates nothing.
pub fn cache_usage(options: &CacheOptions) -> Result<CacheUsage, CacheError> {
    Store::new(options.clone()).usage()
}

/// Deletes the cache's files and no other, and returns their folder.
pub fn clear_cache(options: &CacheOptions) -> Result<std::path::PathBuf, CacheError> {
    Store::new(options.clone()).clear()
}
