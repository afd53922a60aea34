//! The numbers after a PLY file's header, as text or as bytes.

use super::header::{Element, Property, Scalar};
use crate::language::diag::words::{excerpt, grouped, number};
use crate::language::formats::models::words::{EXPORT_AGAIN, FETCH_AGAIN, Read, Words, flaw};
use crate::language::value::FileError;

/// Which row of which element.
#[derive(Clone, Copy)]
pub struct Row<'a>(pub &'a Element<'a>, pub usize);

impl std::fmt::Display for Row<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} {} of {}", excerpt(self.0.name), grouped(self.1 as u64 + 1), grouped(self.0.count as u64))
    }
}

pub trait Rows: Clone {
    /// The fewest bytes that a number takes.
    fn least_size(scalar: Scalar) -> usize;

    /// The bytes that are still to come.
    fn left(&self) -> usize;

    fn begin_row(&mut self, _: Row) -> Read {
        Ok(())
    }

    fn number(&mut self, scalar: Scalar, row: Row) -> Read<f64>;

    fn end_row(&mut self, _: Row) -> Read {
        Ok(())
    }

    /// Refuses more data than the header counts.
    fn end(self) -> Read;

    /// A mistake at the last number.
    fn flaw(&self, reason: String, help: &str) -> Box<FileError>;

    /// How many numbers a property has in this row.
    #[inline]
    fn length(&mut self, property: &Property, row: Row) -> Read<usize> {
        let Some(scalar) = property.length else { return Ok(1) };
        let length = self.number(scalar, row)?;
        if length as u32 as f64 == length {
            return Ok(length as usize);
        }
        Err(self.flaw(format!("{row} has a list of length {}", number(length)), COUNTS))
    }

    #[inline]
    fn skip(&mut self, property: &Property, row: Row) -> Read {
        (0..self.length(property, row)?).try_for_each(|_| self.number(property.scalar, row).map(drop))
    }
}

pub const COUNTS: &str = "check the counts and the properties in the header, or export the model again";

impl Rows for Words<'_> {
    fn least_size(_: Scalar) -> usize {
        1
    }

    fn left(&self) -> usize {
        Words::left(self)
    }

    #[inline]
    fn begin_row(&mut self, row: Row) -> Read {
        while self.clone().word().is_none() {
            if self.left() == 0 {
                return Err(self.lacks(format!("{row} is missing")));
            }
            self.skip_line();
        }
        Ok(())
    }

    #[inline]
    fn number(&mut self, _: Scalar, row: Row) -> Read<f64> {
        Words::number(self)?.ok_or_else(|| {
            let help = if self.left() == 0 { FETCH_AGAIN } else { COUNTS };
            Words::flaw(self, format!("{row} has too few numbers"), help)
        })
    }

    #[inline]
    fn end_row(&mut self, row: Row) -> Read {
        if self.word().is_some() {
            return Err(Words::flaw(self, format!("{row} has too many numbers"), COUNTS));
        }
        self.skip_line();
        Ok(())
    }

    fn end(mut self) -> Read {
        self.any_word().map_or(Ok(()), |_| Err(Words::flaw(&self, "there is more than the header counts", COUNTS)))
    }

    fn flaw(&self, reason: String, help: &str) -> Box<FileError> {
        Words::flaw(self, reason, help)
    }
}

#[derive(Clone)]
pub struct Bytes<'a, const BIG_ENDIAN: bool>(pub &'a [u8]);

impl<const BIG_ENDIAN: bool> Bytes<'_, BIG_ENDIAN> {
    /// In little-endian order.
    #[inline(always)]
    fn take<const N: usize>(&mut self, row: Row) -> Read<[u8; N]> {
        let Some((&(mut bytes), rest)) = self.0.split_first_chunk::<N>() else { return Err(cut_short(row)) };
        self.0 = rest;
        if BIG_ENDIAN {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

#[cold]
fn cut_short(row: Row) -> Box<FileError> {
    flaw(format!("it ends within {row}"), FETCH_AGAIN)
}

impl<const BIG_ENDIAN: bool> Rows for Bytes<'_, BIG_ENDIAN> {
    fn least_size(scalar: Scalar) -> usize {
        scalar.size()
    }

    fn left(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn number(&mut self, scalar: Scalar, row: Row) -> Read<f64> {
        Ok(match scalar {
            Scalar::I8 => i8::from_le_bytes(self.take(row)?).into(),
            Scalar::U8 => u8::from_le_bytes(self.take(row)?).into(),
            Scalar::I16 => i16::from_le_bytes(self.take(row)?).into(),
            Scalar::U16 => u16::from_le_bytes(self.take(row)?).into(),
            Scalar::I32 => i32::from_le_bytes(self.take(row)?).into(),
            Scalar::U32 => u32::from_le_bytes(self.take(row)?).into(),
            Scalar::I64 => i64::from_le_bytes(self.take(row)?) as f64,
            Scalar::U64 => u64::from_le_bytes(self.take(row)?) as f64,
            Scalar::F32 => f32::from_le_bytes(self.take(row)?).into(),
            Scalar::F64 => f64::from_le_bytes(self.take(row)?),
        })
    }

    fn end(self) -> Read {
        if self.0.iter().all(|byte| *byte == 0 || byte.is_ascii_whitespace()) {
            return Ok(());
        }
        Err(flaw(format!("it holds {} bytes more than its header counts", grouped(self.0.len() as u64)), EXPORT_AGAIN))
    }

    fn flaw(&self, reason: String, help: &str) -> Box<FileError> {
        flaw(reason, help)
    }
}
