//! Files that change under a run, and a run that is ended while it rewrites one.

use std::fs::{self, File};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;

use nix::sys::stat::Mode;

use super::{FATAL_SIGNALS, Running, names_in, wait_for};
use crate::{PROVED, Project, REFUTED, UNTIDY};

/// Starts `fmt --write`, and holds it where it has the new text ready and asks for leave to write.
/// It goes on when the file that is returned is dropped.
fn held_fmt(project: &Project) -> (Running, File) {
    const F_SETSIG: i32 = 10;
    project.write("src/a.vera", UNTIDY);
    let leased = File::open(project.path("src/a.vera")).unwrap();
    // SAFETY: the descriptor is open, and these requests read no memory.
    let control = |request, value: i32| unsafe { libc::fcntl(leased.as_raw_fd(), request, value) };
    // The holder of a lease is told by a signal, so it must be one that is ignored.
    assert_eq!(control(F_SETSIG, libc::SIGURG), 0);
    wait_for(|| (control(libc::F_SETLEASE, libc::F_RDLCK) == 0).then_some(()));
    let running = Running::start(&mut project.command("fmt --write src/a.vera"));
    wait_for(|| (control(libc::F_GETLEASE, 0) == libc::F_UNLCK).then_some(()));
    (running, leased)
}

#[test]
fn fmt_does_not_write_over_a_newer_edit() {
    let project = Project::new();
    let (running, hold) = held_fmt(&project);
    project.write("saved", PROVED);
    fs::rename(project.path("saved"), project.path("src/a.vera")).unwrap();
    drop(hold);
    let message =
        "Error: cannot write src/a.vera: it changed after it was read, and is left as it is now\n";
    assert_eq!(running.finish(&project).parts(), (Some(1), "", message));
    assert_eq!((names_in(&project, "src").len(), &*project.read("src/a.vera")), (1, PROVED));
}

#[test]
fn fmt_does_not_bring_back_a_deleted_file() {
    let project = Project::new();
    let (running, hold) = held_fmt(&project);
    fs::remove_file(project.path("src/a.vera")).unwrap();
    drop(hold);
    assert_eq!((running.finish(&project).code, names_in(&project, "src").len()), (Some(1), 0));
}

#[test]
fn a_signal_during_fmt_leaves_the_old_file_and_nothing_else() {
    for signal in FATAL_SIGNALS {
        let project = Project::new();
        let (running, _hold) = held_fmt(&project);
        running.end_by(signal);
        assert_eq!(project.read("src/a.vera"), UNTIDY);
        assert_eq!(names_in(&project, "src"), ["a.vera"]);
    }
}

#[test]
fn a_report_is_on_the_text_that_was_read_and_says_if_that_is_old() {
    let program = format!("import lib;\n{REFUTED}");
    for line in ["check a.vera", "verify a.vera", "test a.vera", "why a.vera same"] {
        let project = Project::new();
        project.write("a.vera", &program);
        project.write("lib.vera", "module lib;");
        let usual = project.run(line);

        for edit in [program.replace("!= 7", "== 7"), program.clone()] {
            project.write("a.vera", &program);
            fs::remove_file(project.path("lib.vera")).unwrap();
            nix::unistd::mkfifo(&project.path("lib.vera"), Mode::S_IRWXU).unwrap();
            let running = Running::start(&mut project.command(line));
            // The pipe opens once the run asks for the import, and so has read the program.
            let mut options = File::options();
            options.write(true).custom_flags(libc::O_NONBLOCK);
            let mut import = wait_for(|| options.open(project.path("lib.vera")).ok());
            project.write("a.vera", &edit);
            import.write_all(b"module lib;").unwrap();
            drop(import);

            let warning =
                "Warning: $PWD/a.vera changed during the run; the report is on its old text\n";
            let stderr = [if edit == program { "" } else { warning }, &usual.stderr].concat();
            assert_eq!(running.finish(&project).parts(), (usual.code, &*usual.stdout, &*stderr));
        }
    }
}
