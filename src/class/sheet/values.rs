//! Numbers and times as people type them. What could mean two things is refused.

use super::months::month;
use crate::model::Points;
use jiff::{
    civil::{Date, DateTime, Time},
    tz::{Offset, TimeZone},
};
use regex_lite::Regex;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

const LONGEST_NUMBER: usize = 30;
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
/// As in `3 de marzo de 2025`.
const JOINING_WORDS: [&str; 6] = ["de", "à", "às", "om", "um", "kl"];

/// The last `.` or `,` is the decimal mark. The error follows the cell's text in a sentence.
pub fn number(cell: &str) -> Result<Points, &'static str> {
    let text: String = cell.nfkc().filter(|c| !c.is_whitespace() && *c != '\'').collect();
    if text.contains(['e', 'E']) {
        let value = text.replace(',', ".").parse().ok().filter(|it: &f64| it.abs() < 1e15);
        return value.and_then(Points::from_decimal).ok_or("is not a number");
    }
    let text = text.strip_prefix('+').unwrap_or(&text);
    let (sign, digits) = text.strip_prefix(['-', '−', '–']).map_or(("", text), |rest| ("-", rest));
    let (whole, decimals) = digits.rsplit_once(['.', ',']).unwrap_or((digits, ""));
    let mut groups = whole.split(['.', ',']);
    let first = groups.next().unwrap_or_default();
    let all = digits.replace(['.', ','], "");
    let is_digits = !all.is_empty() && all.bytes().all(|byte| byte.is_ascii_digit());
    if !is_digits || all.len() > LONGEST_NUMBER || !groups.all(|group| group.len() == 3) {
        return Err("is not a number");
    }
    if decimals.len() == 3 && (1..=3).contains(&first.len()) && !first.starts_with('0') {
        return Err("could have decimals or thousands; write it with two decimals");
    }
    Points::from_fraction(&format!("{sign}{all}/1{}", "0".repeat(decimals.len())))
        .ok_or("is not a number")
}

/// The time on the clocks of `zone`. A time that names only a day or a minute is its last second
/// if `is_deadline`, as "due at 23:59" is meant, and otherwise its first.
pub fn local_time(
    cell: &str,
    zone: &TimeZone,
    is_deadline: bool,
) -> Result<DateTime, &'static str> {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        let clock = r"(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*([ap]\.?m\.?)?";
        let offset = r"(z|utc|gmt)?\s*(?:([+-])(\d\d?):?(\d\d)?)?";
        Regex::new(&format!(r"^(.*?)(?:(?:t|,?\s+(?:at\s+)?){clock}\s*{offset})?$"))
            .expect("the pattern is fixed")
    });
    const NO_TIME: &str = "is not a time; write it as 2025-03-04 23:59";
    let words: Vec<_> = cell.split_whitespace().collect();
    let text = words.join(" ").to_lowercase();
    let parts = CLOCK.captures(&text).ok_or(NO_TIME)?;
    let text_of = |group| parts.get(group).map(|found| found.as_str());
    let part = |group, last: i8| match text_of(group) {
        Some(digits) => digits.parse().unwrap_or(i8::MAX),
        None => last * i8::from(is_deadline),
    };
    let date = date(text_of(1).unwrap_or_default())?.ok_or(NO_TIME)?;
    let hour = match (part(2, 23), text_of(5)) {
        (hour @ 1..=12, Some(half)) => hour % 12 + if half.starts_with('p') { 12 } else { 0 },
        (_, Some(_)) => return Err(NO_TIME),
        (hour, None) => hour,
    };
    let time = Time::new(hour, part(3, 59), part(4, 59), 0).map_err(|_| NO_TIME)?;
    let stated = date.to_datetime(time);
    if text_of(6).or(text_of(7)).is_none() {
        return Ok(stated);
    }
    let east = (i32::from(part(8, 0)) * 60 + i32::from(part(9, 0))) * 60;
    let offset = Offset::from_seconds(if text_of(7) == Some("-") { -east } else { east });
    let instant = offset.and_then(|offset| offset.to_timestamp(stated)).map_err(|_| NO_TIME)?;
    Ok(zone.to_datetime(instant))
}

fn date(text: &str) -> Result<Option<Date>, &'static str> {
    let (mut numbers, mut named_month) = (Vec::new(), None);
    for word in text.split([' ', ',', '.', '/', '-']).filter(|word| !word.is_empty()) {
        let digits = word.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']);
        if let Ok(number) = digits.parse::<i16>() {
            numbers.push(number);
        } else if let Some(number) = month(word) {
            named_month = Some(number);
        } else if !JOINING_WORDS.contains(&word) && !WEEKDAYS.iter().any(|it| word.starts_with(it))
        {
            return Ok(None);
        }
    }
    let (year, month, day) = match (numbers.as_slice(), named_month) {
        (&[day, year @ 1000..=9999] | &[year @ 1000..=9999, day], Some(month)) => {
            (year, month, day)
        }
        (&[year @ 1000..=9999, month, day], None) => (year, month, day),
        (&[day, month, year @ 1000..=9999], None)
            if text.contains('.') || day > 12 || day == month =>
        {
            (year, month, day)
        }
        (&[month, day @ 13..=31, year @ 1000..=9999], None) => (year, month, day),
        (&[_, _, _], None) => {
            return Err("could be read in two ways; write it as 2025-03-04 23:59");
        }
        _ => return Ok(None),
    };
    let small = |number| i8::try_from(number).unwrap_or(0);
    Ok(Date::new(year, small(month), small(day)).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_take_either_decimal_mark_and_refuse_doubt() {
        for (cell, value) in [
            ("87,5", "87.5"),
            ("1,000.00", "1000"),
            ("+.5", "0.5"),
            ("−3", "-3"),
            ("２", "2"),
            ("-5E-01", "-0.5"),
        ] {
            assert_eq!(number(cell).unwrap().to_string(), value);
        }
        for cell in ["1,000", "", "-", "10%", "1.2.3", "NaN", "1e999", "ten"] {
            assert!(number(cell).is_err(), "{cell}");
        }
    }

    #[test]
    fn times_are_read_in_the_usual_forms_and_refused_when_ambiguous() {
        let read = |cell| local_time(cell, &TimeZone::UTC, true).map(|time| time.to_string());
        for cell in [
            "2025-03-14",
            "2025-03-14 23:59",
            "2025-03-14T23:59:59.000Z",
            "2025-03-14 18:59:59 -0500",
            "14.03.2025 23:59",
            "3/14/2025 11:59 PM",
            "Friday, 14 March 2025, 11:59\u{202F}PM",
            "March 14th, 2025 at 23:59",
        ] {
            assert_eq!(read(cell).as_deref(), Ok("2025-03-14T23:59:59"), "{cell}");
        }
        for cell in ["3/4/2025", "2025-02-30", "45730", "2025-03-14 25:00", "2025-03-14 9:00 EST"] {
            assert!(read(cell).is_err(), "{cell}");
        }
    }
}
