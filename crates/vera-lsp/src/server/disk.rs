//! Decides when the files on disk must be looked at, so that a keystroke need not look at them all.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;

use vera_ide::{FolderWatcher, Host};

use super::Event;

#[derive(Default)]
pub(super) struct DiskWatch {
    /// `None` at first, and if the system refused to watch.
    watcher: Option<FolderWatcher>,
    /// How many files the host knew of when the folders were chosen.
    known_files: usize,
    /// Whether an event has come since the watcher was made.
    has_event: Arc<AtomicBool>,
}

impl DiskWatch {
    /// Whether a file may have changed since this last said so. The caller must then look at them.
    pub(super) fn take_suspicion(&mut self, host: &Host, events: &Sender<Event>) -> bool {
        if let Some(watcher) = &mut self.watcher {
            watcher.flush();
        }
        let has_event = self.has_event.load(Ordering::Acquire);
        let known_files = host.count_known_files();
        if self.watcher.is_some() && !has_event && known_files == self.known_files {
            return false;
        }
        self.known_files = known_files;
        let folders = FolderWatcher::folders_for(host.known_files(), std::iter::empty());
        if has_event || !self.watcher.as_ref().is_some_and(|watcher| watcher.covers(&folders)) {
            self.watch(&folders, events.clone());
        }
        true
    }

    fn watch(&mut self, folders: &BTreeSet<PathBuf>, events: Sender<Event>) {
        self.has_event = Arc::default();
        let has_event = Arc::clone(&self.has_event);
        let on_event = move || {
            let had_event = has_event.swap(true, Ordering::AcqRel);
            if !had_event {
                _ = events.send(Event::DiskChanged);
            }
        };
        self.watcher = FolderWatcher::new(folders, on_event)
            .inspect_err(
                |error| tracing::warn!(%error, "cannot watch, so each edit looks at all files"),
            )
            .ok();
    }
}
