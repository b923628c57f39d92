//! The source keeps to the order of modules in docs/architecture.md.

use crate::support::repository;
use regex_lite::Regex;
use std::fs;

/// The modules of the page's table, from the top.
fn documented_order() -> Vec<String> {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `(?:src/(\w+)|(reference))` ").unwrap();
    row.captures_iter(&page).map(|it| it.get(1).or(it.get(2)).unwrap().as_str().into()).collect()
}

/// The first name of each path that starts at `crate::`, also inside braces.
fn imports(source: &str) -> Vec<String> {
    let name =
        |text: &str| text.trim_start().chars().take_while(char::is_ascii_alphabetic).collect();
    let mut found = Vec::new();
    for rest in source.split("crate::").skip(1) {
        found.push(name(rest));
        let mut depth = 0;
        for (index, sign) in rest.char_indices() {
            depth += i32::from(sign == '{') - i32::from(sign == '}');
            match (depth, sign) {
                (0, _) => break,
                (1, '{' | ',') => found.push(name(&rest[index + 1..])),
                _ => {}
            }
        }
    }
    found.retain(|name: &String| !name.is_empty());
    found
}

#[test]
fn imports_run_down_the_list_and_never_up() {
    assert_eq!(imports("use crate::{a::{x, y}, b};\ncrate::c::d({e})"), ["a", "b", "c"]);
    let order = documented_order();
    let folders = repository().join("src").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for folder in folders.chain([repository().join("reference")]) {
        let module = folder.file_name().unwrap().to_str().unwrap();
        if !folder.is_dir() || module == "bin" {
            continue;
        }
        let place = order.iter().position(|it| it == module).expect(module);
        for file in walkdir::WalkDir::new(&folder).into_iter().flatten() {
            let source = fs::read_to_string(file.path()).unwrap_or_default();
            for used in imports(&source) {
                let is_allowed = match module {
                    "report" => {
                        ["report", "model"].contains(&&*used) || file.file_name() == "tests.rs"
                    }
                    _ => order[place..].contains(&used),
                };
                assert!(is_allowed, "{} imports {used}", file.path().display());
            }
        }
    }
}
