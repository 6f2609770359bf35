//! `--verbose`, `--profile` and `--dump-smt2`: where the solver's time goes, and on what.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use vera_ide::{
    Cancelled, FunctionTime, Obligation, ObligationCost, Snapshot, SolverQuery, Status, StepTime,
};
use vera_report::{FileFindings, Findings};

use super::args::VerifyArgs;
use crate::snippet::visible;

/// How many obligations, and how many steps of single functions, `--profile` lists.
const MAX_PROFILE_ROWS: usize = 10;
/// How much of a function's name goes into the name of a file.
const MAX_NAME_CHARS: usize = 100;

/// What those flags ask for, about one file. A list of them runs parallel to [`Findings::files`].
#[derive(Default)]
pub(super) struct Measurements {
    times: Vec<FunctionTime>,
    steps: Vec<StepTime>,
    costs: Vec<ObligationCost>,
    /// What it took to measure `costs`.
    costs_time: Duration,
    queries: Vec<SolverQuery>,
}

impl Measurements {
    /// Call it before the file is verified, since work that is remembered takes no time.
    pub(super) fn take(
        args: &VerifyArgs,
        snapshot: &Snapshot,
        path: &Path,
    ) -> Result<Measurements, Cancelled> {
        let mut measured = Measurements::default();
        let only = args.function.as_deref();
        if args.profile {
            measured.steps = snapshot.step_times(path, only)?;
            let start = Instant::now();
            measured.costs = snapshot.obligation_costs(path, only)?;
            measured.costs_time = start.elapsed();
        }
        if args.verbose {
            measured.times = snapshot.function_times(path, only)?;
            measured.add_steps_to_times();
        }
        if args.dump_smt2.is_some() {
            measured.queries = snapshot.solver_queries(path, only)?;
        }
        Ok(measured)
    }

    /// Timing the steps has done the work, so it is missing from the functions' own times.
    fn add_steps_to_times(&mut self) {
        let mut by_function: HashMap<&str, Duration> = HashMap::new();
        for step in &self.steps {
            if let Some(function) = &step.function {
                *by_function.entry(function).or_default() += step.time;
            }
        }
        for FunctionTime { function, time, .. } in &mut self.times {
            *time += by_function.remove(function.as_str()).unwrap_or_default();
        }
    }
}

/// The worst status among a function's obligations, from best to worst.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum WorstStatus {
    #[default]
    Proved,
    Unproved,
    Violated,
}

/// Writes the tables of `--verbose` and `--profile`.
pub(super) fn write_tables(
    out: &mut dyn Write,
    args: &VerifyArgs,
    findings: &Findings,
    measurements: &[Measurements],
) -> io::Result<()> {
    if args.verbose {
        write_function_times(out, findings, measurements)?;
    }
    if args.profile {
        writeln!(out, "Costliest obligations, each solved alone:")?;
        let mut costs = Vec::new();
        for (file, measured) in findings.files.iter().zip(measurements) {
            costs.extend(measured.costs.iter().map(|cost| (file, cost)));
        }
        costs.sort_by_key(|(_, cost)| std::cmp::Reverse(cost.time));
        for (file, cost) in costs.into_iter().take(MAX_PROFILE_ROWS) {
            writeln!(out, "  {}  {}", milliseconds(cost.time), title(file, &cost.obligation))?;
        }
        write_costliest_steps(out, findings, measurements)?;
        write_step_totals(out, measurements)?;
    }
    Ok(())
}

fn write_costliest_steps(
    out: &mut dyn Write,
    findings: &Findings,
    measurements: &[Measurements],
) -> io::Result<()> {
    writeln!(out, "Costliest steps:")?;
    let mut steps = Vec::new();
    for (file, measured) in findings.files.iter().zip(measurements) {
        steps.extend(measured.steps.iter().map(|step| (file, step)));
    }
    steps.sort_by_key(|(_, step)| std::cmp::Reverse(step.time));
    for (file, StepTime { step, function, time, .. }) in steps.into_iter().take(MAX_PROFILE_ROWS) {
        let path = visible(&file.names.argument);
        let function = function.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        writeln!(out, "  {}  {path}: {function}{step}", milliseconds(*time))?;
    }
    Ok(())
}

fn write_step_totals(out: &mut dyn Write, measurements: &[Measurements]) -> io::Result<()> {
    writeln!(out, "All the time, summed over threads:")?;
    let mut totals: Vec<(&str, Duration)> = Vec::new();
    for StepTime { step, time, .. } in measurements.iter().flat_map(|measured| &measured.steps) {
        match totals.iter_mut().find(|(known, _)| known == step) {
            Some((_, total)) => *total += *time,
            None => totals.push((step, *time)),
        }
    }
    let costs_time = measurements.iter().map(|measured| measured.costs_time).sum();
    totals.push(("solving each obligation again, for this profile", costs_time));
    totals.push(("in all", totals.iter().map(|(_, time)| *time).sum()));
    for (step, time) in totals {
        writeln!(out, "  {}  {step}", milliseconds(time))?;
    }
    Ok(())
}

fn write_function_times(
    out: &mut dyn Write,
    findings: &Findings,
    measurements: &[Measurements],
) -> io::Result<()> {
    let (mut proved, mut unproved, mut violated) = (0, 0, 0);
    let mut total = Duration::ZERO;
    for (file, measured) in findings.files.iter().zip(measurements) {
        let statuses = worst_statuses(file);
        let prefix = match findings.single() {
            Some(_) => String::new(),
            None => format!("{}: ", visible(&file.names.argument)),
        };
        for FunctionTime { function, time, .. } in &measured.times {
            let (label, count) = match statuses.get(function.as_str()).copied().unwrap_or_default()
            {
                WorstStatus::Proved => ("Tier 1", &mut proved),
                WorstStatus::Unproved => ("Tier 3", &mut unproved),
                WorstStatus::Violated => ("violated", &mut violated),
            };
            *count += 1;
            total += *time;
            writeln!(out, "  {}  {label:8}  {prefix}{function}", milliseconds(*time))?;
        }
    }
    writeln!(
        out,
        "  {}  in all: {proved} at Tier 1, {unproved} at Tier 3, {violated} violated",
        milliseconds(total)
    )
}

/// By the name of the function.
fn worst_statuses(file: &FileFindings) -> HashMap<&str, WorstStatus> {
    let mut statuses: HashMap<&str, WorstStatus> = HashMap::new();
    for obligation in file.report.verification.iter().flat_map(|found| &found.obligations) {
        let Some(function) = &obligation.function else { continue };
        let status = match obligation.status {
            Status::Verified => WorstStatus::Proved,
            Status::Violated => WorstStatus::Violated,
            _ => WorstStatus::Unproved,
        };
        let worst = statuses.entry(function).or_default();
        *worst = status.max(*worst);
    }
    statuses
}

/// Writes `N-FUNCTION-KIND.smt2` for each query, numbered through the whole run.
pub(super) fn dump_queries(
    folder: &Path,
    findings: &Findings,
    measurements: &[Measurements],
) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut number = 0;
    for (file, measured) in findings.files.iter().zip(measurements) {
        for SolverQuery { obligation, script, .. } in &measured.queries {
            number += 1;
            let function = obligation.function.as_deref().unwrap_or("type");
            let function: String = function.chars().take(MAX_NAME_CHARS).collect();
            let name = format!("{number:04}-{function}-{}.smt2", obligation.kind.as_str());
            fs::write(folder.join(name), format!("; {}\n{script}", title(file, obligation)))?;
        }
    }
    Ok(())
}

/// On one line, whatever the user's text holds.
fn title(file: &FileFindings, obligation: &Obligation) -> String {
    let Obligation { kind, status, description, location, .. } = obligation;
    let (path, line) = (file.names.file(location), location.start.line);
    visible(&format!("{path}:{line}: {} {}: {description}", status.as_str(), kind.as_str()))
        .to_string()
}

fn milliseconds(time: Duration) -> String {
    format!("{:8.1} ms", time.as_secs_f64() * 1000.0)
}
