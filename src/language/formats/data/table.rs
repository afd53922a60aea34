//! Tables, as spreadsheets and scripts save them.

use super::dialect::{Dialect, cell, is_all_numbers, is_blank, is_comment, rows_of, start_of};
use super::numerals::{self, Decimal, is_numeral};
use super::{check_count, plain_text};
use crate::language::diag::Quote;
use crate::language::diag::words::{counted, excerpt};
use crate::language::source::Span;
use crate::language::value::{Decode, FileError, Host, Key, Keys, Limits, Record, Value, load};
use csv::StringRecord;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

type Read<T = ()> = Result<T, Box<FileError>>;

struct Table<const HAS_HEADER: bool> {
    columns: Vec<Column>,
    rows: usize,
}

/// The text of a table. A host keeps one result for each type, so it cannot keep what depends on `missing`.
struct Unread(String);

struct Column {
    name: String,
    cells: Cells,
}

enum Cells {
    /// With NaN for one that is empty.
    Numbers(Vec<f64>),
    Texts(Texts),
}

#[derive(Default)]
struct Texts {
    all: String,
    ends: Vec<u32>,
}

impl Texts {
    fn push(&mut self, cell: &str) {
        self.all.push_str(cell);
        self.ends.push(self.all.len() as u32);
    }

    fn get(&self, row: usize) -> &str {
        &self.all[row.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[row] as usize]
    }

    /// With the cells that are among `marks` left empty.
    fn without(&self, marks: &FxHashSet<&str>) -> Self {
        let mut kept = Self::default();
        let cells = (0..self.ends.len()).map(|row| self.get(row));
        cells.for_each(|cell| kept.push(if marks.contains(cell) { "" } else { cell }));
        kept
    }

    fn numbers(&self, decimal: Decimal) -> Option<Vec<f64>> {
        let of_cell = |cell: &str| if cell.is_empty() { Some(f64::NAN) } else { numerals::parse(cell, decimal) };
        (0..self.ends.len()).map(|row| of_cell(self.get(row))).collect()
    }
}

/// A column's numbers by each decimal mark under which all its cells are numbers.
struct Readings {
    by_point: Option<Vec<f64>>,
    by_comma: Option<Vec<f64>>,
    /// The mark, if the column leaves no doubt of it.
    shows: Option<Decimal>,
}

impl Readings {
    /// A column with no comma is tried by that only if points may set thousands off.
    fn of(texts: &Texts, may_group_by_points: bool) -> Self {
        let by_point = texts.numbers(Decimal::Point);
        let by_comma =
            (may_group_by_points || texts.all.contains(',')).then(|| texts.numbers(Decimal::Comma)).flatten();
        let shows = match (&by_point, &by_comma) {
            (Some(_), None) if texts.all.contains(['.', ',']) => Some(Decimal::Point),
            (None, Some(_)) => Some(Decimal::Comma),
            _ => None,
        };
        Self { by_point, by_comma, shows }
    }
}

/// A record for each row, or without a header a list. Cells that are among `missing` count as empty.
pub fn table<const HAS_HEADER: bool>(
    host: &dyn Host,
    path: &Path,
    written: Span,
    missing: &[&str],
) -> Result<Value, FileError> {
    let table: Arc<Table<HAS_HEADER>> = match missing {
        [] => load(host, path)?,
        _ => Arc::new(Table::of(&load::<Unread>(host, path)?.0, path, missing)?),
    };
    let Table { columns, rows } = &*table;
    let keys: Rc<Keys> = Rc::new(columns.iter().map(|column| Key(Value::text(&column.name, written))).collect());
    let empty = Value::text("", written);
    let row = |row: usize| {
        let values = columns.iter().map(|column| match &column.cells {
            Cells::Numbers(numbers) if numbers[row].is_nan() => empty.clone(),
            Cells::Numbers(numbers) => Value::Number(numbers[row]),
            Cells::Texts(texts) => Value::text(texts.get(row), written),
        });
        if HAS_HEADER { Record::new(keys.clone(), values.collect()).into() } else { values.collect::<Value>() }
    };
    Ok((0..*rows).map(row).collect())
}

impl<const HAS_HEADER: bool> Decode for Table<HAS_HEADER> {
    const MOST_BYTES: u64 = Limits::DATA_BYTES;

    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Self, FileError> {
        Self::of(&plain_text(&bytes)?, path, &[])
    }
}

impl<const HAS_HEADER: bool> Table<HAS_HEADER> {
    fn of(text: &str, path: &Path, missing: &[&str]) -> Result<Self, FileError> {
        let reader = Reader { dialect: Dialect::of(text, HAS_HEADER), text, starts: Vec::new() };
        reader.read(missing).map_err(|error| error.within(path))
    }
}

impl Decode for Unread {
    const MOST_BYTES: u64 = Limits::DATA_BYTES;

    fn decode(bytes: Vec<u8>, _: &Path) -> Result<Self, FileError> {
        Ok(Self(plain_text(&bytes)?.into_owned()))
    }
}

struct Reader<'t> {
    text: &'t str,
    dialect: Dialect,
    /// Where each row after the header begins.
    starts: Vec<usize>,
}

impl Reader<'_> {
    fn read<const HAS_HEADER: bool>(mut self, missing: &[&str]) -> Read<Table<HAS_HEADER>> {
        let Dialect { separator, width, start } = self.dialect;
        let body = &self.text[start..];
        let mut rows = rows_of(body, separator);
        let mut row = StringRecord::new();
        let mut names = Vec::new();
        let mut columns: Vec<Texts> = Vec::new();
        let mut last = start;
        while rows.read_record(&mut row).unwrap_or(false) {
            if is_blank(&row) || is_comment(&row, body, width) {
                continue;
            }
            last = start + start_of(&row, body);
            if columns.is_empty() {
                self.check_first(&row, last, HAS_HEADER)?;
                columns.resize_with(row.len(), Texts::default);
                names = row.iter().map(|name| if HAS_HEADER { cell(name).to_owned() } else { String::new() }).collect();
                if HAS_HEADER {
                    continue;
                }
            }
            self.check_width(&row, last, &names, HAS_HEADER)?;
            check_count(self.starts.len() * (columns.len() + 1))?;
            for (place, column) in columns.iter_mut().enumerate() {
                column.push(row.get(place).map_or("", cell));
            }
            self.starts.push(last);
        }
        if columns.is_empty() {
            return Err(FileError::new("it has no rows", "check that the export included the table").into());
        }
        // The reader takes all that follows an open quote as one cell.
        if self.text[last..].trim_end().contains(['\n', '\r']) && self.text[last..].matches('"').count() % 2 == 1 {
            let open = last + self.text[last..].rfind('"').unwrap_or(0);
            if self.text[..open].ends_with([char::from(separator), '\n', '\r']) {
                return Err(
                    Quote::within(self.text, open..open + 1).flaw("a quote is never closed", "close it, or remove it")
                );
            }
        }
        let mut named: Vec<(String, Texts)> = names.into_iter().zip(columns).collect();
        let is_padding = |(name, texts): &(String, Texts)| name.is_empty() && texts.all.is_empty();
        while named.pop_if(|column| is_padding(column)).is_some() {}
        named.retain(|column| !(HAS_HEADER && is_padding(column)));
        let mut seen = FxHashSet::default();
        if let Some((twice, _)) = named.iter().find(|(name, _)| HAS_HEADER && !seen.insert(name)) {
            let reason = if twice.is_empty() {
                "two columns have no name".into()
            } else {
                format!("two columns are named `{}`", excerpt(twice))
            };
            return Err(self.flaw(
                start,
                reason,
                "give each column a name of its own, or read it with `header: false`",
            ));
        }
        // This comes last, so that a column with every cell missing is not taken for padding.
        if !missing.is_empty() {
            let marks = missing.iter().copied().collect();
            named.iter_mut().for_each(|(_, texts)| *texts = texts.without(&marks));
        }
        Ok(Table { columns: self.typed(named)?, rows: self.starts.len() })
    }

    fn flaw(&self, row_start: usize, reason: impl AsRef<str>, help: impl Into<String>) -> Box<FileError> {
        Quote::within(self.text, row_start..self.text.len()).flaw(reason, help)
    }

    fn check_first(&self, row: &StringRecord, start: usize, is_header: bool) -> Read {
        let words: Vec<&str> = row[0].split_whitespace().collect();
        if row.len() == 1 && words.len() > 1 && !is_numeral(&row[0]) && words.iter().all(|word| is_numeral(word)) {
            let help = "write `[map(split(line), number) for line in lines(file)]`";
            return Err(self.flaw(start, "only spaces stand between the numbers", help));
        }
        if is_header && is_all_numbers(row) {
            let help = "add a row of names above it, or write `header: false` to get each row as a list";
            return Err(self.flaw(start, "the header has only numbers", help));
        }
        Ok(())
    }

    /// A row may have or lack empty cells at its end that belong to no column.
    fn check_width(&self, row: &StringRecord, start: usize, names: &[String], has_header: bool) -> Read {
        let is_spare = |name: &String| has_header && name.is_empty();
        if row.iter().skip(names.len()).all(|extra| cell(extra).is_empty())
            && names.iter().skip(row.len()).all(is_spare)
        {
            return Ok(());
        }
        let first = if has_header { "header" } else { "first row" };
        let reason = format!("a row has {}, but the {first} has {}", counted(row.len(), "cell"), names.len());
        let help = match row.len() > names.len() {
            true => {
                "put quotes round a cell that holds the separator, with no space before them; or remove the extra one"
            }
            false => "add the cells that are missing, empty if need be; a note needs `#` before it",
        };
        Err(self.flaw(start, reason, help))
    }

    /// `1,250` may be either of two numbers. The rest of its column tells which, or else the other columns do.
    fn typed(&self, named: Vec<(String, Texts)>) -> Read<Vec<Column>> {
        let is_european = self.dialect.separator == b';';
        let has_commas = named.iter().any(|(_, texts)| texts.all.contains(','));
        let read = |(_, texts): &(String, Texts)| Readings::of(texts, is_european && has_commas);
        let readings: Vec<Readings> = named.par_iter().map(read).collect();
        let has_points = readings.iter().any(|own| own.shows == Some(Decimal::Point));
        let has_decimal_commas = readings.iter().any(|own| own.shows == Some(Decimal::Comma));

        let column = |((name, texts), Readings { by_point, by_comma, .. }): ((String, Texts), Readings)| {
            let numbers = match (by_point, by_comma) {
                (Some(by_point), Some(by_comma)) => {
                    let doubtful = by_point.iter().zip(&by_comma).position(|(a, b)| a.to_bits() != b.to_bits());
                    let has_comma = texts.all.contains(',');
                    match (doubtful, has_points, has_decimal_commas) {
                        (None, ..) | (_, true, false) => Some(by_point),
                        (_, false, _) if has_comma && (has_decimal_commas || is_european) => Some(by_comma),
                        (_, false, false) if !has_comma => Some(by_point),
                        (Some(row), ..) => return Err(self.doubt(texts.get(row), row)),
                    }
                }
                (by_point, by_comma) => by_point.or(by_comma),
            };
            Ok(Column { name, cells: numbers.map_or(Cells::Texts(texts), Cells::Numbers) })
        };
        named.into_iter().zip(readings).map(column).collect()
    }

    fn doubt(&self, cell: &str, row: usize) -> Box<FileError> {
        let start = self.starts[row] + self.text[self.starts[row]..].find(cell).unwrap_or(0);
        let reason = format!("`{}` may have a decimal mark, or have its thousands set off", excerpt(cell));
        let help = "save the table with no marks between thousands, and with decimal points";
        Quote::within(self.text, start..self.text.ceil_char_boundary(start + cell.len())).flaw(reason, help)
    }
}
