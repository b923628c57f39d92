//! Finds the layers that work here, each by a whole trial run.

use super::{
    command::{Command, Folder, Streams},
    link::Link,
    session::run_batch,
    wire::Setup,
};
use crate::model::{Error, Layers, Limits, Result};
use std::{io, time::Duration};

/// Names layers to leave off, separated by commas; `all` selects the portable back end.
const SWITCH: &str = "CASEMARK_LAYERS_OFF";
/// Leaves off only what Landlock has gained since Linux 5.13.
const NEWER_LANDLOCK: &str = "newer-landlock";

type Flag = fn(&mut Layers) -> &mut bool;

const LAYERS: [(&str, Flag); 4] = [
    ("namespaces", |layers| &mut layers.namespaces),
    ("landlock", |layers| &mut layers.landlock),
    ("seccomp", |layers| &mut layers.seccomp),
    ("user", |layers| &mut layers.separate_user),
];

pub struct Probed {
    pub setup: Setup,
    pub link: Link,
    /// Each layer that is off, with the reason.
    pub missing: Vec<(&'static str, String)>,
}

pub fn probe(base: Setup, isolate: bool) -> Result<Probed> {
    let switch = std::env::var(SWITCH).unwrap_or_default();
    let off: Vec<&str> = switch.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    if let Some(name) = off.iter().find(|&&name| {
        !["all", NEWER_LANDLOCK].contains(&name) && LAYERS.iter().all(|l| l.0 != name)
    }) {
        return Err(Error::Invalid(format!(
            "{SWITCH} names {name:?}; the layers are namespaces, landlock, {NEWER_LANDLOCK}, seccomp, user and all"
        )));
    }
    let portable = !super::helper::HAS_LAYERS || off.contains(&"all");
    let objection = |name: &str| {
        if !super::helper::HAS_LAYERS {
            Some("only Linux on x86-64 and ARM64 has it".to_owned())
        } else if !isolate {
            Some("switched off by --no-sandbox".to_owned())
        } else if portable || off.contains(&name) {
            Some(format!("switched off by {SWITCH}"))
        } else {
            (name == "user" && !rustix::process::geteuid().is_root())
                .then(|| "only root can use another user id".to_owned())
        }
    };
    let attempt = |layers: Layers| {
        let (layers, first_landlock) =
            ((!portable).then_some(layers), off.contains(&NEWER_LANDLOCK));
        let setup = Setup { layers, first_landlock, ..base.clone() };
        trial(&setup).map(|link| (setup, link))
    };

    let mut missing = Vec::new();
    let mut wanted = Layers::default();
    for (name, flag) in LAYERS {
        match objection(name) {
            Some(reason) => missing.push((name, reason)),
            None => *flag(&mut wanted) = true,
        }
    }
    if let Ok((setup, link)) = attempt(wanted) {
        return Ok(Probed { setup, link, missing });
    }
    let mut working = Layers::default();
    let mut best = attempt(working).map_err(|cause| {
        Error::Fault(format!(
            "cannot start even a trial program: {cause}; check that TMPDIR has room and is not \
             mounted noexec"
        ))
    })?;
    for (name, flag) in LAYERS.into_iter().filter(|(_, flag)| *flag(&mut wanted)) {
        let mut more = working;
        *flag(&mut more) = true;
        match attempt(more) {
            Ok(better) => (working, best) = (more, better),
            Err(cause) => missing.push((name, cause.to_string())),
        }
    }
    Ok(Probed { setup: best.0, link: best.1, missing })
}

/// Some systems allow the first step of a layer and refuse a later one, so all are tried.
fn trial(setup: &Setup) -> io::Result<Link> {
    let link = Link::open(setup)?;
    let script = "read word && echo $word > file && read again < file && echo $again";
    let command = Command {
        argv: ["/bin/sh", "-c", script].map(Into::into).into(),
        env: Vec::new(),
        readable: Vec::new(),
        folder: Folder::Fresh { files: Vec::new() },
        limits: Limits { cpu: Duration::from_secs(10), ..Limits::default() },
        stack_bytes: Limits::default().memory_bytes,
        streams: Streams::Pipes,
    };
    let run = run_batch(&link, &command, b"works\n", None, false)?.run;
    if run.stdout != b"works\n" {
        let said = String::from_utf8_lossy(&run.stderr);
        return Err(io::Error::other(format!("a trial run ended as {:?} {said}", run.ending)));
    }
    Ok(link)
}
