//! The benchmark times programs that verify in full, and so no early exit.

use vera_ide::Options;
use xtask::bench::{Shape, measure};

#[test]
fn every_workload_is_proved_and_can_be_edited() {
    for (shape, files) in [(Shape::File, 1), (Shape::Deep, 3), (Shape::Wide, 4)] {
        let folder = tempfile::tempdir().unwrap();
        shape.write(folder.path(), 15).unwrap();
        let found = measure(folder.path(), Options::default()).unwrap();
        assert_eq!((found.files, found.rejected), (files, 0), "{shape:?}");
        assert!(found.obligations > 45 && found.proved == found.obligations, "{shape:?}: {found}");
        assert!(found.edit.is_some(), "{shape:?}");
    }
}
