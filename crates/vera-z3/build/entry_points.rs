//! Stands in for Z3 at link time, so that a program starts without loading it.
//!
//! Each function of Z3's interface becomes one jump through a table, which `src/library.rs` fills.
//! A jump leaves the arguments and the stack alone, so it needs no signature. The archive is called
//! `z3`, which also answers the `-lz3` of `z3-sys`.

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use object::{Object, ObjectSymbol};

use crate::settings::variable;

pub(crate) fn link(library: &Path) -> Result<(), Box<dyn Error>> {
    let macos = variable("CARGO_CFG_TARGET_OS")? == "macos";
    let arch = variable("CARGO_CFG_TARGET_ARCH")?;
    let (prefix, hidden) = if macos { ("_", ".private_extern") } else { ("", ".hidden") };
    let table = format!("{prefix}vera_z3_table");

    let bytes = fs::read(library)?;
    let file = object::File::parse(&*bytes)?;
    let functions: Vec<&str> = if macos { file.symbols() } else { file.dynamic_symbols() }
        .filter(|symbol| symbol.is_global() && symbol.is_definition())
        .filter_map(|symbol| symbol.name().ok()?.strip_prefix(prefix))
        .filter(|name| name.starts_with("Z3_"))
        .collect();

    let mut code = String::from(".text\n");
    for (index, name) in functions.iter().enumerate() {
        let slot = format!("{table}+{}", 8 * index);
        let jump = match (arch.as_str(), macos) {
            ("x86_64", _) => format!("jmp *{slot}(%rip)"),
            ("aarch64", false) => format!("adrp x16, {slot}\nldr x16, [x16, :lo12:{slot}]\nbr x16"),
            ("aarch64", true) => {
                format!("adrp x16, ({slot})@PAGE\nldr x16, [x16, ({slot})@PAGEOFF]\nbr x16")
            }
            _ => return Err(format!("Vera builds for x86-64 and Arm64, not for {arch}").into()),
        };
        let name = format!("{prefix}{name}");
        writeln!(code, ".p2align 2\n.globl {name}\n{hidden} {name}\n{name}:\n{jump}")?;
    }
    let size = 8 * functions.len();
    writeln!(code, ".data\n.p2align 3\n.globl {table}\n{hidden} {table}\n{table}:\n.space {size}")?;
    if !macos {
        // Without it the linker makes the stack executable.
        code += ".section .note.GNU-stack,\"\",@progbits\n";
    }

    let out = PathBuf::from(variable("OUT_DIR")?);
    fs::write(out.join("z3_functions.txt"), functions.join("\0") + "\0")?;
    let source = out.join("z3.s");
    fs::write(&source, code)?;
    Ok(cc::Build::new().file(source).try_compile("z3")?)
}
