//! Runs that test the checker: values must have their static types, and effects keep to their rows.
//!
//! These are for this workspace's tools, and outside the stability promise.

use std::path::Path;

use vera_db::{Cancelled, DbSnapshot, check};
use vera_diagnostics::trap::{Trap, trap};
use vera_diagnostics::{Diagnostic, Report};
use vera_eval::{
    EvalOptions, Evaluator, Generator, Invocation, Limits, SimulatedWorld, Stop, World,
};
use vera_hir::{Db, FunctionId};
use vera_types::Ty;

use super::{Run, execute_by};

/// The size of the arguments in each run of one function.
const SIZES: [u32; 4] = [1, 2, 4, 8];
const LIMITS: Limits = Limits { fuel: 2_000, ..Limits::TRIAL };

pub(crate) fn execute_audited(
    snapshot: &DbSnapshot,
    path: &Path,
    function: &str,
    world: &mut (dyn World + Send),
) -> Result<Run, Cancelled> {
    execute_by(snapshot, path, Some(function), &[], |db, call, options| {
        Evaluator::auditing(db).call(call, options, world)
    })
}

pub(crate) fn audit(snapshot: &DbSnapshot, path: &Path) -> Result<Vec<Trap>, Cancelled> {
    let mut traps = Vec::new();
    snapshot.report(path, |db, module| {
        if !check::diagnostics(db, module).iter().any(Diagnostic::is_error) {
            let mut evaluator = Evaluator::auditing(db);
            let functions = vera_types::declarations(db, module).functions.iter();
            traps.extend(functions.filter_map(|&it| audit_function(db, &mut evaluator, it)));
        }
        Report::checked(Vec::new())
    })?;
    Ok(traps)
}

fn audit_function(
    db: &dyn Db,
    evaluator: &mut Evaluator<'_>,
    function: FunctionId,
) -> Option<Trap> {
    let signature = vera_types::signature(db, function).as_ref()?;
    let type_args = vec![Ty::Int; signature.type_params.len()];
    let options = EvalOptions { limits: LIMITS, ..EvalOptions::default() };
    let mut generator = Generator::new(db, 0);
    SIZES.into_iter().find_map(|size| {
        let argument = |ty: &Ty| generator.value(&ty.substitute(&type_args), size);
        let args = signature.params.iter().map(argument).collect::<Option<_>>()?;
        let call = Invocation { type_args: type_args.clone(), ..Invocation::new(function, args) };
        let outcome = evaluator.call(&call, &options, &mut SimulatedWorld::new(0));
        let stop = outcome.result.err()?;
        let is_unsound = matches!(&stop, Stop::Unsupported(reason) if reason.is_unsound());
        if is_unsound { Some(trap(db, &call, &stop, &outcome.backtrace)) } else { None }
    })
}
