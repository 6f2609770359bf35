//! The order in which the parts of a subject are run.

use std::sync::Arc;

use vera_hir::{FunctionId, Site};
use vera_smt::{Effort, Node, Op, Question};
use vera_types::core::{Body, Contract, ExprKind, Predicate, Statement};
use vera_types::{Signature, Ty, body, contract, invariant, predicate, signature};

use super::calls::{SymbolicCall, is_literal_true};
use super::facts::RuntimeCheck;
use super::{Encoder, FactOrigin, Frame, Purpose, SymbolicValue};
use crate::obligation::{
    CheckKind, CheckTarget, Fidelity, ListingOrder, RaisedCheck, Subject, SubjectKind,
};
use crate::terms::{FALSE, TRUE};

/// Non-linear premises are first tried on arguments up to this size.
const SMALL: i64 = 3;

impl<'db> Encoder<'db> {
    pub(super) fn subject(&mut self, subject: Subject) {
        let db = self.db;
        match subject.kind(db) {
            SubjectKind::Function(id, type_args) => {
                if let Purpose::Comparison { old, .. } = self.purpose {
                    return self.two_versions(old, *id);
                }
                // A function with an error has no core, and the checker has reported that.
                if let (Some(signature), Some(contract), Some(body)) =
                    (signature(db, *id), contract(db, *id), body(db, *id))
                {
                    self.function(*id, type_args, signature, contract, body);
                }
            }
            SubjectKind::Refinement(id) => self.lone_predicate(predicate(db, *id)),
            SubjectKind::Invariant(data) => {
                self.context.unchecked.push(*data);
                self.lone_predicate(invariant(db, *data));
            }
        }
    }

    fn lone_predicate(&mut self, predicate: &'db Option<Predicate>) {
        let Some(Predicate { code, value, condition }) = predicate else { return };
        let mut frame = Frame::new(code, &Arc::default(), &[], &[]);
        self.parameters(&mut frame, &[*value]);
        self.condition(&mut frame, *condition);
    }

    // f(x : S -> T):  x = fresh S;  assume requires(x);  r = body(x);  enter r : T;
    //                 assert ensures(x, r)
    fn function(
        &mut self,
        id: FunctionId,
        type_args: &Arc<[Ty]>,
        signature: &Signature,
        contract: &'db Contract,
        body: &'db Body,
    ) {
        self.begin_function(id, contract);
        if type_args.is_empty() && !signature.type_params.is_empty() {
            // A model may give a type parameter a meaning that no type has.
            self.path.fidelity = Fidelity::Modelled;
        }
        let mut outer = Frame::new(&contract.code, type_args, &[], &[]);
        for ty in signature.params.iter().chain([&signature.result]) {
            self.note_signature_data(&outer.ty(ty));
        }
        let args = self.parameters_of(id, &mut outer, &contract.params);
        if let Purpose::Totality { induction: Some(measure) } = self.purpose {
            let call =
                SymbolicCall { function: id, type_args: type_args.clone(), args: args.clone() };
            self.begin_induction(call, contract, outer.ty(&signature.result), measure);
        }
        self.requires(&mut outer, contract);
        let candidates = self.candidate_contracts(id);
        let frame_of = |it: &'db Contract| Frame::new(&it.code, type_args, &it.params, &args);
        candidates.iter().for_each(|&it| self.requires(&mut frame_of(it), it));
        self.note_non_linear_premises(&args);
        self.output.premises.site = premise_site(contract, body);
        self.path.cells = self.cells_of(&signature.effects.substitute(type_args));
        outer.entry = self.path.cells.clone();
        let seeks_inputs = self.purpose.seeks_inputs();
        for cell in outer.entry.iter().filter(|_| seeks_inputs) {
            // A trial gives every cell a value.
            self.assume_type(&cell.value);
            self.note_input(&cell.value);
        }
        if self.purpose == Purpose::Samples {
            return self.sample_goals();
        }

        self.listing_order = ListingOrder::Body;
        self.measure_entry(&mut outer, contract);
        let value =
            self.eval(&mut Frame::new(&body.code, type_args, &body.params, &args), body.root);
        if matches!(self.purpose, Purpose::Descent(_)) {
            return;
        }

        self.listing_order = ListingOrder::Result;
        let ty = outer.ty(&signature.result);
        let result = self.assert_result(value, &ty, body.code.exprs[body.root].site);
        self.listing_order = ListingOrder::EnsuresOperations;
        self.ensures(&mut outer, contract, result.clone());
        candidates.iter().for_each(|&it| self.ensures(&mut frame_of(it), it, result.clone()));

        if self.purpose == Purpose::Checks && self.facts.may_contradict {
            self.path.condition = TRUE;
            self.output.premises.all_facts_goal =
                self.goal(FALSE, Question::Valid, Effort::Minimal);
        }
    }

    fn requires(&mut self, frame: &mut Frame<'db>, contract: &Contract) {
        self.output.premises.core = !self.facts.is_inexact;
        for clause in &contract.requires {
            let holds = self.condition(frame, clause.condition);
            self.output.checks.push(RaisedCheck {
                kind: CheckKind::Requires,
                site: clause.site,
                trap_site: clause.site,
                missing_definitions: Vec::new(),
                limit: self.output.limit,
                target: CheckTarget::Code(contract.code.exprs[clause.condition].site),
                fidelity: holds.fidelity,
                clause_is_cause: true,
                goal: None,
                reached: TRUE,
                listing_order: ListingOrder::Requires,
            });
            self.assume_promise(holds.term, FactOrigin::Premise);
            self.note_premise_fidelity(holds.fidelity);
            self.output.premises.core &= holds.fidelity == Fidelity::Core;
        }
    }

    fn note_non_linear_premises(&mut self, args: &[SymbolicValue]) {
        let non_linear = self.terms.nodes.iter().any(|node| match node {
            Node::Apply(Op::Multiply, args) => args.iter().all(|&arg| !self.terms.is_literal(arg)),
            _ => false,
        });
        if non_linear && self.output.premises.core {
            let integers =
                args.iter().filter(|arg| matches!(arg.ty.unrefined(), Ty::Int | Ty::Nat));
            let bounds: Vec<_> =
                integers.map(|arg| self.terms.between(-SMALL, arg.term, SMALL)).collect();
            let small = self.terms.all(bounds);
            self.output.premises.non_linear = Some(self.terms.not(small));
        }
    }

    /// The result's type is checked and not assumed, so that each `ensures` stands on its own.
    pub(super) fn assert_result(
        &mut self,
        value: SymbolicValue,
        ty: &Ty,
        site: Site,
    ) -> SymbolicValue {
        let mut checks = self.narrowing(value.clone(), ty, site);
        if matches!(ty, Ty::Refined(_)) && checks.is_empty() {
            let target = CheckTarget::Narrowing(site, ty.clone());
            checks.push(RuntimeCheck {
                target,
                ..RuntimeCheck::at(site, CheckKind::RefineBind, TRUE, value.fidelity)
            });
        }
        checks.into_iter().for_each(|check| self.raise(check));
        self.retype(value, ty)
    }

    pub(super) fn ensures(
        &mut self,
        frame: &mut Frame<'db>,
        contract: &Contract,
        result: SymbolicValue,
    ) {
        let body = result.fidelity;
        frame.locals.insert(contract.result, result);
        frame.exit = self.path.cells.clone();
        for clause in &contract.ensures {
            let holds = self.condition(frame, clause.condition);
            self.assert_then_assume(RuntimeCheck {
                target: CheckTarget::Code(contract.code.exprs[clause.condition].site),
                ..RuntimeCheck::at(
                    clause.site,
                    CheckKind::Ensures,
                    holds.term,
                    holds.fidelity.limited_to(body),
                )
            });
            if let Some(check) = self.output.checks.last_mut() {
                check.clause_is_cause = body == Fidelity::Core && holds.fidelity != Fidelity::Core;
            }
        }
    }
}

/// The first top-level `assume`, else the first `requires` that says something, else any clause.
fn premise_site(contract: &Contract, body: &Body) -> Option<Site> {
    let statements = match &body.code.exprs[body.root].kind {
        ExprKind::Block { statements, .. } => &statements[..],
        _ => &[],
    };
    let assumption = statements.iter().find_map(|statement| match statement {
        Statement::Discard(id) if matches!(body.code.exprs[*id].kind, ExprKind::Assume(_)) => {
            Some(body.code.exprs[*id].site)
        }
        Statement::Discard(_) | Statement::Let { .. } => None,
    });
    let says_something =
        contract.requires.iter().find(|clause| !is_literal_true(&contract.code, clause.condition));
    let clause = says_something.or(contract.requires.first()).or(contract.ensures.first());
    assumption.or(clause.map(|clause| clause.site))
}
