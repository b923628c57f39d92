//! A seeded property: whatever changed since the last grading, a regrade equals `--fresh`.

use crate::support::Workspace;
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};
use serde_json::Value;
use std::{collections::BTreeMap, fs, os::unix::fs::PermissionsExt};

/// Prints all that a run is given, so that a stale run shows. `SIZE` comes from its header.
const MIRROR: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include "size.h"
#ifndef FLAG
#define FLAG 0
#endif
static void bytes(FILE *file) { for (int c; file && (c = getc(file)) != EOF;) printf("%d,", c); }
int main(int count, char **words) {
    bytes(stdin);
    bytes(fopen("data.txt", "r"));
    bytes(fopen("table.txt", "r"));
    printf(" %s %d %d %d\n", count > 1 ? words[1] : "-", access("data.txt", X_OK), SIZE, FLAG);
}
"#;

/// Right but for its letter case, blanks, digits and exit code. It may print 1.5 MiB.
const SLOPPY: &str = r#"#include <stdio.h>
int main(void) {
    int first = getchar();
    printf("Sum  3.001 %*s\n", first == '2' ? 3 << 19 : 0, "");
    return first == '2';
}
"#;

/// Takes 40 MiB. It prints nothing, since it may be stopped at any moment.
const HUNGRY: &str = "volatile char room[40 << 20];\n\
    int main(void) { for (int at = 0; at < 40 << 20; at += 4096) room[at] = 1; }\n";

#[derive(Debug, Clone, Copy)]
enum Change {
    /// A line of `casemark.toml`, by its key. An empty value takes it out.
    Setting(&'static str, &'static str),
    Write(&'static str, &'static str),
    Remove(&'static str),
    Mode(&'static str, u32),
    Flags(&'static str),
}
use Change::{Flags, Mode, Remove, Setting, Write};

const CHANGES: &[Change] = &[
    Setting("compare", "'tokens'"),
    Setting("compare", ""),
    Setting("ignore_case", "true"),
    Setting("ignore_exit_code", "true"),
    Setting("float_tolerance", "0.01"),
    Setting("memory_limit", "24"),
    Setting("memory_limit", ""),
    Setting("output_limit", "1"),
    Setting("time_limit", "7"),
    Setting("checker", "'judge/main.sh'"),
    Setting("checker", ""),
    Setting("overlay", "'given'"),
    Setting("languages", "['c']"),
    Setting("language.c.flags", "'-DFLAG=1'"),
    Setting("groups.\"\".points", "10"),
    Setting("groups.\"\".all_or_nothing", "true"),
    Write("cases/1.in", "1 3\r\n"),
    Write("cases/1.out", "Sum 3.001\n"),
    Write("cases/1.args", "word"),
    Write("cases/1.hint", "Mind the blanks."),
    Write("cases/2.files/data.txt", "b\r\n"),
    Write("cases/2.exit", "any"),
    Write("cases/secret/3.in", "3\n"),
    Write("reference/main.sh", "#!/bin/sh\necho Sum 3.001\n"),
    Write("judge/main.sh", "#!/bin/sh\ngrep -q , && exit 42 || exit 43\n"),
    Write("given/size.h", "#define SIZE 3\n"),
    Write("class/mirror/size.h", "#define SIZE 2\n"),
    Write("class/mirror/table.txt", "y"),
    Write("class/script.sh", "#!/bin/sh\necho sum 4\n"),
    Write("graded/exceptions/repaired/script.sh", "#!/bin/sh\necho sum 3\n"),
    Remove("cases/2.out"),
    Remove("class/mirror/table.txt"),
    Mode("cases/2.files/data.txt", 0o755),
    Flags("--compare tokens --memory-limit 100"),
    Flags("--compare exact"),
    Flags(""),
];

struct Course {
    workspace: Workspace,
    settings: BTreeMap<&'static str, &'static str>,
    flags: &'static str,
}

impl Course {
    fn new() -> Self {
        let workspace = Workspace::new();
        workspace.case("1", "1 2\r\n", "sum 3\n").case("2", "2 1\n", "sum 3\n");
        for (name, text) in [
            // Beside a clean input, so that nothing else makes this case a new run under `exact`.
            ("cases/2.files/data.txt", "a\r\n"),
            ("reference/main.sh", "#!/bin/sh\necho sum 3\n"),
            ("judge/main.sh", "#!/bin/sh\ngrep -q Sum && exit 42 || exit 43\n"),
            ("given/size.h", "#define SIZE 4\n"),
            ("class/mirror/main.c", MIRROR),
            ("class/mirror/size.h", "#define SIZE 1\n"),
            ("class/mirror/table.txt", "x"),
            ("class/sloppy.c", SLOPPY),
            ("class/hungry.c", HUNGRY),
            ("class/script.sh", "#!/bin/sh\necho sum 3\n"),
        ] {
            workspace.write(name, text);
        }
        Self { workspace, settings: BTreeMap::new(), flags: "" }
    }

    fn apply(&mut self, change: Change) {
        let path = |name| self.workspace.path(name);
        match change {
            Setting(key, value) => drop(self.settings.insert(key, value)),
            Write(name, text) => drop(self.workspace.write(name, text)),
            Remove(name) => fs::remove_file(path(name)).unwrap(),
            Mode(name, mode) => {
                fs::set_permissions(path(name), PermissionsExt::from_mode(mode)).unwrap()
            }
            Flags(flags) => self.flags = flags,
        }
        let stated = self.settings.iter().filter(|(_, value)| !value.is_empty());
        let lines: String = stated.map(|(key, value)| format!("{key} = {value}\n")).collect();
        self.workspace.write("casemark.toml", lines);
    }

    fn grade(&self, more: &str) -> Value {
        let line = format!("grade class {} {more}", self.flags);
        self.workspace.run(&line.split_whitespace().collect::<Vec<_>>()).exits(0);
        let out = if more.is_empty() { "graded" } else { "fresh" };
        let mut results = self.workspace.json(&format!("{out}/results.json"));
        forget_measurements(&mut results);
        results
    }
}

fn forget_measurements(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields
                .retain(|key, _| !["cpu_ms", "wall_ms", "memory_kib", "cached"].contains(&&**key));
            fields.values_mut().for_each(forget_measurements);
        }
        Value::Array(items) => items.iter_mut().for_each(forget_measurements),
        _ => {}
    }
}

/// Makes every change once, in the order that the seed gives.
fn regrades_equal_fresh_gradings(seed: u64) {
    let (mut course, mut changes) = (Course::new(), CHANGES.to_vec());
    changes.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    let (mut before, mut moved) = (course.grade(""), 0);
    for (count, change) in changes.iter().enumerate() {
        course.apply(*change);
        let regraded = course.grade("");
        let fresh = course.grade("--fresh --out fresh --exceptions graded/exceptions");
        assert!(regraded == fresh, "after {:?}\n{regraded}\n{fresh}", &changes[..=count]);
        moved += usize::from(regraded != before);
        before = regraded;
    }
    assert!(moved >= CHANGES.len() / 3, "only {moved} changes made a difference");
}

#[test]
fn in_a_first_order() {
    regrades_equal_fresh_gradings(1);
}

#[test]
fn in_a_second_order() {
    regrades_equal_fresh_gradings(2);
}

#[test]
fn in_a_third_order() {
    regrades_equal_fresh_gradings(3);
}
