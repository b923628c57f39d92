//! Lets the processes of a run reach each other through Unix sockets, and nothing else.
//!
//! A run could change an address after it has been read here. So the broker binds or connects a
//! socket of its own, and puts that in the place of the run's.

use super::{
    folders::{Entry, Given, OwnFolders, name_of},
    listener::{Answer, Question},
};
use libc::*;
use rustix::{
    fs::{self, Mode, OFlags},
    io::Errno,
    net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType},
};
use std::{
    collections::VecDeque,
    ffi::OsString,
    io,
    os::{
        fd::OwnedFd,
        unix::{ffi::OsStringExt, fs::FileTypeExt},
    },
};

pub const SOCKET_CALLS: &[c_long] = &[SYS_bind, SYS_connect];
/// Beyond this many, the oldest can no longer be reached.
const MOST_BOUND: usize = 128;

#[derive(Default)]
pub struct Sockets {
    bound: VecDeque<Bound>,
    ever_bound: u64,
}

struct Bound {
    file: OwnedFd,
    /// The socket's own address leads through this descriptor, and the run may connect to that.
    _folder: OwnedFd,
    /// An abstract name is shared by the whole machine, so such a socket gets a file too.
    abstract_name: Option<Vec<u8>>,
}

enum Address {
    Path(Given),
    Abstract(Vec<u8>),
}

impl Sockets {
    pub fn answer(&mut self, question: &Question, folders: &OwnFolders) -> io::Result<Answer> {
        let [number, address, length, ..] = question.arguments;
        let flags = flags_of_socket(question, number)?;
        let address = Address::read(question, address, length as u32 as usize)?;
        // A listener that is behind must not hold the helper up.
        let own_flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
        let socket = net::socket_with(AddressFamily::UNIX, SocketType::STREAM, own_flags, None)?;
        if question.call == SYS_bind {
            self.bind(&socket, address, folders)?;
        } else {
            let file = &self.find(&address, folders)?.file;
            match net::connect(&socket, &SocketAddrUnix::new(name_of(file))?) {
                Err(Errno::AGAIN) if !flags.contains(OFlags::NONBLOCK) => return Ok(Answer::Later),
                connected => connected?,
            }
        }
        fs::fcntl_setfl(&socket, flags & OFlags::NONBLOCK)?;
        let close_on_exec = flags.contains(OFlags::CLOEXEC);
        Ok(Answer::File { file: socket, close_on_exec, replaces: Some(number as u32) })
    }

    fn bind(&mut self, socket: &OwnedFd, address: Address, folders: &OwnFolders) -> io::Result<()> {
        self.ever_bound += 1;
        let (Entry { folder, name }, abstract_name) = match address {
            Address::Path(given) => (folders.entry(&given)?.ok_or(Errno::ACCESS)?, None),
            Address::Abstract(name) => {
                (folders.temporary_entry(format!(".socket-{}", self.ever_bound))?, Some(name))
            }
        };
        net::bind(socket, &SocketAddrUnix::new(name_of(&folder).join(&name))?)?;
        let how = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let file = fs::openat(&folder, name, how, Mode::empty())?;
        self.bound.truncate(MOST_BOUND - 1);
        self.bound.push_front(Bound { file, _folder: folder, abstract_name });
        Ok(())
    }

    fn find(&self, address: &Address, folders: &OwnFolders) -> io::Result<&Bound> {
        let identity = |file: &OwnedFd| fs::fstat(file).map(|it| (it.st_dev, it.st_ino));
        let found = match address {
            Address::Abstract(name) => {
                self.bound.iter().find(|it| it.abstract_name.as_ref() == Some(name))
            }
            Address::Path(given) => {
                let wanted = identity(&folders.find(given)?)?;
                self.bound.iter().find(|it| identity(&it.file) == Ok(wanted))
            }
        };
        Ok(found.ok_or(Errno::CONNREFUSED)?)
    }
}

impl Address {
    fn read(question: &Question, address: u64, length: usize) -> io::Result<Self> {
        let bytes = question.bytes(address, length.min(size_of::<sockaddr_un>()))?;
        let family = (AF_UNIX as sa_family_t).to_ne_bytes();
        match bytes.strip_prefix(&family).ok_or(Errno::INVAL)? {
            [] => Err(Errno::INVAL.into()),
            [0, name @ ..] => Ok(Self::Abstract(name.to_vec())),
            path => {
                let path = path.iter().copied().take_while(|&byte| byte != 0).collect();
                Ok(Self::Path(Given::new(
                    question,
                    AT_FDCWD as u64,
                    OsString::from_vec(path).into(),
                )))
            }
        }
    }
}

fn flags_of_socket(question: &Question, number: u64) -> io::Result<OFlags> {
    let file = question.descriptor(number).metadata().map_err(|_| Errno::BADF)?;
    if !file.file_type().is_socket() {
        return Err(Errno::NOTSOCK.into());
    }
    let facts =
        std::fs::read_to_string(format!("/proc/{}/fdinfo/{}", question.thread, number as i32))?;
    let flags = facts
        .lines()
        .find_map(|line| u32::from_str_radix(line.strip_prefix("flags:")?.trim(), 8).ok());
    Ok(OFlags::from_bits_retain(flags.ok_or(Errno::BADF)?))
}
