//! Finds what a gradebook's columns mean: who, which assignment, and out of how many points.

use super::{file::GradebookFile, headings};
use crate::class::{
    layout::Layout,
    sheet::{self, Row, Sheet, label},
};
use crate::model::{Points, Result};
use unicode_normalization::UnicodeNormalization;

/// In the order of preference.
pub const IDS: &[&str] = &[
    "ID",
    "OrgDefinedId",
    "Username",
    "Identifier",
    "SIS Login ID",
    "SIS User ID",
    "Student ID",
    "ID number",
    "User ID",
    "Login",
    "github_username",
    "roster_identifier",
    "Email address",
    "Email",
];
const BRIGHTSPACE_IDS: &[&str] = &["OrgDefinedId", "Username"];
const END_OF_LINE: &str = "End-of-Line Indicator";
const SUBMITTED: &[&str] = &["Last modified (submission)", "submission_timestamp"];

pub struct Columns {
    /// The LMS that exported it; `Plain` for any other table.
    pub source: Layout,
    /// Those that may hold the ids of the class.
    pub ids: Vec<usize>,
    /// Whether `--id-column` named that column.
    pub is_stated: bool,
    /// Moodle's, where a word stands before the id.
    pub participant: Option<usize>,
    pub names: Vec<usize>,
    pub target: usize,
    pub submitted: Option<usize>,
    /// The points of the whole column.
    pub points: Option<Points>,
    /// Moodle states the points in each row.
    pub row_points: Option<usize>,
    pub decimal_comma: bool,
}

pub fn read(file: &GradebookFile, class: Layout) -> Result<(Sheet, Columns)> {
    let stated = file.id_column.as_deref();
    let is_header = |row: &Row, below: &[Row]| match stated {
        Some(name) => row.find(&[name]).is_some(),
        None => row.find(IDS).is_some() || source(row, below, class) != Layout::Plain,
    };
    let wanted = match stated {
        Some(name) => format!("the heading {name:?} that --id-column names"),
        None => "a heading for the students' ids (name it with --id-column)".into(),
    };
    let sheet = Sheet::read(&file.document, &is_header, &wanted)?;
    let header = &sheet.header;
    let source = source(header, &sheet.rows, class);
    let first = header.cells().position(|cell| !cell.is_empty()).unwrap_or(0);
    let own_id = match source {
        Layout::Canvas => header.find(&["ID"]),
        Layout::Moodle => participant_column(header, &sheet.rows),
        Layout::Blackboard => header.find(&["Username"]).or(Some(first + 2)),
        Layout::Brightspace | Layout::Plain | Layout::Clones => None,
    };
    let ids: Vec<_> = match stated {
        Some(name) => header.find(&[name]).into_iter().collect(),
        None if source == class && own_id.is_some() => own_id.into_iter().collect(),
        None => own_id.into_iter().chain(IDS.iter().filter_map(|id| header.find(&[id]))).collect(),
    };
    let names = match (header.find(&["Full name", "Student", "Name"]), source) {
        (Some(name), _) => vec![name],
        // Under blind marking there are none; in another language they are known by their place.
        (None, Layout::Moodle) if header.find(&["Identifier"]).is_some() => Vec::new(),
        (None, Layout::Moodle) => own_id.map(|id| id + 1).into_iter().collect(),
        (None, _) => ["First Name", "Last Name"].iter().filter_map(|n| header.find(&[n])).collect(),
    };
    let target = target(&sheet, source, file.column.as_deref())?;
    let heading = header.cell(target);
    refuse_if_not_for_points(&sheet, source, target)?;
    let in_heading = headings::points(heading);
    let points_row = sheet.rows.iter().find(|row| is_points_row(row));
    let points = match points_row {
        Some(row) => Some((row, row.cell(target))).filter(|(_, cell)| !cell.is_empty()),
        None => in_heading.as_deref().map(|cell| (header, cell)),
    };
    let is_read_only = points.is_some_and(|(_, cell)| cell.contains("read only"));
    if ids.contains(&target) || names.contains(&target) || is_read_only {
        return Err(sheet.error(header, format!("{heading:?} is no column for scores")));
    }
    let row_points = header.find(&["Maximum grade"]).or_else(|| {
        // In another language it is known by its place, which is also GitHub Classroom's.
        let is_classroom = header.find(&["points_available"]) == Some(target + 1);
        let is_points = |row: &Row| sheet::number(row.cell(target + 1)).is_ok();
        ((source == Layout::Moodle || is_classroom) && sheet.rows.iter().all(is_points))
            .then_some(target + 1)
    });
    let decimal_comma = decimal_comma(&sheet, points.map(|(_, cell)| cell), row_points, target);
    let points = points.map(|(row, cell)| points_in(&sheet, row, cell)).transpose()?;
    let submitted = header.find(SUBMITTED);
    let participant = own_id.filter(|_| source == Layout::Moodle);
    let columns = Columns {
        source,
        ids,
        is_stated: stated.is_some(),
        participant,
        names,
        target,
        submitted,
        points,
        row_points,
        decimal_comma,
    };
    Ok((sheet, columns))
}

/// The LMS would skip a number there without a word.
fn refuse_if_not_for_points(sheet: &Sheet, source: Layout, target: usize) -> Result<()> {
    let header = &sheet.header;
    let heading = header.cell(target);
    // A scale stands where the maximum would, with a line for each of its grades.
    let lists_grades = |row: &Row| row.cell(target + 1).contains(['\n', '\r']);
    let is_scale =
        header.find(&["Scale"]).is_some() || sheet.rows.first().is_some_and(lists_grades);
    let cause = match source {
        Layout::Moodle if is_scale && header.find(&["Maximum grade"]).is_none() => {
            "is graded on a scale, and Moodle would skip a number; set the assignment's grade type \
             to Point and export again, or grade without --gradebook"
        }
        Layout::Brightspace if label(heading) == label(END_OF_LINE) => "is no column for scores",
        Layout::Brightspace if headings::takes_no_points(heading) => {
            "takes no points; export a numeric grade item as \"Points grade\""
        }
        _ => return Ok(()),
    };
    Err(sheet.error(header, format!("{heading:?} {cause}")))
}

pub fn is_brightspaces(header: &Row, column: usize) -> bool {
    BRIGHTSPACE_IDS.iter().any(|id| header.find(&[id]) == Some(column))
}

pub fn points_in(sheet: &Sheet, row: &Row, cell: &str) -> Result<Points> {
    sheet::number(cell)
        .and_then(|points| if points < Points::zero() { Err("is negative") } else { Ok(points) })
        .map_err(|cause| sheet.error(row, format!("the column's points: {cell:?} {cause}")))
}

pub fn is_points_row(row: &Row) -> bool {
    row.cells().any(|cell| label(cell).trim_end_matches(':') == "pointspossible")
}

/// `4711` of `Participant 4711`, whose word is translated and may lack the blank.
pub fn participant(cell: &str) -> Option<&str> {
    let word = cell.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (!word.is_empty() && word.len() < cell.len()).then(|| &cell[word.len()..])
}

fn participant_column(header: &Row, below: &[Row]) -> Option<usize> {
    let named = header.find(&["Identifier"]);
    let column = named.or(header.cells().position(|cell| !cell.is_empty()))?;
    let is_table = header.cells().filter(|cell| !cell.is_empty()).count() > 2;
    let starts_here = participant(header.cell(column)).is_none();
    participant(below.first()?.cell(column)).filter(|_| is_table && starts_here).map(|_| column)
}

fn source(header: &Row, below: &[Row], class: Layout) -> Layout {
    let has = |names: &[&str]| header.find(names).is_some();
    let is_worksheet = has(&["Identifier"]) && has(&["Maximum grade", "Last modified (grade)"]);
    if has(&["ID"]) && has(&["Student", "LastName"]) && has(&["Section", "SIS Login ID"]) {
        Layout::Canvas
    } else if header.cells().any(|cell| headings::blackboard_title(cell).is_some()) {
        Layout::Blackboard
    } else if has(BRIGHTSPACE_IDS) && has(&["OrgDefinedId", END_OF_LINE]) {
        Layout::Brightspace
    } else if (is_worksheet || (class == Layout::Moodle && !has(&["Username"])))
        && participant_column(header, below).is_some()
    {
        Layout::Moodle
    } else {
        Layout::Plain
    }
}

/// A column is never added: an LMS would take a mistyped name for a new assignment.
fn target(sheet: &Sheet, source: Layout, named: Option<&str>) -> Result<usize> {
    let header = &sheet.header;
    let all = |is_it: &dyn Fn(&str) -> bool| -> Vec<usize> {
        let headings = header.cells().enumerate();
        headings.filter(|(_, cell)| !cell.is_empty() && is_it(cell)).map(|(at, _)| at).collect()
    };
    let title = |heading: &str| {
        let heading: String = heading.nfkc().collect();
        headings::title(&heading).map(label)
    };
    let searches = match (named, source) {
        (Some(name), _) => vec![
            all(&|heading| heading == name.trim()),
            all(&|heading| label(heading) == label(name) || title(heading) == Some(label(name))),
            all(&|heading| label(headings::without_details(heading)) == label(name)),
        ],
        (None, Layout::Moodle) => vec![all(&|heading| label(heading) == "grade")],
        (None, _) => vec![all(&|heading| title(heading).is_some())],
    };
    let found = searches.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
    let (problem, choices) = match (found.as_slice(), named) {
        ([only], _) => return Ok(*only),
        ([], Some(name)) => (format!("no column is called {name:?}"), all(&|_| true)),
        ([], None) => ("the column to fill is not known".into(), all(&|_| true)),
        (_, Some(name)) => (format!("{} columns are called {name:?}", found.len()), found),
        (_, None) => (format!("there are {} assignments", found.len()), found),
    };
    let choices: Vec<_> = choices.iter().map(|&at| format!("{:?}", header.cell(at))).collect();
    Err(sheet.error(header, format!("{problem}; give --column one of {}", choices.join(", "))))
}

/// By the numbers nearest to the target; with none, by the habit of those who separate with `;`.
fn decimal_comma(
    sheet: &Sheet,
    points: Option<&str>,
    row_points: Option<usize>,
    at: usize,
) -> bool {
    let column = |column: usize| sheet.rows.iter().map(move |row| row.cell(column));
    let near = points.into_iter().chain(row_points.into_iter().flat_map(column)).chain(column(at));
    let numbers = near.chain(sheet.rows.iter().flat_map(Row::cells));
    let mut marks = numbers.filter(|cell| sheet::number(cell).is_ok());
    let mark = marks.find_map(|cell| cell.chars().rfind(|letter| matches!(letter, '.' | ',')));
    mark.map_or(sheet.separator == ';', |mark| mark == ',')
}
