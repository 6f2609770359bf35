//! What an editor or an agent relies on: proofs that outlive an edit, and edits tried in advance.

mod assumptions;
mod edits;
mod gate;
mod slow_proofs;

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use vera_ide::{Change, FileEdit, Host, Options, Speculation};
use vera_smt::{Abort, Backend, Budget, Node, Outcome, Problem, Prover, Z3Backend};

const MAIN: &str = "/nowhere/main.vera";
const LIB: &str = "/nowhere/lib.vera";

/// [`Staged`] treats a problem by which of these numbers it holds.
const SLOW: i128 = 7001;
const LATE: i128 = 7002;
const CRASH: i128 = 7003;

struct Stage {
    released: AtomicBool,
    problems: AtomicUsize,
    slow_starts: AtomicUsize,
    killed: mpsc::Sender<()>,
}

struct Staged(Arc<Stage>, Z3Backend);

impl Backend for Staged {
    fn decide(
        &self,
        problem: &Problem,
        goals: &[usize],
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> Vec<Outcome> {
        let Self(stage, z3) = self;
        let holds = |number| problem.nodes.contains(&Node::Int(number));
        stage.problems.fetch_add(1, SeqCst);
        assert!(!holds(CRASH), "a staged crash");
        if holds(LATE) {
            return vec![Outcome::Aborted(Abort::Deadline); goals.len()];
        }
        if holds(SLOW) && !stage.released.load(SeqCst) {
            stage.slow_starts.fetch_add(1, SeqCst);
            while !stage.released.load(SeqCst) {
                if cancelled() {
                    _ = stage.killed.send(());
                    return vec![Outcome::Aborted(Abort::Cancelled); goals.len()];
                }
                std::thread::sleep(Duration::from_millis(1));
            }
        }
        z3.decide(problem, goals, budget, cancelled)
    }
}

struct Editor {
    host: Host,
    stage: Arc<Stage>,
    killed: mpsc::Receiver<()>,
}

impl Editor {
    fn new(files: &[(&str, &str)]) -> Self {
        let (sender, killed) = mpsc::channel();
        let (released, problems, slow_starts) = Default::default();
        let stage = Arc::new(Stage { released, problems, slow_starts, killed: sender });
        let mut options = Options::default();
        options.jobs = NonZeroUsize::MIN;
        let backend = Staged(Arc::clone(&stage), Z3Backend::new(options.jobs));
        let host = Host::with_prover(options, Arc::new(Prover::with_backend(backend)));
        let mut editor = Self { host, stage, killed };
        for (path, text) in files {
            editor.set(path, text);
        }
        editor
    }

    fn set(&mut self, path: &str, text: &str) {
        let mut change = Change::new();
        change.set_text(path, text);
        self.host.apply(change);
    }

    fn speculate(&self) -> Speculation {
        let mut speculation = self.host.snapshot().speculate().unwrap();
        speculation.set_workspace(vec![MAIN.into(), LIB.into()]);
        speculation
    }
}

fn edit(path: &str, text: &str) -> [FileEdit; 1] {
    [FileEdit { path: path.into(), text: text.into() }]
}

fn function(name: &str, requires: &str, ensures: &str, effects: &str, body: &str) -> String {
    format!(
        "public fn {name}(@Int -> @Int)\n  requires({requires})\n  ensures({ensures})\n  \
         effects({effects})\n{{\n  {body}\n}}\n"
    )
}

/// A function whose one real obligation mentions `floor`, and holds.
fn at_least(name: &str, floor: i128) -> String {
    let ensures = format!("@Int.result >= {floor}");
    function(name, "true", &ensures, "pure", &format!("max(@Int.0, {floor})"))
}

fn plain(name: &str, effects: &str, body: &str) -> String {
    function(name, "true", "true", effects, body)
}
