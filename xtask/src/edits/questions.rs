//! The questions that are put to both hosts.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use vera_ide::{Analysis, Assessment, Cancelled, Concern, FileEdit, Host, Policy, Report};

use super::project::Project;

#[derive(Debug)]
pub(super) enum Question {
    Check(PathBuf),
    Verify(PathBuf, Policy),
    /// Verifies several files in one run.
    VerifyAll(Vec<PathBuf>),
    Analyze(PathBuf),
    /// Tries a draft, in a workspace.
    Assess(FileEdit, Vec<PathBuf>),
}

#[derive(Debug, PartialEq)]
pub(super) enum Answer {
    Checked(Report),
    Verified(Vec<Report>),
    Analyzed(Analysis),
    Assessed(Assessment),
}

impl Question {
    pub(super) fn new(rng: &mut Rng, project: &Project, root: &Path) -> Self {
        let count = project.modules.len();
        let files = Vec::from_iter((0..count).map(|index| root.join(Project::path(index))));
        // The later modules import more.
        let entry = files[rng.usize(..count).max(rng.usize(..count))].clone();
        match rng.u8(..12) {
            0 => Self::Check(entry),
            1 => Self::Verify(entry, Policy::strict().deny(Concern::Assume)),
            2..=4 => Self::Verify(entry, Policy::default()),
            5..=7 => Self::VerifyAll(files),
            8 | 9 => Self::Analyze(entry),
            _ => {
                let (mut draft, index) = (project.clone(), rng.usize(..count));
                draft.edit(rng, index);
                let edit = FileEdit { path: files[index].clone(), text: draft.text(index).into() };
                Self::Assess(edit, files)
            }
        }
    }

    pub(super) fn ask(&self, host: &Host) -> Result<Answer, Cancelled> {
        let snapshot = host.snapshot();
        Ok(match self {
            Self::Check(path) => Answer::Checked(snapshot.check(path)?),
            Self::Verify(path, policy) => {
                Answer::Verified(vec![snapshot.verify_with_policy(path, None, policy)?])
            }
            Self::VerifyAll(files) => {
                let run = snapshot.for_run(files)?;
                Answer::Verified(run.map_files(files, |snapshot, file| snapshot.verify(file))?)
            }
            Self::Analyze(path) => Answer::Analyzed(snapshot.analyze(path, |_| {})?),
            Self::Assess(edit, workspace) => {
                let mut speculation = snapshot.speculate()?;
                speculation.set_workspace(workspace.clone());
                Answer::Assessed(speculation.assess(&edit.path, std::slice::from_ref(edit))?)
            }
        })
    }
}

impl Answer {
    pub(super) fn is_verified(&self) -> bool {
        match self {
            Self::Checked(_) => false,
            Self::Verified(reports) => reports.iter().any(|report| report.verification.is_some()),
            Self::Analyzed(analysis) => analysis.diagnostics.iter().any(|it| it.code >= Some("E5")),
            Self::Assessed(assessment) => assessment.delta.is_some(),
        }
    }

    pub(super) fn is_ill_typed(&self) -> bool {
        match self {
            Self::Checked(report) => !report.is_ok(),
            Self::Verified(reports) => reports.iter().any(|report| report.verification.is_none()),
            Self::Analyzed(analysis) => analysis.diagnostics.iter().any(|it| it.code < Some("E5")),
            Self::Assessed(assessment) => assessment.delta.is_none(),
        }
    }
}
