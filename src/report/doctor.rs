//! The page of what a machine can enforce and build.

use super::escape::visible;
use crate::model::{Layers, MIB, Machine};
use std::io::{self, Write};

const LAYERS: [(&str, &str); 4] = [
    ("namespaces", "private files, processes and network"),
    ("landlock", "only the files that a run is given"),
    ("seccomp", "no network, tracing or other risky system calls"),
    ("user", "a separate user id for each worker"),
];

pub fn doctor(machine: &Machine, out: &mut dyn Write) -> io::Result<()> {
    let protection = machine.protection;
    let mut lines = vec!["Sandbox layers, each tried with a real run".to_owned()];
    for (name, purpose) in LAYERS {
        lines.push(match machine.missing_layers.iter().find(|(layer, _)| *layer == name) {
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
        (namespaces || separate_user || machine.guards_signals, "signalling other processes"),
        (true, "seeing your environment, and passing the limits on time, memory and output"),
    ];
    lines.extend(promises.map(|(kept, what)| format!("  {} {what}", if kept { '✓' } else { '✗' })));
    if !protection.answers_hidden {
        let exposed = machine.exposed.iter().take(5);
        lines.extend(
            exposed.map(|path| format!("  To hide it, run chmod o-rwx on {}", path.display())),
        );
        lines.push(
            "  `grade` refuses here, unless given --no-sandbox or `sandbox = \"preferred\"`."
                .into(),
        );
    }

    lines.extend([String::new(), "Toolchains".into()]);
    for status in &machine.toolchains {
        lines.push(match &status.found {
            Ok((path, version)) => {
                format!("  ✓ {:<11} {version} ({})", status.language, path.display())
            }
            Err(advice) => format!("  ✗ {:<11} {advice}", status.language),
        });
    }

    lines.extend([String::new(), "Test frameworks, each needed only for its own tests".into()]);
    for status in &machine.frameworks {
        lines.push(match &status.found {
            Ok((path, _)) => format!("  ✓ {:<11} in {}", status.language, path.display()),
            Err(advice) => format!("  ✗ {:<11} {advice}", status.language),
        });
    }

    lines.extend([String::new(), "Machine".into(), format!("  cores         {}", machine.cores)]);
    lines.push(match &machine.build_cache {
        Some(folder) => format!("  build cache   {}", folder.display()),
        None => {
            "  build cache   none; set XDG_CACHE_HOME or HOME to a folder that you can write".into()
        }
    });
    if let Some(most) = machine.stack_bytes {
        lines.push(format!(
            "  stack         held to {} MiB by this account's hard limit",
            most / MIB
        ));
    }
    lines.extend(machine.shortages.iter().map(|shortage| format!("  ✗ {shortage}")));
    if !machine.shortages.is_empty() {
        lines.push(
            "  A program that fails for lack of this gets a grader fault, and no score.".into(),
        );
    }
    lines.iter().try_for_each(|line| writeln!(out, "{}", visible(line)))
}
