//! `vera cache stats` and `vera cache clear`.

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use vera_ide::{CACHE_FORMAT_VERSION, CacheMode, CacheOptions};
use vera_report::{CacheJson, json};

use crate::flags::{CacheFolder, JsonFlag};
use crate::output::Output;
use crate::refusal;
use crate::snippet::visible;

#[derive(Args)]
pub(crate) struct CacheArgs {
    #[arg(value_name = "stats|clear")]
    action: Action,
    #[command(flatten)]
    folder: CacheFolder,
    #[command(flatten)]
    format: JsonFlag,
}

#[derive(Clone, Copy, ValueEnum)]
enum Action {
    /// Show where the cache is and how much it holds
    Stats,
    /// Delete the cache's files
    Clear,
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
        Err(error) => {
            refusal::failure(output, args.format.json, &error.to_string())?;
            return Ok(false);
        }
    };
    let out = &mut output.out;
    if args.format.json {
        json::write(out, &CacheJson::new(&usage, &options))?;
        return Ok(true);
    }
    let folder = usage.folder.to_string_lossy();
    match args.action {
        Action::Clear => writeln!(out, "Cleared {}", visible(&folder))?,
        Action::Stats => {
            let (size_kib, max_mib) = (usage.bytes.div_ceil(1024), options.max_bytes >> 20);
            writeln!(out, "Folder:  {}", visible(&folder))?;
            writeln!(out, "Entries: {}", usage.entries)?;
            writeln!(out, "Size:    {size_kib} KiB of {max_mib} MiB")?;
            writeln!(out, "Format:  {CACHE_FORMAT_VERSION}")?;
        }
    }
    Ok(true)
}
