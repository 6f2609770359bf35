//! A small project in nested folders, and random edits to it.
//!
//! Its functions read from their imports in each way that a proof can: by contract, by unfolding,
//! through a hint, a refinement, an invariant or a generic instance, and by running a callee.

use std::path::PathBuf;

use fastrand::Rng;

/// The dotted path of each module. A module may import those before it.
const PATHS: [&str; 6] = ["core", "lib.a", "lib.b", "lib.deep.c", "app.d", "main"];

#[derive(Clone)]
pub(super) struct Project {
    pub(super) modules: Vec<ModuleText>,
}

#[derive(Clone)]
pub(super) struct ModuleText {
    has_module_line: bool,
    /// Positions in [`PATHS`].
    imports: Vec<usize>,
    items: Vec<(ItemKind, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ItemKind {
    Predicate,
    Recursive,
    Generic,
    Types,
    Export,
    /// A function that uses the others. A module has several, numbered.
    Client(u32),
}

impl Project {
    pub(super) fn new(rng: &mut Rng) -> Self {
        Self { modules: (0..PATHS.len()).map(|index| ModuleText::new(rng, index)).collect() }
    }

    /// Relative to the project's root.
    pub(super) fn path(index: usize) -> PathBuf {
        PATHS[index].split('.').collect::<PathBuf>().with_extension("vera")
    }

    pub(super) fn text(&self, index: usize) -> String {
        let module = &self.modules[index];
        let mut text = String::new();
        if module.has_module_line {
            text += &format!("module {};\n", PATHS[index]);
        }
        text.extend(module.imports.iter().map(|&import| format!("import {};\n", PATHS[import])));
        text.extend(module.items.iter().map(|(_, item)| format!("\n{item}")));
        text
    }

    /// Changes one module, and leaves it well typed.
    pub(super) fn edit(&mut self, rng: &mut Rng, index: usize) {
        let module = &mut self.modules[index];
        let (chosen, other) = (rng.usize(..module.items.len()), rng.usize(..module.items.len()));
        let (kind, old) = module.items[chosen].clone();
        let new = item(rng, kind, index, &module.imports);
        match rng.u8(..16) {
            0 => module.items.swap(chosen, other),
            1 | 2 => module.items[chosen].1.insert_str(0, "-- An important comment.\n"),
            // The meaning of a precondition stays, and its callers' descriptions change.
            3 => module.items[chosen].1 = old.replacen("requires(@Int.0 ", "requires((@Int.0) ", 1),
            4 => module.has_module_line = !module.has_module_line,
            5 => *module = ModuleText::new(rng, index),
            6 if matches!(kind, ItemKind::Client(_)) => {
                let renamed = ItemKind::Client(rng.u32(100..));
                module.items[chosen] = (renamed, item(rng, renamed, index, &module.imports));
            }
            7..=11 => module.items[chosen].1 = with_body_of(&old, &new),
            _ => module.items[chosen].1 = new,
        }
    }

    /// The text of a module with some error in it.
    pub(super) fn broken_text(&self, rng: &mut Rng, index: usize) -> String {
        let text = self.text(index);
        match rng.u8(..6) {
            0 => text.replacen("effects(pure)\n{", "effects(pure)\n{ 1 + + (", 1),
            1 => text + &function("fn wrong(-> @Int)", "true", "true", "true"),
            2 => text.replace("fn export_", "fn renamed_"),
            3 => text.replace("public fn export_", "private fn export_"),
            4 => text + &function("fn hinted(-> @Int)", "true", "true", "--@ hide nothing\n  1"),
            _ => text.replacen("\n\n", "\nimport main;\n\n", 1),
        }
    }
}

impl ModuleText {
    fn new(rng: &mut Rng, index: usize) -> Self {
        use ItemKind::*;
        let imports = Vec::from_iter((0..index).filter(|&other| other + 1 == index || rng.bool()));
        let kinds = [Predicate, Recursive, Generic, Types, Export, Client(0), Client(1), Client(2)];
        let items = kinds.map(|kind| (kind, item(rng, kind, index, &imports))).into();
        Self { has_module_line: rng.u8(..4) > 0, imports, items }
    }
}

/// The signature and contract of `old`, with the body of `new`.
fn with_body_of(old: &str, new: &str) -> String {
    const SEPARATOR: &str = "effects(pure)\n";
    match (old.split_once(SEPARATOR), new.split_once(SEPARATOR)) {
        (Some((head, _)), Some((_, body))) => format!("{head}{SEPARATOR}{body}"),
        _ => new.to_owned(),
    }
}

fn function(head: &str, requires: &str, ensures: &str, body: &str) -> String {
    let contract = format!("requires({requires})\n  ensures({ensures})\n  effects(pure)");
    format!("public {head}\n  {contract}\n{{\n  {body}\n}}\n")
}

/// `own` is the number of the module, which ends the name of each of its items.
fn item(rng: &mut Rng, kind: ItemKind, own: usize, imports: &[usize]) -> String {
    let (k, bound) = (rng.i32(0..4), rng.i32(-1..2));
    let mut pick = |options: &[&str]| options[rng.usize(..options.len())].to_owned();
    match kind {
        ItemKind::Predicate => {
            let head = format!("fn valid_{own}(@Int -> @Bool)");
            function(&head, "true", "true", &format!("@Int.0 >= {k}"))
        }
        ItemKind::Recursive => {
            let measure = pick(&["@Nat.0", "@Nat.0", "@Nat.0", "0"]);
            let body = format!("if @Nat.0 == 0 then {{ {k} }} else {{ last_{own}(@Nat.0 - 1) }}");
            let ensures = format!("true)\n  decreases({measure}");
            function(&format!("fn last_{own}(@Nat -> @Nat)"), "true", &ensures, &body)
        }
        ItemKind::Generic => {
            let body = pick(&["@Int.0", "@Int.0", "@Int.0 + 1", "assume(@Int.0 > 0); @Int.0"]);
            let head = format!("forall<T> fn pass_{own}(@T, @Int -> @Int)");
            function(&head, "true", "@Int.result >= @Int.0", &body)
        }
        ItemKind::Types => {
            let (name, field) =
                (format!("Box{own}"), pick(&["Int", "Nat", &format!("Small{own}")]));
            let invariant = format!("match @{name}.0 {{ Full{own}(@Int) -> @Int.0 >= {bound} }}");
            format!(
                "type Small{own} = {{ @Int | @Int.0 < {} }};\n\
                 public data {name} invariant({invariant}) {{ Full{own}({field}) }}\n",
                k + 2
            )
        }
        ItemKind::Export => {
            let body =
                pick(&["max(@Int.0, K)", "max(@Int.0, K)", "K", "@Int.0 + K", "10 / @Int.0"]);
            function(
                &format!("fn export_{own}(@Int -> @Int)"),
                &format!("@Int.0 > {}", bound - 1),
                &format!("@Int.result >= {}", bound.min(k - 1)),
                &body.replace('K', &k.to_string()),
            )
        }
        ItemKind::Client(number) => {
            let from = rng.choice(imports).copied().unwrap_or(own);
            let (requires, ensures, body) = client(rng);
            let head = format!("fn client_{own}_{number}(@Int -> @Int)");
            let text = function(&head, requires, ensures, body);
            text.replace('#', &from.to_string()).replace('K', &k.to_string())
        }
    }
}

/// A contract and a body. `#` stands for the module that is used, and `K` for a small number.
fn client(rng: &mut Rng) -> (&'static str, &'static str, &'static str) {
    const NOT_NEGATIVE: &str = "@Int.result >= 0";
    let clients = [
        ("@Int.0 > K", "@Int.result >= -1", "export_#(@Int.0)"),
        ("@Int.0 > K", "true", "export_#(@Int.0)"),
        ("true", NOT_NEGATIVE, "export_#(K)"),
        ("valid_#(@Int.0)", "@Int.result >= K", "@Int.0"),
        ("valid_#(@Int.0)", NOT_NEGATIVE, "--@ hide valid_#\n  @Int.0"),
        ("true", "@Int.result == K", "--@ reveal last_# fuel 4\n  last_#(2)"),
        ("true", "@Int.result <= last_#(1)", "K"),
        ("true", "@Int.result >= @Int.0", "pass_#(true, @Int.0)"),
        ("true", "@Int.result >= K", "pass_#(\"text\", K)"),
        ("true", "@Int.result >= -1", "match Full#(K) { Full#(@Int) -> @Int.0 }"),
        ("true", "true", "[1, 2, 3][export_#(K)]"),
        ("true", "true", "assert(export_#(K) > 1); 0"),
        ("true", NOT_NEGATIVE, "assume(@Int.0 > K); @Int.0"),
    ];
    clients[rng.usize(..clients.len())]
}
