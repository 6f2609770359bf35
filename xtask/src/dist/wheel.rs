//! The wheel. It holds no Python: an installer puts the binary itself on the PATH.

use std::env::consts::ARCH;
use std::io::{Cursor, Write};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{Entry, Error, VERSION};

/// The reference's is `veralang`.
const NAME: &str = "vera-rs";

/// The tag of Z3's own x86-64 wheel, which also vouches for the C++ library that Z3 needs.
const OLDEST_GLIBC: u32 = 27;

/// `glibc` is the minor version that the files of `tree` need.
pub(super) fn pack(tree: &[Entry], licences: &[Entry], glibc: u32) -> Result<Entry, Error> {
    let stem = format!("{}-{VERSION}", NAME.replace('-', "_"));
    let tag = format!("py3-none-manylinux_2_{}_{ARCH}", glibc.max(OLDEST_GLIBC));
    let wheel =
        format!("Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\nTag: {tag}\n");
    let about = [Entry::new("METADATA", metadata(licences)), Entry::new("WHEEL", wheel)];

    let installed = tree.iter().map(|entry| match entry.path.strip_prefix("bin/") {
        Some(program) => (format!("{stem}.data/scripts/{program}"), entry),
        None => (format!("{stem}.data/data/{}", entry.path), entry),
    });
    let licences = licences.iter().map(|it| (format!("{stem}.dist-info/licenses/{}", it.path), it));
    let about = about.iter().map(|entry| (format!("{stem}.dist-info/{}", entry.path), entry));

    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    let mut record = String::new();
    for (path, entry) in installed.chain(licences).chain(about) {
        let digest = URL_SAFE_NO_PAD.encode(Sha256::digest(&entry.bytes));
        record += &format!("{path},sha256={digest},{}\n", entry.bytes.len());
        zip.start_file(path, options.unix_permissions(entry.mode()))?;
        zip.write_all(&entry.bytes)?;
    }
    let path = format!("{stem}.dist-info/RECORD");
    zip.start_file(&path, options.unix_permissions(0o644))?;
    writeln!(zip, "{record}{path},,")?;
    Ok(Entry::new(format!("{stem}-{tag}.whl"), zip.finish()?.into_inner()))
}

fn metadata(licences: &[Entry]) -> String {
    let files: String = licences.iter().map(|it| format!("License-File: {}\n", it.path)).collect();
    let language = vera_ide::LANGUAGE_VERSION;
    format!(
        "Metadata-Version: 2.4\nName: {NAME}\nVersion: {VERSION}\n\
         Summary: An independent toolchain for Vera {language}, with Z3\n{files}\n\
         Checks, proves, runs, tests and formats Vera programs. The reference compiler, veralang, \
         also installs a command called vera, so each needs an environment of its own.\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_record_lists_every_file_with_its_digest() {
        let tree = [Entry::new("bin/vera", "abc"), Entry::new("lib/vera/z3", "")];
        let wheel = pack(&tree, &[Entry::new("LICENSE", "MIT")], 34).unwrap();
        assert_eq!(wheel.path, format!("vera_rs-{VERSION}-py3-none-manylinux_2_34_{ARCH}.whl"));

        let mut zip = zip::ZipArchive::new(Cursor::new(wheel.bytes)).unwrap();
        let record = zip.by_name(&format!("vera_rs-{VERSION}.dist-info/RECORD")).unwrap();
        let record = std::io::read_to_string(record).unwrap();
        assert_eq!(record.lines().count(), zip.len());
        let program = format!("vera_rs-{VERSION}.data/scripts/vera");
        // The digest of "abc" is the first test vector of SHA-256.
        let line = format!("{program},sha256=ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0,3");
        assert_eq!(record.lines().next(), Some(&*line));
        assert_eq!(zip.by_name(&program).unwrap().unix_mode(), Some(0o100_755));
    }
}
