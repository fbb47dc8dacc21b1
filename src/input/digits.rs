//! Reads a run of plain integers many times faster than the row reader does.
//!
//! It takes only what the row reader would take in the same way: known symbols of 32 bits, with blanks
//! or one mark between them. It stops before anything else, and leaves that to the row reader.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{Level, u8x32};

use super::cursor::Cursor;
use super::row::RowReader;
use crate::semantics::board::Cells;

/// The separators of this many bytes are found at once.
const BLOCK: usize = 64;
const MOST_IN_A_BLOCK: usize = BLOCK / 2;
/// How many numbers go into the board together.
const BATCH: usize = 512;
/// Any number of more digits is too large for a run.
const MOST_DIGITS: usize = 10;

const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// Reads up to `most` numbers. The cursor must stand at the start of a row, or just after a cell.
pub fn read_run(cursor: &mut Cursor, most: usize, rows: &RowReader, cells: &mut Cells) {
    let text = cursor.text.as_bytes();
    let mark = rows.notation.mark() as u8;
    // The first numbers are parsed without SIMD, whose set-up costs more than a short row does.
    let mut head = [0; MOST_IN_A_BLOCK];
    let head = &mut head[..most.min(MOST_IN_A_BLOCK)];
    let (count, end) = parse(text, cursor.at, mark, head);
    if store(&head[..count], end, cursor, rows, cells) && count == MOST_IN_A_BLOCK {
        fearless_simd::dispatch!(Level::new(), simd => read_with(simd, cursor, most - count, rows, cells));
    }
}

#[inline(always)]
fn read_with<S: Simd>(
    simd: S,
    cursor: &mut Cursor,
    mut most: usize,
    rows: &RowReader,
    cells: &mut Cells,
) {
    let text = cursor.text.as_bytes();
    let mark = rows.notation.mark() as u8;
    let mut batch = [0; BATCH];
    while most > 0 {
        let batch = &mut batch[..most.min(BATCH)];
        let (short, middle) = match text.get(cursor.at) {
            Some(&next) if matches!(next, b' ' | b'\t') || next == mark => {
                parse_short(simd, text, cursor.at, next, batch)
            }
            _ => (0, cursor.at),
        };
        let (others, end) = parse(text, middle, mark, &mut batch[short..]);
        let count = short + others;
        if !store(&batch[..count], end, cursor, rows, cells) || count < batch.len() {
            return;
        }
        most -= count;
    }
}

/// Adds the numbers that lie from the cursor up to `end`, and moves past them. It stops at one that no
/// tile has, and says whether it added all.
#[inline(always)]
fn store(
    numbers: &[i32],
    end: usize,
    cursor: &mut Cursor,
    rows: &RowReader,
    cells: &mut Cells,
) -> bool {
    if !numbers.is_empty() && !cells.extend(rows.alphabet, numbers) {
        let is_unknown = |&number: &i32| !rows.push(number.into(), cells);
        if let Some(known) = numbers.iter().position(is_unknown) {
            let mark = rows.notation.mark() as u8;
            cursor.at = parse(cursor.text.as_bytes(), cursor.at, mark, &mut vec![0; known]).1;
            return false;
        }
    }
    cursor.at = end;
    true
}

/// Fills `numbers` from the text at `end`, and gives their count and where the last one ends.
#[inline]
fn parse(text: &[u8], mut end: usize, mark: u8, numbers: &mut [i32]) -> (usize, usize) {
    for (count, slot) in numbers.iter_mut().enumerate() {
        let Some((number, after)) = next_number(text, end, mark) else {
            return (count, end);
        };
        *slot = number;
        end = after;
    }
    (numbers.len(), end)
}

/// The next number of the row, and where it ends.
#[inline(always)]
fn next_number(text: &[u8], mut at: usize, mark: u8) -> Option<(i32, usize)> {
    if *text.get(at)? == mark && text[..at].last()?.is_ascii_digit() {
        at += 1;
    }
    while matches!(text.get(at)?, b' ' | b'\t') {
        at += 1;
    }
    let follows_mark = at > 0 && text[at - 1] == mark;
    let is_negative = text[at] == b'-';
    at += usize::from(is_negative);
    let (mut value, mut length) = leading_digits(text, at)?;
    while length >= 8 && text.get(at + length)?.is_ascii_digit() && length < MOST_DIGITS {
        value = value * 10 + i64::from(text[at + length] - b'0');
        length += 1;
    }
    let end = at + length;
    let ends_well = match *text.get(end)? {
        b' ' | b'\t' | b'\n' | b'\r' => true,
        // Before a digit, a comma may be a thousands separator, unless it also stands before the number.
        b',' if mark == b',' => follows_mark || !text.get(end + 1)?.is_ascii_digit(),
        next => next == mark,
    };
    let number = i32::try_from(if is_negative { -value } else { value }).ok()?;
    ends_well.then_some((number, end))
}

/// The value of the one to eight digits at `start`, and how many they are.
#[inline(always)]
fn leading_digits(text: &[u8], start: usize) -> Option<(i64, usize)> {
    let word = u64::from_le_bytes(*text[start..].first_chunk()?) ^ repeated(b'0');
    let length = non_digits(word).trailing_zeros() / 8;
    let digits = word.checked_shl(64 - 8 * length)?;
    Some((eight_digits(digits).into(), length as usize))
}

/// A bit for each byte of the block at the start of `bytes` that lies in `range`.
#[inline(always)]
fn mask<S: Simd>(simd: S, bytes: &[u8], range: RangeInclusive<u8>) -> u64 {
    let mut bits = 0;
    for (half, bytes) in bytes[..BLOCK].as_chunks::<32>().0.iter().enumerate() {
        let above_start = u8x32::load_array_ref(simd, bytes) - *range.start();
        let found = above_start.simd_le(range.end() - range.start());
        bits |= u64::from(found.to_bitmask() as u32) << (32 * half);
    }
    bits
}

/// Fills `numbers` from whole blocks that hold only separators and numbers of up to eight digits.
/// It starts from the separator at `at`, and gives their count and where the last one ends.
///
/// It first gathers the eight bytes before each separator, and then converts them all in a loop that
/// the compiler can vectorize.
#[inline(always)]
fn parse_short<S: Simd>(
    simd: S,
    text: &[u8],
    mut at: usize,
    separator: u8,
    numbers: &mut [i32],
) -> (usize, usize) {
    if numbers.len() < MOST_IN_A_BLOCK {
        return (0, at);
    }
    let mut words = [0; BATCH];
    let mut count = 0;
    while count + MOST_IN_A_BLOCK <= numbers.len()
        && let Some(start) = (at + 1).checked_sub(8)
        && let Some(window) = text[start..].first_chunk::<{ 8 + BLOCK }>()
    {
        let mut separators = mask(simd, &window[8..], separator..=separator);
        let digits = mask(simd, &window[8..], b'0'..=b'9');
        let has_empty_cell = separators & (separators << 1 | 1) != 0;
        if separators | digits != u64::MAX || has_empty_cell || has_nine_in_a_row(digits) {
            break;
        }
        let found = separators.count_ones() as usize;
        at += BLOCK - separators.leading_zeros() as usize;
        // Groups of four avoid a branch for each number. Words gathered past the last are overwritten.
        for group in words[count..][..found.next_multiple_of(4)]
            .as_chunks_mut::<4>()
            .0
        {
            for word in group {
                let bytes = window[separators.trailing_zeros() as usize..].first_chunk();
                *word = bytes.map_or(0, |bytes| u64::from_le_bytes(*bytes));
                separators &= separators.wrapping_sub(1);
            }
        }
        count += found;
    }
    for (number, &word) in numbers.iter_mut().zip(&words[..count]) {
        *number = trailing_digits(word ^ repeated(b'0')) as i32;
    }
    (count, at)
}

fn has_nine_in_a_row(bits: u64) -> bool {
    let twos = bits & bits >> 1;
    let fours = twos & twos >> 2;
    let eights = fours & fours >> 4;
    eights & bits >> 8 != 0
}

/// The top bit of each byte that is not below 10. It is exact up to the first byte that is not ASCII.
#[inline(always)]
fn non_digits(word: u64) -> u64 {
    (word.wrapping_add(repeated(0x80 - 10)) | word) & repeated(0x80)
}

/// The value of the digits with which a word ends. Each digit's byte must be its value.
#[inline(always)]
fn trailing_digits(word: u64) -> u32 {
    let mut before = non_digits(word);
    before |= before >> 8;
    before |= before >> 16;
    before |= before >> 32;
    eight_digits(word & !(before | (before - (before >> 7))))
}

/// The value of a word whose bytes are digits, the highest first.
#[inline(always)]
fn eight_digits(digits: u64) -> u32 {
    let value = |four: u32| {
        let pairs = (four * 10 + (four >> 8)) & 0x00ff_00ff;
        (pairs & 0xff) * 100 + (pairs >> 16)
    };
    value(digits as u32) * 10_000 + value((digits >> 32) as u32)
}
