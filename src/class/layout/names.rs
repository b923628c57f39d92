//! What the readers of several layouts ask of a name.

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The longest start that all the names share, up to and including a `separator`.
pub fn shared_start<'a>(names: &[&'a str], separator: char) -> &'a str {
    let Some(first) = names.first() else { return "" };
    let mut starts = first.rmatch_indices(separator).map(|(at, _)| &first[..=at]);
    let is_shared =
        |start: &&str| names.iter().all(|n| n.len() > start.len() && n.starts_with(start));
    starts.find(is_shared).unwrap_or("")
}
