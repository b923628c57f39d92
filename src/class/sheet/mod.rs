//! Tables as spreadsheets save them, in which single cells can be changed and every other byte kept.
//!
//! The csv crate reads values but not where they stand in the file, hence the small reader here.

mod months;
mod saved_as;
mod values;

pub use values::{local_time, number};

use crate::model::{Error, MIB, Result, Text, decode};
use encoding_rs::Encoding;
use saved_as::SavedAs;
use serde::{Deserialize, Serialize};
use std::{
    fmt::Display,
    fs::File,
    io::Read,
    ops::Range,
    path::{Path, PathBuf},
};
use unicode_normalization::UnicodeNormalization;

const LARGEST_FILE: u64 = 64 * MIB;
const SEPARATORS: [char; 4] = ['|', '\t', ';', ','];
/// How far down the header may stand, in rows that are not empty.
const TITLE_ROWS: usize = 50;

/// A file of the staff's, held whole so that a shard can pass it on.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Document {
    #[serde(rename = "name")]
    name: String,
    #[serde(rename = "bytes")]
    pub bytes: Text,
}

/// One file may go by different paths on different machines.
impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::unreadable(path, cause))?;
        if bytes.len() as u64 > LARGEST_FILE {
            let cause = format!("is larger than the limit of {} MiB", LARGEST_FILE / MIB);
            return Err(Error::in_file(path, cause));
        }
        Ok(Self { name: path.display().to_string(), bytes: Text(bytes) })
    }

    pub fn path(&self) -> &Path {
        Path::new(&self.name)
    }

    pub fn text(&self) -> Result<String> {
        Ok(self.decoded()?.0)
    }

    fn decoded(&self) -> Result<(String, SavedAs)> {
        let (path, bytes) = (self.path(), &self.bytes.0);
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
            return Err(Error::in_file(path, "is a workbook; save it as CSV"));
        }
        let decoded = decode(bytes, None);
        if let Some(flaw) = decoded.flaw() {
            return Err(Error::in_file(path, flaw));
        }
        let has_bom = Encoding::for_bom(bytes).is_some();
        let saved_as = SavedAs { encoding: decoded.encoding, has_bom };
        // A wrong guess may garble a name on the screen, but must not change a byte of the file.
        if saved_as.encode(&decoded.text) != *bytes {
            return Err(Error::in_file(path, "is in an unknown encoding; save it as UTF-8"));
        }
        Ok((decoded.text.into_owned(), saved_as))
    }
}

pub struct Sheet {
    pub path: PathBuf,
    pub separator: char,
    pub header: Row,
    /// Those below the header, less the empty ones and repeats of the header.
    pub rows: Vec<Row>,
    text: String,
    saved_as: SavedAs,
}

#[derive(Debug)]
pub struct Row {
    pub line: usize,
    /// As a spreadsheet counts it.
    pub number: usize,
    cells: Vec<(String, Range<usize>)>,
}

impl Row {
    /// Without surrounding blanks; empty beyond the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |(text, _)| text)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|(text, _)| text.as_str())
    }

    /// The column of the first of `names` that this row holds, in any letter case.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        names.iter().map(|n| label(n)).find_map(|name| self.cells().position(|c| label(c) == name))
    }

    fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }
}

/// A heading without what people vary: letter case, and blanks, `_` or `-` between words.
pub fn label(heading: &str) -> String {
    let lower = heading.nfkc().collect::<String>().to_lowercase();
    lower.chars().filter(|letter| !letter.is_whitespace() && !matches!(letter, '_' | '-')).collect()
}

impl Sheet {
    /// `is_header` sees a row and those below it; `wanted` says what it looks for.
    pub fn read(
        document: &Document,
        is_header: &dyn Fn(&Row, &[Row]) -> bool,
        wanted: &str,
    ) -> Result<Self> {
        let (path, (text, saved_as)) = (document.path(), document.decoded()?);
        let tables = SEPARATORS.map(|separator| (separator, split(&text, separator)));
        let headed = tables.into_iter().filter_map(|(separator, (rows, open_quote))| {
            let at =
                (0..rows.len().min(TITLE_ROWS)).find(|&i| is_header(&rows[i], &rows[i + 1..]))?;
            // A heading such as `[Total Pts: 1,000]` holds a comma that the rows below do not.
            let widest = rows[at + 1..].iter().map(|row| row.cells.len()).max().unwrap_or(0);
            let headings = rows[at].filled();
            Some(((headings.min(widest), headings), separator, rows, at, open_quote))
        });
        let Some((_, separator, mut rows, at, open_quote)) = headed.max_by_key(|table| table.0)
        else {
            let first = text.lines().find(|line| !line.trim().is_empty());
            return Err(Error::in_file(
                path,
                match first {
                    Some(line) => format!("no row has {wanted}; the file starts: {line:.200}"),
                    None => "is empty".into(),
                },
            ));
        };
        if let Some(line) = open_quote {
            return Err(Error::at_line(path, line, "a quotation mark is never closed"));
        }
        let mut below = rows.split_off(at + 1);
        let header = rows.swap_remove(at);
        below.retain(|row| !row.cells().eq(header.cells()));
        let sheet = Self { path: path.into(), separator, header, rows: below, text, saved_as };
        let width = sheet.header.cells.len();
        match sheet.rows.iter().find(|row| row.cells().skip(width).any(|cell| !cell.is_empty())) {
            None => Ok(sheet),
            Some(row) => Err(sheet.error(
                row,
                format!("has more cells than the header; quote a cell that holds {separator:?}"),
            )),
        }
    }

    pub fn error(&self, row: &Row, cause: impl Display) -> Error {
        Error::at_line(&self.path, row.line, cause)
    }

    /// The file with new values in one column. They come in row order and hold no quotation mark.
    pub fn with_values(&self, column: usize, values: &[(&Row, String)]) -> Vec<u8> {
        let (mut text, mut copied) = (String::new(), 0);
        for (row, value) in values {
            let end = row.cells.last().map_or(copied, |(_, span)| span.end);
            let span = row.cells.get(column).map_or(end..end, |(_, span)| span.clone());
            text += &self.text[copied..span.start];
            text.extend((row.cells.len()..=column).map(|_| self.separator));
            let quoted = self.text[span.clone()].contains('"') || value.contains(self.separator);
            text += &if quoted { format!("\"{value}\"") } else { value.clone() };
            copied = span.end;
        }
        self.saved_as.encode(&(text + &self.text[copied..]))
    }
}

/// The rows that hold anything, and the line of a quotation mark that is never closed.
fn split(text: &str, separator: char) -> (Vec<Row>, Option<usize>) {
    let (mut rows, mut row) = (Vec::new(), Row { line: 1, number: 1, cells: Vec::new() });
    let (mut at, mut line) = (0, 1);
    loop {
        let rest = &text[at..];
        let Some((value, length)) = first_cell(rest, separator) else { return (rows, Some(line)) };
        let raw = &rest[..length];
        line += raw.matches('\n').count() + raw.matches('\r').count() - raw.matches("\r\n").count();
        let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{200B}' | '\u{FEFF}');
        row.cells.push((value.trim_matches(is_blank).nfc().collect(), at..at + length));
        let after = &rest[length..];
        at += length + if after.starts_with("\r\n") { 2 } else { 1 };
        if !after.starts_with(separator) {
            line += 1;
            let next = Row { line, number: row.number + 1, cells: Vec::new() };
            let ended = std::mem::replace(&mut row, next);
            let is_comment = ended.cell(0).starts_with("# ");
            rows.extend((ended.filled() > 0 && !is_comment).then_some(ended));
        }
        if after.is_empty() {
            return (rows, None);
        }
    }
}

/// Its value and its length in the text.
fn first_cell(text: &str, separator: char) -> Option<(String, usize)> {
    let (mut value, mut rest) = (String::new(), text);
    if let Some(quoted) = text.trim_start_matches(' ').strip_prefix('"') {
        rest = quoted;
        loop {
            let (piece, after) = rest.split_once('"')?;
            value += piece;
            rest = after;
            let Some(more) = after.strip_prefix('"') else { break };
            value.push('"');
            rest = more;
        }
    }
    let end = rest.find([separator, '\r', '\n']).unwrap_or(rest.len());
    Some((value + &rest[..end], text.len() - rest.len() + end))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]
        #[test]
        fn a_changed_file_differs_only_in_its_column(
            names in prop::collection::vec("[a-cé,;\"\n\t ]{0,8}", 1..6),
            separator in prop::sample::select(&b",;\t"[..]),
        ) {
            let table = |mark: &str| {
                let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(vec![]);
                writer.write_record(["id", "mark", "name"]).unwrap();
                names.iter().for_each(|name| writer.write_record(["7", mark, name]).unwrap());
                writer.into_inner().unwrap()
            };
            let document = Document { name: "a.csv".into(), bytes: Text(table("")) };
            let sheet = Sheet::read(&document, &|row, _| row.find(&["id"]).is_some(), "").unwrap();
            prop_assert!(sheet.rows.iter().map(|r| r.cell(2)).eq(names.iter().map(|n| n.trim())));
            let values: Vec<_> = sheet.rows.iter().map(|row| (row, "1,5".to_owned())).collect();
            prop_assert_eq!(sheet.with_values(1, &values), table("1,5"));
        }

        #[test]
        fn any_bytes_are_read_or_refused_and_written_back_unchanged(rest: Vec<u8>) {
            let bytes = [&b"id,mark\n"[..], &rest].concat();
            let document = Document { name: "a.csv".into(), bytes: Text(bytes.clone()) };
            if let Ok(sheet) = Sheet::read(&document, &|row, _| row.cell(0) == "id", "") {
                prop_assert_eq!(sheet.with_values(1, &[]), bytes);
            }
        }
    }
}
