//! The edits of Java.

use super::{
    braces::{BRACES, IN_BLOCK},
    common::{BINARIES, COMMON, STRINGS},
    table::{EditTable, Row, Switch, rewrite, swap},
};
use crate::model::EditKind::*;

const METHOD: &str = "method_invocation.name";
const TYPES: &str =
    "local_variable_declaration.type field_declaration.type method_declaration.type";

static ROWS: &[Row] = &[
    swap(Format, 10, METHOD, "print, println"),
    swap(Operator, 8, METHOD, "next, nextLine"),
    swap(Type, 6, METHOD, "nextInt, nextLong, nextDouble"),
    swap(Operator, 4, METHOD, "equals, equalsIgnoreCase").slip(),
    rewrite(Operator, 40, BINARIES, r#"([\w.()\[\]]+)\s*==\s*(".*")"#, &["${1}.equals(${2})"]),
    rewrite(Operator, 40, BINARIES, r#"([\w.()\[\]]+)\s*!=\s*(".*")"#, &["!${1}.equals(${2})"]),
    rewrite(
        Operator,
        6,
        BINARIES,
        r"([a-z][\w\[\]]*)\s*==\s*([a-z][\w\[\]]*)",
        &["${1}.equals(${2})"],
    ),
    rewrite(Type, 10, TYPES, r"int", &["long", "double"]),
    rewrite(Type, 8, TYPES, r"float", &["double"]),
    rewrite(Type, 6, BINARIES, r"\w[^<>=&|]*\*[^<>=&|]+", &["(long) ${0}"]),
    rewrite(Format, 6, STRINGS, r"(.*%)[\d.]*[df](.*)", &["${1}d${2}", "${1}f${2}", "${1}s${2}"]),
    rewrite(Label, 40, "method_invocation", PRINT, &["${1}\"{label}\" + ${2}"]),
    rewrite(Format, 8, IN_BLOCK, r"(?:for|while)\b.*print\(.*", NEWLINE_AFTER),
    rewrite(Statement, 20, "expression_statement", RESULT_LOST, &["${1} = ${0}"]),
    rewrite(
        Token,
        20,
        "field_access method_invocation",
        r"(.*\.)(?:length|size)(?:\(\))?",
        LENGTHS,
    ),
    rewrite(Token, 10, "variable_declarator.value assignment_expression.right", r".+", CASTS),
    rewrite(Token, 10, "method_declaration.type field_declaration.type", r".+", &["static ${0}"]),
];

const PRINT: &str = r"(System\.out\.print(?:ln)?\()(.+)";
const NEWLINE_AFTER: &[&str] = &["${0}\n{indent}System.out.println();"];
const RESULT_LOST: &str = r"(\w+)\.(?:to\w+Case|trim|strip|replace\w*|substring|concat)\(.*";
const LENGTHS: &[&str] = &["${1}length", "${1}length()", "${1}size()"];
const CASTS: &[&str] = &["(int) (${0})"];

const SUPPORT: &str = r#"
final class Casemark_Edit {
    static final int PICKED = Integer.parseInt(System.getenv("CASEMARK_EDIT"));
}
"#;

/// The system's properties are a set that every file can reach.
fn mark(_statement: &str, _indent: &str, mark: &str) -> [String; 2] {
    let is_first = format!(r#"System.getProperties().putIfAbsent("{mark}", "") == null"#);
    [format!(r#"{{ if ({is_first}) System.err.print("{mark}"); "#), " }".into()]
}

pub static JAVA_EDITS: EditTable = EditTable {
    grammar: || tree_sitter_java::LANGUAGE.into(),
    rows: &[COMMON, BRACES, ROWS],
    statements: "block expression_statement if_statement for_statement enhanced_for_statement \
                 while_statement do_statement return_statement break_statement continue_statement",
    scopes: "class_body method_declaration constructor_declaration block for_statement \
             enhanced_for_statement lambda_expression",
    declarations: "variable_declarator.name formal_parameter.name enhanced_for_statement.name",
    // Another target of an assignment may leave a later line without its value.
    not_variables: "field_access.field method_invocation.name method_declaration.name \
                    assignment_expression.left",
    number_types: "int long short char float double Integer Long Double",
    list_shapes: &["[]", "int[]", "double[]"],
    strings: "string_literal",
    placeholder: r"%[-+ 0#,]*\d*(?:\.\d+)?[a-mo-zA-Z]",
    empty_statement: ";",
    marks: "; ) ( ] [ } { , \" ' : = +",
    words: "System out println print printf String Scanner nextInt nextLine nextDouble Math length \
            charAt equals Integer parseInt ArrayList public static void main class return else \
            while break boolean double import true false null",
    imports: &[
        (
            r"symbol:\s+\w+ (Scanner|Arrays|\w*List|\w*Map|\w*Set|Collections|Stack|\w*Queue|Random)\b",
            "import java.util.*;",
        ),
        (r"symbol:\s+class (\w+Reader|\w+Writer|IOException|File)\b", "import java.io.*;"),
    ],
    minds_indentation: false,
    mark,
    switch: Some(Switch { support: ["", SUPPORT], picked: "Casemark_Edit.PICKED", flags: &[""] }),
    batch_sizes: (60, 1),
};
