//! The flags and variables that say how `run` and `serve` execute a program.

use clap::{Args, ValueEnum};
use vera_ide::{Options, RunOptions};
use vera_jit::Jit;

use crate::flags::{RootArg, SolverSettings};

const CHECKS_VARIABLE: &str = "VERA_CHECKS";
const JIT_VARIABLE: &str = "VERA_JIT";

#[derive(Args)]
pub(crate) struct ExecutionArgs {
    #[command(flatten)]
    root: RootArg,
    /// Which checks are made at run time [default: $VERA_CHECKS, else unproved]
    #[arg(long, value_enum)]
    checks: Option<Checks>,
    #[arg(skip)]
    jit: JitMode,
    #[arg(skip)]
    solver: SolverSettings,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Checks {
    Unproved,
    All,
}

/// What is compiled to machine code.
#[derive(Clone, Copy, Default, ValueEnum)]
enum JitMode {
    #[default]
    Hot,
    /// Everything, at its first call. This is for comparing the two tiers.
    Eager,
    Off,
}

impl ExecutionArgs {
    /// Fills in what no flag has set.
    pub(crate) fn read_environment(&mut self) -> Result<(), String> {
        if self.checks.is_none() {
            self.checks = variable(CHECKS_VARIABLE)?;
        }
        self.jit = variable(JIT_VARIABLE)?.unwrap_or_default();
        self.solver = SolverSettings::read(None, None, None)?;
        Ok(())
    }

    pub(crate) fn host_options(&self) -> Options {
        let mut options = self.solver.options_for_a_run();
        options.root = self.root.folder.clone();
        options
    }

    pub(crate) fn run_options(&self) -> RunOptions {
        let mut options = RunOptions::default();
        options.removes_proved_checks = self.checks != Some(Checks::All);
        options.native_tier = match self.jit {
            JitMode::Hot => Some(|| Box::new(Jit::default())),
            JitMode::Eager => Some(|| Box::new(Jit::with_threshold(0))),
            JitMode::Off => None,
        };
        options
    }
}

fn variable<T: ValueEnum>(name: &str) -> Result<Option<T>, String> {
    let Some(value) = std::env::var_os(name).filter(|value| !value.is_empty()) else {
        return Ok(None);
    };
    T::from_str(value.to_string_lossy().trim(), true).map(Some).map_err(|_| {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        let names = Vec::from_iter(values.map(|it| it.get_name().to_owned()));
        format!("{name}: `{}` is not one of {}", value.display(), names.join(", "))
    })
}
