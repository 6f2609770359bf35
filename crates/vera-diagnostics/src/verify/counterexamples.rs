//! Words a counterexample, and what came of running it.

use vera_hir::Site;
use vera_types::core::{ExprKind, Local};
use vera_verify::{CheckVerdict, Db, PathEvent, PathStep, Replay};

use crate::bindings;
use crate::diagnostic::{Counterexample, Diagnostic, Related, Rerun};
use crate::location::locate;
use crate::text::{one_line, shortened};

/// Code in a step of a path is cut after this many characters.
const MAX_STEP_CHARS: usize = 60;
/// How many of the slots in one step are described.
const MAX_DESCRIBED_SLOTS: usize = 4;

pub(super) fn attach(
    db: &dyn Db,
    mut diagnostic: Diagnostic,
    verdict: &CheckVerdict,
    found: &vera_verify::Counterexample,
) -> Diagnostic {
    let function = verdict.subject().function(db);
    let mut counterexample = Counterexample {
        inputs: found.inputs.clone(),
        origins: function.map(|it| bindings::parameter_origins(db, it)).unwrap_or_default(),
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
        PathEvent::Branch(taken) => format!("`{code}` is {taken}{}", legend(db, step.site)),
        PathEvent::Arm(position) => format!("arm {} matches", position + 1),
        PathEvent::Bound(value) => {
            let label = bindings::label_at(db, step.site).map(|label| format!(" ({label})"));
            let (slot, label) = (code.trim_start_matches('@'), label.unwrap_or_default());
            format!("@{slot}{label} is bound to {value}")
        }
        PathEvent::Called(value) => format!("`{code}` gives {value}{}", legend(db, step.site)),
        PathEvent::Result(value) => format!("the result is {value}"),
    };
    Some(Related { message, location })
}

/// Says what the slots of the expression at `site` are. The only binding of its type needs no word,
/// unless it has a label.
fn legend(db: &dyn Db, site: Site) -> String {
    let Some((code, root)) = vera_types::expr_at(db, site) else { return String::new() };
    let free = code.free_locals(root);
    let mut slots = Vec::new();
    for id in code.descendants(root) {
        let ExprKind::Local(local) = code.exprs[id].kind else { continue };
        let Local { slot, site: binding, .. } = &code.locals[local];
        if !free.contains(&local) || slots.len() == MAX_DESCRIBED_SLOTS {
            continue;
        }
        let is_one_of_several = code.locals.values().filter(|it| it.slot == *slot).nth(1).is_some();
        if (is_one_of_several || bindings::label_at(db, *binding).is_some())
            && slots.iter().all(|(known, _)| known != binding)
        {
            slots.extend(locate(db, code.exprs[id].site).map(|at| (*binding, at)));
        }
    }
    slots.sort_by_key(|(_, at)| at.range.start);
    let described = slots.iter().filter_map(|(binding, at)| {
        Some(format!("; {} is {}", one_line(at.text()), bindings::describe(db, *binding)?))
    });
    described.collect()
}
