//! Provides the pinned Z3 library, fetching the Z3 team's wheel once for each user.
//!
//! One version is pinned because it decides resource counts and models. Also digests this crate's
//! source, which decides them too, for the keys of the outcome store.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

const VERSION: &str = "5.5.0";
const OVERRIDE: &str = "VERA_Z3_LIB_DIR";

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=z3-wheel.txt");
    println!("cargo::rerun-if-env-changed={OVERRIDE}");
    println!("cargo::rerun-if-changed=src");
    match source_digest() {
        Ok(digest) => println!("cargo::rustc-env=VERA_SOLVER_SOURCE_DIGEST={digest}"),
        Err(error) => {
            eprintln!("Cannot read the solver's source: {error}");
            return ExitCode::FAILURE;
        }
    }
    match provide() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            eprintln!("To use your own Z3 {VERSION}, set {OVERRIDE} to the folder of its library.");
            ExitCode::FAILURE
        }
    }
}

fn source_digest() -> io::Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    for entry in walkdir::WalkDir::new("src").sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            hasher.update(blake3::hash(&fs::read(path)?).as_bytes());
        }
    }
    Ok(hasher.finalize())
}

/// What the linker and the loader call the library.
struct Names {
    link: &'static str,
    load: &'static str,
}

fn provide() -> Result<(), String> {
    let names = match variable("CARGO_CFG_TARGET_OS")?.as_str() {
        "linux" => Names { link: "libz3.so", load: "libz3.so.5.5" },
        "macos" => Names { link: "libz3.dylib", load: "libz3.5.5.dylib" },
        other => return Err(format!("Vera builds on Linux and macOS, not on {other}.")),
    };
    let folder = match env::var_os(OVERRIDE).filter(|value| !value.is_empty()) {
        Some(folder) => chosen_folder(folder.into(), &names)?,
        None => fetched_folder(&names)?,
    };
    let library = folder.join(names.load);

    // Cargo puts `OUT_DIR` on the loader's path, so tests need no run path of their own.
    let out = PathBuf::from(variable("OUT_DIR")?);
    for name in [names.link, names.load] {
        let link = out.join(name);
        let _ = fs::remove_file(&link);
        std::os::unix::fs::symlink(&library, &link).map_err(cannot_write(&link))?;
    }
    // A deleted library counts as changed, so the next build restores it.
    println!("cargo::rerun-if-changed={}", library.display());
    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::metadata=lib_dir={}", folder.display());
    Ok(())
}

fn chosen_folder(folder: PathBuf, names: &Names) -> Result<PathBuf, String> {
    if folder.is_absolute() && folder.join(names.load).is_file() {
        return Ok(folder);
    }
    Err(format!(
        "{OVERRIDE} is {}, which is not the absolute path of a folder that holds {}.\n\
         Unset it to have Z3 downloaded.",
        folder.display(),
        names.load
    ))
}

fn fetched_folder(names: &Names) -> Result<PathBuf, String> {
    let arch = variable("CARGO_CFG_TARGET_ARCH")?;
    let folder = data_folder()?.join("vera").join(format!("z3-{VERSION}-{arch}"));
    let library = folder.join(names.load);
    if library.is_file() {
        return Ok(folder);
    }
    if variable("HOST")? != variable("TARGET")? {
        return Err("Z3 is downloaded only for the machine that builds.".to_owned());
    }

    fs::create_dir_all(&folder).map_err(cannot_write(&folder))?;
    let lock_path = folder.join("lock");
    let lock = fs::File::create(&lock_path).map_err(cannot_write(&lock_path))?;
    lock.lock().map_err(cannot_write(&lock_path))?;
    if library.is_file() {
        return Ok(folder);
    }

    // The library appears by one rename, so no build ever sees half of it.
    let staging = folder.join("staging");
    let _ = fs::remove_dir_all(&staging);
    let installed = download(&staging).and_then(|()| {
        // Dated as new, the library would make Cargo run this script once more.
        let staged = staging.join("z3/lib").join(names.load);
        let _ = fs::File::open(&staged).and_then(|file| file.set_modified(std::time::UNIX_EPOCH));
        fs::rename(staged, &library).map_err(cannot_write(&library))?;
        let link = folder.join(names.link);
        let _ = fs::remove_file(&link);
        std::os::unix::fs::symlink(names.load, &link).map_err(cannot_write(&link))
    });
    let _ = fs::remove_dir_all(&staging);
    installed.map(|()| folder)
}

fn download(staging: &Path) -> Result<(), String> {
    let pip = || {
        let mut command = Command::new("python3");
        command.args(["-m", "pip"]);
        command
    };
    if !pip().arg("--version").output().is_ok_and(|output| output.status.success()) {
        return Err(format!(
            "The first build downloads Z3 {VERSION} with `python3 -m pip`, which does not run here.\n\
             Install Python 3 and pip (Debian, Ubuntu: `apt install python3-pip`) and build again."
        ));
    }
    let output = pip()
        .args(["install", "--no-deps", "--no-compile", "--only-binary=:all:", "--require-hashes"])
        .args(["-r", "z3-wheel.txt", "--target"])
        .arg(staging)
        .env("PIP_USER", "0")
        .env("PIP_REQUIRE_VIRTUALENV", "0")
        .output()
        .map_err(|error| format!("Cannot run pip: {error}."))?;
    if output.status.success() {
        return Ok(());
    }
    Err(format!(
        "pip could not download Z3 {VERSION}:\n{}\n\
         Check the network and pip's index settings, and build again. There are wheels for\n\
         macOS 13, x86-64 Linux with glibc 2.27, and Arm Linux with glibc 2.38, or later.",
        String::from_utf8_lossy(&output.stderr).trim_end()
    ))
}

fn data_folder() -> Result<PathBuf, String> {
    env::var_os("XDG_DATA_HOME")
        .map(PathBuf::from)
        .filter(|folder| folder.is_absolute())
        .or_else(|| Some(env::home_dir()?.join(".local/share")))
        .ok_or_else(|| "There is no folder to keep Z3 in: set HOME or XDG_DATA_HOME.".to_owned())
}

fn variable(name: &str) -> Result<String, String> {
    env::var(name).map_err(|error| format!("Cannot read {name}: {error}."))
}

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> String {
    move |error| {
        format!(
            "Cannot write {}: {error}.\nXDG_DATA_HOME chooses where Z3 is kept.",
            path.display()
        )
    }
}
