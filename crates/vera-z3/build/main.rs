//! Provides the pinned Z3 library, and the entry points through which a worker calls it.
//!
//! One version is pinned because it decides resource counts and models.

mod entry_points;
mod fetch;
mod settings;

use std::env;
use std::process::ExitCode;

use self::settings::{FOLDER_VARIABLE, PACKAGED_VARIABLE, VERSION, variable};

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=z3-wheel.txt");
    println!("cargo::rerun-if-env-changed={FOLDER_VARIABLE}");
    println!("cargo::rerun-if-env-changed={PACKAGED_VARIABLE}");
    println!("cargo::rustc-env=VERA_Z3_PACKAGED_VARIABLE={PACKAGED_VARIABLE}");
    println!("cargo::rustc-check-cfg=cfg(packaged)");
    if env::var_os(PACKAGED_VARIABLE).is_some_and(|value| !value.is_empty()) {
        println!("cargo::rustc-cfg=packaged");
    }
    match provide() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            eprintln!(
                "To use your own Z3 {VERSION}, set {FOLDER_VARIABLE} to the folder of its library."
            );
            ExitCode::FAILURE
        }
    }
}

fn provide() -> Result<(), String> {
    let name = match variable("CARGO_CFG_TARGET_OS")?.as_str() {
        "linux" => "libz3.so.5.5",
        "macos" => "libz3.5.5.dylib",
        other => return Err(format!("Vera builds on Linux and macOS, not on {other}.")),
    };
    let folder = fetch::folder_of(name)?;
    let library = folder.join(name);
    // A deleted library counts as changed, so the next build restores it.
    println!("cargo::rerun-if-changed={}", library.display());
    println!("cargo::rustc-env=VERA_Z3_VERSION={VERSION}");
    println!("cargo::rustc-env=VERA_Z3_FILE={name}");
    println!("cargo::rustc-env=VERA_Z3_BUILD_FOLDER={}", folder.display());
    // For dependents whose build scripts read `DEP_VERA_Z3_LIB_DIR`.
    println!("cargo::metadata=lib_dir={}", folder.display());
    entry_points::link(&library)
        .map_err(|error| format!("Cannot make the entry points of {}: {error}.", library.display()))
}
