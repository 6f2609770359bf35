//! Bad input gets a located error, and nothing is dropped.

use vera_sep::{Document, InputError, Script};

use crate::query;

fn shown(source: &str, error: &InputError) -> String {
    format!("{}: {error}", &source[error.range.clone()])
}

fn query_error(source: &str) -> String {
    shown(source, &Document::parse_query(source).unwrap_err())
}

fn script_error(commands: &str) -> String {
    let source = format!("(declare-sort L 0) (declare-heap (L L)) (declare-const x L) {commands}");
    shown(&source, &Script::parse(&source).unwrap_err())
}

#[test]
fn operators_bind_as_documented() {
    for (source, printed) in [
        ("x |-> y * y |-> z & x != z | emp |- true", "x |-> y * y |-> z & x != z | emp |- true"),
        ("(emp | x |-> y) * emp |- !emp * emp", "(emp | x |-> y) * emp |- !emp * emp"),
        (
            "emp -* y |-> z -* emp |- (emp -* emp) -* emp",
            "emp -* y |-> z -* emp |- (emp -* emp) -* emp",
        ),
        ("(x + 1) |-> (y) - 2 |- x |-> (y, -3y)", "x + 1 |-> y - 2 |- x |-> (y, -3y)"),
        (
            "length == 1 |- exists empty. emp * empty |-> nil",
            "length = 1 |- exists empty. emp * empty |-> nil",
        ),
    ] {
        assert_eq!(query(source).to_string(), printed);
    }
}

#[test]
fn a_bad_query_is_located() {
    assert_eq!(query_error("emp emp |- emp"), "emp: Expected an operator or `|-`.");
    assert_eq!(query_error("emp |- emp )"), "): Expected an operator or the end of the formula.");
    assert_eq!(query_error("x |-> |- emp"), "|-: Expected a term.");
    assert_eq!(query_error("emp |- x ↦ y"), "↦: The character '↦' has no meaning here.");
    assert_eq!(query_error("empty(x) |- emp"), "empty: `empty` is not defined.");
    assert_eq!(query_error("ls(x) |- emp"), "ls: `ls` takes 2 argument(s), but is given 1.");
    assert_eq!(query_error(""), ": Expected a formula.");
}

#[test]
fn limits_are_refused_at_once() {
    for opening in ["(", "!", "exists x. ", "emp -* "] {
        let source = format!("{}emp |- emp", opening.repeat(50_000));
        let error = crate::with_resources(crate::AMPLE, |_| query_error(&source));
        assert!(error.ends_with("levels deep."), "{error}");
    }
    assert!(script_error(&"(".repeat(50_000)).ends_with("levels deep."));
    assert!(query_error("x = 9223372036854775808 |- emp").ends_with("fit in 64 bits."));
    assert!(query_error("x = 9223372036854775807 + 1 |- emp").ends_with("fit in 64 bits."));
}

#[test]
fn a_negation_that_overflows_is_refused() {
    let bound = format!("x <= {}", i64::MAX);
    for denial in [format!("!({bound})"), format!("!(y = 1 & {bound})"), format!("{bound} ->")] {
        let rest = if denial.ends_with("->") { "false" } else { "" };
        assert_eq!(
            query_error(&format!("x = 1 |- {denial} {rest}")),
            format!("{denial}: A number here does not fit in 64 bits.")
        );
    }
    let problem = query(&format!("x = 1 |- !(x < {})", i64::MAX));
    assert_ne!(crate::verdict(&problem).as_str(), "valid");
}

#[test]
fn expansion_is_limited_for_the_whole_script() {
    let doubling = |n| format!("(define-fun p{} () Bool (and p{n} p{n}))", n + 1);
    let macros: String = (0..14).map(doubling).collect();
    let script =
        |count| format!("(define-fun p0 () Bool true) {macros}") + &"(assert p14)".repeat(count);
    assert_eq!(script_error(&script(2)), ": Expected a `check-sat` command.");
    assert!(script_error(&script(100)).ends_with("abbreviations are expanded."));
}

#[test]
fn every_bad_item_of_a_file_is_reported() {
    let source = "pred a(x) := x |-> y;
                  pred b(x) := !c(x);
                  pred c(x) := emp | b(x);
                  pred d(x) := d(x) -* emp;
                  pred d(x) := emp;
                  pred e(x, x) := emp;
                  pred fine(x) := !list(x) | emp -* fine(x);
                  lemma emp |- emp;
                  chek emp |- emp";
    let errors: Vec<_> =
        Document::parse(source).unwrap_err().iter().map(|it| shown(source, it)).collect();
    let negative = "depends on itself under a negation or on the left of a wand.";
    assert_eq!(
        errors,
        [
            "y: `y` is neither a parameter nor bound by a quantifier.".to_owned(),
            format!("b: `b` {negative}"),
            format!("d: `d` {negative}"),
            "d: `d` is defined twice.".to_owned(),
            "x: `x` is defined twice.".to_owned(),
            "emp: Expected a name.".to_owned(),
            "chek: Expected `pred`, `lemma` or `check`.".to_owned(),
        ]
    );
}

#[test]
fn a_bad_script_is_located() {
    assert_eq!(
        script_error("(assert (pto x 1))"),
        "1: Expected a term of sort L, but this has sort Int."
    );
    assert_eq!(script_error("(assert (pto x y))"), "y: `y` is not defined.");
    assert_eq!(script_error("(assert (pto x x)"), "(: This is never closed.");
    assert_eq!(script_error("(assert true)"), ": Expected a `check-sat` command.");
    assert!(script_error("(push 1) (check-sat)").starts_with("(push 1): Not supported"));
    assert!(
        script_error("(define-fun-rec p ((y L)) Bool (not (p y)))").starts_with("p: `p` depends")
    );
    assert!(
        script_error("(define-fun-rec p ((y L)) Bool (pto y x))").starts_with("x: `x` is neither")
    );
}
