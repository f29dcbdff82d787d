//! Finds the digits of an output's indices.
//!
//! A *coordinate* is a function of the element, given as a polynomial for each access. The indices
//! are coordinates. If an index is `q * m + r` with `r` always in one range of length `m`, then `q`
//! and `r` are coordinates too, as the digits of a number are. Once some coordinate is the block's
//! own index, the element tells which block reaches it.

use std::collections::VecDeque;

use super::mirror::Mirror;
use crate::checked::access::ArrayAccess;
use crate::checked::symbolic::{Analysis, Atom, Grounds, Meaning, Monomial, Polynomial, Prover};
use crate::{Axis, Id};

const MOST_COORDINATES: usize = 40;

/// A polynomial for each element that an access takes along its span.
type Coordinate = Vec<Polynomial>;

/// What a search may ask of the launch. Each answer ties the kernel to such launches.
#[derive(Clone, Copy)]
pub(super) struct Asking {
    /// Whether a digit may fit its constant base only because the grid is small, as in
    /// `1024 * block.y + 32 * block.x`.
    pub may_limit_grid: bool,
    /// Whether it goes on asking once the blocks are apart.
    pub is_thorough: bool,
}

/// One element of an access.
struct Site {
    access: Id,
    offset: u32,
    facts: Vec<Polynomial>,
    facts_before_checks: usize,
}

pub(super) struct Search<'p, 'f, 'o, 'a> {
    analysis: &'p mut Analysis<'f, 'o, 'a>,
    mirrors: &'p [Mirror],
    sites: Vec<Site>,
    /// The indices, and then what follows from them.
    coordinates: Vec<Coordinate>,
    axes: usize,
}

impl<'p, 'f, 'o, 'a> Search<'p, 'f, 'o, 'a> {
    pub fn new(
        analysis: &'p mut Analysis<'f, 'o, 'a>,
        accesses: &[ArrayAccess<'_>],
        mirrors: &'p [Mirror],
    ) -> Self {
        let axes = accesses.iter().map(|access| access.checks.len()).min().unwrap_or(0);
        let (mut sites, mut coordinates) = (Vec::new(), vec![Vec::new(); axes]);
        for access in accesses {
            let visit = &analysis.findings.visits[&access.id];
            for offset in 0..access.span() {
                let (facts, facts_before_checks) = (visit.facts.clone(), visit.facts_before_checks);
                sites.push(Site { access: access.id, offset, facts, facts_before_checks });
                for (axis, coordinate) in coordinates.iter_mut().enumerate() {
                    let is_last = axis + 1 == access.checks.len();
                    coordinate
                        .push(&visit.indices[axis] + i128::from(offset) * i128::from(is_last));
                }
            }
        }
        let mut this = Self { analysis, mirrors, sites, coordinates, axes };
        for axis in 0..axes {
            this.drop_first_rounds(axis);
            this.unify(axis);
        }
        this
    }

    /// Asks the prover something under the facts of a site.
    fn at<R>(&mut self, site: usize, ask: impl FnOnce(&mut Prover<'o, 'a>) -> R) -> R {
        std::mem::swap(&mut self.analysis.prover.facts, &mut self.sites[site].facts);
        let answer = ask(&mut self.analysis.prover);
        std::mem::swap(&mut self.analysis.prover.facts, &mut self.sites[site].facts);
        answer
    }

    /// What is asked of the launch leaves the access's own bounds aside. Those would turn a
    /// question about a pitch into one about the array being shorter than that.
    fn is_at_most(&mut self, site: usize, [low, high]: [&Polynomial; 2], may_ask: bool) -> bool {
        let kept = self.sites[site].facts_before_checks;
        self.at(site, |prover| {
            prover.is_always_at_most(low, high)
                || may_ask && {
                    let bounds = prover.facts.split_off(kept);
                    let holds = prover.prove(&(&(high - low) + 1), Grounds::Launch).is_some();
                    prover.facts.extend(bounds);
                    holds
                }
        })
    }

    fn are_equal(&mut self, site: usize, a: &Polynomial, b: &Polynomial) -> bool {
        a == b && !a.is_lost()
            || self
                .at(site, |prover| prover.is_always_at_most(a, b) && prover.is_always_at_most(b, a))
    }

    /// A loop that reaches an access only in its first round adds nothing to that index.
    fn drop_first_rounds(&mut self, axis: usize) {
        for site in 0..self.sites.len() {
            for atom in self.coordinates[axis][site].clone().atoms() {
                let is_round =
                    matches!(self.analysis.prover.knowledge(atom).meaning, Meaning::Iteration(_));
                if is_round && self.are_equal(site, &atom.into(), &0.into()) {
                    let index = &mut self.coordinates[axis][site];
                    *index = index.substitute(atom, &0.into());
                }
            }
        }
    }

    /// In `if i == 0 { out[0] = .. } else { out[i] = .. }`, both indices are `i`.
    fn unify(&mut self, axis: usize) {
        let mut coordinate = self.coordinates[axis].clone();
        let Some(usual) = coordinate.iter().find(|index| !index.is_host()).cloned() else { return };
        for (site, index) in coordinate.iter_mut().enumerate() {
            let can_compare = self.analysis.exists_at(&usual, self.sites[site].access);
            if index.is_host() && can_compare && self.are_equal(site, index, &usual) {
                *index = usual.clone();
            }
        }
        self.coordinates[axis] = coordinate;
    }

    /// Takes the coordinates apart as far as holds in any launch, and asks only when that has run out.
    pub fn find_digits(&mut self, asking: Asking) {
        let (mut next, mut unsplit) = (0, VecDeque::new());
        while self.coordinates.len() < MOST_COORDINATES {
            let found = if let Some(coordinate) = self.coordinates.get(next).cloned() {
                let digits = self.split(&coordinate, None);
                let source =
                    |mirror: &Mirror| coordinate.iter().map(|it| mirror.source(it)).collect();
                let mut found = self.rejoin(next);
                found.extend(self.mirrors.iter().filter_map(source));
                unsplit.extend(digits.is_none().then_some(coordinate));
                next += 1;
                digits.into_iter().flatten().chain(found).collect()
            } else if let Some(coordinate) = unsplit.pop_front()
                && (asking.is_thorough || self.shares_a_read_axis())
            {
                self.split(&coordinate, Some(asking)).map_or_else(Vec::new, Vec::from)
            } else {
                break;
            };
            for found in found {
                if !self.coordinates.contains(&found) && !found.iter().any(Polynomial::is_lost) {
                    self.coordinates.push(found);
                }
            }
        }
    }

    /// For each access and each place in its span, the coordinates that are not indices.
    pub fn digits(&self) -> Vec<((Id, u32), Vec<Polynomial>)> {
        let of_site = |(number, site): (usize, &Site)| {
            let digits = self.coordinates[self.axes..].iter().map(|all| all[number].clone());
            ((site.access, site.offset), digits.collect())
        };
        self.sites.iter().enumerate().map(of_site).collect()
    }

    /// The two digits of a coordinate in the first base that fits, of those that its terms suggest.
    fn split(
        &mut self,
        coordinate: &Coordinate,
        asking: Option<Asking>,
    ) -> Option<[Coordinate; 2]> {
        if coordinate.iter().all(Polynomial::is_host) {
            return None;
        }
        let terms = coordinate.iter().flat_map(Polynomial::terms);
        let mut bases: Vec<_> = terms
            .filter(|(monomial, _)| !monomial.atoms().is_empty())
            .map(|(monomial, coefficient)| (monomial.host_part(), coefficient.abs()))
            .filter(|base| *base != (Monomial::default(), 1))
            .filter(|base| asking.is_none_or(|it| it.may_limit_grid || !base.0.atoms().is_empty()))
            .collect();
        bases.sort_by_key(|(monomial, factor)| (monomial.atoms().len(), *factor, monomial.clone()));
        bases.dedup();
        // A part that is the same for every access only moves all the elements alike.
        let (common, _) = coordinate[0].partition(|monomial, _| monomial.is_host());
        let moved: Coordinate = coordinate.iter().map(|index| index - &common).collect();
        let mirrored: Coordinate = moved.iter().map(|index| -index).collect();
        let mut versions = vec![coordinate, &moved, &mirrored];
        versions.dedup();
        let mut attempts =
            versions.into_iter().flat_map(|all| bases.iter().map(move |by| (all, by)));
        attempts.find_map(|(coordinate, base)| {
            let before = asking.map(|_| self.analysis.prover.oracle.checkpoint());
            let digits = self.split_by(coordinate, base, asking.is_some());
            if let (None, Some(before)) = (&digits, before) {
                self.analysis.prover.oracle.roll_back(before);
            }
            digits
        })
    }

    fn split_by(
        &mut self,
        coordinate: &Coordinate,
        (monomial, factor): &(Monomial, i128),
        may_ask: bool,
    ) -> Option<[Coordinate; 2]> {
        let (high, low): (Coordinate, Coordinate) =
            coordinate.iter().map(|index| index.divide(monomial, *factor)).unzip();
        let base = Polynomial::term(monomial.clone(), *factor);
        let lowest = low
            .iter()
            .map(|digit| self.analysis.prover.interval(digit).map(|range| range.0))
            .min()?;
        let mut starts = vec![0];
        starts.extend(lowest.filter(|&lowest| lowest != 0 && lowest.abs() < 1 << 20));
        let fits = |start: i128| {
            let (first, last) = (start.into(), &base + (start - 1));
            let is_within = |(site, digit)| {
                self.is_at_most(site, [&first, digit], may_ask)
                    && self.is_at_most(site, [digit, &last], may_ask)
            };
            low.iter().enumerate().all(is_within)
        };
        starts.into_iter().any(fits).then_some([high, low])
    }

    /// From `i / n` and `i % n` follows `i`. This gives all that follow from one coordinate and an
    /// earlier one.
    fn rejoin(&self, number: usize) -> Vec<Coordinate> {
        let own = &self.coordinates[number];
        let pairs =
            self.coordinates[..number].iter().flat_map(|other| [(own, other), (other, own)]);
        let whole = |(high, low): (&Coordinate, &Coordinate)| {
            let remainders = low[0].atoms().filter_map(|atom| self.as_division(atom, false));
            let quotients = high[0].atoms().filter_map(|atom| self.as_division(atom, true));
            remainders.chain(quotients).find_map(|(_, divisor)| {
                high.iter().zip(low).map(|(high, low)| self.join(high, low, divisor)).collect()
            })
        };
        pairs.filter_map(whole).collect()
    }

    /// `high * divisor + low`, if a quotient by that divisor cancels in it.
    fn join(
        &self,
        high: &Polynomial,
        low: &Polynomial,
        divisor: &Polynomial,
    ) -> Option<Polynomial> {
        let find = |digit: &Polynomial, is_quotient| {
            let division = |atom| Some((atom, self.as_division(atom, is_quotient)?));
            digit.atoms().filter_map(division).find(|(_, (_, by))| *by == divisor)
        };
        let joined = &(high * divisor) + low;
        let (joined, quotient) = match find(low, false) {
            Some((remainder, (dividend, _))) => {
                let mut quotients = self.quotients(dividend, divisor);
                let quotient = quotients.find(|&it| high.atoms().any(|atom| atom == it))?;
                (
                    joined.substitute(remainder, &(dividend - &(divisor * &quotient.into()))),
                    quotient,
                )
            }
            None => (joined, find(high, true)?.0),
        };
        let has_cancelled = joined.atoms().all(|atom| atom != quotient);
        has_cancelled.then_some(joined)
    }

    /// The atoms that are this quotient. `i / w / h` may also be written `i / (w * h)`.
    fn quotients(&self, dividend: &Polynomial, divisor: &Polynomial) -> impl Iterator<Item = Atom> {
        let inner = dividend.as_atom().and_then(|atom| self.as_division(atom, true));
        let at_once = inner.map(|(whole, first)| (whole.clone(), first * divisor));
        let forms = [(dividend.clone(), divisor.clone())].into_iter().chain(at_once);
        let forms = forms.filter(|(dividend, divisor)| !dividend.is_lost() && !divisor.is_lost());
        forms.filter_map(|(dividend, by)| {
            self.analysis.prover.find(&Meaning::Quotient(dividend, by))
        })
    }

    /// The dividend and the divisor of a quotient or a remainder, if the divisor is the same in the
    /// whole launch.
    fn as_division(&self, atom: Atom, is_quotient: bool) -> Option<(&Polynomial, &Polynomial)> {
        match (&self.analysis.prover.knowledge(atom).meaning, is_quotient) {
            (Meaning::Quotient(a, b), true) | (Meaning::Remainder(a, b), false) => {
                b.is_host().then_some((a, b))
            }
            _ => None,
        }
    }

    /// The axes along which two blocks might reach one element.
    pub fn shared_axes(&mut self) -> Vec<Axis> {
        Axis::ALL.into_iter().filter(|&axis| !self.separates(axis)).collect()
    }

    fn shares_a_read_axis(&mut self) -> bool {
        let shared = self.shared_axes();
        shared
            .into_iter()
            .any(|axis| self.analysis.prover.find(&Meaning::BlockIndex(axis)).is_some())
    }

    /// Whether the element tells the block's place along an axis.
    fn separates(&mut self, axis: Axis) -> bool {
        let Some(block) = self.analysis.prover.find(&Meaning::BlockIndex(axis)) else {
            return false;
        };
        let (own, sites) = (Polynomial::from(block), 0..self.sites.len());
        let is_block_index = |index: &&Polynomial| {
            let (_, varying) = index.partition(|monomial, _| monomial.is_host());
            matches!(varying.terms(), [(monomial, _)] if monomial.atoms() == [block])
        };
        let coordinates = self.coordinates.clone();
        let tells = |coordinate: &Coordinate| {
            coordinate.iter().find(is_block_index).is_some_and(|usual| {
                coordinate
                    .iter()
                    .enumerate()
                    .all(|(site, index)| self.are_equal(site, index, usual))
            })
        };
        coordinates.iter().any(tells)
            || sites.into_iter().all(|site| self.are_equal(site, &own, &0.into()))
    }
}
