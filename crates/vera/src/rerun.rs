//! The command that repeats a confirmed counterexample.

use vera_ide::Counterexample;

/// Quoted for a POSIX shell.
pub(crate) fn command(found: &Counterexample, file: &str) -> Option<String> {
    let rerun = found.rerun.as_ref()?;
    let mut words = vec!["vera", "run", file, "--fn", &rerun.function];
    if !rerun.arguments.is_empty() {
        words.push("--");
        words.extend(rerun.arguments.iter().map(String::as_str));
    }
    shlex::try_join(words).ok()
}
