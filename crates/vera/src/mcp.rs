//! `vera mcp`: the Model Context Protocol server, on stdin and stdout.

use std::io;
use std::path::Path;

use clap::Args;

use crate::flags::{RootArg, SolverSettings};
use crate::output::Output;
use crate::{replace, text};

#[derive(Args)]
#[command(mut_arg("folder", |root| root.help("The project, outside which no tool works [default: .]")))]
pub(crate) struct McpArgs {
    #[command(flatten)]
    root: RootArg,
    #[arg(skip)]
    pub(crate) solver: SolverSettings,
}

pub(crate) fn serve(args: &McpArgs, output: &mut Output) -> io::Result<bool> {
    output.flush()?;
    let project = args.root.folder.as_deref().unwrap_or(Path::new("."));
    match vera_mcp::serve(args.solver.options(), project, write) {
        Ok(()) => Ok(true),
        Err(cause) => {
            text::failure(output, &format!("the connection to the client failed: {cause}"))?;
            Ok(false)
        }
    }
}

fn write(file: &Path, old: Option<&str>, new: &str) -> io::Result<()> {
    let written = match old {
        Some(old) => replace::replace(file, old, new),
        None => replace::create(file, new),
    };
    written.map_err(io::Error::other)
}
