//! The built-in effects and abilities, and their operations.

use vera_hir::{Db, Name};

use crate::template::Template::{self, *};
use crate::{Effect, Signature, Ty, template};

/// An effect that every program has, and none may declare.
pub struct BuiltinEffect {
    /// As a program writes it.
    pub name: &'static str,
    /// Only `State` and `Exn` have one.
    pub type_params: &'static [&'static str],
    /// In order of name.
    pub operations: &'static [BuiltinOperation],
    /// The version of the language that introduced it.
    pub since: &'static str,
}

/// An operation of a built-in effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuiltinOperation {
    StateGet,
    StatePut,
    ExnThrow,
    IoArgs,
    IoExit,
    IoGetEnv,
    IoPrint,
    IoReadBytes,
    IoReadChar,
    IoReadFile,
    IoReadLine,
    IoSleep,
    IoStderr,
    IoTime,
    IoWriteBytes,
    IoWriteFile,
    RandomBool,
    RandomFloat,
    RandomInt,
    HttpGet,
    HttpPost,
    InferenceComplete,
    DbExecute,
    DbQuery,
}

/// An ability that every program has, and that a type has by its structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ability {
    Eq,
    Hash,
    Ord,
    Show,
}

const fn effect(
    name: &'static str,
    since: &'static str,
    type_params: &'static [&'static str],
    operations: &'static [BuiltinOperation],
) -> BuiltinEffect {
    BuiltinEffect { name, type_params, operations, since }
}

impl BuiltinEffect {
    /// In order of name.
    pub const ALL: &[BuiltinEffect] = {
        use BuiltinOperation::*;
        &[
            effect("Async", "0.0.82", &[], &[]),
            effect("DB", "0.1.7", &[], &[DbExecute, DbQuery]),
            effect("Diverge", "0.0.49", &[], &[]),
            effect("Exn", "0.0.62", &["E"], &[ExnThrow]),
            effect("Http", "0.0.99", &[], &[HttpGet, HttpPost]),
            effect("HttpServer", "0.0.193", &[], &[]),
            effect(
                "IO",
                "0.0.5",
                &[],
                &[
                    IoArgs,
                    IoExit,
                    IoGetEnv,
                    IoPrint,
                    IoReadBytes,
                    IoReadChar,
                    IoReadFile,
                    IoReadLine,
                    IoSleep,
                    IoStderr,
                    IoTime,
                    IoWriteBytes,
                    IoWriteFile,
                ],
            ),
            effect("Inference", "0.0.101", &[], &[InferenceComplete]),
            effect("Random", "0.0.115", &[], &[RandomBool, RandomFloat, RandomInt]),
            effect("State", "0.0.5", &["T"], &[StateGet, StatePut]),
        ]
    };

    /// The built-in effect that a program calls by this name.
    pub fn from_name(name: &str) -> Option<&'static BuiltinEffect> {
        BuiltinEffect::ALL.iter().find(|effect| effect.name == name)
    }

    /// Its operation of this name.
    pub fn operation(&self, name: &str) -> Option<BuiltinOperation> {
        self.operations.iter().copied().find(|operation| operation.name() == name)
    }
}

impl BuiltinOperation {
    /// Without the name of its effect.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// Its one type parameter, if any, is that of the effect. The row is empty.
    pub fn signature(self, db: &dyn Db) -> Signature {
        let (_, params, result) = self.row();
        template::signature(db, params, &result)
    }

    fn row(self) -> (&'static str, &'static [Template], Template) {
        const TEXT: Template = Res(&Str, &Str);
        const DONE: Template = Res(&Unit, &Str);
        const BYTES: Template = Array(&Byte);
        const CELLS: Template = Array(&Opt(&Str));
        match self {
            Self::StateGet => ("get", &[Unit], A),
            Self::StatePut => ("put", &[A], Unit),
            Self::ExnThrow => ("throw", &[A], Never),
            Self::IoArgs => ("args", &[Unit], Array(&Str)),
            Self::IoExit => ("exit", &[Int], Never),
            Self::IoGetEnv => ("get_env", &[Str], Opt(&Str)),
            Self::IoPrint => ("print", &[Str], Unit),
            Self::IoReadBytes => ("read_bytes", &[Str], Res(&BYTES, &Str)),
            Self::IoReadChar => ("read_char", &[Unit], TEXT),
            Self::IoReadFile => ("read_file", &[Str], TEXT),
            Self::IoReadLine => ("read_line", &[Unit], Str),
            Self::IoSleep => ("sleep", &[Nat], Unit),
            Self::IoStderr => ("stderr", &[Str], Unit),
            Self::IoTime => ("time", &[Unit], Nat),
            Self::IoWriteBytes => ("write_bytes", &[Str, BYTES], DONE),
            Self::IoWriteFile => ("write_file", &[Str, Str], DONE),
            Self::RandomBool => ("random_bool", &[Unit], Bool),
            Self::RandomFloat => ("random_float", &[Unit], Float),
            Self::RandomInt => ("random_int", &[Int, Int], Int),
            Self::HttpGet => ("get", &[Str], TEXT),
            Self::HttpPost => ("post", &[Str, Str], TEXT),
            Self::InferenceComplete => ("complete", &[Str], TEXT),
            Self::DbExecute => ("execute", &[Str, CELLS], Res(&Int, &Str)),
            Self::DbQuery => ("query", &[Str, CELLS], Res(&Array(&CELLS), &Str)),
        }
    }
}

impl Effect {
    /// The built-in effect of this name. Only `State` and `Exn` use the argument.
    pub(crate) fn builtin(name: &str, argument: Ty) -> Option<Effect> {
        Some(match name {
            "State" => Effect::State(argument),
            "Exn" => Effect::Exn(argument),
            "IO" => Effect::Io,
            "Diverge" => Effect::Diverge,
            "Async" => Effect::Async,
            "Random" => Effect::Random,
            "Http" => Effect::Http,
            "HttpServer" => Effect::HttpServer,
            "Inference" => Effect::Inference,
            "DB" => Effect::Db,
            _ => return None,
        })
    }

    /// Without its type arguments.
    pub fn name(&self, db: &dyn Db) -> Name {
        Name::new_static(match self {
            Effect::State(_) => "State",
            Effect::Exn(_) => "Exn",
            Effect::Io => "IO",
            Effect::Diverge => "Diverge",
            Effect::Async => "Async",
            Effect::Random => "Random",
            Effect::Http => "Http",
            Effect::HttpServer => "HttpServer",
            Effect::Inference => "Inference",
            Effect::Db => "DB",
            Effect::User(effect, _) => return effect.name(db).clone(),
            Effect::Variable(name) => return name.clone(),
        })
    }

    /// Its type arguments.
    pub fn args(&self) -> &[Ty] {
        match self {
            Effect::State(ty) | Effect::Exn(ty) => std::slice::from_ref(ty),
            Effect::User(_, args) => args,
            _ => &[],
        }
    }

    /// Whether the two are instances of one effect.
    pub(crate) fn same_head(&self, other: &Effect) -> bool {
        match (self, other) {
            (Effect::State(_), Effect::State(_)) | (Effect::Exn(_), Effect::Exn(_)) => true,
            (Effect::User(left, _), Effect::User(right, _)) => left == right,
            _ => self == other,
        }
    }

    pub(crate) fn map_args(&self, mut map: impl FnMut(&Ty) -> Ty) -> Effect {
        match self {
            Effect::State(ty) => Effect::State(map(ty)),
            Effect::Exn(ty) => Effect::Exn(map(ty)),
            Effect::User(effect, args) => Effect::User(*effect, args.iter().map(map).collect()),
            other => other.clone(),
        }
    }
}

impl Ability {
    /// In order of name.
    pub const ALL: [Ability; 4] = [Ability::Eq, Ability::Hash, Ability::Ord, Ability::Show];
    /// The version of the language that introduced them.
    pub const SINCE: &str = "0.0.90";
    /// The name of the one type parameter of each.
    pub const TYPE_PARAM: &str = "A";

    /// As a program writes it.
    pub fn name(self) -> &'static str {
        match self {
            Ability::Eq => "Eq",
            Ability::Hash => "Hash",
            Ability::Ord => "Ord",
            Ability::Show => "Show",
        }
    }

    /// The name of its one operation.
    pub fn operation(self) -> &'static str {
        match self {
            Ability::Eq => "eq",
            Ability::Hash => "hash",
            Ability::Ord => "compare",
            Ability::Show => "show",
        }
    }

    /// That of its one operation.
    pub fn signature(self, db: &dyn Db) -> Signature {
        match self {
            Ability::Eq => template::signature(db, &[A, A], &Bool),
            Ability::Hash => template::signature(db, &[A], &Int),
            Ability::Ord => template::signature(db, &[A, A], &Ordering),
            Ability::Show => template::signature(db, &[A], &Str),
        }
    }

    /// The built-in ability that a program calls by this name.
    pub fn from_name(name: &str) -> Option<Ability> {
        Ability::ALL.into_iter().find(|ability| ability.name() == name)
    }

    /// The built-in ability whose operation has this name.
    pub fn from_operation(name: &str) -> Option<Ability> {
        Ability::ALL.into_iter().find(|ability| ability.operation() == name)
    }
}
