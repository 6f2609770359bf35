//! What packaging reads in an executable.

use object::{ImportFlags, Object};

use super::Error;

/// Whether the executable holds the path of `folder`.
pub(super) fn names_folder(binary: &[u8], folder: &str) -> bool {
    memchr::memmem::find(binary, folder.as_bytes()).is_some()
}

/// The `N` of the newest `GLIBC_2.N` from which a symbol is taken.
pub(super) fn glibc_needed(binary: &[u8]) -> Result<u32, Error> {
    let mut newest = 0;
    for import in object::File::parse(binary)?.imports()? {
        if let ImportFlags::Elf { version: Some(version), .. } = import?.flags() {
            newest = newest.max(glibc_minor(version).unwrap_or(0));
        }
    }
    Ok(newest)
}

fn glibc_minor(version: &[u8]) -> Option<u32> {
    str::from_utf8(version).ok()?.strip_prefix("GLIBC_2.")?.split('.').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_of_other_libraries_do_not_count() {
        let minors = ["GLIBC_2.34", "GLIBC_2.3.4", "GLIBCXX_3.4.22", "GLIBC_PRIVATE"];
        assert_eq!(minors.map(|it| glibc_minor(it.as_bytes())), [Some(34), Some(3), None, None]);
    }
}
