//! Solver processes that die, hang or lose their parent. They are found from outside, whenever
//! they start and however many there are.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use serde_json::Value;

use super::{FATAL_SIGNALS, Running, before_start, wait_for};
use crate::{Project, Run};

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

/// Runs the command to its end, and all the while applies `fault` to each of its workers.
fn run_with(project: &Project, command: &mut Command, fault: impl Fn(Pid)) -> Run {
    let mut running = Running::start(command);
    let mut seen = Vec::new();
    wait_for(|| {
        let now = workers(&mut running);
        now.iter().copied().for_each(&fault);
        seen.extend(now);
        running.has_ended().then_some(())
    });
    wait_for(|| seen.iter().all(is_gone).then_some(()));
    running.finish(project)
}

fn kill_if_busy(worker: Pid) {
    if is_busy(&worker) {
        _ = kill(worker, Signal::SIGKILL);
    }
}

/// Verifies the endless claim under a fault, which must fail the run. Gives the report.
fn failed_report(project: &Project, fault: impl Fn(Pid)) -> Value {
    let run = run_with(project, &mut endless(project, "verify --json --stats"), fault);
    let report = run.json();
    assert_eq!((run.code, &report["ok"]), (Some(1), &Value::Bool(false)));
    assert_eq!(report["diagnostics"][0]["error_code"], "E571", "{report}");
    let mut obligations = report["obligations"].as_array().unwrap().iter();
    assert_eq!(obligations.find(|it| it["kind"] == "ensures").unwrap()["status"], "timeout");
    report
}

#[test]
fn workers_that_keep_dying_fail_the_run_and_are_not_remembered() {
    let project = Project::new();
    for _ in 0..2 {
        let report = failed_report(&project, kill_if_busy);
        assert!(report["diagnostics"][0]["description"].as_str().unwrap().contains("SIGKILL"));
        assert_ne!(report["stats"]["solver_queries"], 0);
    }
}

#[test]
fn workers_that_are_refused_memory_fail_the_run() {
    failed_report(&Project::new(), |worker| {
        // A worker that cannot even load Z3 reports a faulty installation instead.
        if !is_busy(&worker) {
            return;
        }
        let limit = libc::rlimit { rlim_cur: 1, rlim_max: 1 };
        // SAFETY: `limit` is valid, and the old one is not asked for.
        unsafe { libc::prlimit(worker.as_raw(), libc::RLIMIT_DATA, &limit, std::ptr::null_mut()) };
    });
}

#[test]
fn every_command_that_proves_fails_with_its_solver() {
    let project = Project::new();
    for (command, last) in [("test", None), ("why", Some("f"))] {
        let run = run_with(&project, endless(&project, command).args(last), kill_if_busy);
        let said = format!("{}{}", run.stdout, run.stderr);
        assert!(run.code == Some(1) && said.contains("the solver failed"), "{run}");
    }
}

#[test]
fn an_entailment_fails_if_no_worker_can_start() {
    let project = Project::new();
    let script = "(declare-sort L 0) (declare-heap (L L))
                  (assert (not sep.emp)) (assert (not (sep (not sep.emp) (not sep.emp))))
                  (check-sat)";
    project.write("split.smt2", script);
    project.write("wand.sl", "check x |-> a * (x |-> a -* y |-> b) |- y |-> b;");
    // Enough to read a file, and too few for the socket and the streams of a worker.
    let limit = libc::rlimit { rlim_cur: 5, rlim_max: 5 };
    // SAFETY: `limit` is valid.
    let restrict = move || unsafe { _ = libc::setrlimit(libc::RLIMIT_NOFILE, &limit) };
    for line in ["entail split.smt2", "entail wand.sl", "verify --cache off wand.sl"] {
        let run = project.finish(before_start(&mut project.command(line), restrict));
        assert!(run.code == Some(1) && run.stderr.contains("cannot start a solver"), "{run}");
        assert_eq!(project.run(line).code, Some(0), "{line}");
    }
}

/// Only the solver finds the two factors, and that takes it some work.
const FACTORS: &str = "\
public fn rate(@Int, @Int -> @Int)
  requires(@Int.1 > 100 && @Int.0 > 100 && @Int.1 < 1000 && @Int.0 < 1000)
  ensures(true)
  effects(pure)
{ 1000000 / (@Int.1 * @Int.0 - 311 * 587) }
";

/// Starts to verify [`FACTORS`], in a group of its own, and waits for its worker to be at work.
fn start_on_factors(project: &Project) -> (Running, Pid) {
    project.write("factors.vera", FACTORS);
    let mut command = project.command("verify --jobs 1 --cache off factors.vera");
    let mut running = Running::start(command.process_group(0));
    let worker = wait_for(|| workers(&mut running).into_iter().find(is_busy));
    (running, worker)
}

#[test]
fn neither_a_suspended_run_nor_one_lost_worker_changes_the_report() {
    let project = Project::new();
    let usual = start_on_factors(&project).0.finish(&project);
    assert!(usual.stderr.contains("E526"), "{usual}");

    for signal in [Signal::SIGKILL, Signal::SIGSTOP] {
        let (running, worker) = start_on_factors(&project);
        kill(worker, signal).unwrap();
        assert_eq!(running.finish(&project).parts(), usual.parts(), "{signal}");
    }

    let (mut running, _) = start_on_factors(&project);
    killpg(running.pid(), Signal::SIGSTOP).unwrap();
    // Longer than the default deadline.
    std::thread::sleep(Duration::from_secs(11));
    killpg(running.pid(), Signal::SIGCONT).unwrap();
    assert_eq!(running.finish(&project).parts(), usual.parts());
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
