//! Files, changes and cancellation, through the public API alone.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use tempfile::tempdir;
use vera_ide::{Change, Host, MAX_FILE_BYTES, Options, ReadError, read_source};

fn returning(name: &str, body: &str) -> String {
    format!("public fn {name}(-> @Int) requires(true) ensures(true) effects(pure) {{ {body} }}\n")
}

fn library(body: &str) -> String {
    format!("module lib;\n{}", returning("one", body))
}

/// The code of each error, or its description if it has none.
fn errors(host: &Host, path: impl AsRef<Path>) -> Vec<String> {
    let report = host.snapshot().check(path).unwrap();
    report.errors().map(|error| error.code.unwrap_or(&error.description).to_owned()).collect()
}

fn apply(host: &mut Host, edit: impl FnOnce(&mut Change) -> &mut Change) {
    let mut change = Change::new();
    edit(&mut change);
    host.apply(change);
}

const NONE: [&str; 0] = [];

#[test]
fn text_in_memory_hides_the_disk_until_it_is_cleared() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.vera");
    fs::write(&path, returning("f", "1")).unwrap();
    let mut host = Host::default();
    assert_eq!(errors(&host, &path), NONE);

    apply(&mut host, |change| change.set_text(&path, returning("f", "true")));
    assert_eq!(errors(&host, &path), ["E121"]);
    apply(&mut host, |change| change.reload(&path).reload_all());
    assert_eq!(errors(&host, &path), ["E121"]);
    apply(&mut host, |change| change.clear_text(&path));
    assert_eq!(errors(&host, &path), NONE);
}

#[test]
fn a_reload_notices_an_import_created_changed_and_deleted() {
    let folder = tempdir().unwrap();
    let (main, lib) = (folder.path().join("main.vera"), folder.path().join("lib.vera"));
    fs::write(&main, "import lib;\n").unwrap();
    let mut host = Host::default();
    assert_eq!(errors(&host, &main), ["E012"]);

    fs::write(&lib, library("1")).unwrap();
    assert_eq!(errors(&host, &main), ["E012"], "the disk is not read again unasked");
    apply(&mut host, |change| change.reload(&lib));
    assert_eq!(errors(&host, &main), NONE);

    fs::write(&lib, library("true")).unwrap();
    apply(&mut host, Change::reload_all);
    assert_eq!(errors(&host, &main), ["E121"]);

    fs::remove_file(&lib).unwrap();
    apply(&mut host, |change| change.reload(&lib));
    assert_eq!(errors(&host, &main), ["E012"]);
}

#[test]
fn a_change_cancels_snapshots_without_waiting_for_them() {
    let mut host = Host::default();
    apply(&mut host, |change| change.set_text("a.vera", returning("f", "1")));
    let old = host.snapshot();
    apply(&mut host, |change| change.set_text("a.vera", returning("f", "2")));
    assert!(old.check("a.vera").is_err());

    let newer = host.snapshot();
    assert!(newer.check("a.vera").is_ok());
    host.cancel();
    assert!(newer.verify("a.vera").is_err());
}

#[test]
fn equal_text_cancels_nothing_and_runs_nothing() {
    let mut options = Options::default();
    options.count_executions = true;
    let mut host = Host::new(options);
    apply(&mut host, |change| change.set_text("a.vera", returning("f", "true")));
    let snapshot = host.snapshot();
    let cold = snapshot.check("a.vera").unwrap();
    assert_eq!(host.take_executions().of("line_index"), 1);

    apply(&mut host, |change| change.set_text("./a.vera", returning("f", "true")));
    assert_eq!(snapshot.check("a.vera").unwrap(), cold);
    assert_eq!(host.take_executions().total(), 0);
}

#[test]
fn an_unreadable_file_names_the_cause() {
    let folder = tempdir().unwrap();
    let latin = folder.path().join("latin.vera");
    fs::write(&latin, b"-- fine\n-- caf\xe9\n").unwrap();
    let missing = latin.join("inside.vera");
    let host = Host::default();

    let (folder, latin) = (folder.path().to_str().unwrap(), latin.to_str().unwrap());
    assert_eq!(errors(&host, folder), [format!("cannot read {folder}: it is a directory")]);
    assert_eq!(
        errors(&host, latin),
        [format!(
            "cannot read {latin}: line 2 is not valid UTF-8; save the file as UTF-8, not as UTF-16 or Latin-1"
        )]
    );
    assert_eq!(errors(&host, &missing), [format!("file not found: {}", missing.display())]);
}

#[test]
fn reading_stops_at_the_size_limit() {
    use std::io::{Read, repeat};
    assert!(matches!(read_source(repeat(b' ')), Err(ReadError::TooLarge)));
    assert!(read_source(repeat(b' ').take(MAX_FILE_BYTES as u64)).is_ok());
}

#[test]
fn every_path_to_a_file_reaches_the_same_text() {
    let folder = tempdir().unwrap();
    let root = folder.path();
    fs::create_dir_all(root.join("real/inner")).unwrap();
    symlink("real/inner", root.join("link")).unwrap();
    let mut host = Host::default();
    apply(&mut host, |change| change.set_text(root.join("real/a.vera"), returning("f", "true")));

    for path in ["link/../a.vera", "real/./a.vera", "real/absent/../a.vera"] {
        assert_eq!(errors(&host, root.join(path)), ["E121"], "{path}");
    }
}

#[test]
fn a_loop_of_links_is_an_import_cycle() {
    let folder = tempdir().unwrap();
    symlink(".", folder.path().join("again")).unwrap();
    let main = folder.path().join("main.vera");
    fs::write(&main, "import again.lib;\n").unwrap();
    fs::write(folder.path().join("lib.vera"), "module again.lib;\nimport again.lib;\n").unwrap();
    assert_eq!(errors(&Host::default(), main), ["E011"]);
}

#[test]
fn a_link_that_leads_elsewhere_is_followed_again() {
    let folder = tempdir().unwrap();
    let root = folder.path();
    for (version, body) in [("v1", "1"), ("v2", "true")] {
        fs::create_dir(root.join(version)).unwrap();
        let text = library(body).replace("module lib", "module current.lib");
        fs::write(root.join(version).join("lib.vera"), text).unwrap();
    }
    let (main, link) = (root.join("main.vera"), root.join("current"));
    fs::write(&main, "import current.lib;\n").unwrap();
    symlink("v1", &link).unwrap();
    let mut host = Host::default();
    assert_eq!(errors(&host, &main), NONE);

    fs::remove_file(&link).unwrap();
    symlink("v2", &link).unwrap();
    apply(&mut host, Change::reload_all);
    assert_eq!(errors(&host, &main), ["E121"]);
}

#[test]
fn a_deep_program_can_be_verified_from_a_small_stack() {
    let mut host = Host::default();
    let body = format!("{}1{}", "if true then { ".repeat(150), " } else { 0 }".repeat(150));
    apply(&mut host, |change| change.set_text("a.vera", returning("f", &body)));
    let snapshot = host.snapshot();
    let asker = std::thread::Builder::new().stack_size(64 << 10);
    let report = asker.spawn(move || snapshot.verify("a.vera")).unwrap().join().unwrap().unwrap();
    assert_eq!(report.diagnostics, []);
    assert_eq!(report.verification.unwrap().tier1_verified(), 2);
}
