//! `vera lsp`.

use std::io;

use vera_ide::Options;

use crate::args::LspArgs;
use crate::output::Output;
use crate::text;

pub(crate) fn serve(args: &LspArgs, output: &mut Output) -> io::Result<bool> {
    output.flush()?;
    let mut options = Options::default();
    options.timeout_ms = args.timeout_ms.unwrap_or(options.timeout_ms);
    options.cache = args.cache.clone();
    match vera_lsp::serve(options, io::stdin(), io::stdout()) {
        Ok(()) => Ok(true),
        Err(cause) => {
            text::failure(output, &format!("the connection to the client failed: {cause}"))?;
            Ok(false)
        }
    }
}
