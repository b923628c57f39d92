//! The autograder zip for Gradescope: two scripts, casemark, and the assignment.

use super::{
    bundle::Bundle,
    cases::{add_cases, add_working_files},
    copy::{begin, finish},
    groups,
    original::Original,
};
use crate::assignment::{DemandKind, Suite};
use crate::build::toolchains_needed;
use crate::model::{Error, MIB, Result};
use std::{collections::BTreeSet, fs, path::Path};

const SETUP: &str = include_str!("../../../templates/gradescope/setup.sh");
const RUN: &str = include_str!("../../../templates/gradescope/run_autograder");
const UNFINISHED: &str = include_str!("../../../templates/gradescope/unfinished.json");
/// What Gradescope's default container of 768 MB leaves for a program.
const DEFAULT_ROOM: u64 = 640 * MIB;

pub struct AutograderOptions<'a> {
    pub binary: &'a Path,
    pub packages: &'a [String],
    /// For `casemark gradescope`, which the zip runs.
    pub arguments: &'a [String],
}

pub struct Autograder {
    files: Bundle,
    pub warnings: Vec<String>,
}

impl Autograder {
    pub fn of(original: &Original, options: &AutograderOptions) -> Result<Self> {
        let mut warnings = Vec::new();
        let binary = linux_binary(options.binary, &mut warnings)?;
        let (mut assignment, mut settings) = begin(original)?;
        let groups = groups::tables(original, &mut assignment, &mut settings, original.suite)?;
        let staff: Vec<&Path> = assignment.sources().collect();
        let needed = toolchains_needed(&original.grader.assignment.languages, &staff)?;
        if !needed.unknown.is_empty() && options.packages.is_empty() {
            let languages = needed.unknown.join(", ");
            warnings.push(format!(
                "casemark cannot tell what to install for {languages}; name it with --package"
            ));
        }
        let mut limits = original.suite.cases.iter().map(|it| original.grader.runner.limits_of(it));
        if limits.any(|it| it.memory_bytes > DEFAULT_ROOM) {
            let advice = "Gradescope's default container has 768 MB, too little for the memory \
                          limit; choose a larger one there, or lower --memory-limit";
            warnings.push(advice.into());
        }
        if original.is_package() {
            add_package(original, &mut assignment)?;
        } else {
            add_cases(original, &mut assignment, original.suite)?;
            settings.extend((!groups.is_empty()).then(|| ("groups".into(), groups.into())));
        }
        let copy = finish(original, &mut assignment, &settings, original.suite)?;
        let points = |suite: &Suite| -> BTreeSet<_> {
            suite.scoring.groups().into_iter().map(|row| (row.name, row.max_score)).collect()
        };
        if points(&copy) != points(original.suite) {
            return Err(original.unfaithful("its groups have other points"));
        }

        let mut files = Bundle::default();
        files.nest("assignment", assignment);
        files.write_program("casemark", binary);
        let programs: Vec<_> = files.executables().map(Path::to_string_lossy).collect();
        let run = fill(RUN, "@PROGRAMS@", programs.iter().map(|name| &**name))?;
        let run = fill(&run, "@ARGUMENTS@", options.arguments.iter().map(String::as_str))?;
        let frameworks =
            original.grader.assignment.test_files.iter().filter_map(|it| it.piece.framework);
        let mut packages = needed.packages;
        packages.extend(frameworks.flat_map(|it| it.install().1));
        let mut demands = original.suite.cases.iter().flat_map(|it| &it.demand);
        packages.extend(
            demands.any(|it| matches!(it.kind, DemandKind::LeakFree)).then_some("valgrind"),
        );
        let packages = packages.into_iter().chain(options.packages.iter().map(|it| &**it));
        files.write_program("setup.sh", fill(SETUP, "@PACKAGES@", packages)?);
        files.write_program("run_autograder", run);
        files.write("unfinished.json", UNFINISHED);
        Ok(Self { files, warnings })
    }

    pub fn write(&self, zip: &Path) -> Result<()> {
        self.files.write_zip(zip)
    }
}

/// The parts that decide verdicts and points.
fn add_package(original: &Original, bundle: &mut Bundle) -> Result<()> {
    let root = &original.grader.assignment.root;
    bundle.write("problem.yaml", "");
    for part in ["problem.yaml", "data", "output_validator", "output_validators"] {
        if root.join(part).exists() {
            bundle.copy(part, &root.join(part))?;
        }
    }
    // These may be hidden files, which a folder's copy leaves out.
    original.suite.cases.iter().try_for_each(|case| {
        add_working_files(bundle, Path::new(&format!("data/{}.files", case.name)), case)
    })
}

fn fill<'a>(script: &str, gap: &str, words: impl Iterator<Item = &'a str>) -> Result<String> {
    let words = shlex::try_join(words).map_err(|cause| Error::Invalid(cause.to_string()))?;
    Ok(script.replacen(gap, &words, 1))
}

fn linux_binary(path: &Path, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
    const ADVICE: &str = "give a static casemark for x86-64 Linux with --binary PATH";
    let facts = fs::metadata(path).map_err(|cause| Error::unreadable(path, cause))?;
    let bytes = match facts.is_file() && facts.len() <= 1024 * MIB {
        true => fs::read(path).map_err(|cause| Error::unreadable(path, cause))?,
        false => Vec::new(),
    };
    let doubt = match Linkage::of(&bytes) {
        None => return Err(Error::in_file(path, format!("is no 64-bit Linux program; {ADVICE}"))),
        Some(Linkage { is_x86_64: false, .. }) => "is built for another processor",
        Some(Linkage { is_static: false, .. }) => "needs this machine's C library or a newer one",
        Some(_) => return Ok(bytes),
    };
    warnings
        .push(format!("{} {doubt}, so it may not start on Gradescope; {ADVICE}", path.display()));
    Ok(bytes)
}

struct Linkage {
    is_x86_64: bool,
    is_static: bool,
}

impl Linkage {
    /// Of a 64-bit little-endian ELF file.
    fn of(bytes: &[u8]) -> Option<Self> {
        const X86_64: usize = 62;
        const NAMES_A_LOADER: usize = 3;
        let field = |at: usize, size: usize| {
            let field = bytes.get(at..at.checked_add(size)?)?;
            Some(field.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte)))
        };
        bytes.strip_prefix(b"\x7fELF\x02\x01")?;
        let (table, size, count) = (field(32, 8)?, field(54, 2)?, field(56, 2)?);
        let kinds = (0..count).map(|index| field(table.checked_add(index * size)?, 4));
        let is_static = !kinds.collect::<Option<Vec<_>>>()?.contains(&NAMES_A_LOADER);
        Some(Self { is_x86_64: field(18, 2)? == X86_64, is_static })
    }
}
