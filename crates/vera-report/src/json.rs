//! Writes a report as the reference does: indented by two, in printable ASCII, with a final newline.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Serializer;
use serde_json::ser::{Formatter, PrettyFormatter};

/// Writes `report` as one document.
pub fn write(out: &mut impl Write, report: &impl Serialize) -> io::Result<()> {
    write_with_float(out, report, None)
}

/// As [`write`], for a report that holds one float and no null. The float is written as `spelling`.
pub(crate) fn write_with_float(
    out: &mut impl Write,
    report: &impl Serialize,
    spelling: Option<&str>,
) -> io::Result<()> {
    let formatter = ReportFormatter { layout: PrettyFormatter::new(), float_spelling: spelling };
    report.serialize(&mut Serializer::with_formatter(&mut *out, formatter))?;
    writeln!(out)
}

struct ReportFormatter<'a> {
    layout: PrettyFormatter<'static>,
    float_spelling: Option<&'a str>,
}

/// Leaves the named methods of `Formatter` to `self.layout`.
macro_rules! delegate_to_layout {
    ($($method:ident($($argument:ident: $type:ty)?);)*) => {$(
        fn $method<W: ?Sized + Write>(&mut self, out: &mut W $(, $argument: $type)?) -> io::Result<()> {
            self.layout.$method(out $(, $argument)?)
        }
    )*};
}

impl Formatter for ReportFormatter<'_> {
    /// Serde has already escaped quotes, backslashes and the controls below the space.
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut written = 0;
        for (offset, character) in text.char_indices().filter(|&(_, character)| character > '~') {
            out.write_all(&text.as_bytes()[written..offset])?;
            for unit in character.encode_utf16(&mut [0; 2]) {
                write!(out, "\\u{unit:04x}")?;
            }
            written = offset + character.len_utf8();
        }
        out.write_all(&text.as_bytes()[written..])
    }

    fn write_f64<W: ?Sized + Write>(&mut self, out: &mut W, value: f64) -> io::Result<()> {
        match self.float_spelling {
            Some(spelling) => out.write_all(spelling.as_bytes()),
            None => self.layout.write_f64(out, value),
        }
    }

    /// Serde also calls this for a float that is not finite.
    fn write_null<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(self.float_spelling.unwrap_or("null").as_bytes())
    }

    delegate_to_layout! {
        begin_array();
        end_array();
        begin_array_value(is_first: bool);
        end_array_value();
        begin_object();
        end_object();
        begin_object_key(is_first: bool);
        begin_object_value();
        end_object_value();
    }
}
