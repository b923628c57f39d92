//! Programs that ask questions, on a terminal.

use crate::machines::{CONFINING, DESKTOP, PORTABLE, UBUNTU, failures, possible};
use crate::support::{Workspace, have, verdicts};

const REFERENCE: &str = "\
while (side := int(input('Side: '))) < 1:
    print('Too small.')
print('Area:', side * int(input('Other side: ')))
";
const AGAIN: &str = "Side: <<0>>\nToo small.\nSide: <<2>>\nOther side: <<3>>\nArea: 6\n";

const C_WITHOUT_FLUSH: &str = r#"#include <stdio.h>
int main(void) {
    int a, b;
    while (printf("a? "), scanf("%d", &a) == 1 && a < 1) puts("Too small.");
    printf("b? ");
    scanf("%d", &b);
    printf("Area: %d\nPress Enter to exit", a * b);
    while (getchar() != '\n');
    while (getchar() != '\n');
}"#;

const JAVA_WITH_SCANNERS: &str = r#"public class Area {
    static int ask() {
        System.out.println("Give me a side");
        return new java.util.Scanner(System.in).nextInt();
    }
    public static void main(String[] args) {
        int a;
        while ((a = ask()) < 1) System.out.println("Too small.");
        int b = ask();
        System.out.println("Area: " + a * b);
    }
}"#;

const NODE_WITH_READLINE: &str = r#"
const lines = require("readline/promises").createInterface(process.stdin, process.stdout);
(async () => {
  let a;
  while ((a = +(await lines.question("A: "))) < 1) console.log("Too small.");
  console.log("Area:", a * +(await lines.question("B: ")));
  lines.close();
})();"#;

const CPP_WITH_CERR: &str = r#"#include <iostream>
int main() {
    int a, b;
    while (std::cout << "Side\n> ", std::cin >> a && a < 1) std::cerr << "Too small.\n";
    std::cin >> b;
    std::cout << "Area: " << a * b;
}"#;

const RUST: &str = r#"fn main() {
    let mut sides = std::io::stdin().lines().map(|it| it.unwrap().parse::<i32>().unwrap());
    let a = sides.find(|&a| a > 0 || { println!("Too small."); false }).unwrap();
    println!("Area: {}", a * sides.next().unwrap());
}"#;

const GO: &str = r#"package main
import "fmt"
func main() {
    var a, b int
    for fmt.Scan(&a); a < 1; fmt.Scan(&a) { fmt.Println("Too small.") }
    fmt.Print("And? ")
    fmt.Scan(&b)
    fmt.Println("Area:", a*b)
}"#;

fn areas() -> Workspace {
    let workspace = Workspace::new();
    workspace
        .write("casemark.toml", "prompts = 'any'\n")
        .write("cases/again.session", AGAIN)
        .write("cases/plain.session", "Side: <<4>>\nOther side: <<5>>\nArea: 20\n");
    workspace
}

fn reason(workspace: &Workspace, program: &str) -> String {
    let submission = workspace.write("main.py", program).check(&["main.py"]);
    submission["cases"][0]["failure"]["reason"].as_str().unwrap_or("passed").into()
}

#[test]
fn expect_fills_in_a_session_from_its_typed_lines() {
    let workspace = areas();
    workspace.write("reference.py", REFERENCE).write("cases/again.session", "<<0>>\n<<2>>\n<<3>>");
    workspace.run(&["expect", "--check"]).exits(1);
    assert_eq!(verdicts(&workspace.check(&["reference.py"])), ["passed"; 2]);
    workspace.run(&["expect"]).exits(0).says("1 written");
    assert_eq!(workspace.read("cases/again.session"), AGAIN);
    workspace.run(&["expect", "--check"]).exits(0);
    workspace.run(&["audit"]).exits(0);
}

#[test]
fn every_language_passes_in_its_own_style_with_and_without_namespaces() {
    let workspace = areas();
    let python = format!("{}input()\n", REFERENCE.replace(": '))", "?\\n'))"));
    for machine in possible(&[DESKTOP, UBUNTU]) {
        for (tool, name, source) in [
            ("cc", "a.c", C_WITHOUT_FLUSH),
            ("c++", "a.cpp", CPP_WITH_CERR),
            ("python3", "a.py", &python),
        ] {
            if have(tool) {
                let results = machine.check(workspace.write(name, source), &[name]);
                assert_eq!(failures(&results), [""; 0], "{machine:?} {results}");
            }
        }
    }
    for (tool, name, source) in [
        ("javac", "Area.java", JAVA_WITH_SCANNERS),
        ("node", "a.js", NODE_WITH_READLINE),
        ("rustc", "a.rs", RUST),
        ("go", "a.go", GO),
    ] {
        if have(tool) {
            let submission = workspace.write(name, source).check(&[name]);
            assert_eq!(verdicts(&submission), ["passed"; 2], "{submission}");
        }
    }
}

#[test]
fn a_program_that_sleeps_or_computes_is_not_taken_to_wait() {
    let workspace = areas();
    let slow = "import time; time.sleep(0.4); sum(range(2_000_000)); print('Too small.')";
    workspace.write("slow.py", REFERENCE.replace("print('Too small.')", slow));
    for machine in possible(&CONFINING) {
        let outcome = machine.run(&workspace, &["check", "slow.py"]);
        outcome.exits(0).never_says("quiet");
    }
}

#[test]
fn the_portable_back_end_says_that_it_waits_for_quiet() {
    let workspace = areas();
    PORTABLE.run(workspace.write("a.c", C_WITHOUT_FLUSH), &["check", "a.c"]).exits(0).says("quiet");
}

#[test]
fn wrong_programs_fail_whatever_their_prompts() {
    let workspace = areas();
    let changed = |old, new| reason(&workspace, &REFERENCE.replace(old, new));
    assert_eq!(changed("side *", "side +"), r#"wrong answer after the input "3""#);
    assert_eq!(changed("print('Too small.')", "pass"), r#"wrong answer after the input "0""#);
    assert_eq!(changed("while", "print('Area: 6')\nwhile"), "wrong answer before the first input");
    assert!(reason(&workspace, "print('Too small.\\nArea: 6')").contains("without reading"));
    let asks_on = format!("{REFERENCE}print('Side: ', end='', flush=True); open(0).read()");
    assert_eq!(reason(&workspace, &asks_on), "asked for more input, where it should end");
}

#[test]
fn a_failure_shows_both_sessions_with_the_input_in_place() {
    let workspace = areas();
    let wrong = REFERENCE.replace("Side: ", "\\x1b[2Ja? ").replace("side *", "side +");
    let outcome = workspace.write("a.py", wrong).run(&["check", "a.py"]);
    outcome.exits(1).never_says("\x1b");
    let has_row = |left, right| {
        outcome.stdout.lines().any(|it| it.split_once(left).is_some_and(|it| it.1.contains(right)))
    };
    assert!(has_row("Side: <<0>>", "a? <<0>>") && has_row("Area: 6", "Area: 5"), "{outcome:#?}");
}

#[test]
fn without_any_prompts_the_wording_counts_and_a_hint_says_so() {
    let workspace = areas();
    workspace.write("casemark.toml", "").write("a.py", REFERENCE.replace("Other", "Next"));
    workspace.run(&["check", "a.py"]).exits(1).says("not your prompts");
    workspace.write("a.py", REFERENCE).run(&["check", "a.py"]).exits(0);
}

#[test]
fn a_session_reads_the_same_however_it_was_saved() {
    let workspace = areas();
    let crlf = format!("\u{feff}{}", AGAIN.replace('\n', "\r\n"));
    let utf16: Vec<_> = crlf.encode_utf16().flat_map(u16::to_le_bytes).collect();
    workspace.write("cases/crlf.session", &crlf).write("cases/wide.SESSION", utf16);
    let submission = workspace.write("a.py", REFERENCE).check(&["a.py"]);
    assert_eq!(verdicts(&submission), ["passed"; 4]);
}

#[test]
fn a_malformed_session_names_its_line_and_nothing_is_graded() {
    let workspace = areas();
    workspace.write("cases/typo.session", "Side: <<1>>\nOther side: <<2>\n");
    let outcome = workspace.write("class/a.py", REFERENCE).run(&["grade", "class"]);
    outcome.exits(2).says("typo.session:2").says("not closed");
    assert!(!workspace.path("graded/results.json").exists());
}

#[test]
fn a_program_that_waits_again_gets_the_end_of_the_input() {
    let workspace = Workspace::new();
    workspace.write("cases/1.session", "<<1>>\n<<2>>\n3 0\n");
    let sums = "import sys\nprint(sum(map(int, sys.stdin)), len(sys.stdin.read()))";
    assert_eq!(reason(&workspace, sums), "passed");
}

#[test]
fn typed_text_arrives_as_it_is_at_any_length() {
    let workspace = Workspace::new();
    let lines = ["x".repeat(20_000), "a\x7f\x15\x03\x1a\x13é\tb".into(), String::new()];
    workspace.write("casemark.toml", "terminal = true\n");
    workspace.case("1", lines.join("\n") + "\n", lines.join("\n"));
    assert_eq!(verdicts(&workspace.check(&["--", "cat"])), ["passed"]);
}

#[test]
fn existing_cases_can_run_on_a_terminal() {
    let workspace = Workspace::new();
    workspace.case("1", "0\n2\n3\n", "Too small.\nArea: 6\n");
    let is_terminal = format!("import sys\nassert sys.stdout.isatty()\n{REFERENCE}");
    workspace.write("casemark.toml", "terminal = true\n");
    assert_eq!(reason(&workspace, &is_terminal), "wrong answer at line 1");
    workspace.write("casemark.toml", "prompts = 'any'\n");
    assert_eq!(reason(&workspace, &is_terminal), "passed");
    assert_eq!(reason(&workspace, &REFERENCE.replace('*', "+")), "wrong answer at line 2");
}

#[test]
fn on_a_terminal_an_interactor_hears_a_program_that_never_flushes() {
    let workspace = Workspace::with_sums();
    let judge = "read ask; echo 6; read answer; test $ask$answer = go7 && exit 42; exit 43";
    let program = r#"#include <stdio.h>
        int main(void) { int n; puts("go"); scanf("%d", &n); printf("%d\n", n + 1); }"#;
    workspace.write("casemark.toml", "interactor = 'sh judge.sh'\nterminal = true\n");
    workspace
        .write("judge.sh", judge)
        .write("a.c", program)
        .write("b.c", program.replace('1', "2"));
    assert_eq!(verdicts(&workspace.check(&["a.c"])), ["passed"; 2]);
    assert_eq!(verdicts(&workspace.check(&["b.c"])), ["wrong_answer"; 2]);
}

#[test]
fn limits_and_crashes_are_the_same_on_a_terminal() {
    let workspace = areas();
    workspace.write("casemark.toml", "prompts = 'any'\ntime_limit = 0.3\noutput_limit = 1\n");
    for (ending, verdict) in [
        ("for (volatile long i = 0; i < 20000000000; i++);", "time_limit"),
        (r#"for (int i = 0; i < 99999; i++) printf("%999d", i);"#, "output_limit"),
        ("return *(volatile int *)0;", "crashed"),
    ] {
        let program = format!("#include <stdio.h>\nint main(void) {{ getchar(); {ending} }}");
        let submission = workspace.write("a.c", program).check(&["a.c", "--case", "plain"]);
        assert_eq!(verdicts(&submission), [verdict]);
    }
}

#[test]
fn hunt_types_generated_lines_and_saves_a_session() {
    let workspace = areas();
    workspace
        .write("reference.py", REFERENCE)
        .write("generator.py", "import sys\nprint(1 + int(sys.argv[1]) % 20)\nprint(2)\n")
        .write("casemark.toml", "prompts = 'any'\ngenerator = 'generator.py'\n")
        .write("a.py", REFERENCE.replace("Side", "First").replace("side *", "min(side, 9) *"));
    workspace.run(&["check", "a.py"]).exits(0);
    workspace.run(&["hunt", "a.py", "--save", "cases"]).exits(1).says(".session");
    workspace.run(&["check", "a.py"]).exits(1);
    workspace.run(&["check", "reference.py"]).exits(0);
}

#[test]
fn a_pause_is_answered_after_the_end_of_the_input_too() {
    let workspace = Workspace::new();
    let sums = "import sys\nprint('Sum', sum(map(int, sys.stdin)))\n";
    let pausing = format!("{sums}input('Press Enter to exit')\n");
    workspace.write("casemark.toml", "prompts = 'any'\n").write("reference.py", &pausing);
    workspace.write("cases/1.session", "<<1>>\n<<2>>\n").write("cases/2.in", "4\n");
    workspace.run(&["expect"]).exits(0);
    assert_eq!(workspace.read("cases/1.session"), "<<1>>\n<<2>>\n<<^D>>\nSum 3\n");
    assert_eq!(workspace.read("cases/2.out"), "Sum 4\n");
    for program in [sums, &pausing] {
        assert_eq!(verdicts(&workspace.write("a.py", program).check(&["a.py"])), ["passed"; 2]);
    }
    assert_eq!(
        reason(&workspace, &format!("{pausing}exit(3)")),
        "ended with an error (exit code 3)"
    );
    workspace.run(&["check", "main.py"]).says("Press Enter to exit<<>>");
}

#[test]
fn expect_takes_no_answer_for_a_prompt_and_names_a_doubtful_line() {
    let workspace = Workspace::new();
    workspace.write("casemark.toml", "prompts = 'any'\n");
    let written_for = |reference| {
        let outcome = workspace
            .write("reference.py", reference)
            .write("cases/1.session", "<<a>>\n<<b>>\n")
            .run(&["expect"]);
        (workspace.read("cases/1.session"), outcome.stderr.contains("students must print it too"))
    };
    let answers = "print(input() + '?'); print(input() + '?')";
    assert_eq!(written_for(answers), ("<<a>>\na?\n<<b>>\nb?\n".into(), false));
    assert_eq!(
        written_for("print('Two:'); input(); input()"),
        ("Two: <<a>>\n<<b>>\n".into(), false)
    );
    assert_eq!(written_for("print('Two'); input(); input()"), ("Two\n<<a>>\n<<b>>\n".into(), true));
}
