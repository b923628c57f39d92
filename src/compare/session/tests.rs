use super::{AnswerLines, Prompts, Session, Typed, difference, parse, steps::Step, write};
use crate::model::{CompareMode, Comparison};
use proptest::{prelude::*, test_runner::RngSeed};

const EXPECTED: &str = "Height: <<9>>\nToo high.\nHeight: <<2>>\nArea: 4\n";

fn session(text: &str) -> Session {
    parse(text.as_bytes()).unwrap().0
}

/// Under `prompts = "any"`, where another case has the answer "Too low.", and one a pattern.
fn objection(actual: &str) -> Option<String> {
    let mut answers = AnswerLines::default();
    answers.add_session(&session(EXPECTED), CompareMode::Lines);
    answers.add(b"Too low.\n", CompareMode::Lines);
    answers.add(b".*\nTook \\d+ ms\n", CompareMode::Regex);
    let prompts = Prompts::Any(&|line| answers.has(line));
    let found = difference(&Comparison::default(), prompts, &session(EXPECTED), &session(actual));
    found.map(|it| it.reason)
}

#[test]
fn only_marks_that_end_a_line_type() {
    let read = session("1 << 2\nx<<=1\n<<< Menu\na <\\<b>>\n> <<a>>b>>  \n<<>>\n<<^D>>\nbye");
    assert_eq!(read.input(), b"a>>b\n\n");
    assert_eq!(read.steps[0].printed, b"1 << 2\nx<<=1\n<<< Menu\na <<b>>\n> ");
    assert_eq!((&read.steps[2].typed, &read.last[..]), (&Typed::End, &b"bye"[..]));
}

#[test]
fn a_flaw_names_its_line() {
    assert_eq!(parse(b"<<1>>\nAge: <<2>\n").unwrap_err().0, 2);
    assert_eq!(parse(b"<<^D>>\n\n<<1>>\n").unwrap_err().0, 3);
    assert_eq!(parse(b"hello\n<<1>> then\n").unwrap().1.map(|it| it.0), Some(2));
}

#[test]
fn a_prompt_may_be_reworded_on_its_own_line_or_absent() {
    for right in [
        "How high? <<9>>\nToo high.\nAgain> <<2>>\nArea: 4",
        "Height\n<<9>>\nToo high.\nHeight\n> <<2>>\nArea: 4\n",
        "<<9>>\nToo high.\n<<2>>\nArea: 4\n",
        "<<9>>\nToo high.\n<<2>>\nArea: 4\nPress Enter to exit<<>>\n",
        "<<9>>\nToo high.\n<<2>>\nArea: 4\n\nPulse una tecla...\n<<>>\n",
    ] {
        assert_eq!(objection(right), None, "{right}");
    }
}

#[test]
fn nothing_else_is_forgiven() {
    for (wrong, reason) in [
        ("Hello\nHeight: <<9>>\nToo high.\n<<2>>\nArea: 4\n", "before the first input"),
        ("<<9>>\nHeight: <<2>>\nArea: 4\n", "after the input \"9\""),
        ("<<9>>\nToo high.\nToo low.\n<<2>>\nArea: 4\n", "after the input \"9\""),
        ("<<9>>\nToo high.\nArea: 81\n<<2>>\nArea: 4\n", "after the input \"9\""),
        ("<<9>>\nToo high.\nArea: 81<<2>>\nArea: 4\n", "after the input \"9\""),
        ("Took 3 ms\n<<9>>\nToo high.\n<<2>>\nArea: 4\n", "before the first input"),
        ("<<9>>\nToo high.\n<<2>>\nArea: 4\nToo low. Press Enter\n", "after the input \"2\""),
        ("<<9>>\nToo high.\n<<2>>\nArea: 4\nPress Enter<<>>\nBye\n", "asked for more input"),
        ("<<9>>\n<<2>>\nToo high.\nArea: 4\n", "after the input \"9\""),
        ("<<9>>\nToo high.\nArea: 4\n", "ended without reading the input \"2\""),
        ("<<9>>\nToo high.\n<<2>>\nArea: 4\nBye\n", "after the input \"2\""),
        ("<<9>>\nToo high.\n<<2>>\nArea: 4\nHeight: <<>>\n", "asked for more input"),
    ] {
        assert!(objection(wrong).is_some_and(|it| it.contains(reason)), "{wrong}");
    }
}

#[test]
fn without_that_setting_a_prompt_is_output() {
    let reworded = session(&EXPECTED.replace("Height", "Size"));
    let found =
        difference(&Comparison::default(), Prompts::AsWritten, &session(EXPECTED), &reworded);
    assert_eq!(found.map(|it| it.step), Some(0));
}

fn sessions() -> impl Strategy<Value = Session> {
    let printed = || r"[<>\\ a=\n]{0,10}".prop_map(String::into_bytes);
    let step = (printed(), r"[<>\\ a]{0,4}")
        .prop_map(|(printed, line)| Step { printed, typed: Typed::Line(line.into_bytes()) });
    (prop::collection::vec(step, 0..4), printed()).prop_map(|(steps, last)| Session { steps, last })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn whatever_is_printed_or_typed_reads_back(session in sessions()) {
        prop_assert_eq!(parse(&write(&session)), Ok((session, None)));
    }

    #[test]
    fn a_session_matches_itself_and_not_itself_with_one_more_answer(
        expected in sessions(),
        place in any::<prop::sample::Index>(),
    ) {
        let mut actual = expected.clone();
        let place = place.index(actual.steps.len() + 1);
        let piece = actual.steps.get_mut(place).map_or(&mut actual.last, |it| &mut it.printed);
        piece.splice(0..0, *b"Sum: 7\n");
        let is_answer = |line: &[u8]| line.starts_with(b"Sum");
        for prompts in [Prompts::AsWritten, Prompts::Any(&is_answer)] {
            let against = |it| difference(&Comparison::default(), prompts, &expected, it);
            prop_assert!(against(&expected).is_none());
            prop_assert_eq!(against(&actual).map(|it| it.step), Some(place));
        }
    }
}
