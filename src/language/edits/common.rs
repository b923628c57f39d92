//! The edits that all four languages have. A place that a grammar lacks matches nothing.

use super::table::{Row, rewrite, swap};
use crate::model::EditKind::*;

pub const OPERATORS: &str =
    "binary_expression.* binary_operator.* comparison_operator.* boolean_operator.*";
pub const BINARIES: &str = "binary_expression binary_operator";
pub const INTEGERS: &str = "number_literal decimal_integer_literal integer";
pub const INDICES: &str = "subscript_expression.index subscript_argument_list.* \
                           array_access.index subscript.subscript slice.*";
/// Where a value is stored, returned or passed on.
pub const RESULTS: &str = "assignment_expression.right assignment.right init_declarator.value \
                           variable_declarator.value return_statement.* argument_list.*";
const CALLED: &str = "call.function call_expression.function method_invocation.name \
                      attribute.attribute qualified_identifier.name";
pub const STRINGS: &str = "string_literal string";

/// Arithmetic that ends in a name or a bracket. What ends in a number has the number changed.
pub const VALUE: &str = r#"(?:[\w(][^"'<>=!&|?{,:]*)?(?:\b[A-Za-z_]\w*|[)\]])"#;
const OFF_BY_ONE: &[&str] = &["${0} + 1", "${0} - 1"];
const COMPARISON: &str = r#"([^<>=!&|"]+[<>]=?\s*)([^<>=!&|"]*(?:\b[A-Za-z_]\w*|[)\]]))"#;
/// Two operands, where the first has no brackets open.
const TERM: &str = r"((?:[\w.]|\[[^\[\]]*\]|\((?:[^()]|\([^()]*\))*\))+)";

pub static COMMON: &[Row] = &[
    swap(Bound, 30, OPERATORS, "<, <=").slip(),
    swap(Bound, 30, OPERATORS, ">, >=").slip(),
    swap(Operator, 8, OPERATORS, "<, >").slip(),
    swap(Operator, 8, OPERATORS, "<=, >=").slip(),
    swap(Operator, 8, OPERATORS, "==, !=").slip(),
    swap(Operator, 6, OPERATORS, "==, <=, >=").slip(),
    swap(Operator, 4, OPERATORS, "<, >, <=, >=, ==, !="),
    swap(Operator, 8, OPERATORS, "+, -").slip(),
    swap(Operator, 4, OPERATORS, "/, %").slip(),
    swap(Operator, 3, OPERATORS, "+, *").slip(),
    swap(Operator, 3, OPERATORS, "*, /").slip(),
    swap(Operator, 5, "assignment_expression.* assignment.* augmented_assignment.*", "=, +=")
        .slip(),
    swap(Operator, 3, "assignment_expression.* augmented_assignment.*", "+=, -=, *=").slip(),
    swap(Operator, 6, CALLED, "min, max").slip(),
    swap(Operator, 6, CALLED, "floor, ceil, round").slip(),
    swap(Statement, 5, "break_statement.* continue_statement.*", "break, continue").slip(),
    rewrite(Operator, 10, "unary_expression not_operator", r"(?:!|not )(.+)", &["${1}"]).slip(),
    rewrite(Operator, 3, "unary_expression unary_operator", r"-(.+)", &["${1}"]).slip(),
    rewrite(Operator, 3, BINARIES, r"([\w.]+)(\s*[-/%]\s*)([\w.]+)", &["${3}${2}${1}"]),
    rewrite(Operator, 5, BINARIES, r"([^<>=&|]+[-+][^<>=&|(]+?)(\s*[*/%]+\s*\w+)", &["(${1})${2}"]),
    rewrite(Operator, 5, BINARIES, r"([^<>=&|]+/\s*)(\w+\s*\*\s*\w+)", &["${1}(${2})"]),
    rewrite(Bound, 10, "binary_expression comparison_operator", COMPARISON, OFF_BY_ONE_AT_END),
    rewrite(Bound, 14, BINARIES, r"(.+?)\s*[-+]\s*\d+", &["${1}"]).slip(),
    rewrite(Index, 8, INDICES, VALUE, OFF_BY_ONE).slip(),
    rewrite(Index, 8, INDICES, r"\d+", &["{number}"]),
    rewrite(
        InitialValue,
        5,
        "init_declarator.value variable_declarator.value assignment.right",
        "0",
        &["{list}[0]"],
    ),
    rewrite(Constant, 5, RESULTS, VALUE, OFF_BY_ONE),
    rewrite(
        Constant,
        1,
        "binary_expression.* binary_operator.*",
        TERM,
        &["(${0} + 1)", "(${0} - 1)"],
    ),
    rewrite(Constant, 12, INTEGERS, r"(?<n>\d+)", &["{more}", "{less}"]).slip(),
    rewrite(Constant, 3, INTEGERS, r"\d+", &["0", "1"]),
    rewrite(Constant, 2, INTEGERS, r"[1-9]\d*", &["-${0}", "{other}"]),
    rewrite(Constant, 2, INTEGERS, r"(?<n>[1-9]\d*0)", &["{tenfold}"]),
    rewrite(Constant, 3, "char_literal character_literal", r"'.+'", &["{other}"]).slip(),
    rewrite(Label, 3, STRINGS, r#"["'][\w ]{1,20}(?:\\n)?["']"#, &["{other}"]),
    rewrite(Variable, 6, "variable", r".+", &["{alike}"]).slip(),
    rewrite(Variable, 2, INTEGERS, r"\d+", &["{number}"]),
    rewrite(Variable, 1, "number", r".+", &["0", "1"]),
    rewrite(Variable, 30, "unknown", r".+", &["{number}"]),
    rewrite(Variable, 4, "field_expression.field field_access.field", r"\w+", &["{other}"]).slip(),
    rewrite(Variable, 3, "argument_list", r"\(([^,()]+)(,\s*)([^,()]+)\)", &["(${3}${2}${1})"]),
    rewrite(Variable, 2, "call.function call_expression.function", r"\w+", &["{other}"]),
    rewrite(Index, 6, "subscript_expression array_access subscript", SQUARE, &["${1}[${3}][${2}]"]),
    rewrite(Format, 20, STRINGS, r"(.*?[%:]\d*\.)\d+(l?f.*)", &["${1}{decimals}${2}"]),
    rewrite(Format, 20, STRINGS, r"(.*[%:]\d*\.)\d+(l?f.*)", &["${1}{decimals}${2}"]),
    rewrite(Format, 20, STRINGS, r"(.*%)(l?f.*)", &["${1}.{decimals}${2}"]),
];

const OFF_BY_ONE_AT_END: &[&str] = &["${1}${2} + 1", "${1}${2} - 1"];
const SQUARE: &str = r"([\w.]+)\[([^\[\]]+)\]\[([^\[\]]+)\]";
