//! A bar on stderr, if that is a terminal and the run turns out to be long.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use vera_ide::Snapshot;

/// A shorter run shows nothing.
const DELAY: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

/// `work` is given a function to call as each of `files` files is done.
pub(super) fn show<T>(
    snapshot: &Snapshot,
    files: usize,
    quiet: bool,
    work: impl FnOnce(&(dyn Fn() + Sync)) -> T,
) -> T {
    if quiet || !io::stderr().is_terminal() {
        return work(&|| {});
    }
    let files_done = AtomicU64::new(0);
    let start = snapshot.progress().unwrap_or_default();
    let (running, finished) = mpsc::channel::<()>();
    let state = || match snapshot.progress() {
        Ok(now) if now.modules_done < now.modules_asked => {
            let asked = now.modules_asked - start.modules_asked;
            (now.modules_done.saturating_sub(start.modules_done), asked, "modules")
        }
        Ok(now) if files == 1 && now.asked > start.asked => {
            (now.done - start.done, now.asked - start.asked, "functions")
        }
        _ => (files_done.load(Ordering::Relaxed), files as u64, "files"),
    };
    let draw = move || {
        let is_running_after = |time| finished.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
        if !is_running_after(DELAY) {
            return;
        }
        let style = ProgressStyle::with_template("[{wide_bar}] {pos}/{len} {msg}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
        let (done, total, unit) = state();
        let bar = ProgressBar::new(total).with_style(style).with_position(done).with_message(unit);
        bar.tick();
        while is_running_after(TICK) {
            let (done, total, unit) = state();
            bar.set_length(total);
            bar.set_position(done);
            bar.set_message(unit);
        }
        bar.finish_and_clear();
    };
    std::thread::scope(|scope| {
        // If the thread cannot start, the run goes on without a bar.
        _ = std::thread::Builder::new().spawn_scoped(scope, draw);
        // Dropping this sender tells the other thread that the work is done.
        let _running = running;
        work(&|| _ = files_done.fetch_add(1, Ordering::Relaxed))
    })
}
