//! Times one command, from the start of its process to the end, and checks its JSON report.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::{Error, Tool, medians};

/// A command, with the file or folder that it takes.
#[derive(Clone, Copy)]
pub(super) enum Job {
    Check(&'static str),
    Verify(&'static str),
    /// Not for the reference, which takes no folder and would need many minutes for a huge file.
    VerifyAlone(&'static str),
    /// After a run that fills the cache. The reference has none.
    VerifyCached(&'static str),
    /// Runs `count` for this many turns.
    Run(&'static str, usize),
}

impl Job {
    /// What the reference needs in order to do the same work, or `None` if it is not asked.
    pub(super) fn reference_flags(self) -> Option<&'static [&'static str]> {
        match self {
            Job::Check(_) | Job::Run(..) => Some(&[]),
            // Otherwise it would also compile the program.
            Job::Verify(_) => Some(&["--no-reconcile"]),
            Job::VerifyAlone(_) | Job::VerifyCached(_) => None,
        }
    }

    pub(super) fn time(
        self,
        tool: &Tool<'_>,
        flags: &[&str],
        runs: NonZeroUsize,
    ) -> Result<Duration, Error> {
        let arguments = self.arguments();
        let mut command = tool.command();
        command.args(arguments.split(' ')).args(flags);
        if let Job::VerifyCached(_) = self {
            command.output()?;
        }
        let [median] = medians(runs, || {
            let start = Instant::now();
            let output = command.output()?;
            let elapsed = start.elapsed();
            let report = serde_json::from_slice(&output.stdout).unwrap_or(Value::Null);
            if output.status.success() && self.is_done_by(&report) {
                return Ok([elapsed]);
            }
            let printed = [output.stderr, output.stdout].concat();
            Err(tool.wrong_answer(&arguments, &String::from_utf8_lossy(&printed)))
        })?;
        Ok(median)
    }

    fn arguments(self) -> String {
        match self {
            Job::Check(path) => format!("check --json {path}"),
            Job::Verify(path) | Job::VerifyAlone(path) => format!("verify --json {path}"),
            Job::VerifyCached(path) => format!("verify --json --stats --cache use {path}"),
            Job::Run(path, turns) => format!("run --json {path} --fn count -- {turns}"),
        }
    }

    fn is_done_by(self, report: &Value) -> bool {
        let is_complete = match self {
            Job::Check(_) => true,
            Job::Verify(_) | Job::VerifyAlone(_) => proves_everything(report),
            Job::VerifyCached(_) => {
                proves_everything(report) && report["stats"]["solver_queries"] == 0
            }
            Job::Run(_, turns) => report["value"] == turns * (turns + 1) / 2,
        };
        report["ok"] == true && is_complete
    }
}

/// The report on a folder holds one report for each file.
fn proves_everything(report: &Value) -> bool {
    if let Some(files) = report["files"].as_array() {
        return !files.is_empty() && files.iter().all(proves_everything);
    }
    let counts = &report["verification"];
    counts["tier1_verified"].as_u64() > Some(0) && counts["tier3_runtime"] == 0
}
