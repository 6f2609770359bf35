//! The tools that analyse the files as they are.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use vera_ide::{
    Cancelled, IgnoreFiles, LeftOut, Report, Snapshot, TestOptions, check_z3, search_folder,
};
use vera_report::{
    DiffFindings, DiffJson, FileFindings, Findings, InferenceJson, ReportJson, ShortJson,
    TestedProjectJson, Versions, WhyJson,
};

use super::{Answer, Call, Job, Tool};
use crate::error::ToolError;
use crate::project::Project;

const MAX_TRIALS: usize = 100_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Check {
    /// A .vera file or a folder, absolute or from the project's folder.
    path: String,
}

impl Tool for Check {
    const NAME: &str = "check";
    const DESCRIPTION: &str = "Parses and type-checks a file or a folder, and proves nothing. \
        The warning on a hole `?` lists the slots that fit there, and says what each is.";

    fn start(self, project: &mut Project) -> Result<Job, ToolError> {
        let path = open(project, &self.path)?;
        Ok(Box::new(move |call| {
            Answer::of(&ShortJson::new(&findings(call, &path, |snapshot, file| {
                snapshot.check(file)
            })?))
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Verify {
    /// A .vera file or a folder, absolute or from the project's folder.
    path: String,
}

impl Tool for Verify {
    const NAME: &str = "verify";
    const DESCRIPTION: &str = "Checks a file or a folder, and proves its contracts and those of its \
        imports. A false claim is an error, with an input that fails it. One that is not proved is \
        a warning, and is checked at run time. Only what an edit can affect is proved again.";

    fn start(self, project: &mut Project) -> Result<Job, ToolError> {
        let path = open(project, &self.path)?;
        Ok(Box::new(move |call| {
            check_z3()?;
            let answer = if path.is_dir() {
                Answer::of(&ShortJson::new(&findings(call, &path, |snapshot, file| {
                    snapshot.verify(file)
                })?))
            } else {
                let analysis = call.snapshot.analyze(&path, |_| {})?;
                Answer::of(&ShortJson::of_analysis(&call.names(&path), &analysis))
            };
            // A library that is present but does not load is found out only by using it.
            check_z3()?;
            answer
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Diff {
    /// The new version: a .vera file or a folder. By default, the whole project.
    path: Option<String>,
    /// The Git revision that holds the old version. By default, HEAD.
    base: Option<String>,
    /// In place of `base`: the file or folder that holds the old version.
    old: Option<String>,
}

impl Tool for Diff {
    const NAME: &str = "diff";
    const DESCRIPTION: &str = "Proves that the public functions keep every promise of an older \
        version. It reports a stronger `requires`, a weaker `ensures` or type, a removed function, \
        a new effect or `assume`, and a lost proof. Run it before you call a change done.";

    fn start(self, project: &mut Project) -> Result<Job, ToolError> {
        let path = project.locate(self.path.as_deref().unwrap_or("."))?;
        let versions = match (self.base, self.old) {
            (base, None) => Versions::since(base.as_deref().unwrap_or("HEAD"), &path)?,
            (None, Some(old)) => Versions::on_disk(&project.locate(&old)?, &path)?,
            (Some(_), Some(_)) => {
                return Err(ToolError::Arguments("give `base` or `old`, not both"));
            }
        };
        project.lend(versions.earlier_texts, &versions.folders);
        Ok(Box::new(move |call| {
            check_z3()?;
            let broken = call.snapshot.diff(&versions.files)?;
            check_z3()?;
            Answer::of(&DiffJson::new(&DiffFindings::new(
                broken,
                versions.files.len(),
                &call.folder,
            )))
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Infer {
    /// The .vera file.
    path: String,
    /// Only this function, and those that it calls.
    function: Option<String>,
}

impl Tool for Infer {
    const NAME: &str = "infer";
    const DESCRIPTION: &str = "Finds the `requires`, `ensures` and `decreases` of private helpers \
        that a file's proofs need. It gives verified clauses and a diff, and writes nothing.";

    fn start(self, project: &mut Project) -> Result<Job, ToolError> {
        let path = project.locate(&self.path)?;
        Ok(Box::new(move |call| {
            check_z3()?;
            let (names, source) = (call.names(&path), call.snapshot.source(&path)?);
            let old = source.as_ref().map_or("", |it| it.text());
            match call.snapshot.infer(&path, self.function.as_deref(), &call.interrupter)? {
                Ok(found) => Answer::of(&InferenceJson::new(&names.argument, old, &found, false)),
                Err(report) => Answer::of(&ReportJson::errors_only(&names, &report)),
            }
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Why {
    /// The .vera file.
    path: String,
    /// A function in it. A `where` helper is `parent.helper`.
    function: String,
}

impl Tool for Why {
    const NAME: &str = "why";
    const DESCRIPTION: &str = "Lists the contracts and definitions that a function's proof reads, \
        what is unproved or assumed below it, and the functions that an edit to it can break.";

    fn start(self, project: &mut Project) -> Result<Job, ToolError> {
        let path = project.locate(&self.path)?;
        Ok(Box::new(move |call| {
            check_z3()?;
            let folders = std::slice::from_ref(&call.folder);
            let mut others =
                call.snapshot.search_sources(folders, IgnoreFiles::Respected, &call.interrupter)?;
            others.retain(|other| *other != path);
            let names = call.names(&path);
            match call.snapshot.why(&path, &self.function, &others)? {
                Ok(why) => Answer::of(&WhyJson::new(&names, &why)),
                Err(report) => Answer::of(&ReportJson::errors_only(&names, &report)),
            }
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Test {
    /// A .vera file or a folder.
    path: String,
    /// Only this function of a file, which may be private.
    function: Option<String>,
    /// How many inputs to run each function on. By default, 100.
    #[schemars(range(min = 1, max = 100_000))]
    trials: Option<usize>,
}

impl Tool for Test {
    const NAME: &str = "test";
    const DESCRIPTION: &str = "Runs the public functions that are not proved on generated inputs, \
        and reports the inputs that fail. Effects are simulated, so nothing real is touched.";

    fn start(self, project: &mut Project) -> Result<Job, ToolError> {
        let path = project.locate(&self.path)?;
        let mut options = TestOptions::default();
        options.trials = self.trials.unwrap_or(options.trials);
        options.all = self.function.is_some();
        options.function = self.function;
        if !(1..=MAX_TRIALS).contains(&options.trials) {
            return Err(ToolError::Arguments("`trials` must be from 1 to 100000"));
        }
        if options.function.is_some() && path.is_dir() {
            return Err(ToolError::Arguments("`function` goes with a file, and not with a folder"));
        }
        Ok(Box::new(move |call| {
            check_z3()?;
            let (files, _) = sources(&path)?;
            let tested = call.snapshot.for_run(&files)?.map_files(&files, |snapshot, file| {
                Ok((call.names(file), snapshot.test(file, &options)?))
            })?;
            Answer::of(&TestedProjectJson::new(&tested, false))
        }))
    }
}

/// Locates `path`, and opens it if it is a file.
fn open(project: &mut Project, path: &str) -> Result<PathBuf, ToolError> {
    let path = project.locate(path)?;
    if !path.is_dir() {
        project.open(&path);
    }
    Ok(path)
}

fn sources(path: &Path) -> Result<(Vec<PathBuf>, Vec<LeftOut>), ToolError> {
    if !path.is_dir() {
        return Ok((vec![path.to_owned()], Vec::new()));
    }
    let found = search_folder(path, &["vera"]);
    Ok((found.files.into_iter().collect::<Result<_, _>>()?, found.left_out))
}

fn findings(
    call: &Call,
    path: &Path,
    analyze: impl Fn(&Snapshot, &Path) -> Result<Report, Cancelled> + Sync,
) -> Result<Findings, ToolError> {
    let (files, left_out) = sources(path)?;
    let snapshot = call.snapshot.for_run(&files)?.without_obligations();
    let files = snapshot.map_files(&files, |snapshot, file| {
        Ok(FileFindings { names: call.names(file), report: analyze(snapshot, file)?, slots: None })
    })?;
    Ok(Findings { files, left_out, is_single: false, modules: None, stats: None })
}
