//! Writes one piece of the core into a hasher. What it refers to is only numbered.

use std::hash::Hash;
use std::mem::discriminant;

use indexmap::IndexSet;
use vera_hir::{DataId, Db, Fingerprint, FingerprintHasher, FunctionId};

use super::{Definition, Detail};
use crate::core::{
    Callee, Code, Domain, ExprId, ExprKind, Handler, Literal, LocalId, Pat, PatId, Predicate,
    Statement,
};
use crate::display::predicate_text;
use crate::items::{CheckedInterface, checked_ability, checked_effect};
use crate::{
    Effect, EffectRow, Signature, Ty, body, contract, data_def, invariant, is_ghost, predicate,
    required_abilities, signature,
};

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Written {
    pub(super) fingerprint: Fingerprint,
    /// In the order of their numbers.
    pub(super) references: Vec<Definition>,
    pub(super) has_error: bool,
    pub(super) has_effect_arguments: bool,
}

pub(super) struct Writer<'db> {
    db: &'db dyn Db,
    detail: Detail,
    hasher: FingerprintHasher,
    references: IndexSet<Definition>,
    /// Those of the code in hand, in the order of their numbers.
    locals: IndexSet<LocalId>,
    has_error: bool,
    has_effect_arguments: bool,
}

impl<'db> Writer<'db> {
    pub(super) fn new(db: &'db dyn Db, detail: Detail) -> Self {
        Self {
            db,
            detail,
            hasher: FingerprintHasher::default(),
            references: IndexSet::new(),
            locals: IndexSet::new(),
            has_error: false,
            has_effect_arguments: false,
        }
    }

    pub(super) fn finish(self) -> Written {
        let Self { hasher, references, has_error, has_effect_arguments, .. } = self;
        let references = references.into_iter().collect();
        Written { fingerprint: hasher.fingerprint(), references, has_error, has_effect_arguments }
    }

    pub(super) fn word(&mut self, word: impl Hash) {
        word.hash(&mut self.hasher);
    }

    pub(super) fn reference(&mut self, definition: Definition) {
        let (number, _) = self.references.insert_full(definition);
        self.word(number);
    }

    pub(super) fn definition(&mut self, definition: Definition) {
        let db = self.db;
        self.word(discriminant(&definition));
        match definition {
            Definition::Function(function) => self.function(function),
            Definition::Data(data) => self.data(data),
            Definition::Refinement(refinement) => {
                // In the argument of an effect, refinements are compared by their spelling.
                self.word(predicate_text(db, refinement));
                self.predicate(predicate(db, refinement));
            }
            Definition::Effect(effect) => self.interface(checked_effect(db, effect)),
            Definition::Ability(ability) => self.interface(checked_ability(db, ability)),
        }
    }

    pub(super) fn promise(&mut self, function: FunctionId) {
        let db = self.db;
        let (Some(signature), Some(contract)) = (signature(db, function), contract(db, function))
        else {
            self.has_error = true;
            return;
        };
        self.signature(signature);
        self.word((is_ghost(db, function), required_abilities(db, function)));
        if self.detail == Detail::Exact {
            let slots = [&contract.params[..], &[contract.result]].concat();
            for clauses in [&contract.requires, &contract.ensures] {
                let conditions = Vec::from_iter(clauses.iter().map(|clause| clause.condition));
                self.code(&contract.code, &slots, &conditions);
            }
        }
    }

    fn function(&mut self, function: FunctionId) {
        self.promise(function);
        if let (Some(contract), Detail::Exact) = (contract(self.db, function), self.detail) {
            self.word(contract.decreases.len());
            for clause in &contract.decreases {
                self.code(&contract.code, &contract.params, &clause.components);
            }
        }
        match body(self.db, function) {
            Some(body) => self.code(&body.code, &body.params, &[body.root]),
            None => self.has_error = true,
        }
    }

    fn data(&mut self, data: DataId) {
        let db = self.db;
        let definition = data_def(db, data);
        self.word((definition.type_params.len(), definition.constructors.len()));
        for constructor in &definition.constructors {
            self.word(&constructor.name);
            self.types(&constructor.fields);
        }
        let has_invariant = vera_hir::data(db, data).is_some_and(|it| it.invariant.is_some());
        if has_invariant && self.detail == Detail::Exact {
            self.predicate(invariant(db, data));
        }
    }

    fn predicate(&mut self, predicate: &Option<Predicate>) {
        match predicate {
            Some(Predicate { code, value, condition }) => self.code(code, &[*value], &[*condition]),
            None => self.has_error = true,
        }
    }

    fn interface(&mut self, interface: &CheckedInterface) {
        self.word(interface.operations.len());
        for (name, signature) in &interface.operations {
            self.word(name);
            self.signature(signature);
        }
    }

    fn signature(&mut self, signature: &Signature) {
        self.word(signature.type_params.len());
        self.types(&signature.params);
        self.ty(&signature.result);
        self.row(&signature.effects);
    }

    pub(super) fn ty(&mut self, ty: &Ty) {
        let ty = match (self.detail, ty.unrefined()) {
            (Detail::Exact, _) => ty,
            (Detail::Values, Ty::Nat) => &Ty::Int,
            (Detail::Values, unrefined) => unrefined,
        };
        self.word(discriminant(ty));
        self.types(ty.components());
        match ty {
            Ty::Data(data, _) => self.data_type(*data),
            Ty::Fn(function) => self.row(&function.effects),
            Ty::Param(position, _) => self.word(position),
            Ty::Refined(refined) => {
                self.ty(&refined.base);
                self.reference(Definition::Refinement(refined.predicate));
                self.types(refined.args.iter());
            }
            Ty::Unknown => self.has_error = true,
            Ty::Int | Ty::Nat | Ty::Byte | Ty::Bool | Ty::Float | Ty::String | Ty::Unit => {}
            Ty::Never | Ty::Decimal | Ty::Array(_) | Ty::Set(_) | Ty::Map(..) | Ty::Tuple(_) => {}
        }
    }

    fn data_type(&mut self, data: DataId) {
        let is_in_prelude = data.module(self.db).is_none();
        self.word(is_in_prelude);
        if is_in_prelude {
            self.word(data.name(self.db));
        } else {
            self.reference(Definition::Data(data));
        }
    }

    fn types<'a>(&mut self, types: impl IntoIterator<Item = &'a Ty, IntoIter: Clone>) {
        let types = types.into_iter();
        self.word(types.clone().count());
        types.for_each(|ty| self.ty(ty));
    }

    fn row(&mut self, row: &EffectRow) {
        self.word(row.effects.len());
        row.effects.iter().for_each(|effect| self.effect(effect));
    }

    pub(super) fn effect(&mut self, effect: &Effect) {
        self.word((discriminant(effect), effect.name(self.db)));
        self.has_effect_arguments |= !effect.args().is_empty();
        self.types(effect.args());
        if let Effect::User(declared, _) = effect {
            self.reference(Definition::Effect(*declared));
        }
    }

    /// Writes `roots`, in which only `slots` are free. The type of a slot shows where it is read.
    pub(super) fn code(&mut self, code: &Code, slots: &[LocalId], roots: &[ExprId]) {
        self.locals = slots.iter().copied().collect();
        self.word((slots.len(), roots.len()));
        for id in roots.iter().flat_map(|&root| code.descendants(root)) {
            let expr = &code.exprs[id];
            self.word((discriminant(&expr.kind), expr.kind.children().len(), code.width(id)));
            self.ty(&expr.ty);
            self.expr(code, &expr.kind);
        }
    }

    /// Writes all of an expression but its children.
    fn expr(&mut self, code: &Code, kind: &ExprKind) {
        match kind {
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Local(local) => self.local(code, *local),
            ExprKind::Arithmetic { op, domain, .. } => {
                let only_stops = *domain == Domain::Nat && self.detail == Detail::Values;
                let domain = if only_stops { &Domain::Int } else { domain };
                self.word((discriminant(op), discriminant(domain)));
            }
            ExprKind::Compare { op, .. } => self.word(discriminant(op)),
            ExprKind::Logic { op, .. } => self.word(discriminant(op)),
            ExprKind::Construct { data, constructor, .. } => {
                self.data_type(*data);
                self.word(constructor);
            }
            ExprKind::Call { callee, args } => {
                self.callee(callee);
                self.types(args.iter().map(|(_, ty)| ty));
            }
            ExprKind::Closure(closure) => {
                self.word(closure.params.len());
                closure.params.iter().for_each(|&param| self.local(code, param));
                self.ty(&closure.result);
                self.row(&closure.effects);
            }
            ExprKind::Match { arms, .. } => {
                arms.iter().for_each(|arm| self.pattern(code, arm.pattern));
            }
            ExprKind::Block { statements, .. } => {
                for statement in statements {
                    self.word(discriminant(statement));
                    if let Statement::Let { pattern, .. } = statement {
                        self.pattern(code, *pattern);
                    }
                }
            }
            ExprKind::Quantify { quantifier, index, result, .. } => {
                self.word(discriminant(quantifier));
                self.local(code, *index);
                self.ty(result);
            }
            ExprKind::Old(effect) | ExprKind::New(effect) => self.effect(effect),
            ExprKind::Handle(handler) => self.handler(code, handler),
            ExprKind::Resume { expected, .. } => self.ty(expected),
            ExprKind::Hole
            | ExprKind::Interpolate(_)
            | ExprKind::Not(_)
            | ExprKind::Negate(_)
            | ExprKind::Index { .. }
            | ExprKind::Array(_)
            | ExprKind::Tuple(_)
            | ExprKind::Apply { .. }
            | ExprKind::If { .. }
            | ExprKind::Assert(_)
            | ExprKind::Assume(_) => {}
        }
    }

    fn literal(&mut self, literal: &Literal) {
        self.word(discriminant(literal));
        match literal {
            Literal::Int(value) => self.word(value),
            Literal::Float(bits) => self.word(bits),
            Literal::Bool(value) => self.word(value),
            Literal::String(text) => self.word(text),
            Literal::Unit => {}
        }
    }

    fn local(&mut self, code: &Code, local: LocalId) {
        let (number, _) = self.locals.insert_full(local);
        self.word(number);
        self.ty(&code.locals[local].ty);
    }

    fn callee(&mut self, callee: &Callee) {
        self.word(discriminant(callee));
        match callee {
            Callee::Function { function, type_args } => {
                self.reference(Definition::Function(*function));
                self.types(type_args.iter());
            }
            Callee::Builtin(builtin) => self.word(builtin.name()),
            Callee::Compare | Callee::Hash | Callee::Show => {}
            Callee::Operation { operation, effect } => {
                self.word(operation);
                self.effect(effect);
            }
            Callee::UserOperation { effect, operation } => {
                self.word(operation);
                self.effect(effect);
            }
            Callee::AbilityOperation { ability, operation } => {
                self.word(operation);
                self.reference(Definition::Ability(*ability));
            }
        }
    }

    fn pattern(&mut self, code: &Code, id: PatId) {
        let pattern = &code.pats[id];
        self.word(discriminant(pattern));
        match pattern {
            Pat::Bind(local) => self.local(code, *local),
            Pat::Literal(literal) => self.literal(literal),
            Pat::Constructor { data, constructor, .. } => {
                self.data_type(*data);
                self.word(constructor);
            }
            Pat::Wildcard | Pat::Tuple(_) => {}
        }
        if let Pat::Tuple(fields) | Pat::Constructor { fields, .. } = pattern {
            self.word(fields.len());
            fields.iter().for_each(|&field| self.pattern(code, field));
        }
    }

    fn handler(&mut self, code: &Code, handler: &Handler) {
        self.effect(&handler.effect);
        self.word((handler.state.is_some(), handler.clauses.len()));
        if let Some(state) = &handler.state {
            self.local(code, state.local);
        }
        for clause in &handler.clauses {
            self.word((clause.operation, clause.update.is_some(), clause.params.len()));
            for (local, ty) in &clause.params {
                self.local(code, *local);
                self.ty(ty);
            }
        }
    }
}
