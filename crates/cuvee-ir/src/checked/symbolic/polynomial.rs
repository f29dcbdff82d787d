//! Polynomials with integer coefficients, over the unknowns of a kernel.

use std::ops::{Add, Mul, Neg, Sub};

use smallvec::SmallVec;

use crate::checked::host::HostId;

/// An unknown integer. Those that the host knows come first, and the others in the order in which
/// they are computed, so that what is known of an atom can be said in terms of lesser ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    Host(HostId),
    Device(u32),
}

/// A product of atoms, greatest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Monomial(SmallVec<[Atom; 2]>);

impl Monomial {
    pub fn atoms(&self) -> &[Atom] {
        &self.0
    }

    pub fn is_host(&self) -> bool {
        !matches!(self.0.first(), Some(Atom::Device(_)))
    }

    /// The factors that the host knows.
    pub fn host_part(&self) -> Self {
        Self(self.0.iter().copied().filter(|atom| matches!(atom, Atom::Host(_))).collect())
    }

    /// What is left after cancelling every atom that `other` has too.
    pub fn without(&self, other: &Self) -> Self {
        let mut rest = self.0.clone();
        for atom in &other.0 {
            if let Some(place) = rest.iter().position(|own| own == atom) {
                rest.remove(place);
            }
        }
        Self(rest)
    }

    pub fn divides(&self, other: &Self) -> bool {
        self.without(other).0.is_empty()
    }

    fn times(&self, other: &Self) -> Self {
        let mut atoms: SmallVec<[Atom; 2]> = self.0.iter().chain(&other.0).copied().collect();
        atoms.sort_unstable_by(|a, b| b.cmp(a));
        Self(atoms)
    }
}

/// Past these a polynomial is no index, and working with it would only take time.
const MOST_TERMS: usize = 24;
const HIGHEST_DEGREE: usize = 5;
const LARGEST_COEFFICIENT: u128 = 1 << 100;

/// A sum of terms, greatest monomial first.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Polynomial {
    terms: Vec<(Monomial, i128)>,
    /// Whether it has outgrown the limits. It then stands for nothing, and proves nothing.
    is_lost: bool,
}

impl Polynomial {
    const LOST: Self = Self { terms: Vec::new(), is_lost: true };

    pub fn term(monomial: Monomial, coefficient: i128) -> Self {
        Self::sum([(monomial, coefficient)])
    }

    /// Adds up terms in any order.
    pub fn sum(terms: impl IntoIterator<Item = (Monomial, i128)>) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        if terms.iter().any(|term| term.1.unsigned_abs() > LARGEST_COEFFICIENT) {
            return Self::LOST;
        }
        terms.sort_unstable_by(|a, b| b.0.cmp(&a.0));
        terms.dedup_by(|later, first| {
            let is_same = later.0 == first.0;
            first.1 += if is_same { later.1 } else { 0 };
            is_same
        });
        terms.retain(|term| term.1 != 0);
        let is_small = terms.len() <= MOST_TERMS
            && terms.iter().all(|(monomial, _)| monomial.0.len() <= HIGHEST_DEGREE);
        if is_small { Self { terms, is_lost: false } } else { Self::LOST }
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    pub fn terms(&self) -> &[(Monomial, i128)] {
        &self.terms
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.terms.iter().flat_map(|term| term.0.atoms()).copied()
    }

    /// The greatest atom.
    pub fn leading_atom(&self) -> Option<Atom> {
        self.terms.first()?.0.0.first().copied()
    }

    /// Whether it has one value in the whole launch, which the host knows.
    pub fn is_host(&self) -> bool {
        !self.is_lost && self.terms.first().is_none_or(|term| term.0.is_host())
    }

    pub fn constant_term(&self) -> i128 {
        self.terms.last().filter(|term| term.0.0.is_empty()).map_or(0, |term| term.1)
    }

    pub fn as_constant(&self) -> Option<i128> {
        (!self.is_lost && self.leading_atom().is_none()).then(|| self.constant_term())
    }

    pub fn as_atom(&self) -> Option<Atom> {
        self.leading_atom().filter(|&atom| *self == atom.into())
    }

    /// The terms for which `test` holds, and the others.
    pub fn partition(&self, test: impl Fn(&Monomial, i128) -> bool) -> (Self, Self) {
        let (first, second) = self.terms.iter().cloned().partition(|term| test(&term.0, term.1));
        let part = |terms| Self { terms, is_lost: self.is_lost };
        (part(first), part(second))
    }

    /// `(q, r)` with `self = q * coefficient * monomial + r`, for a positive coefficient. The terms
    /// that it divides go to `q`, and so do the whole multiples in the constant term.
    pub fn divide(&self, monomial: &Monomial, coefficient: i128) -> (Self, Self) {
        let divided = |(own, factor): &(Monomial, i128)| {
            let fits = monomial.divides(own) && (factor % coefficient == 0 || own.0.is_empty());
            fits.then(|| (own.without(monomial), factor / coefficient))
        };
        let quotient = Self::sum(self.terms.iter().filter_map(divided));
        let remainder = self - &(&quotient * &Self::term(monomial.clone(), coefficient));
        (quotient, remainder)
    }

    pub fn substitute(&self, atom: Atom, value: &Self) -> Self {
        let start = Self { terms: Vec::new(), is_lost: self.is_lost };
        self.terms.iter().fold(start, |sum, (monomial, coefficient)| {
            let product = monomial.0.iter().fold(Self::from(*coefficient), |product, &factor| {
                if factor == atom { &product * value } else { &product * &factor.into() }
            });
            &sum + &product
        })
    }

    /// A polynomial with the least coefficients that is positive exactly where this one is.
    pub fn tightened(mut self) -> Self {
        let variable = self.terms.iter().filter(|term| !term.0.0.is_empty());
        let divisor = variable.fold(0, |divisor, term| gcd(divisor, term.1.unsigned_abs())) as i128;
        if divisor > 1 {
            self.terms.iter_mut().for_each(|term| term.1 = -(-term.1).div_euclid(divisor));
            self.terms.retain(|term| term.1 != 0);
        }
        self
    }

    /// The least and greatest value, given those of each atom, unless they overflow.
    pub fn interval(&self, of: impl Fn(Atom) -> (i128, i128)) -> Option<(i128, i128)> {
        let mut sum = (!self.is_lost).then_some((0i128, 0i128))?;
        for (monomial, coefficient) in &self.terms {
            let mut product = (*coefficient, *coefficient);
            for (low, high) in monomial.0.iter().map(|&atom| of(atom)) {
                let (a, b) = (product.0.checked_mul(low)?, product.0.checked_mul(high)?);
                let (c, d) = (product.1.checked_mul(low)?, product.1.checked_mul(high)?);
                product = (a.min(b).min(c).min(d), a.max(b).max(c).max(d));
            }
            sum = (sum.0.checked_add(product.0)?, sum.1.checked_add(product.1)?);
        }
        Some(sum)
    }

    /// The value of a polynomial of the host, given the number of each [`HostId`].
    pub fn at(&self, numbers: &[i128]) -> Option<i128> {
        let number = |atom| match atom {
            Atom::Host(id) => (numbers[id.0 as usize], numbers[id.0 as usize]),
            Atom::Device(_) => unreachable!("the host asks only about its own values"),
        };
        self.interval(number).map(|(value, _)| value)
    }
}

pub fn gcd(mut a: u128, mut b: u128) -> u128 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

impl From<i128> for Polynomial {
    fn from(number: i128) -> Self {
        Self::term(Monomial::default(), number)
    }
}

impl From<Atom> for Polynomial {
    fn from(atom: Atom) -> Self {
        Self { terms: vec![(Monomial([atom].into_iter().collect()), 1)], is_lost: false }
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: Self) -> Polynomial {
        if self.is_lost || other.is_lost {
            return Polynomial::LOST;
        }
        Polynomial::sum(self.terms.iter().chain(&other.terms).cloned())
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        let terms = self.terms.iter().map(|(monomial, factor)| (monomial.clone(), -factor));
        Polynomial { terms: terms.collect(), is_lost: self.is_lost }
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: Self) -> Polynomial {
        self + &-other
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: Self) -> Polynomial {
        if self.is_lost || other.is_lost {
            return Polynomial::LOST;
        }
        let pairs = self.terms.iter().flat_map(|a| other.terms.iter().map(move |b| (a, b)));
        // A product that saturates is past the largest coefficient, and so is lost.
        Polynomial::sum(pairs.map(|(a, b)| (a.0.times(&b.0), a.1.saturating_mul(b.1))))
    }
}

macro_rules! with_numbers {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait<i128> for &Polynomial {
            type Output = Polynomial;

            fn $method(self, number: i128) -> Polynomial {
                $trait::$method(self, &Polynomial::from(number))
            }
        }
    )*};
}
with_numbers!(Add add, Sub sub, Mul mul);
