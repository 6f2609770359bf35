//! Words a refused command line: one line that says what to type instead.

use std::ffi::OsStr;

use clap::error::{ContextKind, ErrorKind};

/// Commands of the reference that this program lacks.
const ABSENT_COMMANDS: &[&str] = &["compile", "serve"];

/// Why nothing is run. A request for help has no message.
pub(crate) struct Misuse {
    pub(crate) message: Option<String>,
    pub(crate) usage: Option<String>,
}

impl Misuse {
    pub(crate) fn new(message: String) -> Self {
        Self { message: Some(message), usage: None }
    }

    pub(super) fn help(mut cli: clap::Command, message: Option<String>) -> Self {
        Self { message, usage: Some(cli.render_help().to_string()) }
    }

    pub(super) fn unknown_command(cli: clap::Command, word: &OsStr) -> Self {
        let name = word.to_string_lossy();
        if ABSENT_COMMANDS.contains(&&*name) {
            return Self::new(format!(
                "this implementation has no `vera {name}`; the reference compiler (`veralang` on \
                 PyPI) has it, and needs a virtual environment of its own"
            ));
        }
        let hint = match nearest(&name, cli.get_subcommands().map(clap::Command::get_name)) {
            Some(command) => format!("; did you mean `vera {command}`?"),
            None if name.ends_with(".vera") => format!("; did you mean `vera verify {name}`?"),
            None if name.starts_with('-') => "; flags follow the command".to_owned(),
            None => String::new(),
        };
        Self::help(cli, Some(format!("unknown command: {name}{hint}")))
    }
}

/// The name of which `word` is most likely a slip of the fingers.
pub(super) fn nearest<'a>(word: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let distances = names.map(|name| (strsim::osa_distance(word, name), name));
    distances.filter(|&(distance, name)| distance <= name.len() / 3).min().map(|(_, name)| name)
}

impl From<clap::Error> for Misuse {
    fn from(error: clap::Error) -> Self {
        let context = |kind| error.get(kind).map(ToString::to_string);
        let argument = context(ContextKind::InvalidArg).unwrap_or_default();
        let flag = argument.split(' ').next().filter(|word| word.starts_with("--"));
        let flag = flag.map(|flag| format!("{flag}: ")).unwrap_or_default();
        match (error.kind(), std::error::Error::source(&error)) {
            (ErrorKind::DisplayHelp, _) => Self { message: None, usage: Some(error.to_string()) },
            (ErrorKind::MissingRequiredArgument | ErrorKind::WrongNumberOfValues, _) => Self {
                message: Some(what_is_missing(&argument).to_owned()),
                usage: context(ContextKind::Usage).map(|usage| usage + "\n"),
            },
            (ErrorKind::ValueValidation, Some(why)) => Self::new(format!("{flag}{why}")),
            (ErrorKind::InvalidValue, _) => {
                let value = context(ContextKind::InvalidValue).unwrap_or_default();
                let valid = context(ContextKind::ValidValue).filter(|valid| !valid.is_empty());
                Self::new(match valid {
                    Some(valid) => format!("{flag}`{value}` is not one of {valid}"),
                    None => format!("{flag}an empty word is not a path"),
                })
            }
            (ErrorKind::TooManyValues, _) => Self::new(format!("{flag}this flag takes no value")),
            _ => {
                let text = error.to_string();
                let first_line = text.lines().next().unwrap_or_default();
                Self::new(first_line.trim_start_matches("error: ").to_owned())
            }
        }
    }
}

fn what_is_missing(argument: &str) -> &'static str {
    match argument {
        "<ACTION>" => "say `stats` or `clear`",
        "<CODE>" => "name a code, such as E501; `vera errors` lists them",
        "<SHELL>" => "name a shell: bash, zsh, fish, elvish or powershell",
        "<QUERY_OR_FILE>" => "give an entailment or a file",
        _ if argument.starts_with("<FILE> <FN>") => "name a file and a function in it",
        _ => "no file was given",
    }
}
