//! Draining a pipe into a log of bounded size.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, PipeReader, Write};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

const HEAD_BYTES: usize = 64 << 20;
const TAIL_BYTES: usize = 1 << 20;
/// How long to wait for the end of a pipe that a daemon may hold open for good.
const PATIENCE: Duration = Duration::from_secs(1);

/// Copies on a thread of its own, and completes the log when dropped.
pub(super) struct Capture {
    log: SharedLog,
    drained: Receiver<()>,
}

#[derive(Clone)]
struct SharedLog(Arc<Mutex<Log<File>>>);

/// Writes the start of a stream as it comes, and holds back the end of one that is too long.
struct Log<W> {
    file: W,
    room: usize,
    tail: VecDeque<u8>,
    skipped: usize,
}

impl Capture {
    pub fn start(mut pipe: PipeReader, file: File) -> Self {
        let log = SharedLog(Arc::new(Mutex::new(Log::new(file, HEAD_BYTES))));
        let (done, drained) = mpsc::channel();
        let mut writer = log.clone();
        thread::spawn(move || {
            let _ = io::copy(&mut pipe, &mut writer);
            let _ = done.send(());
        });
        Self { log, drained }
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        let _ = self.drained.recv_timeout(PATIENCE);
        if let Ok(mut log) = self.log.0.lock() {
            let _ = log.finish();
        }
    }
}

impl Write for SharedLog {
    /// Never fails: a full disk must not break the pipe, and with it the program.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Ok(mut log) = self.0.lock() {
            let _ = log.add(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<W: Write> Log<W> {
    fn new(file: W, room: usize) -> Self {
        Self {
            file,
            room,
            tail: VecDeque::new(),
            skipped: 0,
        }
    }

    fn add(&mut self, bytes: &[u8]) -> io::Result<()> {
        let (head, rest) = bytes.split_at(bytes.len().min(self.room));
        self.room -= head.len();
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(TAIL_BYTES);
        self.tail.drain(..excess);
        self.skipped += excess;
        self.file.write_all(head)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.room = 0;
        if self.skipped > 0 {
            writeln!(
                self.file,
                "\n[hookpack left out {} bytes here]",
                self.skipped
            )?;
        }
        self.file.write_all(self.tail.make_contiguous())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overlong_stream_keeps_both_ends() {
        let mut log = Log::new(Vec::new(), 5);
        for part in [b"start", &vec![b'.'; 2 * TAIL_BYTES][..], b"end"] {
            log.add(part).unwrap();
        }
        log.finish().unwrap();
        assert!(
            log.file
                .starts_with(b"start\n[hookpack left out 1048579 bytes")
        );
        assert!(log.file.ends_with(b"..end") && log.file.len() < TAIL_BYTES + 100);
    }
}
