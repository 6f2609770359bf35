//! The command that repeats a confirmed counterexample.

use vera_ide::Counterexample;

/// Quoted for a POSIX shell. `None` if `file` names nothing, as when the program came from stdin
/// or its name was not UTF-8.
pub fn rerun_command(found: &Counterexample, file: &str) -> Option<String> {
    let rerun = found.rerun.as_ref().filter(|_| std::path::Path::new(file).exists())?;
    // It must not be taken for a flag.
    let file = if file.starts_with('-') { &format!("./{file}") } else { file };
    let mut words = vec!["vera", "run", file, "--fn", &rerun.function];
    if let Some(root) = &rerun.root {
        words.extend(["--root", root.to_str()?]);
    }
    if !rerun.arguments.is_empty() {
        words.push("--");
        words.extend(rerun.arguments.iter().map(String::as_str));
    }
    shlex::try_join(words).ok()
}
