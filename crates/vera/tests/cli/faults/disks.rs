//! Full disks, read-only folders, and a run that is ended while it writes the cache.

use std::fs::{self, File, Permissions};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;

use super::{FATAL_SIGNALS, Running, before_start, names_in, wait_for};
use crate::{PROVED, Project, Run, TIDY, UNTIDY};

impl Project {
    fn run_with_room_for(&self, bytes: u64, line: &str) -> Run {
        let limit = libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
        // SAFETY: `limit` is valid.
        let restrict = move || unsafe { _ = libc::setrlimit(libc::RLIMIT_FSIZE, &limit) };
        self.finish(before_start(&mut self.command(line), restrict))
    }

    /// Runs with these permissions on the paths, which bind even root.
    fn run_with_modes(&self, modes: &[(&str, u32)], line: &str) -> Run {
        const CAP_DAC_OVERRIDE: libc::c_ulong = 1;
        let set = |name, mode| {
            fs::set_permissions(self.path(name), Permissions::from_mode(mode)).unwrap()
        };
        modes.iter().for_each(|&(name, mode)| set(name, mode));
        // SAFETY: this request reads no memory. It fails for other users, who need none.
        let restrict = || unsafe { _ = libc::prctl(libc::PR_CAPBSET_DROP, CAP_DAC_OVERRIDE) };
        let run = self.finish(before_start(&mut self.command(line), restrict));
        modes.iter().for_each(|&(name, _)| set(name, 0o755));
        run
    }

    fn cache_file(&self) -> String {
        format!(".cache/{}", names_in(self, ".cache")[0])
    }
}

#[track_caller]
fn assert_only_a_cache_warning(run: &Run, usual: &Run) {
    assert_eq!((run.code, &run.stdout), (usual.code, &usual.stdout));
    let (warning, rest) = run.stderr.split_once('\n').unwrap_or_default();
    assert!(warning.starts_with("Warning: cannot use the cache in $PWD/.cache"), "{run}");
    assert_eq!(rest, usual.stderr);
}

#[track_caller]
fn assert_replayed(run: &Run) {
    assert_eq!(run.parts(), (Some(0), "Functions: 0 solved, 1 replayed\nSolver queries: 0\n", ""));
}

const REPLAY: &str = "verify --stats --quiet proved.vera";

#[test]
fn a_full_disk_under_the_cache_costs_a_warning() {
    for line in ["verify refuted.vera", "test refuted.vera", "why refuted.vera same"] {
        let usual = Project::new().run(line);
        // With no cache yet, with no room for a journal, and with room for part of one.
        for (is_warm, room) in [(false, 0), (true, 0), (true, 5000)] {
            let project = Project::new();
            if is_warm {
                project.run("verify proved.vera");
            }
            assert_only_a_cache_warning(&project.run_with_room_for(room, line), &usual);
            assert_eq!(project.run(line).parts(), usual.parts());
            if is_warm {
                assert_replayed(&project.run(REPLAY));
            }
        }
    }
}

#[test]
fn a_full_disk_leaves_a_file_that_fmt_writes_as_it_was() {
    let project = Project::new();
    project.write("src/a.vera", UNTIDY);
    for room in [0, 5] {
        let run = project.run_with_room_for(room, "fmt --write src");
        assert_eq!((run.code, &*run.stdout), (Some(1), ""));
        assert!(run.stderr.starts_with("Error: cannot write src/a.vera: File too large"), "{run}");
        assert_eq!(
            (names_in(&project, "src"), &*project.read("src/a.vera")),
            (vec!["a.vera".into()], UNTIDY)
        );
    }
    let dump = project.run_with_room_for(0, "verify --cache off --dump-smt2 out proved.vera");
    assert!(dump.code == Some(1) && dump.stderr.contains("cannot write to out"), "{dump}");
}

#[test]
fn a_read_only_folder_of_sources_changes_no_report() {
    let project = Project::new();
    project.write("src/a.vera", PROVED);
    project.write("src/b.sl", "check emp |- emp;");
    project.write("src/c.smt2", include_str!("../../../../../test-data/entail/segments.smt2"));
    for line in [
        "verify src",
        "run src/a.vera -- 1",
        "test src/a.vera",
        "why src/a.vera next",
        "fmt --write src",
        "entail src/b.sl",
        "entail src/c.smt2",
    ] {
        let run = project.run_with_modes(&[("src", 0o555), ("src/a.vera", 0o444)], line);
        assert_eq!((run.code, run.parts()), (Some(0), project.run(line).parts()), "{line}");
    }
}

#[test]
fn fmt_needs_leave_to_write_both_the_file_and_its_folder() {
    let project = Project::new();
    project.write("src/a.vera", UNTIDY);
    // The second may be written by others, but not by its owner.
    for (locked, cause) in [(("src", 0o555), "in its folder"), (("src/a.vera", 0o466), "denied")] {
        let run = project.run_with_modes(&[locked], "fmt --write src");
        assert!(run.code == Some(1) && run.stderr.contains(cause), "{run}");
        assert_eq!((names_in(&project, "src").len(), &*project.read("src/a.vera")), (1, UNTIDY));
    }
    assert_eq!(project.run_with_modes(&[], "fmt --write src").code, Some(0));
    assert_eq!(project.read("src/a.vera"), TIDY);
}

#[test]
fn a_read_only_cache_is_still_read() {
    let project = Project::new();
    let usual = project.run("verify --cache off refuted.vera");
    let unmade = project.run_with_modes(&[(".", 0o555)], "verify refuted.vera");
    assert_only_a_cache_warning(&unmade, &usual);

    project.run("verify proved.vera");
    let file = project.cache_file();
    for modes in [&[(".cache", 0o555)][..], &[(".cache", 0o555), (&file, 0o444)]] {
        assert_only_a_cache_warning(&project.run_with_modes(modes, "verify refuted.vera"), &usual);
        assert_replayed(&project.run_with_modes(modes, REPLAY));
        let clear = project.run_with_modes(modes, "cache clear");
        assert!(clear.code == Some(1) && clear.stderr.contains("denied"), "{clear}");
    }
}

#[test]
fn a_read_only_cache_file_is_not_replaced_though_its_folder_may_be_written() {
    let project = Project::new();
    let usual = project.run("verify --cache off refuted.vera");
    project.run("verify proved.vera");
    let file = project.cache_file();
    let before = fs::read(project.path(&file)).unwrap();
    let modes = [(file.as_str(), 0o444)];
    assert_only_a_cache_warning(&project.run_with_modes(&modes, "verify refuted.vera"), &usual);
    assert_eq!(fs::read(project.path(&file)).unwrap(), before);
    assert_replayed(&project.run_with_modes(&modes, REPLAY));
}

#[test]
fn a_run_that_is_ended_in_a_cache_write_leaves_the_cache_sound() {
    let usual = Project::new().run("verify refuted.vera");
    for signal in FATAL_SIGNALS {
        let project = Project::new();
        project.run("verify proved.vera");
        let file = project.cache_file();
        // A reader's lock, where SQLite takes it, lets a transaction begin but not commit.
        let reader = File::open(project.path(&file)).unwrap();
        let lock = libc::flock {
            l_type: libc::F_RDLCK as _,
            l_whence: 0,
            l_start: 0x4000_0002,
            l_len: 510,
            l_pid: 0,
        };
        // SAFETY: the descriptor is open and `lock` is valid.
        assert_eq!(unsafe { libc::fcntl(reader.as_raw_fd(), libc::F_SETLK, &lock) }, 0);
        let running = Running::start(&mut project.command("verify refuted.vera"));
        wait_for(|| project.path(&format!("{file}-journal")).exists().then_some(()));
        running.end_by(signal);
        drop(reader);

        assert_replayed(&project.run(REPLAY));
        assert_eq!(project.run("verify refuted.vera").parts(), usual.parts());
    }
}
