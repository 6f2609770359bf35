//! Solver processes that die, hang or lose their parent. They are found from outside, whenever
//! they start and however many there are.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use serde_json::{Deserializer, Value};

use super::{FATAL_SIGNALS, Running, wait_for};
use crate::{Project, REFUTED};

/// The solver can settle it neither way, so on a large budget only a fault ends the run.
const ENDLESS: &str = "\
public fn f(@Int, @Int, @Int -> @Bool)
  requires(@Int.0 > 0 && @Int.1 > 0 && @Int.2 > 0)
  ensures(@Bool.result)
  effects(pure)
{ @Int.0 * @Int.0 * @Int.0 + @Int.1 * @Int.1 * @Int.1 != @Int.2 * @Int.2 * @Int.2 }
";

fn endless(project: &Project, line: &str) -> Command {
    project.write("endless.vera", ENDLESS);
    let mut command = project.command(&format!("{line} endless.vera"));
    command.env("VERA_Z3_TIMEOUT_MS", "100000000");
    command
}

fn workers(parent: &mut Running) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{}/task", parent.pid())).into_iter().flatten();
    let lists = threads.flatten().flat_map(|it| fs::read_to_string(it.path().join("children")));
    let lists = Vec::from_iter(lists).join(" ");
    lists.split_whitespace().map(|it| Pid::from_raw(it.parse().unwrap())).collect()
}

/// The fields that follow a process's name, from its state on.
fn status(process: Pid) -> Option<Vec<String>> {
    let status = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    Some(status.rsplit_once(')')?.1.split_whitespace().map(str::to_owned).collect())
}

/// Whether it has used more processor time than starting takes.
fn is_busy(worker: &Pid) -> bool {
    status(*worker).is_some_and(|fields| fields[11].parse::<u64>().unwrap() >= 15)
}

fn is_gone(process: &Pid) -> bool {
    status(*process).is_none_or(|fields| fields[0] == "Z")
}

/// Verifies the endless claim, and applies `fault` to every worker that gets busy.
fn verify_with(project: &Project, flags: &str, fault: impl Fn(Pid)) -> Value {
    let mut running =
        Running::start(&mut endless(project, &format!("verify --json --stats {flags}")));
    let mut seen = Vec::new();
    wait_for(|| {
        let now = workers(&mut running);
        now.iter().copied().filter(is_busy).for_each(&fault);
        seen.extend(now);
        running.has_ended().then_some(())
    });
    wait_for(|| seen.iter().all(is_gone).then_some(()));
    let report = running.finish(project).json();
    let ensures =
        report["obligations"].as_array().unwrap().iter().find(|it| it["kind"] == "ensures");
    assert_eq!(ensures.unwrap()["status"], "timeout");
    report
}

fn failure(report: &Value) -> &Value {
    let mut warnings = report["warnings"].as_array().unwrap().iter();
    let warning = warnings.find(|it| it["error_code"] == "E524").unwrap();
    assert!(warning["description"].as_str().unwrap().starts_with("The solver failed"), "{warning}");
    warning
}

#[test]
fn a_killed_worker_proves_nothing_and_is_not_remembered() {
    let project = Project::new();
    for (flags, is_ok) in [("", true), ("--strict", false)] {
        let report = verify_with(&project, flags, |worker| _ = kill(worker, Signal::SIGKILL));
        assert!(failure(&report)["description"].as_str().unwrap().contains("SIGKILL"), "{report}");
        assert_eq!(report["ok"], is_ok);
        assert_ne!(report["stats"]["solver_queries"], 0);
    }
}

#[test]
fn a_worker_that_is_refused_memory_proves_nothing() {
    let report = verify_with(&Project::new(), "", |worker| {
        let limit = libc::rlimit { rlim_cur: 1, rlim_max: 1 };
        // SAFETY: `limit` is valid, and the old one is not asked for.
        unsafe { libc::prlimit(worker.as_raw(), libc::RLIMIT_DATA, &limit, std::ptr::null_mut()) };
    });
    assert!(failure(&report)["rationale"].as_str().unwrap().contains("memory"), "{report}");
}

#[test]
fn a_worker_that_hangs_is_killed_and_a_later_round_finds_the_truth() {
    let project = Project::new();
    let line = "verify --watch --json --quiet --jobs 1 --timeout-ms 3000 refuted.vera";
    let mut running = Running::start(&mut project.command(line));
    let stdout = BufReader::new(running.child().stdout.take().unwrap());
    let mut reports = Deserializer::from_reader(stdout).into_iter::<Value>().map(Result::unwrap);
    let mut edits = 100..;
    let mut edit = || {
        project.write("staging", REFUTED.replace('7', &edits.next().unwrap().to_string()));
        fs::rename(project.path("staging"), project.path("refuted.vera")).unwrap();
    };
    let mut next_status = || reports.next().unwrap()["obligations"][1]["status"].clone();

    // On a loaded machine a round may time out unaided.
    while next_status() != "violated" || workers(&mut running).is_empty() {
        edit();
    }
    let hung = workers(&mut running);
    while !hung.iter().any(is_gone) {
        hung.iter().for_each(|&worker| _ = kill(worker, Signal::SIGSTOP));
        edit();
        assert_ne!(next_status(), "verified");
    }
    hung.iter().filter(|it| !is_gone(it)).for_each(|&worker| _ = kill(worker, Signal::SIGCONT));
    edit();
    while next_status() != "violated" {
        edit();
    }
}

#[test]
fn no_worker_outlives_a_signal_to_its_parent_even_if_it_is_stopped() {
    let project = Project::new();
    for (signal, line) in FATAL_SIGNALS.into_iter().zip(["verify", "verify --watch", "test"]) {
        for is_stopped in [false, true] {
            // In this process's group, where the system itself wakes no stopped orphan.
            let mut running = Running::start(&mut endless(&project, line));
            let busy = wait_for(|| workers(&mut running).into_iter().find(is_busy));
            let all = workers(&mut running);
            if is_stopped {
                wait_for(|| {
                    _ = kill(busy, Signal::SIGSTOP);
                    status(busy).is_none_or(|fields| fields[0] == "T").then_some(())
                });
            }
            running.end_by(signal);
            wait_for(|| all.iter().all(is_gone).then_some(()));
        }
    }
}

#[test]
fn ctrl_c_ends_the_whole_group_without_a_verdict() {
    let project = Project::new();
    let mut running = Running::start(endless(&project, "verify").process_group(0));
    wait_for(|| workers(&mut running).into_iter().find(is_busy));
    let all = workers(&mut running);
    killpg(running.pid(), Signal::SIGINT).unwrap();
    assert_eq!(running.finish(&project).parts(), (None, "", ""));
    wait_for(|| all.iter().all(is_gone).then_some(()));
}

#[test]
fn an_idle_watch_leaves_no_worker_behind() {
    let project = Project::new();
    for signal in FATAL_SIGNALS {
        let mut running =
            Running::start(&mut project.command("verify --watch --cache off proved.vera"));
        let mut stderr = BufReader::new(running.child().stderr.take().unwrap()).lines();
        assert!(stderr.any(|line| line.unwrap().contains("Ctrl-C stops")));
        let idle = workers(&mut running);
        assert!(!idle.is_empty());
        running.end_by(signal);
        wait_for(|| idle.iter().all(is_gone).then_some(()));
    }
}
