//! The names of files in memory: relative, with `/` between their parts.

pub fn parent(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn base_name(name: &str) -> &str {
    name.rsplit_once('/').map_or(name, |(_, base)| base)
}

pub fn stem(name: &str) -> &str {
    base_name(name).rsplit_once('.').map_or(base_name(name), |(stem, _)| stem)
}

/// In lower case, without its dot.
pub fn extension(name: &str) -> String {
    base_name(name).rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase()
}

/// Whether `word` is one of the words of `list`.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

pub fn relative_to<'a>(folder: &str, name: &'a str) -> Option<&'a str> {
    if folder.is_empty() { Some(name) } else { name.strip_prefix(folder)?.strip_prefix('/') }
}

/// `relative` as seen from `folder`, without `.` and `..`; `None` if it climbs out.
pub fn joined(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The deepest folder that holds all of `names`.
pub fn common_folder<'a>(names: impl IntoIterator<Item = &'a str>) -> &'a str {
    let mut names = names.into_iter();
    let mut common = names.next().map_or("", parent);
    for name in names {
        while relative_to(common, name).is_none() {
            common = parent(common);
        }
    }
    common
}
