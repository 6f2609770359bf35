//! The notices that go with a package: ours, Z3's, and those of the crates in the binary.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Deserialize;
use walkdir::WalkDir;

use super::{Entry, Error, cargo, output, read, root};

/// The crate that holds Z3's source, and the licence's place in it.
const Z3_SOURCE: (&str, &str) = ("z3-src", "z3/LICENSE.txt");

/// The part of `cargo metadata` that packaging needs.
#[derive(Deserialize)]
pub(super) struct Metadata {
    pub(super) target_directory: PathBuf,
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    manifest_path: PathBuf,
}

impl Metadata {
    pub(super) fn read() -> Result<Metadata, Error> {
        let json = output(cargo().args(["metadata", "--locked", "--format-version=1"]))?;
        Ok(serde_json::from_slice(&json)?)
    }

    pub(super) fn licences(&self) -> Result<Vec<Entry>, Error> {
        let (name, file) = Z3_SOURCE;
        let z3 = self.packages.iter().find(|it| it.name == name).ok_or(Error::NoLicence(name))?;
        Ok(vec![
            Entry::new("LICENSE", read(&root().join("LICENSE"))?),
            Entry::new("LICENSE-Z3", read(&z3.manifest_path.with_file_name(file))?),
            Entry::new("LICENSE-CRATES", self.notices_of_crates()?),
        ])
    }

    /// A list of the crates, then each different notice once, under the crates that carry it.
    fn notices_of_crates(&self) -> Result<String, Error> {
        let tree = ["tree", "--locked", "--package=vera", "--edges=normal,no-proc-macro"];
        let tree = output(cargo().args(tree).args(["--prefix=none", "--no-dedupe"]))?;
        let tree = String::from_utf8_lossy(&tree);
        // A crate of this workspace has its path after its version, and so matches no label.
        let linked: BTreeSet<&str> = tree.lines().collect();

        let mut text = String::from(
            "vera contains these Rust crates, unchanged from their published source.\n\n",
        );
        let mut notices: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
        for package in &self.packages {
            let label = format!("{} v{}", package.name, package.version);
            if linked.contains(&*label) {
                text +=
                    &format!("{label}: {}\n", package.license.as_deref().unwrap_or("see below"));
                for notice in package.notices()? {
                    notices.entry(notice).or_default().insert(&package.name);
                }
            }
        }
        for (notice, names) in notices {
            text +=
                &format!("\n==== {}\n\n{}\n", Vec::from_iter(names).join(", "), notice.trim_end());
        }
        Ok(text)
    }
}

impl Package {
    fn notices(&self) -> Result<Vec<String>, Error> {
        let mut notices = Vec::new();
        // Below the top too, for a C library that the crate bundles.
        for entry in WalkDir::new(self.manifest_path.with_file_name("")).sort_by_file_name() {
            let entry = entry.map_err(std::io::Error::from)?;
            let name = entry.file_name().to_string_lossy().to_uppercase();
            let is_notice = ["LICEN", "COPYING", "NOTICE"].iter().any(|it| name.starts_with(it));
            if is_notice && entry.path().is_file() && !name.ends_with(".RS") {
                notices.push(String::from_utf8_lossy(&read(entry.path())?).into_owned());
            }
        }
        Ok(notices)
    }
}
