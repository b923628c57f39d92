//! pytest and unittest.

use super::{
    definitions::Kind,
    interface::{Framework, Installation, Machine, Piece},
    own_files::{lay_tests, own},
    python_files::{answer_imports, definitions, imported, literal, start_with},
};
use crate::files::{File, Files, base_name, extension, is_among, stem};
use crate::language::{
    code::Code, file_roles::is_named_like_a_test, interface::Language, python::Python,
    step::Commands,
};
use crate::model::MIB;

/// A student's module or package of such a name would change how tests are run or judged.
const RESERVED: &str = "conftest sitecustomize usercustomize pytest _pytest pluggy unittest mock";

#[derive(Clone, Copy, PartialEq)]
pub enum PythonTests {
    Pytest,
    Unittest,
}

impl Framework for PythonTests {
    fn name(&self) -> &'static str {
        match self {
            Self::Pytest => "pytest",
            Self::Unittest => "unittest",
        }
    }

    fn language(&self) -> &'static dyn Language {
        &Python
    }

    fn install(&self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Pytest => ("it with pip, in a virtual environment", &["python3-pytest"]),
            Self::Unittest => ("Python 3", &["python3"]),
        }
    }

    /// pytest also runs unittest's classes, and is needed for them only beside its own features.
    fn has_tests(&self, name: &str, files: &Files) -> bool {
        let found = definitions(&files.text(name));
        let functions = found.all.iter().filter(|it| it.kind == Kind::Function);
        let tests: Vec<_> = functions.filter(|it| it.name.starts_with("test")).collect();
        let mut classes = found.all.iter().filter(|it| it.kind == Kind::Type);
        let mentions = |word: &str| {
            let mut modules = files.names().filter(|it| extension(it) == "py");
            modules.any(|it| Python.outline(it, &files.text(it)).words.contains(word))
        };
        let may_inherit = is_named_like_a_test(base_name(name))
            && classes.clone().any(|it| it.name.contains("Test") && it.head.contains('('));
        let needs_pytest = tests.iter().any(|it| it.owner.is_none())
            || classes.any(|it| it.name.starts_with("Test") && !it.head.contains('('))
            || mentions("pytest")
            || !mentions("unittest");
        base_name(name) != "conftest.py"
            && (!tests.is_empty() || may_inherit)
            && needs_pytest == (*self == Self::Pytest)
    }

    /// Debian's pytest belongs to Debian's Python, which need not be the first on the PATH.
    fn locate(
        &self,
        machine: &dyn Machine,
        commands: &Commands,
        _: &Files,
    ) -> Option<Installation> {
        let ask = |python: &str| {
            let module = self.name();
            let code = format!("import importlib.util as u; print(u.find_spec('{module}').origin)");
            Some(Installation::at(
                machine.output(&[python, "-c", &code], &Files::default())?.trim(),
            ))
        };
        let of_script = |name: &str| {
            let script = File::read(&machine.find(name)?, MIB).ok()??;
            let python = script.shebang()?.into_iter().next()?;
            Some(Installation { interpreter: Some(python.clone()), ..ask(&python)? })
        };
        let scripts = ["pytest", "pytest-3"].into_iter().filter(|_| *self == Self::Pytest);
        ask(commands.run.first()?).or_else(|| scripts.filter_map(of_script).next())
    }

    fn add_tests(&self, code: &mut Code, tests: &[&Piece]) {
        lay_tests(code, tests, |name, file| {
            let is_reserved = name.split('/').any(|it| is_among(RESERVED, stem(it)));
            let files = || Files::single(name, file.clone());
            let is_test =
                || [Self::Pytest, Self::Unittest].iter().any(|it| it.has_tests(name, &files()));
            extension(name) == "py" && (is_reserved || is_named_like_a_test(name) && is_test())
        });
        let modules =
            tests.iter().flat_map(|it| &it.files.by_name).filter(|it| extension(it.0) == "py");
        let texts: Vec<_> = modules.map(|(_, file)| file.as_text()).collect();
        let texts: Vec<_> = texts.iter().map(|it| &**it).collect();
        answer_imports(code, &texts);
        code.sources = imported(code, &[], &texts);
        code.runs_among_its_code = true;
        let runner = match self {
            Self::Pytest => include_str!("runners/casemark_pytest.py"),
            Self::Unittest => include_str!("runners/casemark_unittest.py"),
        };
        let (module, own) = (format!("casemark_{}", self.name()), literal(&own(&Python, code)));
        // Collecting garbage is a good part of the time that pytest takes to import.
        let start = format!("import gc\ngc.disable()\nimport {module}\n{module}.main({own})\n");
        let reporting = ("casemark_reporting.py", include_str!("runners/casemark_reporting.py"));
        start_with(code, &[(&format!("{module}.py"), runner), reporting], &start);
    }
}
