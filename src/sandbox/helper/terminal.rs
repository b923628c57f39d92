//! A pseudo-terminal that passes every byte unchanged, in both directions.

use super::backend::step;
use crate::sandbox::ready::{self, readable};
use rustix::{
    fs::{Mode, OFlags},
    pty::{self, OpenptFlags},
    termios::{
        self, InputModes, LocalModes, OptionalActions, OutputModes, SpecialCodeIndex, Winsize,
    },
};
use std::{
    fs::File,
    io,
    os::{fd::AsFd, unix::fs::MetadataExt},
    time::Duration,
};

/// A terminal drops what goes beyond 4,095 bytes of a line on Linux, and 1,023 on macOS.
pub const LONGEST_PIECE: usize = if cfg!(target_os = "linux") { 4000 } else { 1000 };

pub struct Terminal {
    /// What is written here is typed, and what the run prints is read here.
    pub ours: File,
    pub theirs: File,
    pub device: u64,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let terminal = step("open a pseudo-terminal", Self::open_pair())?;
        let mut modes = termios::tcgetattr(&terminal.theirs)?;
        modes.input_modes = InputModes::empty();
        modes.output_modes = OutputModes::empty();
        modes.local_modes = LocalModes::ICANON;
        for key in [SpecialCodeIndex::VERASE, SpecialCodeIndex::VKILL] {
            modes.special_codes[key] = libc::_POSIX_VDISABLE;
        }
        termios::tcsetattr(&terminal.theirs, OptionalActions::Now, &modes)?;
        let size = Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
        termios::tcsetwinsize(&terminal.theirs, size)?;
        Ok(terminal)
    }

    fn open_pair() -> io::Result<Self> {
        let ours = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        rustix::io::fcntl_setfd(&ours, rustix::io::FdFlags::CLOEXEC)?;
        pty::grantpt(&ours)?;
        pty::unlockpt(&ours)?;
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let theirs = rustix::fs::open(&*pty::ptsname(&ours, Vec::new())?, flags, Mode::empty())?;
        rustix::io::ioctl_fionbio(&ours, true)?;
        let theirs = File::from(theirs);
        Ok(Self { ours: ours.into(), device: theirs.metadata()?.rdev(), theirs })
    }

    /// Linux answers only once all that was typed has arrived, so a line on its way counts.
    pub fn has_unread_input(&self) -> io::Result<bool> {
        Ok(ready::wait([readable(self.theirs.as_fd())], Some(Duration::ZERO))? == [true])
    }

    /// Turns the echo off again, if the run has turned it on. Says whether the run takes single
    /// keys, as a line editor does.
    pub fn get_ready_to_type(&self) -> io::Result<bool> {
        let mut modes = termios::tcgetattr(&self.theirs)?;
        if modes.local_modes.intersects(LocalModes::ECHO | LocalModes::ECHONL) {
            modes.local_modes -= LocalModes::ECHO | LocalModes::ECHONL;
            termios::tcsetattr(&self.theirs, OptionalActions::Now, &modes)?;
        }
        Ok(!modes.local_modes.contains(LocalModes::ICANON))
    }
}
