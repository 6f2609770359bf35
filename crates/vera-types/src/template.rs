//! Types that can be written in a constant, for the tables of built-ins and the prelude.

use std::sync::Arc;

use vera_hir::{DataId, Db, Name};

use crate::{EffectRow, FnTy, Signature, Ty};

#[derive(Clone, Copy)]
pub(crate) enum Template {
    Int,
    Nat,
    Byte,
    Bool,
    Float,
    Str,
    Unit,
    Never,
    Decimal,
    /// The first type parameter; `B` and `C` are the next.
    A,
    B,
    C,
    Array(&'static Template),
    Set(&'static Template),
    Map(&'static Template, &'static Template),
    Opt(&'static Template),
    Res(&'static Template, &'static Template),
    Future(&'static Template),
    /// A pure function.
    Fn(&'static [Template], &'static Template),
    Ordering,
    UrlParts,
    Json,
    HtmlNode,
    MdBlock,
    MdInline,
}

const PARAMS: [&str; 3] = ["A", "B", "C"];

pub(crate) fn signature(db: &dyn Db, params: &[Template], result: &Template) -> Signature {
    let params: Vec<Ty> = params.iter().map(|param| param.ty(db, &PARAMS)).collect();
    let result = result.ty(db, &PARAMS);
    let is_used = |index| params.iter().chain([&result]).any(|ty| ty.mentions_param(index));
    let used = (0..).zip(PARAMS).take_while(|&(index, _)| is_used(index));
    let type_params = used.map(|(_, name)| Name::new_static(name)).collect();
    Signature { type_params, params, result, effects: EffectRow::default() }
}

impl Template {
    /// `names` are those of the type parameters.
    pub(crate) fn ty(&self, db: &dyn Db, names: &[&'static str]) -> Ty {
        let inner = |template: &Template| Arc::new(template.ty(db, names));
        let param = |index: u32| {
            Ty::Param(index, Name::new_static(names.get(index as usize).unwrap_or(&"T")))
        };
        let data = |name, args: &[&Template]| {
            let args = args.iter().map(|arg| arg.ty(db, names)).collect();
            Ty::Data(DataId::new(db, None, Name::new_static(name)), args)
        };
        match *self {
            Template::Int => Ty::Int,
            Template::Nat => Ty::Nat,
            Template::Byte => Ty::Byte,
            Template::Bool => Ty::Bool,
            Template::Float => Ty::Float,
            Template::Str => Ty::String,
            Template::Unit => Ty::Unit,
            Template::Never => Ty::Never,
            Template::Decimal => Ty::Decimal,
            Template::A => param(0),
            Template::B => param(1),
            Template::C => param(2),
            Template::Array(element) => Ty::Array(inner(element)),
            Template::Set(element) => Ty::Set(inner(element)),
            Template::Map(key, value) => Ty::Map(inner(key), inner(value)),
            Template::Opt(value) => data("Option", &[value]),
            Template::Res(value, error) => data("Result", &[value, error]),
            Template::Future(value) => data("Future", &[value]),
            Template::Fn(params, result) => Ty::Fn(Arc::new(FnTy {
                params: params.iter().map(|param| param.ty(db, names)).collect(),
                result: result.ty(db, names),
                effects: EffectRow::default(),
            })),
            Template::Ordering => data("Ordering", &[]),
            Template::UrlParts => data("UrlParts", &[]),
            Template::Json => data("Json", &[]),
            Template::HtmlNode => data("HtmlNode", &[]),
            Template::MdBlock => data("MdBlock", &[]),
            Template::MdInline => data("MdInline", &[]),
        }
    }
}
