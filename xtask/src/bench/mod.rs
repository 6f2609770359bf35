//! `cargo xtask bench` times a `vera` binary, and the reference beside it, as a user meets them:
//! through the command line and the language server.
//!
//! Every timed answer is checked, so that a tool cannot win by doing less. `docs/performance.md`
//! states the method, and `--write` puts the table there.

mod command_line;
mod editor;
mod table;
mod workloads;

use std::fs;
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use self::command_line::Job;
use self::table::grouped;
pub use self::table::{Row, Table};
use self::workloads::GROUP_SIZE;

/// The size of a file that a person might write.
const SMALL: usize = 4 * GROUP_SIZE;
/// The long loop has this many turns for each function of the large file.
const TURNS_PER_FUNCTION: usize = 50_000;
/// A job is not repeated once it has taken this long. The reference needs minutes for some.
const MAX_REPEAT_TIME: Duration = Duration::from_secs(5);

/// The command's arguments.
#[derive(clap::Args)]
pub struct Bench {
    /// The binary to time
    #[arg(long, value_name = "PATH", default_value = "target/release/vera")]
    pub vera: PathBuf,
    /// The reference compiler's `vera`, to time beside it
    #[arg(long, value_name = "PATH")]
    pub reference: Option<PathBuf>,
    /// How many functions the large file has. The other large inputs grow with it
    #[arg(long, value_name = "N", default_value = "1000")]
    pub functions: NonZeroUsize,
    /// Take the median of at most this many runs
    #[arg(long, value_name = "N", default_value = "15")]
    pub runs: NonZeroUsize,
    /// Also replace the table in docs/performance.md
    #[arg(long)]
    pub write: bool,
}

/// Why there is no table.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("cannot use {}: {cause}. `cargo build --release` makes the default binary", path.display())]
    NoBinary { path: PathBuf, cause: io::Error },
    #[error("{} did not give the expected answer to `{job}`:\n{answer}", tool.display())]
    WrongAnswer { tool: PathBuf, job: String, answer: String },
    #[error("{} has no place marked for the table", .0.display())]
    NoPlaceForTable(PathBuf),
}

impl Bench {
    /// Prints the table once it is complete. Meanwhile stderr names the job in hand.
    pub fn run(&self) -> Result<(), Error> {
        let table = self.measure()?;
        print!("{table}");
        if self.write {
            table.write_into(
                &Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/performance.md"),
            )?;
        }
        Ok(())
    }

    /// Times every job.
    pub fn measure(&self) -> Result<Table, Error> {
        let scratch = tempfile::tempdir()?;
        let folder = scratch.path();
        let ours = Tool::new(&self.vera, folder)?;
        let reference = self.reference.as_ref().map(|path| Tool::new(path, folder)).transpose()?;
        let large = self.functions.get().next_multiple_of(GROUP_SIZE);

        let mut rows = Vec::new();
        for (name, job) in command_line_jobs(folder, large)? {
            eprintln!("Timing {name}");
            let mut row = Row { name, ours: job.time(&ours, &[], self.runs)?, reference: None };
            if let (Some(reference), Some(flags)) = (&reference, job.reference_flags()) {
                row.reference = Some(job.time(reference, flags, self.runs)?);
            }
            rows.push(row);
        }

        eprintln!("Timing the language server");
        let edit_with = |tool| editor::time(tool, large, self.runs);
        let our_times = edit_with(&ours)?;
        let reference_times = reference.as_ref().map(edit_with).transpose()?;
        for (index, action) in editor::ACTIONS.iter().enumerate() {
            rows.push(Row {
                name: format!("Editor, {} functions: {action}", grouped(large)),
                ours: our_times[index],
                reference: reference_times.map(|times| times[index]),
            });
        }
        let reference_version = reference.as_ref().map(Tool::version).transpose()?;
        Ok(Table::new(rows, reference_version))
    }
}

/// Writes the inputs into `folder`, and gives each job with the name of its row.
fn command_line_jobs(folder: &Path, large: usize) -> io::Result<Vec<(String, Job)>> {
    let (huge, turns) = (10 * large, TURNS_PER_FUNCTION * large);
    fs::write(folder.join("small.vera"), workloads::program(SMALL))?;
    fs::write(folder.join("large.vera"), workloads::program(large))?;
    fs::write(folder.join("huge.vera"), workloads::program(huge))?;
    fs::write(folder.join("loop.vera"), workloads::LOOP)?;
    workloads::write_project(&folder.join("project"), large)?;

    let project_size = grouped(GROUP_SIZE * large);
    let (large, huge) = (grouped(large), grouped(huge));
    Ok(vec![
        (format!("`check`, {SMALL} functions"), Job::Check("small.vera")),
        (format!("`verify`, {SMALL} functions"), Job::Verify("small.vera")),
        (format!("`check`, {large} functions"), Job::Check("large.vera")),
        (format!("`verify`, {large} functions"), Job::Verify("large.vera")),
        (format!("`verify`, {large} functions, from the cache"), Job::VerifyCached("large.vera")),
        (format!("`verify`, {huge} functions"), Job::VerifyAlone("huge.vera")),
        (
            format!("`verify`, {project_size} functions in {large} files"),
            Job::VerifyAlone("project"),
        ),
        ("`run`, a loop of 1,000 turns".to_owned(), Job::Run("loop.vera", 1000)),
        (format!("`run`, a loop of {} turns", grouped(turns)), Job::Run("loop.vera", turns)),
    ])
}

/// A `vera` program, ours or the reference, and the folder of inputs in which it runs.
struct Tool<'a> {
    path: PathBuf,
    folder: &'a Path,
}

impl<'a> Tool<'a> {
    fn new(path: &Path, folder: &'a Path) -> Result<Tool<'a>, Error> {
        match path.canonicalize() {
            Ok(path) => Ok(Tool { path, folder }),
            Err(cause) => Err(Error::NoBinary { path: path.to_owned(), cause }),
        }
    }

    /// With the cache off, and none of the caller's settings that would change the work.
    fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.current_dir(self.folder).stdin(Stdio::null());
        command.env("VERA_CACHE", "off").env("VERA_CACHE_DIR", self.folder.join("cache"));
        command.env_remove("VERA_Z3_TIMEOUT_MS").env_remove("VERA_LOG");
        command
    }

    fn version(&self) -> io::Result<String> {
        let output = self.command().arg("version").output()?;
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    fn wrong_answer(&self, job: &str, answer: &str) -> Error {
        let answer = answer.chars().take(1000).collect();
        Error::WrongAnswer { tool: self.path.clone(), job: job.to_owned(), answer }
    }
}

/// Repeats a round of `N` timed steps, and gives the median time of each step.
fn medians<const N: usize>(
    runs: NonZeroUsize,
    mut round: impl FnMut() -> Result<[Duration; N], Error>,
) -> Result<[Duration; N], Error> {
    let mut rounds: Vec<[Duration; N]> = Vec::new();
    while rounds.len() < runs.get() && rounds.iter().flatten().sum::<Duration>() < MAX_REPEAT_TIME {
        rounds.push(round()?);
    }
    Ok(std::array::from_fn(|step| {
        let mut times: Vec<_> = rounds.iter().map(|times| times[step]).collect();
        times.sort();
        (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2
    }))
}
