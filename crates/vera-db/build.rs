//! Digests all that a module's result is computed by, for the keys of stored results.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut hasher = blake3::Hasher::new();
    for input in inputs()?.iter().filter(|path| path.exists()) {
        println!("cargo::rerun-if-changed={}", input.display());
        for entry in walkdir::WalkDir::new(input).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                hasher.update(blake3::hash(&fs::read(entry.path())?).as_bytes());
            }
        }
    }
    // The compiler decides how a value is hashed, and the target how a float is computed.
    let compiler = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    hasher.update(&Command::new(compiler).arg("--version").output()?.stdout);
    hasher.update(env::var("TARGET").unwrap_or_default().as_bytes());
    println!("cargo::rustc-env=VERA_BUILD_DIGEST={}", hasher.finalize());
    Ok(())
}

/// The lock file, and the source of this crate and of the workspace's crates that it rests on.
fn inputs() -> io::Result<Vec<PathBuf>> {
    let mut names = vec!["vera-db".to_owned()];
    let mut inputs = vec![PathBuf::from("../../Cargo.lock")];
    let mut followed = 0;
    while let Some(name) = names.get(followed) {
        followed += 1;
        let folder = Path::new("..").join(name);
        inputs.extend(["src", "build", "build.rs", "Cargo.toml"].map(|it| folder.join(it)));
        let manifest = fs::read_to_string(folder.join("Cargo.toml"))?;
        for line in manifest.lines().filter(|line| line.starts_with("vera-")) {
            let dependency = line.split(['.', ' ']).next().unwrap_or(line).to_owned();
            if !names.contains(&dependency) {
                names.push(dependency);
            }
        }
    }
    Ok(inputs)
}
