//! `cargo xtask bench`: time by phase, Z3's share and peak memory, as a Markdown table.

mod measure;
mod workloads;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use vera_ide::{Cancelled, Options};

pub use self::measure::{Measurement, measure};
pub use self::workloads::Shape;

/// Each shape at two sizes, ten times apart.
const GENERATED: [(&str, Shape, usize); 6] = [
    ("1,000 functions", Shape::File, 1_000),
    ("10,000 functions", Shape::File, 10_000),
    ("Imports 100 deep", Shape::Deep, 500),
    ("Imports 1,000 deep", Shape::Deep, 5_000),
    ("Imports 100 wide", Shape::Wide, 500),
    ("Imports 1,000 wide", Shape::Wide, 5_000),
];

/// The command's arguments.
#[derive(clap::Args)]
pub struct Bench {
    /// Folders to measure, each as one project [default: generated programs and the examples]
    folders: Vec<PathBuf>,
    /// How many functions to verify at once
    #[arg(long, value_name = "N", default_value_t = Options::default().jobs)]
    jobs: NonZeroUsize,
    /// Print the cells for one folder, measured in this process
    #[arg(long, hide = true)]
    row: Option<PathBuf>,
}

/// Why a row is missing.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error("there is no .vera file in {}", .0.display())]
    NoPrograms(PathBuf),
    #[error("measuring {0} failed")]
    Failed(String),
}

impl Bench {
    /// Prints the table, a row as soon as it is measured.
    pub fn run(&self) -> Result<(), Error> {
        let mut out = io::stdout();
        if let Some(folder) = &self.row {
            let mut options = Options::default();
            (options.jobs, options.spare_workers) = (self.jobs, false);
            return match measure(folder, options)? {
                Measurement { files: 0, .. } => Err(Error::NoPrograms(folder.clone())),
                found => Ok(writeln!(out, "{found} |")?),
            };
        }
        if cfg!(debug_assertions) {
            eprintln!("This is a debug build. `cargo xtask-release bench` gives the real figures.");
        }
        let columns = measure::HEADINGS.split('|').count() + 1;
        writeln!(out, "| Workload | {} |\n{}|", measure::HEADINGS, "|---".repeat(columns))?;
        for folder in &self.folders {
            self.row(&folder.display().to_string(), folder)?;
        }
        if self.folders.is_empty() {
            for (name, shape, functions) in GENERATED {
                let folder = tempfile::tempdir()?;
                shape.write(folder.path(), functions)?;
                self.row(name, folder.path())?;
            }
            self.row("`test-data/examples`", &crate::test_data().join("examples"))?;
        }
        Ok(())
    }

    /// In a process of its own, whose peak memory is this workload's.
    fn row(&self, name: &str, folder: &Path) -> Result<(), Error> {
        write!(io::stdout(), "| {name} | ")?;
        io::stdout().flush()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["bench", "--jobs", &self.jobs.to_string(), "--row"]).arg(folder);
        command.status()?.success().then_some(()).ok_or_else(|| Error::Failed(name.to_owned()))
    }
}
