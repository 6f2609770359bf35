//! Types with aliases expanded and refinements kept.

use std::sync::Arc;

use vera_hir::{DataId, EffectId, Name, RefinementId};

/// A type. Cheap to clone, since its parts are shared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Int,
    Nat,
    Byte,
    Bool,
    Float,
    String,
    Unit,
    Never,
    Decimal,
    Array(Arc<Ty>),
    Set(Arc<Ty>),
    Map(Arc<Ty>, Arc<Ty>),
    Tuple(Arc<[Ty]>),
    /// Users' data types and the prelude's, `Option` and `Future` among them. Has exactly one
    /// argument for each parameter of the declaration.
    Data(DataId, Arc<[Ty]>),
    Fn(Arc<FnTy>),
    /// A position among the type parameters in scope, outermost first, and the name for messages.
    Param(u32, Name),
    Refined(Arc<Refined>),
    /// A type that inference has yet to find, or what an error left behind. No core has one.
    Unknown,
}

/// The type of a function value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FnTy {
    pub params: Vec<Ty>,
    pub result: Ty,
    pub effects: EffectRow,
}

/// The declared types of a function or an operation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// Those of the enclosing functions, outermost first, then the function's own.
    pub type_params: Vec<Name>,
    pub params: Vec<Ty>,
    pub result: Ty,
    pub effects: EffectRow,
}

/// `{ @base | predicate }`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Refined {
    /// It may be refined itself.
    pub base: Ty,
    /// Where it is written; [`crate::predicate`] gives its code.
    pub predicate: RefinementId,
    /// A type for each type parameter in scope where the predicate is written.
    pub args: Arc<[Ty]>,
}

/// What stands in `effects(...)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct EffectRow {
    /// In the order written, which is the order in which an operation tries them.
    pub effects: Vec<Effect>,
}

/// An effect, with its type arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    State(Ty),
    Exn(Ty),
    Io,
    Diverge,
    Async,
    Random,
    Http,
    HttpServer,
    Inference,
    Db,
    User(EffectId, Arc<[Ty]>),
    /// A row variable, which may stand for any effects.
    Variable(Name),
}

impl Ty {
    /// The type under any outer refinements.
    pub fn unrefined(&self) -> &Ty {
        let mut ty = self;
        while let Ty::Refined(refined) = ty {
            ty = &refined.base;
        }
        ty
    }

    /// Replaces each type parameter by the argument at its position, if there is one.
    pub fn substitute(&self, args: &[Ty]) -> Ty {
        match self {
            _ if args.is_empty() => self.clone(),
            Ty::Param(index, _) => args.get(*index as usize).unwrap_or(self).clone(),
            _ => self.map_children(|child| child.substitute(args)),
        }
    }
}

impl EffectRow {
    /// Whether it has no effect and no row variable.
    pub fn is_pure(&self) -> bool {
        self.effects.is_empty()
    }

    /// Like [`Ty::substitute`]. Row variables stay.
    pub fn substitute(&self, args: &[Ty]) -> EffectRow {
        EffectRow { effects: self.effects.iter().map(|effect| effect.substitute(args)).collect() }
    }
}

impl Effect {
    /// Like [`Ty::substitute`].
    pub fn substitute(&self, args: &[Ty]) -> Effect {
        self.map_args(|ty| ty.substitute(args))
    }
}
