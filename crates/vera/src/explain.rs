//! `vera explain`: what a code means, with a failing and a mended program.

use std::collections::BTreeMap;
use std::io::{self, Write};

use clap::Args;
use serde::Serialize;
use vera_ide::{CodeInfo, Example, ExampleFile};

use crate::args::Format;
use crate::json;

#[derive(Args)]
pub(crate) struct ExplainArgs {
    /// A code such as E501; `vera errors` lists them
    #[arg(value_parser = code)]
    code: &'static CodeInfo,
    #[command(flatten)]
    format: Format,
}

/// Takes a code in any case, and in the brackets in which a diagnostic shows it.
fn code(text: &str) -> Result<&'static CodeInfo, String> {
    let code = text.trim_matches(['[', ']']);
    let known = vera_ide::error_codes().into_iter().find(|it| it.code.eq_ignore_ascii_case(code));
    known.ok_or_else(|| format!("`{text}` is not a diagnostic code; `vera errors` lists them"))
}

pub(crate) fn run(args: &ExplainArgs, out: &mut impl Write) -> io::Result<()> {
    if args.format.json { json::write(out, &document(args.code)) } else { text(args.code, out) }
}

fn text(info: &CodeInfo, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}: {}", info.code, info.title)?;
    let paragraphs = [info.rationale, info.fix, info.note().unwrap_or_default()];
    for paragraph in paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()) {
        writeln!(out, "\n{paragraph}")?;
    }
    if let Some(Example { command, files, .. }) = info.example() {
        writeln!(out, "\n`vera {command} main.vera` reports it here:")?;
        let named = files.len() > 1;
        for file in &files {
            listing(out, named.then_some(file.name), &file.failing())?;
        }
        writeln!(out, "\nMended:")?;
        for file in files.iter().filter(|file| file.mended() != file.failing()) {
            listing(out, named.then_some(file.name), &file.mended())?;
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

#[derive(Serialize)]
struct Document {
    code: &'static str,
    phase: &'static str,
    title: &'static str,
    since: &'static str,
    #[serde(skip_serializing_if = "str::is_empty")]
    rationale: &'static str,
    #[serde(skip_serializing_if = "str::is_empty")]
    fix: &'static str,
    #[serde(skip_serializing_if = "str::is_empty")]
    spec_ref: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    example: Option<ExampleJson>,
}

#[derive(Serialize)]
struct ExampleJson {
    command: String,
    failing: BTreeMap<&'static str, String>,
    mended: BTreeMap<&'static str, String>,
}

fn document(info: &CodeInfo) -> Document {
    let &CodeInfo { code, phase, title, since, rationale, fix, spec_ref, .. } = info;
    let example = info.example().map(|Example { command, files, .. }| {
        let texts = |text: fn(&ExampleFile) -> String| {
            files.iter().map(|file| (file.name, text(file))).collect()
        };
        ExampleJson {
            command: format!("vera {command} main.vera"),
            failing: texts(ExampleFile::failing),
            mended: texts(ExampleFile::mended),
        }
    });
    Document { code, phase, title, since, rationale, fix, spec_ref, note: info.note(), example }
}
