//! The commands that build C and C++: in one call, or as an object for each source and a link.

use super::reading::Unit;
use crate::files::{Files, base_name, extension, is_among, parent};
use crate::language::step::{Arguments, BuildRequest, FOLDER, Step, as_argument};
use regex_lite::Regex;
use std::{collections::BTreeSet, sync::LazyLock};

pub const SOURCE_EXTENSIONS: &str = "c cpp cc cxx c++ cp";
pub const HEADER_EXTENSIONS: &str = "h hh hpp hxx h++ inc inl ipp tpp tcc";
/// Holds the standard headers that a shared step precompiled.
pub const PRECOMPILED: &str = ".precompiled/std.h";
const OBJECTS: &str = ".objects";
/// Finding what each source includes takes time in proportion to the square of the files.
const MOST_FILES_IN_STEPS: usize = 200;

pub fn is_header(name: &str) -> bool {
    is_among(HEADER_EXTENSIONS, &extension(name))
}

pub fn whole(request: &BuildRequest) -> Step {
    let request = &for_sources(request, &request.code.sources);
    let mut step = step(request, &arguments(request, &request.code.files, &request.code.sources));
    add_precompiled(request, &mut step);
    step
}

/// An object's step holds only the files that its source may include. So a driver that the
/// assignment gives to everyone is compiled once, and so is a file that an edit left alone.
pub fn in_steps(request: &BuildRequest) -> Option<Step> {
    let (code, commands) = (request.code, request.commands);
    // A flag that is no option may name a further source or object.
    let has_plain_flags = commands.flags.iter().all(|it| it.starts_with('-'));
    let is_worth_it = code.sources.len() > 1 && code.files.by_name.len() <= MOST_FILES_IN_STEPS;
    if !(commands.is_stock_build && has_plain_flags && is_worth_it) {
        return None;
    }
    let objects = code.sources.iter().enumerate();
    let needs: Vec<_> =
        objects.map(|(n, it)| (format!("{OBJECTS}/{n}.o"), object(request, it))).collect();
    let unshared = BuildRequest { shared: None, ..*request };
    let mut link = arguments(&unshared, &Files::default(), &[]);
    link.sources = ["-x", "none"].map(String::from).into();
    link.sources.extend(needs.iter().map(|(name, _)| name.clone()));
    Some(Step { needs, ..step(request, &link) })
}

/// A precompiled prelude is for the entry point alone.
fn for_sources<'a>(request: &BuildRequest<'a>, sources: &[String]) -> BuildRequest<'a> {
    let is_shared = request.code.prelude.is_none() || *sources == [request.code.entry.clone()];
    BuildRequest { shared: request.shared.filter(|_| is_shared), ..*request }
}

fn step(request: &BuildRequest, arguments: &Arguments) -> Step {
    match request.commands.is_stock_build {
        true => Step::new(request.code.files.clone(), vec![command(request, arguments)]),
        false => request.step(arguments),
    }
}

/// The stock command. Its `-x none` is for files among the flags, and Clang warns if there are none.
fn command(request: &BuildRequest, arguments: &Arguments) -> Vec<String> {
    let mut command = request.spell(&request.commands.build, arguments);
    let is_file = |flag: &String| {
        let kinds = [SOURCE_EXTENSIONS, "a o s so"];
        !flag.starts_with('-') && kinds.iter().any(|it| is_among(it, &extension(flag)))
    };
    let at = command.windows(2).rposition(|it| it == ["-x", "none"]);
    if let Some(at) = at.filter(|_| !request.commands.flags.iter().any(is_file)) {
        command.drain(at..at + 2);
    }
    command
}

fn object(request: &BuildRequest, source: &String) -> Step {
    let request = &for_sources(request, std::slice::from_ref(source));
    let mut flags = request.arguments().flags;
    flags.retain(|it| !is_for_the_linker(it));
    let files = possibly_included(&request.code.files, source, &flags);
    let arguments = arguments(request, &files, std::slice::from_ref(source));
    let mut command = command(request, &arguments);
    command.retain(|word| !is_for_the_linker(word));
    command.push("-c".into());
    let mut step = Step::new(files, vec![command]);
    add_precompiled(request, &mut step);
    step
}

/// `source`, and every file whose name stands anywhere in one of these or in the `flags`. That is
/// more than it includes, but misses no name that a macro holds.
pub fn possibly_included(all: &Files, source: &str, flags: &[String]) -> Files {
    let mut files = Files::default();
    let mut texts = vec![flags.join(" ").to_lowercase()];
    while let Some(text) = texts.pop() {
        for (name, file) in &all.by_name {
            let is_named = name == source || text.contains(&base_name(name).to_lowercase());
            if is_named && files.by_name.insert(name.clone(), file.clone()).is_none() {
                texts.push(file.as_text().to_lowercase());
            }
        }
    }
    files
}

pub fn is_for_the_linker(flag: &str) -> bool {
    ["-l", "-L", "-Wl,", "-fuse-ld="].iter().any(|start| flag.starts_with(start))
}

fn arguments(request: &BuildRequest, files: &Files, sources: &[String]) -> Arguments {
    let mut arguments = Arguments { includes: include_flags(files), ..request.arguments() };
    arguments.sources = match links_with_c(request) {
        true => sources.iter().flat_map(|it| in_own_language(it)).collect(),
        false => sources.iter().map(|it| as_argument(it)).collect(),
    };
    let is_sanitized = !request.sanitize.is_empty();
    if request.commands.is_stock_build || is_sanitized {
        arguments.flags.push(format!("-fdebug-prefix-map={FOLDER}=."));
    }
    // These save time, and leave the program as it would be.
    if request.commands.is_stock_build && !is_sanitized {
        arguments.flags.push("-pipe".into());
        // A compiler that was installed apart from the system does not find the system's linkers.
        let has_gold = request.compiler.is_some_and(|it| it.with_file_name("ld.gold").exists());
        if request.commands.flags.is_empty() && has_gold {
            arguments.flags.push("-fuse-ld=gold".into());
        }
    }
    if request.shared.is_some() {
        arguments.flags.extend(["-include".into(), PRECOMPILED.into()]);
    }
    arguments
}

/// The header's text is there too, so that the build also works if it could not be precompiled.
fn add_precompiled(request: &BuildRequest, step: &mut Step) {
    step.shared = request.shared.cloned();
    step.files.by_name.extend(request.shared.iter().flat_map(|it| it.step.files.by_name.clone()));
}

/// C++ that asks for C linkage needs the C files beside it to be built as C.
fn links_with_c(BuildRequest { code, commands, .. }: &BuildRequest) -> bool {
    commands.is_stock_build
        && commands.build.iter().any(|word| word == "c++")
        && code.sources.iter().any(|it| it.ends_with(".c"))
        && code.files.names().any(|name| code.files.text(name).contains("extern \"C\""))
}

fn in_own_language(name: &str) -> [String; 3] {
    ["-x".into(), if name.ends_with(".c") { "c" } else { "c++" }.into(), as_argument(name)]
}

/// A student's headers are found wherever they lie, but never in place of the system's.
fn include_flags(files: &Files) -> Vec<String> {
    let headers: Vec<_> = files.names().filter(|it| is_header(it)).collect();
    let mut quoted: BTreeSet<_> =
        headers.iter().flat_map(|it| [parent(it), parent(parent(it))]).collect();
    // The compiler warns of nothing in a folder of this kind, so only `#include <own.h>` gets one.
    let mut angled = BTreeSet::new();
    let is_code = |it: &&str| is_header(it) || is_among(SOURCE_EXTENSIONS, &extension(it));
    let units: Vec<_> =
        files.names().filter(is_code).map(|it| Unit::of(it, &files.text(it))).collect();
    let imports = units.iter().flat_map(|it| &it.outline.imports);
    for (name, is_system) in imports.map(|it| (&it.name, it.is_system)).collect::<BTreeSet<_>>() {
        let folders = files.names().filter_map(|it| match it.strip_suffix(name)? {
            "" => Some(""),
            folder => folder.strip_suffix('/'),
        });
        if is_system { angled.extend(folders) } else { quoted.extend(folders) }
    }
    let options =
        quoted.iter().map(|it| ("-iquote", it)).chain(angled.iter().map(|it| ("-idirafter", it)));
    let spelled = |folder: &str| if folder.is_empty() { ".".into() } else { as_argument(folder) };
    options.flat_map(|(option, folder)| [option.into(), spelled(folder)]).collect()
}

/// The compiler's temporary files, our own, and its remark on our flags mean nothing to a student.
pub fn tidy_messages(messages: Vec<u8>) -> Vec<u8> {
    static TRACE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let traces = [
            r"(/\S*/cc\w{6}|\.objects/\d+)\.o: ?",
            r"(\./)?\.precompiled/",
            r"cc1: warning: .*-std=.* but not for C\n",
        ];
        Regex::new(&traces.join("|")).ok()
    });
    match (str::from_utf8(&messages), messages.is_empty()) {
        (Ok(text), false) if let Some(trace) = &*TRACE => {
            trace.replace_all(text, "").into_owned().into()
        }
        _ => messages,
    }
}

pub fn reports_no_main(messages: &str) -> bool {
    messages.contains("reference to 'main'") || messages.contains("reference to `main'")
}
