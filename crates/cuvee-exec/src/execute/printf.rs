//! Formats as the device's `printf` does: each conversion by the host's C library.

use std::ffi::c_int;

use crate::fault::Checked;
use crate::limits;
use crate::number::extend;

/// The widest field and the greatest precision.
const MOST_DIGITS: i64 = 1 << 16;

/// The kernel's side of a call.
pub(super) trait Arguments {
    /// The next argument, of 4 or 8 bytes.
    fn next(&mut self, bytes: u8) -> Checked<u64>;
    /// The C string at `address`, cut at `most` bytes.
    fn string(&mut self, address: u64, most: usize) -> Checked<Vec<u8>>;
}

fn take_while<'f>(rest: &mut &'f [u8], allowed: &[u8]) -> &'f [u8] {
    let length = rest.iter().take_while(|byte| allowed.contains(byte)).count();
    rest.split_off(..length).unwrap_or_default()
}

fn number(rest: &mut &[u8], arguments: &mut dyn Arguments) -> Checked<c_int> {
    let value = match take_while(rest, b"*") {
        [] => take_while(rest, b"0123456789")
            .iter()
            .fold(0, |value, digit| MOST_DIGITS.min(value * 10 + i64::from(digit - b'0'))),
        _ => (arguments.next(4)? as i32).into(),
    };
    Ok(value.clamp(-MOST_DIGITS, MOST_DIGITS) as c_int)
}

pub(super) fn format(mut rest: &[u8], arguments: &mut dyn Arguments) -> Checked<Vec<u8>> {
    let mut text = Vec::new();
    while let Some(&byte) = rest.split_off_first()
        && text.len() < limits::PRINTED_BYTES
    {
        if byte == b'%' {
            text.append(&mut conversion(&mut rest, arguments)?);
        } else {
            text.push(byte);
        }
    }
    Ok(text)
}

/// Formats the conversion that follows a `%`. One that is not understood is printed as it is.
fn conversion(rest: &mut &[u8], arguments: &mut dyn Arguments) -> Checked<Vec<u8>> {
    let whole = *rest;
    let flags = take_while(rest, b"#0- +");
    let width = number(rest, arguments)?;
    let precision = if take_while(rest, b".").is_empty() { -1 } else { number(rest, arguments)? };
    let bits = match take_while(rest, b"hlzjt") {
        [] => 32,
        [b'h'] => 16,
        [b'h', b'h'] => 8,
        _ => 64,
    };
    let letter = rest.split_off_first().copied().unwrap_or(0);
    macro_rules! by_libc {
        ($flags:expr, $suffix:expr, $value:expr) => {{
            let (spec, value) = ([b"%", $flags, b"*.*", $suffix, b"\0"].concat(), $value);
            // The longest double has 309 digits before its point.
            let mut text =
                vec![0u8; width.unsigned_abs() as usize + precision.max(0) as usize + 400];
            // SAFETY: `spec` is a C string with one conversion, which takes two ints and a value of
            // this type, and `snprintf` writes no more than the buffer's length.
            let length = unsafe {
                libc::snprintf(
                    text.as_mut_ptr().cast(),
                    text.len(),
                    spec.as_ptr().cast(),
                    width,
                    precision,
                    value,
                )
            };
            text.truncate(length.max(0) as usize);
            text
        }};
    }
    let padded = |text: Vec<u8>| {
        let padding = vec![b' '; (width.unsigned_abs() as usize).saturating_sub(text.len())];
        if width < 0 || flags.contains(&b'-') { [text, padding] } else { [padding, text] }.concat()
    };
    Ok(match letter {
        b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => {
            let value = arguments.next(if bits == 64 { 8 } else { 4 })?;
            by_libc!(flags, &[b'l', b'l', letter], extend(value, bits, b"di".contains(&letter)))
        }
        b'e' | b'E' | b'f' | b'F' | b'g' | b'G' | b'a' | b'A' => {
            by_libc!(flags, &[letter], f64::from_bits(arguments.next(8)?))
        }
        b'c' => padded(vec![arguments.next(4)? as u8]),
        b'p' => padded(match arguments.next(8)? {
            0 => b"(nil)".into(),
            address => format!("{address:#x}").into(),
        }),
        b's' => padded(match arguments.next(8)? {
            0 => b"(null)".into(),
            address => arguments.string(address, precision.try_into().unwrap_or(usize::MAX))?,
        }),
        b'%' => vec![b'%'],
        _ => [b"%", &whole[..whole.len() - rest.len()]].concat(),
    })
}
