use vera_ide::{ClauseKind, EditError};

use super::*;

fn handled(cell: &str, body: &str) -> String {
    format!(
        "handle[State<{cell}>](@{cell} = 0) {{ get(@Unit) -> {{ resume(0) }}, \
         put(@{cell}) -> {{ resume(()) }} }} in {{ {body} }}"
    )
}

#[test]
fn only_one_whole_expression_is_pasted() {
    let editor = Editor::new(&[(MAIN, &plain("f", "pure", "1"))]);
    let replace = |text| editor.speculate().replace_clause(MAIN, "f", ClauseKind::Requires, text);
    for text in ["true) requires(true", "", "1 +", "true -- (", "true, true", "true) {- x"] {
        assert_eq!(replace(text), Err(EditError::NotOneExpression), "{text}");
    }
    for text in ["(@Int.0 > 0)", "\")\" == \")\""] {
        assert_eq!(*replace(text).unwrap().text, function("f", text, "true", "pure", "1"));
    }
}

#[test]
fn only_one_whole_effect_is_pasted() {
    let editor = Editor::new(&[(MAIN, &plain("f", "pure", "1"))]);
    let add = |text| editor.speculate().add_effect(MAIN, "f", text);
    for text in ["IO, Async", "IO>) effects(<Async", "pure", " ", "IO -- x"] {
        assert_eq!(add(text), Err(EditError::NotOneEffect), "{text}");
    }
    assert_eq!(*add(" State<Int> ").unwrap().edits[0].text, plain("f", "<State<Int>>", "1"));
}

#[test]
fn an_effect_crosses_files_under_its_resolved_name_and_stops_at_its_handler() {
    let library = |row| format!("module lib;\ntype Cell = Int;\n{}", plain("leaf", row, "1"));
    let main = |row| {
        let helper = plain("inner", row, "lib::leaf(1)").replace("public ", "");
        format!(
            "import lib;\n{}{}{}where {{\n{helper}}}\n",
            plain("bounded", "pure", &handled("Int", "leaf(1)")),
            plain("other_cell", row, &handled("Nat", "leaf(1)")),
            plain("outer", row, "inner(1)"),
        )
    };
    let editor = Editor::new(&[(LIB, &library("pure")), (MAIN, &main("pure"))]);
    let mut speculation = editor.speculate();
    let added = speculation.add_effect(LIB, "leaf", "State<Cell>").unwrap();
    assert_eq!(
        added.edits,
        [edit(LIB, &library("<State<Cell>>")), edit(MAIN, &main("<State<Int>>"))].concat()
    );
    let names = Vec::from_iter(added.rewritten.iter().map(|(_, name)| name.as_str()));
    assert_eq!(names, ["leaf", "other_cell", "outer", "outer.inner"]);
    assert_eq!(speculation.assess(LIB, &added.edits).unwrap().errors, []);
}

#[test]
fn a_caller_gets_a_generic_effect_at_its_own_type() {
    let text = |generic, concrete| {
        let same = "public forall<T> fn same(@T -> @T) requires(true) ensures(true)";
        format!(
            "{same} effects({generic}) {{ @T.0 }}\n{}",
            plain("caller", concrete, "same(@Int.0)")
        )
    };
    let editor = Editor::new(&[(MAIN, &text("pure", "<IO>"))]);
    let added = editor.speculate().add_effect(MAIN, "same", "Exn<T>").unwrap();
    assert_eq!(*added.edits[0].text, text("<Exn<T>>", "<IO, Exn<Int>>"));
}

#[test]
fn an_effect_reaches_the_closures_between_a_call_and_its_handler() {
    let closure = |row: &str, body: &str| {
        format!("apply_fn(fn(@Int -> @Int) effects({row}) {{ {body} }}, 1)")
    };
    let text = |row| {
        let nested =
            closure(row, &format!("{} + {}", closure("pure", "1"), closure(row, "leaf(1)")));
        let bounded = closure("pure", &handled("Int", &closure(row, "leaf(1)")));
        [plain("leaf", row, "1"), plain("nested", row, &nested), plain("bounded", "pure", &bounded)]
            .concat()
    };
    let editor = Editor::new(&[(MAIN, &text("pure"))]);
    let mut speculation = editor.speculate();
    let added = speculation.add_effect(MAIN, "leaf", "State<Int>").unwrap();
    assert_eq!(added.edits, edit(MAIN, &text("<State<Int>>")));
    let names = Vec::from_iter(added.rewritten.iter().map(|(_, name)| name.as_str()));
    assert_eq!(names, ["leaf", "nested", "bounded"]);
    assert_eq!(speculation.assess(MAIN, &added.edits).unwrap().errors, []);
}

#[test]
fn pasted_lines_end_as_the_files_do() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = |requires| function("f", requires, "true", "pure", "1").replace('\n', ending);
        let editor = Editor::new(&[(MAIN, &text("true"))]);
        let pasted =
            editor.speculate().replace_clause(MAIN, "f", ClauseKind::Requires, "1\r\n>\r0");
        assert_eq!(*pasted.unwrap().text, text("1\n>\n0"));
    }
}
