//! What each LMS writes into the heading of an assignment's column.

use crate::class::sheet::label;

/// Brightspace's items that take a word or work themselves out, as its headings name them.
const NOT_NUMERIC: &[&str] = &["passfail", "selectbox", "text", "calculated", "formula"];
const NOT_POINTS: &[&str] =
    &["gradesymbol", "schemesymbol", "textgrade", "weightedgrade", "numerator", "denominator"];

/// The assignment's name, if the heading is an LMS's for one.
pub fn title(heading: &str) -> Option<&str> {
    canvas_title(heading).or(blackboard_title(heading)).or(brightspace_title(heading))
}

/// The column's points, as they are written but for marks between thousands.
pub fn points(heading: &str) -> Option<String> {
    if let Some((_, details)) = brightspace_details(heading) {
        let mut pairs = details.split(':').zip(details.split(':').skip(1));
        let (key, value) = pairs.find(|(key, _)| label(key).contains("max"))?;
        return first_number(value, label(key).ends_with("maxpoints"));
    }
    let (_, bracket) = heading.rsplit_once('[').filter(|_| blackboard_title(heading).is_some())?;
    first_number(bracket.split_once(']')?.0, label(bracket).starts_with("totalpts"))
}

/// Whether Brightspace would take no points in the column.
pub fn takes_no_points(heading: &str) -> bool {
    let (name, details) = brightspace_details(heading).unwrap_or((heading, ""));
    let kind = label(details.split(' ').next().unwrap_or_default());
    NOT_NUMERIC.contains(&&*kind) || NOT_POINTS.iter().any(|end| label(name).ends_with(end))
}

/// `HW 1` of `HW 1 (55123)`.
fn canvas_title(heading: &str) -> Option<&str> {
    let (title, id) = heading.strip_suffix(')')?.rsplit_once('(')?;
    id.parse::<u64>().ok().map(|_| title)
}

/// `HW 1` of `HW 1 [Total Pts: 100 Score] |409578`.
pub fn blackboard_title(heading: &str) -> Option<&str> {
    let (title, id) = heading.rsplit_once('|')?;
    id.trim().parse::<u64>().ok().map(|_| title.rsplit_once('[').map_or(title, |(title, _)| title))
}

/// `HW 1` of `HW 1 Points Grade <Numeric MaxPoints:10 Weight:5>`, or of `HW 1 Points Grade`.
fn brightspace_title(heading: &str) -> Option<&str> {
    let name = without_details(heading);
    let mut cuts = name.char_indices().rev().map(|(at, _)| name.split_at(at));
    cuts.find(|(_, end)| label(end) == "pointsgrade").map(|(title, _)| title)
}

/// A Brightspace heading less its `<…>`; any other as it is.
pub fn without_details(heading: &str) -> &str {
    brightspace_details(heading).map_or(heading, |(name, _)| name)
}

fn brightspace_details(heading: &str) -> Option<(&str, &str)> {
    heading.strip_suffix('>')?.rsplit_once('<')
}

/// `1,000` is a thousand in an English heading. In another language `1.000` is too, since no
/// heading pads its decimals with zeros; `1.125` is left in doubt, for the caller to refuse.
fn first_number(text: &str, is_english: bool) -> Option<String> {
    let from = &text[text.find(|letter: char| letter.is_ascii_digit())?..];
    let is_part = |it: char| it.is_ascii_digit() || it.is_whitespace() || ".,'".contains(it);
    let number = from.split(|letter| !is_part(letter)).next()?.trim_end();
    let ends_in_a_group = |mark| number.rsplit_once(mark).is_some_and(|(_, end)| end.len() == 3);
    let is_thousands = |mark: &char| {
        let is_sure = if is_english { *mark == ',' } else { number.ends_with('0') };
        is_sure && ends_in_a_group(*mark) && !number.starts_with('0')
    };
    let mark = [',', '.'].into_iter().find(is_thousands);
    Some(number.chars().filter(|letter| Some(*letter) != mark).collect())
}
