//! Says why a command line is refused, in one line, which every output format can carry.

use clap::error::{ContextKind, ErrorKind};

/// Why nothing is run.
pub(crate) struct Misuse {
    pub(crate) message: String,
    /// What a correct line looks like. It holds none of the user's text.
    pub(crate) usage: Option<String>,
}

impl Misuse {
    pub(crate) fn new(message: String) -> Self {
        Self { message, usage: None }
    }
}

impl From<clap::Error> for Misuse {
    fn from(mut error: clap::Error) -> Self {
        if error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
            let message = "no command was given".to_owned();
            return Self { message, usage: Some(error.to_string()) };
        }
        let usage = error.remove(ContextKind::Usage).map(|usage| format!("{usage}\n"));
        let message = match error.kind() {
            ErrorKind::InvalidSubcommand => explain_command(&error),
            ErrorKind::ValueValidation => explain_value(&error),
            _ => None,
        };
        Self { message: message.unwrap_or_else(|| on_one_line(&error)), usage }
    }
}

/// For an unknown command about which there is more to say than clap knows.
fn explain_command(error: &clap::Error) -> Option<String> {
    let name = error.get(ContextKind::InvalidSubcommand)?.to_string();
    if name.ends_with(".vera") {
        Some(format!("`{name}` is not a command; did you mean `vera verify {name}`?"))
    } else {
        None
    }
}

/// Our parsers of values quote the value, which clap would do a second time.
fn explain_value(error: &clap::Error) -> Option<String> {
    let why = std::error::Error::source(error)?;
    let argument = error.get(ContextKind::InvalidArg)?.to_string();
    Some(match argument.split_once(' ') {
        Some((flag, _value_name)) => format!("{flag}: {why}"),
        None => why.to_string(),
    })
}

/// Clap's message and tips, without its closing paragraph, which points to `--help`.
fn on_one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let text = text.strip_prefix("error: ").unwrap_or(&text);
    let text = text.rsplit_once("\n\n").map_or(text, |(text, _closing)| text);
    let join_lines = |paragraph: &str| Vec::from_iter(paragraph.lines().map(str::trim)).join(" ");
    Vec::from_iter(text.split("\n\n").map(join_lines)).join("; ")
}
