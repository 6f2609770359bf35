//! The forms in which `check`, `verify` and `diff` can report.

mod ci;
pub(crate) mod concise;
pub(crate) mod github;
pub(crate) mod sarif;

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use vera_report::{ReportJson, json};

use crate::flags::JsonFlag;
use crate::output::Output;
use crate::snippet::visible;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum ReportFormat {
    Text,
    Concise,
    Json,
    Github,
    Sarif,
}

#[derive(Args)]
pub(crate) struct FormatArgs {
    #[command(flatten)]
    json: JsonFlag,
    /// The form of the report [default: text]
    #[arg(long, conflicts_with = "json")]
    format: Option<ReportFormat>,
}

impl FormatArgs {
    pub(crate) fn chosen(&self) -> ReportFormat {
        self.format.unwrap_or(if self.json.json { ReportFormat::Json } else { ReportFormat::Text })
    }
}

/// Says why nothing was analysed. `file` is empty unless one file is to blame.
pub(crate) fn refusal(
    format: ReportFormat,
    output: &mut Output,
    file: &str,
    message: &str,
) -> io::Result<()> {
    match format {
        ReportFormat::Text => text::failure(output, message),
        ReportFormat::Concise => writeln!(output.out, "error: {}", visible(message)),
        ReportFormat::Json if file.is_empty() => {
            json::write(&mut output.out, &ReportJson::failure(message))
        }
        ReportFormat::Json => json::write(&mut output.out, &ReportJson::unreadable(file, message)),
        ReportFormat::Github => github::refusal(&mut output.out, message),
        ReportFormat::Sarif => sarif::refusal(&mut output.out, message),
    }
}
