//! Every method of [`Host`], [`Snapshot`] and [`Speculation`].
//!
//! Each is documented here, and forwards to the module or crate that does the work. Nothing else in
//! this crate uses the three types.

use std::num::NonZeroU64;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use vera_db::entail::{self, EntailMode, EntailSyntax, Entailments};
use vera_db::{
    Cancelled, Change, DbHost, DbSnapshot, Executions, IgnoreFiles, Interrupter, Options, Progress,
    SolverStats, check, driver,
};
use vera_diagnostics::diff::BrokenPromise;
use vera_diagnostics::trap::Trap;
use vera_diagnostics::{Location, Obligation, Policy, Report};
use vera_eval::World;
use vera_fmt::Dump;
use vera_hir::Db as _;
use vera_smt::{CacheError, Prover};
use vera_tester::{TestOptions, Testing};

use crate::analysis::{self, Analysis};
use crate::assessment::{self, Assessment};
use crate::diff::{self, FileVersions};
use crate::erase::{self, ErasedFile};
use crate::features::{
    self, Completions, Fixed, Hover, Inference, InlayHint, QuickFix, Refactoring, Reference,
    RenameError, SemanticToken, SignatureHelp, Symbol, TextEdit,
};
use crate::format::{self, Formatted};
use crate::inspect::{self, FunctionTime, ObligationCost, SolverQuery, StepTime};
use crate::listing::{self, SlotEnvironment};
use crate::run::{self, Handler, Run, RunOptions};
use crate::source::{self, Source};
use crate::speculation::{self, ClauseKind, EditError, EffectEdit, FileEdit, ScratchFiles};
use crate::testing;
use crate::why::{self, Why};

/// Files, and everything computed from them so far.
///
/// A file is read from disk when it is first needed, and not again until a [`Change`] says so.
pub struct Host {
    db: DbHost,
}

impl Host {
    /// A host that has read no file and started no worker.
    pub fn new(options: Options) -> Self {
        Self { db: DbHost::new(options) }
    }

    /// For this workspace's tests, and outside the stability promise: lets them share a prover
    /// between hosts, read its statistics, or stage timeouts through its back end.
    #[doc(hidden)]
    pub fn with_prover(options: Options, prover: Arc<Prover>) -> Self {
        Self { db: DbHost::with_prover(options, prover) }
    }

    /// A view of the present state, for any thread. Holding one never blocks a change.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { db: self.db.snapshot() }
    }

    /// Applies `change`, cancelling every snapshot unless no file's text differs. Says whether any
    /// did.
    pub fn apply(&mut self, change: Change) -> bool {
        self.db.apply(change)
    }

    /// Changes the solver's budget for one goal, cancelling every snapshot if it differs.
    pub fn set_timeout_ms(&mut self, timeout_ms: NonZeroU64) {
        self.db.set_timeout_ms(timeout_ms);
    }

    /// Changes [`Options::folders`], cancelling every snapshot if they differ. Says whether they
    /// did.
    pub fn set_folders(&mut self, folders: &[PathBuf]) -> bool {
        self.db.set_folders(folders)
    }

    /// Cancels every snapshot and waits for its work to stop. What it finished is kept.
    pub fn cancel(&mut self) {
        self.db.cancel();
    }

    /// Cancels every snapshot, and stops the proofs that [`Snapshot::analyze`] left running.
    pub fn stop_proofs(&mut self) {
        self.db.stop_proofs();
    }

    /// Like [`Host::stop_proofs`], but spares the programs whose text is given in memory.
    pub fn stop_proofs_of_closed_files(&mut self) {
        self.db.stop_proofs_of_closed_files();
    }

    /// Lets goals that ran out of time be tried again, as any edit would. Cancels every snapshot.
    pub fn retry_timeouts(&mut self) {
        self.db.retry_timeouts();
    }

    /// Keeps a long-lived host's memory flat, if called after each change. What was computed for a
    /// name is kept even once the name is gone. So when the host has grown to twice what it needs,
    /// this starts afresh, and says so. Then snapshots are cancelled and files on disk are read
    /// again, but no proof is repeated and no import is analysed again.
    pub fn collect_garbage(&mut self) -> bool {
        self.db.collect_garbage()
    }

    /// The queries that ran since the last call. Empty without [`Options::count_executions`].
    pub fn take_executions(&self) -> Executions {
        self.db.take_executions()
    }

    /// Every file that was looked for so far, found or not, in order of path.
    pub fn known_files(&self) -> Vec<PathBuf> {
        self.db.known_files()
    }

    /// The length of [`Host::known_files`], in constant time.
    pub fn count_known_files(&self) -> usize {
        self.db.count_known_files()
    }

    /// What the solver did since the last call.
    pub fn take_solver_stats(&self) -> SolverStats {
        self.db.take_solver_stats()
    }

    /// The first trouble with the cache, once. It has cost time, and changed no answer.
    pub fn take_cache_warning(&self) -> Option<CacheError> {
        self.db.take_cache_warning()
    }
}

impl Default for Host {
    fn default() -> Self {
        Self::new(Options::default())
    }
}

/// The files of a [`Host`] at one moment.
///
/// Any thread may ask, however small its stack: the work is done on the analysis's own threads.
///
/// For the editor features, an offset counts bytes from the start of the file's text, and one that
/// is out of range has no answer. A `workspace` lists the files to search, beside those they
/// import.
#[derive(Clone)]
pub struct Snapshot {
    db: DbSnapshot,
}

impl Snapshot {
    // Checking and verifying.

    /// Parses and type-checks the program that starts at `path`.
    pub fn check(&self, path: impl AsRef<Path>) -> Result<Report, Cancelled> {
        check::check_file(&self.db, path.as_ref())
    }

    /// Checks the program that starts at `path` and, if that finds no error, proves its contracts
    /// and those of every module that it reaches, unless
    /// [`Options::trust_imports`] is set.
    pub fn verify(&self, path: impl AsRef<Path>) -> Result<Report, Cancelled> {
        self.verify_with_policy(path, None, &Policy::default())
    }

    /// As [`Snapshot::verify`], but proves only the function `name` and its helpers, taking other
    /// contracts on trust, in imports too. A helper's name is `parent.helper`. With no such
    /// function there is no obligation.
    pub fn verify_function(&self, path: impl AsRef<Path>, name: &str) -> Result<Report, Cancelled> {
        self.verify_with_policy(path, Some(name), &Policy::default())
    }

    /// As [`Snapshot::verify_with_policy`] under [`Policy::strict`].
    pub fn verify_strictly(
        &self,
        path: impl AsRef<Path>,
        function: Option<&str>,
    ) -> Result<Report, Cancelled> {
        self.verify_with_policy(path, function, &Policy::strict())
    }

    /// As [`Snapshot::verify`], or [`Snapshot::verify_function`] if `function` is given, with an
    /// error for each thing that `policy` denies. For an obligation that is E560, with a confirmed
    /// counterexample if one is found. For an `assume` it is E561, in place of W003.
    pub fn verify_with_policy(
        &self,
        path: impl AsRef<Path>,
        function: Option<&str>,
        policy: &Policy,
    ) -> Result<Report, Cancelled> {
        driver::verify(&self.db, path.as_ref(), function, policy)
    }

    /// Like [`Snapshot::verify`], with four differences that suit an editor.
    ///
    /// - `progress` is given the checker's errors at once, and partial results if proofs take long.
    /// - A proof that a change interrupts goes on, and the next analysis picks it up if it still
    ///   needs it. Otherwise that analysis stops it.
    /// - Beside an error inside a function, the functions that cannot reach that one are proved.
    /// - Imports are verified after the file, and only their errors are reported.
    ///
    /// ```
    /// # use vera_ide::{Change, Host, Status};
    /// let mut host = Host::default();
    /// let mut change = Change::new();
    /// change.set_text(
    ///     "main.vera",
    ///     "public fn bad(-> @Int) requires(true) ensures(true) effects(pure) { true }
    ///      public fn one(-> @Int) requires(true) ensures(@Int.result == 1) effects(pure) { 1 }",
    /// );
    /// host.apply(change);
    ///
    /// let analysis = host.snapshot().analyze("main.vera", |partial| {
    ///     println!("{} to go", partial.pending);
    /// })?;
    /// assert_eq!(analysis.diagnostics[0].code, Some("E121"));
    /// assert_eq!(analysis.functions[0].name, "one");
    /// assert_eq!(analysis.functions[0].statuses, [Status::Verified; 2]);
    /// # Ok::<(), vera_ide::Cancelled>(())
    /// ```
    pub fn analyze(
        &self,
        path: impl AsRef<Path>,
        progress: impl FnMut(Analysis),
    ) -> Result<Analysis, Cancelled> {
        analysis::analyze(&self.db, path.as_ref(), progress)
    }

    /// The obligations of `path` whose verdicts are known or take only a moment to find.
    pub fn obligations_so_far(&self, path: impl AsRef<Path>) -> Result<Vec<Obligation>, Cancelled> {
        analysis::obligations_so_far(&self.db, path.as_ref())
    }

    /// Answers the entailments in the file at `path`.
    ///
    /// ```
    /// # use vera_ide::{Change, EntailMode, EntailSyntax, Host};
    /// let mut host = Host::default();
    /// let mut change = Change::new();
    /// change.set_text("query", "x |-> y * list(y) * z |-> nil |- list(x)");
    /// host.apply(change);
    ///
    /// let found = host.snapshot().entail("query", EntailSyntax::Query, EntailMode::Frame)?;
    /// assert_eq!(found.results[0].frame.as_deref(), Some("z |-> nil"));
    /// # Ok::<(), vera_ide::Cancelled>(())
    /// ```
    pub fn entail(
        &self,
        path: impl AsRef<Path>,
        syntax: EntailSyntax,
        mode: EntailMode,
    ) -> Result<Entailments, Cancelled> {
        entail::entail(&self.db, path.as_ref(), syntax, mode)
    }

    /// The promises of the old versions' public functions that the new ones are not proved to keep.
    ///
    /// ```
    /// # use vera_ide::{Change, FileVersions, Host, PromiseKind};
    /// let program = |ensures: &str| {
    ///     format!("public fn one(-> @Int) requires(true) ensures({ensures}) effects(pure) {{ 1 }}")
    /// };
    /// let (mut host, mut change) = (Host::default(), Change::new());
    /// change.set_text("old.vera", program("@Int.result > 0"));
    /// change.set_text("new.vera", program("@Int.result >= 0"));
    /// host.apply(change);
    ///
    /// let files = [FileVersions { old: "old.vera".into(), new: "new.vera".into() }];
    /// assert_eq!(host.snapshot().diff(&files)?[0].kind, PromiseKind::Ensures);
    /// # Ok::<(), vera_ide::Cancelled>(())
    /// ```
    pub fn diff(&self, files: &[FileVersions]) -> Result<Vec<BrokenPromise>, Cancelled> {
        diff::diff(&self.db, files)
    }

    // Many files at once.

    /// The same snapshot, for a run that checks or verifies each of `paths` and shows all their reports.
    ///
    /// Where one of them imports another, the importer's report leaves the import's findings to
    /// the import's own. It keeps only the first error, so it still fails. Without this, the
    /// reports of a project grow with the square of its size.
    pub fn for_run(&self, paths: &[impl AsRef<Path>]) -> Result<Self, Cancelled> {
        Ok(Self { db: self.db.for_run(paths)? })
    }

    /// The same snapshot, whose reports count their obligations but may leave the list empty. For a
    /// large project that comes from the cache, listing them takes most of the time.
    pub fn without_obligations(&self) -> Self {
        Self { db: self.db.without_obligations() }
    }

    /// Runs `ask` on up to [`Options::jobs`] of `files` at once, and keeps
    /// their order. What several files import is analysed once.
    pub fn map_files<F: Sync, T: Send>(
        &self,
        files: &[F],
        ask: impl Fn(&Snapshot, &F) -> Result<T, Cancelled> + Sync,
    ) -> Result<Vec<T>, Cancelled> {
        self.db.map_files(files, |db, file| ask(&Self { db: db.clone() }, file))
    }

    /// How many files [`Snapshot::verify`] covers for all of `paths` together: those files, and
    /// what they import unless that is trusted. A file that several of them reach counts once.
    pub fn count_modules(&self, paths: &[impl AsRef<Path>]) -> Result<usize, Cancelled> {
        driver::count_modules(&self.db, paths)
    }

    /// Answers at once, even while other threads are verifying.
    pub fn progress(&self) -> Result<Progress, Cancelled> {
        self.db.progress()
    }

    // Looking behind the verdicts.

    /// Explains the proof of `function` in `path`; a helper is named `parent.helper`. The effect
    /// of an edit is sought in `path` and in each of `others`. The report says why there is no
    /// answer: the program has an error or no such function, or the solver failed.
    pub fn why(
        &self,
        path: impl AsRef<Path>,
        function: &str,
        others: &[PathBuf],
    ) -> Result<Result<Why, Report>, Cancelled> {
        why::why(&self.db, path.as_ref(), function, others)
    }

    /// Verifies each function, and says how long that took: next to nothing if it was done before.
    ///
    /// Empty for a program that does not pass [`Snapshot::check`]. With a `function`, it covers
    /// only that one and its helpers.
    pub fn function_times(
        &self,
        path: impl AsRef<Path>,
        function: Option<&str>,
    ) -> Result<Vec<FunctionTime>, Cancelled> {
        inspect::function_times(&self.db, path.as_ref(), function)
    }

    /// Verifies the program, and times each step of that for each function. Together they are all
    /// of the work, so call it first: work that is remembered takes no time.
    ///
    /// Empty for a program that does not pass [`Snapshot::check`]. With a `function`, it covers
    /// only that one and its helpers.
    pub fn step_times(
        &self,
        path: impl AsRef<Path>,
        function: Option<&str>,
    ) -> Result<Vec<StepTime>, Cancelled> {
        inspect::step_times(&self.db, path.as_ref(), function)
    }

    /// The goals behind the obligations, in their order. One that holds by its form has none.
    ///
    /// Empty for a program that does not pass [`Snapshot::check`]. With a `function`, it covers
    /// only that one and its helpers.
    pub fn solver_queries(
        &self,
        path: impl AsRef<Path>,
        function: Option<&str>,
    ) -> Result<Vec<SolverQuery>, Cancelled> {
        inspect::solver_queries(&self.db, path.as_ref(), function)
    }

    /// Solves each obligation again, alone and past every cache. The costliest comes first.
    ///
    /// Empty for a program that does not pass [`Snapshot::check`]. With a `function`, it covers
    /// only that one and its helpers.
    pub fn obligation_costs(
        &self,
        path: impl AsRef<Path>,
        function: Option<&str>,
    ) -> Result<Vec<ObligationCost>, Cancelled> {
        inspect::obligation_costs(&self.db, path.as_ref(), function)
    }

    // Running and testing.

    /// Checks the program that starts at `path`, and runs `function`: by default a public `main`,
    /// or else the first public function. Effects reach `world`, and nothing else.
    pub fn execute(
        &self,
        path: impl AsRef<Path>,
        function: Option<&str>,
        arguments: &[String],
        world: &mut (dyn World + Send),
    ) -> Result<Run, Cancelled> {
        self.execute_with(path, function, arguments, RunOptions::default(), world)
    }

    /// As [`Snapshot::execute`], which makes every check.
    pub fn execute_with(
        &self,
        path: impl AsRef<Path>,
        function: Option<&str>,
        arguments: &[String],
        options: RunOptions,
        world: &mut (dyn World + Send),
    ) -> Result<Run, Cancelled> {
        run::execute(&self.db, path.as_ref(), function, arguments, options, world)
    }

    /// Lends `work` the program's `handle` function, or else reports why it cannot be run. A server
    /// calls this once on each of its threads.
    pub fn with_handler<T: Send>(
        &self,
        path: impl AsRef<Path>,
        options: RunOptions,
        work: impl FnOnce(&mut Handler<'_>) -> T + Send,
    ) -> Result<Result<T, Report>, Cancelled> {
        run::with_handler(&self.db, path.as_ref(), options, work)
    }

    /// The program as plain Vera 0.2.5, without what serves only its proofs, or else a report of why the
    /// reference compiler could not run it faithfully. The entry file comes first.
    pub fn erase(
        &self,
        path: impl AsRef<Path>,
    ) -> Result<Result<Vec<ErasedFile>, Report>, Cancelled> {
        erase::erase(&self.db, path.as_ref())
    }

    /// Whether the function that [`Snapshot::execute`] would run has the effect `Diverge`.
    pub fn may_diverge(
        &self,
        path: impl AsRef<Path>,
        function: Option<&str>,
    ) -> Result<bool, Cancelled> {
        run::may_diverge(&self.db, path.as_ref(), function)
    }

    /// Verifies the program that starts at `path` as [`Snapshot::verify`] does, and runs the
    /// functions of that file that are not proved.
    pub fn test(
        &self,
        path: impl AsRef<Path>,
        options: &TestOptions,
    ) -> Result<Testing, Cancelled> {
        testing::test(&self.db, path.as_ref(), options)
    }

    /// As [`Snapshot::execute`] without arguments, but traps if a value does not have its static
    /// type or an effect leaves its row.
    #[doc(hidden)]
    pub fn execute_audited(
        &self,
        path: &Path,
        function: &str,
        world: &mut (dyn World + Send),
    ) -> Result<Run, Cancelled> {
        run::execute_audited(&self.db, path, function, world)
    }

    /// Runs each function of a program without errors on a few generated arguments, in a
    /// simulated world. Gives the first such trap in each.
    #[doc(hidden)]
    pub fn audit(&self, path: &Path) -> Result<Vec<Trap>, Cancelled> {
        run::audit(&self.db, path)
    }

    // Syntax and listings.

    /// The canonical form of the file at `path`, or the errors that leave it without one.
    ///
    /// ```
    /// # use vera_ide::{Change, Host, Options};
    /// let mut host = Host::new(Options::default());
    /// let mut change = Change::new();
    /// change.set_text("id.vera", "type Id=Int;");
    /// host.apply(change);
    /// assert_eq!(host.snapshot().format("id.vera")?.unwrap().text, "type Id = Int;\n");
    /// # Ok::<(), vera_ide::Cancelled>(())
    /// ```
    pub fn format(&self, path: impl AsRef<Path>) -> Result<Result<Formatted, Report>, Cancelled> {
        format::format(&self.db, path.as_ref())
    }

    /// The tree of the file at `path` as text, or the errors that leave it without one.
    pub fn dump(
        &self,
        path: impl AsRef<Path>,
        form: Dump,
    ) -> Result<Result<String, Report>, Cancelled> {
        format::dump(&self.db, path.as_ref(), form)
    }

    /// Which parameter each slot means, for every function in `path`, helpers after their parent.
    ///
    /// Empty if the file cannot be analysed; [`Snapshot::check`] says why.
    pub fn slot_environments(
        &self,
        path: impl AsRef<Path>,
    ) -> Result<Vec<SlotEnvironment>, Cancelled> {
        let path = path.as_ref();
        let found =
            self.db.run(|db| listing::slot_environments(db, db.entry_module(db.file(path))))?;
        Ok(found.unwrap_or_default())
    }

    // Files.

    /// The text of `path`. `None` if it is missing or cannot be read.
    pub fn source(&self, path: impl AsRef<Path>) -> Result<Option<Source>, Cancelled> {
        source::source(&self.db, path.as_ref())
    }

    /// The path by which a [`Location`] names the file at `path`.
    pub fn normalize(&self, path: impl AsRef<Path>) -> Result<PathBuf, Cancelled> {
        self.db.normalize(path)
    }

    /// The root of the project that `path` belongs to. It is the first of these that there is:
    ///
    /// 1. [`Options::root`];
    /// 2. the folder that the file's `module` line implies, as `module billing.tax;` in
    ///    `shop/billing/tax.vera` implies `shop`;
    /// 3. the innermost of [`Options::folders`] that holds the file;
    /// 4. the file's own folder.
    pub fn project_root(&self, path: impl AsRef<Path>) -> Result<PathBuf, Cancelled> {
        let path = self.normalize(path)?;
        let root = self.db.run(|db| db.project_root(db.file(&path)).to_path_buf())?;
        Ok(root.unwrap_or_else(|_| vera_hir::folder_of(&path).to_path_buf()))
    }

    /// The files that `path` imports, directly or not.
    pub fn imports(&self, path: impl AsRef<Path>) -> Result<Vec<PathBuf>, Cancelled> {
        source::imports(&self.db, path.as_ref())
    }

    /// The first `import` in `path` that leads to `file`, directly or not.
    pub fn import_of(
        &self,
        path: impl AsRef<Path>,
        file: impl AsRef<Path>,
    ) -> Result<Option<Location>, Cancelled> {
        source::import_of(&self.db, path.as_ref(), file.as_ref())
    }

    /// The files that were read from disk and now hold something else, in order of path. A pipe
    /// or a device is never read twice.
    pub fn outdated_files(&self) -> Result<Vec<PathBuf>, Cancelled> {
        self.db.outdated_files()
    }

    /// The `.vera` files on disk under `folders`, sorted. Hidden folders, links to folders and
    /// folders that cannot be read are passed over.
    pub fn sources_under(&self, folders: &[PathBuf]) -> Result<Vec<PathBuf>, Cancelled> {
        self.db.sources_under(folders)
    }

    /// As [`Snapshot::sources_under`], but it can respect ignore files, and can be interrupted.
    pub fn search_sources(
        &self,
        folders: &[PathBuf],
        ignore_files: IgnoreFiles,
        interrupter: &Interrupter,
    ) -> Result<Vec<PathBuf>, Cancelled> {
        self.db.search_sources(folders, ignore_files, interrupter)
    }

    // Trying edits.

    /// Quick: no file is analysed or copied.
    pub fn speculate(&self) -> Result<Speculation, Cancelled> {
        Ok(Speculation { files: ScratchFiles::new(&self.db.database()?) })
    }

    // Editor features.

    /// The type, binding, declaration, contract and proof state of what is at `offset`.
    ///
    /// It never waits for the solver. The proof state is picked from `known`: the obligations,
    /// of any files, that the caller has so far for the text of this snapshot.
    ///
    /// ```
    /// # use vera_ide::{Change, Host};
    /// let text = "public fn half(@Int /* whole */ -> @Int)
    ///               requires(true) ensures(true) effects(pure) { @Int.0 / 2 }";
    /// let (mut host, mut change) = (Host::default(), Change::new());
    /// change.set_text("main.vera", text);
    /// host.apply(change);
    ///
    /// let slot = text.find("@Int.0").unwrap();
    /// let hover = host.snapshot().hover("main.vera", slot, &[])?.unwrap();
    /// assert_eq!(hover.ty.as_deref(), Some("Int"));
    /// assert_eq!(hover.binding.as_deref(), Some("whole: param 1"));
    /// # Ok::<(), vera_ide::Cancelled>(())
    /// ```
    pub fn hover(
        &self,
        path: impl AsRef<Path>,
        offset: usize,
        known: &[Obligation],
    ) -> Result<Option<Hover>, Cancelled> {
        features::at(&self.db, path.as_ref(), offset, |source, offset| {
            features::hover(source, offset, known)
        })
    }

    /// The declared name of what is named at `offset`; for a slot, the written type of its
    /// binding; for a module, the start of its file. `None` for what is built in.
    pub fn definition(
        &self,
        path: impl AsRef<Path>,
        offset: usize,
    ) -> Result<Option<Location>, Cancelled> {
        features::at(&self.db, path.as_ref(), offset, features::definition)
    }

    /// Every occurrence of the name or binding at `offset`, by path and then by position.
    pub fn references(
        &self,
        path: impl AsRef<Path>,
        offset: usize,
        workspace: &[PathBuf],
    ) -> Result<Vec<Reference>, Cancelled> {
        let find = |source: &features::ParsedFile<'_>, offset| {
            features::references(source, offset, workspace)
        };
        Ok(features::at(&self.db, path.as_ref(), offset, find)?.unwrap_or_default())
    }

    /// The bytes of the name that [`Snapshot::rename`] would change at `offset`.
    pub fn prepare_rename(
        &self,
        path: impl AsRef<Path>,
        offset: usize,
    ) -> Result<Result<Range<usize>, RenameError>, Cancelled> {
        let found = features::at(&self.db, path.as_ref(), offset, |source, offset| {
            Some(features::renameable_range(source, offset))
        })?;
        Ok(found.unwrap_or(Err(RenameError::NoName)))
    }

    /// The edits that give the declaration named at `offset` a new name, wherever it is used:
    /// in import lists, qualified calls and proof hints too. No file is changed.
    ///
    /// Refused if the new name would cause an error, or change what any name means.
    pub fn rename(
        &self,
        path: impl AsRef<Path>,
        offset: usize,
        new_name: &str,
        workspace: &[PathBuf],
    ) -> Result<Result<Vec<TextEdit>, RenameError>, Cancelled> {
        let found = features::at(&self.db, path.as_ref(), offset, |source, offset| {
            Some(features::rename(source, offset, new_name, workspace))
        })?;
        Ok(found.unwrap_or(Err(RenameError::NoName)))
    }

    /// What could be written at `offset`: at a hole, the slots that fit, innermost first; after
    /// `@`, slots or types; elsewhere, the names and keywords that suit the place.
    pub fn completions(
        &self,
        path: impl AsRef<Path>,
        offset: usize,
    ) -> Result<Option<Completions>, Cancelled> {
        features::at(&self.db, path.as_ref(), offset, features::completions)
    }

    /// The signature of the innermost call whose arguments `offset` is among.
    pub fn signature_help(
        &self,
        path: impl AsRef<Path>,
        offset: usize,
    ) -> Result<Option<SignatureHelp>, Cancelled> {
        features::at(&self.db, path.as_ref(), offset, features::signature_help)
    }

    /// The declarations of a file, nested and in order.
    pub fn document_symbols(&self, path: impl AsRef<Path>) -> Result<Vec<Symbol>, Cancelled> {
        features::in_file(&self.db, path.as_ref(), features::document_symbols)
    }

    /// The declarations in `files` whose name holds the letters of `query` in order, in any
    /// case. The closest matches come first, and none has children.
    pub fn workspace_symbols(
        &self,
        query: &str,
        files: &[PathBuf],
    ) -> Result<Vec<Symbol>, Cancelled> {
        Ok(self.db.run(|db| features::workspace_symbols(db, query, files))?.unwrap_or_default())
    }

    /// What each token of a file is, with names told apart by what they mean.
    pub fn semantic_tokens(&self, path: impl AsRef<Path>) -> Result<Vec<SemanticToken>, Cancelled> {
        features::in_file(&self.db, path.as_ref(), features::semantic_tokens)
    }

    /// Which binding is meant, for each `@T.n` that ends within `range`.
    pub fn inlay_hints(
        &self,
        path: impl AsRef<Path>,
        range: Range<usize>,
    ) -> Result<Vec<InlayHint>, Cancelled> {
        features::in_file(&self.db, path.as_ref(), |source| features::inlay_hints(source, range))
    }

    /// Edits that remove the errors that touch `range`: a missing import, a misspelt name, a missing
    /// effect, missing `match` arms, or the `requires` that a violated obligation among `known` needs. No file is changed.
    ///
    /// Each was tried first, which for a `requires` means verifying that one function. An effect
    /// is added to the callers in `workspace` too.
    pub fn quick_fixes(
        &self,
        path: impl AsRef<Path>,
        range: Range<usize>,
        known: &[Obligation],
        workspace: &[PathBuf],
    ) -> Result<Vec<QuickFix>, Cancelled> {
        let workspace = || Ok(workspace.to_vec());
        self.quick_fixes_on_demand(path, range, known, workspace, &Interrupter::default())
    }

    /// As [`Snapshot::quick_fixes`], but `workspace` is called only if a fix may reach other files,
    /// and `interrupter` stops the work.
    pub fn quick_fixes_on_demand(
        &self,
        path: impl AsRef<Path>,
        range: Range<usize>,
        known: &[Obligation],
        workspace: impl FnOnce() -> Result<Vec<PathBuf>, Cancelled>,
        interrupter: &Interrupter,
    ) -> Result<Vec<QuickFix>, Cancelled> {
        features::quick_fixes(&self.db, path.as_ref(), &range, known, workspace, interrupter)
    }

    /// Clauses for the file's private functions, or only for `function` and those that it calls, with which
    /// more of the file is proved. They have been verified. No file is changed.
    pub fn infer(
        &self,
        path: impl AsRef<Path>,
        function: Option<&str>,
        interrupter: &Interrupter,
    ) -> Result<Result<Inference, Report>, Cancelled> {
        features::infer(&self.db, path.as_ref(), function, interrupter)
    }

    /// Ways to add, remove or reorder a parameter or a `let` at `offset`, with every slot and call
    /// renumbered. `workspace` is called only for a public function. No file is changed.
    pub fn refactorings(
        &self,
        path: impl AsRef<Path>,
        offset: usize,
        workspace: impl FnOnce() -> Result<Vec<PathBuf>, Cancelled>,
        interrupter: &Interrupter,
    ) -> Result<Vec<Refactoring>, Cancelled> {
        features::refactorings(&self.db, path.as_ref(), offset, workspace, interrupter)
    }
}

/// The files of a [`Snapshot`], on which edits can be tried. A change to the [`Host`] does not
/// cancel it; only its [`Interrupter`] does.
///
/// ```
/// use vera_ide::{Change, FileEdit, Host, Status};
///
/// let program = |body: &str| {
///     format!("public fn one(-> @Int) requires(true) ensures(@Int.result > 0) effects(pure) {body}")
/// };
/// let mut host = Host::default();
/// let mut change = Change::new();
/// change.set_text("main.vera", program("{ 1 }"));
/// host.apply(change);
///
/// let edit = FileEdit { path: "main.vera".into(), text: program("{ 0 }").into() };
/// let assessment = host.snapshot().speculate()?.assess("main.vera", &[edit])?;
/// assert!(!assessment.is_acceptable());
/// let delta = assessment.delta.unwrap();
/// assert_eq!(delta.regressions().next().unwrap().after.status, Status::Violated);
///
/// assert!(host.snapshot().verify("main.vera")?.is_ok());
/// # Ok::<(), vera_ide::Cancelled>(())
/// ```
pub struct Speculation {
    files: ScratchFiles,
}

impl Speculation {
    /// Names the files that may import an edited one. At first there are none.
    pub fn set_workspace(&mut self, files: Vec<PathBuf>) {
        self.files.set_workspace(files);
    }

    /// A handle that another thread can hold.
    pub fn interrupter(&self) -> Interrupter {
        self.files.interrupter()
    }

    /// Makes `interrupter` the handle that stops this speculation.
    pub fn set_interrupter(&mut self, interrupter: Interrupter) {
        self.files.set_interrupter(interrupter);
    }

    /// The files with `edits` made, and no earlier ones. The next call of any method cancels it.
    pub fn with_edits(&mut self, edits: &[FileEdit]) -> Result<Snapshot, Cancelled> {
        Ok(Snapshot { db: self.files.with_edits(edits)? })
    }

    /// The edit that makes `expression` the first `kind` clause of a top-level function.
    /// [`Speculation::assess`] then says which callers it would break.
    pub fn replace_clause(
        &mut self,
        path: impl AsRef<Path>,
        function: &str,
        kind: ClauseKind,
        expression: &str,
    ) -> Result<FileEdit, EditError> {
        speculation::replace_clause(&mut self.files, path.as_ref(), function, kind, expression)
    }

    /// The edit that puts `text`, one function, in place of the top-level function of its name, or
    /// else at the end of the file.
    pub fn replace_function(
        &mut self,
        path: impl AsRef<Path>,
        text: &str,
    ) -> Result<FileEdit, EditError> {
        speculation::replace_function(&mut self.files, path.as_ref(), text)
    }

    /// The edit that replaces each first text, which must occur just once, by the second. They are
    /// made in order, and with the file's line endings.
    pub fn replace_texts(
        &mut self,
        path: impl AsRef<Path>,
        replacements: &[(String, String)],
    ) -> Result<FileEdit, EditError> {
        speculation::replace_texts(&mut self.files, path.as_ref(), replacements)
    }

    /// Makes each preferred [`QuickFix`] in `files`, until none is left. It adds a `requires` only
    /// if `may_add_requires`, since that narrows a promise. No file is changed.
    pub fn fix_all(
        &mut self,
        files: &[PathBuf],
        may_add_requires: bool,
    ) -> Result<Fixed, Cancelled> {
        features::fix_all(&mut self.files, files, may_add_requires)
    }

    /// The edits that add `effect` to a top-level function and its transitive callers, in its file
    /// and in the workspace, closures included. A handler for that very effect stops it. A row
    /// that names the effect is left alone, whatever its type arguments.
    pub fn add_effect(
        &mut self,
        path: impl AsRef<Path>,
        function: &str,
        effect: &str,
    ) -> Result<EffectEdit, EditError> {
        speculation::add_effect(&mut self.files, path.as_ref(), function, effect)
    }

    /// Verifies the program at `path` without and with `edits`, and likewise every other file that
    /// is edited, or is in the workspace and imports an edited one.
    pub fn assess(
        &mut self,
        path: impl AsRef<Path>,
        edits: &[FileEdit],
    ) -> Result<Assessment, Cancelled> {
        assessment::assess(&mut self.files, path.as_ref(), edits)
    }
}
