//! The real world: the only place where a program's effects leave the process.

mod database;
mod http;
mod inference;

use std::fs::{self, File};
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::time::{Duration, Instant, SystemTime};

use vera_ide::{Cells, HttpRequest, Reply, World};

use self::database::Database;
use self::http::HttpClient;
use crate::output::Output;
use crate::text;

/// A program that may never end is stopped after this many writes that nobody reads.
const MAX_LOST_WRITES: usize = 16;
const MAX_PRINTED_BY_REQUEST: usize = 16 << 20;

pub(crate) struct RealWorld<'a> {
    args: Vec<String>,
    /// `None` keeps the output, for a JSON report or until a request has been answered.
    output: Option<&'a mut Output>,
    is_terminal: bool,
    may_diverge: bool,
    printed: Printed,
    services: Services,
}

/// What one run reaches beyond its own process. Each is set up when it is first used.
#[derive(Default)]
pub(crate) struct Services {
    http: HttpClient,
    database: Database,
    /// Set for a request to a server, which waits for nothing past this and has no stdin.
    deadline: Option<Instant>,
}

impl Services {
    pub(crate) fn for_request(deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..Self::default() }
    }

    /// `wanted`, or what is left of the run's time if that is less.
    fn allowed(&self, wanted: Duration) -> Duration {
        self.deadline.map_or(wanted, |deadline| {
            wanted.min(deadline.saturating_duration_since(Instant::now()))
        })
    }
}

#[derive(Default)]
pub(crate) struct Printed {
    /// Both are empty unless the output was kept.
    pub(crate) stdout: String,
    pub(crate) stderr: String,
    /// The last byte on stdout.
    pub(crate) last_byte: Option<u8>,
}

impl<'a> RealWorld<'a> {
    pub(crate) fn new(
        args: Vec<String>,
        may_diverge: bool,
        output: Option<&'a mut Output>,
        services: Services,
    ) -> Self {
        let is_terminal = output.is_some() && io::stdout().is_terminal();
        RealWorld { args, output, is_terminal, may_diverge, printed: Printed::default(), services }
    }

    /// Waits for the requests that were started and never awaited, so that none is lost.
    pub(crate) fn finish(self) -> Printed {
        self.services.http.finish();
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

    /// What a request prints is no value of its program's, so it needs a limit of its own.
    fn keep(&mut self, stream: fn(&mut Printed) -> &mut String, text: &str) {
        let kept = stream(&mut self.printed);
        if self.services.deadline.is_none() || kept.len() < MAX_PRINTED_BY_REQUEST {
            *kept += text;
        }
    }

    fn stdin(&self) -> Box<dyn BufRead> {
        if self.services.deadline.is_some() {
            Box::new(io::empty())
        } else {
            Box::new(io::stdin().lock())
        }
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
            None => self.keep(|printed| &mut printed.stdout, &text),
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
            None => self.keep(|printed| &mut printed.stderr, &text),
        }
        self.flush();
    }

    fn read_line(&mut self) -> Vec<u8> {
        self.flush();
        let mut line = Vec::new();
        // Input that cannot be read has ended.
        _ = self.stdin().read_until(b'\n', &mut line);
        line.pop_if(|byte| *byte == b'\n');
        line.pop_if(|byte| *byte == b'\r');
        line
    }

    fn read_char(&mut self) -> Option<Vec<u8>> {
        self.flush();
        let (mut stdin, mut bytes) = (self.stdin(), vec![0u8]);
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
        std::thread::sleep(self.services.allowed(Duration::from_millis(milliseconds)));
    }

    fn time(&mut self) -> u64 {
        SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as u64)
    }

    fn random_bits(&mut self) -> u64 {
        fastrand::u64(..)
    }

    fn http(&mut self, request: HttpRequest, in_background: bool) -> Option<Reply> {
        self.flush();
        if in_background {
            return Some(self.services.http.start(request, self.services.deadline));
        }
        let reply = http::fetch(&request, self.services.deadline);
        Some(Box::new(|| reply))
    }

    fn complete(&mut self, prompt: &str) -> Option<Result<String, String>> {
        self.flush();
        let variable = |name: &str| std::env::var(name).ok();
        Some(
            inference::complete(prompt, &variable, self.services.deadline)
                .map_err(|error| error.to_string()),
        )
    }

    fn execute(&mut self, sql: &str, parameters: Cells) -> Option<Result<i64, String>> {
        let outcome = self.services.database.run(sql, parameters, self.services.deadline);
        Some(outcome.map(|it| it.changed).map_err(|error| error.to_string()))
    }

    fn query(&mut self, sql: &str, parameters: Cells) -> Option<Result<Vec<Cells>, String>> {
        let outcome = self.services.database.run(sql, parameters, self.services.deadline);
        Some(outcome.map(|it| it.rows).map_err(|error| error.to_string()))
    }
}
