//! The edits of C and C++.

use super::{
    braces::{BRACES, IN_BLOCK},
    common::{COMMON, RESULTS, STRINGS, VALUE},
    table::{EditTable, Row, Switch, rewrite, swap},
};
use crate::model::EditKind::*;

const TYPES: &str = "primitive_type sized_type_specifier";

static ROWS: &[Row] = &[
    rewrite(Statement, 4, "expression_statement", r"\w+\s*=[^=].*", &["{nothing}"]).slip(),
    rewrite(Statement, 3, "return_statement", r".*", &["{nothing}"]),
    rewrite(Type, 8, TYPES, r"int|long", &["long long"]),
    rewrite(Type, 8, TYPES, r"int|float", &["double"]),
    rewrite(Type, 5, TYPES, r"int|double", &["float"]),
    rewrite(Type, 3, TYPES, r"float|double|char", &["int"]),
    rewrite(Type, 20, "call_expression.function", r"abs", &["fabs"]),
    rewrite(Type, 3, RESULTS, VALUE, &["(int) (${0})"]),
    rewrite(Operator, 2, RESULTS, VALUE, &["(${0} < 0 ? -(${0}) : ${0})"]),
    rewrite(InitialValue, 12, "declaration.declarator", r"\w+(?:\[\w+\])+", &["${0} = {0}"]),
    rewrite(Size, 10, "line", r"(#define\s+\w+\s+)(?<n>\d+)\s*", &["${1}{more}", "${1}{tenfold}"]),
    rewrite(Constant, 6, "line", r"(#define\s+\w+\s+)(?<n>\d+)\s*", &["${1}{less}"]),
    rewrite(Format, 6, STRINGS, r"(.*?%)[\d.]*l*[dfcsi](.*)", CONVERSIONS),
    rewrite(Format, 6, STRINGS, r"(.*%)[\d.]*l*[dfcsi](.*)", CONVERSIONS),
    rewrite(Format, 20, STRINGS, r"(.*%)d(.*)", &["${1}.{decimals}f${2}"]),
    rewrite(Format, 20, "call_expression", r"(scanf.*?)(%c.*)", &["${1} ${2}"]),
    rewrite(Format, 20, "call_expression", r"(scanf.*?%\w+)(?:,|\\n| )(.*)", SCANF_GAPS),
    rewrite(Operator, 40, "call_expression", r#"(scanf.*",(?:.*,)?\s*)(\w.*)"#, &["${1}&${2}"]),
    rewrite(Operator, 40, "call_expression", r"(printf.*,\s*)&(\w.*)", &["${1}${2}"]),
    rewrite(Format, 8, IN_BLOCK, r"(?:for|while)\b.*printf.*", NEWLINE_AFTER),
    rewrite(Token, 10, IN_BLOCK, r"(?:int|long|float|double)\b.*;", DECLARE_UNKNOWN),
    swap(Token, 10, "field_expression.*", "., ->"),
];

const CONVERSIONS: &[&str] =
    &["${1}d${2}", "${1}f${2}", "${1}lf${2}", "${1}lld${2}", "${1}c${2}", "${1}s${2}"];
const SCANF_GAPS: &[&str] = &["${1}${2}", "${1} ${2}"];
const NEWLINE_AFTER: &[&str] = &["${0}\n{indent}printf(\"\\n\");"];
const DECLARE_UNKNOWN: &[&str] = &["${0}\n{indent}int {unknown} = 0;"];

static CPP_ROWS: &[Row] = &[
    swap(Token, 10, "binary_expression.*", "<<, >>"),
    rewrite(Token, 10, "unknown", r".+", &["std::${0}"]),
    rewrite(Operator, 12, "parameter_declaration", r"(.*[\w>]\s+)(\w+)", &["${1}&${2}"]),
    rewrite(
        Format,
        6,
        "expression_statement",
        COUT,
        &["${1}${2} << \"\\n\";", "${1}${2} << \" \";"],
    ),
    rewrite(Format, 6, "binary_expression.right", r"(?:std::)?endl", &["\" \"", "\"\""]),
    rewrite(Label, 40, "expression_statement", COUT, &["${1} << \"{label}\"${2};"]),
    rewrite(
        Format,
        8,
        IN_BLOCK,
        r"(?:for|while)\b.*cout.*",
        &["${0}\n{indent}std::cout << \"\\n\";"],
    ),
    rewrite(InitialValue, 12, "field_declaration.declarator", r"\w+", &["${0} = 0"]),
];

const COUT: &str = r"((?:std::)?cout)(\s*<<.*);";

/// The labels after `__asm__` keep these declarations from clashing with a header's.
const SUPPORT: &str = r#"#ifndef CASEMARK_SUPPORT
#define CASEMARK_SUPPORT
extern char *casemark_getenv(const char *) __asm__("getenv");
extern int casemark_atoi(const char *) __asm__("atoi");
extern int casemark_dprintf(int, const char *, ...) __asm__("dprintf");
static int casemark_picked = -1;
#define CASEMARK_PICKED (casemark_picked >= 0 ? casemark_picked : \
    (casemark_picked = casemark_atoi(casemark_getenv("CASEMARK_EDIT"))))
#endif
"#;

fn mark(_statement: &str, _indent: &str, mark: &str) -> [String; 2] {
    let print = format!(r#"seen = 1; casemark_dprintf(2, "{mark}");"#);
    [format!("{{ {{ static char seen; if (!seen) {{ {print} }} }} "), " }".into()]
}

const FAMILY: EditTable = EditTable {
    grammar: || tree_sitter_c::LANGUAGE.into(),
    rows: &[COMMON, BRACES, ROWS],
    statements: "compound_statement expression_statement if_statement for_statement for_range_loop \
                 while_statement do_statement switch_statement return_statement break_statement \
                 continue_statement",
    scopes: "translation_unit function_definition compound_statement for_statement for_range_loop \
             field_declaration_list declaration_list lambda_expression",
    declarations: "declaration.declarator init_declarator.declarator array_declarator.declarator \
                   pointer_declarator.declarator reference_declarator.* for_range_loop.declarator \
                   parameter_declaration.declarator field_declaration.declarator",
    not_variables: "qualified_identifier.name function_declarator.declarator",
    number_types: "int long short char float double unsigned signed bool size_t",
    list_shapes: &["[]", "vector<int>", "std::vector<int>"],
    strings: "string_literal",
    placeholder: r"%[-+ 0#]*[\d*]*(?:\.[\d*]*)?[hlLz]*[a-zA-Z]",
    empty_statement: ";",
    marks: "; ) ( ] [ } { , \" ' : =",
    words: "printf scanf puts main return include stdio stdlib string strlen sizeof else while \
            break float double void cout cin endl vector push_back size namespace using NULL",
    imports: &[
        (r"include ['‘]?<([\w.]+)>", "#include <${1}>"),
        (r"['‘]std::\w+['’]", "using namespace std;"),
        (r"['‘](?:sqrt|pow|fabs|floor|ceil)['’]", "#include <math.h>"),
        (r"['‘](?:setprecision|setw|setfill)['’]", "#include <iomanip>"),
        (r"['‘](?:sort|reverse|find|m(?:in|ax)_element)['’]", "#include <algorithm>"),
        (r"stringstream", "#include <sstream>"),
    ],
    minds_indentation: false,
    mark,
    switch: Some(Switch {
        support: [SUPPORT, ""],
        picked: "CASEMARK_PICKED",
        // An unset variable is most often 0 in an optimised program. GCC 11 lacks that flag.
        flags: &["-O0 -w -ftrivial-auto-var-init=zero", "-O0 -w"],
    }),
    batch_sizes: (200, 4),
};

pub static C_EDITS: EditTable = FAMILY;

pub static CPP_EDITS: EditTable = EditTable {
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    rows: &[COMMON, BRACES, ROWS, CPP_ROWS],
    batch_sizes: (300, 1),
    ..FAMILY
};
