//! The two buffered streams. A reader that has gone away is no error, and changes no exit code.

use std::io::{self, BufWriter, Stderr, Stdout, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;

const BUFFER_BYTES: usize = 64 << 10;

pub(crate) struct Output {
    pub(crate) out: BufWriter<Pipe<Stdout>>,
    pub(crate) err: BufWriter<Pipe<Stderr>>,
    colour: bool,
}

impl Output {
    pub(crate) fn new() -> Self {
        Self {
            out: BufWriter::with_capacity(BUFFER_BYTES, Pipe(io::stdout())),
            err: BufWriter::with_capacity(BUFFER_BYTES, Pipe(io::stderr())),
            colour: AutoStream::choice(&io::stderr()) != ColorChoice::Never,
        }
    }

    /// `style` if stderr takes colour, and otherwise none.
    pub(crate) fn style(&self, style: Style) -> Style {
        if self.colour { style } else { Style::new() }
    }

    /// Diagnostics come first, so that on a terminal the verdict is the last line.
    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.err.flush()?;
        self.out.flush()
    }
}

/// Discards what nobody reads any more.
pub(crate) struct Pipe<W>(W);

impl<W: Write> Write for Pipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

fn unless_closed<T>(result: io::Result<T>, pretence: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(pretence),
        other => other,
    }
}
