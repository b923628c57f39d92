//! Runs built-in programs as the grader does.

use super::{builtins::find, streams::Streams};
use std::{fs, path::Path};

#[derive(Debug)]
pub struct Ran {
    pub code: u8,
    pub output: String,
    pub errors: String,
}

pub fn run(name: &str, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
    let args: Vec<String> = args.iter().map(|arg| arg.to_string()).collect();
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let mut streams =
        Streams { input: &mut input.as_ref(), output: &mut output, errors: &mut errors };
    let code = (find(name).unwrap().main)(&args, &mut streams).unwrap();
    let [output, errors] = [output, errors].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code, output, errors }
}

/// The path and the text of every `X.in` under a folder of the repository.
pub fn inputs(folder: &str) -> Vec<(std::path::PathBuf, String)> {
    let files = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let inputs: Vec<_> = files
        .into_iter()
        .map(|entry| entry.unwrap().path().to_owned())
        .filter(|path| path.extension().is_some_and(|extension| extension == "in"))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect();
    assert!(!inputs.is_empty(), "no cases in {folder}");
    inputs
}

/// Checks that every case is legal and that its stored output is the reference's.
pub fn assert_cases_are_current(assignment: &str, folder: &str) {
    for (path, input) in inputs(folder) {
        let validated = run(&format!("{assignment}-validator"), &[], &input);
        assert_eq!(validated.code, 0, "{path:?}: {}", validated.errors);
        let stored = fs::read_to_string(path.with_extension("out")).unwrap();
        assert_eq!(run(assignment, &[], &input).output, stored, "{path:?}");
    }
}
