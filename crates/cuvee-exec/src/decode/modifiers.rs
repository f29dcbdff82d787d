//! The dotted words after an operation's name.

use super::{Lowered, unsupported};
use crate::number::{Format, Mode, Rounding};
use crate::parse::Type;

/// The modifiers of one instruction that no rule has consumed yet.
#[derive(Default)]
pub(super) struct Modifiers<'a>(Vec<&'a str>);

impl<'a> Modifiers<'a> {
    /// Splits `opcode`, and returns the operation's name.
    pub fn reset(&mut self, opcode: &'a str) -> &'a str {
        let mut words = opcode.split('.');
        let operation = words.next().unwrap_or_default();
        self.0.clear();
        self.0.extend(words);
        operation
    }

    /// Consumes the first modifier for which `read` has an answer.
    fn find<T>(&mut self, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (index, found) =
            self.0.iter().enumerate().find_map(|(i, word)| Some((i, read(word)?)))?;
        self.0.remove(index);
        Some(found)
    }

    /// Consumes the first of the space-separated `names` that is there. A trailing `*` matches anything.
    #[inline(never)]
    pub fn any_of(&mut self, names: &'static str) -> Option<&'static str> {
        self.find(|word| {
            let fits =
                |name: &&str| name.strip_suffix('*').map_or(*name == word, |s| word.starts_with(s));
            names.split(' ').find(fits)
        })
    }

    pub fn take(&mut self, name: &'static str) -> bool {
        self.any_of(name).is_some()
    }

    /// Consumes modifiers that have no effect here, such as cache hints.
    pub fn ignore(&mut self, names: &'static str) {
        while self.take(names) {}
    }

    pub fn ignore_scope(&mut self) {
        self.ignore("cta cluster gpu sys");
    }

    pub fn one_of(&mut self, names: &'static str) -> Lowered<&'static str> {
        self.any_of(names).map_or_else(|| unsupported(&format!("it needs one of: {names}")), Ok)
    }

    #[inline(never)]
    pub fn ty(&mut self) -> Lowered<Type> {
        self.find(Type::named).map_or_else(|| unsupported("it lacks a known type"), Ok)
    }

    /// The type, which must be one of the space-separated `names`.
    pub fn ty_in(&mut self, names: &str) -> Lowered<Type> {
        let ty = self.ty()?;
        let known = names.split(' ').any(|name| name == ty.name);
        if known { Ok(ty) } else { unsupported(&format!("its type must be one of: {names}")) }
    }

    pub fn has_float_type(&self) -> bool {
        self.0.iter().any(|word| Type::named(word).is_some_and(|ty| ty.format().is_some()))
    }

    pub fn mode(&mut self, ty: Type) -> Mode {
        Mode {
            format: ty.format().unwrap_or(Format::F32),
            rounding: self.rounding().unwrap_or(Rounding::NearestEven),
            flush: self.take("ftz"),
            saturate: self.take("sat"),
            relu: self.take("relu"),
            finite: self.take("satfinite"),
        }
    }

    pub fn rounding(&mut self) -> Option<Rounding> {
        self.any_of("rn rna rz rm rp").map(rounding_named)
    }

    pub fn integer_rounding(&mut self) -> Option<Rounding> {
        self.any_of("rni rzi rmi rpi").map(|name| rounding_named(&name[..2]))
    }

    /// The M, N and K of a word such as `m16n8k16`.
    pub fn shape(&mut self) -> Lowered<[usize; 3]> {
        let shape = self.find(|word| {
            let (m, rest) = word.strip_prefix('m')?.split_once('n')?;
            let (n, k) = rest.split_once('k')?;
            let side = |text: &str| text.parse().ok().filter(|side| (1..=256).contains(side));
            Some([side(m)?, side(n)?, side(k)?])
        });
        shape.map_or_else(|| unsupported("it lacks a known shape"), Ok)
    }

    pub fn vector_width(&mut self) -> usize {
        self.any_of("v2 v4 v8").map_or(1, |name| usize::from(name.as_bytes()[1] - b'0'))
    }

    pub fn finish(&self) -> Lowered {
        self.0
            .first()
            .map_or(Ok(()), |word| unsupported(&format!("`.{word}` is not implemented for it")))
    }
}

fn rounding_named(name: &str) -> Rounding {
    match name {
        "rn" => Rounding::NearestEven,
        "rna" => Rounding::NearestAway,
        "rz" => Rounding::TowardZero,
        "rm" => Rounding::Down,
        _ => Rounding::Up,
    }
}
