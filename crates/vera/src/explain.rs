//! `vera explain`: what a code means, with a failing and a mended program.

use std::io::{self, Write};

use clap::Args;
use vera_ide::{CodeInfo, Example};
use vera_report::{ExplanationJson, json};

use crate::flags::JsonFlag;

#[derive(Args)]
pub(crate) struct ExplainArgs {
    /// A code such as E501; `vera errors` lists them
    #[arg(value_parser = code)]
    code: &'static CodeInfo,
    #[command(flatten)]
    format: JsonFlag,
}

/// Takes a code in any case, and in the brackets in which a diagnostic shows it.
fn code(text: &str) -> Result<&'static CodeInfo, String> {
    let code = text.trim_matches(['[', ']']);
    let known = vera_ide::error_codes().into_iter().find(|it| it.code.eq_ignore_ascii_case(code));
    known.ok_or_else(|| format!("`{text}` is not a diagnostic code; `vera errors` lists them"))
}

pub(crate) fn run(args: &ExplainArgs, out: &mut impl Write) -> io::Result<()> {
    if args.format.json {
        json::write(out, &ExplanationJson::new(args.code))
    } else {
        text(args.code, out)
    }
}

fn text(info: &CodeInfo, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}: {}", info.code, info.title)?;
    let paragraphs = [info.rationale, info.fix, info.note().unwrap_or_default()];
    for paragraph in paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()) {
        writeln!(out, "\n{paragraph}")?;
    }
    if let Some(Example { command, files, .. }) = info.example() {
        writeln!(out, "\n`vera {command} main.vera` reports it here:")?;
        let has_several_files = files.len() > 1;
        let heading = |name| if has_several_files { Some(name) } else { None };
        for file in &files {
            listing(out, heading(file.name), &file.failing())?;
        }
        writeln!(out, "\nMended:")?;
        for file in files.iter().filter(|file| file.mended() != file.failing()) {
            listing(out, heading(file.name), &file.mended())?;
        }
    }
    if !info.spec_ref.is_empty() {
        writeln!(out, "\nSee: {}", info.spec_ref)?;
    }
    Ok(())
}

fn listing(out: &mut impl Write, name: Option<&str>, text: &str) -> io::Result<()> {
    writeln!(out)?;
    if let Some(name) = name {
        writeln!(out, "    -- {name}")?;
    }
    text.lines().try_for_each(|line| writeln!(out, "{}", format!("    {line}").trim_end()))
}
