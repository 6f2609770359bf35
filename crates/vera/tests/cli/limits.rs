//! Each limit of `docs/limits.md` gives a clear refusal, under caps on processor time and memory.

use std::os::unix::process::CommandExt;

use crate::{Project, Run};

/// Far above what a debug build needs, and unlike the clock, not raised by other work.
const CPU_SECONDS: libc::rlim_t = 60;
/// Of address space, in which the allocator and the stacks reserve over a gibibyte untouched.
const MEMORY_BYTES: libc::rlim_t = 4 << 30;

/// A process that passes a cap dies of a signal, and so has no exit code.
fn capped(project: &Project, line: &str) -> Run {
    let mut command = project.command(line);
    let cap = || {
        for (resource, most) in [(libc::RLIMIT_CPU, CPU_SECONDS), (libc::RLIMIT_AS, MEMORY_BYTES)] {
            // SAFETY: the pointer is to a live value.
            if unsafe {
                libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most })
            } != 0
            {
                return Err(std::io::Error::last_os_error());
            }
        }
        Ok(())
    };
    // SAFETY: `cap` makes only system calls, and allocates nothing.
    project.finish(unsafe { command.pre_exec(cap) })
}

fn on(line: &str, text: impl AsRef<[u8]>) -> Run {
    let project = Project::new();
    project.write(line.split_whitespace().nth(1).unwrap(), text);
    capped(&project, line)
}

fn check(text: &str) -> Run {
    on("check a.vera --jobs 2", text)
}

fn verify(text: &str) -> Run {
    on("verify a.vera --jobs 1 --cache off --timeout-ms 600000", text)
}

#[track_caller]
fn assert_ends(run: &Run, code: i32, words: &str) {
    let said = format!("{}{}", run.stdout, run.stderr);
    let start = &said[..said.floor_char_boundary(2_000)];
    assert!(run.code == Some(code) && said.contains(words), "{:?}\n{start}", run.code);
}

fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn function(head: &str, ensures: &str, body: &str) -> String {
    format!(
        "public {head}\n  requires(true)\n  ensures({ensures})\n  effects(pure)\n{{\n{body}\n}}\n"
    )
}

fn of_int(body: &str) -> String {
    function("fn f(@Int -> @Int)", "true", body)
}

#[test]
fn a_file_is_read_only_up_to_the_limit() {
    let project = Project::new();
    for name in ["huge.vera", "huge.sl", "huge.smt2"] {
        // Sparse, and larger than the cap on memory.
        std::fs::File::create(project.0.path().join(name)).unwrap().set_len(8 << 30).unwrap();
    }
    project.write("a.vera", "import huge;");
    let vera = ["check", "verify", "fmt", "run"].map(|command| format!("{command} huge.vera"));
    let others = ["check a.vera", "verify huge.sl", "entail huge.smt2"];
    for line in vera.iter().map(String::as_str).chain(others) {
        assert_ends(&capped(&project, line), 1, "larger than 64 MiB");
    }
}

#[test]
fn a_file_of_the_largest_size_is_checked() {
    let comment = |bytes: usize| format!("--{}\n", " ".repeat(bytes - 3));
    assert_ends(&check(&comment(64 << 20)), 0, "OK");
    assert_ends(&check(&comment((64 << 20) + 1)), 1, "larger than 64 MiB");
}

#[test]
fn nesting_works_to_the_limit_and_is_refused_past_it() {
    let else_if = |n: usize| {
        each(n, |n| format!("if @Int.0 == {n} then {{ 1 }} else {{ ")) + "0" + &" }".repeat(n)
    };
    let conjunction =
        |n: usize| format!("if {}true then {{ 1 }} else {{ 0 }}", "true && ".repeat(n));
    let parentheses = |n: usize| format!("{}1{}", "(".repeat(n), ")".repeat(n));
    let shapes: [(&dyn Fn(usize) -> String, usize); 3] =
        [(&else_if, 250), (&conjunction, 500), (&parentheses, 500)];
    for (body, allowed) in shapes {
        for line in ["verify a.vera --jobs 1", "fmt a.vera", "run a.vera -- 7"] {
            assert_ends(&on(line, of_int(&body(allowed))), 0, "1");
        }
        for depth in [allowed + 20, 50_000] {
            assert_ends(&check(&of_int(&body(depth))), 1, "deeper than the limit of 512 levels");
        }
    }
}

#[test]
fn imports_are_followed_only_up_to_the_limit() {
    let project = Project::new();
    for n in 0..4_001 {
        project.write(&format!("m{n}.vera"), format!("import m{};\n", n + 1));
    }
    project.write("m4001.vera", "");
    assert_ends(&capped(&project, "check m1.vera --jobs 2"), 0, "OK");
    for line in ["check m0.vera --jobs 2", "verify m0.vera --jobs 2", "run m0.vera"] {
        let run = capped(&project, line);
        assert_ends(&run, 1, "Importing 'm1' starts a chain of more than 4000 imports");
        assert_ends(&run, 1, "[E013] Error at m0.vera, line 1");
    }
}

#[test]
fn a_type_that_doubles_is_refused() {
    let aliases = |n: usize| {
        each(n, |n| format!("type A{} = Tuple<A{n}, A{n}>;\n", n + 1)) + "type A0 = Int;\n"
    };
    assert_ends(&check(&aliases(11)), 0, "OK");
    assert_ends(&check(&aliases(100)), 1, "more than 10000 parts");

    let twice = function("forall<T> fn twice(@T -> @Tuple<T, T>)", "true", "Tuple(@T.0, @T.0)");
    let calls = |n: usize| twice.clone() + &of_int(&format!("1{}; 0", " |> twice()".repeat(n)));
    assert_ends(&check(&calls(11)), 0, "OK");
    assert_ends(&check(&calls(100)), 1, "more than 10000 parts");
}

#[test]
fn a_match_with_too_many_combinations_is_refused() {
    // The arms say that some hole is shared or some pigeon has none, which always holds.
    let pigeonholes = |holes: usize| {
        let cells = (holes + 1) * holes;
        let arm = |value: &str, is_set: &dyn Fn(usize) -> bool| {
            let parts = Vec::from_iter((0..cells).map(|at| if is_set(at) { value } else { "_" }));
            format!("Tuple({}) -> 0", parts.join(", "))
        };
        let mut arms = Vec::from_iter((0..=holes).map(|row| arm("false", &|at| at / holes == row)));
        for first in 0..cells {
            let below = (first + holes..cells).step_by(holes);
            arms.extend(below.map(|second| arm("true", &|at| at == first || at == second)));
        }
        let value = vec!["true"; cells].join(", ");
        of_int(&format!("match Tuple({value}) {{ {} }}", arms.join(",\n")))
    };
    assert_ends(&check(&pigeonholes(3)), 0, "OK");
    assert_ends(&check(&pigeonholes(9)), 1, "too many combinations");
}

#[test]
fn generics_that_double_their_instances_are_verified_for_every_type() {
    let generic = |n: usize, body: &str| {
        function(&format!("forall<T> fn g{n}(@T -> @Int)"), "@Int.result == 0", body)
    };
    let step = |n: usize| generic(n, &format!("g{0}(Some(@T.0)) + g{0}([@T.0])", n + 1));
    let run = verify(&(each(100, step) + &generic(100, "0") + &of_int("g0(1)")));
    assert_ends(&run, 0, "verified (Tier 1)\n");
}

#[test]
fn a_run_stops_at_each_of_its_limits() {
    let diverging = |head: &str, body: &str, start: &str| {
        let text = function(head, "true", body) + &function("fn main(-> @Int)", "true", start);
        on("run a.vera", text.replace("pure", "<Diverge>"))
    };
    let wide_frame = "let @Int = 1;\n".repeat(100) + "1 + down()";
    let run = diverging("fn down(-> @Int)", &wide_frame, "down()");
    assert_ends(&run, 1, "more than 256 MiB of stack");

    let doubling = "grow(string_concat(@String.0, @String.0))";
    let run = diverging("fn grow(@String -> @Int)", doubling, "grow(\"a\")");
    assert_ends(&run, 1, "more than 2048 MiB");
    let run = on("run a.vera -- 1000000000000", of_int("array_length(array_range(0, @Int.0))"));
    assert_ends(&run, 1, "more than 2048 MiB");

    let run = diverging("forall<T> fn nest(@T -> @Int)", "nest(Tuple(@T.0, @T.0))", "nest(1)");
    assert_ends(&run, 1, "type argument too large");
}

#[test]
fn a_result_too_long_to_show_is_a_trap() {
    // Each element is the same shared string, so the value is small and its text is not.
    let body = "let @String = string_repeat(\"a\", 1048576);
        array_map(array_range(0, 256), fn(@Int -> @String) effects(pure) { @String.0 })";
    let run = on("run a.vera", function("fn main(-> @Array<String>)", "true", body));
    assert_ends(&run, 1, "text of the result needs more than 256 MiB");
}

#[test]
fn a_hundred_thousand_calls_fit_on_the_stack() {
    let body = "if @Nat.0 == 0 then { 0 } else { 1 + f(@Nat.0 - 1) }";
    let text = function("fn f(@Nat -> @Nat)", "true", body).replace("pure", "<Diverge>");
    assert_ends(&on("run a.vera -- 100000", text), 0, "100000");
}

#[test]
fn a_trial_that_would_take_years_runs_out_of_fuel() {
    let slow = "forall(@Int, 9000000000000000000, fn(@Int -> @Bool) effects(pure) { @Int.0 >= 0 })";
    let text = function("fn f(@Bool -> @Bool)", "@Bool.result", &format!("hash({slow}) == 1"));
    assert_ends(&on("test a.vera --jobs 1", text), 1, "steps");
}

#[test]
fn separation_logic_input_is_refused_past_its_limits() {
    let nested = |n: usize| format!("check {}emp{} |- emp;", "(".repeat(n), ")".repeat(n));
    assert_ends(&on("entail a.sl", nested(50)), 0, "valid");
    assert_ends(&on("entail a.sl", nested(100_000)), 1, "more than 200 levels");
    assert_ends(&on("entail a.smt2", "(".repeat(100_000)), 1, "more than 200 levels");

    let predicates =
        |n| each(n, |n| format!("(define-fun-rec p{n} () Bool true)\n")) + "(check-sat)";
    assert_eq!(on("entail a.smt2", predicates(1_000)).code, Some(0));
    assert_ends(&on("entail a.smt2", predicates(1_001)), 1, "more than 1000 predicates");

    let variables = format!("check emp{} |- emp;", each(20_001, |n| format!(" * x{n} |-> nil")));
    assert_ends(&on("entail a.sl", variables), 1, "more than 20000 variables");

    let doubling = each(40, |n| format!("(let ((b{} (and b{n} b{n}))) ", n + 1));
    let script = format!("(assert (let ((b0 true)) {doubling} b40{}))(check-sat)", ")".repeat(40));
    assert_ends(&on("entail a.smt2", script), 1, "too large once its abbreviations are expanded");
}

#[test]
fn ten_thousand_lets_are_verified_formatted_and_run() {
    let body = "let @Int = @Int.0;\n".repeat(10_000) + "@Int.0";
    let text = function("fn f(@Int -> @Int)", "@Int.result == @Int.0", &body);
    assert_ends(&verify(&text), 0, "2 verified (Tier 1)\n");
    assert_eq!(on("fmt a.vera", &text).stdout.matches("let").count(), 10_000);
    assert_ends(&on("run a.vera -- 7", &text), 0, "7");
}

#[test]
fn a_match_of_thousands_of_arms_is_proved() {
    let arms = each(3_000, |n| format!("{n} -> {n},\n"));
    let body = format!("match @Int.0 {{ {arms} _ -> 0 }}");
    let run = verify(&function("fn f(@Int -> @Int)", "@Int.result >= 0", &body));
    assert_ends(&run, 0, "2 verified (Tier 1)\n");
}

#[test]
fn every_error_on_one_huge_line_is_shown() {
    let run = check(&of_int(&("let @Bool = 1; ".repeat(10_000) + &" ".repeat(1 << 20) + "0")));
    assert_eq!((run.code, run.stderr.matches("[E170]").count()), (Some(1), 10_000));
}
