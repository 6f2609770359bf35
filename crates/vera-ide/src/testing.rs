//! `vera test`: verifies a program, and hands its functions to the contract tester.

use std::path::Path;

use vera_db::driver::{VerifiedProgram, verify_program};
use vera_db::{Cancelled, Database, DbSnapshot, check, parallel_map};
use vera_diagnostics::{Diagnostic, Report};
use vera_hir::Module;
use vera_tester::{TestOptions, TestReport, Testing};

pub(crate) fn test(
    snapshot: &DbSnapshot,
    path: &Path,
    options: &TestOptions,
) -> Result<Testing, Cancelled> {
    let mut done = None;
    let report = snapshot.report(path, |db, module| {
        let report = Report::checked(check::diagnostics(db, module));
        if !report.is_ok() {
            return report;
        }
        let tested = test_checked(db, module, options);
        // To test nothing is no success, and a misspelt name would be just that.
        if let Some(name) = &options.function
            && tested.is_ok()
            && tested.functions.is_empty()
        {
            let sought = if options.all { "function" } else { "public function" };
            let error = Diagnostic::plain(format!("no {sought} is named `{name}`"));
            return Report::checked(vec![error]);
        }
        done = Some(tested);
        report
    })?;
    Ok(done.map_or(Testing::Refused(report), Testing::Done))
}

fn test_checked(db: &Database, module: Module, options: &TestOptions) -> TestReport {
    let VerifiedProgram { verification, mut diagnostics, import_errors } =
        verify_program(db, module);
    let obligations = &verification.obligations;
    diagnostics.retain(Diagnostic::is_error);

    let chosen = vera_tester::chosen_functions(db, module, options);
    let tested = parallel_map(db, &chosen, |db, &function| {
        vera_tester::test_function(db, module, function, obligations, options)
    });
    let mut functions = Vec::new();
    for result in tested {
        match result {
            Ok((function, found)) => {
                functions.push(function);
                diagnostics.extend(found);
            }
            Err(panic) => diagnostics.push(panic.diagnostic()),
        }
    }
    vera_tester::report(functions, diagnostics, obligations, import_errors)
}
