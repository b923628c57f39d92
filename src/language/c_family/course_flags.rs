//! The builds of a course whose own flags say what compiles.

use crate::language::step::{Commands, CourseBuilds};

/// The starts of flags that only define, find, link, optimise or debug. They state no rule, so a
/// course with no others keeps the usual build.
const STATE_NO_RULE: [&str; 12] =
    ["-D", "-U", "-I", "-L", "-l", "-Wl,", "-O", "-g", "-m", "-pthread", "-static", "-H"];

pub fn state_a_rule(flags: &[String]) -> bool {
    let mut options = flags.iter().filter(|it| it.starts_with('-'));
    options.any(|flag| !STATE_NO_RULE.iter().any(|start| flag.starts_with(start)))
}

pub fn course_builds(commands: &Commands) -> Option<CourseBuilds> {
    if !commands.is_stock_build || !state_a_rule(&commands.flags) {
        return None;
    }
    let (compiler, rest) = commands.build.split_first()?;
    let files = rest.iter().skip_while(|it| *it != "{includes}");
    // `-pthread` would also declare functions that a strict standard leaves out.
    let build = [compiler].into_iter().chain(files).cloned().chain(["-lpthread".into()]).collect();
    let as_warning = |flag: &String| match flag.as_str() {
        "-pedantic-errors" | "--pedantic-errors" => Some("-pedantic".into()),
        flag if flag.starts_with("-Werror") => Some(format!("-W{}", flag.split_once('=')?.1)),
        _ => Some(flag.clone()),
    };
    let flags = commands.flags.iter().filter_map(as_warning).collect();
    Some(CourseBuilds {
        ruling: Commands { build, ..commands.clone() },
        tuned: Commands { flags, ..commands.clone() },
    })
}
