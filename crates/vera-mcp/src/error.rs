//! Why a tool gave no answer. The agent is told it as the result of its call, and can try again.

use std::io;

use vera_ide::{Cancelled, EditError, SearchError, Z3Unavailable};
use vera_report::VersionsError;
use vera_report::agent::NotOneDraft;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ToolError {
    #[error("bad arguments: {0}")]
    Json(#[from] serde_json::Error),
    #[error("bad arguments: {0}")]
    Arguments(&'static str),
    #[error("bad arguments: {0}")]
    Draft(#[from] NotOneDraft),
    #[error("{0} is outside the project, which is {1}")]
    Outside(String, String),
    #[error("cannot follow the path {0}: {1}")]
    NotFound(String, io::Error),
    #[error("{0} is neither a folder nor a .vera file")]
    NotASource(String),
    #[error("there is no diagnostic code `{0}`")]
    NoCode(String),
    #[error("a file changed while the edit was being checked, so nothing was written; try again")]
    Changed,
    #[error("cannot write the file: {0}")]
    Write(io::Error),
    #[error("internal error: {0}")]
    Internal(#[from] tokio::task::JoinError),
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error(transparent)]
    Search(#[from] SearchError),
    #[error(transparent)]
    Versions(#[from] VersionsError),
    #[error(transparent)]
    Solver(#[from] Z3Unavailable),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
