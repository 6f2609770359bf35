//! The progress bar, on a real terminal.

use std::fs::{self, File};
use std::io::Read;
use std::os::fd::FromRawFd;
use std::process::{Command, Stdio};
use std::ptr::null_mut;

use crate::{PROVED, Project};

/// The end to read from, and the end that a program sees.
fn terminal() -> (File, File) {
    let (mut reader, mut writer) = (0, 0);
    // SAFETY: the null arguments are optional, and on success both descriptors are ours to own.
    unsafe {
        assert_eq!(libc::openpty(&mut reader, &mut writer, null_mut(), null_mut(), null_mut()), 0);
        (File::from_raw_fd(reader), File::from_raw_fd(writer))
    }
}

#[test]
fn a_long_run_shows_a_bar_and_leaves_stdout_alone() {
    let project = Project::new();
    // Reading a pipe makes the run last until the bar has been seen.
    let slow = project.0.path().join("slow.vera");
    assert!(Command::new("mkfifo").arg(&slow).status().unwrap().success());
    let (mut screen, stderr) = terminal();
    let mut command = project.command("check --jobs 1 proved.vera slow.vera");
    let child = command.env("TERM", "xterm").stdout(Stdio::piped()).stderr(stderr).spawn().unwrap();
    drop(command);

    let mut shown = Vec::new();
    while !String::from_utf8_lossy(&shown).contains("] 1/2 files") {
        let mut byte = [0];
        screen.read_exact(&mut byte).unwrap();
        shown.extend(byte);
    }
    fs::write(slow, PROVED).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, b"OK: 2 files\n");
}
