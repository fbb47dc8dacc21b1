//! Reads a run of plain numbers several times faster than the row reader does.
//!
//! It takes only what the row reader would take in the same way: integers of 32 bits, each after one
//! and the same separator. It stops before anything else, and leaves that to the row reader.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{Level, u8x32};

use super::cursor::Cursor;
use crate::board::Cells;
use crate::model::alphabet::Alphabet;

/// The separators of this many bytes are found at once.
const BLOCK: usize = 64;
/// A number that begins just after a block has a sign, and its digits are loaded as two words.
const WINDOW: usize = BLOCK + 1 + 2 * 8 + 1;
/// How many numbers go into the board together.
const BATCH: usize = 512;
/// On a shorter row, setting up costs more than it saves.
pub const NUMBERS_WORTH_A_RUN: usize = 6;

const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// Reads up to `most` numbers. The cursor must stand just after a number of the row.
pub fn read_run(cursor: &mut Cursor, most: usize, alphabet: &Alphabet, cells: &mut Cells) {
    fearless_simd::dispatch!(Level::new(), simd => read_with(simd, cursor, most, alphabet, cells));
}

#[inline(always)]
fn read_with<S: Simd>(
    simd: S,
    cursor: &mut Cursor,
    mut most: usize,
    alphabet: &Alphabet,
    cells: &mut Cells,
) {
    let mut batch = [0; BATCH];
    let text = cursor.text.as_bytes();
    let Some(&separator @ (b' ' | b'\t' | b',' | b';')) = text.get(cursor.at) else {
        return;
    };
    while most > 0 && text.get(cursor.at) == Some(&separator) {
        let batch = &mut batch[..most.min(BATCH)];
        let (short, middle) = parse_short(simd, text, cursor.at, separator, batch);
        let (others, length) = parse(simd, &text[middle..], separator, &mut batch[short..]);
        let count = short + others;
        if count == 0 || !cells.extend(alphabet, &batch[..count]) {
            return;
        }
        cursor.at = middle + length;
        most -= count;
    }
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
    const MOST_IN_A_BLOCK: usize = BLOCK / 2;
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
        // Whole groups spare a branch for each number. What is gathered past the last is overwritten.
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
    let digits = word & !(before | (before - (before >> 7)));
    let value = |four: u32| {
        let pairs = (four * 10 + (four >> 8)) & 0x00ff_00ff;
        (pairs & 0xff) * 100 + (pairs >> 16)
    };
    value(digits as u32) * 10_000 + value((digits >> 32) as u32)
}

/// Like `parse_short`, for any numbers, in a text that begins with the separator. Gives their count and their length in bytes.
#[inline(always)]
fn parse<S: Simd>(simd: S, text: &[u8], separator: u8, numbers: &mut [i32]) -> (usize, usize) {
    let mut count = 0;
    let mut end = 0;
    let mut block = 0;
    while let Some(window) = text[block..].first_chunk::<WINDOW>() {
        let mut separators = mask(simd, window, separator..=separator);
        // Each number is found from the mask, not from the end of the one before, so that the
        // processor can work on several at once.
        while separators != 0 {
            let start = separators.trailing_zeros() as usize % BLOCK + 1;
            separators &= separators - 1;
            let (Some((number, after)), Some(slot)) =
                (number_at(window, start), numbers.get_mut(count))
            else {
                return (count, end);
            };
            *slot = number;
            if window[after] != separator {
                return match window[after] {
                    b'\n' | b'\r' => (count + 1, block + after),
                    _ => (count, end),
                };
            }
            count += 1;
            end = block + after;
        }
        block += BLOCK;
    }
    (count, end)
}

/// The number that begins at `start`, and where it ends.
#[inline(always)]
fn number_at(window: &[u8; WINDOW], start: usize) -> Option<(i32, usize)> {
    let (value, length) = leading_digits(window, start)?;
    if (1..8).contains(&length) {
        return Some((value as i32, start + length));
    }
    signed_or_long_number_at(window, start)
}

#[inline]
fn signed_or_long_number_at(window: &[u8; WINDOW], start: usize) -> Option<(i32, usize)> {
    const POWERS_OF_TEN: [i64; 3] = [1, 10, 100];
    let is_negative = window[start] == b'-';
    let start = start + usize::from(is_negative);
    let (high, mut length) = leading_digits(window, start).filter(|&(_, length)| length > 0)?;
    let mut value = i64::from(high);
    if length == 8 {
        let (low, more) = leading_digits(window, start + 8)?;
        value = value * POWERS_OF_TEN.get(more)? + if more > 0 { i64::from(low) } else { 0 };
        length += more;
    }
    let value = i32::try_from(if is_negative { -value } else { value }).ok()?;
    Some((value, start + length))
}

/// The value of up to eight digits at `start`, and how many they are. Without any, the value means nothing.
#[inline(always)]
fn leading_digits(window: &[u8; WINDOW], start: usize) -> Option<(u32, usize)> {
    let word = u64::from_le_bytes(*window.get(start..)?.first_chunk()?) ^ repeated(b'0');
    let length = non_digits(word).trailing_zeros() / 8;
    // With the digits at the top of the word, three multiplications sum pairs, fours and all eight.
    let digits = word.wrapping_shl(64 - 8 * length);
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    let all = fours.wrapping_mul(10_000 << 32 | 1) >> 32;
    Some((all as u32, length as usize))
}
