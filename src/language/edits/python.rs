//! The edits of Python.

use super::{
    common::{COMMON, OPERATORS, RESULTS, VALUE},
    table::{EditTable, Row, rewrite, swap},
};
use crate::model::EditKind::*;

const IN_BLOCK: &str = "block.* module.*";
const METHOD: &str = "attribute.attribute";
const CONDITIONS: &str = "if_statement.condition elif_clause.condition while_statement.condition";
const SIMPLE: &str = "expression_statement return_statement break_statement continue_statement";

static ROWS: &[Row] = &[
    swap(Operator, 12, OPERATORS, "and, or").slip(),
    swap(Operator, 20, OPERATORS, "/, //").slip(),
    swap(Operator, 4, OPERATORS, "//, %").slip(),
    swap(Operator, 10, OPERATORS, "in, not in").slip(),
    swap(Constant, 10, "true false", "True, False").slip(),
    swap(Operator, 6, METHOD, "append, extend, add"),
    swap(Operator, 6, METHOD, "pop, remove"),
    swap(Operator, 4, METHOD, "upper, lower").slip(),
    swap(Operator, 6, "call.function", "any, all").slip(),
    swap(Type, 6, "call.function", "int, float"),
    swap(Type, 4, "call.function", "list, tuple, sorted"),
    rewrite(Operator, 20, OPERATORS, r"\^", &["**"]),
    rewrite(Operator, 8, OPERATORS, r"is", &["=="]),
    rewrite(Operator, 8, OPERATORS, r"is not", &["!="]),
    rewrite(Operator, 4, "boolean_operator", r"(.+?)\s+(?:and|or)\s+(.+)", &["${1}", "${2}"])
        .slip(),
    rewrite(Operator, 3, CONDITIONS, r"[\w.\[\]()]+", &["not ${0}"]).slip(),
    rewrite(Operator, 40, "expression_statement", r"([\w\s\[\].]+)==(.*)", &["${1}=${2}"]),
    rewrite(
        Operator,
        40,
        "expression_statement",
        r"([\w\s\[\].]+)([-+*])([^=].*)",
        &["${1}${2}=${3}"],
    ),
    rewrite(Operator, 20, "comparison_operator", r"(\w+)\s*==\s*(?:\(\)|\[\]|None)", &["not ${1}"]),
    rewrite(Operator, 20, "comparison_operator", r"(\w+)\s*!=\s*(?:\(\)|\[\]|None)", &["${1}"]),
    rewrite(Operator, 8, "call", r"(sorted\(.+)\)", &["${1}, reverse=True)"]),
    rewrite(Operator, 8, "call", r"(.+\.sort\()(.*)\)", &["${1}reverse=True, ${2})"]),
    rewrite(Operator, 20, "expression_statement", r"[\w()]+\.\w+", &["${0}()"]),
    rewrite(Operator, 2, RESULTS, VALUE, &["abs(${0})"]),
    rewrite(Bound, 12, "call", r"(range\(.*[^\d\s])\s*\)", &["${1} + 1)", "${1} - 1)"]).slip(),
    rewrite(Bound, 8, "call", r"range\(([^,]+)\)", &["range(1, ${1})", "range(1, ${1} + 1)"]),
    rewrite(Bound, 5, "return_statement.*", r"[^r].*|r[^e].*", &["len({number})"]),
    rewrite(Bound, 12, "for_statement.right", r"len\(.*\)", &["range(${0})"]),
    rewrite(Bound, 5, "for_statement.right", r"\w+", &["range(${0})", "range(len(${0}))"]),
    rewrite(Index, 4, "for_statement.right assignment.right", r"[A-Za-z_]\w*", &["${0}[:]"]),
    rewrite(Index, 3, "subscript", r"(.+)\[[^\[\]]+\]", &["${1}"]),
    rewrite(Index, 2, "variable", r".+", &["${0}[0]", "${0}[1]"]),
    rewrite(Index, 8, "comparison_operator", r"(\w+)(\s*[<>]=?\s*)([A-Za-z_]\w*)", BY_ELEMENT),
    rewrite(Bound, 8, CONDITIONS, TAKES_AN_END, &["${1}${2} and ${0}"]),
    rewrite(Operator, 30, "argument_list.*", r"lambda\b.*", &["key=${0}"]),
    rewrite(
        Operator,
        30,
        "subscript",
        r"(\w+\.(?:pop|append|remove|index|count))\[(.*)\]",
        &["${1}(${2})"],
    ),
    rewrite(Statement, 30, "return_statement.*", r"print\((.*)\)", &["${1}"]),
    rewrite(Type, 6, "augmented_assignment.right", r"[\w\[\]]+", &["[${0}]", "(${0},)"]),
    rewrite(Index, 12, "call", r"([\w.]+)\(([^,]+)\)", &["${1}[${2}]"]),
    rewrite(Variable, 2, "call", r"\w+\(([^,]+)\)", &["${1}"]),
    rewrite(Variable, 4, "attribute.attribute", r"\w+", &["{other}"]),
    rewrite(Type, 20, "call", r"input\(.*\)", &["int(${0})", "float(${0})", "${0}.strip()"]),
    rewrite(Type, 4, "return_statement.*", r"[^r].*|r[^e].*", CONVERSIONS),
    rewrite(Type, 2, "variable", r".+", &["int(${0})", "str(${0})", "[${0}]", "len(${0})"]),
    rewrite(Type, 6, "tuple list none", r"\(\)|\[\]|None", &["[]", "()", "0"]),
    rewrite(InitialValue, 30, "function_definition.body", r".*", SET_UNKNOWN),
    rewrite(InitialValue, 30, "module.*", r"(?:for|while)\b.*", SET_UNKNOWN),
    rewrite(InitialValue, 4, IN_BLOCK, r"(?:for|while)\b.*", RESET),
    rewrite(Statement, 30, "expression_statement", r"print\s*\((.+)\)", &["return ${1}"]),
    rewrite(Statement, 12, "expression_statement", r"print\s*\(.*\)", &["{nothing}"]),
    rewrite(Statement, 5, SIMPLE, r#"[^"'].*"#, &["{nothing}"]).slip(),
    rewrite(Statement, 4, "if_statement elif_clause else_clause", SHORT, &["{nothing}"]),
    rewrite(Statement, 8, "expression_statement", r"\w+\(.*\)", &["return ${0}"]),
    rewrite(Statement, 20, "expression_statement", RESULT_LOST, &["${1}${2} = ${0}"]),
    rewrite(Statement, 30, "expression_statement", NO_RESULT, &["${1}"]),
    rewrite(Statement, 14, "function_definition.body", r".*", LAST_RETURNS),
    rewrite(Statement, 14, "for_statement while_statement", ELSE_RETURNS, &["${1}\n{indent}${2}"]),
    rewrite(Statement, 3, "if_statement.consequence", r".*", &["${0}\n{indent}break"]),
    rewrite(Statement, 5, IN_BLOCK, r"if\b.*", &["el${0}"]),
    rewrite(Statement, 3, IN_BLOCK, r"if\b(.*)", &["while${1}"]),
    rewrite(Statement, 3, "elif_clause", r"el(.*)", &["${1}"]),
    rewrite(Statement, 12, "line", r"(\s*)(?:    |\t)((?:return|print)\b.*)", &["${1}${2}"]),
    rewrite(Statement, 3, "line", r"(\s*)(?:    |\t)(\w.*[^:\s])\s*", &["${1}${2}"]),
    rewrite(Statement, 3, "line", r"( *)(\w.*[^:\s])\s*", &["${1}    ${2}"]),
    rewrite(Label, 40, "call", r"input\(.+\)", &["input()"]),
    rewrite(Label, 40, "call", r"print\((.+)\)", &["print(\"{label}\", ${1})"]),
    rewrite(Format, 6, "call", r"(print\(.+)\)", SEPARATORS),
    rewrite(Format, 20, "call", r"print\(([^,]+)\)", &["print(f\"{${1}:.{decimals}f}\")"]),
    rewrite(Format, 20, "call", r"round\((.+),\s*(\d)\)", &["f\"{${1}:.${2}f}\""]),
    rewrite(Format, 20, "format_specifier", r":\d*f?", &[":.{decimals}f"]),
    rewrite(Format, 20, "interpolation", r"(\{[^:]+)\}", &["${1}:.{decimals}f}"]),
    rewrite(Format, 20, "string", r#"["'].*\{\w.*\}.*"#, &["f${0}"]),
    rewrite(Format, 6, "call", r"print\((\w+)\)", &["print(*${1})"]),
    rewrite(Token, 40, "line", r"(\s*print) +([^(\s].*?)\s*", &["${1}(${2})"]),
    rewrite(Token, 40, "line", r"(\s*)else\s+if\b(.*)", &["${1}elif${2}"]),
    rewrite(Token, 40, "line", r"(\s*)else\s+([^:\s].*)", &["${1}elif ${2}"]),
    rewrite(Token, 40, "line", r"(.*?)\s*&&\s*(.*)", &["${1} and ${2}"]),
    rewrite(Token, 40, "line", r"(.*?)\s*\|\|\s*(.*)", &["${1} or ${2}"]),
    rewrite(Token, 40, "line", r"(.*\w)\+\+;?\s*", &["${1} += 1"]),
];

const CONVERSIONS: &[&str] = &["list(${0})", "tuple(${0})", "int(${0})", "str(${0})", "${0}[::-1]"];
const SET_UNKNOWN: &[&str] = &[
    "{unknown} = 0\n{indent}${0}",
    "{unknown} = []\n{indent}${0}",
    "{unknown} = \"\"\n{indent}${0}",
    "{unknown} = 1\n{indent}${0}",
];
const LAST_RETURNS: &[&str] = &[
    "${0}\n{indent}return {number}",
    "${0}\n{indent}return len({number})",
    "${0}\n{indent}return False",
    "${0}\n{indent}return True",
];
/// A loop that gives up in its first round.
const ELSE_RETURNS: &str = r"(.*?)\s*\n[ \t]*else\s*:\s*(return\b[^\n]*)";
/// A condition that takes an element of something that may be empty.
const TAKES_AN_END: &str =
    r".*?(?:\b(\w+)\[(?:0|-1|len\(\w+\)\s*-\s*1)\]|\b(?:min|max)\((\w+)\)).*";
const BY_ELEMENT: &[&str] = &["${1}[0]${2}${3}[0]", "${1}[1]${2}${3}[1]"];
const RESET: &[&str] = &["{changed} = 0\n{indent}${0}"];
const SHORT: &str = r"[^\n]*(?:\n[^\n]*){0,2}";
/// These return a new value, and leave the old one as it is.
const RESULT_LOST: &str = r"(?:sorted|list|int)\((\w+).*|(\w+)\.(?:strip|lower|upper|replace)\(.*";
/// These change a list, and return nothing.
const NO_RESULT: &str = r"\w+\s*\+?=\s*(\w+\.(?:append|extend|sort|reverse|remove|insert)\(.*)";
const SEPARATORS: &[&str] = &["${1}, end=\"\")", "${1}, end=\" \")", "${1}, sep=\"\")"];

/// A simple statement may share its line, and any other begins one.
fn mark(statement: &str, indent: &str, mark: &str) -> [String; 2] {
    let print = format!(r#"__import__("os").write(2, b"{mark}")"#);
    let once = format!(r#""{mark}" in globals() or globals().setdefault("{mark}", {print})"#);
    let has_block = ["if_statement", "for_statement", "while_statement"].contains(&statement);
    [if has_block { format!("{once}\n{indent}") } else { format!("{once}; ") }, String::new()]
}

pub static PYTHON_EDITS: EditTable = EditTable {
    grammar: || tree_sitter_python::LANGUAGE.into(),
    rows: &[COMMON, ROWS],
    statements: "expression_statement if_statement for_statement while_statement return_statement \
                 break_statement continue_statement",
    scopes: "module function_definition lambda",
    declarations: "assignment.left parameters.* lambda_parameters.* default_parameter.name \
                   typed_parameter.* typed_default_parameter.name for_statement.left \
                   for_in_clause.left pattern_list.* tuple_pattern.*",
    not_variables: "attribute.attribute keyword_argument.name function_definition.name",
    number_types: "",
    list_shapes: &[""],
    strings: "string",
    placeholder: r"\{[^{}]*\}|%[-+0#]*\d*(?:\.\d+)?[dfs]",
    empty_statement: "pass",
    marks: ": ) ( ] [ } , \" ' == = +",
    words: "print input range len int str float list append split return while else elif import \
            True False None sorted enumerate tuple",
    imports: &[
        (r"name '(math|sys|re|os|random|string|collections|itertools|heapq)'", "import ${1}"),
        (r"name '(sqrt|pi|floor|ceil|gcd|factorial)'", "from math import ${1}"),
        (r"name '(deque|Counter|defaultdict|OrderedDict)'", "from collections import ${1}"),
    ],
    minds_indentation: true,
    mark,
    switch: None,
    batch_sizes: (30, 10),
};
