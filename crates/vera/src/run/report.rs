//! How a run ended, as JSON, and a trap as text.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use vera_ide::{Ending, Returned, Trap};

use super::world::Printed;
use crate::json::LocationJson;
use crate::names::Names;
use crate::output::Output;
use crate::snippet::visible;
use crate::{json, text};

pub(super) fn trap(output: &mut Output, names: &Names, trap: &Trap) -> io::Result<()> {
    let mut lines = trap.description.split('\n');
    text::failure(output, lines.next().unwrap_or_default())?;
    for line in lines {
        writeln!(output.err, "{}", visible(line))?;
    }
    if !trap.frames.is_empty() {
        writeln!(output.err, "Source backtrace:")?;
    }
    for same in trap.frames.chunk_by(|left, right| left == right) {
        let Some(frame) = same.first() else { continue };
        let (file, line) = (names.file(&frame.at), frame.at.start.line);
        let again = if same.len() > 1 { ", repeatedly" } else { "" };
        writeln!(output.err, "  in {}  ({}:{line}){again}", frame.function, visible(&file))?;
    }
    if !trap.fix.is_empty() {
        writeln!(output.err, "Fix:\n  {}", trap.fix)?;
    }
    Ok(())
}

pub(super) fn json(
    out: &mut impl Write,
    names: &Names,
    function: &str,
    ending: &Ending,
    printed: &Printed,
) -> io::Result<()> {
    let (file, Printed { stdout, stderr, .. }) = (&names.argument, printed);
    let (value, exit_code) = match ending {
        Ending::Returned(value) => (value, None),
        Ending::Exited(code) => (&Returned::Unit, Some(*code)),
        Ending::Trapped(trap) => {
            let diagnostics = [TrapJson::new(names, trap)];
            return json::write(out, &TrappedJson { ok: false, file, diagnostics, stdout, stderr });
        }
    };
    // The reference writes `NaN` and `Infinity` bare, which no JSON library will. So the value
    // takes the place of a null, and the first such text is the key's: a string's quotes are escaped.
    let (value, number) = match value {
        Returned::Unit => (serde_json::Value::Null, None),
        Returned::Bool(value) => (u8::from(*value).into(), None),
        Returned::Int(value) => ((*value).into(), None),
        Returned::Float(text) => (serde_json::Value::Null, Some(text)),
        Returned::String(bytes) => (String::from_utf8_lossy(bytes).into(), None),
        Returned::Other(text) => (text.as_str().into(), None),
    };
    let report = RanJson { ok: true, file, function, value, stdout, stderr, exit_code };
    let Some(number) = number else { return json::write(out, &report) };
    let mut text = Vec::new();
    json::write(&mut text, &report)?;
    let entry = format!("\"value\": {}", number.replace("nan", "NaN").replace("inf", "Infinity"));
    out.write_all(String::from_utf8_lossy(&text).replacen("\"value\": null", &entry, 1).as_bytes())
}

#[derive(Serialize)]
struct RanJson<'a> {
    ok: bool,
    file: &'a str,
    function: &'a str,
    value: serde_json::Value,
    stdout: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    stderr: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<i64>,
}

#[derive(Serialize)]
struct TrappedJson<'a> {
    ok: bool,
    file: &'a str,
    diagnostics: [TrapJson<'a>; 1],
    #[serde(skip_serializing_if = "str::is_empty")]
    stdout: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    stderr: &'a str,
}

#[derive(Serialize)]
struct TrapJson<'a> {
    severity: &'a str,
    description: &'a str,
    trap_kind: &'a str,
    location: LocationJson<'a>,
    frames: Vec<FrameJson<'a>>,
    fix: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<&'a str>,
}

#[derive(Serialize)]
struct FrameJson<'a> {
    func: &'a str,
    file: Cow<'a, str>,
    line_start: u32,
    line_end: u32,
    is_builtin: bool,
    line: u32,
    column: u32,
}

impl<'a> TrapJson<'a> {
    fn new(names: &'a Names, trap: &'a Trap) -> Self {
        let frames = trap.frames.iter().map(|frame| FrameJson {
            func: &frame.function,
            file: names.file(&frame.at),
            line_start: frame.declaration.start.line,
            line_end: frame.declaration.end.line,
            is_builtin: false,
            line: frame.at.start.line,
            column: frame.at.start.column,
        });
        TrapJson {
            severity: "error",
            description: &trap.description,
            trap_kind: trap.kind,
            location: trap
                .location
                .as_ref()
                .map(|at| LocationJson::new(names, at))
                .unwrap_or_default(),
            frames: frames.collect(),
            fix: trap.fix,
            check: trap.check,
        }
    }
}
