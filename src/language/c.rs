//! C. What it shares with C++ is in `c_family`.

use super::{
    c_family::{CFamily, FAMILY_FACTS},
    edits::C_EDITS,
    facts::Facts,
};

pub static C: CFamily = CFamily {
    facts: Facts {
        name: "c",
        icpc_codes: "cgmp",
        extensions: "c",
        grammar: Some(|| tree_sitter_c::LANGUAGE.into()),
        edits: Some(&C_EDITS),
        // GCC 14 made errors of what every earlier course accepted with a warning.
        build: "gcc {standard} -O2 -Wall -pthread -fcommon -Wno-error=implicit-int \
                -Wno-error=implicit-function-declaration -Wno-error=int-conversion \
                -Wno-error=incompatible-pointer-types {includes} -o {program} \
                -x c {sources} -x none {flags} -lm",
        // Strict C leaves names such as `index` and `getline` free for the student's own use.
        standards: &["-std=gnu17", "-std=c17", "-std=gnu2x"],
        stand_ins: &[("gcc", "clang")],
        install: Some(("GCC", "build-essential")),
        trial: Some(("main.c", "#include <stdio.h>\nint main(void) { return 0; }\n")),
        ..FAMILY_FACTS
    },
    claims: |_, _| false,
    // C's headers are too small to be worth precompiling.
    shared_steps: |_, class| vec![None; class.len()],
};
