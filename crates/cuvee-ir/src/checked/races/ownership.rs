//! Proves that no two blocks reach the same element of an output.
//!
//! A *coordinate* is a function of the element, given as a polynomial for each access. The indices
//! are coordinates. If an index is `q * m + r` with `r` always in one range of length `m`, then `q`
//! and `r` are coordinates too, as the digits of a number are. Once some coordinate is the block's
//! own index, the element tells which block reaches it.

use rustc_hash::FxHashMap;

use crate::checked::access::ArrayAccess;
use crate::checked::symbolic::{Analysis, Atom, Grounds, Meaning, Monomial, Polynomial, Prover};
use crate::{Axis, Id, MemoryId, MemoryKind, Refusal};

const MOST_COORDINATES: usize = 40;

/// A polynomial for each element that an access takes along its span.
type Coordinate = Vec<Polynomial>;

/// The coordinates of every output that is written plainly.
#[derive(Default)]
pub struct Ownership {
    /// For each access and each place in its span, the coordinates that are not indices.
    pub(super) digits: FxHashMap<(Id, u32), Vec<Polynomial>>,
}

/// Whether accesses to one array could race at all.
pub(super) fn can_race(accesses: &[ArrayAccess<'_>]) -> bool {
    accesses.iter().any(|access| access.writes) && accesses.iter().any(|access| !access.is_atomic)
}

/// The accesses that the checks answer for, by their array.
pub(super) fn by_array<'f>(
    analysis: &Analysis<'f, '_, '_>,
) -> Vec<(MemoryId, Vec<ArrayAccess<'f>>)> {
    let (function, mut arrays) = (analysis.function, Vec::<(_, Vec<_>)>::new());
    let counts = |access: &ArrayAccess<'_>| {
        !function[access.id].is_trusted && analysis.findings.visits.contains_key(&access.id)
    };
    for access in ArrayAccess::all(function).filter(counts) {
        match arrays.iter_mut().find(|array| array.0 == access.array.id) {
            Some((_, accesses)) => accesses.push(access),
            None => arrays.push((access.array.id, vec![access])),
        }
    }
    arrays
}

impl Ownership {
    /// With `is_demanded` off, it only finds the coordinates.
    pub fn prove(analysis: &mut Analysis<'_, '_, '_>, is_demanded: bool) -> Result<Self, Refusal> {
        let mut this = Self::default();
        analysis.prover.oracle.expects_long_arrays = true;
        for (_, accesses) in by_array(analysis) {
            let kind = accesses[0].array.memory.kind;
            if !can_race(&accesses) || kind != MemoryKind::Output {
                continue;
            }
            let mut search = Search::new(analysis, &accesses);
            let indices = search.coordinates.len();
            search.find_digits();
            let mut shared = search.shared_axes();
            let is_read = |&axis: &Axis| search.prover.find(&Meaning::BlockIndex(axis)).is_some();
            if shared.iter().any(is_read) {
                search.may_limit_grid = true;
                search.coordinates.truncate(indices);
                search.find_digits();
                shared = search.shared_axes();
            }
            for (number, site) in search.sites.iter().enumerate() {
                let digits = search.coordinates[indices..].iter().map(|all| all[number].clone());
                this.digits.insert((site.access, site.offset), digits.collect());
            }
            for axis in shared.into_iter().filter(|_| is_demanded) {
                // A kernel that never asks which block it is in is sound in a grid of one.
                let is_read = analysis.prover.find(&Meaning::BlockIndex(axis)).is_some();
                let blocks = analysis.grid_size(axis).into();
                if is_read || !analysis.prover.is_at_most(&blocks, &1.into()) {
                    return Err(refusal(analysis, &accesses, axis, is_read));
                }
            }
        }
        analysis.prover.oracle.expects_long_arrays = false;
        Ok(this)
    }
}

fn refusal(
    analysis: &Analysis<'_, '_, '_>,
    accesses: &[ArrayAccess<'_>],
    axis: Axis,
    is_read: bool,
) -> Refusal {
    let (name, axis) = (&accesses[0].array.memory.name, format!("{axis:?}").to_lowercase());
    let problem = format!("two blocks could reach the same element of `{name}`, and one writes it");
    let remedy = if is_read {
        format!(
            "Make every index a sum in which the block's place along {axis} has digits of its own, \
             as in `block * 256 + thread`, or take the elements by `share`, `cells` or `tiles`. \
             For indices that depend on data, go through `{name}.atomic()`."
        )
    } else {
        format!("The kernel does the same in every block along {axis}, so launch just one there.")
    };
    let mut lines: Vec<_> =
        accesses.iter().map(|access| (analysis.function.line(access.id), access.verb())).collect();
    lines.sort_by_key(|(line, verb)| (line.file(), line.line(), *verb));
    lines.dedup_by_key(|(line, verb)| (line.file(), line.line(), *verb));
    let at = |refusal: Refusal, &(line, verb)| refusal.at(line, format!("this {verb}"));
    lines.iter().take(6).fold(Refusal::new(problem, remedy), at)
}

/// One element of an access.
struct Site {
    access: Id,
    offset: u32,
    facts: Vec<Polynomial>,
    facts_before_checks: usize,
}

struct Search<'p, 'o, 'a> {
    prover: &'p mut Prover<'o, 'a>,
    sites: Vec<Site>,
    coordinates: Vec<Coordinate>,
    /// Whether a digit may fit its constant base only because the launch is small, as in
    /// `1024 * block.y + 32 * block.x`. That ties the kernel to such launches, so it comes last.
    may_limit_grid: bool,
}

impl<'p, 'o, 'a> Search<'p, 'o, 'a> {
    fn new(analysis: &'p mut Analysis<'_, 'o, 'a>, accesses: &[ArrayAccess<'_>]) -> Self {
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
        let prover = &mut analysis.prover;
        let mut this = Self { prover, sites, coordinates, may_limit_grid: false };
        for axis in 0..axes {
            this.drop_first_rounds(axis);
            this.unify(axis);
        }
        this
    }

    /// Asks the prover something under the facts of a site.
    fn at<R>(&mut self, site: usize, ask: impl FnOnce(&mut Prover<'o, 'a>) -> R) -> R {
        std::mem::swap(&mut self.prover.facts, &mut self.sites[site].facts);
        let answer = ask(self.prover);
        std::mem::swap(&mut self.prover.facts, &mut self.sites[site].facts);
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
                let is_round = matches!(self.prover.knowledge(atom).meaning, Meaning::Iteration(_));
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
            if index.is_host() && self.are_equal(site, index, &usual) {
                *index = usual.clone();
            }
        }
        self.coordinates[axis] = coordinate;
    }

    fn find_digits(&mut self) {
        let mut next = 0;
        while next < self.coordinates.len() && self.coordinates.len() < MOST_COORDINATES {
            let coordinate = self.coordinates[next].clone();
            let digits = self.split(&coordinate).into_iter().flatten();
            for found in digits.chain(self.rejoin(next)) {
                if !self.coordinates.contains(&found) && !found.iter().any(Polynomial::is_lost) {
                    self.coordinates.push(found);
                }
            }
            next += 1;
        }
    }

    /// The two digits of a coordinate in the first base that fits, of those that its terms suggest.
    fn split(&mut self, coordinate: &Coordinate) -> Option<[Coordinate; 2]> {
        if coordinate.iter().all(Polynomial::is_host) {
            return None;
        }
        let terms = coordinate.iter().flat_map(Polynomial::terms);
        let mut bases: Vec<_> = terms
            .filter(|(monomial, _)| !monomial.atoms().is_empty())
            .map(|(monomial, coefficient)| (monomial.host_part(), coefficient.abs()))
            .filter(|base| *base != (Monomial::default(), 1))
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
        attempts.find_map(|(coordinate, base)| self.split_by(coordinate, base))
    }

    fn split_by(
        &mut self,
        coordinate: &Coordinate,
        (monomial, factor): &(Monomial, i128),
    ) -> Option<[Coordinate; 2]> {
        let (high, low): (Coordinate, Coordinate) =
            coordinate.iter().map(|index| index.divide(monomial, *factor)).unzip();
        let base = Polynomial::term(monomial.clone(), *factor);
        let lowest =
            low.iter().map(|digit| self.prover.interval(digit).map(|range| range.0)).min()?;
        let mut starts = vec![0];
        starts.extend(lowest.filter(|&lowest| lowest != 0 && lowest.abs() < 1 << 20));
        let may_ask = self.may_limit_grid || base.as_constant().is_none();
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
            let divisor = low[0].atoms().find_map(|atom| self.as_remainder(atom))?.1.clone();
            let join = |(high, low): (&Polynomial, &Polynomial)| {
                let mut parts =
                    low.atoms().filter_map(|atom| Some((atom, self.as_remainder(atom)?)));
                let (atom, (dividend, _)) = parts.find(|(_, (_, by))| **by == divisor)?;
                let quotient =
                    self.prover.find(&Meaning::Quotient(dividend.clone(), divisor.clone()))?;
                let rest = dividend - &(&divisor * &quotient.into());
                let joined = &(high * &divisor) + &low.substitute(atom, &rest);
                let has_cancelled = joined.atoms().all(|atom| atom != quotient);
                has_cancelled.then_some(joined)
            };
            high.iter().zip(low).map(join).collect()
        };
        pairs.filter_map(whole).collect()
    }

    /// The dividend and the divisor of a remainder whose divisor is the same in the whole launch.
    fn as_remainder(&self, atom: Atom) -> Option<(&Polynomial, &Polynomial)> {
        match &self.prover.knowledge(atom).meaning {
            Meaning::Remainder(dividend, divisor) if divisor.is_host() => Some((dividend, divisor)),
            _ => None,
        }
    }

    /// The axes along which two blocks might reach one element.
    fn shared_axes(&mut self) -> Vec<Axis> {
        Axis::ALL.into_iter().filter(|&axis| !self.separates(axis)).collect()
    }

    /// Whether the element tells the block's place along an axis.
    fn separates(&mut self, axis: Axis) -> bool {
        let Some(block) = self.prover.find(&Meaning::BlockIndex(axis)) else { return false };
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
