//! Lets the binary find the Z3 library without help from the environment.

fn main() -> Result<(), std::env::VarError> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", std::env::var("DEP_VERA_Z3_LIB_DIR")?);
    Ok(())
}
