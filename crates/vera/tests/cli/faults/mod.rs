//! What goes wrong around the binary: processes, signals, pipes, disks and files that change.
//!
//! Each fault is staged by an event that the test waits for, never by the clock. None needs
//! privileges.

mod changes;
mod disks;
mod pipes;
mod workers;

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::{Project, Run};

/// Only so that a fault in the product fails a test instead of hanging it.
const PATIENCE: Duration = Duration::from_secs(240);

const FATAL_SIGNALS: [Signal; 3] = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGKILL];

#[track_caller]
fn wait_for<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A `vera` process, which is killed if the test fails. Its output must fit in a pipe.
struct Running(Option<Child>);

impl Running {
    fn start(command: &mut Command) -> Self {
        Self::with_streams(command.stdout(Stdio::piped()).stderr(Stdio::piped()))
    }

    fn with_streams(command: &mut Command) -> Self {
        // A test that runs in the background inherits an ignored Ctrl-C.
        // SAFETY: the default action runs no handler of ours.
        before_start(command, || unsafe { _ = libc::signal(libc::SIGINT, libc::SIG_DFL) });
        Self(Some(command.spawn().unwrap()))
    }

    fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    fn pid(&mut self) -> Pid {
        Pid::from_raw(self.child().id() as i32)
    }

    fn has_ended(&mut self) -> bool {
        self.child().try_wait().unwrap().is_some()
    }

    fn finish(mut self, project: &Project) -> Run {
        wait_for(|| self.has_ended().then_some(()));
        project.outcome(self.0.take().unwrap().wait_with_output().unwrap())
    }

    fn end_by(mut self, signal: Signal) {
        kill(self.pid(), signal).unwrap();
        assert_eq!(wait_for(|| self.child().try_wait().unwrap()).signal(), Some(signal as i32));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            _ = (child.kill(), child.wait());
        }
    }
}

/// `prepare` runs in the new process, and may only make system calls.
fn before_start(command: &mut Command, prepare: impl Fn() + Send + Sync + 'static) -> &mut Command {
    let prepare = move || {
        prepare();
        Ok(())
    };
    // SAFETY: a system call takes no lock and allocates nothing.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, prepare) }
}

/// Hidden ones too, in order.
fn names_in(project: &Project, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(project.path(folder)).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}
