//! Names in a message: the one that a typo stood for, or the first few of many.

/// `; did you mean …?` with the nearest of `known`, or nothing if none is near.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let typed: String = typed.to_lowercase().chars().take(200).collect();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let contained = typed.len() > 2 && name.contains(&typed);
        strsim::jaro_winkler(&typed, &name).max(if contained { 0.8 } else { 0.0 })
    };
    known
        .into_iter()
        .map(|name| (likeness(name), name))
        .filter(|(likeness, _)| *likeness >= 0.75)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map_or_else(String::new, |(_, name)| format!("; did you mean `{name}`?"))
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 10;
    let shown: Vec<_> = names.iter().take(SHOWN).map(AsRef::as_ref).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
