//! What packaging reads in an executable, and the one thing that it changes.

use object::{ImportFlags, Object};

use super::Error;

/// Overwrites the path of the builder's Z3, so that a package loads no library but its own.
pub(super) fn erase(binary: &mut [u8], folder: &str) -> Result<(), Error> {
    let places: Vec<usize> = memchr::memmem::find_iter(binary, folder).collect();
    for &start in &places {
        binary[start..start + folder.len()].fill(0);
    }
    if places.is_empty() { Err(Error::ForeignBinary) } else { Ok(()) }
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
    fn only_the_folder_is_erased_and_it_must_be_there() {
        let mut binary = *b"a/z3b/z3";
        erase(&mut binary, "/z3").unwrap();
        assert_eq!(&binary, b"a\0\0\0b\0\0\0");
        assert!(matches!(erase(&mut binary, "/z3"), Err(Error::ForeignBinary)));
    }

    #[test]
    fn versions_of_other_libraries_do_not_count() {
        let minors = ["GLIBC_2.34", "GLIBC_2.3.4", "GLIBCXX_3.4.22", "GLIBC_PRIVATE"];
        assert_eq!(minors.map(|it| glibc_minor(it.as_bytes())), [Some(34), Some(3), None, None]);
    }
}
