//! Tables of files, and the entry point that is chosen among them.

use super::{arrange::Arranger, error::ResolveError, shape::Purpose};
use crate::files::{File, Files};
use crate::language::{BUILT_IN, Code, LanguageSettings, Languages};
use crate::model::GuessKind;
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

type Named<'a> = (&'a str, &'a str);

fn files_of(named: &[Named]) -> Files {
    let by_name = named.iter().map(|(name, text)| (name.to_string(), File::text(text)));
    Files { by_name: by_name.collect(), ..Files::default() }
}

fn arrange(named: &[Named]) -> Result<Code, String> {
    let languages = Languages::new(&LanguageSettings::default()).unwrap();
    let arranger = Arranger {
        languages: &languages,
        overlays: &[],
        is_staff: false,
        part: None,
        purpose: Purpose::Program,
    };
    match arranger.arrange(files_of(named), None) {
        Ok((_, code)) => Ok(code),
        Err(ResolveError::NoProgram(_, reason)) => Err(reason),
        Err(ResolveError::Error(error)) => panic!("{error}"),
    }
}

/// The student's name for the entry point, or why there is none.
fn entry(named: &[Named]) -> String {
    arrange(named).map_or_else(|reason| reason, |code| code.students_name(&code.entry).into())
}

/// Each of the `programs` must be chosen over each of the `modules`. The module's name comes first
/// in the alphabet, so the choice cannot be luck.
#[track_caller]
fn tells_apart(extension: &str, programs: &[&str], modules: &[&str]) {
    let (program, module) = (format!("z.{extension}"), format!("a.{extension}"));
    let with_first_module = programs.iter().map(|it| (*it, modules[0]));
    let pairs = with_first_module.chain(modules.iter().map(|it| (programs[0], *it)));
    let wrong = pairs.filter(|it| entry(&[(&program, it.0), (&module, it.1)]) != program);
    let wrong: Vec<_> =
        wrong.map(|it| format!("{:.200}\n-- beside --\n{:.200}", it.0, it.1)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n=======\n"));
}

const C_PROGRAMS: &[&str] = &[
    "int main(void) { return 0; }",
    "main() {}",
    "void main() {}",
    "int\nmain\n(\n)\n{\n}",
    "int main(argc, argv) int argc; char **argv; { return 0; }",
    "int (main)(void) { return 0; }",
    "int main(int argc, char *argv[static argc + 1]) {}",
    "__attribute__((optimize(\"O3\"))) int main() {}",
    "int main(/* nothing */) /* at all */ {}",
    // What looks like the start of a comment or a string, and is none.
    "char q = '\"'; main() {}",
    "char *url = \"http://x/*\"; int main() {} /* end */",
    "#include <sys/*.h>\nint main() {}\n/* end */",
    "#if 0\nit's not code\n#endif\nint main() {}",
    "#warning don't\nint main() {}",
    // Macros.
    "#define DEBUG \n\nint main() {}",
    "#ifdef LOCAL\n#define show(x) \n#endif\nint main() {}",
    "#define FILES \"data/*.txt\"\nint main() {}\n/* end */",
    "#define N 5 /* goes on,\n#if 0 */\nint main() {}",
    "/*\n#if 0\n# */ int main() {}",
    "//#if 0\nint main() {}",
    "#define int long long\nsigned main() {}",
    "#define BEGIN {\n#define END }\nint main() BEGIN return 0; END",
    "#define START int main() {\nSTART return 0; }",
    "#define ENTRY main\nint ENTRY(void) { return 0; }",
    "#define RUN(f) \\\n  int main(void) { \\\n    return f(); }\nint go() { return 0; }\nRUN(go)",
    "#define REP(i, n) for (int i = 0; i < n; i++)\nvoid f() { REP(i, 3) { } }\nint main() { REP(i, 3) f(); }",
    "#ifdef _WIN32\nint wmain() {\n#else\nint main() {\n#endif\nreturn 0; }",
    "#ifdef DEBUG\nint main(int n, char **a)\n#else\nint main(void)\n#endif\n{ return 0; }",
    "#ifndef TESTING\nint main() {}\n#endif",
    "#define SOLO\n#ifdef SOLO\nint main() {}\n#endif",
    "#ifdef __linux__\nint main() {}\n#endif",
    "#if 0\nint old;\n#else\nint main() {}\n#endif",
    // Code that does not parse.
    "int f() { return 1\nint main() { return f(); }",
    "int main() { if (1) { return 0; }",
    "struct s { int x; }\nint main() {}",
    "struct s { int x;\nint main() {}",
    "}}} int main() {}",
    "void f() { puts(\"open); }\nint main() {}",
    // C23.
    "constexpr int n = 1'000; [[maybe_unused]] static typeof(n) m; int main() { auto p = nullptr; }",
    "unsigned char d[] = {\n#embed \"d.bin\"\n};\nint main() {}",
];

const C_MODULES: &[&str] = &[
    "int f(void) { return 1; }",
    "// int main() {",
    "/* int main() {} */",
    "// goes on \\\nint main() {}",
    "char *s = \"\\\" main() {\";",
    "int main(void);",
    "int domain(void) { return 1; } int main_menu() { return 2; }",
    "int f(struct s *p) { if (p->main()) { return 1; } }",
    "#if 0\nint main() {}\n#endif",
    "#ifdef SELF_TEST\nint main() {}\n#endif",
    "#if 0\nint main() {\n#endif",
    "#if TEST\nint main() {}\n#endif",
    "/* a */ #ifdef TEST\nint main() {}\n#endif",
    "//#define TEST\n#ifdef TEST\nint main() {}\n#endif",
    "#define QUIET \n#ifdef TEST\nint main() {}\n#endif",
    "#ifdef TEST\nint main() {\n#ifdef V\nif (1) {\n#else\nif (2) {\n#endif\n}}\n#endif",
    "#include <stdio.h> /* once:\nint main() {}\n*/",
    "int main(void) __attribute__((cold));",
    "#define GET(w) ((w).main)\nint z = sizeof(GET(w));",
    "#define TITLE \"main menu\"\nchar *title = TITLE;",
    "#define UNUSED int main() {}\nint f() { return 1; }",
];

#[test]
fn c() {
    tells_apart("c", C_PROGRAMS, C_MODULES);
}

#[test]
fn cpp() {
    let programs = [
        "int x = 1'000; auto main() -> int {}",
        "int main() try { } catch (...) { }",
        "int main() noexcept {}",
        "extern \"C\" int main() {}",
        "auto s = R\"x(\")\" /* )x\"; int main() {} /* end */",
        "struct A { int main() { return 1; } }; int main() { return A().main(); }",
        "class A { int x;\nint main() {}",
        "namespace n { int x;\nint main() {}",
        "#define OPEN namespace n {\n#define CLOSE }\nOPEN int x; CLOSE\nint main() {}",
        "#define CLOSE };\nstruct A { int x; CLOSE\nint main() {}",
        // C++23 and C++26.
        "import std;\nstruct A { void f(this A& a) { if consteval {} } };\nint main() {}",
        "template <class... T> auto f(T... t) pre(true) { return t...[0]; }\nint main() { auto r = ^^int; }",
    ];
    let modules = [
        "struct A { int main() { return 1; } };",
        "namespace demo { int main() { return 1; } }",
        "int Game::main() { return 1; }",
        "auto s = R\"(\nint main() {}\n)\";",
    ];
    tells_apart("cpp", &[C_PROGRAMS, &programs].concat(), &[C_MODULES, &modules].concat());
}

#[test]
fn python() {
    let programs = [
        "print(input())",
        "def main():\n    pass\nif __name__ == '__main__':\n    main()",
        "def solve():\n    pass\nsolve()",
        "n = int(input())",
        "def main():\n    pass\nresult = main()",
        "class App:\n    def __init__(self):\n        input()\napp = App()",
        "import sys\nfor line in sys.stdin:\n    pass",
        "import sys; print(1)",
        "s = '\"\"\"'\nprint(s)",
        "print(f\"{\"nested\"} {1:{2}}\")",
        "match 1:\n    case 1:\n        print(1)",
        "type Pair[T = int] = tuple[T, T]\nprint(t\"{1}\")",
        "def f(:\n    pass\nprint(f())",
        "def f()\n    return 1\nprint(f())",
        "x = [1, 2\nprint(x)",
        "print 'Python 2'",
    ];
    let modules = [
        "def f():\n    print(input())",
        "\"\"\"Use it so:\nprint(f())\n\"\"\"\ndef f():\n    pass",
        "# print(1)",
        "import math\nLIMIT = math.sqrt(4)\nTABLE = [\n1,\n]",
        "@staticmethod\ndef f():\n    pass\nclass A(object):\n    x = f()",
        "def read():\n    return input()\ndef table():\n    pass\nT = table()\nask = read",
        "async def f():\n    pass",
        "def f(:\n    print(1)",
    ];
    tells_apart("py", &programs, &modules);
}

#[test]
fn java() {
    let programs = [
        "public class Z { public static void main(String[] args) {} }",
        "class Z { static public void main(final java.lang.String... a) throws Exception {} }",
        "class Z { public static void main(String args[]) {} }",
        "class Z { public static void main(@Deprecated() String[] a) {} }",
        "interface Z { static void main(String[] a) {} }",
        "enum Z { ; public static void main(String[] a) {} }",
        "record Z(int x) { public static void main(String[] a) {} }",
        "class Z { String s = \"\"\"\n\" /* \"\"\"; public static void main(String[] a) {} /* end */ }",
        "class Z { void f() { int x = 1 \n public static void main(String[] a) {} }",
        "class Z { public static void main(String[] a) { ",
        // Java 25.
        "class Z { void main() {} }",
        "import module java.base;\nvoid main() { IO.println(1); }",
    ];
    let modules = [
        "class A { int f() { return 1; } }",
        "class A { /* public static void main(String[] a) {} */ }",
        "class A { String s = \"public static void main(String[] a) {}\"; }",
        "class A { static void main(int n) {} }",
    ];
    tells_apart("java", &programs, &modules);
}

#[test]
fn rust() {
    let programs = [
        "fn main() {}",
        "pub fn main() -> std::io::Result<()> { Ok(()) }",
        "fn f<'a>(s: &'a str) -> char { '\"' }\nfn main() {}",
        "const S: &str = r#\"\" /* \"#;\nfn main() {} /* end */",
        "macro_rules! start { () => { fn main() {} } }\nstart!();",
        "macro_rules! start { ($it:ident) => { fn $it() {} } }\nstart!(main);",
        "fn f() { let x = (1; \nfn main() {}",
        "unsafe extern \"C\" { safe fn f(); }\nfn main() { gen { yield 1 }; }",
    ];
    let modules = [
        "pub fn f() {}",
        "impl A { fn main(&self) {} }",
        "/* /* nested */ fn main() {} */",
        "/// ```\n/// fn main() {}\n/// ```\npub fn f() {}",
        "const S: &str = \"fn main() {}\";",
    ];
    tells_apart("rs", &programs, &modules);
}

#[test]
fn javascript() {
    let programs = [
        "console.log(1);",
        "function main() {}\nmain();",
        "(async () => { console.log(1); })();",
        "function main() {}\nprocess.exitCode = main();",
        "class App { constructor() { process.stdin.read(); } }\nconst app = new App();",
        "const go = () => process.stdin.read();\nconst timer = setTimeout(go, 0);",
        "function main() {}\nmodule.parent || main();",
        "class App {}\nnew App;",
        "import('fs').then(() => {});",
        "const text = require('fs').readFileSync(0);",
        "const quote = /\"/; const open = /\\/*/;\nconsole.log(1); /* end */",
        "#!/usr/bin/env node\nfor await (const line of console) {}",
        "function f() {\nconsole.log(f());",
        "await using file = open();\nconsole.log(1 |> f(%));",
    ];
    let modules = [
        "function f() { console.log(1); }\nmodule.exports = { f };",
        "const fs = require('fs');\nconst f = () => fs.readFileSync(0);",
        "const usage = `\nconsole.log(1)\n`;",
        "const main = async () => { process.stdin.read(); };\nexports.main = main;",
        "module.exports = { main() { return process.stdin.read(); } };",
        "module.exports = class { read() { return process.stdin.read(); } };",
        "export class A { f() {} }",
    ];
    tells_apart("js", &programs, &modules);
}

#[test]
fn go() {
    let programs = [
        "package main\nfunc main() {}",
        "package main\nvar s = `\" /*`\nfunc main() {} /* end */",
        "package main\nfunc f() { x := (1\nfunc main() {}",
        "package main\nfunc (s S) Map[T any]() {}\nfunc main() { for range 3 {} }",
    ];
    let modules = [
        "package main\nfunc f() {}",
        "package main\nfunc (g Game) main() {}",
        "package main\nvar s = `\nfunc main() {}`",
        "package demo\nfunc main() {}",
    ];
    tells_apart("go", &programs, &modules);
}

#[test]
fn main_is_found_beside_a_huge_table_and_under_deep_nesting() {
    let table = format!("int table[] = {{{}}};\n", "1234567,\n".repeat(100_000));
    let nested = format!("int x = {}1{};\n", "(".repeat(20_000), ")".repeat(20_000));
    let main = "int main() {}\n";
    let programs = [
        [&table, main].concat(),
        [main, &table].concat(),
        [&table, "int main()\n{\n}\n", &table].concat(),
        [&nested, main].concat(),
    ];
    tells_apart("c", &programs.each_ref().map(String::as_str), &C_MODULES[..1]);
}

#[test]
fn among_several_programs() {
    const AMBIGUOUS: &str = "the entry point is ambiguous";
    let (reads, greets) = ("print(input())", "print('Hello')");
    let (c_main, c_part) = ("int main() {}", "int f() { return 1; }");
    let c_reads = "int main() { getchar(); }";
    let java = |body| format!("class X {{ public static void main(String[] a) {{ {body} }} }}");
    let rows: &[(&[Named], &str)] = &[
        (&[("sum.py", reads), ("test_sum.py", greets)], "sum.py"),
        (&[("test_sum.py", reads)], "test_sum.py"),
        (&[("sum.py", "p\0r\0i\0n\0t\0"), ("test_sum.py", greets)], "sum.py"),
        (&[("z.rs", "mod a;\nwrites_main!();"), ("a.rs", "fn f() {}")], "z.rs"),
        (&[("sum.py", reads), ("sum - Copy.py", reads)], "sum.py"),
        (&[("main.py", reads), ("scratch.py", greets)], "main.py"),
        (&[("main.py", reads), ("old/sum.py", reads)], "main.py"),
        (&[("a.py", reads), ("b.py", "input()")], AMBIGUOUS),
        (&[("sum.py", reads), ("demo/main.py", reads)], AMBIGUOUS),
        (&[("sum.py", reads), ("sum (1).py", reads)], "sum.py"),
        (&[("sum.py", reads), ("backup/first.py", "input()")], "sum.py"),
        // An IDE's stub reads no input.
        (&[("sum.py", reads), ("main.py", greets)], "sum.py"),
        (&[("hw/sum.py", reads), ("main.py", greets)], "hw/sum.py"),
        (&[("sum.c", c_reads), ("main.cpp", c_main)], "sum.c"),
        (&[("src/Sum.java", &java("System.in.read();")), ("src/Main.java", &java(""))], "Sum.java"),
        (
            &[("a.py", reads), ("main.py", "import b\nb.f()"), ("b.py", "def f(): input()")],
            AMBIGUOUS,
        ),
        (
            &[
                ("a.c", c_reads),
                ("main.c", "#include \"b.h\"\nmain() {}"),
                ("b.h", ""),
                ("b.c", "f() { getchar(); }"),
            ],
            AMBIGUOUS,
        ),
        // A name like a test's does not make one of the only file that reads input.
        (&[("prime_test.py", "import a\ninput()"), ("a.py", "print(1)")], "prime_test.py"),
        (
            &[("PrimeTest.java", &java("System.in.read();")), ("A.java", &java(""))],
            "PrimeTest.java",
        ),
        (&[("test_a.py", "import unittest\nf(sys.stdin)"), ("a.py", greets)], "a.py"),
        // What another file imports is a part of that one.
        (&[("run.py", "import tools\nprint(input())"), ("tools.py", greets)], "run.py"),
        (&[("z.c", "#include \"a.c\"\nint main() {}"), ("a.c", c_part)], "z.c"),
        (&[("z.rs", "mod a;\nfn main() {}"), ("a.rs", "fn main() {}")], "z.rs"),
        // A header's macro may write `main`, or switch it on.
        (&[("a.c", c_part), ("z.c", "GO }"), ("go.h", "#define GO int main() {")], "z.c"),
        (
            &[("a.c", c_part), ("z.c", "#ifdef ON\nmain() {}\n#endif"), ("on.h", "#define ON")],
            "z.c",
        ),
        // Only the compiler can tell that `main` is missing.
        (&[("a.c", c_part), ("b.c", c_part)], "a.c"),
        // The language is that of the entry point.
        (&[("sum.c", c_main), ("tools.py", "def f():\n    pass")], "sum.c"),
        (&[("sum.c", c_main), ("sum.py", greets)], AMBIGUOUS),
        (&[("Makefile", "sum: sum.c\n\tcc -o sum sum.c"), ("sum.c", c_main)], "Makefile"),
    ];
    for (files, wanted) in rows {
        assert!(entry(files).starts_with(wanted), "{files:?} gave {}", entry(files));
    }
}

#[test]
fn the_java_class_that_is_started() {
    let main = "public static void main(String[] a) {}";
    let rows = [
        ("alice.java", format!("public class Sum {{ {main} }}"), "Sum"),
        ("Sum.java", format!("package a.b;\nclass Sum {{ {main} }}"), "a.b.Sum"),
        ("Sum.java", format!("public class Sum {{}} class Run {{ {main} }}"), "Run"),
        ("Sum.java", format!("class Sum {{ static class In {{ {main} }} }}"), "Sum$In"),
        ("Sum.java", format!("class Try {{ {main} }} public class Sum {{ {main} }}"), "Sum"),
        ("Sum.java", "class Node {}\nvoid main() {}".into(), "Sum"),
    ];
    for (name, text, class) in rows {
        assert_eq!(arrange(&[(name, &text)]).unwrap().class, class, "{text}");
    }
}

#[test]
fn a_choice_is_recorded_and_a_plain_program_has_none() {
    let guesses = |files: &[Named]| -> Vec<_> {
        let guesses = arrange(files).unwrap().guesses.into_iter();
        guesses.map(|guess| (guess.kind, guess.files.join(" "))).collect()
    };
    assert_eq!(guesses(&[("sum.c", "int main() {}")]), []);
    assert_eq!(
        guesses(&[("main.c", "int main() { getchar(); }"), ("try.c", "int main() {}")]),
        [(GuessKind::EntryPoint, "main.c".into()), (GuessKind::SetAside, "try.c".into())]
    );
    assert_eq!(
        guesses(&[("alice.java", "public class Sum { void main() {} }")]),
        [(GuessKind::Renamed, "alice.java".into())]
    );
}

fn scraps_of_source() -> impl Strategy<Value = String> {
    let scraps = "main|main(|int |void |fn |func |def |class |record |package |import |from |mod \
        |#define |#if |#ifdef |#endif|#include |if __name__|a|é|𝛑|.|,|;|:|=|(|)|{|}|<|>|\"|'|`|/*|*/\
        |//|\\|\n|\n    | |\0";
    let scrap = select(scraps.split('|').collect::<Vec<_>>());
    prop::collection::vec(scrap, 0..40).prop_map(|scraps| scraps.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        ..ProptestConfig::with_cases(64)
    })]

    #[test]
    fn a_lone_file_is_the_entry_point_whatever_it_holds(text in scraps_of_source()) {
        let extensions = BUILT_IN.iter().flat_map(|it| it.facts().extensions.split_whitespace());
        for name in extensions.map(|extension| format!("work.{extension}")) {
            let chosen = entry(&[(&name, &text)]);
            prop_assert!(chosen.ends_with(&name), "{name}: {chosen}");
        }
    }
}
