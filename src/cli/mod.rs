//! The command line: the only place that wires the other modules together.

pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}
