//! The polynomial of each integer instruction.

use super::prover::Case;
use super::{Analysis, Atom, Form, Meaning, Monomial, Polynomial};
use crate::checked::access::ArrayLayout;
use crate::{Axis, Binary, Id, Op, Special, Type, Unary};

/// A value that comes from more branches than this is not worth following into each.
const MOST_CASES: usize = 4;

/// The most blocks along each axis of a grid.
const LARGEST_GRID: [i128; 3] = [i32::MAX as i128, u16::MAX as i128, u16::MAX as i128];

impl Form {
    pub(super) fn of(exact: Polynomial) -> Self {
        Self { wrapped: exact.clone(), exact }
    }
}

impl Analysis<'_, '_, '_> {
    /// Gives a value its form, unless it has one or needs none.
    pub(super) fn describe(&mut self, id: Id) {
        let is_wanted = self.is_relevant[id.index()] && self.function[id].ty.is_integer();
        if is_wanted && self.forms[id.index()].is_none() {
            let form = self.compute(id);
            self.define(id, form);
        }
    }

    pub(super) fn define(&mut self, id: Id, form: Form) {
        self.forms[id.index()] = Some(form);
        // A launch may be planned from the low bits of its addresses alone.
        let is_address = matches!(self.function[id].op, Op::Parameter { .. })
            && ArrayLayout::all(self.function).any(|(_, array)| array.address == id);
        if !is_address {
            let fit = self.fit_here(id);
            self.findings.fits.insert(id, fit);
        }
    }

    fn compute(&mut self, id: Id) -> Form {
        let (function, ty) = (self.function, self.function[id].ty);
        let operands = function.operands(id);
        match (function[id].op, operands) {
            // `x + usize::MAX` is how Rust code takes one away, so a constant has a negative twin.
            (Op::Constant(bits), _) => {
                let negative = ty.number(bits) - (1 << ty.bits());
                let is_nearer = !ty.is_signed() && -negative < ty.number(bits);
                let wrapped = if is_nearer { negative } else { ty.number(bits) };
                Form { exact: ty.number(bits).into(), wrapped: wrapped.into() }
            }
            (Op::Special(special), _) => self.special(id, special),
            (Op::Copy, &[a]) => self.form(a).clone(),
            (Op::Cast, &[a]) if function[a].ty.is_integer() => {
                let widens = function[a].ty.bits() < ty.bits();
                let value = if widens { self.exact(a) } else { self.form(a).wrapped.clone() };
                self.wrap(id, value)
            }
            (Op::Cast, &[a]) if function[a].ty == Type::Bool => self.opaque(id, (0, 1), no_facts),
            (Op::Unary(Unary::Neg), &[a]) => self.wrap(id, -&self.form(a).wrapped),
            (Op::Unary(Unary::Not), &[a]) => self.wrap(id, &-&self.form(a).wrapped - 1),
            (Op::Unary(Unary::CountOnes | Unary::LeadingZeros), &[a]) => {
                self.opaque(id, (0, function[a].ty.bits().into()), no_facts)
            }
            (Op::MulAdd, &[a, b, c]) => {
                let [a, b, c] = [a, b, c].map(|id| &self.form(id).wrapped);
                self.wrap(id, &(a * b) + c)
            }
            (Op::Binary(binary), &[a, b]) => self.binary(id, binary, a, b),
            (Op::Select, &[condition, a, b]) => {
                for (value, holds) in [(a, true), (b, false)] {
                    if self.follows(condition, holds, false) {
                        self.findings.same_as.insert(id, value);
                        return self.form(value).clone();
                    }
                }
                let cases = [(a, true), (b, false)].map(|(value, holds)| {
                    let outer = self.prover.facts.len();
                    self.assume(condition, holds);
                    Case { value: self.exact(value), facts: self.prover.facts.split_off(outer) }
                });
                self.one_of(id, cases.into(), no_facts)
            }
            (Op::Phi { region, number }, _) => self.merge(id, region, number as usize),
            _ => self.unknown(id),
        }
    }

    fn special(&mut self, id: Id, special: Special) -> Form {
        let atom = match special {
            Special::ThreadIndex(axis) => {
                let threads = self.function.bounds().exact_threads.expect("it was verified");
                let last = i128::from(threads[axis as usize]) - 1;
                self.prover.atom(Meaning::ThreadIndex(axis), (0, last), no_facts)
            }
            Special::BlockIndex(axis) => {
                let (blocks, last) = (self.grid_size(axis), LARGEST_GRID[axis as usize] - 1);
                let below = |own: &Polynomial| vec![&(&Polynomial::from(blocks) - own) - 1];
                self.prover.atom(Meaning::BlockIndex(axis), (0, last), below)
            }
            Special::GridSize(axis) => self.grid_size(axis),
            _ => return self.unknown(id),
        };
        Form::of(atom.into())
    }

    pub fn grid_size(&mut self, axis: Axis) -> Atom {
        let meaning = Meaning::Host(self.prover.oracle.grid_size(axis));
        self.prover.atom(meaning, (1, LARGEST_GRID[axis as usize]), no_facts)
    }

    fn binary(&mut self, id: Id, binary: Binary, a: Id, b: Id) -> Form {
        let ty = self.function[id].ty;
        let [x, y] = [a, b].map(|id| self.form(id).wrapped.clone());
        let power = self.function.constant(b).filter(|&amount| amount < ty.bits().into());
        let power = power.map(|amount| Polynomial::from(1 << amount));
        match (binary, power) {
            (Binary::Add, _) => self.wrap(id, &x + &y),
            (Binary::Sub, _) => self.wrap(id, &x - &y),
            (Binary::Mul, _) => self.wrap(id, &x * &y),
            (Binary::Shl, Some(power)) => self.wrap(id, &x * &power),
            (Binary::Shr, Some(power)) => self.division(id, a, power, Meaning::Quotient),
            (Binary::Div | Binary::Rem, _) => {
                let meaning =
                    if binary == Binary::Div { Meaning::Quotient } else { Meaning::Remainder };
                let divisor = self.exact(b);
                self.division(id, a, divisor, meaning)
            }
            (Binary::SaturatingAdd, _) => {
                let sum = &self.exact(a) + &self.exact(b);
                if !self.prover.is_within(&sum, ty.range()) {
                    return self.unknown(id);
                }
                self.findings.never_wraps.insert(id);
                Form::of(sum)
            }
            (Binary::Min | Binary::Max, _) => self.extreme(id, binary, a, b),
            (Binary::And, _) => self.mask(id, a, b),
            (Binary::Or | Binary::Xor, _) => {
                let [x, y] = [a, b].map(|id| self.prover.interval(&self.form(id).exact));
                match x.zip(y) {
                    Some(((0.., x), (0.., y))) => {
                        let all = i128::MAX >> (x.max(y).leading_zeros() - 1);
                        self.opaque(id, (0, all), no_facts)
                    }
                    _ => self.unknown(id),
                }
            }
            (Binary::Shr, None) if !ty.is_signed() => self.at_most(id, &[a]),
            _ => self.unknown(id),
        }
    }

    /// The form of a value that has the bits of a polynomial.
    fn wrap(&mut self, id: Id, wrapped: Polynomial) -> Form {
        if wrapped.is_lost() {
            return self.unknown(id);
        }
        if !self.prover.is_within(&wrapped, self.function[id].ty.range()) {
            return Form { wrapped, ..self.unknown(id) };
        }
        let is_exact = |&operand: &Id| self.form(operand).exact == self.form(operand).wrapped;
        if self.function.operands(id).iter().all(is_exact) {
            self.findings.never_wraps.insert(id);
        }
        Form::of(wrapped)
    }

    pub(super) fn unknown(&mut self, id: Id) -> Form {
        self.opaque(id, self.function[id].ty.range(), no_facts)
    }

    /// The form of a value that is an atom of its own.
    pub(super) fn opaque(
        &mut self,
        id: Id,
        (low, high): (i128, i128),
        facts: impl FnOnce(&Polynomial) -> Vec<Polynomial>,
    ) -> Form {
        let (least, most) = self.function[id].ty.range();
        let atom = if self.is_host[id.index()] {
            // The same expression may stand elsewhere, where these facts need not hold. The host
            // can be asked instead.
            let node = self.prover.oracle.program().import(self.function, id);
            self.prover.atom(Meaning::Host(node), (least, most), no_facts)
        } else {
            self.prover.atom(Meaning::Value(id), (low.max(least), high.min(most)), facts)
        };
        Form::of(atom.into())
    }

    /// An unsigned value that exceeds none of these.
    pub(super) fn at_most(&mut self, id: Id, limits: &[Id]) -> Form {
        let limits: Vec<_> = limits.iter().map(|&limit| self.exact(limit)).collect();
        let highs = limits.iter().filter_map(|limit| self.prover.interval(limit));
        let high = highs.map(|(_, high)| high).min().unwrap_or(i128::MAX);
        self.opaque(id, (0, high), |own| limits.iter().map(|limit| limit - own).collect())
    }

    fn one_of(
        &mut self,
        id: Id,
        cases: Vec<Case>,
        facts: impl FnOnce(&Polynomial) -> Vec<Polynomial>,
    ) -> Form {
        let widest = (i128::MIN, i128::MAX);
        let intervals = cases.iter().map(|case| self.prover.interval(&case.value));
        let hull = intervals
            .map(|interval| interval.unwrap_or(widest))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let form = self.opaque(id, hull.unwrap_or(widest), facts);
        if let Some(atom @ Atom::Device(_)) = form.exact.as_atom()
            && cases.len() <= MOST_CASES
        {
            self.prover.set_cases(atom, cases);
        }
        form
    }

    /// The phi of a block.
    fn merge(&mut self, id: Id, region: Id, number: usize) -> Form {
        let arrivals = self.arrivals.get(&region).map_or(&[][..], Vec::as_slice);
        let case = |arrival: &super::Arrival| Case {
            value: arrival.values[number].clone().expect("what a relevant phi takes is relevant"),
            facts: arrival.facts.clone(),
        };
        let fit = arrivals.iter().map(|arrival| arrival.fits[number]).reduce(super::Fit::and);
        self.findings.fits.insert(id, fit.unwrap_or_default());
        self.one_of(id, arrivals.iter().map(case).collect(), no_facts)
    }

    fn extreme(&mut self, id: Id, binary: Binary, a: Id, b: Id) -> Form {
        let (x, y) = (self.exact(a), self.exact(b));
        let sign = if binary == Binary::Min { 1 } else { -1 };
        let lead = |winner: &Polynomial, loser: &Polynomial| &(loser - winner) * sign;
        for (winner, own, other) in [(a, &x, &y), (b, &y, &x)] {
            if self.prover.is_always_at_most(&0.into(), &lead(own, other)) {
                self.findings.same_as.insert(id, winner);
                return Form::of(own.clone());
            }
        }
        let case =
            |own: &Polynomial, other| Case { value: own.clone(), facts: vec![lead(own, other)] };
        self.one_of(id, vec![case(&x, &y), case(&y, &x)], |own| vec![lead(own, &x), lead(own, &y)])
    }

    fn mask(&mut self, id: Id, a: Id, b: Id) -> Form {
        let (function, ty) = (self.function, self.function[id].ty);
        let (a, b) = if function.constant(a).is_some() { (b, a) } else { (a, b) };
        match function.constant(b).map(|bits| ty.number(bits)) {
            Some(mask @ 0..) if (mask as u128 + 1).is_power_of_two() => {
                // The low bits are the same whether or not the value has wrapped.
                let value = self.form(a).wrapped.clone();
                self.divide(id, value, (mask + 1).into(), Meaning::Remainder)
            }
            Some(mask @ 0..) if ty.is_signed() => self.opaque(id, (0, mask), no_facts),
            _ if ty.is_signed() => self.unknown(id),
            _ => self.at_most(id, &[b, a]),
        }
    }

    fn division(&mut self, id: Id, dividend: Id, divisor: Polynomial, part: Part) -> Form {
        let (value, is_signed) = (self.exact(dividend), self.function[id].ty.is_signed());
        let is_quotient = self.function[id].op != Op::Binary(Binary::Rem);
        if self.is_host[id.index()]
            && is_quotient
            && !is_signed
            && let Some(by @ 1..) = divisor.as_constant()
            && self.function.constant(self.function.operands(id)[1]).is_some()
            && self.is_named(dividend, &value)
        {
            return self.host_quotient(id, &value, by);
        }
        let is_natural = !self.is_host[id.index()]
            && (!is_signed || self.prover.is_at_most(&0.into(), &value))
            && self.prover.is_at_most(&1.into(), &divisor);
        if !is_natural {
            return if is_signed { self.unknown(id) } else { self.at_most(id, &[dividend]) };
        }
        self.findings.never_wraps.insert(id);
        self.divide(id, value, divisor, part)
    }

    /// Whether a polynomial is the host's own name for a value, and so equal to it anywhere.
    fn is_named(&mut self, id: Id, value: &Polynomial) -> bool {
        *value == Atom::Host(self.prover.oracle.program().import(self.function, id)).into()
    }

    /// An unsigned value of the host over a constant, as in `x.len() / 2`.
    fn host_quotient(&mut self, id: Id, dividend: &Polynomial, divisor: i128) -> Form {
        let meaning = Meaning::Host(self.prover.oracle.program().import(self.function, id));
        let interval = (0, self.function[id].ty.range().1 / divisor);
        let atom = self.prover.atom(meaning, interval, |own| {
            let left = dividend - &(own * divisor);
            vec![&-&left + (divisor - 1), left]
        });
        Form::of(atom.into())
    }

    /// The quotient or the remainder. A constant divisor takes out the terms that it divides, so
    /// that `(256 * block + thread) / 32` is `8 * block + thread / 32`.
    fn divide(&mut self, id: Id, value: Polynomial, divisor: Polynomial, part: Part) -> Form {
        let is_quotient = matches!(part(0.into(), 0.into()), Meaning::Quotient(..));
        let constant = divisor.as_constant();
        let (whole, rest) = match constant {
            Some(divisor) => value.divide(&Monomial::default(), divisor),
            None => (0.into(), value),
        };
        // The interval of a product of lengths overflows, but an operand lies within its type.
        let (of_type, interval) = (self.function[id].ty.range(), |it| self.prover.interval(it));
        let largest = interval(&divisor).unwrap_or(of_type).1;
        let of_rest = interval(&rest).or(constant.is_none().then_some(of_type));
        let (Some((low, high)), false) = (of_rest, self.is_host[id.index()]) else {
            return self.unknown(id);
        };
        if constant.is_some_and(|divisor| low >= 0 && high < divisor) {
            return Form::of(if is_quotient { whole } else { rest });
        }
        let meaning = part(rest.clone(), divisor.clone());
        if !is_quotient {
            let atom = self.prover.atom(meaning, (0, largest - 1), |own| {
                let within = (low >= 0).then(|| &rest - own);
                [&(&divisor - own) - 1].into_iter().chain(within).collect()
            });
            return Form::of(atom.into());
        }
        let interval = constant.map_or((0, high), |by| (low.div_euclid(by), high.div_euclid(by)));
        let atom = self.prover.atom(meaning, interval, |own| {
            let left = &rest - &(own * &divisor);
            let within = constant.is_none().then(|| &rest - own);
            [&(&divisor - &left) - 1, left].into_iter().chain(within).collect()
        });
        Form::of(&whole + &atom.into())
    }
}

/// [`Meaning::Quotient`] or [`Meaning::Remainder`].
type Part = fn(Polynomial, Polynomial) -> Meaning;

pub(super) fn no_facts(_: &Polynomial) -> Vec<Polynomial> {
    Vec::new()
}
