//! Words a counterexample, and what came of running it.

use vera_verify::{Db, PathEvent, PathStep, Replay};

use crate::diagnostic::{Counterexample, Diagnostic, Related, Rerun};
use crate::location::locate;
use crate::text::{one_line, shortened};

/// Code in a step of a path is cut after this many characters.
const MAX_STEP_CHARS: usize = 60;

pub(super) fn attach(
    db: &dyn Db,
    mut diagnostic: Diagnostic,
    found: &vera_verify::Counterexample,
) -> Diagnostic {
    let mut counterexample = Counterexample {
        inputs: found.inputs.clone(),
        confirmed: false,
        path: Vec::new(),
        rerun: None,
    };
    match &found.run {
        Replay::Failed { path, rerun } => {
            counterexample.confirmed = true;
            counterexample.path = path.iter().filter_map(|taken| step(db, taken)).collect();
            counterexample.rerun = rerun.as_ref().map(|(function, arguments)| Rerun {
                function: function.name(db).to_string(),
                arguments: arguments.clone(),
                root: vera_hir::undeclared_root(db, function.module(db)),
            });
        }
        Replay::Passed { weak_callee: Some(callee) } => {
            let name = callee.name(db);
            diagnostic.description += &format!(
                " Running it on these inputs passes: the contract of '{name}' is too \
                 weak, since it allows a result that '{name}' does not give."
            );
            diagnostic = diagnostic
                .with_fix(format!("Say more about the result in the `ensures` of '{name}'."));
            if let Some(at) = locate(db, callee.site()) {
                diagnostic = diagnostic.with_related("The callee", at);
            }
        }
        Replay::Passed { weak_callee: None } => {
            diagnostic.description += " Running it on these inputs passes."
        }
        Replay::Inconclusive => {}
    }
    diagnostic.with_counterexample(counterexample)
}

fn step(db: &dyn Db, step: &PathStep) -> Option<Related> {
    let location = locate(db, step.site)?;
    let code = shortened(one_line(location.text()), MAX_STEP_CHARS);
    let message = match &step.event {
        PathEvent::Branch(taken) => format!("`{code}` is {taken}"),
        PathEvent::Arm(position) => format!("arm {} matches", position + 1),
        PathEvent::Bound(value) => format!("@{} is bound to {value}", code.trim_start_matches('@')),
        PathEvent::Called(value) => format!("`{code}` gives {value}"),
        PathEvent::Result(value) => format!("the result is {value}"),
    };
    Some(Related { message, location })
}
