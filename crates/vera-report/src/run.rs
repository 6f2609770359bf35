//! The report of `vera run`.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::{Serialize, Serializer};
use vera_ide::{Ending, Returned, Trap};

use crate::diagnostic::LocationJson;
use crate::json;
use crate::names::FileNames;

/// How a run ended, and what it printed.
///
/// JSON has no NaN or infinity, so `serde_json` makes such a result null. [`RunJson::write`] spells
/// it as the reference does.
#[derive(Serialize)]
#[serde(transparent)]
pub struct RunJson<'a>(EndingJson<'a>);

impl<'a> RunJson<'a> {
    pub fn new(
        names: &'a FileNames,
        function: &'a str,
        ending: &'a Ending,
        stdout: &'a str,
        stderr: &'a str,
    ) -> Self {
        let file = &names.argument;
        let finished = |value, exit_code| {
            EndingJson::Finished(FinishedJson {
                ok: true,
                file,
                function,
                value,
                stdout,
                stderr,
                exit_code,
            })
        };
        Self(match ending {
            Ending::Returned(value) => finished(value, None),
            Ending::Exited(code) => finished(&Returned::Unit, Some(*code)),
            Ending::Trapped(trap) => {
                let diagnostics = [TrapJson::new(names, trap)];
                EndingJson::Trapped(TrappedJson { ok: false, file, diagnostics, stdout, stderr })
            }
        })
    }

    /// As [`json::write`], but a float is spelled as in the reference: `1e+22`, `NaN`, `-Infinity`.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let spelling = match &self.0 {
            EndingJson::Finished(FinishedJson { value: Returned::Float(text), .. }) => {
                Some(float_spelling(text))
            }
            _ => None,
        };
        json::write_with_float(out, self, spelling)
    }
}

fn float_spelling(text: &str) -> &str {
    match text {
        "nan" => "NaN",
        "inf" => "Infinity",
        "-inf" => "-Infinity",
        finite => finite,
    }
}

/// As in the reference, a Boolean is 0 or 1.
pub(crate) fn serialize_returned<S: Serializer>(
    value: &Returned,
    to: S,
) -> Result<S::Ok, S::Error> {
    match value {
        Returned::Unit => to.serialize_unit(),
        Returned::Bool(value) => to.serialize_u8(u8::from(*value)),
        Returned::Int(value) => to.serialize_i64(*value),
        Returned::Float(text) => to.serialize_f64(text.parse().map_err(serde::ser::Error::custom)?),
        Returned::String(bytes) => to.serialize_str(&String::from_utf8_lossy(bytes)),
        Returned::Other(text) => to.serialize_str(text),
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum EndingJson<'a> {
    Finished(FinishedJson<'a>),
    Trapped(TrappedJson<'a>),
}

#[derive(Serialize)]
struct FinishedJson<'a> {
    ok: bool,
    file: &'a str,
    function: &'a str,
    #[serde(serialize_with = "serialize_returned")]
    value: &'a Returned,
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
    fn new(names: &'a FileNames, trap: &'a Trap) -> Self {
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
