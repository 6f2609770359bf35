//! Workers die when they should, and cost no more than the goal in hand.
//!
//! Each test finds its own workers as the children of its thread.

use std::cell::{Cell, RefCell};
use std::io::{BufRead, BufReader};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use vera_smt::*;

use crate::builder::Builder;
use crate::{ONE, shapes, solve_on};

const ENDLESS: Budget = Budget::from_timeout_ms(u64::MAX);

fn children() -> Vec<i32> {
    let listed = fs::read_to_string("/proc/thread-self/children").unwrap();
    listed.split_whitespace().map(|it| it.parse().unwrap()).collect()
}

fn signal(process: i32, signal: Signal) {
    kill(Pid::from_raw(process), signal).unwrap();
}

/// The fields of a process's status that follow its name.
fn status(process: i32) -> Option<Vec<String>> {
    let status = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    Some(status.rsplit_once(')')?.1.split_whitespace().map(str::to_owned).collect())
}

fn stop(process: i32) {
    signal(process, Signal::SIGSTOP);
    // One thread takes the signal, and until it is scheduled the others can still answer.
    while status(process).unwrap()[0] != "T" {
        thread::yield_now();
    }
}

fn wait_for_death(process: i32) {
    for _ in 0..6000 {
        // A process is over when its last thread is.
        if status(process).is_none_or(|fields| fields[0] == "Z" && fields[17] == "1") {
            return;
        }
        thread::sleep(Duration::from_millis(10));
    }
    signal(process, Signal::SIGKILL);
    panic!("worker {process} lives on");
}

/// The worker of this thread, once it has spent long enough to be deep in a hard goal.
fn busy_worker() -> Option<i32> {
    let ticks = |process| status(process).map_or(0, |fields| fields[11].parse().unwrap());
    children().into_iter().find(|&process| ticks(process) >= 15)
}

/// A goal that never ends, between two that need a fresh context too.
fn sandwich() -> Problem {
    let b = Builder::default();
    let x = b.constant(Sort::Int);
    let easy = b.less(b.int(-1), b.op(Op::Multiply, &[x, x]));
    [easy, shapes::cubes(&b), easy].into_iter().for_each(|claim| b.goal(claim));
    b.problem()
}

/// Solves the sandwich, and sends a signal to each of the first `count` workers that get deep into
/// its middle goal. Gives the abort of that goal, and how many workers were started.
fn solve_signalled(sent: Signal, count: usize, budget: Budget) -> (Abort, u64) {
    let prover = Prover::new(ONE);
    let signalled = RefCell::new(Vec::new());
    let answer = prover.solve(&sandwich(), budget, &|| {
        let mut signalled = signalled.borrow_mut();
        let Some(worker) = busy_worker().filter(|it| !signalled.contains(it)) else { return false };
        if signalled.len() == count {
            return true;
        }
        signal(worker, sent);
        signalled.push(worker);
        false
    });
    match &answer.outcomes[..] {
        [Outcome::Proved, Outcome::Aborted(abort), Outcome::Proved] => {
            (abort.clone(), prover.stats().workers_started)
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_goal_fails_alone_once_three_workers_have_died_on_it() {
    let (abort, started) = solve_signalled(Signal::SIGKILL, usize::MAX, ENDLESS);
    assert!(matches!(&abort, Abort::Failed(reason) if reason.contains("SIGKILL")), "{abort:?}");
    assert_eq!(started, 3);
}

#[test]
fn a_goal_whose_worker_dies_twice_is_still_worked_on() {
    // The third worker is seen at work on the goal, and only then is the run cancelled.
    assert_eq!(solve_signalled(Signal::SIGKILL, 2, ENDLESS), (Abort::Cancelled, 3));
}

#[test]
fn a_goal_whose_workers_all_hang_fails() {
    let (abort, _) = solve_signalled(Signal::SIGSTOP, usize::MAX, ENDLESS);
    assert!(matches!(&abort, Abort::Failed(reason) if reason.contains("no work")), "{abort:?}");
}

#[test]
fn a_deadline_costs_one_goal_and_is_not_retried() {
    let b = Builder::default();
    let x = b.constant(Sort::Int);
    let easy = b.less(b.int(-1), b.op(Op::Multiply, &[x, x]));
    [shapes::cubes(&b), easy].into_iter().for_each(|claim| b.goal(claim));
    // With a resource limit, the worker could reach it while this thread waits for a processor.
    let prover = Prover::with_backend(Z3Backend::new(ONE).without_resource_limit());
    let stopwatch = Stopwatch::start();
    let budget = Budget::from_timeout_ms(1000);
    let answer = prover.solve(&b.problem(), budget, &|| false);
    assert_eq!(answer.outcomes, [Outcome::Aborted(Abort::Deadline), Outcome::Proved]);
    assert_eq!((prover.stats().problems, prover.stats().fresh_goals), (1, 2));
    assert_eq!(prover.stats().workers_started, 2);
    assert!(stopwatch.elapsed() >= budget.deadline());
}

#[test]
fn the_time_for_which_a_worker_is_stopped_does_not_count() {
    let prover = Prover::new(ONE);
    solve_on(&prover, &shapes::small_function(1));
    let worker = children()[0];
    stop(worker);
    let budget = Budget::from_timeout_ms(1000);
    let start = Instant::now();
    let answer = prover.solve(&shapes::small_function(2), budget, &|| {
        if start.elapsed() > 2 * budget.deadline() {
            signal(worker, Signal::SIGCONT);
        }
        false
    });
    assert_eq!(answer.outcomes, vec![Outcome::Proved; 5]);
    assert_eq!(children(), [worker]);
}

/// Z3 would answer `unknown`, as if it had spent its budget.
#[test]
fn z3_does_not_catch_an_interrupt() {
    let caught = Cell::new(None);
    Prover::new(ONE).solve(&sandwich(), ENDLESS, &|| {
        if let Some(worker) = busy_worker() {
            let status = fs::read_to_string(format!("/proc/{worker}/status")).unwrap();
            let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
            caught.set(u64::from_str_radix(mask.trim(), 16).ok());
        }
        caught.get().is_some()
    });
    assert_eq!(caught.get().unwrap() & (1 << (Signal::SIGINT as i32 - 1)), 0);
}

#[test]
fn a_worker_that_hangs_is_replaced_and_its_batch_goes_on() {
    let prover = Prover::new(ONE);
    solve_on(&prover, &shapes::small_function(1));
    let hung = children()[0];
    stop(hung);
    let answer = prover.solve(&shapes::small_function(2), Budget::from_timeout_ms(2000), &|| false);
    assert_eq!(answer.outcomes, vec![Outcome::Proved; 5]);
    assert_eq!(status(hung), None);
}

#[test]
fn a_worker_that_died_while_idle_costs_nothing() {
    let prover = Prover::new(ONE);
    prover.prewarm();
    let idle = children()[0];
    signal(idle, Signal::SIGKILL);
    wait_for_death(idle);
    assert_eq!(solve_on(&prover, &shapes::chain(1, true)), [Outcome::Proved]);
}

#[test]
fn cancelling_kills_the_worker_and_keeps_what_was_proved() {
    let prover = Prover::new(ONE);
    let cancelled = Cell::new(false);
    let answer = prover.solve(&sandwich(), ENDLESS, &|| {
        cancelled.set(cancelled.get() || busy_worker().is_some());
        cancelled.get()
    });
    let aborted = Outcome::Aborted(Abort::Cancelled);
    assert_eq!(answer.outcomes, [Outcome::Proved, aborted.clone(), aborted]);
    assert_eq!(children(), []);
    assert_eq!(prover.solve(&sandwich(), ENDLESS, &|| true), answer);
}

#[test]
fn unwinding_out_of_the_poll_frees_the_worker_s_place() {
    let prover = Prover::new(ONE);
    let unwind = || busy_worker().is_some() && resume_unwind(Box::new(()));
    assert!(
        catch_unwind(AssertUnwindSafe(|| prover.solve(&sandwich(), ENDLESS, &unwind))).is_err()
    );
    assert_eq!(children(), []);
    assert_eq!(solve_on(&prover, &shapes::chain(1, true)), [Outcome::Proved]);
}

#[test]
fn passing_the_memory_cap_is_an_abort() {
    let b = Builder::default();
    b.goal(shapes::matching_loop(&b));
    let prover = Prover::with_backend(Z3Backend::with_memory_cap(ONE, 80 << 20));
    assert_eq!(
        prover.solve(&b.problem(), ENDLESS, &|| false).outcomes,
        [Outcome::Aborted(Abort::MemoryCap)]
    );
    assert_eq!(solve_on(&prover, &shapes::chain(1, true)), [Outcome::Proved]);
}

#[test]
fn an_error_in_z3_is_an_abort() {
    // The back end trusts its caller, so Z3 meets this ill-sorted fact itself.
    let b = Builder::default();
    let p = b.constant(Sort::Bool);
    b.goal(b.equal(p, p));
    b.fact(b.int(1));
    b.goal(p);
    let outcomes = Z3Backend::new(ONE).decide(&b.problem(), &[0, 1], ENDLESS, &|| false);
    let [Outcome::Proved, Outcome::Aborted(Abort::Failed(reason))] = &outcomes[..] else {
        panic!("{outcomes:?}");
    };
    assert!(reason.starts_with("Z3 reported an error"), "{reason}");
}

#[test]
fn workers_outlive_the_thread_that_started_them_but_not_their_prover() {
    let prover = Prover::new(ONE.saturating_add(1));
    let start = || {
        prover.prewarm();
        prover.prewarm();
        children()
    };
    let workers = thread::scope(|scope| scope.spawn(start).join().unwrap());
    assert_eq!(solve_on(&prover, &shapes::chain(1, true)), [Outcome::Proved]);
    assert_eq!((workers.len(), prover.stats().workers_started), (2, 2));
    drop(prover);
    assert!(workers.into_iter().all(|worker| status(worker).is_none()));
}

#[test]
fn no_worker_outlives_a_killed_parent() {
    const PLAY_PARENT: &str = "VERA_TEST_PLAY_PARENT";
    if env::var_os(PLAY_PARENT).is_some() {
        // Workers must start under such a limit, too.
        setrlimit(Resource::RLIMIT_AS, 4 << 30, 4 << 30).unwrap();
        let prover = Prover::new(ONE.saturating_add(1));
        prover.prewarm();
        prover.solve(&sandwich(), ENDLESS, &|| {
            if busy_worker().is_some() {
                children().iter().for_each(|worker| println!("\nworker {worker}"));
                signal(std::process::id() as i32, Signal::SIGKILL);
            }
            false
        });
        return;
    }

    let mut parent = Command::new(env::current_exe().unwrap())
        .args(["--exact", "processes::no_worker_outlives_a_killed_parent", "--nocapture"])
        .env(PLAY_PARENT, "1")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(parent.stdout.take().unwrap()).lines().map(Result::unwrap);
    let workers: Vec<i32> =
        lines.filter_map(|it| it.strip_prefix("worker ")?.parse().ok()).collect();
    parent.wait().unwrap();
    assert_eq!(workers.len(), 2, "one busy and one idle");
    workers.into_iter().for_each(wait_for_death);
}
