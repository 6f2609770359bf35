//! Words and locates the reason why a run stopped.

use vera_eval::{Check, CheckFailure, Invocation, Limits, Rejection, Resource, Stop, Unsupported};
use vera_hir::{Db, FunctionId, Site};
use vera_types::{BuiltinEffect, BuiltinOperation};

use crate::location::{Location, locate};
use crate::returned::MAX_RESULT_BYTES;
use crate::text::{one_line, shortened};

/// Why a run could not go on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trap {
    /// The reference's `trap_kind`.
    pub kind: &'static str,
    /// The kind of the verifier's obligation, if a check failed.
    pub check: Option<&'static str>,
    /// May have several lines.
    pub description: String,
    /// What to do about it. May be empty.
    pub fix: &'static str,
    /// The check that failed, or else where the run was.
    pub location: Option<Location>,
    /// Innermost first. A tail call leaves none.
    pub frames: Vec<Frame>,
}

/// A call that was in progress at a trap.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// Without the name of a helper's parent.
    pub function: String,
    /// The function's whole declaration.
    pub declaration: Location,
    /// Where in it the run was.
    pub at: Location,
}

/// How much of a value or an expression a message quotes.
const MAX_QUOTED_BYTES: usize = 200;

const CONTRACT: &str = "contract_violation";

/// A `trap_kind`, a description, and advice.
type TrapText = (&'static str, String, &'static str);

/// Describes why the run of `call` stopped.
pub fn trap(db: &dyn Db, call: &Invocation, stop: &Stop, backtrace: &[Site]) -> Trap {
    let (kind, description, fix) = match stop {
        Stop::Failed(failure) => failed(db, failure),
        Stop::Rejected(Rejection::Precondition(clause)) => precondition(db, *clause),
        Stop::Rejected(Rejection::Argument(position)) => {
            let value = call.args.get(*position).map(|value| value.abbreviated(MAX_QUOTED_BYTES));
            let (header, value) = (header(db, call.function), value.unwrap_or_default());
            let description = format!(
                "Refinement violation in {header}\n  the argument {value} is outside its type"
            );
            (CONTRACT, description, "")
        }
        Stop::Rejected(Rejection::Arity | Rejection::Cell(_) | Rejection::Assumption(_)) => {
            (CONTRACT, "The function does not accept these inputs".into(), "")
        }
        Stop::Thrown(value) => (
            "uncaught_exception",
            format!("Uncaught exception: {}", value.abbreviated(MAX_QUOTED_BYTES)),
            "Run the call inside a `handle[Exn<E>]`.",
        ),
        Stop::Exhausted(Resource::Stack) => (
            "stack_exhausted",
            format!(
                "The calls in progress need more than {} MiB of stack",
                Limits::PROGRAM.stack_bytes >> 20
            ),
            "Recurse in tail position, with an accumulator and `ensures(true)`: that \
             takes no stack.",
        ),
        Stop::Exhausted(Resource::Memory) => (
            "out_of_memory",
            format!(
                "The program's values need more than {} MiB",
                Limits::PROGRAM.memory_bytes >> 20
            ),
            "",
        ),
        Stop::Exhausted(Resource::MarkdownDepth) => (
            "stack_exhausted",
            format!("`md_render` met more than {} levels of nesting", Limits::MAX_MARKDOWN_DEPTH),
            "",
        ),
        Stop::Exhausted(Resource::ResultText) => (
            "out_of_memory",
            format!("The text of the result needs more than {} MiB", MAX_RESULT_BYTES >> 20),
            "Print the value in parts with `IO.print`, or return less.",
        ),
        Stop::Exhausted(Resource::Fuel) | Stop::Cancelled | Stop::Exited(_) => {
            ("interrupted", "The run was stopped".into(), "")
        }
        Stop::Unsupported(reason) => unsupported(db, reason),
    };
    let (check, site) = match stop {
        Stop::Failed(failure) => (Some(failure.check.as_str()), Some(failure.site)),
        _ => (None, backtrace.first().copied()),
    };
    let frames = backtrace.iter().filter_map(|&site| {
        let function = site.part.function()?;
        let (declaration, at) = (locate(db, function.site())?, locate(db, site)?);
        Some(Frame { function: function.name(db).to_string(), declaration, at })
    });
    let location = site.and_then(|site| locate(db, site));
    Trap { kind, check, description, fix, location, frames: frames.collect() }
}

fn failed(db: &dyn Db, failure: &CheckFailure) -> TrapText {
    let text = quote(db, failure.site);
    let within =
        failure.site.part.function().map(|function| format!(" in {}", header(db, function)));
    let within = within.unwrap_or_default();
    let binding = failure.binding.as_ref().map(|(value, ty)| {
        format!("{} does not have the type {}", value.abbreviated(MAX_QUOTED_BYTES), ty.display(db))
    });
    let binding = binding.unwrap_or_default();
    let (kind, title, detail, fix) = match failure.check {
        Check::CallPre => match failure.clause {
            Some(clause) => return precondition(db, clause),
            None => (
                "string_index_out_of_bounds",
                "String index out of bounds",
                text,
                "Test the index against `string_length` first.",
            ),
        },
        Check::Ensures => (CONTRACT, "Postcondition violation", text + " failed", ""),
        Check::Decreases => (CONTRACT, "Measure violation", text + " failed to fall", ""),
        Check::Invariant => {
            (CONTRACT, "Invariant violation", text + " breaks its type's invariant", "")
        }
        Check::RefineBind => (CONTRACT, "Refinement violation", binding, ""),
        Check::NatBind => (
            "nat_guard",
            "Negative Nat",
            binding,
            "Convert with `int_to_nat`, or test the sign first.",
        ),
        Check::Assert => ("assertion_failed", "Assertion violation", text + " failed", ""),
        Check::IntOverflow => {
            ("overflow", "Integer overflow", text, "Bound the operands, or use `Decimal`.")
        }
        Check::NatSub => (
            "nat_underflow",
            "Nat subtraction below zero",
            text,
            "Compare the operands first, or subtract as `Int`.",
        ),
        Check::DivZero => (
            "divide_by_zero",
            "Integer division by zero",
            text,
            "Require or test that the divisor is not zero.",
        ),
        Check::IndexBounds => (
            "index_out_of_bounds",
            "Array index out of bounds",
            text,
            "Test the index against `array_length` first.",
        ),
        Check::FloatToIntDomain => (
            "float_conversion",
            "Float outside the range of Int",
            text,
            "Test the value, or limit it with `float_clamp`.",
        ),
    };
    (kind, format!("{title}{within}\n  {detail}"), fix)
}

fn precondition(db: &dyn Db, clause: Site) -> TrapText {
    let header = clause.part.function().map(|function| header(db, function)).unwrap_or_default();
    (CONTRACT, format!("Precondition violation in {header}\n  {} failed", quote(db, clause)), "")
}

fn unsupported(db: &dyn Db, reason: &Unsupported) -> TrapText {
    let (description, fix) = match reason {
        Unsupported::NonFiniteJson => {
            let fix = "Test the number with `float_is_nan` and `float_is_infinite` first.";
            return ("host_error", "JSON has no way to write a NaN or an infinity".into(), fix);
        }
        Unsupported::Operation(operation) => (
            format!("`{}` is not performed in a simulated run", qualified(*operation)),
            "Use `vera run`, or supply the operation with a `handle`.",
        ),
        Unsupported::Unhandled(effect) => (
            format!("No handler takes this operation of `{}`", effect.display(db)),
            "Run the call inside a `handle` that has a clause for the operation.",
        ),
        Unsupported::NotShowable => (
            "`show` has no text for a map, a set or a function".into(),
            "Show an array of its contents, from `map_keys`, `map_values` or `set_to_array`.",
        ),
        Unsupported::Ability => (
            "An operation of a user's ability has no implementation to run".into(),
            "Pass the operation as a function argument.",
        ),
        Unsupported::EmptyCell => (
            "A `State` cell was read before it had a value".into(),
            "Run the call inside a `handle` that gives the cell its first value.",
        ),
        Unsupported::NoClauseValue => (
            "A handler's clause neither resumed nor gave a value of the handler's type".into(),
            "End every path of the clause with `resume(...)` or with such a value.",
        ),
        Unsupported::StateDiffersFromCell => (
            "At these type arguments, a handler's state has another type than its cell".into(),
            "Declare the state with the type argument of `State`.",
        ),
        Unsupported::StoredRowVariable => (
            "At these type arguments, a handled effect carries a function with a row variable"
                .into(),
            "Give the function's type a row of named effects.",
        ),
        Unsupported::TypeTooLarge => ("Recursion made a type argument too large".into(), ""),
        Unsupported::Hole => ("The run reached a hole".into(), ""),
        Unsupported::Unchecked => ("The run reached code that has an error".into(), ""),
        Unsupported::IllTyped => ("An operation met a value of the wrong type".into(), ""),
        Unsupported::WrongType(ty) => {
            (format!("A value does not have its static type, {}", ty.display(db)), "")
        }
        Unsupported::OutsideRow(effect) => {
            (format!("`{}` left a function whose row lacks it", effect.display(db)), "")
        }
    };
    ("unsupported", description, fix)
}

fn qualified(operation: BuiltinOperation) -> String {
    let owner = BuiltinEffect::ALL.iter().find(|effect| effect.operations.contains(&operation));
    format!("{}.{}", owner.map_or("", |effect| effect.name), operation.name())
}

/// As in `f(@Int, @Int -> @Bool)`.
fn header(db: &dyn Db, function: FunctionId) -> String {
    let params = vera_types::slot_names(db, function).unwrap_or_default();
    let signature = vera_types::signature(db, function).as_ref();
    let result = signature.map(|it| it.result.display(db)).unwrap_or_default();
    let params: Vec<String> = params.iter().map(|slot| format!("@{slot}")).collect();
    let space = if params.is_empty() { "" } else { " " };
    format!("{}({}{space}-> @{result})", function.name(db), params.join(", "))
}

/// The text at a site, on one line.
fn quote(db: &dyn Db, site: Site) -> String {
    let text = locate(db, site).map(|location| one_line(location.text()));
    shortened(text.unwrap_or_default(), MAX_QUOTED_BYTES)
}
