//! A concrete heap with values for the variables, and its pictures.

use std::fmt::{self, Write};

/// A concrete heap, with values for the variables. Values are integers, and `nil` is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct HeapModel {
    /// The free variables.
    pub variables: Vec<(String, HeapValue)>,
    /// The address and the fields of each cell, in order of address.
    pub cells: Vec<(i64, Vec<HeapValue>)>,
}

/// An integer, and how to show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum HeapValue {
    /// Is only ever compared for equality.
    Pointer(i64),
    /// Takes part in arithmetic.
    Number(i64),
}

impl HeapValue {
    /// The integer, with `nil` as 0.
    pub fn as_integer(self) -> i64 {
        match self {
            HeapValue::Pointer(value) | HeapValue::Number(value) => value,
        }
    }
}

impl fmt::Display for HeapValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            HeapValue::Pointer(0) => f.write_str("nil"),
            HeapValue::Pointer(value) | HeapValue::Number(value) => write!(f, "{value}"),
        }
    }
}

impl HeapModel {
    /// Such as `x = 1, y = nil`.
    pub fn variables_text(&self) -> String {
        let each = self.variables.iter().map(|(name, value)| format!("{name} = {value}"));
        each.collect::<Vec<_>>().join(", ")
    }

    /// Such as `1 |-> (2, nil) * 2 |-> 7`.
    pub fn heap_text(&self) -> String {
        self.abridged_heap_text(usize::MAX)
    }

    /// The same, but cells past the first `max_cells` are only counted.
    pub fn abridged_heap_text(&self, max_cells: usize) -> String {
        let cell = |(address, fields): &(i64, Vec<HeapValue>)| match &fields[..] {
            [only] => format!("{address} |-> {only}"),
            _ => {
                let fields: Vec<_> = fields.iter().map(HeapValue::to_string).collect();
                format!("{address} |-> ({})", fields.join(", "))
            }
        };
        let mut cells: Vec<_> = self.cells.iter().take(max_cells).map(cell).collect();
        if self.cells.len() > max_cells {
            cells.push(format!("... ({} cells in all)", self.cells.len()));
        }
        if cells.is_empty() { "emp".into() } else { cells.join(" * ") }
    }

    /// A Graphviz picture: a box for each cell, and an arrow for each value that is a cell's
    /// address.
    pub fn to_dot(&self) -> String {
        let mut dot = String::from("digraph heap {\n  rankdir=LR;\n");
        let arrow = |dot: &mut String, from: String, value: HeapValue| {
            let address = value.as_integer();
            if self.cells.iter().any(|cell| cell.0 == address) {
                _ = writeln!(dot, "  {from} -> \"cell {address}\":address;");
            }
        };
        for (index, (name, value)) in self.variables.iter().enumerate() {
            let name: String = name.chars().map(in_label).collect();
            _ = writeln!(dot, "  v{index} [shape=plaintext, label=\"{name} = {value}\"];");
            arrow(&mut dot, format!("v{index}"), *value);
        }
        for (address, fields) in &self.cells {
            let mut label = format!("<address> at {address}");
            for (index, field) in fields.iter().enumerate() {
                _ = write!(label, "|<f{index}> {field}");
            }
            _ = writeln!(dot, "  \"cell {address}\" [shape=record, label=\"{label}\"];");
            for (index, field) in fields.iter().enumerate() {
                arrow(&mut dot, format!("\"cell {address}\":f{index}"), *field);
            }
        }
        dot + "}\n"
    }
}

/// What makes a quoted DOT label show `c`. A control or a mark of direction is spelled out.
fn in_label(c: char) -> String {
    match c {
        '"' | '\\' => format!("\\{c}"),
        '&' => "&amp;".to_owned(),
        '\'' => c.to_string(),
        _ => c.escape_debug().to_string().replace('\\', "\\\\"),
    }
}
