//! The standard streams of a run: its input, and bounded collection of what it prints.

use super::ready::{Interest, readable};
use crate::model::MIB;
use std::{
    fs::File,
    io::{self, PipeReader, PipeWriter, Read, Seek, Write},
    os::{fd::AsFd, unix::fs::FileExt},
};

const CHUNK: usize = 64 << 10;
/// Output beyond this waits in a file, so that a flood costs no memory.
const HELD_IN_MEMORY: usize = MIB as usize;
/// How much is kept of a flood, and of each end of standard error.
const KEPT: usize = 32 << 10;

/// A copy, so that the run learns nothing of where the input came from and cannot change it.
pub fn input_file(bytes: &[u8]) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    let file = {
        use rustix::fs::{MemfdFlags, memfd_create};
        File::from(memfd_create("input", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?)
    };
    #[cfg(not(target_os = "linux"))]
    let file = tempfile::tempfile()?;
    file.write_all_at(bytes, 0)?;
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{SealFlags, fcntl_add_seals};
        fcntl_add_seals(&file, SealFlags::GROW | SealFlags::SHRINK | SealFlags::WRITE)?;
    }
    Ok(file)
}

/// A pipe that a run under another user id can open again as `/dev/stdout`.
pub fn open_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    #[cfg(target_os = "linux")]
    rustix::fs::fchmod(&writer, rustix::fs::Mode::from_raw_mode(0o666))?;
    Ok((reader, writer))
}

pub trait Sink {
    fn take(&mut self, bytes: &[u8]) -> io::Result<()>;
}

/// Reads one output stream into a sink, up to a limit.
pub struct Tap<S> {
    pipe: Option<PipeReader>,
    room: u64,
    pub overflowed: bool,
    pub sink: S,
}

impl<S: Sink> Tap<S> {
    pub fn new(pipe: PipeReader, sink: S, limit: u64) -> Self {
        Self { pipe: Some(pipe), room: limit, overflowed: false, sink }
    }

    /// The pipe, if all that was written to it has been read.
    pub fn release(&mut self) -> Option<PipeReader> {
        self.pipe.take().filter(|_| !self.overflowed)
    }

    pub fn has_more(&self) -> Interest<'_> {
        readable(self.pipe.as_ref().filter(|_| !self.overflowed)?.as_fd())
    }

    /// Takes what is there now, without waiting for more.
    pub fn drain(&mut self) -> io::Result<()> {
        thread_local!(static BUFFER: std::cell::RefCell<Vec<u8>> = vec![0; CHUNK].into());
        BUFFER.with_borrow_mut(|buffer| {
            while let Some(pipe) = self.pipe.as_mut().filter(|_| !self.overflowed) {
                match pipe.read(buffer) {
                    Ok(0) => self.pipe = None,
                    Ok(count) => {
                        // A larger pipe takes far fewer turns to carry a large output.
                        #[cfg(target_os = "linux")]
                        if count == CHUNK && rustix::pipe::fcntl_getpipe_size(&*pipe)? == CHUNK {
                            let _ = rustix::pipe::fcntl_setpipe_size(&*pipe, 8 * CHUNK);
                        }
                        let allowed = self.room.min(count as u64);
                        self.room -= allowed;
                        self.overflowed = allowed < count as u64;
                        self.sink.take(&buffer[..allowed as usize])?;
                    }
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => return Err(error),
                }
            }
            Ok(())
        })
    }
}

/// Keeps all of standard output. While it repeats the `forecast` file, only the count is kept.
pub struct Whole<'a> {
    forecast: Option<&'a File>,
    /// How many bytes at the start were as forecast.
    foreseen: u64,
    diverged: bool,
    spilled: Option<File>,
    held: Vec<u8>,
}

impl<'a> Whole<'a> {
    pub fn new(forecast: Option<&'a File>) -> Self {
        Self { forecast, foreseen: 0, diverged: false, spilled: None, held: Vec::new() }
    }

    pub fn is_as_forecast(&self) -> io::Result<bool> {
        match self.forecast.filter(|_| !self.diverged) {
            Some(file) => Ok(file.metadata()?.len() == self.foreseen),
            None => Ok(false),
        }
    }

    pub fn into_bytes(self, overflowed: bool) -> io::Result<Vec<u8>> {
        let most = if overflowed { KEPT as u64 } else { u64::MAX };
        if self.foreseen == 0 && self.spilled.is_none() && !overflowed {
            return Ok(self.held);
        }
        let mut bytes = vec![0; self.foreseen.min(most) as usize];
        if let Some(file) = self.forecast {
            file.read_exact_at(&mut bytes, 0)?;
        }
        if let Some(mut file) = self.spilled {
            file.rewind()?;
            file.take(most - bytes.len() as u64).read_to_end(&mut bytes)?;
        }
        self.held.as_slice().take(most - bytes.len() as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Sink for Whole<'_> {
    fn take(&mut self, bytes: &[u8]) -> io::Result<()> {
        if let Some(file) = self.forecast.filter(|_| !self.diverged) {
            self.held.resize(bytes.len(), 0);
            if file.read_exact_at(&mut self.held, self.foreseen).is_ok() && self.held == bytes {
                self.foreseen += bytes.len() as u64;
                self.held.clear();
                return Ok(());
            }
            self.diverged = true;
            self.held.clear();
        }
        self.held.extend_from_slice(bytes);
        if self.held.len() > HELD_IN_MEMORY {
            let file = match &mut self.spilled {
                Some(file) => file,
                none => none.insert(tempfile::tempfile()?),
            };
            file.write_all(&self.held)?;
            self.held.clear();
        }
        Ok(())
    }
}

/// Keeps the start and the end of standard error.
#[derive(Default)]
pub struct Ends {
    bytes: Vec<u8>,
    cut: bool,
}

impl Ends {
    pub fn into_bytes(mut self) -> Vec<u8> {
        if self.cut {
            self.bytes.splice(KEPT..KEPT, "\n…\n".bytes());
        }
        self.bytes
    }
}

impl Sink for Ends {
    fn take(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.bytes.extend_from_slice(bytes);
        if self.bytes.len() > 2 * KEPT {
            self.bytes.drain(KEPT..self.bytes.len() - KEPT);
            self.cut = true;
        }
        Ok(())
    }
}
