//! What a source file's name says of its role, in any language.

use crate::files::{is_among, parent, stem};

pub fn is_in_test_folder(name: &str) -> bool {
    parent(name).split('/').any(|it| is_among("test tests", &it.to_lowercase()))
}

pub fn is_named_like_a_test(name: &str) -> bool {
    let own = stem(name);
    let endings = ["_test", "_tests", "Test", "Tests", "Tester", ".test", ".spec"];
    is_in_test_folder(name)
        || own.starts_with("test_")
        || is_among("test tests setup conftest", own)
        || endings.iter().any(|it| own.ends_with(it))
}

/// Whether a folder or an archive of this name holds earlier work.
pub fn is_shelf(name: &str) -> bool {
    is_among("old backup backups bak", &name.to_lowercase())
}

pub fn is_shelved(name: &str) -> bool {
    parent(name).split('/').any(is_shelf)
}

/// Whether the name says that this is a spare copy of one of the `others`.
pub fn is_backup(name: &str, others: &[String]) -> bool {
    let own = stem(name).to_lowercase();
    let endings = [
        " - copy", " copy", "_old", "-old", ".old", "_backup", "-backup", "_bak", "_debug",
        "-debug",
    ];
    let original = endings.iter().find_map(|it| own.strip_suffix(it));
    let original = original.or(is_shelved(name).then_some(&own));
    original.is_some_and(|original| {
        others.iter().any(|it| !is_shelved(it) && stem(it).to_lowercase() == original)
    })
}
