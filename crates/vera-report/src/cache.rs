//! The report of `vera cache`.

use std::borrow::Cow;

use serde::Serialize;
use vera_ide::{CACHE_FORMAT_VERSION, CacheOptions, CacheUsage};

/// Where the cache of solver outcomes is, and how much it holds.
#[derive(Serialize)]
pub struct CacheJson<'a> {
    ok: bool,
    folder: Cow<'a, str>,
    entries: u64,
    bytes: u64,
    max_bytes: u64,
    format_version: u32,
}

impl<'a> CacheJson<'a> {
    pub fn new(usage: &'a CacheUsage, options: &CacheOptions) -> Self {
        Self {
            ok: true,
            folder: usage.folder.to_string_lossy(),
            entries: usage.entries,
            bytes: usage.bytes,
            max_bytes: options.max_bytes,
            format_version: CACHE_FORMAT_VERSION,
        }
    }
}
