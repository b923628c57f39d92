//! Judges `must_not_use` and `must_use`.

use super::judged::Judged;
use crate::assignment::{Credit, SourceRule};
use crate::language::{Survey, Usage, Use};
use crate::model::{Hint, HintKind, Verdict};
use crate::project::{Form, Project};

const MOST_PLACES: usize = 5;

/// Each of the `projects` has built, and comes with whether its functions are called.
pub fn judge(rule: &SourceRule, is_required: bool, projects: &[(&Project, bool)]) -> Judged {
    let mut surveys = Vec::new();
    for (project, is_library) in projects {
        let Some(source) = project.source() else { return without_source(project) };
        let (setup, written) = (&source.setup, source.code.as_written());
        let commands =
            [&setup.commands.build[..], &setup.commands.flags, &source.code.flags].concat();
        let (code, called) =
            (written.as_ref().unwrap_or(&source.code), is_library.then_some(&*rule.called));
        match Survey::of(setup.language, code, called, &commands.join(" ")) {
            Ok(survey) => surveys.push(survey),
            Err(cause) => return Judged::without_run(Verdict::GraderFault, Some(cause)),
        }
    }
    if is_required {
        must_use(&rule.usages, &surveys)
    } else {
        must_not_use(&rule.usages, &surveys)
    }
}

pub fn kept() -> Judged {
    Judged { credit: Credit::Full, ..Judged::without_run(Verdict::Passed, None) }
}

pub fn broken(reason: String, hint: Option<Hint>) -> Judged {
    Judged { hint, ..Judged::without_run(Verdict::WrongAnswer, Some(reason)) }
}

/// A finished program is what the student chose to hand in, but a typed command is not.
pub fn without_source(project: &Project) -> Judged {
    match project.form {
        Form::Executable(_) => {
            broken("cannot be checked, since no source was handed in".into(), None)
        }
        _ => {
            let cause =
                "a rule needs the source; name its file or folder in the place of a command";
            Judged::without_run(Verdict::GraderFault, Some(cause.into()))
        }
    }
}

fn must_not_use(usages: &[Usage], surveys: &[Survey]) -> Judged {
    let (mut names, mut lines, mut hint) = (Vec::new(), Vec::new(), None);
    for usage in usages {
        let mut uses: Vec<_> = surveys.iter().flat_map(|it| it.certain_uses(usage)).collect();
        let mut seen = std::collections::HashSet::new();
        uses.retain(|it| seen.insert(it.location.clone()));
        let Some(Use { location, .. }) = uses.first() else { continue };
        names.push(format!("{usage} at {location}"));
        lines.extend(uses.iter().map(|it| sentence(usage, it)));
        hint.get_or_insert_with(|| Hint {
            kind: HintKind::Forbidden,
            text: format!("{}, which this assignment does not allow", sentence(usage, &uses[0])),
            location: Some(location.clone()),
            topic: Some(usage.to_string()),
        });
    }
    if names.is_empty() {
        return kept();
    }
    // The hint has the first.
    let others = lines.iter().skip(1).take(MOST_PLACES).map(|line| format!("\nalso: {line}"));
    let more = lines.len().checked_sub(MOST_PLACES + 1).filter(|it| *it > 0);
    let more = more.map(|count| format!("\nand {count} more"));
    broken(format!("uses {}{}", names[0], others.chain(more).collect::<String>()), hint)
}

fn sentence(usage: &Usage, Use { location, is_import, how }: &Use) -> String {
    let how = how.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
    format!("{location} {} {usage}{how}", if *is_import { "imports" } else { "uses" })
}

fn must_use(usages: &[Usage], surveys: &[Survey]) -> Judged {
    let is_used = |usage: &Usage| {
        surveys.iter().flat_map(|it| it.possible_uses(usage)).any(|it| !it.is_import)
    };
    let lacked: Vec<_> = usages.iter().filter(|it| !is_used(it)).collect();
    let Some(first) = lacked.first() else { return kept() };
    let names = lacked.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ");
    let idle = surveys.iter().flat_map(|it| it.certain_uses(first)).next();
    let text = match &idle {
        Some(it) if it.is_import => format!("{}, but nothing uses it", sentence(first, it)),
        Some(it) => format!("{}, but the program never calls that function", sentence(first, it)),
        None => format!("This assignment asks you to use {first}."),
    };
    let (location, topic) = (idle.map(|it| it.location), Some(first.to_string()));
    broken(
        format!("does not use {names}"),
        Some(Hint { kind: HintKind::Required, text, location, topic }),
    )
}
