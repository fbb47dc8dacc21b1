//! Numbers as they are written: integers, and decimals with a fraction or an exponent.

use std::ops::Range;

use super::cursor::Cursor;
use crate::base::error::{Fault, quoted};

/// Any number of this many digits fits in 64 bits.
const SAFE_DIGITS: usize = 18;

pub fn leading_digits(bytes: &[u8]) -> &[u8] {
    let length = bytes
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    &bytes[..length]
}

fn sign_length(bytes: &[u8]) -> usize {
    usize::from(matches!(bytes.first(), Some(b'-' | b'+')))
}

pub fn too_large(range: Range<usize>) -> Fault {
    Fault::in_input(range, "this number does not fit in 64 bits")
        .label("too large")
        .help("if it is several numbers, or a row of digits, separate them with spaces")
}

/// A number such as `3`, `-1.5`, `1.` or `2e-1`, held exactly.
pub struct Decimal<'a> {
    is_negative: bool,
    whole: &'a [u8],
    pub fraction: &'a [u8],
    exponent: i64,
    /// In bytes, as written.
    pub length: usize,
}

impl<'a> Decimal<'a> {
    /// The number that the text begins with. A point is a decimal mark, and with `takes_comma` so is a comma.
    #[inline]
    pub fn parse(text: &'a str, takes_comma: bool) -> Option<Self> {
        let bytes = text.as_bytes();
        let mut length = sign_length(bytes);
        let whole = leading_digits(&bytes[length..]);
        length += whole.len();
        let has_mark = match bytes[length..] {
            [b'.', b'.', ..] => false,
            [b'.', ..] => true,
            [b',', b'0'..=b'9', ..] => takes_comma,
            _ => false,
        };
        let mut fraction: &[u8] = &[];
        if has_mark {
            fraction = leading_digits(&bytes[length + 1..]);
            length += 1 + fraction.len();
        }
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let mut exponent = 0_i64;
        if let [b'e' | b'E', rest @ ..] = &bytes[length..]
            && let digits @ [_, ..] = leading_digits(&rest[sign_length(rest)..])
        {
            for digit in digits {
                exponent = exponent
                    .saturating_mul(10)
                    .saturating_add((digit - b'0').into());
            }
            if rest[0] == b'-' {
                exponent = -exponent;
            }
            length += 1 + sign_length(rest) + digits.len();
        }
        Some(Self {
            is_negative: bytes[0] == b'-',
            whole,
            fraction,
            exponent,
            length,
        })
    }

    fn digits(&self) -> impl Iterator<Item = i64> {
        let all = self.whole.iter().chain(self.fraction);
        all.map(|digit| i64::from(digit - b'0'))
    }

    /// How many digits stand before the point, once the number is multiplied by 10 to the `places`.
    fn point(&self, places: u8) -> i64 {
        self.exponent
            .saturating_add(self.whole.len() as i64 + i64::from(places))
    }

    #[inline]
    pub fn is_whole(&self) -> bool {
        let point = self.point(0).max(0) as usize;
        self.digits().skip(point).all(|digit| digit == 0)
    }

    /// The number times 10 to the `places`, rounded half away from zero, unless that is too large.
    #[inline]
    pub fn scaled(&self, places: u8) -> Option<i64> {
        let Ok(point) = usize::try_from(self.point(places)) else {
            return Some(0);
        };
        let mut digits = self.digits();
        let mut value = 0_i64;
        for _ in 0..point {
            let digit = match digits.next() {
                Some(digit) => digit,
                None if value == 0 => break,
                None => 0,
            };
            value = value.checked_mul(10)?.checked_add(digit)?;
        }
        let rounds_up = digits.next().is_some_and(|digit| digit >= 5);
        let value = value.checked_add(rounds_up.into())?;
        Some(if self.is_negative { -value } else { value })
    }
}

impl Cursor<'_> {
    /// Reads an integer that has no sign, follows at most one space or line break, and is followed by
    /// one. Most are like that, and for them it does what `skip_separator` and `integer` would.
    #[inline]
    pub fn plain_integer(&mut self) -> Option<(i64, Range<usize>)> {
        let bytes = self.text.as_bytes();
        let start = self.at + usize::from(matches!(bytes.get(self.at)?, b' ' | b'\n'));
        let mut end = start;
        let mut number = 0;
        while let digit @ b'0'..=b'9' = *bytes.get(end)? {
            if end - start == SAFE_DIGITS {
                return None;
            }
            number = number * 10 + i64::from(digit - b'0');
            end += 1;
        }
        if end == start || !matches!(bytes[end], b' ' | b'\n' | b'\r') {
            return None;
        }
        self.at = end;
        Some((number, start..end))
    }

    /// Reads an integer that begins right here.
    pub fn integer(&mut self) -> Result<Option<i64>, Fault> {
        let bytes = self.rest().as_bytes();
        let sign = sign_length(bytes);
        let digits = leading_digits(&bytes[sign..]).len();
        if digits == 0 {
            return Ok(None);
        }
        let range = self.at..self.at + sign + digits;
        let number = match self.text[range.clone()].parse() {
            Ok(i64::MIN) | Err(_) => return Err(too_large(range)),
            Ok(number) => number,
        };
        self.refuse_inner_comma(range.clone(), false)?;
        self.at = range.end;
        Ok(Some(number))
    }

    /// Reads a decimal that begins right here, times 10 to the `places`.
    pub fn decimal(&mut self, places: u8) -> Result<Option<i64>, Fault> {
        let Some(decimal) = Decimal::parse(self.rest(), false) else {
            return Ok(None);
        };
        let range = self.at..self.at + decimal.length;
        self.refuse_inner_comma(range.clone(), true)?;
        self.at = range.end;
        decimal
            .scaled(places)
            .ok_or_else(|| too_large(range))
            .map(Some)
    }

    /// Refuses `1,000`, and for a decimal also `1,5`, where the comma is plainly not what separates the
    /// numbers of its line.
    #[inline]
    pub fn refuse_inner_comma(&self, number: Range<usize>, is_decimal: bool) -> Result<(), Fault> {
        let before = &self.text[..number.start];
        if !self.text[number.end..].starts_with(',') || before.ends_with(',') {
            return Ok(());
        }
        let digits = self.text[number.clone()].trim_start_matches(['-', '+']);
        let is_first_group = digits.len() <= 3 && !digits.starts_with('0');
        if leading_digits(digits.as_bytes()).len() < digits.len() || !is_first_group && !is_decimal
        {
            return Ok(());
        }
        let is_digit = |symbol: char| symbol.is_ascii_digit();
        let rest = &self.text[number.end..];
        let after = rest.trim_start_matches(|symbol| is_digit(symbol) || symbol == ',');
        let joined = &rest[..rest.len() - after.len()];
        let groups = || joined.split(',').skip(1);
        let is_spaced = before.trim_end_matches([' ', '\t']).ends_with(is_digit)
            || after.trim_start_matches([' ', '\t']).starts_with(is_digit);
        let is_grouped = is_first_group
            && groups().all(|group| group.len() == 3)
            && (is_spaced || groups().any(|group| group.starts_with('0')));
        let is_fraction = is_decimal && is_spaced && joined.len() > 1 && groups().count() == 1;
        if !is_grouped && !is_fraction {
            return Ok(());
        }
        Err(self.one_or_several(number.start..number.end + joined.len()))
    }

    #[cold]
    pub fn one_or_several(&self, range: Range<usize>) -> Fault {
        let message = format!(
            "{} could be one number or several",
            quoted(&self.text[range.clone()])
        );
        Fault::in_input(range, message)
            .label("decimals or thousands?")
            .help("write decimals with a point, and thousands with no comma or space; between numbers, use one kind of separator, such as a comma and a space")
    }

    /// The error for a number that ends here but is written as if it went on, as in `2.5`, `1e3` or `3-4`.
    pub fn fraction(&self) -> Option<Fault> {
        let goes_on = matches!(
            self.rest().as_bytes(),
            [
                b'.' | b'e' | b'E' | b'_' | b'\'' | b'-' | b'+',
                b'0'..=b'9',
                ..
            ]
        );
        (goes_on && self.follows_digit()).then(|| {
            let start = self.text[..self.at].trim_end_matches(|symbol: char| symbol.is_ascii_digit()).len();
            let whole = start..self.word().end;
            Fault::in_input(whole.clone(), format!("{} is not a whole number", quoted(&self.text[whole])))
                .label("expected digits only")
                .help("numbers are integers, with spaces or commas between them; `name: word` reads anything else")
        })
    }
}
