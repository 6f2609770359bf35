//! Asks the solver for inputs that meet a function's premises, where chance would find none.

use vera_eval::Value;
use vera_hir::FunctionId;
use vera_types::Ty;

use crate::encode::Purpose;
use crate::replay::values::value_of;
use crate::solve::{OutcomeReader, Task, obligations};
use crate::{Db, SolverFailure, Subject, SubjectKind, models};

/// Each sample is the arguments, and then the cells of the effect row. The solver sees only part
/// of some premises, so a run may still reject one, and two may be the same.
pub fn samples(
    db: &dyn Db,
    function: FunctionId,
    type_args: &[Ty],
) -> Result<Vec<Vec<Value>>, SolverFailure> {
    let subject = Subject::new(db, SubjectKind::Function(function, type_args.into()));
    let task = Task::of(db, subject, Purpose::Samples);
    let encoding = obligations(db, task);
    let observed = &encoding.inputs;
    let values = |model: models::ModelInputs| {
        model.inputs.iter().zip(observed).map(|(input, it)| value_of(db, input, &it.ty)).collect()
    };
    let outcomes = OutcomeReader::new(db);
    let model = |&goal: &usize| models::inputs_in(db, encoding, outcomes.outcome(task, Some(goal)));
    let found: Vec<_> = encoding.attempts.iter().filter_map(model).collect();
    match outcomes.failure() {
        Some(failure) => Err(failure),
        None => Ok(found.into_iter().filter_map(values).collect()),
    }
}
