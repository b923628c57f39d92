//! A package may show students other files than those that judge a case, such as `X.out` for `X.ans`.

use super::{bundle::Bundle, original::Original};
use crate::assignment::{Case, Credit, Judge, Suite};
use crate::grade::Task;
use crate::model::{Result, some_of};
use std::path::Path;

/// The files that stand in for `X.in` or `X.ans` before students.
const STAND_INS: [&str; 6] =
    ["out", "interaction", "in.download", "ans.download", "in.statement", "ans.statement"];

/// Makes `X.out` the answer wherever it can be. A kit must judge, so elsewhere it holds the real
/// files, with the stand-ins beside them. Returns the warnings.
pub fn use_stand_ins(
    original: &Original,
    bundle: &mut Bundle,
    visible: &mut Suite,
) -> Result<Vec<String>> {
    let mut exposed = Vec::new();
    for case in &mut visible.cases {
        let mut unused = Vec::new();
        for ending in STAND_INS {
            let file = case.input.with_extension(ending);
            if !file.is_file() {
                continue;
            } else if ending == "out" && can_be_the_answer(original, case, &file)? {
                case.expected = file;
            } else {
                bundle.copy(format!("data/{}.{ending}", case.name), &file)?;
                unused.push(ending);
            }
        }
        exposed.extend(unused.first().map(|ending| format!("{}.{ending}", case.name)));
    }
    let mut warnings = Vec::new();
    if !exposed.is_empty() {
        warnings.push(format!(
            "the kit needs the real .in and .ans files to judge, and holds them, though the package \
             shows students {} in their place; see that they give nothing away, or set \
             `full_feedback: false` for those cases",
            some_of(&exposed)
        ));
    }
    let names = visible.cases.iter().map(|case| &*case.name);
    let secret: Vec<_> = names.filter(|name| name.starts_with("secret/")).collect();
    if !secret.is_empty() {
        warnings.push(format!("the kit holds {}, since `full_feedback` is on", some_of(&secret)));
    }
    Ok(warnings)
}

/// Whether `X.out` is accepted, and three outputs are judged against it as against `X.ans`.
fn can_be_the_answer(original: &Original, case: &Case, out: &Path) -> Result<bool> {
    if matches!(original.grader.assignment.judge, Judge::Interactor(_)) {
        return Ok(false);
    }
    let shown = Case { expected: out.into(), ..case.clone() }.read_expected()?;
    let (input, answer) = (case.read_input()?, case.read_expected()?);
    let real = Task::new(case, input.clone(), answer.clone());
    let standing_in = Task::new(case, input, shown.clone());
    let credit = |task, output| original.grader.judge.credit_for_output(task, output);
    for output in [&shown[..], &answer, b""] {
        if credit(&real, output)? != credit(&standing_in, output)? {
            return Ok(false);
        }
    }
    Ok(credit(&standing_in, &shown)?.is_some_and(|it| it != Credit::Nothing))
}
