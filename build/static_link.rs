//! Links the binaries statically wherever the C library allows it.
//!
//! `export gradescope` copies the running binary to another machine, so it should need nothing
//! there. `-C target-feature=+crt-static` does the same, but a package cannot ask for that flag,
//! and `cargo install` would not pass it.

use std::{env, fs, io, path::Path, process::Command};

/// rustc names these libraries as shared ones. A linker script of the same name, found first,
/// stands in for each.
const LIBRARIES: [&str; 7] = ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"];
const STAND_IN: &str = "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)\n";
const MATHS: &str = "INPUT(-l:libm.a)\n";

const TRIAL: &str = "fn main() {
    let unwound = std::thread::spawn(|| panic!()).join().is_err();
    assert!(unwound && std::hint::black_box(1_f64).exp() > 2.0);
}";

pub fn request(out: &Path) -> io::Result<()> {
    let target = env::var("TARGET").unwrap_or_default();
    if !target.ends_with("-linux-gnu") || env::var("HOST").as_ref() != Ok(&target) {
        return Ok(());
    }
    let folder = out.join("static");
    fs::create_dir_all(&folder)?;
    for library in LIBRARIES {
        let script = if library == "m" { MATHS } else { STAND_IN };
        fs::write(folder.join(format!("lib{library}.so")), script)?;
    }
    fs::write(folder.join("trial.rs"), TRIAL)?;
    let arguments = ["-static-pie".to_owned(), format!("-L{}", folder.display())];
    if trial_runs(&folder, &arguments) {
        arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    }
    Ok(())
}

/// With the user's own flags and linker. It fails where glibc's archives are not installed.
fn trial_runs(folder: &Path, arguments: &[String]) -> bool {
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.arg(folder.join("trial.rs")).arg("--out-dir").arg(folder);
    rustc.args(flags.split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds = |mut command: Command| command.output().is_ok_and(|it| it.status.success());
    let mut trial = Command::new(folder.join("trial"));
    trial.current_dir(folder);
    succeeds(rustc) && succeeds(trial)
}
