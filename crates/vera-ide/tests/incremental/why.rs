use std::path::PathBuf;

use vera_ide::{Place, Why};

use crate::fixture::{LIBRARY, MAIN, Project, function};

const NAMES: [&str; 6] = ["base", "by_contract", "by_definition", "hides", "indirect", "alone"];

/// Each body ends in `+ 0` and each precondition is `@Int.0 > 0`, so either can be edited.
fn text(name: &str) -> String {
    let (ensures, body) = match name {
        "base" => ("@Int.result > 0", "assume(@Int.0 < 50); @Int.0 + 0"),
        "by_contract" => ("@Int.result > 0", "base(@Int.0) + 0"),
        "by_definition" => ("@Int.result >= base(@Int.0)", "@Int.0 + 0"),
        "hides" => ("@Int.result <= base(@Int.0)", "--@ hide base\n  1 + 0"),
        "indirect" => ("@Int.result > 0", "by_definition(@Int.0) + 0"),
        _ => ("@Int.result > 0", "@Int.0 + 0"),
    };
    function(&format!("{name}(@Int -> @Int)"), "@Int.0 > 0", ensures, body)
}

fn project() -> Project {
    let main =
        NAMES[1..].iter().fold("import library;\n".to_owned(), |all, name| all + &text(name));
    let project = Project::verified(&[(MAIN, &main), (LIBRARY, &text("base"))]);
    project.verify(LIBRARY);
    project
}

fn home(name: &str) -> &'static str {
    if name == "base" { LIBRARY } else { MAIN }
}

fn why(project: &Project, name: &str) -> Why {
    project.host.snapshot().why(home(name), name, &[PathBuf::from(MAIN)]).unwrap().unwrap()
}

fn names(places: &[Place]) -> Vec<&str> {
    places.iter().map(|place| place.name.as_str()).collect()
}

#[test]
fn each_edit_re_verifies_what_was_foretold() {
    for name in NAMES {
        let foretold = why(&project(), name);
        // Both edits keep every claim true, so that nothing is asked to explain a failure.
        let edits = [
            (foretold.body_edit, "+ 0", "* 1"),
            (foretold.contract_edit, "(@Int.0 > 0)", "(@Int.0 >= 1)"),
        ];
        for (foretold, old, new) in edits {
            let mut project = project();
            let warm = project.replace(home(name), &text(name), &text(name).replace(old, new));
            let ran = warm.executions.of("obligations")
                + project.verify(LIBRARY).executions.of("obligations");
            assert_eq!(ran, foretold.len(), "{name}, {new}: {:?}", names(&foretold));
        }
    }
}

#[test]
fn definitions_and_assumptions_are_traced_through_callees() {
    let project = project();
    let base = why(&project, "base");
    assert_eq!(names(&base.body_edit), ["base", "by_definition", "indirect"]);
    assert_eq!(names(&base.contract_edit), NAMES[..5]);

    let indirect = why(&project, "indirect");
    let read = indirect.dependencies.iter().map(|it| (it.kind.as_str(), it.on.name.as_str()));
    assert_eq!(
        Vec::from_iter(read),
        [("contract", "by_definition"), ("contract", "base"), ("definition", "base")]
    );
    let trusted = indirect.functions.iter().map(|node| node.assumptions.len());
    assert_eq!(Vec::from_iter(trusted), [0, 0, 1]);
    assert_eq!(why(&project, "alone").functions.len(), 1);
}
