//! `vera cache stats` and `vera cache clear`.

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use serde::Serialize;
use vera_ide::{CacheError, CacheMode, CacheOptions};

use crate::args::{CacheFolder, Format};
use crate::output::Output;
use crate::snippet::visible;
use crate::{json, text};

#[derive(Args)]
pub(crate) struct CacheArgs {
    #[arg(value_name = "stats|clear")]
    action: Action,
    #[command(flatten)]
    folder: CacheFolder,
    #[command(flatten)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Action {
    /// Show where the cache is and how much it holds
    Stats,
    /// Delete the cache's files
    Clear,
}

#[derive(Serialize)]
struct UsageJson<'a> {
    ok: bool,
    folder: &'a str,
    entries: u64,
    bytes: u64,
    max_bytes: u64,
    format_version: u32,
}

pub(crate) fn run(args: &CacheArgs, output: &mut Output) -> io::Result<bool> {
    let options = CacheOptions::or_environment(Some(CacheMode::Off), args.folder.cache_dir.clone());
    let options = options.map_err(io::Error::other)?;
    let usage = match args.action {
        Action::Stats => vera_ide::cache_usage(&options),
        Action::Clear => {
            vera_ide::clear_cache(&options).and_then(|_| vera_ide::cache_usage(&options))
        }
    };
    let usage = match usage {
        Ok(usage) => usage,
        Err(error) => return refuse(&error, args.format.json, output),
    };
    let folder = usage.folder.to_string_lossy();
    let (entries, bytes, max_bytes) = (usage.entries, usage.bytes, options.max_bytes);
    let format_version = vera_ide::CACHE_FORMAT_VERSION;
    let out = &mut output.out;
    match (args.format.json, args.action) {
        (true, _) => json::write(
            out,
            &UsageJson { ok: true, folder: &folder, entries, bytes, max_bytes, format_version },
        )?,
        (false, Action::Clear) => writeln!(out, "Cleared {}", visible(&folder))?,
        (false, Action::Stats) => {
            writeln!(out, "Folder:  {}", visible(&folder))?;
            writeln!(out, "Entries: {entries}")?;
            writeln!(out, "Size:    {} KiB of {} MiB", bytes.div_ceil(1024), max_bytes >> 20)?;
            writeln!(out, "Format:  {format_version}")?;
        }
    }
    Ok(true)
}

fn refuse(error: &CacheError, as_json: bool, output: &mut Output) -> io::Result<bool> {
    match as_json {
        true => json::misuse(&mut output.out, &error.to_string())?,
        false => text::failure(output, &error.to_string())?,
    }
    Ok(false)
}
