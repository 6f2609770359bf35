//! Turns written types and effects into [`Ty`] and [`Effect`], expanding aliases.
//!
//! Reads declarations only as syntax and never checks a predicate, so no query can lead back to
//! itself through here.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use vera_hir::hir::{self, EffectRef, Store, TypeId, TypeKind};
use vera_hir::resolve::{self, Lookup, NamedType};
use vera_hir::{AliasId, DataId, Db, Module, Name, Node, Part, RefinementId};

use crate::display::applied;
use crate::error::{ErrorKind, Reservation, TypeError};
use crate::type_traversal::{MAX_TYPE_DEPTH, MAX_TYPE_SIZE};
use crate::{Effect, EffectRow, FnTy, Refined, Ty, prelude};

/// What was found in one part of a declaration.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Findings {
    pub errors: Vec<TypeError>,
    /// The part has an error, or relies on something that has one.
    pub has_errors: bool,
    /// Those of the types that it writes, through aliases too.
    pub refinements: Vec<RefinementId>,
}

/// A declared binding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Binder {
    pub ty: Ty,
    pub slot: Name,
    pub site: vera_hir::Site,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CheckedAlias {
    pub target: Ty,
    pub findings: Findings,
}

/// An alias as read from inside another, and what it counts towards the limits.
struct Expansion {
    target: Ty,
    size: usize,
    height: usize,
}

pub(crate) struct Resolver<'db> {
    pub db: &'db dyn Db,
    pub module: Module,
    pub part: Part,
    pub store: &'db Store,
    pub type_params: Vec<Name>,
    pub findings: Findings,
    /// The aliases being expanded, each with the number of function types around it.
    expanding: Vec<(AliasId, usize)>,
    /// Those that lead back to no alias being expanded, and so mean the same wherever they stand.
    expanded: FxHashMap<AliasId, Expansion>,
    /// How often an alias has been met inside itself.
    recurrences: usize,
    function_types: usize,
    depth: usize,
    /// The greatest depth within the alias being expanded.
    deepest: usize,
    /// Names read for the current outermost type.
    size: usize,
    /// Set by a type that is too large, or by a cycle of aliases.
    abandoned: Option<ErrorKind>,
    in_slot_reference: bool,
}

#[salsa::tracked]
pub(crate) fn checked_alias(db: &dyn Db, id: AliasId) -> CheckedAlias {
    let Some(alias) = vera_hir::alias(db, id) else {
        let findings = Findings { has_errors: true, ..Findings::default() };
        return CheckedAlias { target: Ty::Unknown, findings };
    };
    let mut resolver = Resolver::new(db, id.module(db), Part::Alias(id), &alias.store);
    resolver.expanding.push((id, 0));
    let target = resolver.ty(alias.target);
    CheckedAlias { target, findings: resolver.finish() }
}

impl<'db> Resolver<'db> {
    pub(crate) fn new(db: &'db dyn Db, module: Module, part: Part, store: &'db Store) -> Self {
        Resolver {
            db,
            module,
            part,
            store,
            type_params: vera_hir::type_params(db, part),
            findings: Findings::default(),
            expanding: Vec::new(),
            expanded: FxHashMap::default(),
            recurrences: 0,
            function_types: 0,
            depth: 0,
            deepest: 0,
            size: 0,
            abandoned: None,
            in_slot_reference: false,
        }
    }

    /// After a syntax error the tree is a guess, so its type errors are dropped.
    pub(crate) fn finish(mut self) -> Findings {
        if self.store.broken {
            self.findings.errors.clear();
            self.findings.has_errors = true;
        }
        self.findings
    }

    pub(crate) fn report(&mut self, node: Node, error: ErrorKind) {
        self.findings.has_errors |= !error.is_warning();
        self.findings.errors.push(TypeError { site: self.part.at(node), kind: error });
    }

    pub(crate) fn ty(&mut self, id: TypeId) -> Ty {
        self.size = 0;
        let ty = self.inner(id);
        let error = match self.abandoned.take() {
            Some(error) => error,
            None if ty.is_within_limits() => {
                if let Some(variable) = self.stored_row_variable(&ty) {
                    self.report(self.store.types[id].node, ErrorKind::StoredRowVariable(variable));
                }
                ty.any(&mut |part| {
                    if let Ty::Refined(refined) = part {
                        self.findings.refinements.push(refined.predicate);
                    }
                    false
                });
                return ty;
            }
            None => ErrorKind::TypeTooLarge,
        };
        let first_on_cycle = match &error {
            ErrorKind::CyclicAlias(cycle) => cycle.first().map(|&it| Part::Alias(it).declaration()),
            _ => None,
        };
        let site = first_on_cycle.unwrap_or(self.part.at(self.store.types[id].node));
        self.findings.errors.push(TypeError { site, kind: error });
        self.error_type()
    }

    /// A row variable means something only within one call. A data value, or the cell or payload
    /// of an effect, could carry a function with that row into a call where it means less.
    fn stored_row_variable(&self, ty: &Ty) -> Option<Name> {
        if !self.may_name_row_variables() {
            return ty.row_variable();
        }
        let mut found = None;
        ty.any(&mut |part| {
            if let Ty::Fn(function) = part {
                let mut arguments = function.effects.effects.iter().flat_map(Effect::args);
                found = arguments.find_map(Ty::row_variable);
            }
            found.is_some()
        });
        found
    }

    fn may_name_row_variables(&self) -> bool {
        self.part.function().is_some() || matches!(self.part, Part::Alias(_))
    }

    /// The type argument of an effect in a declared row or in a handler.
    fn effect_argument(&mut self, id: TypeId) -> Ty {
        let ty = self.ty(id);
        if let Some(variable) = ty.row_variable() {
            self.report(self.store.types[id].node, ErrorKind::StoredRowVariable(variable));
        }
        ty
    }

    pub(crate) fn binder(&mut self, id: TypeId) -> Binder {
        let ty = self.ty(id);
        // Naming the slot reads the arguments again, and must not repeat their errors.
        let reported = self.findings.errors.len();
        let slot = self.slot_name(id);
        self.findings.errors.truncate(reported);
        Binder { ty, slot, site: self.part.at(self.store.types[id].node) }
    }

    /// The head as written, with aliases expanded in the arguments.
    pub(crate) fn slot_name(&mut self, id: TypeId) -> Name {
        match &self.store.types[id].kind {
            TypeKind::Named { name, args } if args.is_empty() => name.clone(),
            TypeKind::Named { name, args } => {
                self.in_slot_reference = true;
                let args: Vec<Ty> = args.iter().map(|&arg| self.ty(arg)).collect();
                self.in_slot_reference = false;
                applied(self.db, name, &args).into()
            }
            TypeKind::Refined { base, .. } => self.slot_name(*base),
            TypeKind::Fn { .. } => Name::new_static("Fn"),
            TypeKind::Missing => Name::new_static("?"),
        }
    }

    pub(crate) fn row(&mut self, effects: &[EffectRef]) -> EffectRow {
        self.row_with(effects, Self::effect_argument)
    }

    /// `None`, with nothing reported, if no effect has the name.
    pub(crate) fn effect(&mut self, effect: &EffectRef) -> Option<Effect> {
        self.effect_with(effect, Self::effect_argument)
    }

    fn row_with(
        &mut self,
        effects: &[EffectRef],
        resolve: fn(&mut Self, TypeId) -> Ty,
    ) -> EffectRow {
        let mut row = EffectRow::default();
        for written in effects {
            match self.effect_with(written, resolve) {
                Some(effect) if row.effects.contains(&effect) => {}
                Some(effect) => row.effects.push(effect),
                None => self.report(written.node, ErrorKind::UnknownEffect(written.name.clone())),
            }
        }
        row
    }

    fn effect_with(
        &mut self,
        effect: &EffectRef,
        resolve: fn(&mut Self, TypeId) -> Ty,
    ) -> Option<Effect> {
        let (db, name) = (self.db, &effect.name);
        let args: Vec<Ty> = effect.args.iter().map(|&arg| resolve(self, arg)).collect();
        if let Some(builtin) = Effect::builtin(name, args.first().cloned().unwrap_or(Ty::Never)) {
            return Some(builtin);
        }
        if let Some(id) = resolve::interfaces(db, self.module, name).effect {
            let count = *effect_arity(db, id);
            return Some(Effect::User(id, padded(args, count).into()));
        }
        let is_variable = self.may_name_row_variables() && self.type_params.contains(name);
        is_variable.then(|| Effect::Variable(name.clone()))
    }

    fn inner(&mut self, id: TypeId) -> Ty {
        self.size += 1;
        if self.size > MAX_TYPE_SIZE || self.depth >= MAX_TYPE_DEPTH {
            self.abandoned.get_or_insert(ErrorKind::TypeTooLarge);
            return Ty::Unknown;
        }
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        let hir::Type { node, kind } = &self.store.types[id];
        let ty = match kind {
            TypeKind::Missing => self.error_type(),
            TypeKind::Named { name, args } => {
                let args = args.iter().map(|&arg| self.inner(arg)).collect();
                self.named(*node, name, args)
            }
            TypeKind::Fn { params, result, effects } => {
                self.function_types += 1;
                let params = params.iter().map(|&param| self.inner(param)).collect();
                let result = self.inner(*result);
                let effects = self.row_with(effects, Self::inner);
                self.function_types -= 1;
                Ty::Fn(Arc::new(FnTy { params, result, effects }))
            }
            TypeKind::Refined { base, .. } => Ty::Refined(Arc::new(Refined {
                base: self.inner(*base),
                predicate: RefinementId::new(self.db, self.part.at(*node)),
                args: identity(&self.type_params).into(),
            })),
        };
        self.depth -= 1;
        ty
    }

    fn named(&mut self, node: Node, name: &Name, args: Vec<Ty>) -> Ty {
        let db = self.db;
        if let Some(index) = self.type_params.iter().rposition(|param| param == name) {
            return Ty::Param(index as u32, name.clone());
        }
        if let Some(primitive) = prelude::primitive(name).filter(|_| args.is_empty()) {
            return primitive;
        }
        match name.as_str() {
            "Array" | "Set" | "Map" => return self.container(node, name, args),
            "Tuple" => return Ty::Tuple(args.into()),
            "Decimal" => {
                if !args.is_empty() {
                    self.report(node, ErrorKind::BuiltinTakesNoArguments(name.clone()));
                }
                return Ty::Decimal;
            }
            _ => {}
        }
        if let Some(data) = prelude::data(db, name) {
            return self.data(node, data, args);
        }
        let error = match resolve::named_type(db, self.module, name) {
            Lookup::Local(found) | Lookup::Imported(found) => match found {
                NamedType::Data(data) => return self.data(node, data, args),
                NamedType::Alias(alias) => return self.alias(node, alias, &args),
            },
            Lookup::Ambiguous => return self.error_type(),
            Lookup::Missing if name == "Float" => ErrorKind::FloatTypeName,
            Lookup::Missing if prelude::has_reserved_prefix(name) => {
                ErrorKind::Reserved(Reservation::Prefix, name.clone())
            }
            Lookup::Missing => ErrorKind::UnknownType(name.clone()),
        };
        self.report(node, error);
        Ty::Unknown
    }

    fn container(&mut self, node: Node, name: &Name, args: Vec<Ty>) -> Ty {
        let empty = args.iter().find(|arg| !self.in_slot_reference && arg.is_zero_size(self.db));
        if let Some(element) = empty.cloned() {
            self.report(node, ErrorKind::ZeroSizeElement { container: name.clone(), element });
        }
        let arg = |index: usize| Arc::new(args.get(index).cloned().unwrap_or(Ty::Never));
        match name.as_str() {
            "Array" => Ty::Array(arg(0)),
            "Set" => Ty::Set(arg(0)),
            _ => Ty::Map(arg(0), arg(1)),
        }
    }

    fn data(&mut self, node: Node, data: DataId, args: Vec<Ty>) -> Ty {
        let count = *data_arity(self.db, data);
        if count == 0 && !args.is_empty() {
            self.report(node, ErrorKind::DataTakesNoArguments(data.name(self.db).clone()));
        }
        Ty::Data(data, padded(args, count).into())
    }

    fn alias(&mut self, node: Node, id: AliasId, args: &[Ty]) -> Ty {
        let db = self.db;
        let expected = *alias_arity(db, id);
        if args.len() != expected {
            let name = id.name(db).clone();
            self.report(node, ErrorKind::AliasArity { name, expected, found: args.len() });
            return Ty::Unknown;
        }
        let target = if self.expanding.is_empty() {
            let checked = checked_alias(db, id);
            self.findings.has_errors |= checked.findings.has_errors;
            checked.target.clone()
        } else {
            self.expand(id)
        };
        // Only arguments add parts that were not counted. Measuring at every level is quadratic.
        if args.is_empty() || self.abandoned.is_some() {
            return target;
        }
        let ty = target.substitute(args);
        if ty.is_within_limits() {
            return ty;
        }
        self.abandoned.get_or_insert(ErrorKind::TypeTooLarge);
        Ty::Unknown
    }

    /// Reads an alias from inside another, where asking for its query could close a cycle.
    fn expand(&mut self, id: AliasId) -> Ty {
        if let Some(Expansion { target, size, height }) = self.expanded.get(&id) {
            self.size += size;
            self.deepest = self.deepest.max(self.depth + height);
            if self.size <= MAX_TYPE_SIZE && self.depth + height <= MAX_TYPE_DEPTH {
                return target.clone();
            }
            self.abandoned.get_or_insert(ErrorKind::TypeTooLarge);
            return Ty::Unknown;
        }
        let (size, recurrences) = (self.size, self.recurrences);
        let deepest = std::mem::replace(&mut self.deepest, self.depth);
        let target = self.read_alias(id);
        if self.recurrences == recurrences && self.abandoned.is_none() {
            let (size, height) = (self.size - size, self.deepest - self.depth);
            self.expanded.insert(id, Expansion { target: target.clone(), size, height });
        }
        self.deepest = self.deepest.max(deepest);
        target
    }

    fn read_alias(&mut self, id: AliasId) -> Ty {
        let db = self.db;
        if let Some((position, &(_, function_types))) =
            self.expanding.iter().enumerate().find(|(_, (open, _))| *open == id)
        {
            self.recurrences += 1;
            // Recursion through a function type is legal. The inner name is an opaque type.
            if function_types < self.function_types {
                let opaque = DataId::new(db, Some(self.module), id.name(db).clone());
                return Ty::Data(opaque, Arc::default());
            }
            let cycle = self.expanding.iter().skip(position).map(|&(open, _)| open).collect();
            self.abandoned.get_or_insert(ErrorKind::CyclicAlias(cycle));
            return self.error_type();
        }
        let Some(alias) = vera_hir::alias(db, id) else { return self.error_type() };
        let part = std::mem::replace(&mut self.part, Part::Alias(id));
        let store = std::mem::replace(&mut self.store, &alias.store);
        let type_params = std::mem::replace(&mut self.type_params, alias.type_params.clone());
        let reported = self.findings.errors.len();
        self.findings.has_errors |= alias.store.broken;
        self.expanding.push((id, self.function_types));
        let target = self.inner(alias.target);
        self.expanding.pop();
        self.findings.errors.truncate(reported);
        (self.part, self.store, self.type_params) = (part, store, type_params);
        target
    }

    /// The type of something whose error is reported elsewhere.
    pub(crate) fn error_type(&mut self) -> Ty {
        self.findings.has_errors = true;
        Ty::Unknown
    }
}

/// Each type parameter as a type.
pub(crate) fn identity(type_params: &[Name]) -> Vec<Ty> {
    (0..).zip(type_params).map(|(index, name)| Ty::Param(index, name.clone())).collect()
}

/// The language lets arguments be left out. `Never` admits no value in their place, where an
/// unknown type would admit any.
fn padded(mut args: Vec<Ty>, count: usize) -> Vec<Ty> {
    args.resize(count, Ty::Never);
    args
}

#[salsa::tracked]
fn data_arity(db: &dyn Db, data: DataId) -> usize {
    match data.module(db) {
        Some(_) => vera_hir::type_params(db, Part::Data(data)).len(),
        None => prelude::definition(db, data.name(db)).map_or(0, |def| def.type_params.len()),
    }
}

#[salsa::tracked]
fn alias_arity(db: &dyn Db, alias: AliasId) -> usize {
    vera_hir::type_params(db, Part::Alias(alias)).len()
}

#[salsa::tracked]
fn effect_arity(db: &dyn Db, effect: vera_hir::EffectId) -> usize {
    vera_hir::type_params(db, Part::Effect(effect)).len()
}
