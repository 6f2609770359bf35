//! What `IO` and `Random` reach.

use std::collections::BTreeMap;
use std::io;

/// Strings are bytes here as in the language.
pub trait World {
    fn print(&mut self, text: &[u8]);
    fn print_error(&mut self, text: &[u8]);
    /// Without its line ending; empty at the end of the input.
    fn read_line(&mut self) -> Vec<u8>;
    /// The bytes of one character; `None` at the end of the input.
    fn read_char(&mut self) -> Option<Vec<u8>>;
    /// May stop after `limit` bytes, since the run has no room for more.
    fn read_file(&mut self, path: &str, limit: usize) -> io::Result<Vec<u8>>;
    fn write_file(&mut self, path: &str, contents: &[u8]) -> io::Result<()>;
    fn args(&mut self) -> Vec<String>;
    fn variable(&mut self, name: &str) -> Option<Vec<u8>>;
    fn sleep(&mut self, milliseconds: u64);
    /// Milliseconds since 1970.
    fn time(&mut self) -> u64;
    fn random_bits(&mut self) -> u64;
}

/// A world that touches nothing, and behaves the same for the same seed.
///
/// Its input is empty, its clock moves only in `sleep`, and its files are those written to it.
#[derive(Clone, Debug)]
pub struct SimulatedWorld {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub files: BTreeMap<String, Vec<u8>>,
    pub args: Vec<String>,
    clock: u64,
    random: fastrand::Rng,
}

impl SimulatedWorld {
    pub fn new(seed: u64) -> Self {
        SimulatedWorld {
            stdout: Vec::new(),
            stderr: Vec::new(),
            files: BTreeMap::new(),
            args: Vec::new(),
            clock: 1_700_000_000_000,
            random: fastrand::Rng::with_seed(seed),
        }
    }
}

impl World for SimulatedWorld {
    fn print(&mut self, text: &[u8]) {
        self.stdout.extend_from_slice(text);
    }

    fn print_error(&mut self, text: &[u8]) {
        self.stderr.extend_from_slice(text);
    }

    fn read_line(&mut self) -> Vec<u8> {
        Vec::new()
    }

    fn read_char(&mut self) -> Option<Vec<u8>> {
        None
    }

    fn read_file(&mut self, path: &str, _limit: usize) -> io::Result<Vec<u8>> {
        self.files.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn write_file(&mut self, path: &str, contents: &[u8]) -> io::Result<()> {
        self.files.insert(path.to_owned(), contents.to_vec());
        Ok(())
    }

    fn args(&mut self) -> Vec<String> {
        self.args.clone()
    }

    fn variable(&mut self, _name: &str) -> Option<Vec<u8>> {
        None
    }

    fn sleep(&mut self, milliseconds: u64) {
        self.clock = self.clock.saturating_add(milliseconds);
    }

    fn time(&mut self) -> u64 {
        self.clock
    }

    fn random_bits(&mut self) -> u64 {
        self.random.u64(..)
    }
}
