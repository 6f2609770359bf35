//! `vera lsp`: the language server, on stdin and stdout.

use std::io;

use clap::Args;

use crate::flags::SolverSettings;
use crate::output::Output;
use crate::text;

#[derive(Args)]
pub(crate) struct LspArgs {
    #[arg(skip)]
    pub(crate) solver: SolverSettings,
    /// Accepted because some clients pass it: there is no other transport
    #[arg(long)]
    stdio: bool,
}

pub(crate) fn serve(args: &LspArgs, output: &mut Output) -> io::Result<bool> {
    output.flush()?;
    match vera_lsp::serve(args.solver.options(), io::stdin(), io::stdout()) {
        Ok(()) => Ok(true),
        Err(cause) => {
            text::failure(output, &format!("the connection to the client failed: {cause}"))?;
            Ok(false)
        }
    }
}
