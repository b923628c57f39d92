//! What a gradebook says of when somebody handed in.

use super::{person::Person, table::Gradebook};
use crate::class::layout::Layout;
use jiff::SignedDuration;
use std::ops::RangeInclusive;

/// One row of Moodle's worksheet. The times are as they are written.
#[derive(Default)]
pub struct Standing {
    /// The least and the most that "Submitted for grading - 2 days 3 hours late" can mean.
    pub late_by: Option<RangeInclusive<SignedDuration>>,
    pub extended_until: Option<String>,
    pub due: Option<String>,
}

pub fn submitted<'a>(book: &Gradebook, person: &Person<'a>) -> Option<&'a str> {
    time_in(person, book.columns.submitted?)
}

fn time_in<'a>(person: &Person<'a>, column: usize) -> Option<&'a str> {
    Some(person.row.cell(column)).filter(|cell| !matches!(*cell, "" | "-"))
}

pub fn standing(book: &Gradebook, person: &Person) -> Standing {
    let status = status(book, person);
    let parts = || status.split(" - ").map(|part| part.trim_matches([' ', '-']));
    let extension = parts().find_map(|part| part.strip_prefix("extension granted until:"));
    let due = book.sheet.header.find(&["Due date"]).filter(|_| book.is_worksheet());
    Standing {
        due: due.and_then(|column| time_in(person, column)).map(str::to_owned),
        late_by: parts().find_map(|part| part.strip_suffix(" late")).map(span),
        extended_until: extension.map(|time| time.trim().to_owned()),
    }
}

/// Why the files in the download may not have been handed in at all.
pub fn doubt_of_handing_in(book: &Gradebook, person: &Person) -> Option<&'static str> {
    let has_no_time = book.columns.submitted.is_some() && submitted(book, person).is_none();
    if status(book, person).starts_with("draft") {
        Some("is a draft that was never submitted; it was graded all the same")
    } else if book.class == Layout::Clones && has_no_time {
        Some("has no submission time, so the clone may hold only the starter code")
    } else {
        None
    }
}

fn status(book: &Gradebook, person: &Person) -> String {
    let column = book.sheet.header.find(&["Status"]).filter(|_| book.is_worksheet());
    column.map(|column| person.row.cell(column).to_lowercase()).unwrap_or_default()
}

/// Moodle states the largest unit and the next, and drops the rest. What cannot be read is a day.
fn span(text: &str) -> RangeInclusive<SignedDuration> {
    const DAY: i64 = 24 * 60 * 60;
    let units = [("year", 365 * DAY), ("day", DAY), ("hour", 3600), ("min", 60), ("sec", 1)];
    let words: Vec<_> = text.split_whitespace().collect();
    let stated = words.windows(2).filter_map(|pair| {
        let unit = units.iter().position(|(unit, _)| pair[1].starts_with(unit))?;
        Some((unit, i64::from(pair[0].parse::<u16>().ok()?) * units[unit].1))
    });
    let stated: Vec<_> = stated.take(units.len()).collect();
    let least = stated.iter().map(|(_, seconds)| *seconds).reduce(|a, b| a + b).unwrap_or(DAY);
    let smallest = stated.first().and_then(|(largest, _)| units.get(largest + 1));
    let dropped = smallest.map_or(0, |(_, length)| length - 1);
    SignedDuration::from_secs(least)..=SignedDuration::from_secs(least + dropped)
}
