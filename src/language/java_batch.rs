//! Many stock Java builds as one step, so that javac starts once.

use super::{
    code::Code,
    step::{DONE, OUT, Step, side_by_side},
};
use crate::files::{File, extension};

const DRIVER: &str = "CompileMany.java";

/// A jar's manifest could name another student's folder, and a list of lines cannot hold a line break.
pub fn can_join(code: &Code) -> bool {
    code.libraries.is_empty()
        && code.flags.is_empty()
        && code.files.names().all(|it| extension(it) != "jar" && !it.contains(['\n', '\r']))
}

/// `build` is javac's stock command.
pub fn batch(build: &[String], class: &[&Code]) -> Step {
    let options = build.iter().skip(1).take_while(|word| *word != "-d");
    let (for_the_jvm, for_the_compiler): (Vec<_>, Vec<_>) =
        options.partition(|it| it.starts_with("-J"));
    let mut files = side_by_side(class);
    files.by_name.insert(DRIVER.into(), File::text(include_str!("CompileMany.java")));
    for (folder, code) in class.iter().enumerate() {
        let inside = |name: &str| format!("{folder}/{name}");
        files.folders.insert(inside(OUT));
        let mut arguments: Vec<String> = for_the_compiler.iter().copied().cloned().collect();
        arguments.extend(["-d".into(), inside(OUT), "-cp".into(), folder.to_string()]);
        arguments.extend(code.sources.iter().map(|it| inside(it)));
        files.by_name.insert(format!("{folder}.arguments"), File::text(&arguments.join("\n")));
    }
    let mut command = vec!["java".to_owned()];
    command.extend(for_the_jvm.iter().map(|it| it["-J".len()..].to_owned()));
    command.push(DRIVER.into());
    command.extend((0..class.len()).map(|folder| folder.to_string()));
    Step {
        is_product: |name| name.ends_with(DONE) || name.contains("/.out/"),
        starts_sibling: true,
        ..Step::new(files, vec![command])
    }
}
