//! The `.tar.gz`, which holds one folder.

use std::env::consts::ARCH;
use std::io;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::{Entry, VERSION};

/// 1980, as in the wheel: some tools take a time of zero for a fault.
const MODIFIED: u64 = 315_532_800;

pub(super) fn pack(tree: &[Entry], licences: &[Entry]) -> io::Result<Entry> {
    let name = format!("vera-{VERSION}-{ARCH}-linux");
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    for (folder, entries) in [("", tree), ("share/doc/vera/", licences)] {
        for entry in entries {
            let mut header = tar::Header::new_gnu();
            header.set_size(entry.bytes.len() as u64);
            header.set_mode(entry.mode());
            header.set_mtime(MODIFIED);
            header.set_uid(0);
            header.set_gid(0);
            tar.append_data(&mut header, format!("{name}/{folder}{}", entry.path), &*entry.bytes)?;
        }
    }
    Ok(Entry::new(format!("{name}.tar.gz"), tar.into_inner()?.finish()?))
}
