//! The results as Markdown, with the machine that they came from.

use std::fmt;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use super::Error;

/// The table stands between these two lines of a page.
const START: &str = "<!-- `cargo xtask bench --write` replaces the text from here -->\n";
const END: &str = "<!-- to here. -->\n";

/// The median times of one job.
pub struct Row {
    pub name: String,
    pub ours: Duration,
    /// `None` if the reference was not asked.
    pub reference: Option<Duration>,
}

/// The results of one run of the benchmark.
pub struct Table {
    pub rows: Vec<Row>,
    machine: String,
    reference_version: Option<String>,
}

impl Table {
    pub(super) fn new(rows: Vec<Row>, reference_version: Option<String>) -> Table {
        Table { rows, machine: describe_machine(), reference_version }
    }

    /// Replaces the marked part of a page. The page is always wholly old or wholly new.
    pub fn write_into(&self, page: &Path) -> Result<(), Error> {
        let unmarked = || Error::NoPlaceForTable(page.to_owned());
        let text = fs::read_to_string(page)?;
        let (before, rest) = text.split_once(START).ok_or_else(unmarked)?;
        let (_, after) = rest.split_once(END).ok_or_else(unmarked)?;

        let mut staged = tempfile::NamedTempFile::new_in(page.with_file_name("."))?;
        write!(staged, "{before}{START}\n{self}\n{END}{after}")?;
        staged.as_file().set_permissions(fs::metadata(page)?.permissions())?;
        staged.persist(page).map_err(|failure| failure.error)?;
        Ok(())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "| Job | Here | Reference | Times as fast |\n|---|--:|--:|--:|")?;
        for Row { name, ours, reference } in &self.rows {
            write!(out, "| {name} | {} |", show_time(*ours))?;
            match reference {
                Some(time) => {
                    let ratio = show_number(time.div_duration_f64(*ours));
                    writeln!(out, " {} | {ratio} |", show_time(*time))?;
                }
                None => writeln!(out, " | |")?,
            }
        }
        writeln!(out, "\nMeasured on {}.", self.machine)?;
        match &self.reference_version {
            Some(version) => writeln!(out, "The reference was `{version}`."),
            None => Ok(()),
        }
    }
}

fn describe_machine() -> String {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let details = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = details.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let model = model.map_or("an unknown processor", |(_, name)| name.trim());
    let (architecture, system) = (std::env::consts::ARCH, std::env::consts::OS);
    format!("{model} ({architecture}, {system}), with {cores} of its cores available")
}

fn show_time(time: Duration) -> String {
    let seconds = time.as_secs_f64();
    if seconds < 1.0 {
        format!("{} ms", show_number(seconds * 1000.0))
    } else {
        format!("{} s", show_number(seconds))
    }
}

/// A small number keeps one decimal.
fn show_number(number: f64) -> String {
    if number < 10.0 { format!("{number:.1}") } else { grouped(number.round() as usize) }
}

/// With commas between the thousands.
pub(super) fn grouped(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}
