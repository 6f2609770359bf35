//! The types that programs use, and the patterns over them that rules are written with.

use std::fmt;

use fastrand::Rng;

/// A capital letter alone is a variable, and stands for a type of its [class].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Type {
    pub(super) head: String,
    pub(super) args: Vec<Type>,
}

/// The one type parameter of a generated generic function.
pub(super) const PARAMETER: &str = "Tp";

/// How deep a chosen type nests before its parts are all integers.
const MAX_NESTING: u32 = 2;

const INTEGERS: &[&str] = &["Int", "Int", "Int", "Int", "Int", "Nat", "Nat", "Pos", "Digit"];
const CELLS: &[&str] = &["Int", "Int", "Int", "Nat", "Pos", "Pos", "Bool", "Option<Int>"];
const KEYS: &[&str] = &["Int", "Int", "Int", "Nat", "String", "Bool", "Float64"];
const ORDERED: &[&str] = &["Int", "Nat", "Byte", "Float64", "String", "String"];
const EQUATABLE: &[&str] = &[
    "Int",
    "Int",
    "Nat",
    "Bool",
    "Byte",
    "String",
    "Float64",
    "Span",
    "Option<Int>",
    "Option<Float64>",
    "List<Int>",
    "List<Float64>",
];
#[rustfmt::skip]
const ANY: &[&str] = &[
    "N", "N", "N", "N", "N", "N", "N", "N", "Bool", "Bool", "Bool", "Byte", "Float64", "String",
    "Span", "Array<N>", "Array<N>", "Array<A>", "Option<A>", "List<N>", "Tuple<A, N>",
    "Result<N, A>", "Map<K, N>", "Set<K>",
];

/// These name a kind of syntax, or a type that only some places may have. No variable takes one.
const SPECIAL: &[&str] = &["Fn", "Statement", "Clause", "Never", "Ghost"];

pub(super) type Bindings = Vec<(char, Type)>;

/// What the types of one program are chosen from.
#[derive(Clone, Copy, Default)]
pub(super) struct TypeChoices<'a> {
    /// Patterns beyond those that every program uses.
    pub(super) extra: &'a [Type],
    /// Picks the member of each class that is chosen most often, so that types coincide.
    pub(super) favourite: Option<usize>,
    /// Whether a value of the [`PARAMETER`] is in scope.
    pub(super) has_parameter: bool,
    pub(super) nesting: u32,
}

/// `N` and `M` are integer types, `V` and `W` those of cells, `K` a key, `O` ordered; `E` and `F`
/// have `==`, and `H` has `hash` and `show` too. `None` for a variable that takes any type.
fn class(variable: char) -> Option<&'static [&'static str]> {
    match variable {
        'N' | 'M' => Some(INTEGERS),
        'V' | 'W' => Some(CELLS),
        'K' => Some(KEYS),
        'O' => Some(ORDERED),
        'E' | 'F' | 'H' => Some(EQUATABLE),
        _ => None,
    }
}

/// Whether the [`PARAMETER`] belongs to the variable's class.
pub(super) fn admits_parameter(variable: char) -> bool {
    !matches!(variable, 'N' | 'M' | 'K' | 'O' | 'H')
}

pub(super) fn bound(bindings: &Bindings, variable: char) -> Option<&Type> {
    bindings.iter().find(|(bound, _)| *bound == variable).map(|(_, ty)| ty)
}

impl Type {
    pub(super) fn parse(text: &str) -> Type {
        let (head, args) = text.split_once('<').unwrap_or((text, ""));
        let args = args.trim_end().strip_suffix('>').map(Type::parse_list);
        Type { head: head.trim().to_owned(), args: args.unwrap_or_default() }
    }

    pub(super) fn parse_list(text: &str) -> Vec<Type> {
        let mut depth = 0;
        let is_separator = |letter| {
            depth += i32::from(letter == '<') - i32::from(letter == '>');
            letter == ',' && depth == 0
        };
        text.split(is_separator).map(Type::parse).collect()
    }

    fn variable(&self) -> Option<char> {
        self.head.parse().ok()
    }

    fn is_integer(&self) -> bool {
        INTEGERS.contains(&self.head.as_str())
    }

    fn is_among(&self, class: &[&str]) -> bool {
        class.contains(&self.to_string().as_str())
    }

    pub(super) fn is_parameter(&self) -> bool {
        self.head == PARAMETER
    }

    pub(super) fn mentions(&self, head: &str) -> bool {
        self.head == head || self.args.iter().any(|arg| arg.mentions(head))
    }

    pub(super) fn random(variable: char, choices: TypeChoices<'_>, random: &mut Rng) -> Type {
        if choices.has_parameter && admits_parameter(variable) && random.bool() {
            return Type::parse(PARAMETER);
        }
        let default_class = if choices.nesting >= MAX_NESTING { Some(INTEGERS) } else { None };
        let class = class(variable).or(default_class);
        let is_member = |ty: &&Type| class.is_none_or(|class| ty.is_among(class));
        let extra: Vec<&Type> = choices.extra.iter().filter(is_member).collect();
        let pattern = if let Some(extra) = random.choice(extra).filter(|_| random.bool()) {
            extra.clone()
        } else {
            let class = class.unwrap_or(ANY);
            let favourite = choices.favourite.filter(|_| random.bool());
            Type::parse(class[favourite.unwrap_or_else(|| random.usize(..)) % class.len()])
        };
        let nested = TypeChoices { nesting: choices.nesting + 1, ..choices };
        pattern.instantiate(&mut Bindings::new(), nested, random)
    }

    /// Replaces each variable, choosing a type for one that has none yet. `R` is a
    /// [relative](Type::relative) of `B`.
    pub(super) fn instantiate(
        &self,
        bindings: &mut Bindings,
        choices: TypeChoices<'_>,
        random: &mut Rng,
    ) -> Type {
        let Some(variable) = self.variable() else {
            return self.map_args(|arg| arg.instantiate(bindings, choices, random));
        };
        if let Some(known) = bound(bindings, variable) {
            return known.clone();
        }
        let chosen = match variable {
            'R' => Type::parse("B").instantiate(bindings, choices, random).relative(random),
            _ => Type::random(variable, choices, random),
        };
        bindings.push((variable, chosen.clone()));
        chosen
    }

    fn map_args(&self, map: impl FnMut(&Type) -> Type) -> Type {
        Type { head: self.head.clone(), args: self.args.iter().map(map).collect() }
    }

    /// A type that the checker lets stand for this one: it has other integer types.
    fn relative(&self, random: &mut Rng) -> Type {
        if self.is_integer() {
            return Type::parse(["Int", "Int", "Nat", "Nat", "Pos", "Digit"][random.usize(..6)]);
        }
        let mut relative = self.map_args(|arg| arg.relative(random));
        if self.has_effect() {
            relative.args[0] = self.args[0].clone();
        }
        relative
    }

    /// Whether it is a function type whose first argument is that of its effect.
    fn has_effect(&self) -> bool {
        matches!(self.head.as_str(), "Action" | "Risk")
    }

    /// A type that differs from this one in one place.
    pub(super) fn near_miss(&self, choices: TypeChoices<'_>, random: &mut Rng) -> Type {
        if self.args.is_empty() || self.head != "Clause" && random.u32(..4) == 0 {
            return Type::random('A', choices, random);
        }
        self.with_other_argument(choices, random)
    }

    /// Unchanged if it has no argument.
    pub(super) fn with_other_argument(&self, choices: TypeChoices<'_>, random: &mut Rng) -> Type {
        let mut changed = self.clone();
        let Some(position) = random.choice(0..self.args.len()) else { return changed };
        let own = &self.args[position];
        let sibling = random.choice(&self.args).filter(|sibling| *sibling != own);
        changed.args[position] = sibling.cloned().unwrap_or_else(|| own.near_miss(choices, random));
        changed
    }

    /// Itself and each type inside it that a type parameter without abilities could replace.
    pub(super) fn abstractable_parts(&self) -> Vec<&Type> {
        let inner = self.args.iter().filter(|_| !self.is_keyed());
        [self].into_iter().chain(inner.flat_map(Type::abstractable_parts)).collect()
    }

    fn is_keyed(&self) -> bool {
        matches!(self.head.as_str(), "Map" | "Set")
    }

    /// With the [`PARAMETER`] in place of `part`.
    pub(super) fn abstracted(&self, part: &Type) -> Type {
        if self == part {
            Type::parse(PARAMETER)
        } else if self.is_keyed() {
            self.clone()
        } else {
            self.map_args(|arg| arg.abstracted(part))
        }
    }

    /// The same type through an alias, or a refinement that is written alike in another place.
    pub(super) fn respelled(&self) -> Type {
        match self.head.as_str() {
            "Int" => Type::parse("Whole"),
            "Pos" => Type::parse("Plus"),
            _ => self.map_args(Type::respelled),
        }
    }

    /// Whether the checker lets a value of this pattern stand where `wanted` is expected.
    pub(super) fn fits(&self, wanted: &Type, bindings: &mut Bindings) -> bool {
        let Some(variable) = self.variable() else {
            return (self.head == wanted.head || self.is_integer() && wanted.is_integer())
                && self.args.len() == wanted.args.len()
                && (!self.has_effect() || self.args[0].is_exactly(&wanted.args[0], bindings))
                && self.args.iter().zip(&wanted.args).all(|(arg, want)| arg.fits(want, bindings));
        };
        if let Some(known) = bound(bindings, variable) {
            return known.fits(wanted, &mut Vec::new());
        }
        bindings.push((variable, wanted.clone()));
        match class(variable) {
            _ if wanted.is_parameter() => admits_parameter(variable),
            Some(class) => wanted.is_among(class),
            None => !SPECIAL.contains(&wanted.head.as_str()),
        }
    }

    /// Unlike the types of values, instances of an effect must agree exactly.
    pub(super) fn is_exactly(&self, wanted: &Type, bindings: &mut Bindings) -> bool {
        self.fits(wanted, bindings)
            && self.instantiate(bindings, TypeChoices::default(), &mut Rng::with_seed(0)) == *wanted
    }

    /// What follows the `@` in a reference to a binding of this type.
    pub(super) fn slot(&self) -> String {
        if self.head == "Fn" { self.head.clone() } else { self.to_string() }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let args: Vec<String> = self.args.iter().map(Type::to_string).collect();
        match (self.head.as_str(), &args[..]) {
            (head, []) => out.write_str(head),
            ("Fn", [params @ .., result]) => {
                write!(out, "fn({} -> {result}) effects(pure)", params.join(", "))
            }
            (head, args) => write!(out, "{head}<{}>", args.join(", ")),
        }
    }
}
