//! Text with a byte order mark reads as plain text does. What cannot be read is named.

use crate::class::RIGHT;
use crate::support::Workspace;

const CAUSE: &str = "UTF-16 without a byte order mark";

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Each kind of file that people save, with the command that reads it.
const FILES: [(&str, &str, &str); 5] = [
    ("class/ann.c", RIGHT, "check class/ann.c"),
    ("casemark.toml", "time_limit = 3\n", "check class/ann.c"),
    ("cases/1.in", "1 2\n", "check class/ann.c"),
    ("cases/1.args", "--quiet\n", "check class/ann.c"),
    (
        "roll.csv",
        "id,Sums\nann,\n",
        "grade class --gradebook roll.csv --column Sums --id-column id",
    ),
];

fn with(name: &str, bytes: Vec<u8>) -> Workspace {
    let workspace = Workspace::with_sums();
    workspace.write("class/ann.c", RIGHT).write(name, bytes);
    workspace
}

#[test]
fn utf16_with_its_mark_reads_as_plain_text() {
    for (name, text, command) in FILES {
        let workspace = with(name, utf16(&format!("\u{FEFF}{text}")));
        workspace.run(&command.split(' ').collect::<Vec<_>>()).exits(0).never_says(CAUSE);
    }
}

#[test]
fn without_its_mark_the_file_and_the_cause_are_named() {
    for (name, text, command) in FILES {
        let outcome = with(name, utf16(text)).run(&command.split(' ').collect::<Vec<_>>());
        let said = [outcome.stdout, outcome.stderr].concat();
        let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(said.contains(CAUSE) && said.contains(name.rsplit('/').next().unwrap()), "{said}");
        assert_ne!(outcome.code, Some(0), "{name}");
    }
}
