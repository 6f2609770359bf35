//! Sorts a command's words as the reference does: flags stand anywhere, the first other word is the
//! file, and words that mean nothing are ignored. Unlike there, some commands take further paths.

use std::ffi::{OsStr, OsString};

use clap::ArgAction;

use super::misuse::{Misuse, nearest};

/// Flags that are an error on any command but their own.
const EXCLUSIVE_FLAGS: &[(&str, &str)] = &[
    ("timeout-ms", "verify"),
    ("cache", "verify"),
    ("cache-dir", "verify"),
    ("reconcile", "verify"),
    ("no-reconcile", "verify"),
    ("strict", "verify"),
    ("profile", "verify"),
    ("dump-smt2", "verify"),
    ("distrust", "test"),
    ("seed", "test"),
];

/// Flags that are never taken for the file, and how many values follow each.
const FOREIGN_FLAGS: &[(&str, usize)] = &[
    ("check", 0),
    ("explain-slots", 0),
    ("fn", 1),
    ("json", 0),
    ("quiet", 0),
    ("stats", 0),
    ("trials", 1),
    ("verbose", 0),
    ("wat", 0),
    ("write", 0),
];

#[derive(Default)]
pub(super) struct Sorted {
    pub(super) flags: Vec<OsString>,
    pub(super) file: Vec<OsString>,
    pub(super) notes: Vec<String>,
}

/// Keeps from clap the words that it would refuse and the reference does not.
pub(super) fn sort(command: &clap::Command, words: &[OsString]) -> Result<Sorted, Misuse> {
    let takes_file = command.get_positionals().next().is_some();
    // The later words of `run` are those after `--`.
    let takes_many = command.get_name() != "run"
        && command.get_positionals().any(|it| matches!(it.get_action(), ArgAction::Append));
    let mut sorted = Sorted::default();
    let mut words = words.iter().cloned();
    let mut flags_ended = false;
    while let Some(mut word) = words.next() {
        let (name, has_value) = if flags_ended { ("", false) } else { long_flag(&word) };
        if !flags_ended && word == "--" {
            flags_ended = true;
        } else if !flags_ended && (word == "--help" || word == "-h") {
            sorted.flags.push(word);
        } else if let Some(flag) = command.get_arguments().find(|a| a.get_long() == Some(name)) {
            if flag.get_action().takes_values() && !has_value {
                let value = words.next().ok_or_else(|| format!("--{name}: a value is missing"));
                let value = value.map_err(Misuse::new)?;
                word.extend([OsStr::new("="), &value]);
            }
            sorted.flags.push(word);
        } else if let Some((_, owner)) = EXCLUSIVE_FLAGS.iter().find(|(flag, _)| *flag == name) {
            let used = command.get_name();
            return Err(Misuse::new(format!("--{name} is for `vera {owner}`, not `vera {used}`")));
        } else if let Some(&(_, values)) = FOREIGN_FLAGS.iter().find(|(flag, _)| *flag == name) {
            let values = words.by_ref().take(if has_value { 0 } else { values });
            let ignored = [word].into_iter().chain(values);
            sorted.notes.extend(ignored.map(|word| format!("ignoring `{}`", word.display())));
        } else if takes_file && sorted.file.is_empty()
            || takes_many && name.is_empty()
            || flags_ended && command.get_name() == "run"
        {
            if !flags_ended && looks_like_a_flag(&word) {
                let (shown, used, hint) = (word.display(), command.get_name(), hint(command, name));
                sorted.notes.push(format!("`{shown}` is not a flag of `vera {used}`{hint}"));
            }
            sorted.file.push(word);
        } else {
            sorted.notes.push(format!("ignoring `{}`{}", word.display(), hint(command, name)));
        }
    }
    Ok(sorted)
}

/// The name in `--name` or `--name=value`, and whether it has the value. Otherwise an empty name.
fn long_flag(word: &OsStr) -> (&str, bool) {
    let flag = word.to_str().and_then(|word| word.strip_prefix("--")).unwrap_or_default();
    flag.split_once('=').map_or((flag, false), |(name, _)| (name, true))
}

fn looks_like_a_flag(word: &OsStr) -> bool {
    let name = word.to_str().and_then(|word| word.strip_prefix('-')).unwrap_or_default();
    !name.is_empty() && !name.contains([' ', '.'])
}

fn hint(command: &clap::Command, flag: &str) -> String {
    let flags = command.get_arguments().filter_map(clap::Arg::get_long);
    nearest(flag, flags).map(|flag| format!("; did you mean `--{flag}`?")).unwrap_or_default()
}
