//! `VERA_LOG`: shows the `tracing` spans and events of every crate on stderr.
//!
//! The value is a list, separated by commas, of levels (`debug`) and of levels for one crate or
//! module (`vera_verify=debug`). A span is shown when it closes, with the time that it took. Without
//! the variable no subscriber is installed, so a span costs one comparison.

use std::io::{self, Write};

use tracing_subscriber::filter::{ParseError, Targets};
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::snippet::visible;

const VARIABLE: &str = "VERA_LOG";
/// The name of each of our crates starts with this.
const OUR_CRATES: &str = "vera";

#[derive(Debug, thiserror::Error)]
#[error("{VARIABLE} is ignored: `{text}` is not a filter such as `debug` or `vera_verify=debug`")]
pub(crate) struct InvalidFilter {
    text: String,
    source: ParseError,
}

/// Call it once, before any work.
pub(crate) fn start() -> Result<(), InvalidFilter> {
    let value = std::env::var_os(VARIABLE).unwrap_or_default();
    let text = value.to_string_lossy();
    if text.trim().is_empty() {
        return Ok(());
    }
    let filter =
        parse_filter(&text).map_err(|source| InvalidFilter { text: text.into(), source })?;
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(|| EscapedStderr)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_span_events(FmtSpan::CLOSE)
        // Otherwise a closed stderr is reported with `eprintln!`, which then panics.
        .log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(filter).init();
    Ok(())
}

/// A level alone applies only to our crates, as salsa would bury their lines under its own.
/// `salsa=debug` asks for those.
fn parse_filter(text: &str) -> Result<Targets, ParseError> {
    let parts = text.split(',').map(str::trim).filter(|part| !part.is_empty());
    let written: Targets = Vec::from_iter(parts).join(",").parse()?;
    let mut filter = Targets::new();
    if let Some(level) = written.default_level() {
        filter = filter.with_target(OUR_CRATES, level);
    }
    Ok(filter.with_targets(written))
}

/// Spans hold the names of users' files and functions, which must not steer the terminal or start
/// a line of their own.
struct EscapedStderr;

impl Write for EscapedStderr {
    /// The subscriber passes one whole line in each call.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let line = String::from_utf8_lossy(bytes.strip_suffix(b"\n").unwrap_or(bytes));
        io::stderr().write_all(format!("{}\n", visible(&line)).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
