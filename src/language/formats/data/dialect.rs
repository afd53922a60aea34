//! Finds out what separates a table's cells, and where its rows begin.

use super::numerals::is_numeral;
use crate::language::value::cells::marks_a_gap;
use csv::{Reader, ReaderBuilder, StringRecord};

/// Where two serve alike the first is taken, since decimal commas make a comma look like one.
const SEPARATORS: [u8; 3] = *b"\t;,";
/// So many rows are looked at.
const SAMPLE: usize = 200;

pub struct Dialect {
    pub separator: u8,
    /// How many cells most rows have.
    pub width: usize,
    /// The byte at which what follows the comments and the titles begins.
    pub start: usize,
}

pub fn rows_of(text: &str, separator: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// The reader takes a quote for one only where no space comes before it.
pub fn cell(written: &str) -> &str {
    let cell = written.trim();
    let unquoted = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    unquoted.filter(|_| written.starts_with(' ')).unwrap_or(cell)
}

pub fn is_blank(row: &StringRecord) -> bool {
    row.iter().all(|written| cell(written).is_empty())
}

/// The first byte of a row, past the line ends that the reader counts as a part of it.
pub fn start_of(row: &StringRecord, text: &str) -> usize {
    let start = row.position().map_or(0, |position| position.byte() as usize);
    text.len() - text[start..].trim_start_matches(['\r', '\n']).len()
}

fn is_plain_comment(line: &str) -> bool {
    line.strip_prefix('#').is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '#', '\r', '\n']))
}

/// A row of the table may begin with `#` too, as a colour or a heading does.
pub fn is_comment(row: &StringRecord, text: &str, width: usize) -> bool {
    let Some(rest) = row[0].strip_prefix('#').filter(|_| text[start_of(row, text)..].starts_with('#')) else {
        return false;
    };
    let is_color = !rest.is_empty() && rest.trim().bytes().all(|digit| digit.is_ascii_hexdigit());
    rest.starts_with([' ', '#']) || row.len() != width || width == 1 && !is_color
}

impl Dialect {
    pub fn of(text: &str, has_header: bool) -> Self {
        // Excel may name the separator in a first line of its own.
        let named = text.strip_prefix("sep=").and_then(|rest| rest.bytes().next()).filter(u8::is_ascii);
        let is_lead = |(place, line): &(usize, &str)| {
            *place == 0 && named.is_some() || line.trim().is_empty() || is_plain_comment(line)
        };
        let lines = text.split_inclusive(['\n', '\r']).enumerate();
        let lead: usize = lines.take_while(is_lead).map(|(_, line)| line.len()).sum();
        let body = &text[lead..];
        let sample = |separator: u8| -> Vec<StringRecord> {
            let is_filled = |row: &StringRecord| !is_blank(row) && !row[0].starts_with("# ");
            rows_of(body, separator).into_records().flatten().filter(is_filled).take(SAMPLE).collect()
        };
        let agreeing = |separator: u8| {
            let (width, count) = commonest_width(&sample(separator));
            (width > 1).then_some((separator, count))
        };
        let best = || SEPARATORS.into_iter().rev().filter_map(agreeing).max_by_key(|(_, count)| *count);
        let separator = named.or_else(|| Some(best()?.0)).unwrap_or(b',');
        let rows = sample(separator);
        let (width, _) = commonest_width(&rows);
        let mut rows: Vec<StringRecord> = rows.into_iter().filter(|row| !is_comment(row, body, width)).collect();
        rows.drain(..titles(&rows, width, has_header));
        if has_header && has_wide_title(&rows, body, separator) {
            rows.remove(0);
        }
        let start = rows.first().map_or(text.len(), |first| lead + start_of(first, body));

        // NumPy writes its header as a comment.
        let comment = text[..lead].trim_end().rsplit(['\n', '\r']).next().and_then(|line| line.strip_prefix("# "));
        let names = comment.filter(|names| names.split(char::from(separator)).count() == width && width > 1);
        match names.filter(|_| has_header && rows.first().is_some_and(is_all_numbers)) {
            Some(names) => Self { separator, width, start: text[..lead].trim_end().len() - names.len() },
            None => Self { separator, width, start },
        }
    }
}

pub fn is_all_numbers(row: &StringRecord) -> bool {
    !cell(&row[0]).is_empty() && row.iter().map(cell).all(|cell| cell.is_empty() || is_numeral(cell))
}

/// The count of cells that most rows have, and how many have it. Of two alike it is the one that comes first, unless that is
/// a single cell, as a title is.
fn commonest_width(rows: &[StringRecord]) -> (usize, usize) {
    let tally = |row: &StringRecord| (row.len(), rows.iter().filter(|other| other.len() == row.len()).count());
    rows.iter().rev().map(tally).max_by_key(|(width, count)| (*count, *width > 1)).unwrap_or((1, 0))
}

/// How many of the first rows stand above the table. A spreadsheet pads such a row with empty cells.
fn titles(rows: &[StringRecord], width: usize, has_header: bool) -> usize {
    let has_one_cell = |row: &StringRecord| row.iter().skip(1).all(|written| cell(written).is_empty());
    let is_title = |row: &&StringRecord| {
        !is_all_numbers(row) && (row.len() < width || has_header && width > 1 && has_one_cell(row))
    };
    let count = rows.iter().take_while(is_title).count();
    // Otherwise the last of them may be a header that is too short.
    let is_sure = |next: &StringRecord| has_one_cell(&rows[count - 1]) || !next.iter().map(cell).any(is_numeral);
    if count > 0 && rows.get(count).is_some_and(is_sure) { count } else { 0 }
}

/// Whether the first row is a title, though it has as many cells as the others.
/// An empty row may also follow a header, so the row after that must look like one itself.
fn has_wide_title(rows: &[StringRecord], text: &str, separator: u8) -> bool {
    let [title, header, first, ..] = rows else { return false };
    let are_apart = |above: &StringRecord, below: &StringRecord| {
        let between = text[start_of(above, text)..start_of(below, text)].replace("\r\n", "\n");
        let last = between.split_terminator(['\n', '\r']).next_back().unwrap_or_default();
        last.split(char::from(separator)).all(|written| cell(written).is_empty())
    };
    let is_filled = |cell: &&str| !cell.is_empty() && !marks_a_gap(cell);
    let names_numbers = |(place, name): (usize, &str)| {
        let mut below = rows[2..].iter().filter_map(|row| row.get(place)).map(cell).filter(is_filled).peekable();
        name.contains(char::is_alphabetic) && is_filled(&name) && below.peek().is_some() && below.all(is_numeral)
    };
    are_apart(title, header)
        && !are_apart(header, first)
        && !is_all_numbers(title)
        && !header.iter().map(cell).any(is_numeral)
        && header.iter().map(cell).enumerate().any(names_numbers)
}
