//! What the core says about types, where the checker's leniency could hide a difference.

use vera_fixture::{Fixture, function};
use vera_types::core::{Callee, Domain, ExprKind, Literal};

use crate::support::Checked;

fn project(head: &str, body: &str) -> Fixture {
    let either = function("forall<T> fn either(@T, @T -> @T)", "@T.0");
    let nothing = function("forall<T> fn nothing(-> @Option<T>)", "None");
    let positive = "type Positive = { @Int | @Int.0 > 0 };";
    Fixture::new(&format!("{positive}{either}{nothing}{}", function(head, body)))
}

/// The type of the expression that is spelled `text`.
fn type_of(head: &str, body: &str, text: &str) -> String {
    let project = project(head, body);
    let mut exprs = project.body("f").code.exprs.values();
    exprs.find(|expr| project.text_at(expr.site) == text).unwrap().ty.display(&project)
}

fn domain(left: &str) -> Domain {
    let project = project("fn f(@Nat, @Int -> @Int)", &format!("{left} - @Nat.0"));
    let body = project.body("f");
    let ExprKind::Arithmetic { domain, .. } = body.code.exprs[body.root].kind else { panic!() };
    domain
}

#[test]
fn subtraction_is_on_naturals_only_where_both_sides_are_typed_so() {
    for left in [
        "@Nat.0 * @Nat.0",
        "abs(@Int.0)",
        "either(1, @Nat.0)",
        "either(@Nat.0, @Int.0)",
        "if true then { 0 } else { @Nat.0 }",
        "match 1 { 0 -> @Nat.0, _ -> 0 }",
        "[@Nat.0, 1][0]",
    ] {
        assert_eq!(domain(left), Domain::Nat, "{left}");
    }
    for left in [
        "1",
        "@Nat.0 + 1",
        "-@Nat.0",
        "either(1, 2)",
        "either(@Int.0, @Nat.0)",
        "if true then { @Nat.0 } else { 0 }",
        "if true then { -1 } else { @Nat.0 }",
        "match 1 { 0 -> @Nat.0, _ -> @Int.0 }",
        "[1, @Nat.0][0]",
    ] {
        assert_eq!(domain(left), Domain::Int, "{left}");
    }
}

#[test]
fn gaps_are_filled_from_the_context() {
    for (body, text, expected) in [
        ("None == Some(true)", "None", "Option<Bool>"),
        ("eq(Some(true), None)", "None", "Option<Bool>"),
        ("if true then { Ok(1) } else { Err(true) }", "Ok(1)", "Result<Int, Bool>"),
        ("either([], [true])", "[]", "Array<Bool>"),
        ("[[None], [Some(true)]]", "None", "Option<Bool>"),
        ("map_insert(map_new(), 1, true)", "map_new()", "Map<Int, Bool>"),
        ("let @Array<Bool> = array_reverse([]); ()", "[]", "Array<Bool>"),
        ("match None { Some(@Bool) -> 1, _ -> 2 }", "None", "Option<Bool>"),
        ("None", "None", "Option<Never>"),
    ] {
        assert_eq!(type_of("fn f(-> @Unit)", &format!("{body}; ()"), text), expected, "{body}");
    }
}

#[test]
fn type_arguments_are_filled_from_the_context() {
    let project = project("fn f(-> @Bool)", "nothing() == Some(true)");
    let type_args = project.body("f").code.exprs.values().find_map(|expr| match &expr.kind {
        ExprKind::Call { callee: Callee::Function { type_args, .. }, .. } => Some(type_args),
        _ => None,
    });
    assert_eq!(**type_args.unwrap(), [vera_types::Ty::Bool]);
}

#[test]
fn declared_types_reach_literals_through_branches() {
    let head = "fn f(@Nat -> @Array<Tuple<Nat, Option<Positive>>>)";
    let body = "(); if true then { [] } else { match 1 { _ -> [Tuple(-1, Some(0))] } }";
    assert_eq!(type_of(head, body, "Some(0)"), "Option<{@Int | @Int.0 > 0}>");
    assert!(type_of(head, body, "Tuple(-1, Some(0))").starts_with("Tuple<Nat, "));
    let literal = "[@Nat.0, -1]";
    assert_eq!(type_of("fn f(@Nat -> @Array<Int>)", literal, literal), "Array<Int>");
}

#[test]
fn comparing_narrows_neither_side() {
    let body = "eq(Some(@Nat.0), Some(-1))";
    assert_eq!(type_of("fn f(@Nat -> @Bool)", body, "Some(-1)"), "Option<Int>");
}

#[test]
fn a_sign_is_part_of_its_literal() {
    let project = project("fn f(-> @Int)", "-(9223372036854775808)");
    let body = project.body("f");
    assert_eq!(body.code.exprs[body.root].kind, ExprKind::Literal(Literal::Int(i64::MIN)));
}

#[test]
fn sites_start_where_the_reference_points() {
    for (body, expected) in [
        ("((1))", "1"),
        ("(1) + 2", "(1) + 2"),
        ("1 |> abs()", "1 |> abs()"),
        (" let @Int = 1; 2 ", "let @Int = 1; 2"),
    ] {
        let project = project("fn f(-> @Int)", body);
        let core = project.body("f");
        assert_eq!(project.text_at(core.code.exprs[core.root].site), expected);
        assert!(project.text_at(project.function("f").site()).starts_with("fn f("));
    }
}

#[test]
fn a_cycle_lists_its_members_in_an_order_that_moving_keeps() {
    let mut functions = [
        function("fn b(-> @Int)", "apply_fn(fn(-> @Int) effects(pure) { a() })"),
        function("fn a(-> @Int)", "b()"),
        function("fn outside(-> @Int)", "a()"),
    ];
    for _ in 0..2 {
        let project = Fixture::new(&functions.concat());
        assert_eq!(
            *vera_types::cycle(&project, project.function("b")),
            ["a", "b"].map(|it| project.function(it))
        );
        assert_eq!(*vera_types::cycle(&project, project.function("outside")), []);
        functions.reverse();
    }
}
