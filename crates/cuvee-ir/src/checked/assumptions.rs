//! What a kernel is compiled to rely on about its launches.
//!
//! A proof that comes down to a question about the arguments asks the launch at hand. The answer
//! is kept, and the compiled kernel serves every later launch that gives the same answers. That is
//! how a bound is checked once on the host, and not by each thread.

use std::collections::{BTreeMap, BTreeSet};

use super::host::{Arguments, HostId, HostProgram};
use super::symbolic::{Atom, Polynomial};
use crate::{Axis, Op, Special, Type};

/// Arguments are taken to be this small when there is no launch to ask, and a condition that only
/// larger ones could meet is not worth a kernel of its own.
const USUAL_LIMIT: i128 = 1 << 31;

/// An array of this length is longer than a block's share of it.
const LONG: i128 = 1 << 14;

/// A condition with a constant this large only rules out the overflow of 64 bits.
const OVERFLOW_LIMIT: i128 = 1 << 62;

/// The answers that a compiled kernel rests on.
#[derive(Clone, Debug, Default)]
pub(super) struct Assumptions {
    pub program: HostProgram,
    /// Polynomials without a constant term, each with its least and greatest value.
    ranges: BTreeMap<Polynomial, (i128, i128)>,
    /// Whether a polynomial is a multiple of a number.
    multiples: BTreeSet<(Polynomial, i128, bool)>,
}

impl Assumptions {
    pub fn hold_for(&self, arguments: Arguments<'_>) -> bool {
        let numbers = self.program.numbers(arguments);
        let is_within = |(polynomial, &(low, high)): (&Polynomial, _)| {
            polynomial.at(&numbers).is_some_and(|value| low <= value && value <= high)
        };
        let agrees = |(polynomial, factor, is_multiple): &(Polynomial, i128, bool)| {
            polynomial.at(&numbers).is_some_and(|value| (value % factor == 0) == *is_multiple)
        };
        self.ranges.iter().all(is_within) && self.multiples.iter().all(agrees)
    }

    fn keep_positive(&mut self, polynomial: &Polynomial) {
        let constant = polynomial.constant_term();
        let variable = polynomial - constant;
        let Some(&(_, leading)) = variable.terms().first() else { return };
        let key = if leading > 0 { variable } else { -&variable };
        let (low, high) = self.ranges.entry(key).or_insert((i128::MIN, i128::MAX));
        if leading > 0 {
            *low = (1 - constant).max(*low);
        } else {
            *high = (constant - 1).min(*high);
        }
    }
}

pub(super) struct Checkpoint {
    ranges: BTreeMap<Polynomial, (i128, i128)>,
    granted: usize,
}

/// Answers questions about the arguments, and keeps the answers that are relied on.
pub(super) struct Oracle<'a> {
    /// The launch at hand. With none, whatever usual arguments could meet is taken to hold.
    arguments: Option<Arguments<'a>>,
    numbers: Vec<i128>,
    /// Whether it answers only what hardly any kernel could do without.
    is_sparing: bool,
    /// Whether, with no launch to ask, it denies what only short arrays could meet. Blocks that stay
    /// apart only while an array is shorter than one of them are a mistake, not a requirement.
    pub expects_long_arrays: bool,
    pub assumptions: Assumptions,
    /// Each condition that was relied on, in order.
    pub granted: Vec<Polynomial>,
}

impl<'a> Oracle<'a> {
    pub fn new(arguments: Option<Arguments<'a>>, is_sparing: bool) -> Self {
        let (numbers, assumptions, granted) = Default::default();
        Self { arguments, numbers, is_sparing, expects_long_arrays: false, assumptions, granted }
    }

    pub fn program(&mut self) -> &mut HostProgram {
        &mut self.assumptions.program
    }

    pub fn grid_size(&mut self, axis: Axis) -> HostId {
        self.program().add(Op::Special(Special::GridSize(axis)), Type::U32, &[])
    }

    pub fn is_grid_size(&self, atom: Atom) -> bool {
        let Atom::Host(id) = atom else { return false };
        matches!(self.assumptions.program.op(id), Op::Special(Special::GridSize(_)))
    }

    fn value(&mut self, polynomial: &Polynomial, arguments: Arguments<'_>) -> Option<i128> {
        self.assumptions.program.run(arguments, &mut self.numbers);
        polynomial.at(&self.numbers)
    }

    /// Whether a polynomial of the host is positive, unless that is not worth asking.
    /// Nothing is kept until the answer is given to [`rely_on`](Self::rely_on).
    pub fn is_positive(&mut self, polynomial: &Polynomial) -> Option<bool> {
        let least = if self.expects_long_arrays && self.arguments.is_none() { LONG } else { 0 };
        let usual = |atom| (if self.is_grid_size(atom) { 1 } else { least }, USUAL_LIMIT);
        let is_possible = polynomial.interval(usual).is_some_and(|(_, most)| most > 0);
        let is_essential = polynomial.constant_term() >= OVERFLOW_LIMIT
            || polynomial.atoms().all(|atom| self.is_grid_size(atom));
        if !is_possible || self.is_sparing && !is_essential {
            return None;
        }
        let Some(arguments) = self.arguments else { return Some(true) };
        self.value(polynomial, arguments).map(|value| value > 0)
    }

    /// Keeps an answer. A no is kept too, so that a launch which could have a quicker kernel does
    /// not get this one just because it came first.
    pub fn rely_on(&mut self, polynomial: &Polynomial, is_positive: bool) {
        if is_positive {
            self.assumptions.keep_positive(polynomial);
            self.granted.push(polynomial.clone());
        } else {
            self.assumptions.keep_positive(&(&-polynomial + 1));
        }
    }

    /// The answers so far, to [go back](Self::roll_back) to if what is tried next comes to nothing.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { ranges: self.assumptions.ranges.clone(), granted: self.granted.len() }
    }

    /// Forgets what has been found positive or not since. Nothing that was concluded from that may
    /// be kept.
    pub fn roll_back(&mut self, Checkpoint { ranges, granted }: Checkpoint) {
        self.assumptions.ranges = ranges;
        self.granted.truncate(granted);
    }

    /// Asks, and keeps the answer.
    pub fn assume_positive(&mut self, polynomial: &Polynomial) -> bool {
        if let Some(constant) = polynomial.as_constant() {
            return constant > 0;
        }
        let answer = self.is_positive(polynomial);
        answer.inspect(|&answer| self.rely_on(polynomial, answer)).unwrap_or(false)
    }

    pub fn assume_equal(&mut self, value: HostId, number: i128) -> bool {
        let difference = &Polynomial::from(Atom::Host(value)) - number;
        self.assume_positive(&(&-&difference + 1)) && self.assume_positive(&(&difference + 1))
    }

    /// Asks whether a polynomial of the host is a multiple of `factor`, and keeps the answer.
    pub fn assume_multiple(&mut self, polynomial: &Polynomial, factor: i128) -> bool {
        let (_, rest) = polynomial.partition(|_, coefficient| coefficient % factor == 0);
        if self.is_sparing || rest.leading_atom().is_none() {
            return rest.as_constant() == Some(0);
        }
        let Some(arguments) = self.arguments else { return true };
        let Some(value) = self.value(&rest, arguments) else { return false };
        self.assumptions.multiples.insert((rest, factor, value % factor == 0));
        value % factor == 0
    }
}
