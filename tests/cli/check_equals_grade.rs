//! A seeded property: `check` on an upload, `check` on its copy and `grade` give one score, and
//! what a student attaches or an IDE leaves behind changes nothing.

use crate::class::{student, zip};
use crate::languages::{ADD_C, ADD_H, ADD_PY, CALLS_ADD_C, CALLS_ADD_PY, SUM_C, SUM_PY};
use crate::support::{Workspace, have};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};

type Files<'a> = &'a [(&'a str, &'a str)];
type Upload = Vec<(String, Vec<u8>)>;

const READS_DATA: &str = "# See README.md and report.pdf.\nprint(sum(map(int, input().split())) + int(open('zero.txt').read()))\n";

/// Each with its score out of 2, where the assignment gives no files.
const PROGRAMS: &[(Files, u32)] = &[
    (&[("sum.py", SUM_PY)], 2),
    (&[("sum.c", SUM_C)], 2),
    (&[("test_sum.py", SUM_PY)], 2),
    (&[("sum.sh", "read a b; echo $((a + b))\n")], 2),
    (&[("sum", "#!/bin/sh\nread a b; echo $((a + b))\n")], 2),
    (&[("sum.c.txt", SUM_C)], 2),
    (&[("half.py", "print(3)\n")], 1),
    (&[("broken.c", "int main() { return x; }\n")], 0),
    (&[("run.py", CALLS_ADD_PY), ("add.py", ADD_PY)], 2),
    (&[("run.py", CALLS_ADD_PY)], 0),
    (&[("run.c", CALLS_ADD_C), ("add.c", ADD_C), ("Add.h", ADD_H)], 2),
    (&[("sum.py", READS_DATA), ("zero.txt", "0\n")], 2),
    (&[("sum.py", SUM_PY), ("main.py", "print('Hi, PyCharm')\n")], 2),
    (&[("a.py", SUM_PY), ("b.py", "print(input())\n")], 0),
    (&[("essay.docx", "PK")], 0),
];

/// The same, where the assignment's driver imports `add`.
const MODULES: &[(Files, u32)] = &[
    (&[("add.py", ADD_PY)], 2),
    (&[("hw3_final (1).py", ADD_PY)], 2),
    (&[("add.py", ADD_PY), ("run.py", "print('mine')\n")], 2),
    (&[("add.py", "def add(a, b):\n    return 3\n")], 1),
    (&[("one.py", ADD_PY), ("two.py", "X = 1\n")], 0),
];

const ATTACHED: &[Files] = &[
    &[("README.md", "# Homework\n")],
    &[("README", "Run sum.py\n")],
    &[("readme.txt", "My homework.\r\n")],
    &[("report.pdf", "%PDF-1.4\n")],
    &[("docs/report.pdf", "%PDF-1.4\n")],
    &[(".idea/workspace.xml", "<project/>"), ("hw.iml", "<module/>")],
    &[(".vscode/tasks.json", "{}"), (".gitignore", "*.o\n")],
    &[("__pycache__/sum.cpython-312.pyc", "\0"), (".DS_Store", "\0")],
    &[("venv/pyvenv.cfg", ""), ("venv/bin/activate_this.py", "print(input())\n")],
    &[("cmake-build-debug/CMakeFiles/id.c", "int main() { return getchar(); }\n")],
    &[("hw.sln", ""), ("hw.vcxproj", "<Project/>"), ("x64/Debug/hw.exe", "MZ\0")],
    &[("__MACOSX/._sum.py", "\0\u{5}"), ("Thumbs.db", "\0")],
];

fn owned(files: Files) -> Upload {
    files.iter().map(|(name, text)| (name.to_string(), text.as_bytes().to_vec())).collect()
}

fn zipped(name: &str, upload: &[(String, Vec<u8>)]) -> Upload {
    let entries: Vec<_> = upload.iter().map(|(name, bytes)| (&**name, &**bytes)).collect();
    vec![(name.into(), zip(&entries))]
}

/// Wraps the program in folders and archives, with something attached at any level.
fn packed(program: Files, random: &mut ChaCha8Rng) -> Upload {
    let mut upload = owned(program);
    if upload.len() > 1 && random.random_bool(0.3) {
        let rest = upload.split_off(1);
        upload.extend(zipped("rest.zip", &rest));
    }
    for level in 0..random.random_range(0..3) {
        if random.random_bool(0.5) {
            upload.extend(owned(ATTACHED.choose(random).unwrap()));
        }
        upload.sort();
        upload.dedup();
        match random.random_bool(0.5) {
            true => upload = zipped(&format!("work{level}.zip"), &upload),
            false => upload.iter_mut().for_each(|it| it.0.insert_str(0, "My Homework/")),
        }
    }
    for _ in 0..random.random_range(0..3) {
        upload.extend(owned(ATTACHED.choose(random).unwrap()));
    }
    upload
}

fn every_path_agrees(workspace: &Workspace, programs: &[(Files, u32)], rounds: usize, seed: u64) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut class = Vec::new();
    for (index, (program, score)) in
        programs.iter().cycle().take(rounds * programs.len()).enumerate()
    {
        let (id, upload) = (format!("s{index}"), packed(program, &mut random));
        upload
            .iter()
            .for_each(|(name, bytes)| _ = workspace.write(&format!("class/{id}/{name}"), bytes));
        class.push((id, upload, score));
    }
    workspace.run(&["grade", "class"]).exits(0);
    for (id, upload, score) in class {
        let names: Vec<_> = upload.iter().map(|it| &it.0).collect();
        let graded = student(workspace, &id);
        assert_eq!(graded["score"], *score, "{names:?}: {graded:#}");
        let mut paths = vec![format!("class/{id}"), format!("graded/submissions/{id}")];
        paths.extend(
            names.first().filter(|_| names.len() == 1).map(|it| format!("class/{id}/{it}")),
        );
        for path in paths {
            let checked = workspace.check(&[&path]);
            assert_eq!(checked["score"], *score, "{path} of {names:?}: {checked:#}");
            assert_eq!(checked["status"], graded["status"], "{path} of {names:?}");
        }
    }
}

#[test]
fn for_whole_programs() {
    if have("python3") {
        every_path_agrees(&Workspace::with_sums(), PROGRAMS, 4, 1);
    }
}

#[test]
fn for_modules_that_a_driver_calls() {
    if have("python3") {
        let workspace = Workspace::with_sums();
        workspace.write("casemark.toml", "overlay = 'given'\n").write("given/run.py", CALLS_ADD_PY);
        every_path_agrees(&workspace, MODULES, 4, 2);
    }
}
