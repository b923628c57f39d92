//! Walks one text for its language's reader, and keeps track of the scopes that are open.

use super::notes::{Binding, Call, Function, Meaning, Mention, Name, Notes, Reach, Type, What};
use crate::language::syntax::{Syntax, descendants, words_in};
use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};
use tree_sitter::Node;

#[derive(Clone, Copy, PartialEq)]
pub enum ScopeKind {
    File,
    Class,
    /// A function, or a block in one.
    Local,
}

#[derive(Clone)]
pub struct Scope {
    pub kind: ScopeKind,
    pub bytes: Range<usize>,
    pub inside: Option<usize>,
    pub owner: Option<String>,
}

pub struct Reader<'a> {
    pub notes: &'a mut Notes,
    pub file: usize,
    syntax: &'a Syntax<'a>,
    text: usize,
    /// The line of the file for each row of the text.
    line_of: &'a dyn Fn(usize) -> usize,
    /// The innermost.
    pub scope: Scope,
    outer: Vec<Scope>,
    /// Nodes that were read with their parents, and mention nothing on their own.
    taken: HashSet<usize>,
    /// By the node that names the function.
    calls: HashMap<usize, Call>,
}

impl<'a> Reader<'a> {
    pub fn new(
        notes: &'a mut Notes,
        file: usize,
        syntax: &'a Syntax<'a>,
        line_of: &'a dyn Fn(usize) -> usize,
    ) -> Self {
        notes.texts += 1;
        let scope =
            Scope { kind: ScopeKind::File, bytes: 0..usize::MAX, inside: None, owner: None };
        let (text, outer, taken, calls) = (notes.texts, Vec::new(), HashSet::new(), HashMap::new());
        Self { notes, file, syntax, text, line_of, scope, outer, taken, calls }
    }

    /// Gives `visit` every node, parents first, and notes the keywords itself. `None` for a text
    /// that was not parsed.
    pub fn walk(mut self, mut visit: impl FnMut(&mut Self, Node<'a>)) -> Option<()> {
        let nodes = self.syntax.nodes();
        for &node in &nodes {
            while node.start_byte() >= self.scope.bytes.end {
                self.scope = self.outer.pop()?;
            }
            if self.taken.contains(&node.id()) || node.is_missing() {
                continue;
            } else if node.is_named() && node.kind() != "primitive_type" {
                visit(&mut self, node);
            } else if words_in(self.text_of(node)).eq([self.text_of(node)]) {
                self.keyword(node);
            }
        }
        (!nodes.is_empty()).then_some(())
    }

    fn keyword(&mut self, node: Node) {
        let word = self.text_of(node);
        // `do { … } while (0)` only wraps a macro.
        let rest = self.syntax.text_from(node).chars().filter(|it| !it.is_whitespace());
        let rest: String = rest.take("while(false)".len()).collect();
        let runs_once = rest.starts_with("while(0)") || rest == "while(false)";
        if word == "for" || word == "while" && !runs_once {
            self.mention(node, What::Loop);
        }
        self.mention(node, What::Keyword(word.into()));
    }

    pub fn text_of(&self, node: Node) -> &'a str {
        self.syntax.text_of(node)
    }

    pub fn words_of(&self, node: Node) -> Vec<String> {
        words_in(self.text_of(node)).map(str::to_owned).collect()
    }

    /// Its text. The node is then no mention.
    pub fn take(&mut self, node: Node) -> &'a str {
        self.taken.insert(node.id());
        self.text_of(node)
    }

    pub fn take_all(&mut self, node: Node) {
        self.taken.extend(descendants(node).iter().map(Node::id));
    }

    /// The new scope lasts to the end of `node`. It is in the same function and class until changed.
    pub fn open(&mut self, node: Node, kind: ScopeKind) {
        let inner = Scope { kind, bytes: node.byte_range(), ..self.scope.clone() };
        self.outer.push(std::mem::replace(&mut self.scope, inner));
    }

    pub fn open_class(&mut self, node: Node, name: &str, parents: Vec<String>) {
        self.notes.types.insert(name.into());
        self.notes.parents.extend(parents.into_iter().map(|parent| (name.into(), parent)));
        self.open(node, ScopeKind::Class);
        self.scope.owner = Some(name.into());
    }

    pub fn add_function(&mut self, function: Function) -> usize {
        self.notes.functions.push(function);
        self.notes.functions.len() - 1
    }

    pub fn open_function(&mut self, node: Node, function: usize) {
        self.open(node, ScopeKind::Local);
        self.scope.inside = Some(function);
        if let Some(owner) = &self.notes.functions[function].owner {
            self.scope.owner = Some(owner.clone());
        }
    }

    pub fn bind_in(&mut self, scope: Range<usize>, name: &str, meaning: Meaning) {
        self.add_binding(
            name,
            Binding { from: scope.start, scope, reach: Reach::WholeScope, meaning },
        );
    }

    pub fn add_binding(&mut self, name: &str, binding: Binding) {
        self.notes.bindings.entry((self.text, name.into())).or_default().push(binding);
    }

    /// What `name` was last made an alias of in this text.
    pub fn alias(&self, name: &str) -> Option<Vec<String>> {
        match &self.notes.bindings.get(&(self.text, name.into()))?.last()?.meaning {
            Meaning::Alias(path) => Some(path.clone()),
            _ => None,
        }
    }

    /// A variable as C and Java declare one: a field, a global, or a local from there on.
    pub fn declare(&mut self, name: Node, declared: Type) {
        let (text, rest) = (self.take(name), name.start_byte()..self.scope.bytes.end);
        match self.scope.kind {
            ScopeKind::Local => self.bind_in(rest, text, Meaning::Variable(declared)),
            ScopeKind::Class => self.add_field(text, declared),
            ScopeKind::File => self.notes.globals.entry(text.into()).or_default().push(declared),
        }
    }

    pub fn add_field(&mut self, name: &str, given: Type) {
        self.notes.fields.entry(name.into()).or_default().push(given);
    }

    /// Says that the name in `callee`, which is still to be visited, is called.
    pub fn expect_call(&mut self, callee: Node, call: Call) {
        self.calls.insert(callee.id(), call);
    }

    pub fn mention_name(&mut self, node: Node, mut name: Name) {
        name.call = name.call.or(self.calls.remove(&node.id()));
        if !name.path.is_empty() {
            self.mention(node, What::Name(name));
        }
    }

    /// A name stands on the line where it ends, since a chain of calls may take several.
    pub fn mention(&mut self, node: Node, what: What) {
        let at = match what {
            What::Name(_) => node.end_position(),
            _ => node.start_position(),
        };
        self.notes.mentions.push(Mention {
            file: self.file,
            line: (self.line_of)(at.row),
            text: self.text,
            byte: node.start_byte(),
            inside: self.scope.inside,
            owner: self.scope.owner.clone(),
            is_in_class_body: self.scope.kind == ScopeKind::Class,
            what,
        });
    }
}

/// Its named children, less the comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|it| !it.is_extra()).collect()
}

pub fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

pub fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}
