use vera_syntax::ast::{self, AstNode, Expr, Item, LiteralValue, StringPart, Visibility};
use vera_syntax::parse;

use crate::{TOUR, function};

/// The result expression of a function with this body.
pub(crate) fn tail(body: &str) -> Expr {
    let parse = parse(&function(body));
    assert_eq!(parse.errors(), []);
    parse.syntax().descendants().find_map(ast::Block::cast).unwrap().tail().unwrap()
}

fn first<N: AstNode<Language = vera_syntax::Vera>>() -> N {
    parse(TOUR).syntax().descendants().find_map(N::cast).unwrap()
}

fn text(node: Option<impl AstNode>) -> String {
    node.unwrap().syntax().to_string()
}

#[test]
fn literals_are_decoded() {
    for (literal, expected) in [
        ("9223372036854775808", LiteralValue::Int(1 << 63)),
        (&"9".repeat(60), LiteralValue::Int(u128::MAX)),
        ("0.1", LiteralValue::Float(0.1)),
        ("false", LiteralValue::Bool(false)),
        (r#""\\(\"\n\t\r\0\u{1F600}é""#, LiteralValue::String("\\(\"\n\t\r\0😀é".into())),
        ("\"a\r\nb\rc\n\"", LiteralValue::String("a\nb\nc\n".into())),
        (r#""\u{D800}""#, LiteralValue::String("\u{fffd}".into())),
    ] {
        let Expr::Literal(node) = tail(literal) else { panic!("{literal} is no literal") };
        assert_eq!(node.value(), Some(expected));
    }
}

#[test]
fn a_string_alternates_text_and_expressions() {
    let parts = first::<ast::InterpolatedString>().parts().map(|part| match part {
        StringPart::Text(text) => text,
        StringPart::Interpolation(hole) => text(hole.expr()),
    });
    assert_eq!(parts.collect::<Vec<_>>(), ["é ", "@Int.0 * (2)", "\n"]);
}

#[test]
fn a_function_has_its_parts() {
    let function = first::<ast::FnDecl>();
    assert_eq!(function.visibility(), Some(Visibility::Private));
    assert_eq!(function.name().unwrap().text(), "tour");
    assert_eq!(function.type_params().map(|it| it.to_string()).collect::<Vec<_>>(), ["T", "U"]);
    assert_eq!(function.constraints().next().unwrap().type_var().unwrap().text(), "T");
    assert_eq!(text(function.signature().unwrap().params().last()), "Array<Int>");
    assert_eq!(text(function.signature().unwrap().return_type()), "Int");
    assert_eq!(function.contracts().count(), 3);
    let effects = function.effects().unwrap().effects();
    let names = effects.map(|it| (it.qualifier().is_some(), it.name().unwrap().to_string()));
    assert_eq!(names.collect::<Vec<_>>(), [(false, "State".into()), (true, "Log".into())]);
    assert_eq!(function.body().unwrap().statements().count(), 5);
    assert_eq!(function.helpers().map(|it| it.visibility()).collect::<Vec<_>>(), [None]);
    assert!(!Item::from(function).has_error());
}

#[test]
fn children_of_one_kind_are_told_apart_by_place() {
    let Expr::If(choice) = tail("if { 0 } then { 1 } else { 2 }") else { panic!("no `if`") };
    assert_eq!(
        [text(choice.condition()), text(choice.then_branch()), text(choice.else_branch())],
        ["{ 0 }", "{ 1 }", "{ 2 }"]
    );
    let quantifier = first::<ast::QuantifierExpr>();
    assert_eq!(text(quantifier.bound()), "2");
    assert_eq!(text(quantifier.predicate().unwrap().body()), "{ !false }");
    let clause = first::<ast::HandlerClause>();
    assert_eq!(text(clause.body()), "resume(())");
    assert_eq!(text(clause.state_update().unwrap().value()), "1");
}

#[test]
fn locations_skip_visibility_braces_and_parentheses() {
    for (body, expected) in [("((1))", "1"), ("(1) + 2", "(1) + 2"), ("{ f(); 2 }", "f(); 2")] {
        assert_eq!(&function(body)[ast::location(tail(body).syntax())], expected);
    }
    assert!(TOUR[ast::location(first::<ast::FnDecl>().syntax())].starts_with("forall<T"));
}
