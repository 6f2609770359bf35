//! `cargo xtask dist`: one tree of files, packed as an archive and as a wheel.
//!
//! The tree is a Unix prefix, in which `bin/vera` finds Z3 by a path from itself. The same binary
//! gives the same bytes.

mod archive;
mod binary;
mod licences;
mod wheel;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use vera_smt::{Z3_BUILD_FOLDER, Z3_FILE, Z3_PACKAGE_FOLDER};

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
    /// Package this build of vera, made on this machine [default: make a release build]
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
    #[error("the binary was not built with the Z3 in {Z3_BUILD_FOLDER}")]
    ForeignBinary,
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
        // Another build has other needs than the wheel's tag states, and a path as short as `/lib64`
        // could not be erased safely.
        if !Z3_BUILD_FOLDER.contains("/vera/z3-") {
            return Err(Error::OwnZ3);
        }
        let metadata = Metadata::read()?;
        let program = match &self.binary {
            Some(path) => std::path::absolute(path)?,
            None => {
                output(cargo().args(["build", "--locked", "--release"]))?;
                metadata.target_directory.join("release/vera")
            }
        };
        let mut vera = read(&program)?;
        binary::erase(&mut vera, Z3_BUILD_FOLDER)?;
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
