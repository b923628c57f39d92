//! Says whether a name that is mentioned is the student's own, or a library's.

use super::notes::{Base, Binding, Dialect, Meaning, Mention, Name, Notes, Reach, Type};
use crate::files::is_among;
use std::collections::HashMap;

/// An object of unknown type may have these from a library, whatever the student's classes have.
const LIBRARY_METHODS: &str = "\
    add append appendleft at back begin capitalize charAt clear clone close compareTo contains copy \
    count decode dequeue difference discard draw empty encode end endswith enqueue equals erase \
    extend find flush format front get hasNext hashCode index indexOf insert intersection isEmpty \
    isdigit items iterator join keys length lower next offer peek poll pop pop_back pop_front \
    popleft print println push push_back push_front put read readline remove replace reset reverse \
    run set size sort split start startswith strip substring swap title toString top union update \
    upper values write";

pub enum Target {
    /// With the functions that it may call. It `is_certain` if it surely calls that one.
    Own { functions: Vec<usize>, is_certain: bool },
    /// A library's, with its aliases spelled out.
    Library(Vec<String>),
    /// A method or field of a library's object, with the object's type where that is known.
    Member(String, Option<String>),
}

impl Target {
    const VARIABLE: Self = Self::Own { functions: Vec::new(), is_certain: false };

    fn one_of(functions: Vec<usize>) -> Self {
        Self::Own { is_certain: functions.len() == 1, functions }
    }
}

pub struct Resolver<'a> {
    notes: &'a Notes,
    dialect: &'a Dialect,
    by_name: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Resolver<'a> {
    pub fn new(notes: &'a Notes, dialect: &'a Dialect) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, function) in notes.functions.iter().enumerate() {
            by_name.entry(&*function.name).or_default().push(index);
        }
        Self { notes, dialect, by_name }
    }

    pub fn functions_named(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn resolve(&self, mention: &Mention, name: &Name) -> Target {
        match &name.base {
            Base::Scope => self.in_scope(mention, name),
            Base::This => self.member(name, &name.path, &[Type::from_iter(mention.owner.clone())]),
            Base::Value(known) => self.member(name, &name.path, std::slice::from_ref(known)),
            Base::Super => {
                let parents = self.notes.parents.iter();
                let parents = parents.filter(|(child, _)| Some(child) == mention.owner.as_ref());
                match self.member(
                    name,
                    &name.path,
                    &Vec::from_iter(parents.map(|it| vec![it.1.clone()])),
                ) {
                    // It never calls the method that it stands in.
                    Target::Own { .. } => Target::VARIABLE,
                    target => target,
                }
            }
        }
    }

    fn in_scope(&self, mention: &Mention, name: &Name) -> Target {
        let Some((head, rest)) = name.path.split_first() else { return Target::VARIABLE };
        let may_be_variable =
            self.dialect.calls_variables || name.call.is_none() || !rest.is_empty();
        let bindings = self.bindings(mention, name, may_be_variable);
        let variables = bindings.iter().filter_map(|it| match &it.meaning {
            Meaning::Variable(known) => Some(known.clone()),
            _ => None,
        });
        let variables: Vec<_> = variables.collect();
        // An import counts even if the name is later given something else.
        let is_alias = |it: &&&Binding| matches!(it.meaning, Meaning::Alias(_));
        match bindings.iter().rfind(is_alias).or(bindings.last()).map(|it| &it.meaning) {
            Some(Meaning::Alias(path)) => {
                let own = rest.is_empty().then(|| self.unqualified(mention, name)).flatten();
                let own = own.filter(|_| self.dialect.shares_names && !may_be_variable);
                own.unwrap_or_else(|| self.qualified(name, [path, rest].concat()))
            }
            Some(Meaning::Function(function)) => Target::one_of(vec![*function]),
            Some(Meaning::Type) => self.qualified(name, name.path.clone()),
            Some(Meaning::Variable(_)) => self.member(name, rest, &variables),
            None if !self.sees_shared_names(mention) => Target::Library(name.path.clone()),
            None if self.is_variable_of_a_macro(mention, name) => Target::VARIABLE,
            None => {
                let field = self.notes.fields.get(head).filter(|_| self.dialect.shares_names);
                let field = field.filter(|_| mention.owner.is_some());
                let variable = field.or(self.notes.globals.get(head)).filter(|_| may_be_variable);
                let function = rest.is_empty().then(|| self.unqualified(mention, name)).flatten();
                function.unwrap_or_else(|| match variable {
                    Some(known) if !self.notes.types.contains(head) => {
                        self.member(name, rest, known)
                    }
                    _ => self.qualified(name, name.path.clone()),
                })
            }
        }
    }

    /// A macro sees the variables of the place where it is used.
    fn is_variable_of_a_macro(&self, mention: &Mention, name: &Name) -> bool {
        mention.inside.is_some_and(|it| self.notes.functions[it].is_macro)
            && name.call.is_none()
            && self.notes.bindings.keys().any(|(_, bound)| name.path == [bound.as_str()])
    }

    /// In Python, only after `from helpers import *`.
    fn sees_shared_names(&self, mention: &Mention) -> bool {
        let mut wildcards = self.notes.wildcards.iter().filter(|(file, _)| *file == mention.file);
        self.dialect.shares_names
            || wildcards
                .any(|(_, module)| module.first().is_some_and(|it| self.notes.types.contains(it)))
    }

    /// Those of the innermost scope that binds the name's first part.
    fn bindings(&self, mention: &Mention, name: &Name, may_be_variable: bool) -> Vec<&'a Binding> {
        let inside = mention.inside.map(|it| &self.notes.functions[it]);
        let holds = |it: &&Binding| {
            let is_variable = matches!(it.meaning, Meaning::Variable(_));
            let is_reached = match it.reach {
                Reach::WholeScope => true,
                Reach::ClassBody => mention.is_in_class_body && it.from <= mention.byte,
                // In `sum = sum(numbers)`, the one that is called is still the library's.
                Reach::Module => {
                    it.from <= mention.byte
                        || inside.is_some() && !(is_variable && name.call.is_some())
                }
            };
            it.scope.contains(&mention.byte) && is_reached && (may_be_variable || !is_variable)
        };
        let all = self.notes.bindings.get(&(mention.text, name.path[0].clone()));
        let mut found: Vec<_> = all.into_iter().flatten().filter(holds).collect();
        let innermost = found.iter().map(|it| it.scope.start).max();
        found.retain(|it| Some(it.scope.start) == innermost);
        found
    }

    /// The student's functions called `last` that fit the arguments of `name`.
    fn fitting(&self, name: &Name, last: &str) -> Vec<usize> {
        let call = name.call.unwrap_or_default();
        let fits = |index: &usize| {
            let function = &self.notes.functions[*index];
            let with_defaults = self
                .notes
                .prototypes
                .iter()
                .filter(|(own, arity)| own == last && arity.end() == function.arity.end());
            let mut arities = with_defaults.map(|it| &it.1).chain([&function.arity]);
            call.arguments.is_none_or(|count| arities.any(|it| it.contains(&count)))
                && (function.takes_range || !call.passes_range || !self.is_overload_of_std(last))
        };
        self.functions_named(last).iter().copied().filter(fits).collect()
    }

    /// `gcd(a, a + b)` also looks like a range, so only these names are doubted.
    fn is_overload_of_std(&self, name: &str) -> bool {
        is_among("sort stable_sort reverse merge find count fill copy binary_search unique", name)
    }

    /// A function that is named alone: a method of the same class, a free one, or an inherited one.
    fn unqualified(&self, mention: &Mention, name: &Name) -> Option<Target> {
        let mut all = self.fitting(name, &name.path[0]);
        let function = |index: &usize| &self.notes.functions[*index];
        // Inside itself, a macro's name is the function that it wraps.
        all.retain(|it| !(function(it).is_macro && mention.inside == Some(*it)));
        all.retain(|it| name.call.is_some() || function(it).owner.is_none());
        let owned_by = |owner: Option<&String>| -> Vec<usize> {
            all.iter().copied().filter(|it| function(it).owner.as_ref() == owner).collect()
        };
        let is_in_class = mention.owner.is_some() && self.dialect.shares_names;
        let choices = [
            if is_in_class { owned_by(mention.owner.as_ref()) } else { Vec::new() },
            owned_by(None),
            if is_in_class { all.clone() } else { Vec::new() },
        ];
        choices.into_iter().find(|it| !it.is_empty()).map(Target::one_of)
    }

    /// For a `path` that starts with a class, a module or a namespace.
    fn qualified(&self, name: &Name, path: Vec<String>) -> Target {
        let is_own = |part: &String| self.notes.types.contains(part);
        let Some((last, before)) = path.split_last().filter(|_| path.first().is_some_and(is_own))
        else {
            return Target::Library(path);
        };
        let function = |index: &usize| &self.notes.functions[*index];
        let mut all = self.fitting(name, last);
        if is_own(last) && all.iter().all(|it| function(it).owner.is_some()) {
            all.extend(self.fitting(name, "__init__"));
            all.retain(|it| name.call.is_some() && function(it).owner.as_ref() == Some(last));
        } else if let Some(variable) = before.last().filter(|it| !is_own(it)) {
            let known = self.notes.fields.get(variable).or(self.notes.globals.get(variable));
            return self.member(name, std::slice::from_ref(last), known.map_or(&[], Vec::as_slice));
        } else {
            all.retain(|it| function(it).owner.as_ref().is_none_or(|it| Some(it) == before.last()));
        }
        Target::one_of(all)
    }

    /// For the `steps` that follow an object of one of the `known` types.
    fn member(&self, name: &Name, steps: &[String], known: &[Type]) -> Target {
        let (last, known) = match steps {
            [] => return Target::VARIABLE,
            [only] => (only, known),
            [.., field, last] => {
                (last, self.notes.fields.get(field).map_or(&[][..], Vec::as_slice))
            }
        };
        // `->` reaches through a smart pointer or an iterator.
        let names =
            || known.iter().flat_map(|it| it.iter().take(if name.is_arrow { it.len() } else { 1 }));
        let own_type = names().find(|it| self.notes.types.contains(*it));
        // A type of one letter is a template's or a generic's.
        let other_type = names().find(|it| it.len() != 1 && !name.is_arrow);
        let owner = |index: &usize| self.notes.functions[*index].owner.as_ref();
        let mut methods = self.fitting(name, last);
        methods.retain(|it| owner(it).is_some());
        let is_field = self.notes.fields.contains_key(last);
        match (own_type, other_type) {
            (None, Some(other)) if name.call.is_some() || !is_field => {
                Target::Member(last.clone(), Some(other.clone()).filter(|it| !it.is_empty()))
            }
            _ if is_field && (name.call.is_none() || methods.is_empty() && own_type.is_some()) => {
                Target::VARIABLE
            }
            _ if methods.is_empty() => Target::Member(last.clone(), None),
            (Some(class), _) if methods.iter().any(|it| owner(it) == Some(class)) => {
                let extends =
                    |it: &String| self.notes.parents.contains(&(it.clone(), class.clone()));
                methods.retain(|it| owner(it).is_some_and(|it| it == class || extends(it)));
                Target::Own {
                    is_certain: methods.len() == 1 && name.call.is_some(),
                    functions: methods,
                }
            }
            // As in `builder.reverse().toString()`: every object has such methods.
            _ if matches!(name.base, Base::Value(_))
                && is_among("toString equals hashCode compareTo", last) =>
            {
                Target::VARIABLE
            }
            _ => {
                let is_plain = name.call.is_some() && !is_among(LIBRARY_METHODS, last);
                Target::Own { is_certain: methods.len() == 1 && is_plain, functions: methods }
            }
        }
    }
}
