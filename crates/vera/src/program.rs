//! Opens the one program that `vera run` or `vera test` is given.

use std::io;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use vera_ide::{Change, Host, Options};

use crate::analyze::{is_stdin, source_path};
use crate::names::Names;
use crate::output::Output;
use crate::{json, text};

pub(crate) struct Program {
    /// Never dropped: the process is about to end, which frees the database faster.
    pub(crate) host: ManuallyDrop<Host>,
    pub(crate) path: PathBuf,
    pub(crate) names: Names,
}

impl Program {
    /// `None` once the user has been told that stdin cannot be read.
    pub(crate) fn open(
        file: &Path,
        options: Options,
        as_json: bool,
        output: &mut Output,
    ) -> io::Result<Option<Self>> {
        let path = source_path(file);
        let mut host = ManuallyDrop::new(Host::new(options));
        if is_stdin(file) {
            let mut change = Change::new();
            match vera_ide::read_source(io::stdin().lock()) {
                Ok(text) => change.set_text(&path, text),
                Err(cause) => {
                    let message = format!("cannot read stdin: {cause}");
                    match as_json {
                        true => json::unread(&mut output.out, "-", &message)?,
                        false => text::failure(output, &message)?,
                    }
                    return Ok(None);
                }
            };
            host.apply(change);
        }
        let entry = host.snapshot().normalize(&path).map_err(io::Error::other)?;
        Ok(Some(Self { names: Names::new(file, &path, entry), host, path }))
    }
}
