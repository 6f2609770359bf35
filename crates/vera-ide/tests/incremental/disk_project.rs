//! A project in a temporary folder, with a cache of its own.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;
use vera_ide::{CacheMode, CacheOptions, Host, Options};

use crate::fixture::{Run, counting};

pub(crate) struct DiskProject(TempDir);

impl DiskProject {
    pub(crate) fn new(modules: &[(&str, &str)]) -> DiskProject {
        let project = DiskProject(TempDir::new().unwrap());
        modules.iter().for_each(|(module, text)| project.write(module, text));
        project
    }

    pub(crate) fn path(&self, module: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(module).with_extension("vera")
    }

    pub(crate) fn read(&self, module: &str) -> String {
        fs::read_to_string(self.path(module)).unwrap()
    }

    pub(crate) fn write(&self, module: &str, text: &str) {
        fs::create_dir_all(self.path(module).parent().unwrap()).unwrap();
        fs::write(self.path(module), text).unwrap();
    }

    pub(crate) fn replace(&self, module: &str, old: &str, new: &str) {
        let text = self.read(module);
        assert_eq!(text.matches(old).count(), 1, "{old}");
        self.write(module, &text.replace(old, new));
    }

    pub(crate) fn options(&self, mode: CacheMode) -> Options {
        let mut options = counting();
        options.cache = CacheOptions::new(mode, self.0.path().join("cache"));
        options
    }

    /// Verifies `main` as a new process would, and requires the same report without the cache.
    pub(crate) fn verify(&self) -> Run {
        self.verify_with(self.options(CacheMode::Use))
    }

    pub(crate) fn verify_with(&self, options: Options) -> Run {
        let mut uncached = options.clone();
        uncached.cache.mode = CacheMode::Off;
        uncached.max_batch_bytes = Options::default().max_batch_bytes;
        let host = Host::new(options);
        let report = host.snapshot().verify(self.path("main")).unwrap();
        assert_eq!(report, Host::new(uncached).snapshot().verify(self.path("main")).unwrap());
        Run { report, executions: host.take_executions() }
    }
}
