//! The Linux back end: namespaces, Landlock, seccomp and a separate user id, in any combination.

mod account;
mod broker;
mod filter;
mod jail;
mod process_tree;
mod rules;
mod spawn;
mod spawner;
mod split;
mod user;
mod view;
mod waiting;

pub use split::{Half, split};

use super::{
    backend::{Backend, Look, Sample, Starvation, Waiting, resource_limits, step, within_reach},
    workspace::Workspace,
};
use crate::model::Layers;
use crate::sandbox::{
    command::{Command, Streams},
    files::{lets_strangers_in, open_to_strangers, space_used},
    ready::Interest,
    trouble::Trouble,
    wire::Setup,
};
use broker::{Broker, Files, Listener, OwnFolders};
use filter::Filter;
use jail::Jail;
use landlock::ABI;
use rustix::process::{Pid, Resource, Signal, kill_process_group};
use spawn::{Filtering, Launch};
use spawner::Spawner;
use std::{
    io,
    os::fd::{AsFd, BorrowedFd, OwnedFd},
    path::{Path, PathBuf},
    time::Duration,
};
use user::User;
use view::View;
use waiting::Lookout;

const MOST_TERMINALS: usize = 50;

pub struct Linux {
    layers: Layers,
    /// `None` where runs do not enter Landlock.
    landlock: Option<ABI>,
    traces: bool,
    user: User,
    hidden: Vec<PathBuf>,
    workspace: Workspace,
    jail: Option<Jail>,
    filtering: Filtering,
    /// The filter's, while no run's broker has it.
    listener: Option<Listener>,
    prepared: Option<Prepared>,
    broker: Option<Broker>,
    stack: Vec<u8>,
    main: i32,
    lookout: Lookout,
}

/// What serves run after run, as long as they are given the same files.
struct Prepared {
    readable: Vec<PathBuf>,
    kept: Option<PathBuf>,
    ruleset: Option<OwnedFd>,
    overrides_modes: bool,
    /// How many terminals the rules have been given. Each makes every later start dearer.
    terminals: usize,
}

impl Linux {
    pub fn new(layers: Layers, user: User, setup: &Setup) -> io::Result<Self> {
        let workspace = Workspace::new(Path::new(&setup.scratch))?;
        let jail = layers.namespaces.then(|| Jail::new(&workspace.root)).transpose()?;
        if layers != Layers::default() {
            step("give up new privileges", rustix::thread::set_no_new_privs(true))?;
        }
        let (filtering, listener) = match layers.seccomp.then(|| Filter::new(layers)) {
            None => (Filtering::AsTheHelper, None),
            Some(filter) if setup.traces => (Filtering::Installed(filter), None),
            Some(filter) if layers.namespaces => {
                step("install the system call filter", filter.install())?;
                (Filtering::AsTheHelper, None)
            }
            Some(filter) => {
                let password = filter.password;
                let (spawner, listener) = Spawner::start(filter)?;
                (Filtering::ThroughSpawner(spawner, password), listener.map(Listener::new))
            }
        };
        // The first Landlock lets no file move between folders, and the jail holds without it.
        let landlock = layers.landlock.then(|| rules::version(setup.first_landlock));
        let landlock = landlock.filter(|&version| version != ABI::V1 || !layers.namespaces);
        Ok(Self {
            layers,
            landlock,
            traces: setup.traces,
            user,
            hidden: setup.hidden.clone(),
            workspace,
            jail,
            filtering,
            listener,
            prepared: None,
            broker: None,
            stack: vec![0; 256 << 10],
            main: 0,
            lookout: Lookout::default(),
        })
    }

    fn prepare(&mut self, command: &Command) -> io::Result<Prepared> {
        let kept = command.folder.kept();
        if let Some(same) = self.prepared.take().filter(|last| {
            last.readable == command.readable
                && last.kept.as_ref() == kept
                && last.terminals < MOST_TERMINALS
                && self.jail.as_ref().is_none_or(Jail::is_untouched)
        }) {
            return Ok(same);
        }
        let view = View::new(&command.readable, &self.hidden);
        let grants = match &mut self.jail {
            Some(jail) => jail.rebuild(&view, kept, self.user)?,
            None => rules::grants(&view, [&self.workspace.root].into_iter().chain(kept)),
        };
        let is_open = if self.layers.namespaces { lets_strangers_in } else { open_to_strangers };
        Ok(Prepared {
            readable: command.readable.clone(),
            kept: kept.cloned(),
            terminals: 0,
            ruleset: self.landlock.map(|version| rules::ruleset(&grants, version)).transpose()?,
            // A toolchain in a closed home folder stays usable, while another layer holds the run in.
            overrides_modes: self.layers.separate_user
                && (self.layers.namespaces || self.layers.landlock)
                && !command.readable.iter().chain([&self.workspace.root]).all(|path| is_open(path)),
        })
    }

    /// `None` where namespaces leave a broker nothing to do.
    fn files_to_broker(&self, prepared: &Prepared, temporary: &Path) -> io::Result<Option<Files>> {
        if self.jail.is_some() {
            return Ok(None);
        }
        let own = [&self.workspace.root].into_iter().chain(&prepared.kept).cloned().collect();
        Ok(Some(Files {
            folders: OwnFolders::new(own, temporary)?,
            user: self.user,
            home: temporary.into(),
            overrides_modes: prepared.overrides_modes,
            moves_every_file: self.landlock == Some(ABI::V1),
        }))
    }

    fn kept(&self) -> Option<&Path> {
        self.prepared.as_ref()?.kept.as_deref()
    }
}

impl Backend for Linux {
    const TICK: Duration = Duration::from_millis(10);

    fn start(&mut self, command: &Command, streams: [BorrowedFd; 3]) -> io::Result<i32> {
        let mut prepared = self.prepare(command)?;
        let (work, temporary) = match &self.jail {
            Some(jail) => {
                if command.folder.furnish(&jail.outside(jail::WORK))? {
                    self.user.hand_over(&jail.outside(jail::WORK))?;
                }
                (prepared.kept.clone().unwrap_or(jail::WORK.into()), jail::TEMPORARY.into())
            }
            None => {
                let work = self.workspace.prepare(&command.folder, |it| self.user.hand_over(it))?;
                (work, self.workspace.temporary())
            }
        };
        if let Some(kept) = &prepared.kept {
            self.user.hand_over(kept)?;
        }
        let has_terminal = command.streams.has_terminal();
        if has_terminal {
            prepared.terminals += 1;
            // So that the run can open it again, as `/dev/stdin`.
            std::os::unix::fs::fchown(streams[0], self.user.separate, None)?;
            prepared.ruleset.iter().try_for_each(|it| rules::grant_file(it.as_fd(), streams[0]))?;
        }
        let mut limits = resource_limits(command);
        limits.push(within_reach(Resource::Nproc, self.user.task_ceiling));
        let launch = Launch {
            argv: &command.argv,
            environment: &command.environment(&temporary),
            streams,
            has_terminal,
            root: self.jail.as_ref().map(Jail::root),
            work: &work,
            limits: &limits,
            user: self.user,
            drops_privileges: self.layers != Layers::default(),
            overrides_modes: prepared.overrides_modes,
            ruleset: prepared.ruleset.as_ref().map(AsFd::as_fd),
            filtering: &self.filtering,
            is_traced: self.traces,
            adopts_orphans: command.streams == Streams::PipesOfFork,
        };
        let files = self.files_to_broker(&prepared, &temporary)?;
        let (main, listener) = launch.spawn(&mut self.stack)?;
        self.main = main;
        if has_terminal {
            self.lookout = Lookout::new(main);
        }
        let listener = listener.map(Listener::new).or_else(|| self.listener.take());
        self.broker =
            listener.zip(files).map(|(listener, files)| Broker::new(listener, main, files));
        self.prepared = Some(prepared);
        Ok(main)
    }

    fn sample(&mut self, memory_limit_kib: u64) -> Sample {
        self.broker.iter_mut().for_each(Broker::answer_waiting);
        process_tree::sample(memory_limit_kib)
    }

    fn space_used(&self) -> u64 {
        match self.jail {
            // The jail's own folders are in memory, and of a fixed size.
            Some(_) => self.kept().map_or(0, space_used),
            None => self.workspace.space_used().saturating_add(process_tree::unlinked_bytes()),
        }
    }

    fn starvation(&self) -> Starvation {
        process_tree::starvation()
    }

    fn waiting(&mut self, look: Look) -> Waiting {
        let overrides_modes = self.prepared.as_ref().is_some_and(|it| it.overrides_modes);
        self.user.acting_for(overrides_modes, || self.lookout.waiting(look))
    }

    fn is_own_rule(&self, refusal: Trouble) -> bool {
        match refusal {
            Trouble::Disk => {
                self.jail.as_ref().is_some_and(|it| self.kept().is_none() || it.is_full())
            }
            // Where there is a broker, it moves the run's own files.
            Trouble::OldLandlock => self.landlock != Some(ABI::V1) || self.broker.is_some(),
            _ => false,
        }
    }

    fn question(&self) -> Interest<'_> {
        self.broker.as_ref()?.question()
    }

    fn answer(&mut self) {
        if let Some(broker) = &mut self.broker {
            broker.answer();
        }
    }

    fn has_pristine_folders(&self) -> bool {
        self.jail.as_ref().map_or_else(|| self.workspace.is_pristine(), Jail::is_untouched)
    }

    fn writable_folders(&self) -> Vec<PathBuf> {
        match &self.jail {
            Some(jail) => jail::WRITABLE.map(|inside| jail.outside(inside)).into(),
            None => vec![self.workspace.root.clone()],
        }
    }

    fn kill_all(&mut self) {
        if self.jail.is_some() && std::process::id() == 1 {
            // SAFETY: takes no pointer. From the first process of a PID namespace, -1 means that
            // namespace's other processes and no more.
            unsafe { libc::kill(-1, libc::SIGKILL) };
            return;
        }
        // One signal to the group cannot be outrun by forking; the walk finds who left the group.
        if let Some(group) = Pid::from_raw(self.main) {
            let _ = kill_process_group(group, Signal::KILL);
        }
        process_tree::kill_descendants();
    }

    fn adopts_orphans(&self) -> bool {
        true
    }

    fn clean_up(&mut self) -> io::Result<()> {
        if let Some(broker) = self.broker.take() {
            self.listener = Some(broker.into_listener());
        }
        if let Some(kept) = self.kept() {
            self.user.take_back(kept);
        }
        if self.jail.is_none() {
            self.workspace.clear()?;
        }
        Ok(())
    }
}
