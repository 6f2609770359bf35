//! Programs that grow in one way each. All have a `main` that takes nothing.

/// One way in which a program can be large.
pub(super) struct Shape {
    /// How it is named on the command line and in the table.
    pub(super) name: &'static str,
    /// The smaller of the two sizes that are measured.
    pub(super) size: usize,
    /// Whether the program is meant to have errors.
    pub(super) is_flawed: bool,
    /// What the commands are given: the first file, or the whole folder.
    pub(super) path: &'static str,
    build: fn(usize) -> Files,
}

/// The name and text of each file. The first is `main.vera`.
type Files = Vec<(String, String)>;

impl Shape {
    /// Whether the command has anything to do that grows with this shape.
    pub(super) fn suits(&self, command: &str) -> bool {
        match command {
            _ if self.name.starts_with("loop-") => command == "run",
            "run" => !self.is_flawed && self.path != ".",
            "verify" => !self.is_flawed,
            "fmt" => self.path != ".",
            _ => true,
        }
    }

    /// The name and text of each file of the program of this size, from `main.vera` on.
    pub(super) fn files(&self, size: usize) -> Files {
        (self.build)(size)
    }
}

const fn shape(name: &'static str, size: usize, build: fn(usize) -> Files) -> Shape {
    Shape { name, size, is_flawed: false, path: "main.vera", build }
}

const fn flawed(name: &'static str, size: usize, build: fn(usize) -> Files) -> Shape {
    Shape { is_flawed: true, ..shape(name, size, build) }
}

/// Every shape, in the order of the table.
pub(super) const SHAPES: &[Shape] = &[
    shape("lets", 1_000, lets),
    shape("lets-with-obligations", 1_000, lets_with_obligations),
    shape("lets-of-calls", 1_000, lets_of_calls),
    shape("lets-with-branches", 1_000, lets_with_branches),
    shape("else-if", 20, else_if),
    shape("and-chain", 50, and_chain),
    shape("match-integers", 1_000, match_integers),
    shape("match-strings", 1_000, match_strings),
    shape("match-constructors", 1_000, match_constructors),
    shape("match-nested", 1_000, match_nested),
    shape("match-with-obligations", 300, match_with_obligations),
    shape("match-to-strings", 30, match_to_strings),
    shape("match-to-data", 30, match_to_data),
    shape("constructors", 1_000, constructors),
    shape("fields", 500, fields),
    shape("data-types", 1_000, data_types),
    shape("data-chain", 1_000, data_chain),
    shape("aliases", 1_000, aliases),
    shape("alias-chain", 25, alias_chain),
    shape("generic-chain", 200, generic_chain),
    shape("generic-diamonds", 100, generic_diamonds),
    shape("generic-growth", 20, generic_growth),
    shape("loop-polymorphic", 20, polymorphic_recursion),
    shape("parameters", 1_000, parameters),
    shape("helpers", 500, helpers),
    shape("call-chain", 500, call_chain),
    shape("call-cycle", 200, call_cycle),
    shape("specification-chain", 100, specification_chain),
    shape("clauses", 500, clauses),
    shape("operations", 500, operations),
    shape("array-literal", 10_000, array_literal),
    shape("interpolation", 1_000, interpolation),
    shape("imports-deep", 100, imports_deep),
    Shape { path: ".", ..shape("imports-deep-folder", 100, imports_deep) },
    shape("imports-wide", 100, imports_wide),
    shape("import-list", 500, import_list),
    shape("loop-string-concat", 20_000, loop_string_concat),
    shape("loop-interpolation", 20_000, loop_interpolation),
    shape("loop-string-slice", 20_000, loop_string_slice),
    shape("loop-array-append", 20_000, loop_array_append),
    shape("loop-array-concat", 20_000, loop_array_concat),
    shape("loop-map-insert", 20_000, loop_map_insert),
    flawed("errors", 1_000, errors),
    flawed("errors-on-one-line", 1_000, errors_on_one_line),
    flawed("syntax-errors", 1_000, syntax_errors),
];

fn each(count: usize, separator: &str, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect::<Vec<_>>().join(separator)
}

fn contracted(head: &str, clauses: &str, body: &str) -> String {
    format!("{head}\n  {clauses}\n  effects(pure)\n{{\n  {body}\n}}\n\n")
}

fn function(head: &str, body: &str) -> String {
    contracted(head, "requires(true)\n  ensures(true)", body)
}

/// A function whose proof has to read its whole body.
fn natural(head: &str, body: &str) -> String {
    contracted(head, "requires(true)\n  ensures(@Int.result >= 0)", body)
}

/// A function that keeps its argument from being negative.
fn keeping(head: &str, body: &str) -> String {
    contracted(head, "requires(@Int.0 >= 0)\n  ensures(@Int.result >= 0)", body)
}

fn program(declarations: String, main: &str) -> Files {
    vec![("main.vera".into(), declarations + &function("public fn main(-> @Int)", main))]
}

fn chain(size: usize, before: &str, statement: &str) -> Files {
    let body = format!("{}@Int.0", format!("{statement}\n  ").repeat(size));
    program(before.to_owned() + &keeping("private fn f(@Int -> @Int)", &body), "f(7)")
}

fn lets(size: usize) -> Files {
    chain(size, "", "let @Int = @Int.0;")
}

fn lets_with_obligations(size: usize) -> Files {
    let body = each(size, "", |n| format!("let @Int = @Int.{n} + {n};\n  ")) + "@Int.0";
    let clauses = "requires(@Int.0 >= 0 && @Int.0 < 100)\n  ensures(@Int.result >= 0)";
    program(contracted("private fn f(@Int -> @Int)", clauses, &body), "f(7)")
}

fn lets_of_calls(size: usize) -> Files {
    chain(size, &keeping("private fn g(@Int -> @Int)", "@Int.0"), "let @Int = g(@Int.0);")
}

fn lets_with_branches(size: usize) -> Files {
    let branch =
        |n| format!("let @Int = if @Int.{n} > {n} then {{ @Int.{n} }} else {{ {n} }};\n  ");
    program(natural("private fn f(@Int -> @Int)", &(each(size, "", branch) + "@Int.0")), "f(7)")
}

fn else_if(size: usize) -> Files {
    let opened = each(size, "", |n| format!("if @Int.0 == {n} then {{ {n} }} else {{ "));
    let body = format!("{opened}0{}", " }".repeat(size));
    program(natural("private fn f(@Int -> @Int)", &body), "f(7)")
}

fn and_chain(size: usize) -> Files {
    let test = each(size, " && ", |n| format!("@Int.0 != {n}"));
    let body = format!("if {test} then {{ 1 }} else {{ 0 }}");
    program(natural("private fn f(@Int -> @Int)", &body), "f(7)")
}

fn matching(before: String, ty: &str, arms: &str, argument: &str) -> Files {
    let body = format!("match @{ty}.0 {{\n    {arms}\n  }}");
    let function = natural(&format!("private fn f(@{ty} -> @Int)"), &body);
    program(before + &function, &format!("f({argument})"))
}

fn match_integers(size: usize) -> Files {
    let arms = each(size, "", |n| format!("{n} -> {n},\n    ")) + "_ -> 0";
    matching(String::new(), "Int", &arms, "7")
}

fn match_strings(size: usize) -> Files {
    let arms = each(size, "", |n| format!("\"key {n}\" -> {n},\n    ")) + "_ -> 0";
    matching(String::new(), "String", &arms, "\"key 7\"")
}

fn wide_type(size: usize, fields: &str) -> String {
    format!("private data Wide {{\n  {}\n}}\n\n", each(size, ",\n  ", |n| format!("C{n}{fields}")))
}

fn match_constructors(size: usize) -> Files {
    let arms = each(size, ",\n    ", |n| format!("C{n} -> {n}"));
    matching(wide_type(size, ""), "Wide", &arms, "C7")
}

fn match_nested(size: usize) -> Files {
    let arms = each(size, "", |n| format!("Some(Ok({n})) -> {n},\n    ")) + "_ -> 0";
    matching(String::new(), "Option<Result<Int, String>>", &arms, "Some(Ok(7))")
}

fn match_with_obligations(size: usize) -> Files {
    let arms = each(size, "", |n| format!("{n} -> @Int.0 + 1,\n    ")) + "_ -> 0";
    matching(String::new(), "Int", &arms, "7")
}

/// A table from constructors to values of `ty`, none of which is `absent`.
fn table(size: usize, ty: &str, absent: &str, value: fn(usize) -> String) -> Files {
    let arms = each(size, ",\n    ", |n| format!("C{n} -> {}", value(n)));
    let clauses = format!("requires(true)\n  ensures(@{ty}.result != {absent})");
    let body = format!("match @Wide.0 {{\n    {arms}\n  }}");
    let function = contracted(&format!("private fn f(@Wide -> @{ty})"), &clauses, &body);
    program(wide_type(size, "") + &function, "hash(f(C7))")
}

fn match_to_strings(size: usize) -> Files {
    table(size, "String", "\"\"", |n| format!("\"name {n}\""))
}

fn match_to_data(size: usize) -> Files {
    table(size, "Option<Int>", "None", |n| format!("Some({n})"))
}

fn constructors(size: usize) -> Files {
    let body = each(size, "", |n| format!("let @Wide = C{n}({n});\n  ")) + "0";
    program(wide_type(size, "(Int)"), &body)
}

fn fields(size: usize) -> Files {
    let data =
        format!("private data Row {{\n  Row({})\n}}\n\n", each(size, ", ", |_| "Nat".into()));
    let arm = format!("Row({}) -> @Nat.0", each(size, ", ", |_| "@Nat".into()));
    matching(data, "Row", &arm, &format!("Row({})", each(size, ", ", |n| n.to_string())))
}

fn data_types(size: usize) -> Files {
    let types = each(size, "", |n| format!("private data D{n} {{\n  C{n}(Int)\n}}\n\n"));
    program(types, &(each(size, "", |n| format!("let @D{n} = C{n}({n});\n  ")) + "0"))
}

fn data_chain(size: usize) -> Files {
    let link = |n| format!("private data D{n} {{\n  End{n},\n  Link{n}(D{})\n}}\n\n", n + 1);
    let types = each(size, "", link) + &format!("private data D{size} {{\n  Last\n}}\n\n");
    matching(types, "D0", "End0 -> 0,\n    Link0(_) -> 1", "End0")
}

fn aliases(size: usize) -> Files {
    let nested = |n| match n % 10 {
        0 => format!("type A{n} = {{ @Int | @Int.0 >= 0 }};\n\n"),
        _ => format!("type A{n} = Option<A{}>;\n\n", n - 1),
    };
    program(each(size, "", nested), "0")
}

fn alias_chain(size: usize) -> Files {
    let aliases = each(size, "", |n| format!("type A{n} = A{};\n\n", n + 1));
    let identity = function("private fn f(@A0 -> @Int)", "@A0.0");
    program(format!("{aliases}type A{size} = Int;\n\n{identity}"), "f(7)")
}

/// Generic functions `g0` to `g{size}`, each but the last with the body that `step` gives.
fn generics(size: usize, step: impl Fn(usize) -> String) -> Files {
    let generic = |n, body: &str| natural(&format!("private forall<T> fn g{n}(@T -> @Int)"), body);
    program(each(size, "", |n| generic(n, &step(n + 1))) + &generic(size, "0"), "g0(7)")
}

fn generic_chain(size: usize) -> Files {
    generics(size, |next| format!("g{next}(@T.0)"))
}

fn generic_diamonds(size: usize) -> Files {
    generics(size, |next| format!("if true then {{ g{next}(@T.0) }} else {{ g{next}(false) }}"))
}

/// Each function doubles the instances of the next.
fn generic_growth(size: usize) -> Files {
    generics(size, |next| {
        format!("if true then {{ g{next}(Some(@T.0)) }} else {{ g{next}([@T.0]) }}")
    })
}

fn polymorphic_recursion(size: usize) -> Files {
    let body = "if @Nat.0 == 0 then { 0 } else { nest(Some(@T.0), @Nat.0 - 1) }";
    let clauses = "requires(true)\n  ensures(@Int.result == 0)\n  decreases(@Nat.0)";
    let nest = contracted("private forall<T> fn nest(@T, @Nat -> @Int)", clauses, body);
    program(nest, &format!("nest(7, {size})"))
}

fn parameters(size: usize) -> Files {
    let head = format!("private fn f({} -> @Int)", each(size, ", ", |_| "@Nat".into()));
    program(natural(&head, "@Nat.0"), &format!("f({})", each(size, ", ", |n| n.to_string())))
}

/// Functions `f0` to `f{size}`, each of which calls the next.
fn callers(size: usize, visibility: &str) -> String {
    let link = |n, body: &str| keeping(&format!("{visibility}fn f{n}(@Int -> @Int)"), body);
    each(size, "", |n| link(n, &format!("f{}(@Int.0)", n + 1))) + &link(size, "@Int.0")
}

fn helpers(size: usize) -> Files {
    let parent = keeping("private fn f(@Int -> @Int)", "f0(@Int.0)");
    program(format!("{parent}where {{\n{}}}\n\n", callers(size, "")), "f(7)")
}

fn call_chain(size: usize) -> Files {
    program(callers(size, "private "), "f0(7)")
}

fn call_cycle(size: usize) -> Files {
    let clauses = "requires(true)\n  ensures(@Int.result == 0)\n  decreases(@Nat.0)";
    let link = |n| {
        let body =
            format!("if @Nat.0 == 0 then {{ 0 }} else {{ f{}(@Nat.0 - 1) }}", (n + 1) % size);
        contracted(&format!("private fn f{n}(@Nat -> @Int)"), clauses, &body)
    };
    program(each(size, "", link), "f0(7)")
}

/// Each function is specified by the next.
fn specification_chain(size: usize) -> Files {
    let link = |n| {
        let next = format!("f{}(@Int.0)", n + 1);
        let clauses = format!("requires(true)\n  ensures(@Int.result == {next})");
        contracted(&format!("private fn f{n}(@Int -> @Int)"), &clauses, &next)
    };
    let last = function(&format!("private fn f{size}(@Int -> @Int)"), "@Int.0");
    program(each(size, "", link) + &last, &format!("f{size}(7)"))
}

fn clauses(size: usize) -> Files {
    let requires = each(size, "\n  ", |n| format!("requires(@Int.0 > -{n})"));
    let ensures = each(size, "\n  ", |n| format!("ensures(@Int.result >= -{n})"));
    let clauses = format!("{requires}\n  {ensures}");
    program(contracted("private fn f(@Int -> @Int)", &clauses, "@Int.0"), "f(7)")
}

fn operations(size: usize) -> Files {
    let effect = format!(
        "effect Many {{\n{}}}\n\n",
        each(size, "", |n| format!("  op o{n}(Int -> Int);\n"))
    );
    let clauses = each(size, ",\n    ", |n| format!("o{n}(@Int) -> {{ resume({n}) }}"));
    program(effect, &format!("handle[Many] {{\n    {clauses}\n  }} in {{\n    Many.o7(7)\n  }}"))
}

fn array_literal(size: usize) -> Files {
    let body =
        format!("let @Array<Int> = [{}];\n  @Array<Int>.0[7]", each(size, ", ", |n| n.to_string()));
    program(String::new(), &body)
}

fn interpolation(size: usize) -> Files {
    let body = format!("string_length(\"{}\")", each(size, " ", |n| format!("{n}: \\(@Int.0)")));
    program(natural("private fn f(@Int -> @Int)", &body), "f(7)")
}

fn module(n: usize, imports: &str, body: &str) -> (String, String) {
    let function = keeping(&format!("public fn f{n}(@Int -> @Int)"), body);
    (format!("m{n}.vera"), format!("module m{n};\n\n{imports}{function}"))
}

/// `size` modules, each imported by the one before.
fn imports_deep(size: usize) -> Files {
    let mut files = program("import m1;\n\n".into(), "f1(7)");
    let link = |n| module(n, &format!("import m{};\n\n", n + 1), &format!("f{}(@Int.0)", n + 1));
    files.extend((1..size).map(link).chain([module(size, "", "@Int.0")]));
    files
}

fn calls_of_all(size: usize) -> String {
    each(size, "", |n| format!("let @Int = f{n}({n});\n  ")) + "0"
}

fn imports_wide(size: usize) -> Files {
    let mut files = program(each(size, "", |n| format!("import m{n};\n")), &calls_of_all(size));
    files.extend((0..size).map(|n| module(n, "", "@Int.0")));
    files
}

fn import_list(size: usize) -> Files {
    let import = format!("import all({});\n\n", each(size, ", ", |n| format!("f{n}")));
    let mut files = program(import, &calls_of_all(size));
    let leaf = |n| keeping(&format!("public fn f{n}(@Int -> @Int)"), "@Int.0");
    files.push(("all.vera".into(), each(size, "", leaf)));
    files
}

/// A loop of `size` turns, each of which makes `step` of the value so far.
fn looping(size: usize, ty: &str, start: &str, step: &str, measure: &str) -> Files {
    let body = format!("if @Nat.0 == 0 then {{ @{ty}.0 }} else {{ grow({step}, @Nat.0 - 1) }}");
    let clauses = "requires(true)\n  ensures(true)\n  decreases(@Nat.0)";
    let grow = contracted(&format!("private fn grow(@{ty}, @Nat -> @{ty})"), clauses, &body);
    program(grow, &format!("{measure}(grow({start}, {size}))"))
}

fn loop_string_concat(size: usize) -> Files {
    looping(size, "String", "\"\"", "string_concat(@String.0, \"word \")", "string_length")
}

fn loop_interpolation(size: usize) -> Files {
    looping(size, "String", "\"\"", "\"\\(@String.0) \\(@Nat.0)\"", "string_length")
}

fn loop_string_slice(size: usize) -> Files {
    let rest = "string_slice(@String.0, 5, string_length(@String.0))";
    looping(size, "String", &format!("string_repeat(\"word \", {size})"), rest, "string_length")
}

fn loop_array_append(size: usize) -> Files {
    looping(size, "Array<Nat>", "[]", "array_append(@Array<Nat>.0, @Nat.0)", "array_length")
}

fn loop_array_concat(size: usize) -> Files {
    looping(size, "Array<Int>", "[]", "array_concat(@Array<Int>.0, [1, 2])", "array_length")
}

fn loop_map_insert(size: usize) -> Files {
    looping(
        size,
        "Map<Int, Int>",
        "map_new()",
        "map_insert(@Map<Int, Int>.0, @Nat.0, 1)",
        "map_size",
    )
}

fn errors(size: usize) -> Files {
    program(String::new(), &(each(size, "", |n| format!("let @Bool = {n};\n  ")) + "0"))
}

fn errors_on_one_line(size: usize) -> Files {
    program(String::new(), &(each(size, "", |n| format!("let @Bool = {n}; ")) + "0"))
}

fn syntax_errors(size: usize) -> Files {
    program(each(size, "", |n| function(&format!("private fn f{n}(-> @Int)"), "1 +")), "0")
}
