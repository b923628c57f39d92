//! A class graded in parts: who belongs to which, what a part leaves behind, and joining them.

use super::{
    basis::DERIVED_TIME,
    exhibits,
    out_folder::{SHARD, SUBMISSIONS},
    paperwork::Paperwork,
    settle::Graded,
    student::{Student, file_name},
};
use crate::model::some_of;
use crate::model::{Error, Failure, ItemPoints, Points, Result, Results, natural_order};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fmt, fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    str::FromStr,
    sync::Arc,
};
use walkdir::WalkDir;

const FORMAT: u32 = 1;
const MOST_SHARDS: u32 = 10_000;

/// The `number`th of `count`, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    #[serde(rename = "number")]
    number: u32,
    #[serde(rename = "count")]
    count: u32,
}

impl FromStr for Shard {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((number @ 1.., count @ ..=MOST_SHARDS)) if number <= count => {
                Ok(Self { number, count })
            }
            _ => Err(format!("write K/N, such as 2/8: K is 1 to N, and N at most {MOST_SHARDS}")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}

impl Shard {
    /// By the id alone, so that a late submission moves nobody away from their recorded runs.
    pub fn holds(self, student: &Student) -> bool {
        let [a, b, c, d, ..] = *blake3::hash(student.id.as_bytes()).as_bytes();
        u32::from_le_bytes([a, b, c, d]) % self.count + 1 == self.number
    }
}

/// What a shard leaves for `merge`.
#[derive(Serialize, Deserialize)]
pub struct Part {
    #[serde(rename = "format")]
    format: u32,
    #[serde(rename = "shard")]
    shard: Shard,
    /// A hash of the whole class's ids and files.
    #[serde(rename = "class")]
    class: String,
    /// The results' points once more, since they are written rounded.
    #[serde(rename = "fractions")]
    fractions: Vec<String>,
    /// The same for each item that earned a part of its points.
    #[serde(rename = "shares", default)]
    shares: Vec<String>,
    #[serde(rename = "graded")]
    pub graded: Graded,
}

impl Part {
    pub fn new(shard: Shard, class: String, mut graded: Graded) -> Self {
        let fractions = all_points(&mut graded.results).map(|points| points.fraction()).collect();
        let items = graded.results.submissions.iter().flat_map(|it| &it.cases);
        let shares = items.flat_map(|it| &it.exact_partial).map(|it| it.fraction()).collect();
        Self { format: FORMAT, shard, class, fractions, shares, graded }
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        Ok(serde_json::to_writer(out, self)?)
    }

    fn read(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let path = folder.join(SHARD);
        let bytes = fs::read(&path).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => {
                Error::in_file(folder, "holds no finished shard; run `grade --shard K/N` into it")
            }
            _ => Error::unreadable(&path, cause),
        })?;
        let damaged = || Error::in_file(&path, "is damaged; grade this shard again");
        if serde_json::from_slice::<Version>(&bytes).map_err(|_| damaged())?.format != FORMAT {
            return Err(Error::in_file(&path, "was written by another version of casemark"));
        }
        let mut part: Self = serde_json::from_slice(&bytes).map_err(|_| damaged())?;
        let Graded { results, students, .. } = &mut part.graded;
        let is_whole = students.len() == results.submissions.len()
            && results.submissions.iter().all(|it| it.cases.len() == results.cases.len())
            && all_points(results).count() == part.fractions.len()
            && part.shard.to_string().parse::<Shard>().is_ok();
        for (points, fraction) in all_points(results).zip(&part.fractions) {
            *points = Points::from_fraction(fraction).ok_or_else(damaged)?;
        }
        let items = results.submissions.iter_mut().flat_map(|it| &mut it.cases);
        for (item, share) in items.filter(|it| it.partial.is_some()).zip(&part.shares) {
            item.exact_partial = Some(Points::from_fraction(share).ok_or_else(damaged)?.into());
        }
        if !is_whole {
            return Err(damaged());
        }
        add_missing_item_points(results);
        Ok(part)
    }

    /// Why it cannot be joined with `other`.
    fn differs_from(&self, other: &Self) -> Option<String> {
        let (ours, theirs) = (&self.graded.basis, &other.graded.basis);
        let names = ours.cases.keys().chain(theirs.cases.keys());
        let case = { names }.find(|it| ours.cases.get(*it) != theirs.cases.get(*it));
        let settings = ours.changed_settings(theirs);
        if self.shard.count != other.shard.count {
            Some(format!(
                "is shard {}, but the class was divided by {}",
                self.shard, other.shard.count
            ))
        } else if let Some(name) = case {
            Some(format!("has different cases (such as {name}) from those"))
        } else if settings == [DERIVED_TIME] {
            Some("derived another time limit (state one with --time-limit) than the shard".into())
        } else if !settings.is_empty() {
            Some(format!("has different settings ({}) from those", settings.join(", ")))
        } else if self.class != other.class {
            Some("has different students, uploads or repairs from those".into())
        } else {
            None
        }
    }
}

/// The first shards of format 1 have points only for groups. Their cases get equal parts.
fn add_missing_item_points(results: &mut Results) {
    if results.cases.iter().any(|case| case.max_points != ItemPoints::default()) {
        return;
    }
    let size = |name: &str| results.cases.iter().filter(|case| case.group == name).count();
    let worths: HashMap<_, _> = (results.groups.iter())
        .map(|group| (&group.name, &group.max_score / &Points::whole(size(&group.name))))
        .collect();
    for (index, case) in results.cases.iter_mut().enumerate() {
        case.max_points = ItemPoints(worths.get(&case.group).map_or(0.0, Points::to_f64));
        for submission in &mut results.submissions {
            submission.cases[index].max_points = case.max_points;
        }
    }
    results.share_out_points();
}

fn all_points(results: &mut Results) -> impl Iterator<Item = &mut Points> {
    let submissions = results.submissions.iter_mut().flat_map(|submission| {
        submission.score.iter_mut().chain(submission.groups.iter_mut().map(|it| &mut it.score))
    });
    let groups = results.groups.iter_mut().map(|group| &mut group.max_score);
    [&mut results.max_score].into_iter().chain(groups).chain(submissions)
}

/// All the shards of one class, as if graded at once.
pub struct Joined {
    pub graded: Graded,
    /// Each part's own, in the order given.
    pub paperwork: Vec<Paperwork>,
    submissions: Vec<PathBuf>,
}

impl Joined {
    pub fn read(folders: &[PathBuf]) -> Result<Self> {
        let mut seen = BTreeMap::new();
        let mut whole: Option<(&Path, Part)> = None;
        let (mut paperwork, mut submissions, mut failures) = (vec![], vec![], HashSet::new());
        let mut lost = Vec::new();
        for folder in folders {
            let mut part = Part::read(folder)?;
            if let Some((first, cause)) =
                whole.as_ref().and_then(|(at, it)| Some((at, part.differs_from(it)?)))
            {
                let advice = "grade all shards with one command, changing only K and --out";
                return Err(Error::in_file(
                    folder,
                    format!("{cause} in {}; {advice}", first.display()),
                ));
            }
            if let Some(other) = seen.insert(part.shard.number, folder) {
                let cause =
                    format!("shard {} is repeated; {} is it too", part.shard, other.display());
                return Err(Error::in_file(folder, cause));
            }
            share_failures(&mut part.graded.results, &mut failures);
            paperwork.push(part.graded.paperwork.clone());
            for student in &part.graded.students {
                let own = folder.join(SUBMISSIONS).join(file_name(&student.id));
                // A submission that was refused has no folder.
                match own.exists() {
                    true => submissions.push(own),
                    false => lost.extend(student.sources.as_ref().map(|_| student.id.clone())),
                }
            }
            match &mut whole {
                None => whole = Some((folder, part)),
                Some((_, whole)) => absorb(&mut whole.graded, part.graded),
            }
        }
        let (_, Part { shard: Shard { count, .. }, mut graded, .. }) =
            whole.ok_or(Error::Invalid("name the folders of the shards".into()))?;
        let absent = (1..=count).filter(|number| !seen.contains_key(number));
        let absent: Vec<_> = absent.map(|number| Shard { number, count }.to_string()).collect();
        if !absent.is_empty() {
            let absent = some_of(&absent);
            return Err(Error::Invalid(format!(
                "missing shard {absent}; name every shard's folder"
            )));
        }
        if !lost.is_empty() {
            let lost = some_of(&lost);
            graded.notes.push(format!("the parts came without the {SUBMISSIONS}/ of {lost}"));
        }
        graded.students.sort_by(|a, b| natural_order(&a.id, &b.id));
        graded.results.submissions.sort_by(|a, b| natural_order(&a.id, &b.id));
        graded.exhibits.printed = exhibits::printed(&graded.results, |hash, room| {
            graded.exhibits.printed.get(hash).filter(|it| it.text.0.len() <= room).cloned()
        });
        Ok(Self { graded, paperwork, submissions })
    }

    pub fn copy_submissions(&self, into: &Path) -> Result<()> {
        fs::create_dir_all(into).map_err(|cause| Error::unwritable(into, cause))?;
        for folder in &self.submissions {
            for entry in WalkDir::new(folder).follow_root_links(false) {
                let entry = entry.map_err(|cause| Error::unreadable(folder, cause))?;
                let inside = entry.path().strip_prefix(folder.parent().unwrap_or(folder));
                let to = into.join(inside.unwrap_or(Path::new("")));
                let copied = match entry.file_type() {
                    kind if kind.is_dir() => fs::create_dir_all(&to),
                    kind if kind.is_file() => fs::copy(entry.path(), &to).map(drop),
                    _ => Ok(()),
                };
                copied.map_err(|cause| Error::unwritable(&to, cause))?;
            }
        }
        Ok(())
    }
}

fn absorb(whole: &mut Graded, part: Graded) {
    whole.students.extend(part.students);
    whole.exhibits.sources.extend(part.exhibits.sources);
    whole.exhibits.printed.extend(part.exhibits.printed);
    // A doubt of the judge may have arisen in one shard only.
    for note in part.notes {
        if !whole.notes.contains(&note) {
            whole.notes.push(note);
        }
    }
    let (ours, theirs) = (&mut whole.results, part.results);
    ours.submissions.extend(theirs.submissions);
    for (case, other) in ours.cases.iter_mut().zip(theirs.cases) {
        case.input = case.input.take().or(other.input);
    }
    // The whole was protected only as well as its weakest part.
    ours.sandbox.answers_hidden &= theirs.sandbox.answers_hidden;
    let (layers, other) = (&mut ours.sandbox.layers, theirs.sandbox.layers);
    layers.namespaces &= other.namespaces;
    layers.landlock &= other.landlock;
    layers.seccomp &= other.seccomp;
    layers.separate_user &= other.separate_user;
}

/// Students who fail alike share one failure in memory, as they do in one run.
fn share_failures(results: &mut Results, known: &mut HashSet<Arc<Failure>>) {
    let cases = results.submissions.iter_mut().flat_map(|submission| &mut submission.cases);
    for failure in cases.filter_map(|case| case.failure.as_mut()) {
        match known.get(failure) {
            Some(shared) => *failure = shared.clone(),
            None => drop(known.insert(failure.clone())),
        }
    }
}
