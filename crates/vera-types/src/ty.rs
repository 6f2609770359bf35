//! Types with aliases expanded and refinements kept.

use std::sync::Arc;

use vera_hir::{DataId, EffectId, Name, RefinementId};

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
    /// A gap that nothing fills, as in the type of a lone `None`, or what an error left behind.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FnTy {
    pub params: Vec<Ty>,
    pub result: Ty,
    pub effects: EffectRow,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Refined {
    pub base: Ty,
    pub predicate: RefinementId,
    /// A type for each type parameter in scope where the predicate is written.
    pub args: Arc<[Ty]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct EffectRow {
    pub effects: Vec<Effect>,
}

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
        if args.is_empty() {
            return self.clone();
        }
        let one = |ty: &Ty| Arc::new(ty.substitute(args));
        match self {
            Ty::Param(index, _) => args.get(*index as usize).unwrap_or(self).clone(),
            Ty::Array(element) => Ty::Array(one(element)),
            Ty::Set(element) => Ty::Set(one(element)),
            Ty::Map(key, value) => Ty::Map(one(key), one(value)),
            Ty::Tuple(parts) => Ty::Tuple(substitute_all(parts, args)),
            Ty::Data(data, inner) => Ty::Data(*data, substitute_all(inner, args)),
            Ty::Fn(function) => Ty::Fn(Arc::new(FnTy {
                params: substitute_all(&function.params, args),
                result: function.result.substitute(args),
                effects: function.effects.substitute(args),
            })),
            Ty::Refined(refined) => Ty::Refined(Arc::new(Refined {
                base: refined.base.substitute(args),
                predicate: refined.predicate,
                args: substitute_all(&refined.args, args),
            })),
            Ty::Int
            | Ty::Nat
            | Ty::Byte
            | Ty::Bool
            | Ty::Float
            | Ty::String
            | Ty::Unit
            | Ty::Never
            | Ty::Decimal
            | Ty::Unknown => self.clone(),
        }
    }
}

impl EffectRow {
    pub fn is_pure(&self) -> bool {
        self.effects.is_empty()
    }

    pub fn substitute(&self, args: &[Ty]) -> EffectRow {
        EffectRow { effects: self.effects.iter().map(|effect| effect.substitute(args)).collect() }
    }
}

impl Effect {
    pub fn substitute(&self, args: &[Ty]) -> Effect {
        match self {
            Effect::State(cell) => Effect::State(cell.substitute(args)),
            Effect::Exn(thrown) => Effect::Exn(thrown.substitute(args)),
            Effect::User(effect, inner) => Effect::User(*effect, substitute_all(inner, args)),
            other => other.clone(),
        }
    }
}

fn substitute_all<C: FromIterator<Ty>>(types: &[Ty], args: &[Ty]) -> C {
    types.iter().map(|ty| ty.substitute(args)).collect()
}
