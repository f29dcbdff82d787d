//! Literals and constant expressions.

use super::lexer::{Cursor, Kind};
use super::{Number, Parsed};

fn literal(text: &str) -> Option<Number> {
    let integer = |digits: &str, radix| {
        u64::from_str_radix(digits.trim_end_matches('U'), radix).ok().map(Number::Integer)
    };
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => integer(&text[2..], 16),
        [b'0', b'b' | b'B', ..] => integer(&text[2..], 2),
        [b'0', b'f' | b'F', ..] => u32::from_str_radix(&text[2..], 16).ok().map(Number::Single),
        [b'0', b'd' | b'D', ..] => u64::from_str_radix(&text[2..], 16)
            .ok()
            .map(|bits| Number::Double(f64::from_bits(bits))),
        _ if text.contains(['.', 'e', 'E']) => text.parse().ok().map(Number::Double),
        [b'0', ..] => integer(text, 8),
        _ => integer(text, 10),
    }
}

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "*" | "/" | "%" => 6,
        "+" | "-" => 5,
        "<<" | ">>" => 4,
        "&" => 3,
        "^" => 2,
        "|" => 1,
        _ => return None,
    })
}

fn apply(operator: &str, a: Number, b: Number) -> Option<Number> {
    Some(match (a, b) {
        (Number::Integer(a), Number::Integer(b)) => Number::Integer(match operator {
            "*" => a.wrapping_mul(b),
            "/" => (a as i64).checked_div(b as i64)? as u64,
            "%" => a.checked_rem(b)?,
            "+" => a.wrapping_add(b),
            "-" => a.wrapping_sub(b),
            "<<" => a.checked_shl(b.try_into().ok()?)?,
            ">>" => (a as i64).checked_shr(b.try_into().ok()?)? as u64,
            "&" => a & b,
            "^" => a ^ b,
            _ => a | b,
        }),
        (Number::Double(a), Number::Double(b)) => Number::Double(match operator {
            "*" => a * b,
            "/" => a / b,
            "+" => a + b,
            "-" => a - b,
            _ => return None,
        }),
        _ => return None,
    })
}

impl Cursor<'_> {
    pub fn constant(&mut self) -> Parsed<Number> {
        self.binary(0)
    }

    pub fn integer(&mut self) -> Parsed<u64> {
        let offset = self.next.offset;
        match self.constant()? {
            Number::Integer(value) => Ok(value),
            _ => Err(self.error(offset, "expected an integer".into())),
        }
    }

    /// One integer literal of at most `most`, with no operators after it.
    pub fn count(&mut self, what: &str, most: usize) -> Parsed<usize> {
        let token = self.take(Kind::Number, what)?;
        match literal(token.text) {
            Some(Number::Integer(value)) if value <= most as u64 => Ok(value as usize),
            _ => {
                Err(self
                    .error(token.offset, format!("{what} must be an integer of at most {most}")))
            }
        }
    }

    pub fn count32(&mut self, what: &str) -> Parsed<u32> {
        Ok(self.count(what, u32::MAX as usize)? as u32)
    }

    /// An optional `+ constant` or `- constant`.
    pub fn addend(&mut self) -> Parsed<u64> {
        if self.at("+") || self.at("-") { self.integer() } else { Ok(0) }
    }

    fn binary(&mut self, tighter_than: u8) -> Parsed<Number> {
        let mut value = self.unary()?;
        while let Some(level) = precedence(self.next.text).filter(|&level| level > tighter_than) {
            let operator = self.advance();
            value = apply(operator.text, value, self.binary(level)?).ok_or_else(|| {
                self.error(operator.offset, format!("`{}` has no value here", operator.text))
            })?;
        }
        Ok(value)
    }

    fn unary(&mut self) -> Parsed<Number> {
        if self.eat("WARP_SZ") {
            return Ok(Number::Integer(32));
        }
        if !matches!(self.next.text, "(" | "+" | "-" | "~" | "!") {
            let token = self.take(Kind::Number, "a constant")?;
            let bad = || self.error(token.offset, format!("`{:.80}` is not a number", token.text));
            return literal(token.text).ok_or_else(bad);
        }
        self.descend()?;
        let operator = self.advance();
        let inner = if operator.text == "(" { self.constant()? } else { self.unary()? };
        self.ascend();
        Ok(match (operator.text, inner) {
            ("(", _) => self.expect(")").map(|()| inner)?,
            ("+", _) => inner,
            ("-", Number::Integer(value)) => Number::Integer(value.wrapping_neg()),
            ("-", Number::Single(bits)) => Number::Single(bits ^ 1 << 31),
            ("-", Number::Double(value)) => Number::Double(-value),
            ("~", Number::Integer(value)) => Number::Integer(!value),
            ("!", Number::Integer(value)) => Number::Integer(u64::from(value == 0)),
            _ => return Err(self.error(operator.offset, "expected an integer".into())),
        })
    }
}
