//! Many files on one database.

use std::num::NonZeroUsize;

use vera_ide::{Change, Host, Options};

const LIBRARY: &str = "module lib;
public fn one(@Int -> @Int) requires(true) ensures(@Int.result > 0) effects(pure) { @Int.0 - @Int.0 + 1 }";

fn host(importers: &[String]) -> Host {
    let mut options = Options::default();
    (options.jobs, options.count_executions) = (NonZeroUsize::new(3).unwrap(), true);
    let mut host = Host::new(options);
    let mut change = Change::new();
    change.set_text("lib.vera", LIBRARY);
    for importer in importers {
        change.set_text(importer, "import lib;");
    }
    host.apply(change);
    host
}

#[test]
fn a_shared_module_is_parsed_once_and_the_order_is_kept() {
    let parses = |count| {
        let files: Vec<_> = (0..count).map(|n| format!("part_{n}.vera")).collect();
        let host = host(&files);
        let ask = |snapshot: &vera_ide::Snapshot, file: &String| {
            assert!(snapshot.verify(file)?.is_ok());
            Ok(file.clone())
        };
        assert_eq!(host.snapshot().map_files(&files, ask), Ok(files));
        host.take_executions().of("parse")
    };
    assert_eq!(parses(20), parses(1) + 19);
}

#[test]
fn progress_counts_functions() {
    let snapshot = host(&[]).snapshot();
    snapshot.verify("lib.vera").unwrap();
    snapshot.verify_function("lib.vera", "absent").unwrap();
    let progress = snapshot.progress().unwrap();
    assert_eq!((progress.done, progress.asked), (1, 1));
}
