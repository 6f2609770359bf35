//! `cargo xtask dist`: one tree of files, packed as an archive and as a wheel.
//!
//! The tree is a Unix prefix, in which `bin/vera` finds Z3 by a path from itself. The binary is
//! built with `VERA_Z3_PACKAGED` set, so that it looks nowhere else, and is packed unchanged. The
//! same binary gives the same packages, byte for byte.

mod archive;
mod binary;
mod licences;
mod wheel;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use vera_z3::{PACKAGED_VARIABLE, Z3_BUILD_FOLDER, Z3_FILE, Z3_PACKAGE_FOLDER};

use self::licences::Metadata;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Where each shell looks, under a prefix.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/vera"),
    ("fish", "share/fish/vendor_completions.d/vera.fish"),
    ("zsh", "share/zsh/site-functions/_vera"),
];

/// The arguments of `cargo xtask dist`.
#[derive(clap::Args)]
pub struct Dist {
    /// Package this vera, built here with VERA_Z3_PACKAGED=1 [default: make a release build]
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// Where to write the packages [default: target/dist]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Why there is no package.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("packages are made only on Linux")]
    NotLinux,
    #[error("packages carry the Z3 that the build downloads: build without VERA_Z3_LIB_DIR")]
    OwnZ3,
    #[error("{0}: {1}")]
    File(PathBuf, io::Error),
    #[error("`{0}` failed")]
    Command(String),
    #[error(
        "the binary would look for Z3 in {Z3_BUILD_FOLDER}: build it with {PACKAGED_VARIABLE}=1"
    )]
    NotBuiltForPackage,
    #[error("the source of {0} has no licence file")]
    NoLicence(&'static str),
    #[error("cannot read the binary or the library: {0}")]
    Object(#[from] object::Error),
    #[error("cannot read Cargo's metadata: {0}")]
    Metadata(#[from] serde_json::Error),
    #[error("cannot make the wheel: {0}")]
    Zip(#[from] zip::result::ZipError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A file of a package.
struct Entry {
    path: String,
    bytes: Vec<u8>,
}

impl Entry {
    fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Entry {
        Entry { path: path.into(), bytes: bytes.into() }
    }

    fn mode(&self) -> u32 {
        if self.path.starts_with("bin/") { 0o755 } else { 0o644 }
    }
}

impl Dist {
    /// Gives the paths of the archive and the wheel.
    pub fn run(&self) -> Result<[PathBuf; 2], Error> {
        if !cfg!(target_os = "linux") {
            return Err(Error::NotLinux);
        }
        // Another build of Z3 may need libraries that the wheel's tag does not promise.
        if !Z3_BUILD_FOLDER.contains("/vera/z3-") {
            return Err(Error::OwnZ3);
        }
        let metadata = Metadata::read()?;
        let program = match &self.binary {
            Some(path) => std::path::absolute(path)?,
            None => {
                output(
                    cargo().args(["build", "--locked", "--release"]).env(PACKAGED_VARIABLE, "1"),
                )?;
                metadata.target_directory.join("release/vera")
            }
        };
        let vera = read(&program)?;
        if binary::names_folder(&vera, Z3_BUILD_FOLDER) {
            return Err(Error::NotBuiltForPackage);
        }
        if program.starts_with(&metadata.target_directory) {
            link_z3_into(&metadata.target_directory)?;
        }
        let z3 = read(&Path::new(Z3_BUILD_FOLDER).join(Z3_FILE))?;
        let glibc = binary::glibc_needed(&vera)?.max(binary::glibc_needed(&z3)?);

        let z3_path = format!("{Z3_PACKAGE_FOLDER}/{Z3_FILE}");
        let mut tree = vec![Entry::new("bin/vera", vera), Entry::new(z3_path, z3)];
        for (shell, path) in COMPLETIONS {
            let script = output(Command::new(&program).args(["completions", shell]))?;
            tree.push(Entry::new(path, script));
        }
        let licences = metadata.licences()?;

        let out = self.out.clone().unwrap_or_else(|| metadata.target_directory.join("dist"));
        fs::create_dir_all(&out).map_err(|error| Error::File(out.clone(), error))?;
        let save = |Entry { path, bytes }| {
            let path = out.join(path);
            fs::write(&path, bytes).map_err(|error| Error::File(path.clone(), error))?;
            Ok::<_, Error>(path)
        };
        Ok([save(archive::pack(&tree, &licences)?)?, save(wheel::pack(&tree, &licences, glibc)?)?])
    }
}

/// Gives Cargo's target directory the layout of a package, so that the binary that was built for
/// one still finds Z3 where Cargo left it.
fn link_z3_into(target_directory: &Path) -> Result<(), Error> {
    let folder = target_directory.join(Z3_PACKAGE_FOLDER);
    fs::create_dir_all(&folder).map_err(|error| Error::File(folder.clone(), error))?;
    let link = folder.join(Z3_FILE);
    // An earlier link may lead to a library that is gone. If it cannot be removed, the next line
    // fails.
    _ = fs::remove_file(&link);
    std::os::unix::fs::symlink(Path::new(Z3_BUILD_FOLDER).join(Z3_FILE), &link)
        .map_err(|error| Error::File(link, error))
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root());
    command
}

fn output(command: &mut Command) -> Result<Vec<u8>, Error> {
    match command.stderr(Stdio::inherit()).output() {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(_) => Err(Error::Command(format!("{command:?}"))),
        Err(error) => Err(Error::File(command.get_program().into(), error)),
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    fs::read(path).map_err(|error| Error::File(path.to_owned(), error))
}
