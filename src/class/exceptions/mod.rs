//! What the staff decided, kept in plain files: lateness, extensions, overrides and repairs.

mod late;
mod scoring;
mod tables;

pub use scoring::Facts;

use super::{
    gradebook::loose,
    layout::{Class, canvas},
    out_folder::OutFolder,
    settle::Graded,
    sheet::{Document, label},
    staging::Staged,
    student::Student,
};
use crate::archive::is_junk;
use crate::assignment::did_you_mean;
use crate::model::{Error, Result};
use late::LatePolicy;
use serde::{Deserialize, Serialize};
use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};
use tables::{Decision, Line};

const LATE: &str = "late.toml";
const EXTENSIONS: &str = "extensions.csv";
const OVERRIDES: &str = "overrides.csv";
const REPAIRED: &str = "repaired";

/// The files of one folder of exceptions, as they were read.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ExceptionFiles {
    late: Option<Document>,
    extensions: Option<Document>,
    overrides: Option<Document>,
    #[serde(skip)]
    repaired: Option<PathBuf>,
    /// Files that are none of these, and may be a misnamed one.
    pub unread: Vec<String>,
}

impl PartialEq for ExceptionFiles {
    fn eq(&self, other: &Self) -> bool {
        self.late == other.late
            && self.extensions == other.extensions
            && self.overrides == other.overrides
    }
}

impl ExceptionFiles {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut files = Self::default();
        let unreadable = |cause| Error::unreadable(folder, cause);
        for entry in fs::read_dir(folder).map_err(unreadable)? {
            let path = entry.map_err(unreadable)?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            match name.as_str() {
                LATE => files.late = Some(Document::read(&path)?),
                EXTENSIONS => files.extensions = Some(Document::read(&path)?),
                OVERRIDES => files.overrides = Some(Document::read(&path)?),
                REPAIRED => files.repaired = Some(path).filter(|path| holds_work(path)),
                _ if name.starts_with('.') || name.starts_with("readme") || is_junk(&name) => {}
                _ => files.unread.push(format!(
                    "{} was not read: exceptions go in {LATE}, {EXTENSIONS}, {OVERRIDES} and \
                     {REPAIRED}/",
                    path.display()
                )),
            }
        }
        files.unread.sort();
        Ok(files)
    }

    /// Makes a folder of blank forms, whole or not at all, by way of `draft`.
    pub fn start(folder: &Path, draft: &Path) -> Result<()> {
        let write = || {
            fs::create_dir_all(draft.join(REPAIRED))?;
            fs::write(draft.join(LATE), late::FORM)?;
            fs::write(draft.join(EXTENSIONS), tables::EXTENSION_COLUMNS.join(",") + "\n")?;
            fs::write(draft.join(OVERRIDES), tables::OVERRIDE_COLUMNS.join(",") + "\n")?;
            fs::rename(draft, folder)
        };
        write().map_err(|cause| Error::unwritable(folder, cause))
    }

    pub fn parse(&self) -> Result<Exceptions> {
        let late = LatePolicy::read(self.late.as_ref())?;
        let mut lines = Vec::new();
        if let Some(document) = &self.extensions {
            lines.extend(tables::extensions(document, &late.zone)?);
        }
        if let Some(document) = &self.overrides {
            lines.extend(tables::overrides(document)?);
        }
        Ok(Exceptions { late, lines })
    }

    /// Finds whose each repaired copy is. One that is nobody's is work that came by another way.
    pub fn repairs(&self, students: &mut Vec<Student>) -> Result<Option<Repairs>> {
        let Some(folder) = &self.repaired else { return Ok(None) };
        let class = Class::open(folder, None, &[])?;
        let (mut copies, _) = class.students(&|_| false)?;
        let directory = Directory::of(students.iter().map(|student| (student, Vec::new())));
        let mut taken = HashSet::new();
        for copy in &mut copies {
            let name = copy.alias.as_ref().unwrap_or(&copy.id);
            let owner = directory.find(name).map_err(|cause| Error::in_file(folder, cause))?;
            if !taken.insert(owner.ok_or(name.clone())) {
                return Err(Error::in_file(folder, format!("holds two copies for {name}")));
            }
            let index = owner.unwrap_or_else(|| {
                let mut student = Student::new(&copy.id, None);
                let advice = directory.suggest(name);
                student.record.attention.push(format!("is only in {REPAIRED}/{advice}"));
                students.push(student);
                students.len() - 1
            });
            students[index].repaired = true;
            copy.id = students[index].id.clone();
        }
        Ok(Some(Repairs { class, copies }))
    }

    /// A merge runs nothing, so it can only take a repair that its shards have graded.
    pub fn refuse_new_repairs(&self, graded: &Graded, out: &OutFolder) -> Result<()> {
        let mut students = graded.named_students();
        let Some(Repairs { class, mut copies }) = self.repairs(&mut students)? else {
            return Ok(());
        };
        class.stage(&mut copies, &out.scratch(REPAIRED))?;
        let is_graded = |copy: &&Student| {
            let mut results = graded.results.submissions.iter();
            results.any(|it| it.id == copy.id && it.record.digest == copy.record.digest)
        };
        copies.iter().find(|copy| !is_graded(copy)).map_or(Ok(()), |Student { id, .. }| {
            Err(Error::Invalid(format!(
                "the shards did not grade this repaired copy of {id}; grade them with --exceptions"
            )))
        })
    }

    /// Whether they hold no more than the blank forms.
    pub fn are_blank(&self) -> Result<bool> {
        let Exceptions { late, lines } = self.parse()?;
        Ok(self.repaired.is_none() && self.unread.is_empty() && lines.is_empty() && !late.is_set())
    }
}

fn holds_work(folder: &Path) -> bool {
    let is_work = |name: &str| !name.starts_with('.') && !is_junk(name);
    fs::read_dir(folder).map_or(true, |all| {
        all.flatten().any(|entry| is_work(&entry.file_name().to_string_lossy()))
    })
}

pub struct Repairs {
    class: Class,
    copies: Vec<Student>,
}

impl Repairs {
    pub fn fingerprint(&self) -> Result<blake3::Hash> {
        self.class.fingerprint(&self.copies)
    }

    /// Puts each copy in the place of what its student handed in.
    pub fn stage(
        mut self,
        students: &mut [Student],
        work: &mut [Staged],
        out: &OutFolder,
    ) -> Result<()> {
        let staged = self.class.stage(&mut self.copies, &out.scratch(REPAIRED))?;
        for (copy, staged) in self.copies.into_iter().zip(staged) {
            let mut places = students.iter_mut().zip(work.iter_mut());
            if let Some((student, work)) = places.find(|(student, _)| student.id == copy.id) {
                student.replaced = Some(student.record.digest.take().unwrap_or_default());
                (student.record.digest, student.left_out) = (copy.record.digest, copy.left_out);
                student.record.renamed.clear();
                student.record.attention.retain(|note| !note.ends_with(canvas::CHOOSE_VERSION));
                *work = staged;
            }
        }
        Ok(())
    }
}

pub struct Exceptions {
    late: LatePolicy,
    lines: Vec<Line>,
}

impl Exceptions {
    /// Each student's lines, and a note for each line that names nobody.
    pub fn share_out(&self, directory: &Directory) -> Result<(Vec<Vec<&Line>>, Vec<String>)> {
        let (mut shares, mut notes) = (vec![Vec::<&Line>::new(); directory.ids.len()], Vec::new());
        for line in &self.lines {
            let Line { place, id, decision, .. } = line;
            let at_line = |cause| Error::Invalid(format!("{place}: {cause}"));
            let Some(owner) = directory.find(id).map_err(at_line)? else {
                let cause = match directory.members.get(&label(&loose(id))) {
                    Some(&team) => format!(
                        "{id} is in team {}; name the team, or change this one grade in the LMS",
                        directory.ids[team]
                    ),
                    None => format!("nobody is called {id}{}", directory.suggest(id)),
                };
                notes.push(format!("{place}: not applied, since {cause}"));
                continue;
            };
            let is_alike = |other: &&&Line| {
                std::mem::discriminant(&other.decision) == std::mem::discriminant(decision)
            };
            let earlier = shares[owner].iter().find(is_alike);
            if let Some(other) = earlier.filter(|_| !matches!(decision, Decision::Adjust(_))) {
                return Err(at_line(format!("{id} has this already at {}; keep one", other.place)));
            }
            shares[owner].push(line);
        }
        Ok((shares, notes))
    }
}

/// Finds a student by id, or else by whatever name the download or the gradebook has for them.
pub struct Directory {
    ids: Vec<String>,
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
            for name in own.chain(&more) {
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

    fn find(&self, name: &str) -> Result<Option<usize>, String> {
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

    fn suggest(&self, name: &str) -> String {
        did_you_mean(name, self.ids.iter().map(String::as_str))
    }
}
