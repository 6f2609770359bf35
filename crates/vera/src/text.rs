//! Reports for people, in the reference's layout. All that users wrote passes through `snippet`.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use vera_ide::{
    Counterexample, Diagnostic, Location, SlotEnvironment, SlotReference, SolverStats, Status,
    Verification,
};
use vera_report::{FileNames, rerun_command};

use crate::output::Output;
use crate::snippet::{self, Row, visible};

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const NOTE: Style = AnsiColor::Cyan.on_default().bold();
const FIX: Style = AnsiColor::Green.on_default().bold();
const STRONG: Style = Style::new().bold();
const PLAIN: Style = Style::new();

pub(crate) fn diagnostics<'a>(
    output: &mut Output,
    names: &'a FileNames,
    diagnostics: impl Iterator<Item = &'a Diagnostic>,
) -> io::Result<()> {
    diagnostics_of_files(output, diagnostics.map(|diagnostic| (names, diagnostic)))
}

pub(crate) fn diagnostics_of_files<'a>(
    output: &mut Output,
    diagnostics: impl Iterator<Item = (&'a FileNames, &'a Diagnostic)>,
) -> io::Result<()> {
    for (index, (names, diagnostic)) in diagnostics.enumerate() {
        if index > 0 {
            writeln!(output.err)?;
        }
        match (diagnostic.code, &diagnostic.location) {
            (None, None) => failure(output, &diagnostic.description)?,
            _ => full_diagnostic(output, names, diagnostic)?,
        }
    }
    output.err.flush()
}

/// A failure that no place in a program is to blame for.
pub(crate) fn failure(output: &mut Output, message: &str) -> io::Result<()> {
    let style = output.style(ERROR);
    writeln!(output.err, "{style}Error:{style:#} {}", visible(message))
}

pub(crate) fn warning(output: &mut Output, message: &str) -> io::Result<()> {
    let style = output.style(WARNING);
    writeln!(output.err, "{style}Warning:{style:#} {}", visible(message))
}

pub(crate) fn note(output: &mut Output, message: &str) -> io::Result<()> {
    let style = output.style(NOTE);
    writeln!(output.err, "{style}Note:{style:#} {}", visible(message))
}

fn full_diagnostic(
    output: &mut Output,
    names: &FileNames,
    diagnostic: &Diagnostic,
) -> io::Result<()> {
    let (prefix, word, colour) = if diagnostic.is_error() {
        ("", "Error", ERROR)
    } else {
        ("warning: ", "Warning", WARNING)
    };
    let code = diagnostic.code.map(|code| format!("[{code}] ")).unwrap_or_default();
    let place = match &diagnostic.location {
        Some(location) => place(names, location),
        None => format!("{}, line 0, column 0", visible(&names.argument)),
    };
    let style = output.style(colour);
    writeln!(output.err, "{style}{prefix}{code}{word}{style:#} at {place}:")?;

    if let Some(location) = &diagnostic.location {
        source(output, location, "^", colour)?;
    }
    paragraph(output, 2, STRONG, &diagnostic.description)?;
    if let Some(found) = &diagnostic.counterexample {
        let file = diagnostic.location.as_ref().map(|location| names.file(location));
        counterexample(output, found, &file.unwrap_or_default())?;
    }
    for related in &diagnostic.related {
        let heading = format!("{} ({}):", related.message, self::place(names, &related.location));
        paragraph(output, 2, PLAIN, &heading)?;
        source(output, &related.location, "-", NOTE)?;
    }
    if let Some(rationale) = &diagnostic.rationale {
        paragraph(output, 2, PLAIN, rationale)?;
    }
    if let Some(fix) = &diagnostic.fix {
        paragraph(output, 2, FIX, "Fix:")?;
        paragraph(output, 4, PLAIN, fix)?;
    }
    if let Some(spec_ref) = &diagnostic.spec_ref {
        paragraph(output, 2, PLAIN, &format!("See: {spec_ref}"))?;
    }
    Ok(())
}

fn place(names: &FileNames, location: &Location) -> String {
    let (line, column) = (location.start.line, location.start.column);
    format!("{}, line {line}, column {column}", visible(&names.file(location)))
}

fn source(output: &mut Output, location: &Location, mark: &str, colour: Style) -> io::Result<()> {
    let style = output.style(colour);
    writeln!(output.err)?;
    for row in snippet::rows(location) {
        let Row::Line { text, indent, width } = row else {
            writeln!(output.err, "    ...")?;
            continue;
        };
        writeln!(output.err, "{}", format!("    {text}").trim_end())?;
        if width > 0 {
            writeln!(output.err, "    {:indent$}{style}{}{style:#}", "", mark.repeat(width))?;
        }
    }
    Ok(())
}

fn counterexample(output: &mut Output, found: &Counterexample, file: &str) -> io::Result<()> {
    if found.inputs.is_empty() && !found.confirmed {
        return Ok(());
    }
    let style = output.style(NOTE);
    let remark = if found.confirmed { " (confirmed by running it)" } else { "" };
    writeln!(output.err, "    {style}Counterexample{remark}:{style:#}")?;
    for input in inputs(found) {
        writeln!(output.err, "        {}", visible(&input))?;
    }
    if !found.path.is_empty() {
        writeln!(output.err, "    {style}Path:{style:#}")?;
    }
    for step in &found.path {
        writeln!(
            output.err,
            "        line {}: {}",
            step.location.start.line,
            visible(&step.message)
        )?;
    }
    // A command that had to be escaped or shortened would no longer do the same, so it is left out.
    if let Some(command) = rerun_command(found, file).filter(|it| visible(it) == *it) {
        writeln!(output.err, "    {style}Reproduce it:{style:#}\n        {command}")?;
    }
    Ok(())
}

/// Each slot with its value and its origin. A lone parameter without a label needs no origin.
pub(crate) fn inputs(found: &Counterexample) -> impl Iterator<Item = String> {
    let is_plain = found.origins == ["param 1"];
    found.inputs.iter().enumerate().map(move |(position, (slot, value))| {
        match found.origins.get(position).filter(|_| !is_plain) {
            Some(origin) => format!("{slot} = {value} ({origin})"),
            None => format!("{slot} = {value}"),
        }
    })
}

/// Writes a blank line and then `text`, with every line indented.
fn paragraph(output: &mut Output, indent: usize, style: Style, text: &str) -> io::Result<()> {
    let style = output.style(style);
    writeln!(output.err)?;
    for line in text.lines() {
        if line.is_empty() {
            writeln!(output.err)?;
        } else {
            writeln!(output.err, "{:indent$}{style}{}{style:#}", "", visible(line))?;
        }
    }
    Ok(())
}

pub(crate) fn success(
    out: &mut impl Write,
    names: &FileNames,
    verification: Option<&Verification>,
) -> io::Result<()> {
    writeln!(out, "OK: {}", visible(&names.argument))?;
    verification.map_or(Ok(()), |verification| tiers(out, &[verification]))
}

pub(crate) fn tiers(out: &mut impl Write, verifications: &[&Verification]) -> io::Result<()> {
    let sum =
        |count: fn(&Verification) -> usize| verifications.iter().copied().map(count).sum::<usize>();
    let counts = [
        (sum(Verification::tier1_verified), "verified (Tier 1)"),
        (sum(Verification::tier3_runtime), "runtime checks (Tier 3)"),
        (sum(|it| it.count(Status::Violated)), "violated"),
        (sum(|it| it.count(Status::Tier3Unguarded)), "unproved under contradictory premises"),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let counts: Vec<_> = counts.map(|(count, what)| format!("{count} {what}")).collect();
    if counts.is_empty() {
        writeln!(out, "Verification: no contracts")
    } else {
        writeln!(out, "Verification: {}", counts.join(", "))
    }
}

pub(crate) fn stats(out: &mut impl Write, stats: SolverStats) -> io::Result<()> {
    let SolverStats { functions_solved, functions_replayed, solver_queries, .. } = stats;
    writeln!(out, "Functions: {functions_solved} solved, {functions_replayed} replayed")?;
    writeln!(out, "Solver queries: {solver_queries}")
}

pub(crate) fn slot_environments(
    out: &mut impl Write,
    environments: &[SlotEnvironment],
) -> io::Result<()> {
    if environments.is_empty() {
        return Ok(());
    }
    writeln!(out, "\nSlot environments (index 0 = last occurrence in signature):")?;
    for environment in environments {
        let indent = "  ".repeat(environment.function.split('.').count());
        let (opening, name) = match environment.function.rsplit_once('.') {
            Some((_, helper)) => (format!("{indent}where fn"), helper),
            None => (format!("\n{indent}fn"), environment.function.as_str()),
        };
        writeln!(out, "{opening} {}({})", visible(name), visible(&environment.signature))?;
        for same_type in environment.slots.chunk_by(|a, b| a.type_name == b.type_name) {
            for slot in same_type {
                let position = match slot.index {
                    0 if same_type.len() == 1 => "only".to_owned(),
                    0 => "last".to_owned(),
                    index if index + 1 == same_type.len() => "first".to_owned(),
                    index => format!("{} from last", index + 1),
                };
                let (name, index, parameter) =
                    (visible(&slot.type_name), slot.index, slot.parameter);
                writeln!(
                    out,
                    "{indent}  @{name}.{index}  parameter {parameter} ({position} @{name})"
                )?;
            }
        }
        for SlotReference { location, binding, .. } in &environment.references {
            let (line, column, slot) =
                (location.start.line, location.start.column, location.text());
            writeln!(out, "{indent}  {line}:{column}  {} is {}", visible(slot), visible(binding))?;
        }
    }
    writeln!(out)
}
