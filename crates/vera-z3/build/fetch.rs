//! Finds the library for a build, fetching the Z3 team's wheel once for each user.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use crate::settings::{FOLDER_VARIABLE, VERSION, variable};

/// The folder that holds the library, whose file is `name`.
pub(crate) fn folder_of(name: &str) -> Result<PathBuf, String> {
    match env::var_os(FOLDER_VARIABLE).filter(|value| !value.is_empty()) {
        Some(folder) => chosen_folder(folder.into(), name),
        None => fetched_folder(name),
    }
}

fn chosen_folder(folder: PathBuf, name: &str) -> Result<PathBuf, String> {
    if folder.is_absolute() && folder.join(name).is_file() {
        return Ok(folder);
    }
    Err(format!(
        "{FOLDER_VARIABLE} is {}, which is not the absolute path of a folder that holds {name}.\n\
         Unset it to have Z3 downloaded.",
        folder.display()
    ))
}

fn fetched_folder(name: &str) -> Result<PathBuf, String> {
    let arch = variable("CARGO_CFG_TARGET_ARCH")?;
    let folder = data_folder()?.join("vera").join(format!("z3-{VERSION}-{arch}"));
    let library = folder.join(name);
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
        let staged = staging.join("z3/lib").join(name);
        let _ = fs::File::open(&staged).and_then(|file| file.set_modified(std::time::UNIX_EPOCH));
        fs::rename(staged, &library).map_err(cannot_write(&library))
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

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> String {
    move |error| {
        format!(
            "Cannot write {}: {error}.\nXDG_DATA_HOME chooses where Z3 is kept.",
            path.display()
        )
    }
}
