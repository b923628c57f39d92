//! Finds the student whom an exception names.

use crate::class::{gradebook::loose, sheet::label, student::Student};
use crate::model::did_you_mean;
use std::collections::HashMap;

/// Finds a student by id, or else by whatever name the download or the gradebook has for them.
pub struct Directory {
    pub ids: Vec<String>,
    /// From the surest kind of name to the least sure.
    names: [HashMap<String, Vec<usize>>; 2],
    /// The team of each person who has no submission of their own.
    members: HashMap<String, usize>,
}

impl Directory {
    pub fn of<'a>(students: impl Iterator<Item = (&'a Student, Vec<String>)>) -> Self {
        let mut directory =
            Self { ids: Vec::new(), names: Default::default(), members: HashMap::new() };
        for (index, (student, more)) in students.enumerate() {
            directory.names[0].insert(student.id.clone(), vec![index]);
            let own = [&student.id].into_iter().chain(&student.alias).chain(&student.record.name);
            for name in own.chain(&student.number).chain(&more) {
                let bearers = directory.names[1].entry(label(&loose(name))).or_default();
                bearers.extend((bearers.last() != Some(&index)).then_some(index));
            }
            directory.ids.push(student.id.clone());
        }
        directory
    }

    pub fn add_member(&mut self, team: usize, names: impl Iterator<Item = String>) {
        self.members.extend(names.map(|name| (label(&loose(&name)), team)));
    }

    pub fn find(&self, name: &str) -> Result<Option<usize>, String> {
        let [exact, near] = &self.names;
        match exact.get(name).or(near.get(&label(&loose(name)))).map(Vec::as_slice) {
            None => Ok(None),
            Some([only]) => Ok(Some(*only)),
            Some(several) => {
                let ids: Vec<_> = several.iter().map(|&at| self.ids[at].as_str()).collect();
                Err(format!("{name} could be {}; use the id", ids.join(" or ")))
            }
        }
    }

    /// The team of someone who has no submission of their own.
    pub fn team_of(&self, name: &str) -> Option<&str> {
        self.members.get(&label(&loose(name))).map(|&team| self.ids[team].as_str())
    }

    pub fn suggest(&self, name: &str) -> String {
        did_you_mean(name, self.ids.iter().map(String::as_str))
    }
}
