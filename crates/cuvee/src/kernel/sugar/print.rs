//! `print!` on the device. The format of C's `printf` is made from the types of the values.

use std::fmt::Display;

use cuvee_ir::build::{self, Value};
use cuvee_ir::{Refusal, Type};

use crate::kernel::{Scalar, Val};

/// What stands after the colon of a placeholder.
#[derive(Clone, Copy)]
pub struct Style {
    /// Whether it is aligned to the left, if it says.
    pub is_left: Option<bool>,
    pub has_plus: bool,
    pub is_alternate: bool,
    pub has_zeros: bool,
    pub width: u16,
    pub precision: Option<u16>,
    /// One of `x`, `X`, `o`, `e` and `E`, or else a space.
    pub kind: char,
}

/// `printf` has no conversion that spells a `bool`, so each doubles the formats that are chosen among.
pub struct Printer {
    /// Each format, with the `Bool` that says whether it applies.
    formats: Vec<(Value, String)>,
    values: Vec<Value>,
}

/// The most numbers that the device's `printf` takes.
const MOST_NUMBERS: usize = 32;
const MOST_BOOLS: u32 = 6;

impl Printer {
    #[track_caller]
    pub fn begin() -> Self {
        let always = build::constant(Type::Bool, true);
        Self { formats: vec![(always, String::new())], values: Vec::new() }
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.append(&text.replace('%', "%%").replace('\0', "\\0"));
        self
    }

    #[track_caller]
    pub fn value(&mut self, value: impl Printable, style: Style) -> &mut Self {
        build::at_line(build::here(), || value.print(self, style));
        self
    }

    #[track_caller]
    pub fn finish(&mut self) {
        if self.values.len() > MOST_NUMBERS {
            refuse_so_many();
        }
        build::at_line(build::here(), || {
            for (applies, format) in &self.formats {
                // SAFETY: each conversion was made for the type of its number, and all other `%`s
                // are doubled.
                let print = || unsafe { build::trusted(|| build::print(format, &self.values)) };
                if applies.known_bits().is_some() {
                    print()
                } else {
                    build::if_then(*applies, print)
                }
            }
        });
    }

    fn append(&mut self, piece: &str) {
        self.formats.iter_mut().for_each(|(_, format)| *format += piece);
    }

    fn bool(&mut self, value: Value, style: Style) {
        if let Some(bits) = value.known_bits() {
            return self.append(&padded(bits != 0, style));
        }
        if self.formats.len() == 1 << MOST_BOOLS {
            return refuse_so_many();
        }
        let both = self.formats.iter().flat_map(|(applies, format)| {
            let ways = [(value, true), (!value, false)];
            ways.map(|(holds, word)| (*applies & holds, format.clone() + &padded(word, style)))
        });
        self.formats = both.collect();
    }

    fn number(&mut self, mut value: Value, mut style: Style) {
        let ty = value.ty();
        let long = if ty.bytes() == 8 { "ll" } else { "" };
        let conversion = match (style.kind, style.precision) {
            (kind @ ('e' | 'E'), digits) if ty.is_float() => {
                format!(".{}{kind}", digits.unwrap_or(6))
            }
            (_, Some(digits)) if ty.is_float() => format!(".{digits}f"),
            _ if ty.is_float() => if ty == Type::F64 { ".16g" } else { ".7g" }.into(),
            (kind @ ('x' | 'X' | 'o'), _) => {
                value = value.to_bits();
                if style.is_alternate {
                    self.text(if kind == 'o' { "0o" } else { "0x" });
                    style.width = style.width.saturating_sub(2);
                }
                format!("{long}{kind}")
            }
            _ if ty.is_signed() => format!("{long}d"),
            _ => {
                // C gives an unsigned number no sign.
                if std::mem::take(&mut style.has_plus) {
                    self.text("+");
                    style.width = style.width.saturating_sub(1);
                }
                format!("{long}u")
            }
        };
        let flags =
            [(style.is_left == Some(true), '-'), (style.has_plus, '+'), (style.has_zeros, '0')];
        let flags: String =
            flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag).collect();
        let width = if style.width > 0 { style.width.to_string() } else { String::new() };
        self.append(&format!("%{flags}{width}{conversion}"));
        self.values.push(value);
    }
}

#[track_caller]
fn refuse_so_many() {
    let problem = format!("one print! takes at most {MOST_NUMBERS} numbers and {MOST_BOOLS} bools");
    build::refuse(Refusal::new(problem, "Split it in two.").at(build::here(), "this has more"));
}

fn padded(text: impl Display, style: Style) -> String {
    let width = style.width.into();
    if style.is_left == Some(false) { format!("{text:>width$}") } else { format!("{text:width$}") }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be printed on the device",
    note = "print the numbers in it one by one"
)]
pub trait Printable {
    fn print(self, printer: &mut Printer, style: Style);
}

impl<T: Scalar> Printable for Val<T> {
    fn print(self, printer: &mut Printer, style: Style) {
        match T::TYPE {
            Type::Bool => printer.bool(self.value(), style),
            _ => printer.number(self.value(), style),
        }
    }
}

/// What the host knows becomes part of the text.
impl<T: Display + ?Sized> Printable for &T {
    fn print(self, printer: &mut Printer, style: Style) {
        printer.text(&padded(self, style));
    }
}
