//! Finds the Z3 library and loads it, in workers only.
//!
//! Loading it takes milliseconds, which a command that solves nothing should not pay, and a program
//! that is linked to a missing library cannot even say so. Every Z3 function is therefore a jump
//! through a table (`build/entry_points.rs`), and none may be called before [`load_z3`] succeeds.
//!
//! If `VERA_Z3_LIB_DIR` is set, the library is sought in that folder alone. Otherwise it is sought
//! in the executable's package, and then in the folder that the build used. A build for a package
//! leaves that last folder out: see [`PACKAGED_VARIABLE`].

use std::env;
use std::ffi::c_void;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL};

/// The only version of Z3 that is accepted: it decides resource counts and models.
pub const Z3_VERSION: &str = env!("VERA_Z3_VERSION");
/// The name of the library's file.
pub const Z3_FILE: &str = env!("VERA_Z3_FILE");
/// Where the build found the library.
pub const Z3_BUILD_FOLDER: &str = env!("VERA_Z3_BUILD_FOLDER");
/// Where a package keeps the library, from the folder that holds its `bin`.
pub const Z3_PACKAGE_FOLDER: &str = "lib/vera";

/// The environment variable that makes a build one for a package. Its executables do not hold
/// [`Z3_BUILD_FOLDER`], so they never load a library from a path of the builder's machine.
pub const PACKAGED_VARIABLE: &str = env!("VERA_Z3_PACKAGED_VARIABLE");

const FOLDER_VARIABLE: &str = "VERA_Z3_LIB_DIR";

/// Where to look if the executable's package has no library.
#[cfg(not(packaged))]
const FALLBACK_FOLDER: Option<&str> = Some(Z3_BUILD_FOLDER);
#[cfg(packaged)]
const FALLBACK_FOLDER: Option<&str> = None;

/// The name of each slot of the table, ended by a zero.
const FUNCTIONS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/z3_functions.txt"));

unsafe extern "C" {
    /// The first slot of the table.
    static mut vera_z3_table: *mut c_void;
}

/// Why the Z3 library cannot be used. The text says how to mend that.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Z3Unavailable(String);

fn unavailable(cause: String) -> Z3Unavailable {
    Z3Unavailable(format!(
        "{cause}. Install vera again, or set {FOLDER_VARIABLE} to a folder that holds Z3 {Z3_VERSION}'s \
         {Z3_FILE}"
    ))
}

/// Why a worker could not load the library that this process found.
static LOAD_FAILURE: OnceLock<Z3Unavailable> = OnceLock::new();

/// Fails if the library is missing, or if a worker has failed to load it. Loads nothing.
pub fn check_z3() -> Result<(), Z3Unavailable> {
    match LOAD_FAILURE.get() {
        Some(failure) => Err(failure.clone()),
        None => find().map(drop),
    }
}

pub(crate) fn record_load_failure(reason: &str) {
    _ = LOAD_FAILURE.set(Z3Unavailable(reason.to_owned()));
}

/// Makes Z3's functions callable in this process.
pub(crate) fn load_z3() -> Result<(), Z3Unavailable> {
    static LOADED: OnceLock<Result<(), Z3Unavailable>> = OnceLock::new();
    let load = || {
        let path = find()?;
        bind(&path).map_err(|why| unavailable(format!("cannot load {}: {why}", path.display())))
    };
    LOADED.get_or_init(load).clone()
}

fn find() -> Result<PathBuf, Z3Unavailable> {
    let folders = folders();
    folders.iter().map(|folder| folder.join(Z3_FILE)).find(|path| path.is_file()).ok_or_else(|| {
        let folders: Vec<_> = folders.iter().map(|folder| folder.to_string_lossy()).collect();
        unavailable(format!("the Z3 library is not in {}", folders.join(" or ")))
    })
}

fn folders() -> Vec<PathBuf> {
    if let Some(chosen) = env::var_os(FOLDER_VARIABLE).filter(|value| !value.is_empty()) {
        return vec![chosen.into()];
    }
    let program = env::current_exe().map(|path| path.canonicalize().unwrap_or(path));
    let prefix = program.ok().and_then(|path| Some(path.parent()?.parent()?.to_owned()));
    let in_package = prefix.map(|prefix| prefix.join(Z3_PACKAGE_FOLDER));
    in_package.into_iter().chain(FALLBACK_FOLDER.map(PathBuf::from)).collect()
}

/// Loads the library, fills the table with its functions, and checks its version.
fn bind(path: &Path) -> Result<(), String> {
    let cause = |error: libloading::Error| {
        std::error::Error::source(&error).map_or_else(|| error.to_string(), ToString::to_string)
    };
    // SAFETY: Z3's initialisers ask nothing of the process. The library is never unloaded.
    let library = unsafe { Library::open(Some(path), RTLD_LAZY | RTLD_LOCAL) }.map_err(cause)?;
    let library = std::mem::ManuallyDrop::new(library);
    for (index, name) in FUNCTIONS.split_inclusive(|&byte| byte == 0).enumerate() {
        // SAFETY: the table has a slot for each name, and nothing jumps through it until we return.
        unsafe {
            let function = library.get::<*mut c_void>(name).map_err(cause)?;
            (&raw mut vera_z3_table).add(index).write(function.into_raw());
        }
    }
    let [mut major, mut minor, mut patch, mut revision] = [0; 4];
    // SAFETY: the table is full, and each pointer is to a live number.
    unsafe { z3_sys::Z3_get_version(&mut major, &mut minor, &mut patch, &mut revision) };
    let version = format!("{major}.{minor}.{patch}");
    if version == Z3_VERSION { Ok(()) } else { Err(format!("it is Z3 {version}")) }
}
