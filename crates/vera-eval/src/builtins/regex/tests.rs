//! Each expected answer is that of Python 3.11's `re`, except at a limit.

use vera_types::Builtin;

use crate::builtins::call;
use crate::meter::Meter;
use crate::value::prelude::OK;
use crate::{Limits, OpError, Resource, Value};

fn call_within(limits: Limits, builtin: Builtin, args: &[&str]) -> Result<Value, OpError> {
    let args = Vec::from_iter(args.iter().copied().map(Value::string));
    call(builtin, &args, &Meter::new(limits, &|| false))
}

fn find_all(pattern: &str, text: &str) -> Value {
    call_within(Limits::PROGRAM, Builtin::RegexFindAll, &[text, pattern]).unwrap()
}

fn found(matches: &[&str]) -> Value {
    OK.with([Value::array(matches.iter().copied().map(Value::string))])
}

/// Each case is a pattern, a text, and all the matches.
#[track_caller]
fn assert_finds(cases: &[(&str, &str, &[&str])]) {
    for (pattern, text, matches) in cases {
        assert_eq!(find_all(pattern, text), found(matches), "{pattern}");
    }
}

#[track_caller]
fn assert_err(answer: Value, part: &str) {
    let answer = answer.to_string();
    assert!(answer.starts_with("Err(") && answer.contains(part), "{answer}");
}

#[test]
fn an_empty_match_may_touch_another_match() {
    assert_finds(&[
        (r"[^,]*", "a,b,,c", &["a", "", "b", "", "", "c", ""]),
        (r"\w*", "\u{e9} b", &["\u{e9}", "", "b", ""]),
        (r"|a", "ab", &["", "a", "", ""]),
        (r"a*?", "ab", &["", "a", "", ""]),
        (r"\b|\w+", "ab c", &["", "ab", "", "", "c", ""]),
    ]);
}

#[test]
fn an_empty_turn_ends_a_loop() {
    assert_finds(&[
        (r"(a*|b)*", "ab", &["a", "", "b", ""]),
        (r"(|a)+", "aa", &["", "a", "", "a", ""]),
        (r"(?:a?b?)*c", "abbac", &["abbac"]),
        (r"(?:a*?){2,3}b", "aab", &["aab"]),
        (r"(?:a|)*?b", "aab", &["aab"]),
    ]);
}

#[test]
fn anchors_and_look_around() {
    assert_finds(&[
        (r"a$", "a\na\n", &["a"]),
        (r"a\Z", "a\n", &[]),
        (r"(?m)^.$", "a\nb\u{d}\n", &["a"]),
        (r"\B", "", &[]),
        (r"(?<=é)\d(?!\d)", "\u{e9}12 \u{e9}3", &["3"]),
        (r"(?<!a|b)c", "acbcxc", &["c"]),
    ]);
}

#[test]
fn classes_and_escapes() {
    assert_finds(&[
        (r"[+--]", "+-/.,", &["+", "-", ","]),
        (r"[]a[&&~~]+", "a[]&~b", &["a[]&~"]),
        (r"[[:alpha:]]", "b a]", &["a]"]),
        (r"\w+", "a\u{b2} e\u{301}", &["a\u{b2}", "e"]),
        (r"(?a)\w", "\u{e9}1", &["1"]),
        (r"\s", "\u{1c}\u{a0}\u{200b}", &["\u{1c}", "\u{a0}"]),
        (r"\d", "\u{663}\u{b2}", &["\u{663}"]),
        (r"\033\[\0", "\u{1b}[\u{0}", &["\u{1b}[\u{0}"]),
        (r"\N{DIGIT ONE}\x41\u00e9", "1A\u{e9}", &["1A\u{e9}"]),
        (r"[\ud800-\ue000]", "a\u{e000}", &["\u{e000}"]),
        (r"\<a{,2}b{x}", "<aab{x}", &["<aab{x}"]),
    ]);
}

#[test]
fn flags() {
    assert_finds(&[
        (r"(?i)[a-z]+", "K\u{17f}\u{130}\u{e9}", &["K\u{17f}\u{130}"]),
        (r"(?ai)k", "K\u{212a}", &["K"]),
        (r"(?i)a(?-i:b)", "AB Ab", &["Ab"]),
        (r"(?s).", "\n", &["\n"]),
        (r"(?x) a + [ ] # b", "aa b", &["aa "]),
    ]);
}

#[test]
fn groups() {
    assert_finds(&[
        (r"(\w)\1", "abba", &["bb"]),
        (r"(?i)(?P<n>a)(?P=n)", "aA", &["aA"]),
        (r"(<)?a(?(1)>|!)", "<a> a! a>", &["<a>", "a!"]),
        (r"a*+a|(?>b|bc)d", "aa bcd bd", &["bd"]),
        (r"(?:ab){2,3}?", "ababab", &["abab"]),
        (r"\w{1,255}", "ab c", &["ab", "c"]),
    ]);
}

#[test]
fn what_python_refuses_is_refused() {
    let patterns = [
        r"a{3,2}",
        r"a**",
        r"*a",
        r"^*",
        r"(a",
        r"a)",
        r"[a",
        r"[b-a]",
        r"[\d-a]",
        r"\p{L}",
        r"\z",
        r"\h",
        r"\e",
        r"\x4",
        r"\400",
        r"\1",
        r"(a\1)",
        r"(?<n>a)",
        r"(?P<1>a)",
        r"(?P<n>a)(?P<n>b)",
        r"(?<=a+)",
        r"(?<=(a)\1)",
        r"a(?i)",
        r"(?au)",
        r"(?-a:b)",
        r"(?i-i:a)",
        r"(?(2)a)(b)",
        r"(a)(?(1)a|b|c)",
        r"\N{NOTHING}",
        r"(?#a",
        r"a{4294967295}",
        r"a\",
    ];
    for pattern in patterns {
        assert_err(find_all(pattern, "a"), "invalid regex");
    }
}

#[test]
fn a_replacement_is_checked_even_if_nothing_matches() {
    let replace = |text, replacement| {
        let args = [text, "(?P<n>a)(x)?", replacement];
        call_within(Limits::PROGRAM, Builtin::RegexReplace, &args).unwrap()
    };
    let cases = [
        (r"\0", "\u{0}ba"),
        (r"\012\101", "\nAba"),
        (r"\f\\\-", "\u{c}\\\\-ba"),
        (r"$1\1\g<0>\g<n>", "$1aaaba"),
        (r"[\2]", "[]ba"),
    ];
    for (replacement, expected) in cases {
        assert_eq!(replace("aba", replacement), OK.with([Value::string(expected)]));
    }
    for replacement in [r"\3", r"\g<m>", r"\g<1", r"\q", r"\400", r"\"] {
        assert_err(replace("z", replacement), "invalid regex replacement");
    }
}

#[test]
fn fuel_grows_with_the_text_where_plain_backtracking_is_quadratic_or_worse() {
    let text = "a".repeat(50_000) + "!\n";
    let limits = Limits { fuel: text.len() as u64, ..Limits::PROGRAM };
    for pattern in [".*error$", ".*?error", "(a+)+$", "(a|aa)*b", "(a*)*b", r"(?<=a)\w+@"] {
        let answer = call_within(limits, Builtin::RegexFindAll, &[&text, pattern]);
        assert_eq!(answer, Ok(found(&[])), "{pattern}");
    }
}

#[test]
fn look_behind_works_on_a_megabyte() {
    let text = "hello 4 world ".repeat(80_000) + "price: 12";
    assert_eq!(find_all(r"(?<=price: )\d+", &text), found(&["12"]));
}

#[test]
fn each_limit_is_named() {
    let nested = |depth| "(".repeat(depth) + "a" + &")".repeat(depth);
    assert_eq!(find_all(&nested(200), "a"), found(&["a"]));
    assert_err(find_all(&nested(201), "a"), "more than 200 nested groups");
    assert_err(find_all(&"a".repeat(100_001), "a"), "more than 100000 bytes");
    assert_err(find_all("((?:){9999}){9999}", "a"), "more than 200000 parts");
    assert_err(find_all(r"(a+)+\1b", &"a".repeat(50)), "more than 50050000 steps");
    assert_err(find_all("(?:a|b)*", &"a".repeat(3_000_000)), "more than 10000000 places");
}

#[test]
fn a_long_search_runs_out_of_fuel_in_a_trial() {
    let answer = call_within(Limits::TRIAL, Builtin::RegexMatch, &[&"a".repeat(50), r"(a+)+\1b"]);
    assert_eq!(answer, Err(OpError::Exhausted(Resource::Fuel)));
}
