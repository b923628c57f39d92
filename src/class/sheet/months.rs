//! The names of the months, whole or shortened.

/// In English, French, Spanish, Portuguese, Italian, Dutch, German and the Scandinavian languages.
const NAMES: [&str; 12] = [
    "january janvier enero janeiro gennaio januari",
    "february février fevrier febrero fevereiro febbraio februari",
    "march mars marzo março maart mrt märz mrz marts",
    "april avril abril aprile",
    "may mai mayo maio maggio mei maj",
    "june juin junio junho giugno",
    "july juillet julio julho luglio",
    "august août aout agosto augustus augusti",
    "september septembre septiembre setembro settembre",
    "october octobre octubre outubro ottobre oktober",
    "november novembre noviembre novembro",
    "december décembre diciembre dezembro dicembre dezember desember",
];
const SHORTEST: usize = 3;

/// From 1, for a word in lower case. The French `jui` fits two months, and so names none.
pub fn month(word: &str) -> Option<i16> {
    let fits = |names: &str| names.split(' ').any(|name| name.starts_with(word));
    let mut found = NAMES.iter().zip(1..).filter(|(names, _)| fits(names));
    let (_, number) = found.next()?;
    (word.chars().count() >= SHORTEST && found.next().is_none()).then_some(number)
}
