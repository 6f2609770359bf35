//! What the built-in effects reach.

use std::collections::BTreeMap;
use std::io;

/// Strings are bytes here as in the language.
pub trait World {
    /// Writes to standard output, adding nothing.
    fn print(&mut self, text: &[u8]);
    /// Writes to standard error, adding nothing.
    fn print_error(&mut self, text: &[u8]);
    /// Without its line ending; empty at the end of the input.
    fn read_line(&mut self) -> Vec<u8>;
    /// The bytes of one character; `None` at the end of the input.
    fn read_char(&mut self) -> Option<Vec<u8>>;
    /// May stop after `limit` bytes, since the run has no room for more.
    fn read_file(&mut self, path: &str, limit: usize) -> io::Result<Vec<u8>>;
    /// Replaces whatever the file held.
    fn write_file(&mut self, path: &str, contents: &[u8]) -> io::Result<()>;
    /// The words that the program was started with.
    fn args(&mut self) -> Vec<String>;
    /// A variable of the environment.
    fn variable(&mut self, name: &str) -> Option<Vec<u8>>;
    /// Lets so much time pass.
    fn sleep(&mut self, milliseconds: u64);
    /// Milliseconds since 1970.
    fn time(&mut self) -> u64;
    /// Uniformly drawn; each operation of `Random` takes one.
    fn random_bits(&mut self) -> u64;

    // A world need not provide the operations below. `None` stops the run as unsupported.

    /// Makes the request, or with `in_background` only starts it.
    fn http(&mut self, _request: HttpRequest, _in_background: bool) -> Option<Reply> {
        None
    }
    /// What a language model answers.
    fn complete(&mut self, _prompt: &str) -> Option<Result<String, String>> {
        None
    }
    /// Runs one SQL statement, and gives the number of rows that it changed.
    fn execute(&mut self, _sql: &str, _parameters: Cells) -> Option<Result<i64, String>> {
        None
    }
    /// Runs one SQL statement, and gives its rows.
    fn query(&mut self, _sql: &str, _parameters: Cells) -> Option<Result<Vec<Cells>, String>> {
        None
    }
}

/// A GET, or with a body a POST.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HttpRequest {
    pub url: String,
    pub body: Option<Vec<u8>>,
}

/// Waits for the body of a response, or for the reason why there is none.
pub type Reply = Box<dyn FnOnce() -> Result<String, String>>;

/// A row of a table, or the parameters of a statement. `None` is NULL.
pub type Cells = Vec<Option<String>>;

/// A world that touches nothing, and behaves the same for the same seed.
///
/// Its input is empty, its clock moves only in `sleep`, and its files are those written to it.
#[derive(Clone, Debug)]
pub struct SimulatedWorld {
    /// All that was printed.
    pub stdout: Vec<u8>,
    /// All that was printed as an error.
    pub stderr: Vec<u8>,
    /// The contents of each path.
    pub files: BTreeMap<String, Vec<u8>>,
    /// What `IO.args` gives.
    pub args: Vec<String>,
    clock: u64,
    random: fastrand::Rng,
}

impl SimulatedWorld {
    /// With no files, no arguments and a fixed time.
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
