//! `vera completions`: a script that teaches a shell the commands and their flags.

use std::io::{self, Write};

use clap::builder::PossibleValuesParser;
use clap::{Args, Command};
use clap_complete::Shell;

#[derive(Args)]
pub(crate) struct CompletionsArgs {
    /// The shell to write the script for
    shell: Shell,
}

/// `cli` describes every command.
pub(crate) fn run(args: &CompletionsArgs, cli: Command, out: &mut impl Write) -> io::Result<()> {
    // Listed only here, so that no other command pays for the list.
    let codes = PossibleValuesParser::new(vera_ide::error_codes().iter().map(|info| info.code));
    let mut cli = cli.mut_subcommand("explain", |explain| {
        explain.mut_arg("code", |code| code.value_parser(codes))
    });
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "vera", &mut script);
    out.write_all(&script)
}
