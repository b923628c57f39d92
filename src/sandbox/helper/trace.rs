//! Follows every system call and signal of a run, to see whether the machine refuses it something
//! that it is promised. It is slow, so only a failed run is repeated this way.

use crate::model::{Ending, MIB};
use crate::sandbox::{
    command::Command,
    signs::counts_reserved_memory,
    trouble::{ENDING_SIGNALS, Trouble},
    ulimit::Ulimit,
};
use libc::*;
use std::{
    collections::{HashMap, HashSet},
    fs, io,
};

/// Makes `wait4` report threads too.
pub const WAIT_FLAGS: c_int = __WALL;

/// It came with Linux 5.3.
const GET_SYSCALL_INFO: c_long = 0x420E;
const OPTIONS: c_int = PTRACE_O_TRACESYSGOOD
    | PTRACE_O_TRACEFORK
    | PTRACE_O_TRACEVFORK
    | PTRACE_O_TRACECLONE
    | PTRACE_O_TRACEEXEC
    | PTRACE_O_EXITKILL;
const AT_SYSTEM_CALL: c_int = SIGTRAP | 0x80;
#[rustfmt::skip]
const STARTS_TASK: &[c_long] = &[
    SYS_clone, SYS_clone3,
    #[cfg(target_arch = "x86_64")] SYS_fork,
    #[cfg(target_arch = "x86_64")] SYS_vfork,
];
/// How far below its stack pointer a function may reach.
const STACK_REACH: u64 = 256 << 10;

/// The kernel's `ptrace_syscall_info`.
#[repr(C)]
#[derive(Default)]
struct CallInfo {
    stage: u8,
    _architecture: [u8; 7],
    _instruction_pointer: u64,
    stack_pointer: u64,
    /// The call's number on the way in, and its result on the way out.
    value: i64,
    arguments: [u64; 6],
}

const ENTERING: u8 = 1;
const LEAVING: u8 = 2;

#[derive(Clone, Copy, Default)]
struct Call {
    number: c_long,
    arguments: [u64; 6],
}

pub struct Tracer {
    command: Command,
    main: i32,
    /// Where the main thread's stack starts; `None` until the kernel has told.
    stack_top: Option<u64>,
    /// Each thread, with the call that it made last.
    threads: HashMap<i32, Call>,
    signals_sent: HashSet<i32>,
    /// The resources on which the run has set a limit of its own.
    own_limits: HashSet<u64>,
}

/// For a new process, before it executes the program. Where the system forbids tracing, the run
/// goes on untraced. Allocates nothing.
pub fn submit() {
    let _ = request(PTRACE_TRACEME as c_long, 0, 0, 0);
}

impl Tracer {
    pub fn new(command: &Command, main: i32) -> Self {
        let (threads, signals_sent, own_limits) = Default::default();
        Self { command: command.clone(), main, stack_top: None, threads, signals_sent, own_limits }
    }

    pub fn has_worked(&self) -> bool {
        self.stack_top.is_some()
    }

    /// Takes what `wait4` said of a thread, and lets it go on. `is_own_doing` is asked of a
    /// refusal while the thread still waits.
    pub fn follow(
        &mut self,
        thread: i32,
        status: c_int,
        is_own_doing: impl FnOnce(Trouble) -> bool,
    ) -> Option<Trouble> {
        if !WIFSTOPPED(status) {
            self.threads.remove(&thread);
            return WIFSIGNALED(status).then(|| self.died(WTERMSIG(status))).flatten();
        }
        let (signal, is_event) = (WSTOPSIG(status), status >> 16 != 0);
        let (mut trouble, mut passed_on) = (None, 0);
        if !self.threads.contains_key(&thread) {
            self.greet(thread);
        } else if signal == AT_SYSTEM_CALL {
            trouble = call_info(thread).and_then(|info| self.called(thread, &info));
        } else if !is_event && let Some(info) = signal_info(thread) {
            (trouble, passed_on) = (self.signalled(thread, &info), signal);
        }
        let trouble = trouble.filter(|&it| !is_own_doing(it));
        // It fails only when the thread has died meanwhile.
        let _ = request(PTRACE_SYSCALL as c_long, thread, 0, passed_on as usize);
        trouble
    }

    /// A thread's first stop is the kernel's doing, and no signal to pass on.
    fn greet(&mut self, thread: i32) {
        self.threads.insert(thread, Call::default());
        if thread == self.main {
            let _ = request(PTRACE_SETOPTIONS as c_long, thread, 0, OPTIONS as usize);
            self.stack_top = call_info(thread).map(|info| info.stack_pointer);
        }
    }

    fn died(&self, signal: i32) -> Option<Trouble> {
        match signal {
            SIGKILL if self.has_worked() && !self.own_limits.contains(&(RLIMIT_CPU as u64)) => {
                self.unless_sent(signal)
            }
            _ => None,
        }
    }

    /// A program whose arrays do not fit the address space dies before its first instruction.
    pub fn trouble_in_loading(&self, ending: Ending) -> Option<Trouble> {
        let never_started = ending == Ending::Signalled(SIGSEGV) && !self.has_worked();
        Ulimit::on_memory().filter(|_| never_started).map(Trouble::Ulimit)
    }

    fn unless_sent(&self, signal: i32) -> Option<Trouble> {
        (!self.signals_sent.contains(&signal)).then_some(Trouble::Killed(signal))
    }

    fn signalled(&self, thread: i32, info: &siginfo_t) -> Option<Trouble> {
        let is_from_a_process = info.si_code <= 0 && info.si_code != SI_TIMER;
        match info.si_signo {
            signal
                if ENDING_SIGNALS.contains(&signal) && is_from_a_process && self.has_worked() =>
            {
                self.unless_sent(signal)
            }
            SIGSEGV if !is_from_a_process => {
                // SAFETY: the kernel fills in the address for every SIGSEGV that it raises.
                let address = unsafe { info.si_addr() } as u64;
                self.stack_cut_short(thread, address).map(Trouble::Ulimit)
            }
            _ => None,
        }
    }

    /// The limit that ended a stack before its promised size, if that is what failed at `address`.
    fn stack_cut_short(&self, thread: i32, address: u64) -> Option<Ulimit> {
        let pointer = call_info(thread)?.stack_pointer;
        let is_at_the_end = (pointer.saturating_sub(STACK_REACH)..=pointer).contains(&address);
        // A large array takes the pointer far past the end, before anything is written there.
        let mut word = 0_usize;
        let is_past_the_end =
            request(PTRACE_PEEKDATA as c_long, thread, pointer as usize, &raw mut word as usize)
                .is_err();
        let depth = self.stack_top?.checked_sub(pointer).filter(|_| thread == self.main);
        let whole = self.command.stack_bytes;
        if !(is_at_the_end || is_past_the_end) {
            None
        } else if Ulimit::Stack.is_too_low_for(&self.command) {
            // The JVM and other runtimes give the main thread's work to a thread of their own.
            Some(Ulimit::Stack)
                .filter(|_| thread != self.main || depth.is_some_and(|it| it < whole))
        } else {
            let whole = whole.min(Ulimit::Stack.most().unwrap_or(whole));
            Ulimit::on_memory().filter(|_| depth.is_some_and(|it| it + MIB < whole))
        }
    }

    #[allow(non_upper_case_globals, reason = "libc names system calls as C does")]
    fn called(&mut self, thread: i32, info: &CallInfo) -> Option<Trouble> {
        if info.stage == LEAVING {
            let error = i32::try_from(info.value.checked_neg()?).ok()?;
            return self.refused(thread, *self.threads.get(&thread)?, error);
        } else if info.stage != ENTERING {
            return None;
        }
        let [first, second, third, ..] = info.arguments;
        self.threads.insert(thread, Call { number: info.value, arguments: info.arguments });
        match info.value {
            SYS_kill | SYS_tkill | SYS_rt_sigqueueinfo | SYS_pidfd_send_signal => {
                self.signals_sent.insert(second as i32)
            }
            SYS_tgkill | SYS_rt_tgsigqueueinfo => self.signals_sent.insert(third as i32),
            SYS_prctl if first as c_int == PR_SET_PDEATHSIG => {
                self.signals_sent.insert(second as i32)
            }
            SYS_prlimit64 if third != 0 => self.own_limits.insert(second),
            _ => false,
        };
        None
    }

    fn refused(&self, thread: i32, call: Call, error: i32) -> Option<Trouble> {
        let if_too_low = |ulimit: Ulimit| {
            ulimit.is_too_low_for(&self.command).then_some(Trouble::Ulimit(ulimit))
        };
        let has_own_limit = |resource| self.own_limits.contains(&(resource as u64));
        match error {
            ENOSPC => {
                let file = fs::read_link(format!("/proc/{thread}/fd/{}", call.arguments[0]));
                (!file.is_ok_and(|it| it.ends_with("dev/full"))).then_some(Trouble::Disk)
            }
            EDQUOT => Some(Trouble::Disk),
            EFBIG => if_too_low(Ulimit::FileSize),
            EMFILE => if_too_low(Ulimit::OpenFiles),
            ENFILE => Some(Trouble::OpenFiles),
            EPERM if call.number == SYS_prlimit64 && call.arguments[1] == RLIMIT_STACK as u64 => {
                if_too_low(Ulimit::Stack)
            }
            EXDEV => Some(Trouble::OldLandlock),
            EAGAIN if STARTS_TASK.contains(&call.number) && !has_own_limit(RLIMIT_NPROC) => {
                Some(Trouble::Tasks)
            }
            ENOMEM if !has_own_limit(RLIMIT_AS) && !has_own_limit(RLIMIT_DATA) => {
                self.refused_memory(call)
            }
            _ => None,
        }
    }

    #[allow(non_upper_case_globals, reason = "libc names system calls as C does")]
    fn refused_memory(&self, Call { number, arguments }: Call) -> Option<Trouble> {
        let [_, length, third, flags, ..] = arguments;
        let (bytes, is_only_reserved) = match number {
            SYS_mmap => {
                (length, third as c_int & PROT_WRITE == 0 || flags as c_int & MAP_NORESERVE != 0)
            }
            SYS_mremap if flags as c_int & MREMAP_MAYMOVE != 0 => (third, false),
            // Under `ulimit -d`, a reservation is refused only when it is made writable.
            SYS_mprotect if third as c_int & PROT_WRITE != 0 => (length, true),
            _ if number == SYS_execve || STARTS_TASK.contains(&number) => (0, false),
            _ => return None,
        };
        let system = rustix::system::sysinfo();
        let installed = (system.totalram + system.totalswap) * u64::from(system.mem_unit);
        let is_promised = bytes <= self.command.limits.memory_bytes;
        if bytes > installed && !is_only_reserved && !is_promised {
            // No limit is needed to refuse this much.
            return None;
        }
        let is_short = counts_reserved_memory() || is_promised && number != SYS_mprotect;
        Ulimit::on_memory().map(Trouble::Ulimit).or(is_short.then_some(Trouble::Memory))
    }
}

fn call_info(thread: i32) -> Option<CallInfo> {
    let mut info = CallInfo::default();
    request(GET_SYSCALL_INFO, thread, size_of::<CallInfo>(), &raw mut info as usize).ok()?;
    Some(info)
}

/// `None` for a stop that brings no signal.
fn signal_info(thread: i32) -> Option<siginfo_t> {
    // SAFETY: the struct is plain numbers.
    let mut info: siginfo_t = unsafe { std::mem::zeroed() };
    request(PTRACE_GETSIGINFO as c_long, thread, 0, &raw mut info as usize).ok()?;
    Some(info)
}

fn request(what: c_long, thread: i32, address: usize, data: usize) -> io::Result<()> {
    // SAFETY: where a request writes to `data`, its caller above passes a live value of the size
    // that the request writes.
    match unsafe { syscall(SYS_ptrace, what, c_long::from(thread), address, data) } {
        ..0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
