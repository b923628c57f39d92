//! seccomp: the system calls that a run may not make, or only through the broker.
//!
//! Assembled here because one program needs several errors and a listener, which seccompiler
//! cannot express.

use super::{super::backend::checked, broker};
use crate::model::Layers;
use libc::*;
use std::{
    hash::{BuildHasher, RandomState},
    io,
};

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xC000_003E;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xC000_00B7;
/// Later calls, and all x32 ones, are answered as an older kernel would: nobody has vetted them.
const FIRST_UNKNOWN: u32 = 452;
/// `open_tree` to `fspick`.
const NEW_MOUNT_CALLS: std::ops::RangeInclusive<c_long> = 428..=433;
const NEW_NAMESPACES: c_int = CLONE_NEWUSER
    | CLONE_NEWNS
    | CLONE_NEWPID
    | CLONE_NEWNET
    | CLONE_NEWIPC
    | CLONE_NEWUTS
    | CLONE_NEWCGROUP;

/// Libraries fall back on older calls, which the filter can see into.
#[rustfmt::skip]
const ABSENT: &[c_long] = &[
    SYS_clone3, SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register, SYS_memfd_create,
    SYS_memfd_secret, SYS_pidfd_getfd,
];
#[rustfmt::skip]
const FORBIDDEN: &[c_long] = &[
    SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_setns, SYS_pivot_root, SYS_bpf,
    SYS_perf_event_open, SYS_userfaultfd, SYS_keyctl, SYS_add_key, SYS_request_key, SYS_syslog,
    SYS_open_by_handle_at, SYS_fanotify_init,
    // What these make outlives a run, and is charged to nobody.
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
    SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink,
];
/// The rest matter only where the run shares the machine's files and processes.
#[rustfmt::skip]
const FORBIDDEN_IN_THE_OPEN: &[c_long] = &[
    SYS_inotify_add_watch, SYS_truncate, SYS_setpriority, SYS_ioprio_set, SYS_kcmp,
];
/// They succeed and do nothing: Landlock does not guard a file's attributes, and a process that
/// stays in its group dies with it.
#[rustfmt::skip]
const IGNORED_IN_THE_OPEN: &[c_long] = &[
    SYS_setpgid, SYS_fchown, SYS_fchownat, SYS_utimensat, SYS_setxattr, SYS_lsetxattr,
    SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
    #[cfg(target_arch = "x86_64")] SYS_chown,
    #[cfg(target_arch = "x86_64")] SYS_lchown,
    #[cfg(target_arch = "x86_64")] SYS_utime,
    #[cfg(target_arch = "x86_64")] SYS_utimes,
    #[cfg(target_arch = "x86_64")] SYS_futimesat,
];
#[rustfmt::skip]
const ONLY_ON_ITSELF: &[c_long] = &[
    SYS_sched_setaffinity, SYS_sched_setparam, SYS_sched_setscheduler, SYS_sched_setattr,
    SYS_migrate_pages, SYS_move_pages,
];
/// `F_SETOWN` and `F_SETOWN_EX` aim signals at any process.
const SIGNALLING_FCNTLS: [u32; 2] = [8, 15];
/// `FIOSETOWN` and `SIOCSPGRP` do too; `FS_IOC_SETFLAGS` and `FS_IOC_FSSETXATTR` change files.
const REACHING_IOCTLS: [u32; 4] = [0x8901, 0x8902, 0x4008_6602, 0x401C_5820];
/// `TIOCSETD` gives a terminal another driver, which the kernel may load for it.
const TERMINAL_IOCTLS: [u32; 1] = [0x5423];
/// The bits of a socket's type that are not flags.
const SOCKET_TYPE: u32 = 0xF;

pub struct Filter {
    program: Vec<sock_filter>,
    listens: bool,
    /// No signal interrupts a call that the broker has begun, and would then do twice.
    holds_signals: bool,
    pub password: Password,
}

/// As the arguments of `setsid`, it lets a run that inherits the filter get a session of its own.
/// It is gone once the run executes its program.
pub type Password = [u32; 2];

impl Filter {
    pub fn new(layers: Layers) -> Self {
        let mut filter = Self::empty(!layers.namespaces && can_listen());
        filter.program.extend([
            load(4),
            jump(BPF_JEQ, ARCHITECTURE, 1, 0),
            give(SECCOMP_RET_KILL_PROCESS),
            load(0),
            jump(BPF_JGE, FIRST_UNKNOWN, 0, 1),
            give(error(ENOSYS)),
        ]);
        filter.always(ABSENT, error(ENOSYS));
        filter.always(FORBIDDEN, error(EPERM));
        filter.always(&NEW_MOUNT_CALLS.collect::<Vec<_>>(), error(EPERM));
        // It would take disk space faster than that can be measured; libc writes instead.
        filter.always(&[SYS_fallocate], error(EOPNOTSUPP));
        for call in [SYS_clone, SYS_unshare] {
            filter.refuse_if(call, 0, BPF_JSET, &[NEW_NAMESPACES as u32]);
        }
        // The helper's limits are the ceiling for every later run.
        filter.refuse_unless(SYS_prlimit64, 0, u32::MAX, &[0]);
        if layers.namespaces {
            filter.refuse_unless(SYS_socket, 0, u32::MAX, &[AF_UNIX as u32]);
            filter.refuse_if(SYS_ioctl, 1, BPF_JEQ, &TERMINAL_IOCTLS);
        } else {
            filter.guard_the_open(layers);
        }
        filter.program.push(give(SECCOMP_RET_ALLOW));
        filter
    }

    fn guard_the_open(&mut self, layers: Layers) {
        self.always(&[SYS_openat2, SYS_pidfd_open, SYS_pidfd_send_signal], error(ENOSYS));
        self.always(FORBIDDEN_IN_THE_OPEN, error(EPERM));
        self.allow_setsid_with_password();
        self.always(IGNORED_IN_THE_OPEN, error(0));
        // A pair of datagram sockets could still send to any address.
        self.refuse_unless(
            SYS_socketpair,
            1,
            SOCKET_TYPE,
            &[SOCK_STREAM as u32, SOCK_SEQPACKET as u32],
        );
        for &call in ONLY_ON_ITSELF {
            self.refuse_unless(call, 0, u32::MAX, &[0]);
        }
        self.refuse_if(SYS_fcntl, 1, BPF_JEQ, &SIGNALLING_FCNTLS);
        self.refuse_if(SYS_ioctl, 1, BPF_JEQ, &[&REACHING_IOCTLS[..], &TERMINAL_IOCTLS].concat());
        if self.listens {
            self.always(broker::SIGNALS, SECCOMP_RET_USER_NOTIF);
            self.always(broker::MODE_CHANGES, SECCOMP_RET_USER_NOTIF);
        } else if !layers.separate_user {
            self.always(broker::MODE_CHANGES, error(0));
        }
        // With neither wall, a run could move another program's socket to where its own was.
        if self.listens && (layers.landlock || layers.separate_user) {
            self.always(broker::FILE_CALLS, SECCOMP_RET_USER_NOTIF);
            for (call, flags) in broker::STATUS_CALLS {
                let actions = [SECCOMP_RET_ALLOW, SECCOMP_RET_USER_NOTIF];
                self.decide(call, (flags, u32::MAX), BPF_JSET, &[AT_EMPTY_PATH as u32], actions);
            }
            self.always(broker::SOCKET_CALLS, SECCOMP_RET_USER_NOTIF);
            self.allow_only_unix_streams();
        } else {
            self.always(&[SYS_socket, SYS_connect, SYS_bind], error(EPERM));
        }
    }

    /// Otherwise it does nothing, like `setpgid`.
    fn allow_setsid_with_password(&mut self) {
        self.program.extend([
            jump(BPF_JEQ, SYS_setsid as u32, 0, 6),
            load_argument(0),
            jump(BPF_JEQ, self.password[0], 0, 3),
            load_argument(1),
            jump(BPF_JEQ, self.password[1], 0, 1),
            give(SECCOMP_RET_ALLOW),
            give(error(0)),
        ]);
    }

    /// Such a socket reaches nothing without `connect`.
    fn allow_only_unix_streams(&mut self) {
        self.program.extend([
            jump(BPF_JEQ, SYS_socket as u32, 0, 7),
            load_argument(0),
            jump(BPF_JEQ, AF_UNIX as u32, 0, 4),
            load_argument(1),
            instruction(BPF_ALU | BPF_AND | BPF_K, SOCKET_TYPE),
            jump(BPF_JEQ, SOCK_STREAM as u32, 0, 1),
            give(SECCOMP_RET_ALLOW),
            give(error(EPERM)),
        ]);
    }

    /// Returns the listener, where the filter has one. Allocates nothing.
    pub fn install(&self) -> io::Result<Option<c_int>> {
        let program =
            sock_fprog { len: self.program.len() as u16, filter: self.program.as_ptr().cast_mut() };
        let mut flags = if self.listens { SECCOMP_FILTER_FLAG_NEW_LISTENER } else { 0 };
        if self.listens && self.holds_signals {
            flags |= SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        }
        // SAFETY: the kernel only reads the program, which outlives the call.
        let result = unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) };
        Ok(Some(checked(result)? as c_int).filter(|_| self.listens))
    }

    fn empty(listens: bool) -> Self {
        let holds_signals = listens && kernel_is_at_least(5, 19);
        // Its keys are random, from the kernel.
        let random = RandomState::new();
        let password = [0, 1].map(|half| random.hash_one(half) as u32);
        Self { program: Vec::new(), listens, holds_signals, password }
    }

    fn always(&mut self, calls: &[c_long], action: u32) {
        for &call in calls {
            self.program.extend([jump(BPF_JEQ, call as u32, 0, 1), give(action)]);
        }
    }

    fn refuse_if(&mut self, call: c_long, argument: u32, test: u32, values: &[u32]) {
        self.decide(call, (argument, u32::MAX), test, values, [error(EPERM), SECCOMP_RET_ALLOW]);
    }

    fn refuse_unless(&mut self, call: c_long, argument: u32, mask: u32, values: &[u32]) {
        self.decide(call, (argument, mask), BPF_JEQ, values, [SECCOMP_RET_ALLOW, error(EPERM)]);
    }

    /// Looks at the low half of an argument, which is all that the kernel uses of these.
    fn decide(
        &mut self,
        call: c_long,
        (argument, mask): (u32, u32),
        test: u32,
        values: &[u32],
        [matched, otherwise]: [u32; 2],
    ) {
        self.program.extend([
            jump(BPF_JEQ, call as u32, 0, 2 * values.len() as u8 + 3),
            load_argument(argument),
            instruction(BPF_ALU | BPF_AND | BPF_K, mask),
        ]);
        self.program
            .extend(values.iter().flat_map(|&value| [jump(test, value, 0, 1), give(matched)]));
        self.program.push(give(otherwise));
    }
}

fn kernel_is_at_least(major: u32, minor: u32) -> bool {
    let system = rustix::system::uname();
    let release = system.release().to_string_lossy();
    let mut numbers = release.split(['.', '-']).map(|part| part.parse::<u32>().unwrap_or(0));
    (numbers.next(), numbers.next()) >= (Some(major), Some(minor))
}

/// The broker needs Linux 5.9, and no listener in a filter that the helper has inherited.
fn can_listen() -> bool {
    if !kernel_is_at_least(5, 9) {
        return false;
    }
    let trial = Filter { program: vec![give(SECCOMP_RET_ALLOW)], ..Filter::empty(true) };
    // SAFETY: the helper has no second thread yet; the child makes one system call and leaves at once.
    unsafe {
        let mut status = 1;
        match fork() {
            0 => _exit(trial.install().is_err().into()),
            child => child > 0 && waitpid(child, &mut status, 0) == child && status == 0,
        }
    }
}

fn error(number: c_int) -> u32 {
    SECCOMP_RET_ERRNO | number as u32
}

fn instruction(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

fn load(offset: u32) -> sock_filter {
    instruction(BPF_LD | BPF_W | BPF_ABS, offset)
}

fn load_argument(place: u32) -> sock_filter {
    load(16 + 8 * place)
}

fn give(action: u32) -> sock_filter {
    instruction(BPF_RET | BPF_K, action)
}

fn jump(test: u32, value: u32, jt: u8, jf: u8) -> sock_filter {
    sock_filter { jt, jf, ..instruction(BPF_JMP | test | BPF_K, value) }
}
