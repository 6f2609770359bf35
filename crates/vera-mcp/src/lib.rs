//! The Model Context Protocol server: the protocol, and nothing else. Every answer comes from
//! `vera-ide`, in a shape of `vera-report`.
//!
//! Calls take turns on one warm database. Before each, `project` brings it in step with the disk.
//! The call then runs on another thread, so that it can be cancelled.
//!
//! To add a tool, give its arguments a type in `tools/`, and list that in `tools/mod.rs`. To debug a
//! session, start the server with `VERA_LOG=vera_mcp=debug`.

mod error;
mod project;
mod server;
mod tools;

use std::io;
use std::path::Path;

use rmcp::ServiceExt;
use vera_ide::Options;

use crate::project::Project;
use crate::server::Server;

/// Gives a file a new text, wholly or not at all, if it still holds the old one. With no old one, the
/// file must not exist yet.
pub type WriteFile = fn(&Path, Option<&str>, &str) -> io::Result<()>;

/// Serves one client on stdin and stdout, until it closes stdin.
pub fn serve(options: Options, project: &Path, write: WriteFile) -> io::Result<()> {
    let server = Server::new(Project::new(options, project.canonicalize()?), write);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ending = runtime.block_on(async {
        let running = server.serve(rmcp::transport::stdio()).await.map_err(io::Error::other)?;
        running.waiting().await.map(drop).map_err(io::Error::other)
    });
    // Nobody is left to hear the answer of a call that still runs.
    runtime.shutdown_background();
    ending
}
