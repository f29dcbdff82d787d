//! What is known of an integer in one thread: its value, or its remainder by some number.

use std::rc::Rc;

use crate::Type;
use crate::checked::symbolic::gcd;
use crate::checked::threads::ThreadSet;

/// The numbers `residue + k * modulus`, for every whole `k`. A modulus of zero is one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Congruence {
    pub residue: i128,
    pub modulus: u64,
}

impl Congruence {
    pub const UNKNOWN: Self = Self { residue: 0, modulus: 1 };

    pub fn exactly(residue: i128) -> Self {
        Self { residue, modulus: 0 }
    }

    pub fn new(residue: i128, modulus: u128) -> Self {
        // Any divisor of a modulus will do in its place.
        let modulus = u64::try_from(modulus).unwrap_or(1 << modulus.trailing_zeros().min(63));
        Self { residue: residue.checked_rem_euclid(modulus.into()).unwrap_or(residue), modulus }
    }

    pub fn number(self) -> Option<i128> {
        (self.modulus == 0).then_some(self.residue)
    }

    pub fn may_be(self, holds: bool) -> bool {
        self.number().is_none_or(|number| (number != 0) == holds)
    }

    /// The same, with a modulus that divides `by` too.
    pub fn reduced(self, by: u128) -> Self {
        Self::new(self.residue, gcd(self.modulus.into(), by))
    }

    /// What is left once the number has wrapped into a type.
    pub fn wrapped(self, ty: Type) -> Self {
        match self.number() {
            Some(number) => Self::exactly(ty.number(number as u64 & ty.mask())),
            None => self.reduced(1 << ty.bits()),
        }
    }

    /// What holds of both.
    pub fn join(self, other: Self) -> Self {
        self.reduced(gcd(other.modulus.into(), self.residue.abs_diff(other.residue)))
    }

    pub fn plus(self, other: Self) -> Self {
        let sum = self.residue.checked_add(other.residue);
        sum.map_or(Self::UNKNOWN, |sum| {
            Self::new(sum, gcd(self.modulus.into(), other.modulus.into()))
        })
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(other.times(Self::exactly(-1)))
    }

    pub fn times(self, other: Self) -> Self {
        let (a, b) = (self.residue.unsigned_abs(), other.residue.unsigned_abs());
        let (m, n) = (u128::from(self.modulus), u128::from(other.modulus));
        let product = || {
            let modulus = gcd(gcd(a.checked_mul(n)?, b.checked_mul(m)?), m * n);
            Some(Self::new(self.residue.checked_mul(other.residue)?, modulus))
        };
        product().unwrap_or(Self::UNKNOWN)
    }

    /// The quotient by a positive number, rounded down.
    pub fn quotient(self, divisor: Self) -> Self {
        match divisor.number() {
            Some(by @ 1..) if i128::from(self.modulus) % by == 0 => {
                Self::new(self.residue.div_euclid(by), u128::from(self.modulus) / by as u128)
            }
            _ => Self::UNKNOWN,
        }
    }

    /// What that leaves.
    pub fn remainder(self, divisor: Self) -> Self {
        match divisor.number() {
            Some(by @ 1..) if i128::from(self.modulus) % by == 0 => {
                Self::exactly(self.residue.rem_euclid(by))
            }
            Some(by @ 1..) => self.reduced(by as u128),
            _ => Self::UNKNOWN,
        }
    }

    /// How many of the low bits are known.
    pub fn known_bits(self) -> u32 {
        self.modulus.trailing_zeros()
    }
}

/// What is known of a value in each thread of the block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lanes {
    /// The same is known in all of them. Unless it is a number, their values may still differ.
    All(Congruence),
    Each(Rc<[Congruence]>),
}

impl Lanes {
    pub const UNKNOWN: Self = Self::All(Congruence::UNKNOWN);

    pub fn exactly(number: i128) -> Self {
        Self::All(Congruence::exactly(number))
    }

    pub fn at(&self, thread: usize) -> Congruence {
        match self {
            Self::All(known) => *known,
            Self::Each(all) => all[thread],
        }
    }

    pub fn from_fn(threads: usize, of_thread: impl FnMut(usize) -> Congruence) -> Self {
        let all: Rc<[_]> = (0..threads).map(of_thread).collect();
        if all.iter().all(|known| *known == all[0]) { Self::All(all[0]) } else { Self::Each(all) }
    }

    /// Applies a function to up to three values, thread by thread.
    pub fn map(operands: &[&Self], apply: impl Fn(&[Congruence]) -> Congruence) -> Self {
        let in_thread = |thread| {
            let mut known = [Congruence::UNKNOWN; 3];
            known.iter_mut().zip(operands).for_each(|(slot, lanes)| *slot = lanes.at(thread));
            apply(&known[..operands.len()])
        };
        match operands.iter().find_map(|lanes| lanes.threads()) {
            Some(threads) => Self::from_fn(threads, in_thread),
            None => Self::All(in_thread(0)),
        }
    }

    fn threads(&self) -> Option<usize> {
        match self {
            Self::All(_) => None,
            Self::Each(all) => Some(all.len()),
        }
    }

    /// Those of some threads in which a `Bool` may have this value.
    pub fn may_be(&self, holds: bool, among: ThreadSet) -> ThreadSet {
        match self {
            Self::All(known) if known.may_be(holds) => among,
            Self::All(_) => ThreadSet::default(),
            Self::Each(all) => among.filter(|thread| all[thread].may_be(holds)),
        }
    }

    /// The value after two paths meet, each of which some threads may have taken.
    pub fn join(threads: usize, [(a, in_a), (b, in_b)]: [(&Self, ThreadSet); 2]) -> Self {
        match (a, b) {
            _ if a == b => a.clone(),
            (Self::All(a), Self::All(b)) if in_a == in_b => Self::All(a.join(*b)),
            _ => Self::from_fn(threads, |thread| {
                match (in_a.contains(thread), in_b.contains(thread)) {
                    (true, true) => a.at(thread).join(b.at(thread)),
                    (false, true) => b.at(thread),
                    (_, false) => a.at(thread),
                }
            }),
        }
    }
}
