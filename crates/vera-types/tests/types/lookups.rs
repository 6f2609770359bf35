//! What an editor can ask about a place in the text, and the table of built-ins.

use vera_fixture::{Fixture, function};
use vera_hir::Site;
use vera_types::core::ExprKind;
use vera_types::error::ErrorKind;
use vera_types::{Builtin, Ty};

use crate::support::Checked;

fn site_of(project: &Fixture, text: &str, needle: &str) -> Site {
    let offset = u32::try_from(text.find(needle).unwrap()).unwrap();
    vera_hir::sites_at(project, project.main(), offset.into())[0]
}

#[test]
fn a_slot_leads_to_its_binding_even_beside_an_error() {
    let text = function("fn f(@{ @Int | true }, @Int -> @Int)", "missing(); @Int.1");
    let project = Fixture::new(&text);
    let (code, id) = vera_types::expr_at(&project, site_of(&project, &text, "@Int.1")).unwrap();
    let ExprKind::Local(local) = code.exprs[id].kind else { panic!() };
    assert_eq!(project.text_at(code.locals[local].site), "{ @Int | true }");
}

#[test]
fn a_hole_knows_its_type_and_what_is_in_scope() {
    let text = function("fn f(@Int, @Bool -> @Int)", "let @Int = 1; abs( ? )");
    let project = Fixture::new(&text);
    let hole = vera_types::hole_at(&project, site_of(&project, &text, "?")).unwrap();
    let slots: Vec<_> = hole.bindings.iter().map(|it| (it.slot.as_str(), it.index)).collect();
    assert_eq!(slots, [("Int", 0), ("Bool", 0), ("Int", 1)]);
    let fitting = vec![hole.bindings[0].clone(), hole.bindings[2].clone()];
    assert_eq!(project.problems(), [ErrorKind::Hole { expected: Ty::Int, fitting }]);
}

#[test]
fn every_builtin_is_listed_once_under_its_name() {
    assert_eq!(Builtin::ALL.len(), 168);
    assert!(Builtin::ALL.is_sorted_by(|one, next| one.name() < next.name()));
    for &builtin in Builtin::ALL {
        assert_eq!(Builtin::from_name(builtin.name()), Some(builtin));
    }
}
