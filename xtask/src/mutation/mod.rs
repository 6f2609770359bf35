//! Mutation testing of obligation generation and encoding.
//!
//! A build for each mutant would take a day. So a copy of `vera-verify` is rewritten to hold every
//! mutant behind a switch, and this program is built once against that copy, and run again.

mod operators;
mod precheck;
mod schemata;
mod scratch;
mod suite;
mod switch;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use self::scratch::Scratch;
use self::suite::{MutantResult, Suite};

/// In the scratch folder: the number, line and name of each mutant.
const MUTANTS: &str = "mutants.tsv";
/// In the scratch folder: the name of each mutant that was killed, and the finding that did it.
const KILLED: &str = "killed.tsv";

/// Which mutants to try.
#[derive(Clone, Debug, clap::Args)]
pub struct Selection {
    /// Only the mutants whose name holds one of these texts, such as the name of a file
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Count as killed the mutants that earlier runs killed
    #[arg(long)]
    again: bool,
    /// Only this many, in an order that a hash of their names fixes
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Try the mutants, as the program that was built in this scratch folder
    #[arg(long, hide = true)]
    inside: Option<PathBuf>,
}

impl Selection {
    /// Prints each mutant that is not killed, and then the totals.
    pub fn run(&self) -> io::Result<()> {
        if let Some(folder) = &self.inside {
            return std::thread::scope(|scope| {
                let thread = std::thread::Builder::new().stack_size(switch::STACK_BYTES);
                let worker = thread.spawn_scoped(scope, || self.try_mutants(folder))?;
                worker.join().unwrap_or_else(|_| Err(io::Error::other("the runner panicked")))
            });
        }
        let scratch = Scratch::new()?;
        let (program, mutants) = scratch.build()?;
        fs::write(scratch.folder.join(MUTANTS), mutants)?;
        let mut inner = Command::new(program);
        inner.args(std::env::args_os().skip(1)).arg("--inside").arg(&scratch.folder);
        let status = inner.status()?;
        if status.success() { Ok(()) } else { Err(io::Error::other(status.to_string())) }
    }

    fn try_mutants(&self, folder: &Path) -> io::Result<()> {
        let mut suite = Suite::new(&folder.join("outcomes")).map_err(io::Error::other)?;
        // Many mutants panic, and their reports say so.
        std::panic::set_hook(Box::new(|_| {}));
        let path = folder.join(KILLED);
        let mut log = if self.again {
            File::options().append(true).open(&path)?
        } else {
            File::create(&path)?
        };
        let earlier = fs::read_to_string(path)?;
        let earlier: BTreeSet<_> = earlier.lines().filter_map(|it| it.split('\t').next()).collect();

        let all = fs::read_to_string(folder.join(MUTANTS))?;
        let (mut killed, mut survived, mut unreached) = (0, 0, 0);
        for [id, line, name] in self.choose(&all) {
            if earlier.contains(name) {
                killed += 1;
                continue;
            }
            let id = id.parse().map_err(io::Error::other)?;
            match suite.try_mutant(id).map_err(io::Error::other)? {
                MutantResult::Killed(cause) => {
                    killed += 1;
                    writeln!(log, "{name}\t{cause}")?;
                }
                MutantResult::Survived => {
                    survived += 1;
                    writeln!(io::stdout(), "{name} survived at line {line}")?;
                }
                MutantResult::Unreached => {
                    unreached += 1;
                    writeln!(io::stdout(), "{name} is unreached at line {line}")?;
                }
            }
        }
        writeln!(io::stdout(), "{killed} killed, {survived} survived, {unreached} unreached")
    }

    /// Shuffled, so that a run which is stopped early has tried a fair sample.
    fn choose<'a>(&self, all: &'a str) -> Vec<[&'a str; 3]> {
        let fields = |line: &'a str| line.split('\t').collect::<Vec<_>>().try_into().ok();
        let mut chosen: Vec<[&str; 3]> = all.lines().filter_map(fields).collect();
        chosen.retain(|[.., name]| {
            self.filter.is_empty() || self.filter.iter().any(|text| name.contains(text))
        });
        chosen.sort_by_cached_key(|[.., name]| {
            BuildHasherDefault::<DefaultHasher>::new().hash_one(name)
        });
        chosen.truncate(self.sample.unwrap_or(usize::MAX));
        chosen
    }
}
