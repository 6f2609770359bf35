//! Patterns of `match` arms and of destructuring `let`.

use vera_hir::resolve::{self, Lookup, NamedType};
use vera_hir::{DataId, Name, Node, hir};

use super::Checker;
use super::constructors::FoundConstructor;
use crate::core::{ExprId, Pat, PatId};
use crate::error::{ConstructorUse, ErrorKind, MismatchContext};
use crate::relate::fits;
use crate::resolver::checked_alias;
use crate::{Ty, data_def, prelude};

/// What a tuple or constructor pattern takes apart.
struct Parts<'db> {
    /// `None` for a tuple.
    constructor: Option<FoundConstructor<'db>>,
    types: Vec<Ty>,
}

impl<'db> Checker<'db> {
    /// Binds the pattern's slots, and says whether it is free of errors.
    pub(super) fn arm_pattern(&mut self, written: hir::PatId, scrutinee: ExprId) -> (PatId, bool) {
        let had_errors = std::mem::take(&mut self.resolver.findings.has_errors);
        let (pattern, implied) = self.pattern(written, &self.ty(scrutinee).clone());
        let is_valid = !self.resolver.findings.has_errors;
        self.resolver.findings.has_errors |= had_errors;
        self.fill(scrutinee, &implied);
        (pattern, is_valid)
    }

    /// Also gives what the pattern says of the value's type, for a value whose type has unknown
    /// types.
    fn pattern(&mut self, written: hir::PatId, value: &Ty) -> (PatId, Ty) {
        let store = self.resolver.store;
        let hir::Pat { node, kind } = &store.pats[written];
        let (pattern, implied) = match kind {
            hir::PatKind::Wildcard => (Pat::Wildcard, Ty::Unknown),
            hir::PatKind::Bind(written) => {
                let binder = self.resolver.binder(*written);
                let ty = binder.ty.clone();
                self.require_match(*node, &ty, value);
                (Pat::Bind(self.bind(binder)), ty)
            }
            hir::PatKind::Literal(written) => {
                let (literal, ty) = self.literal(*node, written, Some(value));
                let ty = ty.with_literals_as(&Ty::Int);
                self.require_match(*node, &ty, value);
                (Pat::Literal(literal), ty)
            }
            hir::PatKind::Constructor(name, fields) => {
                return self.constructor_pattern(*node, name, fields.as_deref(), value);
            }
        };
        (self.code.pats.alloc(pattern), implied)
    }

    fn constructor_pattern(
        &mut self,
        node: Node,
        name: &Name,
        written: Option<&[hir::PatId]>,
        value: &Ty,
    ) -> (PatId, Ty) {
        let parts = match written {
            Some(fields) if name == "Tuple" => self.tuple_parts(node, fields.len(), value),
            _ => {
                let usage =
                    written.map_or(ConstructorUse::NullaryPattern, |_| ConstructorUse::Pattern);
                self.constructor(node, name, usage, data_of(value)).and_then(|found| {
                    let count = written.map_or(found.constructor.fields.len(), <[_]>::len);
                    self.constructor_parts(node, found, count, value)
                })
            }
        };
        let Some(parts) = parts else {
            for &field in written.unwrap_or_default() {
                self.pattern(field, &Ty::Unknown);
            }
            return (self.code.pats.alloc(Pat::Wildcard), Ty::Unknown);
        };
        // A bare name matches the constructor whatever its fields hold.
        let fields = parts.types.iter().enumerate().map(|(position, ty)| {
            match written.and_then(|fields| fields.get(position)) {
                Some(&field) => self.pattern(field, ty),
                None => (self.code.pats.alloc(Pat::Wildcard), Ty::Unknown),
            }
        });
        let fields = fields.collect();
        self.assemble(&parts, fields)
    }

    pub(super) fn destructure(
        &mut self,
        node: Node,
        name: &Name,
        bindings: &[hir::TypeId],
        value: ExprId,
    ) -> PatId {
        let ty = self.ty(value).clone();
        let named = self.type_named(name, &ty);
        let parts = match named.unrefined() {
            Ty::Tuple(_) => self.tuple_parts(node, bindings.len(), &ty),
            _ => self
                .sole_constructor(node, name, data_of(&named), &ty)
                .and_then(|found| self.constructor_parts(node, found, bindings.len(), &ty)),
        };
        let fields = bindings.iter().enumerate().map(|(position, &written)| {
            let binder = self.resolver.binder(written);
            let expected = binder.ty.clone();
            if let Some(found) = parts.as_ref().and_then(|parts| parts.types.get(position))
                && !fits(self.db, found, &expected)
            {
                let (expected, found) = (expected.clone(), found.clone());
                self.resolver.report(
                    binder.site.node,
                    ErrorKind::Mismatch { place: MismatchContext::Let, expected, found },
                );
            }
            let local = self.bind(binder);
            (self.code.pats.alloc(Pat::Bind(local)), expected)
        });
        let fields = fields.collect();
        let Some(parts) = parts else { return self.code.pats.alloc(Pat::Wildcard) };
        let (pattern, implied) = self.assemble(&parts, fields);
        self.fill(value, &implied);
        pattern
    }

    /// The type that a destructuring `let` names, or an unknown type if it names none, or a
    /// constructor.
    fn type_named(&self, name: &Name, value: &Ty) -> Ty {
        let (db, module) = (self.db, self.resolver.module);
        let of = |data| Ty::Data(data, Default::default());
        if name == "Tuple" {
            return Ty::Tuple(Default::default());
        }
        if let Some(data) = data_of(value).filter(|data| data.name(db) == name) {
            return of(data);
        }
        if resolve::constructor(db, module, name) != Lookup::Missing {
            return Ty::Unknown;
        }
        match resolve::named_type(db, module, name) {
            Lookup::Local(found) | Lookup::Imported(found) => match found {
                NamedType::Data(data) => of(data),
                NamedType::Alias(alias) => checked_alias(db, alias).target.clone(),
            },
            Lookup::Ambiguous | Lookup::Missing => prelude::data(db, name).map_or(Ty::Unknown, of),
        }
    }

    /// The constructor that a destructuring `let` means. Its type may have no other.
    fn sole_constructor(
        &mut self,
        node: Node,
        name: &Name,
        named_type: Option<DataId>,
        value: &Ty,
    ) -> Option<FoundConstructor<'db>> {
        let db = self.db;
        let first =
            |data| FoundConstructor::find(db, data, &data_def(db, data).constructors.first()?.name);
        let found = match named_type.and_then(first) {
            Some(found) => found,
            None => self.constructor(node, name, ConstructorUse::Pattern, data_of(value))?,
        };
        if !self.require_match(node, &found.open_type(), value) {
            return None;
        }
        if data_def(db, found.data).constructors.len() > 1 {
            self.resolver.report(node, ErrorKind::RefutableLet(found.open_type().filled(value)));
            return None;
        }
        Some(found)
    }

    fn tuple_parts(&mut self, node: Node, count: usize, value: &Ty) -> Option<Parts<'db>> {
        let open = Ty::Tuple(vec![Ty::Unknown; count].into());
        self.require_match(node, &open, value).then(|| {
            let types = open.filled(value).components().cloned().collect();
            Parts { constructor: None, types }
        })
    }

    fn constructor_parts(
        &mut self,
        node: Node,
        found: FoundConstructor<'db>,
        count: usize,
        value: &Ty,
    ) -> Option<Parts<'db>> {
        if !self.require_match(node, &found.open_type(), value) {
            return None;
        }
        let fields = &found.constructor.fields;
        if count != fields.len() {
            let name = found.constructor.name.clone();
            self.resolver.report(
                node,
                ErrorKind::PatternArity { name, expected: fields.len(), found: count },
            );
            return None;
        }
        let types = found.open_type().filled(value).field_types(self.db, found.index);
        if !types.iter().all(Ty::is_within_limits) {
            self.resolver.report(node, ErrorKind::TypeTooLarge);
            return None;
        }
        Some(Parts { constructor: Some(found), types })
    }

    fn assemble(&mut self, parts: &Parts<'_>, fields: Vec<(PatId, Ty)>) -> (PatId, Ty) {
        let (fields, implied): (Vec<PatId>, Vec<Ty>) = fields.into_iter().unzip();
        let Some(found) = parts.constructor else {
            return (self.code.pats.alloc(Pat::Tuple(fields)), Ty::Tuple(implied.into()));
        };
        let args = self.infer_args(found.type_params.len(), &found.constructor.fields, &implied);
        let pattern = Pat::Constructor { data: found.data, constructor: found.index, fields };
        (self.code.pats.alloc(pattern), Ty::Data(found.data, args.into()))
    }

    fn require_match(&mut self, node: Node, pattern: &Ty, value: &Ty) -> bool {
        let matches = fits(self.db, value, pattern);
        if !matches {
            let (pattern, value) = (pattern.clone(), value.clone());
            self.resolver.report(node, ErrorKind::PatternMismatch { pattern, value });
        }
        matches
    }
}

fn data_of(ty: &Ty) -> Option<DataId> {
    match ty.unrefined() {
        Ty::Data(data, _) => Some(*data),
        _ => None,
    }
}
