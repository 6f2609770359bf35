use vera_ide::Host;

use crate::broken_in;

/// `«old|kept|broken»` marks where the three versions differ.
#[track_caller]
fn keeps_and_breaks(text: &str, kind: &str) {
    let version = |number: usize| -> String {
        let pieces = text.split(['«', '»']).enumerate();
        pieces
            .map(|(n, it)| if n % 2 == 0 { it } else { it.split('|').nth(number).unwrap() })
            .collect()
    };
    let mut host = Host::default();
    let mut kinds = |new| {
        let broken =
            broken_in(&mut host, &version(0).replace('¦', "|"), &version(new).replace('¦', "|"));
        Vec::from_iter(broken.iter().map(|it| it.kind.as_str()))
    };
    assert_eq!(kinds(1), [""; 0]);
    assert_eq!(kinds(2), [kind]);
}

#[test]
fn a_precondition_may_only_weaken() {
    keeps_and_breaks(
        "public fn f(@Int -> @Int) requires(@Int.0 «> 1|>= 1|> 2») ensures(true) effects(pure) { 1 }",
        "requires",
    );
}

#[test]
fn a_postcondition_may_only_strengthen_under_the_old_precondition() {
    keeps_and_breaks(
        "public fn f(@Int -> @Int) requires(@Int.0 > 0)
           ensures(«@Int.result > 0|@Int.result == @Int.0|@Int.result >= @Int.0 - 1») effects(pure) { @Int.0 }",
        "ensures",
    );
}

#[test]
fn types_are_compared_by_their_values() {
    keeps_and_breaks(
        "type In = { @Int ¦ @Int.0 «> 0|> -1|> 1» }; public fn f(@In -> @Int) # { 1 }",
        "parameter_type",
    );
    keeps_and_breaks(
        "type Out = { @Int ¦ @Int.0 «> 0|> 1|> -1» }; public fn f(-> @Out) # { 5 }",
        "result_type",
    );
    keeps_and_breaks("public fn f(-> @Array<«Nat|Nat|Int»>) # { [«1|2|1»] }", "result_type");
}

#[test]
fn each_side_is_read_with_its_own_specification_functions() {
    keeps_and_breaks(
        "private fn good(@Int -> @Bool) # { «@Int.0 > 0|1 <= @Int.0|true» }
         public fn f(-> @Int) requires(true) ensures(good(@Int.result)) effects(pure) { 1 }",
        "ensures",
    );
}

#[test]
fn a_recursive_specification_may_be_renamed_but_not_changed() {
    keeps_and_breaks(
        "public data List { Nil, Cons(Int, List) }
         private fn «all|every|all»(@List -> @Bool) requires(true) ensures(true) decreases(@List.0) effects(pure)
         { match @List.0 { Nil -> true, Cons(@Int, @List) -> @Int.0 «>|>|>=» 0 && «all|every|all»(@List.0) } }
         public fn f(-> @List) requires(true) ensures(«all|every|all»(@List.result)) effects(pure) { Nil }",
        "ensures",
    );
}

#[test]
fn an_invariant_is_part_of_its_type() {
    keeps_and_breaks(
        "public data Box invariant(match @Box.0 { Box(@Int) -> «@Int.0 > 0|@Int.0 >= 1|@Int.0 >= 0» }) { Box(Int) }
         public fn f(-> @Box) # { Box(1) }",
        "result_type",
    );
}

#[test]
fn only_a_private_function_may_go() {
    keeps_and_breaks(
        "«private fn g(-> @Int) # { 1 }||private fn g(-> @Int) # { 1 }» «public|public|private» fn f(-> @Int) # { 1 }",
        "removed",
    );
}

#[test]
fn an_effect_may_go_but_not_come() {
    keeps_and_breaks(
        "public fn f(-> @Int) requires(true) ensures(true) effects(«<IO>|pure|<IO, Random>») { 1 }",
        "effect",
    );
}

#[test]
fn an_assumption_counts_if_a_public_function_reaches_it() {
    keeps_and_breaks(
        "private fn g(@Int -> @Int) # { «|assume(@Int.0 > 0);|assume(@Int.0 > 0);» 1 }
         public fn f(@Int -> @Int) # { «g(@Int.0)|1|g(@Int.0)» }",
        "assume",
    );
}

#[test]
fn a_proof_below_a_public_function_must_stay() {
    keeps_and_breaks(
        "private fn g(@Array<Int> -> @Int) # {
           if array_length(@Array<Int>.0) «> 0|> 1|>= 0» then { @Array<Int>.0[0] } else { 0 } }
         public fn f(@Array<Int> -> @Int) # { g(@Array<Int>.0) }",
        "lost_proof",
    );
}

#[test]
fn a_version_that_does_not_check_is_not_compared() {
    keeps_and_breaks("public fn f(-> @Int) # { «1|2|true» }", "error");
}

#[test]
fn a_change_of_state_is_compared_through_old_and_new() {
    keeps_and_breaks(
        "public fn f(-> @Unit) requires(true)
           ensures(«new(State<Int>) >= old(State<Int>)|new(State<Int>) == old(State<Int>)|true»)
           effects(<State<Int>>) { () }",
        "ensures",
    );
}

#[test]
fn a_witness_is_an_input_that_only_the_old_version_takes() {
    let version = |clause| {
        format!("public fn f(@Int -> @Int) requires({clause}) ensures(true) effects(pure) {{ 1 }}")
    };
    let broken =
        broken_in(&mut Host::default(), &version("true"), &version("@Int.0 * 3 != 123456789"));
    let witness = broken[0].diagnostic.counterexample.as_ref().unwrap();
    // The product also overflows, which stops a run as surely.
    let input: i64 = witness.inputs[0].1.parse().unwrap();
    assert!(input.checked_mul(3).is_none_or(|product| product == 123_456_789), "{input}");
}

#[test]
fn a_new_precondition_must_not_trap_in_a_callee() {
    keeps_and_breaks(
        "private fn p(@Int -> @Bool) # { «true|@Int.0 % 10 * 1000 != 1|
           (if @Int.0 % 100003 * 7 % 100003 == 4243 then { @Int.0 } else { 1 }) * 1000000000000 != 1» }
         public fn f(@Int -> @Int) requires(p(@Int.0)) ensures(true) effects(pure) { 0 }",
        "requires",
    );
    // Only the call that the old version made is known to return.
    keeps_and_breaks(
        "private fn sum(@Nat -> @Int) requires(true) ensures(true) decreases(@Nat.0) effects(pure)
         { if @Nat.0 == 0 then { 0 } else { sum(@Nat.0 - 1) + @Nat.0 * 1000000000 } }
         public fn f(@Nat, @Nat -> @Int) requires(«sum(@Nat.0) > 0|sum(@Nat.0) >= 1|sum(@Nat.1) * 0 == 0»)
           ensures(true) effects(pure) { 0 }",
        "requires",
    );
}

#[test]
fn an_invariant_is_compared_beside_a_large_type() {
    let constructors =
        Vec::from_iter((0..30).map(|it| format!("Node{it}(Tree, Tree, Leaf)"))).join(", ");
    keeps_and_breaks(
        &format!(
            "public data Leaf invariant(match @Leaf.0 {{ Leaf(@Int) -> @Int.0 «> 0|>= 1|>= 1» }}) {{ Leaf(Int) }}
             public data Tree {{ Empty, {constructors} }}
             public data Key invariant(match @Key.0 {{ Key(@Int) -> «true|true|@Int.0 % 100003 * 7 % 100003 != 4243» }})
             {{ Key(Int) }}
             public fn f(@Tuple<Tree, Key> -> @Int) # {{ 0 }}"
        ),
        "parameter_type",
    );
}

#[test]
fn an_open_check_is_lost_to_a_function_that_newly_reaches_it() {
    keeps_and_breaks(
        "private fn safe(@Array<Int> -> @Int) # { 0 } private fn first(@Array<Int> -> @Int) # { @Array<Int>.0[0] }
         public fn f(@Array<Int> -> @Int) # { «0|safe(@Array<Int>.0)|first(@Array<Int>.0)» }",
        "lost_proof",
    );
}

#[test]
fn arithmetic_that_could_not_overflow_must_stay_so() {
    keeps_and_breaks(
        "public fn f(@Nat -> @Int) requires(@Nat.0 < 1000000000) ensures(true) effects(pure)
         { @Nat.0 * «2|3|1000000000000» }",
        "lost_proof",
    );
}

#[test]
fn a_public_type_keeps_its_name_and_its_constructors() {
    keeps_and_breaks(
        "public data Light { Red, «Green|Green|Green, Amber» } «|-- A note.|»",
        "signature",
    );
    let version = |first, second| {
        format!(
            "public data {first} {{ One }} public data {second} {{ Two }} public fn f(@{first} -> @Int) # {{ 0 }}"
        )
    };
    let broken = broken_in(&mut Host::default(), &version("A", "B"), &version("B", "A"));
    assert!(broken.iter().any(|it| it.function.as_deref() == Some("f")));
}
