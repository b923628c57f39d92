//! The command line: the only place that wires the other modules together.

use crate::sandbox;

pub fn main() -> std::process::ExitCode {
    if std::env::args_os().nth(1).is_some_and(|word| word == sandbox::HELPER_ARGUMENT) {
        return sandbox::helper_main();
    }
    std::process::ExitCode::from(2)
}
