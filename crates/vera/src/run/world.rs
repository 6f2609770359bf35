//! The real world: the only place where a program's effects leave the process.

use std::fs::{self, File};
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::time::{Duration, SystemTime};

use vera_ide::World;

use crate::output::Output;
use crate::text;

/// A program that may never end is stopped after this many writes that nobody reads.
const MAX_LOST_WRITES: usize = 16;

pub(super) struct RealWorld<'a> {
    args: Vec<String>,
    /// `None` keeps the output for a JSON report.
    output: Option<&'a mut Output>,
    is_terminal: bool,
    may_diverge: bool,
    printed: Printed,
}

#[derive(Default)]
pub(super) struct Printed {
    /// Both are empty unless the output was kept.
    pub(super) stdout: String,
    pub(super) stderr: String,
    /// The last byte on stdout.
    pub(super) last_byte: Option<u8>,
}

impl<'a> RealWorld<'a> {
    pub(super) fn new(
        args: Vec<String>,
        may_diverge: bool,
        output: Option<&'a mut Output>,
    ) -> Self {
        let is_terminal = io::stdout().is_terminal();
        RealWorld { args, output, is_terminal, may_diverge, printed: Printed::default() }
    }

    pub(super) fn finish(self) -> Printed {
        self.printed
    }

    /// `IO.print` has no way to fail, so output that cannot be written ends the process.
    fn write(&mut self, write: impl FnOnce(&mut Output) -> io::Result<()>) {
        let Some(output) = &mut self.output else { return };
        let written = write(output);
        let lost = output.out.get_ref().lost_writes() + output.err.get_ref().lost_writes();
        let cause = match written {
            Err(error) => error.to_string(),
            Ok(()) if self.may_diverge && lost > MAX_LOST_WRITES => "nothing reads it".to_owned(),
            Ok(()) => return,
        };
        let message = format!("cannot write the output, so the program was stopped: {cause}");
        _ = text::failure(output, &message);
        _ = (output.err.flush(), output.out.flush());
        std::process::exit(1)
    }

    /// Before the program waits, so that what it has printed can be seen.
    fn flush(&mut self) {
        self.write(Output::flush);
    }
}

impl World for RealWorld<'_> {
    fn print(&mut self, text: &[u8]) {
        self.printed.last_byte = text.last().copied().or(self.printed.last_byte);
        let text = String::from_utf8_lossy(text);
        match self.output {
            Some(_) => self.write(|output| output.out.write_all(text.as_bytes())),
            None => self.printed.stdout += &text,
        }
        if self.is_terminal {
            self.flush();
        }
    }

    fn print_error(&mut self, text: &[u8]) {
        let text = String::from_utf8_lossy(text);
        self.flush();
        match self.output {
            Some(_) => self.write(|output| output.err.write_all(text.as_bytes())),
            None => self.printed.stderr += &text,
        }
        self.flush();
    }

    fn read_line(&mut self) -> Vec<u8> {
        self.flush();
        let mut line = Vec::new();
        // Input that cannot be read has ended.
        _ = io::stdin().lock().read_until(b'\n', &mut line);
        line.pop_if(|byte| *byte == b'\n');
        line.pop_if(|byte| *byte == b'\r');
        line
    }

    fn read_char(&mut self) -> Option<Vec<u8>> {
        self.flush();
        let (mut stdin, mut bytes) = (io::stdin().lock(), vec![0u8]);
        stdin.read_exact(&mut bytes).ok()?;
        // The first byte of UTF-8 has as many leading ones as the character has bytes.
        let following = bytes.first()?.leading_ones().clamp(1, 4) - 1;
        stdin.take(following.into()).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    fn read_file(&mut self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn write_file(&mut self, path: &str, contents: &[u8]) -> io::Result<()> {
        self.flush();
        fs::write(path, contents)
    }

    fn args(&mut self) -> Vec<String> {
        self.args.clone()
    }

    fn variable(&mut self, name: &str) -> Option<Vec<u8>> {
        std::env::var_os(name).map(|value| value.into_encoded_bytes())
    }

    fn sleep(&mut self, milliseconds: u64) {
        self.flush();
        std::thread::sleep(Duration::from_millis(milliseconds));
    }

    fn time(&mut self) -> u64 {
        SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as u64)
    }

    fn random_bits(&mut self) -> u64 {
        fastrand::u64(..)
    }
}
