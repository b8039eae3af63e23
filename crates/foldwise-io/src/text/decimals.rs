//! Runs of numbers such as `-12.75`, which most cells are.
//!
//! While the digits and the power of ten are exact floats, one division rounds as a full parser does
//! (Clinger, 1990).

use foldwise_core::table::number::EXACT_WHOLE;

const POWERS: [f64; FRACTION + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17];

/// The most digits that are read before a point, after it, and in all.
const WHOLE: usize = 15;
const FRACTION: usize = 17;
const DIGITS: usize = 18;

/// With this many bytes at hand, a number is read without looking for the end of the text.
const WINDOW: usize = 1 + WHOLE + 1 + FRACTION + 1;

/// Fills `numbers` from the fields of `line` until one is something else. Returns how many it took, and
/// their length with a `separator` after each.
#[inline]
pub fn short_decimals(line: &[u8], separator: u8, numbers: &mut [f64]) -> (usize, usize) {
    let (count, length) = within_windows(line, separator, numbers);
    let tail = &line[length..];
    if count == numbers.len() || tail.len() >= WINDOW {
        return (count, length);
    }
    let mut padded = [separator; 2 * WINDOW];
    padded[..tail.len()].copy_from_slice(tail);
    let (more, longer) = within_windows(&padded, separator, &mut numbers[count..]);
    (count + more, length + longer)
}

#[inline(never)]
fn within_windows(bytes: &[u8], separator: u8, numbers: &mut [f64]) -> (usize, usize) {
    let mut rest = bytes;
    for (count, number) in numbers.iter_mut().enumerate() {
        let Some((value, length)) = rest.first_chunk().and_then(|window| decimal(window, separator)) else {
            return (count, bytes.len() - rest.len());
        };
        (*number, rest) = (value, &rest[length..]);
    }
    (numbers.len(), bytes.len() - rest.len())
}

#[inline(always)]
fn decimal(window: &[u8; WINDOW], separator: u8) -> Option<(f64, usize)> {
    match window {
        [b'-', rest @ ..] => unsigned(rest, separator).map(|(size, length)| (-size, length + 1)),
        [rest @ .., _] => unsigned(rest, separator),
    }
}

#[inline(always)]
fn unsigned(bytes: &[u8; WINDOW - 1], separator: u8) -> Option<(f64, usize)> {
    let mut digits = 0;
    let whole = Some(take_digits::<WHOLE>(bytes.first_chunk()?, &mut digits)).filter(|whole| *whole > 0)?;
    if bytes[whole] != b'.' {
        return (bytes[whole] == separator).then_some((digits as f64, whole + 1));
    }
    let places = take_digits::<FRACTION>(bytes[whole + 1..].first_chunk()?, &mut digits);
    let end = whole + 1 + places;
    (whole + places <= DIGITS && digits < EXACT_WHOLE as i64 && bytes[end] == separator)
        .then(|| (digits as f64 / POWERS[places], end + 1))
}

/// Appends to `digits` those that `bytes` start with, and counts them.
#[inline(always)]
fn take_digits<const MOST: usize>(bytes: &[u8; MOST], digits: &mut i64) -> usize {
    for (count, byte) in bytes.iter().enumerate() {
        let digit @ 0..10 = byte.wrapping_sub(b'0') else { return count };
        *digits = digits.wrapping_mul(10).wrapping_add(digit.into());
    }
    MOST
}

#[cfg(test)]
mod tests {
    use foldwise_core::hash::{below, mix};

    use super::*;

    #[test]
    fn decimals_equal_the_standard_parser_to_the_bit_and_stop_at_anything_else() {
        let mut state = 0;
        let mut draw = |bound: usize| {
            state = mix(state, 1);
            below(state, bound)
        };
        for _ in 0..2000 {
            let field = |_| {
                let whole = 1 + draw(WHOLE);
                let places = draw(WHOLE + 1 - whole);
                let mut field: String =
                    (0..whole + places).map(|_| char::from(b'0' + draw(10) as u8)).collect();
                field.insert_str(whole, if places > 0 { "." } else { "" });
                let field = if draw(4) == 0 { format!("0.00{}", field.replace('.', "")) } else { field };
                ["", "-"][draw(2)].to_owned() + &field
            };
            let fields: Vec<String> = (0..4).map(field).collect();
            let ending =
                ["", ",", ",1e5", ",1.2.3", ",-", ",7 ", ",9.007199254740993", ",1234567890123456"][draw(8)];
            let (line, mut numbers) = (fields.join(","), [0.0; 6]);
            assert_eq!(
                short_decimals((line.clone() + ending).as_bytes(), b',', &mut numbers),
                (4, line.len() + 1)
            );
            for (field, number) in fields.iter().zip(numbers) {
                assert_eq!(number.to_bits(), field.parse::<f64>().unwrap().to_bits(), "{field}");
            }
        }
    }
}
