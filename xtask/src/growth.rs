//! Measures how the cost of each command grows with its input. A benchmark: it judges no time.

mod shapes;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use self::shapes::{SHAPES, Shape};

const FACTOR: usize = 10;

/// Each command, and what keeps its runs alike.
const COMMANDS: [&[&str]; 4] =
    [&["check", "--jobs", "1"], &["verify", "--jobs", "1", "--cache", "off"], &["fmt"], &["run"]];

/// What to measure.
#[derive(clap::Args)]
pub struct Growth {
    /// Measure only the shapes whose names hold this text
    #[arg(default_value = "", hide_default_value = true)]
    filter: String,
    /// The binary to measure
    #[arg(long, value_name = "PATH", default_value = "target/release/vera")]
    vera: PathBuf,
    /// Take the least time of this many runs
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Divide every size by this, as for a debug build
    #[arg(long, value_name = "N", default_value = "1")]
    shrink: std::num::NonZeroUsize,
}

impl Growth {
    /// Prints a Markdown table, a row at a time. Fails if a command does not end as it should.
    pub fn run(&self) -> io::Result<()> {
        let vera = self.vera.canonicalize().map_err(|error| {
            io::Error::other(format!("{}: {error}; build it, or pass --vera", self.vera.display()))
        })?;
        adopt_orphans();
        let mut out = io::stdout();
        let headings = COMMANDS.map(|command| format!("`{}`", command[0]));
        writeln!(out, "| Shape | N | {} |\n|---|--:|--:|--:|--:|--:|", headings.join(" | "))?;
        for shape in SHAPES.iter().filter(|shape| shape.name.contains(&self.filter)) {
            let size = (shape.size / self.shrink).max(SMALLEST);
            let (small, large) = (write(shape, size)?, write(shape, size * FACTOR)?);
            write!(out, "| `{}` | {size} |", shape.name)?;
            for command in COMMANDS {
                if !shape.suits(command[0]) {
                    write!(out, " |")?;
                    continue;
                }
                let time = |folder: &Path| self.milliseconds(&vera, command, shape, folder);
                let (small, large) = (time(small.path())?, time(large.path())?);
                write!(out, " {small:.0} → {large:.0} ({:.1}×) |", large / small)?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn milliseconds(
        &self,
        vera: &Path,
        args: &[&str],
        shape: &Shape,
        folder: &Path,
    ) -> io::Result<f64> {
        let mut least = Duration::MAX;
        for _ in 0..self.runs {
            let before = time_of_children();
            let mut command = Command::new(vera);
            command.args(args).arg(shape.path).current_dir(folder);
            let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
            if !(status.success() || shape.is_flawed && status.code() == Some(1)) {
                return Err(io::Error::other(format!("{} of {}: {status}", args[0], shape.name)));
            }
            least = least.min(time_of_children() - before);
        }
        Ok(least.as_secs_f64() * 1e3)
    }
}

/// The programs name their eighth part.
const SMALLEST: usize = 8;

fn write(shape: &Shape, size: usize) -> io::Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    for (name, text) in shape.files(size) {
        std::fs::write(folder.path().join(name), text)?;
    }
    Ok(folder)
}

/// `vera` does not wait for its solver workers, whose time counts only for whoever does.
fn adopt_orphans() {
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_child_subreaper(true);
}

/// User and system time of every child so far, once all have ended.
fn time_of_children() -> Duration {
    // Waiting fails once no child is left.
    while nix::sys::wait::wait().is_ok() {}
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).expect("only an invalid argument fails");
    Duration::from_micros((usage.user_time() + usage.system_time()).num_microseconds() as u64)
}

#[cfg(test)]
mod tests {
    use vera_ide::{Host, Options};

    use super::*;

    #[test]
    fn only_the_shapes_that_should_have_errors_have_any() {
        let host = Host::new(Options::default());
        for shape in SHAPES {
            let folder = write(shape, SMALLEST).unwrap();
            let report = host.snapshot().check(folder.path().join("main.vera")).unwrap();
            assert_eq!(report.is_ok(), !shape.is_flawed, "{}", shape.name);
        }
    }
}
