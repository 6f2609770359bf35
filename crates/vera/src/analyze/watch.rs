//! `--watch`: reports again whenever the sources differ, on the same database.
//!
//! An event only says that it is time to look. What changed is then found by reading, so a
//! merged or odd event cannot leave a stale report.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use vera_ide::{Change, has_extension};

use super::selection::{EXTENSIONS, Selection};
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
        // Watch, then read, so that no change falls between. Each round has a new watcher, since a
        // folder that is deleted and made again loses its watch.
        let (_watcher, watched) = match watch(&folders, wake.clone()) {
            Ok(watching) => watching,
            Err(error) => {
                let message = format!("cannot watch for changes: {error}");
                return session.refuse(output, &message);
            }
        };
        let mut change = Change::new();
        change.reload_all();
        let edited = session.host.apply(change);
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
        if folders.is_subset(&watched) {
            wait(&woken);
        }
    }
}

/// The folders that were searched, and those of every file that was looked for: an import may lie
/// elsewhere, behind a link, or in a folder that does not exist yet.
fn folders_to_watch(session: &Session, selection: &Selection) -> BTreeSet<PathBuf> {
    let typed = session.task.program().paths.iter().flat_map(std::path::absolute);
    let mut files: Vec<_> = session.host.known_files().into_iter().chain(typed).collect();
    let links = files.iter().filter(|file| file.is_symlink());
    files.extend(links.flat_map(|link| link.canonicalize()).collect::<Vec<_>>());

    let parents: BTreeSet<_> = files.iter().filter_map(|file| file.parent()).collect();
    let existing = parents.iter().filter_map(|parent| parent.ancestors().find(|it| it.is_dir()));
    let searched = selection.folders.iter().chain(&selection.rule_folders);
    let all = existing.chain(searched.map(PathBuf::as_path));
    all.filter(|folder| folder.read_dir().is_ok()).flat_map(Path::canonicalize).collect()
}

/// Also returns which of `folders` were still there.
fn watch(
    folders: &BTreeSet<PathBuf>,
    wake: SyncSender<()>,
) -> notify::Result<(RecommendedWatcher, BTreeSet<PathBuf>)> {
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        if event.as_ref().map_or(true, is_relevant) {
            _ = wake.try_send(());
        }
    })?;
    let mut watched = BTreeSet::new();
    for folder in folders {
        match watcher.watch(folder, RecursiveMode::NonRecursive) {
            Ok(()) => _ = watched.insert(folder.clone()),
            Err(error) if matches!(error.kind, notify::ErrorKind::PathNotFound) => {}
            Err(error) if folder.read_dir().is_ok() => return Err(error),
            Err(_) => {}
        }
    }
    Ok((watcher, watched))
}

/// Whether `event` can change a report.
fn is_relevant(event: &Event) -> bool {
    // `.gitignore` has no extension.
    let is_read = |path: &PathBuf| path.extension().is_none() || has_extension(path, EXTENSIONS);
    match event.kind {
        EventKind::Access(_) => false,
        EventKind::Modify(ModifyKind::Data(_)) => event.paths.iter().any(is_read),
        _ => true,
    }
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
