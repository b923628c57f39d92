//! `casemark doctor`: what this machine can enforce and build.

use super::{
    Exit,
    console::Console,
    options::Common,
    workbench::{Workbench, cores},
};
use crate::model::{Layers, MIB, Result};
use crate::program::Builder;
use crate::store::cache_folder;
use rustix::process::{Resource, getrlimit};

/// Say what this machine can enforce and build
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark doctor
  casemark doctor -a hw3")]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

const LAYERS: [(&str, &str); 4] = [
    ("namespaces", "private files, processes and network"),
    ("landlock", "only the files that a run is given"),
    ("seccomp", "no sockets, tracing or other risky system calls"),
    ("user", "a separate user id for each worker"),
];

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let bench = Workbench::open(&args.common, &[], console)?;
    let protection = bench.sandbox.protection();
    let mut lines = vec!["Sandbox layers, each tried with a real run".to_owned()];
    for (name, purpose) in LAYERS {
        lines.push(match bench.sandbox.missing_layers().iter().find(|(layer, _)| *layer == name) {
            None => format!("  ✓ {name:<11} {purpose}"),
            Some((_, reason)) => format!("  ✗ {name:<11} {reason}"),
        });
    }
    lines.extend([String::new(), "What a program is kept from".into()]);
    let Layers { namespaces, landlock, seccomp, separate_user } = protection.layers;
    let promises = [
        (protection.answers_hidden, "reading cases, answers, other submissions and results"),
        (namespaces || landlock, "reading your other files"),
        (
            namespaces || (landlock && (seccomp || separate_user)),
            "changing anything outside its folder",
        ),
        (namespaces || seccomp, "opening network connections"),
        (
            namespaces || separate_user || bench.sandbox.guards_signals(),
            "signalling other processes",
        ),
        (true, "seeing your environment, and passing the limits on time, memory and output"),
    ];
    lines.extend(promises.map(|(kept, what)| format!("  {} {what}", if kept { '✓' } else { '✗' })));
    if !protection.answers_hidden {
        let exposed = bench.sandbox.exposed_secrets().filter(|_| separate_user).take(5);
        lines.extend(
            exposed.map(|path| format!("  To hide it, run chmod o-rwx on {}", path.display())),
        );
        lines.push(
            "  `grade` refuses here, unless given --no-sandbox or `sandbox = \"preferred\"`."
                .into(),
        );
    }

    lines.extend([String::new(), "Toolchains".into()]);
    for status in Builder::new(&bench.sandbox, &bench.assignment.languages)?.toolchains() {
        lines.push(match status.found {
            Ok((path, version)) => {
                format!("  ✓ {:<11} {version} ({})", status.language, path.display())
            }
            Err(advice) => format!("  ✗ {:<11} {advice}", status.language),
        });
    }

    lines.extend([String::new(), "Machine".into(), format!("  cores         {}", cores())]);
    lines.push(match cache_folder() {
        Some(folder) => format!("  build cache   {}", folder.display()),
        None => {
            "  build cache   none; set XDG_CACHE_HOME or HOME to a folder that you can write".into()
        }
    });
    let stack = getrlimit(Resource::Stack).maximum;
    if let Some(most) = stack.filter(|&most| most < bench.assignment.limits.memory_bytes) {
        lines.push(format!(
            "  stack         held to {} MiB by this account's hard limit",
            most / MIB
        ));
    }
    lines.iter().try_for_each(|line| console.say(line))?;
    Ok(Exit::Success)
}
