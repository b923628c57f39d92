//! The edits that C, C++ and Java share.

use super::{
    common::{BINARIES, INTEGERS, OPERATORS, STRINGS},
    table::{Row, rewrite, swap},
};
use crate::model::EditKind::*;

pub const IN_BLOCK: &str = "compound_statement.* block.*";
pub const CONDITIONS: &str =
    "parenthesized_expression.* condition_clause.* for_statement.condition";
const LOOP: &str = r"(?:for|while|do)\b.*";
const UNSET: &str = "declaration.declarator variable_declarator";
const SIZES: &str = "array_declarator.size dimensions_expr.* template_argument_list.*";
pub const PRINT: &str = r"(?:printf|puts|putchar|(?:std::)?cout|System\.out)\b.*;";

pub static BRACES: &[Row] = &[
    swap(Operator, 12, OPERATORS, "&&, ||").slip(),
    swap(Operator, 5, "update_expression.*", "++, --").slip(),
    swap(Constant, 10, "true false", "true, false").slip(),
    rewrite(Bound, 20, "for_statement.condition", r"([^=]+)[!=]=([^=]+)", &["${1}<${2}"]),
    rewrite(Operator, 8, OPERATORS, r"[&|]", &["${0}${0}"]),
    rewrite(Operator, 40, CONDITIONS, r"([^=]*[\w\s\])])=([^=].*)", &["${1}==${2}"]),
    rewrite(Operator, 40, "expression_statement", r"([\w\s\[\].]+)==(.*)", &["${1}=${2}"]),
    rewrite(Operator, 4, BINARIES, r"(.+?)\s*(?:&&|\|\|)\s*(.+)", &["${1}", "${2}"]).slip(),
    rewrite(Operator, 20, BINARIES, CHAIN, &["${1}${2}${3} && ${3}${4}"]),
    rewrite(Operator, 3, "if_statement.condition", r"\(.*\)", &["(!${0})"]),
    rewrite(Index, 4, "argument_list.*", r"(\w+)\[[^\[\]]+\]", &["${1}"]),
    rewrite(
        Statement,
        8,
        "for_statement while_statement",
        ENDS_WITH_RESULT,
        &["${1}${3}\n{indent}${2}"],
    ),
    rewrite(Operator, 3, "update_expression", r"(\w+)(\+\+|--)", &["${2}${1}"]),
    rewrite(Type, 14, "binary_expression.*", r"\d+", &["${0}.0"]),
    rewrite(Type, 10, BINARIES, r"[\w(][^<>=&|]*/[^<>=&|]+", &["(double) ${0}"]),
    rewrite(Constant, 1, INTEGERS, r"0|-1", &["-1000000000", "1000000000"]),
    rewrite(Size, 10, SIZES, r"(?<n>\d+)", &["{more}", "{tenfold}"]),
    rewrite(Size, 10, SIZES, r"[A-Za-z_].*", &["${0} + 1"]),
    rewrite(Size, 8, "array_declarator.size", r"[a-z]\w*", &["1000"]),
    rewrite(InitialValue, 12, UNSET, r"\w+", &["${0} = 0"]),
    rewrite(InitialValue, 3, UNSET, r"\w+", &["${0} = 1"]),
    rewrite(InitialValue, 8, IN_BLOCK, LOOP, &["{changed} = 0;\n{indent}${0}"]),
    rewrite(InitialValue, 3, IN_BLOCK, LOOP, &["{changed} = 1;\n{indent}${0}"]),
    rewrite(Statement, 50, "if_statement for_statement while_statement", STRAY_END, &["${1}"]),
    rewrite(Statement, 20, "expression_statement", PRINT, &["{nothing}"]),
    rewrite(Statement, 4, "expression_statement break_statement", EFFECT, &["{nothing}"]).slip(),
    rewrite(Statement, 3, IN_BLOCK, r"if\b[^\n]*(?:\n[^\n]*){0,3}", &["{nothing}"]),
    rewrite(Statement, 5, IN_BLOCK, r"if\b.*", &["else ${0}"]),
    rewrite(Statement, 3, IN_BLOCK, r"if(\s*\(.*)", &["while${1}"]),
    rewrite(Statement, 4, "if_statement.consequence", r"[^{].*;", &["{ ${0} break; }"]),
    rewrite(Statement, 4, "if_statement.consequence", BLOCK_END, &["${1} break;${2}"]),
    rewrite(Statement, 8, "case_statement switch_block_statement_group", r".*;", &["${0} break;"]),
    rewrite(Statement, 10, "expression_statement", r#"\w+\([^"]*\);"#, &["return ${0}"]),
    rewrite(Statement, 40, "for_statement", SWAPPED_HEAD, &["${1}${4}${3}${2}${5}"]),
    rewrite(Format, 6, STRINGS, r#"(".*)""#, &[r#"${1}\n""#, r#"${1} ""#]),
    rewrite(Format, 6, STRINGS, r#"(".*)(?:\\n| )""#, &[r#"${1}""#, r#"${1} ""#, r#"${1}\n""#]),
    rewrite(Format, 6, STRINGS, r#""(?:\\n| )+(.+)"#, &[r#""${1}"#]),
    rewrite(Token, 20, "for_statement", r"(for\s*\(\s*)(\w+\s*=.*)", &["${1}int ${2}"]),
    rewrite(Token, 10, "expression_statement", r"\w+\s*=[^=].*", &["int ${0}", "double ${0}"]),
];

/// As in `a < b < c`.
const CHAIN: &str = r"([\w\s\[\]]+)([<>]=?\s*|==\s*)([\w\[\]]+)(\s*(?:[<>]=?|==)[\w\s\[\]]+)";
/// As in `for (i = 0; i++; i < n)`.
const SWAPPED_HEAD: &str = r"(for\s*\([^;]*;\s*)(\w+(?:\+\+|--))(\s*;\s*)([^()]*)(\).*)";
/// A loop whose last statement may belong after it.
const ENDS_WITH_RESULT: &str =
    r"(.*[;}])\s*((?:printf|(?:std::)?cout|System\.out|return)\b[^;]*;)(\s*\})";
/// As in `if (a > b);`.
const STRAY_END: &str = r"((?:if|for|while)\s*\((?:[^()]|\([^()]*\))*\))\s*;";
/// Any but a plain assignment, without which Java may refuse a later line.
const EFFECT: &str = r"\w*[^\w\s=].*|\w+\s+[^\s=].*";
const BLOCK_END: &str = r"(\{.*;)(\s*\})";
