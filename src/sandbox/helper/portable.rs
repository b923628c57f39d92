//! The back end for any Unix: limits, and no isolation.

use super::{
    backend::{Backend, Look, Sample, Starvation, Waiting, resource_limits, step},
    trace,
    workspace::Workspace,
};
use crate::sandbox::command::Command;
use rustix::process::{
    Pid, Signal, ioctl_tiocsctty, kill_process, kill_process_group, setrlimit, setsid,
};
use std::{
    collections::HashSet,
    io,
    os::{fd::BorrowedFd, unix::process::CommandExt},
    path::{Path, PathBuf},
    process,
    time::Duration,
};

pub struct Portable {
    workspace: Workspace,
    main: i32,
    /// The run's processes at the last sample, so that one that left the group is still known.
    members: HashSet<i32>,
    was_runnable: bool,
    traces: bool,
}

struct Listed {
    id: i32,
    parent: i32,
    group: i32,
    memory_kib: u64,
    cpu: Duration,
    is_runnable: bool,
}

impl Portable {
    pub fn new(scratch: &Path, traces: bool) -> io::Result<Self> {
        Ok(Self {
            workspace: Workspace::new(scratch)?,
            main: 0,
            members: HashSet::new(),
            was_runnable: false,
            traces,
        })
    }

    /// `ps` is the one list of processes that every Unix has.
    fn list(&mut self, options: &[&str]) -> Vec<Listed> {
        let columns = ["pid=", "ppid=", "pgid=", "rss=", "time=", "stat="]
            .into_iter()
            .flat_map(|c| ["-o", c]);
        let output =
            process::Command::new("/bin/ps").arg("-A").args(options).args(columns).output();
        let text = output.map(|output| output.stdout).unwrap_or_default();
        let mut others: Vec<Listed> =
            String::from_utf8_lossy(&text).lines().filter_map(parse).collect();
        let mut found: Vec<Listed> = Vec::new();
        loop {
            let known = found.len();
            found.extend(others.extract_if(.., |process| {
                process.group == self.main
                    || self.members.contains(&process.id)
                    || self.members.contains(&process.parent)
            }));
            self.members = found.iter().map(|process| process.id).collect();
            if found.len() == known {
                return found;
            }
        }
    }
}

fn parse(line: &str) -> Option<Listed> {
    let [id, parent, group, memory, time, state] = line.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let seconds =
        time.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?));
    Some(Listed {
        id: id.parse().ok()?,
        parent: parent.parse().ok()?,
        group: group.parse().ok()?,
        memory_kib: memory.parse().ok()?,
        cpu: Duration::try_from_secs_f64(seconds?).ok()?,
        is_runnable: state.starts_with('R'),
    })
}

impl Backend for Portable {
    const TICK: Duration = Duration::from_millis(100);

    fn start(&mut self, command: &Command, streams: [BorrowedFd; 3]) -> io::Result<i32> {
        let [program, args @ ..] = &command.argv[..] else {
            return Err(io::Error::other("the command is empty"));
        };
        let mut process = process::Command::new(program);
        process
            .args(args)
            .current_dir(self.workspace.prepare(&command.folder, |_| Ok(()))?)
            .env_clear()
            .envs(command.environment(&self.workspace.temporary()))
            .stdin(streams[0].try_clone_to_owned()?)
            .stdout(streams[1].try_clone_to_owned()?)
            .stderr(streams[2].try_clone_to_owned()?);
        let (limits, traces) = (resource_limits(command), self.traces);
        let has_terminal = command.streams.has_terminal();
        // SAFETY: the closure makes only system calls, and the helper has a single thread.
        unsafe {
            process.pre_exec(move || {
                setsid()?;
                if has_terminal {
                    ioctl_tiocsctty(rustix::stdio::stdin())?;
                }
                for &(resource, limit) in &limits {
                    // macOS refuses some values that it reports as allowed; its default then stands.
                    let _ = setrlimit(resource, limit);
                }
                if traces {
                    trace::submit();
                }
                Ok(())
            });
        }
        self.main = step(&format!("start {}", program.display()), process.spawn())?.id() as i32;
        self.members.clear();
        Ok(self.main)
    }

    fn sample(&mut self, _memory_limit_kib: u64) -> Sample {
        let processes = self.list(&[]);
        self.was_runnable = processes.iter().any(|process| process.is_runnable);
        Sample {
            cpu: processes.iter().map(|process| process.cpu).sum(),
            // Shared pages cannot be told apart here, so a sum would overcharge a forked program.
            memory_kib: processes.iter().map(|process| process.memory_kib).max().unwrap_or(0),
            stack_kib: 0,
            tasks: processes.len() as u64,
        }
    }

    fn space_used(&self) -> u64 {
        self.workspace.space_used()
    }

    fn starvation(&self) -> Starvation {
        Starvation { waited: Duration::ZERO, is_runnable: self.was_runnable }
    }

    fn waiting(&mut self, look: Look) -> Waiting {
        // Without the option, the `ps` of Linux tells only of each first thread.
        let threads: &[_] = if cfg!(target_os = "linux") { &["-L"] } else { &[] };
        let is_busy = look.is_hasty || self.list(threads).iter().any(|it| it.is_runnable);
        if is_busy { Waiting::No } else { Waiting::Quiet }
    }

    fn has_pristine_folders(&self) -> bool {
        self.workspace.is_pristine()
    }

    fn writable_folders(&self) -> Vec<PathBuf> {
        vec![self.workspace.root.clone()]
    }

    fn kill_all(&mut self) {
        let strays = if self.members.len() > 1 { self.list(&[]) } else { Vec::new() };
        // Either fails only for a process that is already gone.
        if let Some(group) = Pid::from_raw(self.main) {
            let _ = kill_process_group(group, Signal::KILL);
        }
        for id in strays.iter().filter_map(|process| Pid::from_raw(process.id)) {
            let _ = kill_process(id, Signal::KILL);
        }
    }

    fn adopts_orphans(&self) -> bool {
        false
    }

    fn clean_up(&mut self) -> io::Result<()> {
        self.workspace.clear()
    }
}
