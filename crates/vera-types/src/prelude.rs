//! The data types that every program has, and the names that no program may take.
//!
//! All of it is constant data: nothing is parsed, and a type is built when it is first named.

use vera_hir::{DataId, Db, Name};

use crate::core::{Constructor, DataDef};
use crate::template::Template::{self, *};
use crate::{Builtin, Ty};

struct PreludeType {
    name: &'static str,
    params: &'static [&'static str],
    constructors: &'static [(&'static str, &'static [Template])],
}

impl PreludeType {
    fn id(&self, db: &dyn Db) -> DataId {
        DataId::new(db, None, Name::new_static(self.name))
    }
}

const INLINES: Template = Array(&MdInline);
const TEXT_MAP: Template = Map(&Str, &Str);

const TYPES: &[PreludeType] = &[
    PreludeType { name: "Option", params: &["T"], constructors: &[("Some", &[A]), ("None", &[])] },
    PreludeType {
        name: "Result",
        params: &["T", "E"],
        constructors: &[("Ok", &[A]), ("Err", &[B])],
    },
    PreludeType {
        name: "Ordering",
        params: &[],
        constructors: &[("Less", &[]), ("Equal", &[]), ("Greater", &[])],
    },
    PreludeType { name: "Future", params: &["T"], constructors: &[("Future", &[A])] },
    PreludeType { name: "UrlParts", params: &[], constructors: &[("UrlParts", &[Str; 5])] },
    PreludeType {
        name: "Json",
        params: &[],
        constructors: &[
            ("JNull", &[]),
            ("JBool", &[Bool]),
            ("JNumber", &[Float]),
            ("JString", &[Str]),
            ("JArray", &[Array(&Json)]),
            ("JObject", &[Map(&Str, &Json)]),
        ],
    },
    PreludeType {
        name: "HtmlNode",
        params: &[],
        constructors: &[
            ("HtmlElement", &[Str, TEXT_MAP, Array(&HtmlNode)]),
            ("HtmlText", &[Str]),
            ("HtmlComment", &[Str]),
        ],
    },
    PreludeType {
        name: "MdInline",
        params: &[],
        constructors: &[
            ("MdText", &[Str]),
            ("MdCode", &[Str]),
            ("MdEmph", &[INLINES]),
            ("MdStrong", &[INLINES]),
            ("MdLink", &[INLINES, Str]),
            ("MdImage", &[Str, Str]),
        ],
    },
    PreludeType {
        name: "MdBlock",
        params: &[],
        constructors: &[
            ("MdParagraph", &[INLINES]),
            ("MdHeading", &[Nat, INLINES]),
            ("MdCodeBlock", &[Str, Str]),
            ("MdBlockQuote", &[Array(&MdBlock)]),
            ("MdList", &[Bool, Array(&Array(&MdBlock))]),
            ("MdThematicBreak", &[]),
            ("MdTable", &[Array(&Array(&INLINES))]),
            ("MdDocument", &[Array(&MdBlock)]),
        ],
    },
    PreludeType {
        name: "Request",
        params: &[],
        constructors: &[("Request", &[Str, Str, TEXT_MAP, Str])],
    },
    PreludeType {
        name: "Response",
        params: &[],
        constructors: &[("Response", &[Int, TEXT_MAP, Str])],
    },
];

/// The position of a prelude constructor in its type. Call it in a constant, so that a wrong name
/// fails the build.
pub const fn prelude_tag(constructor: &str) -> u32 {
    let mut ty = 0;
    while ty < TYPES.len() {
        let constructors = TYPES[ty].constructors;
        let mut position = 0;
        while position < constructors.len() {
            // The one comparison of strings that a constant may make. No two differ only in case.
            if constructors[position].0.eq_ignore_ascii_case(constructor) {
                return position as u32;
            }
            position += 1;
        }
        ty += 1;
    }
    panic!("the prelude has no constructor of this name")
}

/// `handle` is missing because a web server's entry point has that name.
const KEYWORDS: &[&str] = &[
    "ability",
    "assert",
    "assume",
    "data",
    "decreases",
    "effect",
    "effects",
    "else",
    "ensures",
    "exists",
    "false",
    "fn",
    "forall",
    "if",
    "import",
    "in",
    "invariant",
    "let",
    "match",
    "module",
    "new",
    "old",
    "op",
    "private",
    "public",
    "pure",
    "requires",
    "result",
    "resume",
    "then",
    "true",
    "type",
    "where",
    "with",
];

pub(crate) fn primitive(name: &str) -> Option<Ty> {
    Some(match name {
        "Int" => Ty::Int,
        "Nat" => Ty::Nat,
        "Byte" => Ty::Byte,
        "Bool" => Ty::Bool,
        "Float64" => Ty::Float,
        "String" => Ty::String,
        "Unit" => Ty::Unit,
        "Never" => Ty::Never,
        _ => return None,
    })
}

/// The data types that every program has.
pub fn prelude_types(db: &dyn Db) -> impl Iterator<Item = DataId> {
    TYPES.iter().map(move |found| found.id(db))
}

/// The built-in types that are not among the [`prelude_types`].
pub fn builtin_type_names() -> [&'static str; 13] {
    [
        "Int", "Nat", "Byte", "Bool", "Float64", "String", "Unit", "Never", "Array", "Tuple",
        "Map", "Set", "Decimal",
    ]
}

pub(crate) fn data(db: &dyn Db, name: &str) -> Option<DataId> {
    find(name).map(|found| found.id(db))
}

/// The name of the prelude's type that has this constructor.
pub(crate) fn constructor_owner(name: &str) -> Option<&'static str> {
    let has_it = |ty: &&PreludeType| ty.constructors.iter().any(|(known, _)| *known == name);
    TYPES.iter().find(has_it).map(|ty| ty.name)
}

pub(crate) fn definition(db: &dyn Db, name: &str) -> Option<DataDef> {
    let found = find(name)?;
    let constructor = |&(name, fields): &(_, &[Template])| Constructor {
        name: Name::new_static(name),
        fields: fields.iter().map(|field| field.ty(db, found.params)).collect(),
    };
    Some(DataDef {
        type_params: found.params.iter().copied().map(Name::new_static).collect(),
        constructors: found.constructors.iter().map(constructor).collect(),
    })
}

pub(crate) fn is_type_name(name: &str) -> bool {
    builtin_type_names().contains(&name) || find(name).is_some()
}

pub(crate) fn is_function_name(name: &str) -> bool {
    name == "apply_fn" || Builtin::from_name(name).is_some()
}

pub(crate) fn is_keyword(name: &str) -> bool {
    KEYWORDS.contains(&name)
}

pub(crate) fn has_reserved_prefix(name: &str) -> bool {
    name.strip_prefix("Vera").is_some_and(|rest| {
        rest.starts_with(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit())
    })
}

fn find(name: &str) -> Option<&'static PreludeType> {
    TYPES.iter().find(|ty| ty.name == name)
}
