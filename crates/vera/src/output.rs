//! Buffered stdout and stderr. A closed pipe is no error, so `vera ... | head` keeps its exit code.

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
            out: BufWriter::with_capacity(BUFFER_BYTES, Pipe::new(io::stdout())),
            err: BufWriter::with_capacity(BUFFER_BYTES, Pipe::new(io::stderr())),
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
pub(crate) struct Pipe<W> {
    stream: W,
    is_closed: bool,
    lost_writes: usize,
}

impl<W> Pipe<W> {
    fn new(stream: W) -> Self {
        Self { stream, is_closed: false, lost_writes: 0 }
    }

    /// How many writes were discarded, so that work without an end can stop.
    pub(crate) fn lost_writes(&self) -> usize {
        self.lost_writes
    }

    /// Applies `operation` to the stream. `None` if its reader has gone.
    fn unless_closed<T>(
        &mut self,
        operation: impl FnOnce(&mut W) -> io::Result<T>,
    ) -> io::Result<Option<T>> {
        if self.is_closed {
            return Ok(None);
        }
        match operation(&mut self.stream) {
            Ok(result) => Ok(Some(result)),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.is_closed = true;
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}

impl<W: Write> Write for Pipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.unless_closed(|stream| stream.write(bytes))?;
        self.lost_writes += usize::from(written.is_none());
        Ok(written.unwrap_or(bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unless_closed(W::flush).map(drop)
    }
}
