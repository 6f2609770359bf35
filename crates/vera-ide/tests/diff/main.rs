//! Whether a new version keeps the promises of the old one. Each that is kept has a near miss.

mod contracts;
mod random_contracts;

use vera_ide::{BrokenPromise, Change, FileVersions, Host};

/// What `new` breaks. `#` stands for a trivial pure contract.
fn broken_in(host: &mut Host, old: &str, new: &str) -> Vec<BrokenPromise> {
    let files = FileVersions { old: "/old/main.vera".into(), new: "/new/main.vera".into() };
    let mut change = Change::new();
    for (path, text) in [(&files.old, old), (&files.new, new)] {
        change.set_text(path, text.replace(" # ", " requires(true) ensures(true) effects(pure) "));
    }
    host.apply(change);
    host.snapshot().diff(&[files]).unwrap()
}
