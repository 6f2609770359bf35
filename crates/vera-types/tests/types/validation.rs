//! The validator, on cores that inference would never give: each is a valid one with one fault.

use std::sync::Arc;

use vera_fixture::Fixture;
use vera_types::core::{Body, Callee, Expr, ExprKind, Literal};
use vera_types::error::BrokenRule;
use vera_types::validate;
use vera_types::{Effect, EffectRow, FnTy, Signature, Ty};

use crate::support::Checked;

const HELPERS: &str = "
effect Ask { op first(Unit -> Int); op second(Unit -> Int); }
private data Action<T> { MkAction(fn(Unit -> T) effects(<State<T>>)) }
private data Sink<T> { MkSink(fn(T -> Int) effects(pure)) }
type Thunk = fn(Unit -> Int) effects(pure);
private forall<T> fn same(@T -> @T) requires(true) effects(pure) { @T.0 }
private fn asks(-> @Int) requires(true) effects(<Ask>) { Ask.first(()) }
private forall<E> fn run(@fn(Unit -> Int) effects(<E>) -> @Int) requires(true) effects(<E>)
{ apply_fn(@Fn.0, ()) }
";

/// The rule that `f` breaks once `damage` is done to its signature or its core.
fn broken_rule(
    head: &str,
    effects: &str,
    body: &str,
    damage: impl FnOnce(&mut Signature, &mut Body),
) -> BrokenRule {
    let text =
        format!("{HELPERS} public fn f({head}) requires(true) effects({effects}) {{ {body} }}");
    let project = Fixture::new(&text);
    let mut body = project.body("f").clone();
    let mut signature = vera_types::signature(&project, project.function("f")).clone().unwrap();
    assert_eq!(validate::body(&project, &signature, &body), Ok(()));
    damage(&mut signature, &mut body);
    validate::body(&project, &signature, &body).unwrap_err().rule
}

fn root(body: &mut Body) -> &mut Expr {
    &mut body.code.exprs[body.root]
}

fn mismatch(found: Ty, expected: Ty) -> BrokenRule {
    BrokenRule::Mismatch { expected, found }
}

fn with_argument(ty: &Ty, argument: Ty) -> Ty {
    let Ty::Data(data, _) = ty else { panic!("{ty:?}") };
    Ty::Data(*data, [argument].into())
}

#[test]
fn a_type_with_a_gap_is_refused() {
    let gap = Ty::Array(Arc::new(Ty::Unknown));
    let rule = broken_rule("-> @Array<Int>", "pure", "[]", |_, body| root(body).ty = gap.clone());
    assert_eq!(rule, BrokenRule::IncompleteType(gap));
}

#[test]
fn a_type_argument_with_a_gap_is_refused() {
    let rule = broken_rule("-> @Int", "pure", "same(1)", |_, body| {
        let ExprKind::Call { callee: Callee::Function { type_args, .. }, .. } =
            &mut root(body).kind
        else {
            panic!("no call");
        };
        *type_args = [Ty::Unknown].into();
    });
    assert_eq!(rule, BrokenRule::IncompleteType(Ty::Unknown));
}

#[test]
fn a_call_cannot_cast_its_argument() {
    for call in ["same(1)", "option_unwrap_or(Some(1), 2)", "apply_fn(@Thunk.0, ())", "[1][0]"] {
        let rule = broken_rule("@Thunk -> @Int", "pure", call, |signature, body| {
            signature.result = Ty::Bool;
            root(body).ty = Ty::Bool;
        });
        assert_eq!(rule, mismatch(Ty::Int, Ty::Bool), "{call}");
    }
}

#[test]
fn a_branch_cannot_be_cast() {
    for branches in ["if true then { 1 } else { 2 }", "match 1 { _ -> 1 }", "1; 2"] {
        let rule = broken_rule("-> @Int", "pure", branches, |signature, body| {
            signature.result = Ty::Never;
            root(body).ty = Ty::Never;
        });
        assert_eq!(rule, mismatch(Ty::Int, Ty::Never), "{branches}");
    }
}

#[test]
fn a_byte_is_at_most_255() {
    let rule = broken_rule("-> @Byte", "pure", "255", |_, body| {
        root(body).kind = ExprKind::Literal(Literal::Int(256));
    });
    assert_eq!(rule, mismatch(Ty::Int, Ty::Byte));
}

#[test]
fn a_pattern_binds_what_the_value_holds() {
    let body = "match Some(true) { Some(@Bool) -> 1, None -> 0 }";
    let rule = broken_rule("-> @Int", "pure", body, |_, body| {
        body.code.locals.values_mut().for_each(|local| local.ty = Ty::Int);
    });
    assert_eq!(rule, mismatch(Ty::Bool, Ty::Int));
}

#[test]
fn every_effect_is_in_the_row() {
    let printing = r#"fn(@Unit -> @Int) effects(<IO>) { IO.print("a"); 1 }"#;
    for body in ["IO.time(())", &format!("apply_fn({printing}, ())"), &format!("run({printing})")] {
        let rule = broken_rule("-> @Int", "<IO>", body, |signature, _| {
            signature.effects = EffectRow::default();
        });
        assert_eq!(rule, BrokenRule::EscapingEffect(Effect::Io), "{body}");
    }
}

#[test]
fn a_handler_takes_only_what_it_has_a_clause_for() {
    for performed in ["Ask.second(())", "asks()"] {
        let clauses = "first(@Unit) -> resume(1), second(@Unit) -> resume(2)";
        let body = format!("handle[Ask] {{ {clauses} }} in {{ {performed} }}");
        let rule = broken_rule("-> @Int", "pure", &body, |_, body| {
            let ExprKind::Handle(handler) = &mut root(body).kind else { panic!("no handler") };
            handler.clauses.pop();
        });
        assert!(matches!(rule, BrokenRule::EscapingEffect(Effect::User(..))), "{rule:?}");
    }
}

#[test]
fn a_clause_gives_the_type_of_its_handler() {
    let body = "handle[State<Int>](@Int = 0) { get(@Unit) -> 1.5 } in { 2.5 }";
    let rule = broken_rule("-> @Float64", "pure", body, |_, body| {
        let ExprKind::Handle(handler) = &root(body).kind else { panic!("no handler") };
        let clause = handler.clauses[0].body;
        body.code.exprs[clause].kind = ExprKind::Literal(Literal::Bool(true));
        body.code.exprs[clause].ty = Ty::Bool;
    });
    assert_eq!(rule, mismatch(Ty::Bool, Ty::Float));
}

#[test]
fn a_data_type_widens_only_if_its_fields_do() {
    let printing = EffectRow { effects: vec![Effect::Io] };
    let printing =
        Ty::Fn(Arc::new(FnTy { params: vec![Ty::Unit], result: Ty::Int, effects: printing }));
    for (ty, wider) in [("Action<Nat>", Ty::Int), ("Sink<Thunk>", printing)] {
        let rule =
            broken_rule(&format!("@{ty} -> @{ty}"), "pure", &format!("@{ty}.0"), |signature, _| {
                signature.result = with_argument(&signature.result, wider);
            });
        assert!(matches!(rule, BrokenRule::Mismatch { .. }), "{ty}: {rule:?}");
    }
}

#[test]
fn a_data_type_that_is_too_large_to_open_does_not_widen() {
    let wrappers: String =
        (0..300).map(|n| format!("private data W{n}<T> {{ MkW{n}(T) }}\n")).collect();
    let fields: String = (0..300).map(|n| format!("W{n}<T>, ")).collect();
    let text = format!(
        "{HELPERS}{wrappers} private data Big<T> {{ MkBig({fields} Sink<T>) }}
         public fn f(@Big<Never> -> @Big<Never>) requires(true) effects(pure) {{ @Big<Never>.0 }}"
    );
    let project = Fixture::new(&text);
    let mut signature = vera_types::signature(&project, project.function("f")).clone().unwrap();
    signature.result = with_argument(&signature.result, Ty::Float);
    assert!(validate::body(&project, &signature, project.body("f")).is_err());
}
