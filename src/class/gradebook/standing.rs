//! What a gradebook says of when somebody handed in.

use super::{person::Person, table::Gradebook};
use crate::class::layout::Layout;
use jiff::SignedDuration;

/// From Moodle's "Submitted for grading - 2 days 3 hours late".
#[derive(Default)]
pub struct Standing {
    pub late_by: Option<SignedDuration>,
    /// As it is written.
    pub extended_until: Option<String>,
}

pub fn submitted<'a>(book: &Gradebook, person: &Person<'a>) -> Option<&'a str> {
    Some(person.row.cell(book.columns.submitted?)).filter(|cell| !matches!(*cell, "" | "-"))
}

pub fn standing(book: &Gradebook, person: &Person) -> Standing {
    let status = status(book, person);
    let parts = || status.split(" - ").map(str::trim);
    let extension = parts().find_map(|part| part.strip_prefix("extension granted until:"));
    Standing {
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

/// One that cannot be read counts as a day.
fn span(text: &str) -> SignedDuration {
    const DAY: i64 = 24 * 60 * 60;
    let units = [("year", 365 * DAY), ("day", DAY), ("hour", 3600), ("min", 60), ("sec", 1)];
    let words: Vec<_> = text.split_whitespace().collect();
    let seconds = words.windows(2).filter_map(|pair| {
        let (_, length) = units.iter().find(|(unit, _)| pair[1].starts_with(unit))?;
        Some(i64::from(pair[0].parse::<u16>().ok()?) * length)
    });
    SignedDuration::from_secs(seconds.take(units.len()).reduce(|a, b| a + b).unwrap_or(DAY))
}
