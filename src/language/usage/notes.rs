//! What the files of one program define and mention, before any name is looked up.

use std::{
    collections::{HashMap, HashSet},
    ops::{Range, RangeInclusive},
};

/// How a language looks names up, and how its files are read.
pub struct Dialect {
    /// Reads the file with this index, name and text. `None` if it takes too long to parse.
    pub read: fn(&mut Notes, usize, &str, &str) -> Option<()>,
    /// A function or global variable is seen from every file, and a field from its class's methods.
    pub shares_names: bool,
    /// A variable may hold a function, and so hides one of its name.
    pub calls_variables: bool,
    /// Whether, in a rule such as `list.sort`, this first part is a type with methods.
    pub is_type: fn(&str) -> bool,
}

#[derive(Default)]
pub struct Notes {
    pub functions: Vec<Function>,
    pub mentions: Vec<Mention>,
    /// By the text that they stand in, and their name.
    pub bindings: HashMap<(usize, String), Vec<Binding>>,
    /// The student's classes, modules, packages and namespaces.
    pub types: HashSet<String>,
    /// Each a class, and a name in the list of those that it extends.
    pub parents: HashSet<(String, String)>,
    /// The types that each field is declared with or given.
    pub fields: HashMap<String, Vec<Type>>,
    /// The same for the names that are seen from every file.
    pub globals: HashMap<String, Vec<Type>>,
    /// Each a file, and a module or namespace whose names it takes in, as `from math import *` does.
    pub wildcards: Vec<(usize, Vec<String>)>,
    /// Prototypes with default arguments, which the definition does not repeat.
    pub prototypes: Vec<(String, RangeInclusive<usize>)>,
    /// The macros that some file or command defines.
    pub macros: HashSet<String>,
    /// How many texts were read. A macro's body is a text of its own.
    pub texts: usize,
}

/// The type's own name first, then any others in it: `unique_ptr`, `Node`. Empty if unknown.
pub type Type = Vec<String>;

pub struct Function {
    pub file: usize,
    pub name: String,
    /// The class of a method.
    pub owner: Option<String>,
    /// How many arguments it takes.
    pub arity: RangeInclusive<usize>,
    /// Its first two parameters may be a pair of iterators.
    pub takes_range: bool,
    pub is_macro: bool,
    /// It may be called without being named, as a constructor or an operator is.
    pub is_implicit: bool,
}

impl Function {
    pub fn named(file: usize, name: &str) -> Self {
        Self {
            file,
            name: name.into(),
            owner: None,
            arity: 0..=usize::MAX,
            takes_range: true,
            is_macro: false,
            is_implicit: false,
        }
    }
}

/// A name that holds in a part of one text.
pub struct Binding {
    pub scope: Range<usize>,
    /// Where the statement that binds it ends.
    pub from: usize,
    pub reach: Reach,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    WholeScope,
    /// Python's top level: from its statement on, and in the functions.
    Module,
    /// Python's class body: not in the methods.
    ClassBody,
}

pub enum Meaning {
    Variable(Type),
    Function(usize),
    Type,
    /// It stands for this longer name, as after `import numpy as np`.
    Alias(Vec<String>),
}

pub struct Mention {
    pub file: usize,
    pub line: usize,
    pub text: usize,
    pub byte: usize,
    /// The function that it stands in.
    pub inside: Option<usize>,
    /// The class that it stands in.
    pub owner: Option<String>,
    pub is_in_class_body: bool,
    pub what: What,
}

pub enum What {
    Keyword(String),
    Loop,
    Global,
    Header(String),
    Import(Vec<String>),
    Name(Name),
}

/// A chain such as `self.items.sort`.
pub struct Name {
    pub base: Base,
    /// Never empty.
    pub path: Vec<String>,
    /// Its last step is C's `->`.
    pub is_arrow: bool,
    pub call: Option<Call>,
}

/// What comes before a name's path.
pub enum Base {
    /// Nothing: the first part is looked up.
    Scope,
    This,
    Super,
    /// Any other expression.
    Value(Type),
}

#[derive(Clone, Copy, Default)]
pub struct Call {
    /// `None` where the count cannot be seen, as in `f(*args)`.
    pub arguments: Option<usize>,
    /// Its arguments start like `v.begin(), v.end()` or `a, a + n`.
    pub passes_range: bool,
}
