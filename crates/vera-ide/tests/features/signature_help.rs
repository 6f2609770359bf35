use crate::Fixture;

const PICK: &str = "-- Picks.
private fn pick(@Int /* how many */, @Map<String, Int> -> @Int)
  requires(@Int.0 > 0) ensures(true) effects(<IO>) { 1 }
private data Pair { Pair(Int, Bool) }
public fn f(-> @Int) # { ";

/// The signature, with the active parameter marked.
fn help(body: &str) -> String {
    let fixture = Fixture::new(&[PICK, body].concat());
    let Some(mut help) = fixture.snapshot().signature_help(&fixture.path, fixture.offset).unwrap()
    else {
        return String::new();
    };
    if let Some(active) = help.active_parameter.map(|index| help.parameters[index].clone()) {
        help.label.insert(active.end, '»');
        help.label.insert(active.start, '«');
    }
    help.label
}

#[test]
fn the_argument_at_the_cursor_is_active() {
    let first = "fn pick(«@Int /* how many */», @Map<String, Int> -> @Int) effects(<IO>)";
    let second = "fn pick(@Int /* how many */, «@Map<String, Int>» -> @Int) effects(<IO>)";
    for body in ["pick($0", "pick($0) }", "pick(1$0, 2) }", "pick([1, $02][0]) }", "pick((1 + $0"] {
        assert_eq!(help(body), first, "{body}");
    }
    for body in [
        "pick(max(1, 2), $0",
        "1 |> pick($0) }",
        "pick(1, @Map<String, Int>.$00) }",
        "1 + * pick(1,$0",
        "pick(\"\\(1)\", $0",
    ] {
        assert_eq!(help(body), second, "{body}");
    }
    assert!(!help("pick(1, 2, $0").contains('«'));
}

#[test]
fn the_innermost_call_of_any_kind_is_shown() {
    assert_eq!(help("pick(max(1, $0"), "fn max(@Int, «@Int» -> @Int)");
    assert_eq!(help("Pair(1, $0"), "Pair(Int, «Bool»)");
    assert_eq!(help("IO.print($0"), "op print(«String» -> Unit)");
    assert_eq!(help("pick(1, 2)$0 }"), "");
    assert_eq!(help("missing($0"), "");
}

#[test]
fn the_contract_and_the_comment_come_with_it() {
    let fixture = Fixture::new(&[PICK, "pick($0"].concat());
    let help = fixture.snapshot().signature_help(&fixture.path, fixture.offset).unwrap().unwrap();
    assert_eq!(help.contract, ["requires(@Int.0 > 0)"]);
    assert_eq!(help.documentation.as_deref(), Some("Picks."));
}
