//! `--watch`: reports again whenever the sources differ, on the same database.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use vera_ide::{Change, FolderWatcher};

use super::selection::Selection;
use super::session::{self, Session};
use crate::output::Output;
use crate::text;

/// Saving is often several steps, so a report waits until no event has come for this long.
const DEBOUNCE: Duration = Duration::from_millis(30);
/// A steady stream of events delays a report no longer than this.
const MAX_DEBOUNCE: Duration = Duration::from_millis(500);

pub(super) fn run(session: &mut Session, output: &mut Output) -> io::Result<bool> {
    let (wake, woken) = mpsc::sync_channel(1);
    let mut folders = BTreeSet::new();
    let mut reported = None;
    loop {
        // Watch, then read, so that no change falls between.
        let wake = wake.clone();
        let watcher = match FolderWatcher::new(&folders, move || _ = wake.try_send(())) {
            Ok(watcher) => watcher,
            Err(error) => {
                let message = format!("cannot watch for changes: {error}");
                return session.refuse(output, &message);
            }
        };
        let mut change = Change::new();
        change.reload_all();
        let edited = session.host.apply(change);
        if edited {
            session.host.collect_garbage();
        }
        // A path may have become a folder, and so a root.
        let has_new_roots = session.host.set_folders(&session::folders(session.task));
        let selection = session.select();
        let listing =
            Some((selection.files.clone(), selection.left_out.clone(), selection.error.clone()));
        if edited || has_new_roots || listing != reported {
            let is_ok = session.report(&selection, output)?;
            output.flush()?;
            if output.out.get_ref().lost_writes() > 0 {
                return Ok(is_ok);
            }
            if !session.task.program().quiet {
                text::note(output, "watching for changes; Ctrl-C stops")?;
            }
            output.flush()?;
            reported = listing;
        }

        folders = folders_to_watch(session, &selection);
        if watcher.covers(&folders) {
            wait(&woken);
        }
    }
}

/// The folders that were searched, and those of every file that was looked for, since an import may
/// lie elsewhere.
fn folders_to_watch(session: &Session, selection: &Selection) -> BTreeSet<PathBuf> {
    let typed = session.task.program().paths.iter().flat_map(std::path::absolute);
    let files = session.host.known_files().into_iter().chain(typed).collect();
    FolderWatcher::folders_for(files, selection.folders.iter().chain(&selection.rule_folders))
}

/// Returns after the next burst of events.
fn wait(woken: &Receiver<()>) {
    _ = woken.recv();
    let first = Instant::now();
    while first.elapsed() < MAX_DEBOUNCE {
        let next_event = woken.recv_timeout(DEBOUNCE);
        if next_event.is_err() {
            break;
        }
    }
}
