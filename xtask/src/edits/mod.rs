//! Edits projects at random, and requires each warm answer to equal a cold one.
//!
//! The warm host lives through edits on disk and in memory, deletions and new files, and is
//! restarted now and then on the same cache. The cold host is new for each question, and has no
//! cache.

mod project;
mod questions;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use fastrand::Rng;
use vera_ide::{CacheMode, CacheOptions, Change, Host, Options};
use vera_smt::Prover;

use self::project::Project;
use self::questions::Question;

/// Which projects to edit, and how often.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Campaign {
    /// How many projects to edit
    #[arg(long, value_name = "N", default_value_t = 50)]
    pub projects: u64,
    /// How many edits to make to each
    #[arg(long, value_name = "N", default_value_t = 100)]
    pub edits: u64,
    /// The seed of the first project; each later one has the next number
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
}

/// What a campaign saw. A run in which few programs were verified would show little.
#[derive(Debug, Default)]
pub struct Tally {
    pub edits: u64,
    pub restarts: u64,
    /// Answers about a program that has a type error.
    pub ill_typed: u64,
    /// Answers that have the verifier's findings.
    pub verified: u64,
    /// Those of them for which the warm host verified fewer functions than the cold one.
    pub reused: u64,
    /// Those of them that were a new host's first, and so came from the cache on disk.
    pub reused_after_restart: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum EditsError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Cancelled(#[from] vera_ide::Cancelled),
    #[error(
        "seed {seed}, edit {edit}: the answers differ for {question}\n\
         The project, both answers and the cache are kept in {}", folder.display()
    )]
    Differs { seed: u64, edit: u64, question: String, folder: PathBuf },
}

impl Campaign {
    /// Stops at the first answer that differs.
    pub fn run(self) -> Result<Tally, EditsError> {
        let mut tally = Tally::default();
        // Only the solver's outcomes are shared, and their key is the whole question.
        let cold_prover = Arc::new(Options::default().prover());
        for seed in self.seed..self.seed.saturating_add(self.projects) {
            self.edit_one_project(seed, &cold_prover, &mut tally)?;
        }
        Ok(tally)
    }

    fn edit_one_project(
        self,
        seed: u64,
        cold_prover: &Arc<Prover>,
        tally: &mut Tally,
    ) -> Result<(), EditsError> {
        let folder = tempfile::tempdir()?;
        let mut session = Session::new(Rng::with_seed(seed), &folder.path().canonicalize()?)?;
        for edit in 0..self.edits {
            let is_restart = session.rng.u8(..4) == 0;
            if is_restart {
                session.restart();
            }
            session.edit()?;
            let question = Question::new(&mut session.rng, &session.project, &session.root);
            let cold_host = session.cold_host(cold_prover);
            let (warm, cold) = (question.ask(&session.host)?, question.ask(&cold_host)?);
            if warm != cold {
                fs::write(folder.path().join("warm.txt"), format!("{warm:#?}"))?;
                fs::write(folder.path().join("cold.txt"), format!("{cold:#?}"))?;
                let question = format!("{question:?}");
                return Err(EditsError::Differs { seed, edit, question, folder: folder.keep() });
            }
            let judged = |host: &Host| host.take_executions().of("verdicts");
            let is_reused = judged(&session.host) < judged(&cold_host) && cold.is_verified();
            tally.edits += 1;
            tally.restarts += u64::from(is_restart);
            tally.ill_typed += u64::from(cold.is_ill_typed());
            tally.verified += u64::from(cold.is_verified());
            tally.reused += u64::from(is_reused);
            tally.reused_after_restart += u64::from(is_reused && is_restart);
        }
        Ok(())
    }
}

/// One project on disk, and the warm host that follows it.
struct Session {
    rng: Rng,
    project: Project,
    root: PathBuf,
    cache: PathBuf,
    /// The texts that are given in memory.
    overlays: BTreeMap<PathBuf, String>,
    /// A module whose file is wrong or missing, and which the next edit mends.
    damaged: Option<usize>,
    host: Host,
}

impl Session {
    fn new(mut rng: Rng, folder: &Path) -> io::Result<Self> {
        let mut session = Self {
            project: Project::new(&mut rng),
            rng,
            root: folder.join("project"),
            cache: folder.join("cache"),
            overlays: BTreeMap::new(),
            damaged: None,
            host: Host::default(),
        };
        session.restart();
        for index in 0..session.project.modules.len() {
            session.save(&Project::path(index), Some(session.project.text(index)))?;
        }
        Ok(session)
    }

    fn restart(&mut self) {
        let mut options = self.options();
        let mode = match self.rng.u8(..10) {
            0 => CacheMode::Verify,
            1 => CacheMode::Refresh,
            2 => CacheMode::Off,
            _ => CacheMode::Use,
        };
        options.cache = CacheOptions::new(mode, &self.cache);
        // One module in each batch, a few, or no batches.
        options.max_batch_bytes = [1, 2_000, options.max_batch_bytes][self.rng.usize(..3)];
        self.host = self.with_overlays(Host::new(options));
    }

    fn cold_host(&self, prover: &Arc<Prover>) -> Host {
        self.with_overlays(Host::with_prover(self.options(), Arc::clone(prover)))
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        options.folders = vec![self.root.clone()];
        options.count_executions = true;
        options
    }

    fn with_overlays(&self, mut host: Host) -> Host {
        let mut change = Change::new();
        for (path, text) in &self.overlays {
            change.set_text(path, text.as_str());
        }
        host.apply(change);
        host
    }

    fn edit(&mut self) -> io::Result<()> {
        if let Some(index) = self.damaged.take() {
            self.save(&Project::path(index), Some(self.project.text(index)))?;
        }
        let index = self.rng.usize(..self.project.modules.len());
        let path = Project::path(index);
        match self.rng.u8(..24) {
            0 => {
                self.damaged = Some(index);
                self.save(&path, None)
            }
            1 | 2 => {
                self.damaged = Some(index);
                let text = self.project.broken_text(&mut self.rng, index);
                self.save(&path, Some(text))
            }
            // A file beside an importer hides the module of that name in the root.
            3 => {
                let other = Project::new(&mut self.rng).text(0);
                self.save(Path::new("lib/core.vera"), Some(other))
            }
            4..=6 => self.save(Path::new("lib/core.vera"), None),
            7..=10 => {
                self.project.edit(&mut self.rng, index);
                let (path, text) = (self.root.join(path), self.project.text(index));
                let mut change = Change::new();
                change.set_text(&path, text.as_str());
                self.overlays.insert(path, text);
                self.apply(change);
                Ok(())
            }
            _ => {
                self.project.edit(&mut self.rng, index);
                self.save(&path, Some(self.project.text(index)))
            }
        }
    }

    /// Writes or deletes a file, and drops its text in memory.
    fn save(&mut self, relative: &Path, text: Option<String>) -> io::Result<()> {
        let path = self.root.join(relative);
        fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
        match text {
            Some(text) => fs::write(&path, text)?,
            None if path.exists() => fs::remove_file(&path)?,
            None => {}
        }
        self.overlays.remove(&path);
        let mut change = Change::new();
        change.clear_text(&path).reload_modified();
        self.apply(change);
        Ok(())
    }

    fn apply(&mut self, change: Change) {
        self.host.apply(change);
        self.host.collect_garbage();
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { edits, restarts, ill_typed, verified, reused, reused_after_restart } = self;
        writeln!(
            f,
            "{edits} edits and {restarts} restarts: every warm answer equals the cold one"
        )?;
        writeln!(f, "{ill_typed} answers had a type error, and {verified} had proofs")?;
        writeln!(f, "{reused} of those reused work, {reused_after_restart} of them after a restart")
    }
}
