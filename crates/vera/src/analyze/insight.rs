//! `--verbose`, `--profile` and `--dump-smt2`: where the solver's time goes, and on what.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use vera_ide::{
    Cancelled, FunctionTime, Obligation, ObligationCost, Snapshot, SolverQuery, Status,
};

use super::{FileFindings, Findings};
use crate::args::VerifyArgs;
use crate::snippet::visible;

/// How many obligations `--profile` lists.
const COSTLIEST: usize = 10;

#[derive(Default)]
pub(crate) struct Insight {
    times: Vec<FunctionTime>,
    costs: Vec<ObligationCost>,
    queries: Vec<SolverQuery>,
}

impl Insight {
    /// Comes before the report is made, since work that is done already takes no time.
    pub(super) fn gather(
        args: &VerifyArgs,
        snapshot: &Snapshot,
        path: &Path,
    ) -> Result<Insight, Cancelled> {
        let (mut insight, only) = (Insight::default(), args.function.as_deref());
        if args.verbose {
            insight.times = snapshot.function_times(path, only)?;
        }
        if args.profile {
            insight.costs = snapshot.obligation_costs(path, only)?;
        }
        if args.dump_smt2.is_some() {
            insight.queries = snapshot.solver_queries(path, only)?;
        }
        Ok(insight)
    }
}

pub(super) fn tables(
    out: &mut dyn Write,
    args: &VerifyArgs,
    findings: &Findings,
) -> io::Result<()> {
    if args.verbose {
        functions(out, findings)?;
    }
    if args.profile {
        writeln!(out, "Costliest obligations, each solved alone:")?;
        let costs = findings
            .files
            .iter()
            .flat_map(|file| file.insight.costs.iter().map(move |cost| (file, cost)));
        let mut costs: Vec<_> = costs.collect();
        costs.sort_by_key(|(_, cost)| std::cmp::Reverse(cost.time));
        for (file, cost) in costs.into_iter().take(COSTLIEST) {
            writeln!(out, "  {}  {}", milliseconds(cost.time), title(file, &cost.obligation))?;
        }
    }
    Ok(())
}

fn functions(out: &mut dyn Write, findings: &Findings) -> io::Result<()> {
    let (mut counts, mut total) = ([0; 3], Duration::ZERO);
    for file in &findings.files {
        let mut ranks: HashMap<Option<&str>, usize> = HashMap::new();
        for obligation in file.report.verification.iter().flat_map(|found| &found.obligations) {
            let rank = match obligation.status {
                Status::Verified => 0,
                Status::Violated => 2,
                _ => 1,
            };
            let worst = ranks.entry(obligation.function.as_deref()).or_default();
            *worst = rank.max(*worst);
        }
        for FunctionTime { function, time, .. } in &file.insight.times {
            let rank = ranks.get(&Some(function.as_str())).copied().unwrap_or(0);
            counts[rank] += 1;
            total += *time;
            let tier = ["Tier 1", "Tier 3", "violated"][rank];
            let prefix = findings
                .single()
                .map_or(format!("{}: ", visible(&file.names.argument)), |_| String::new());
            writeln!(out, "  {}  {tier:8}  {prefix}{function}", milliseconds(*time))?;
        }
    }
    let [proved, open, violated] = counts;
    writeln!(
        out,
        "  {}  in all: {proved} at Tier 1, {open} at Tier 3, {violated} violated",
        milliseconds(total)
    )
}

/// Writes `N-FUNCTION-KIND.smt2` for each query, numbered through the whole run.
pub(super) fn dump(folder: &Path, findings: &Findings) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let queries = findings
        .files
        .iter()
        .flat_map(|file| file.insight.queries.iter().map(move |query| (file, query)));
    for (number, (file, SolverQuery { obligation, script, .. })) in (1..).zip(queries) {
        let function: String =
            obligation.function.as_deref().unwrap_or("type").chars().take(100).collect();
        let name = format!("{number:04}-{function}-{}.smt2", obligation.kind.as_str());
        fs::write(folder.join(name), format!("; {}\n{script}", title(file, obligation)))?;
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
