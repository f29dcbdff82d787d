//! Proves that no two blocks reach the same element of an output.
//!
//! It looks for [digits](super::digits) of the indices that tell the block. If there are none, it
//! cuts the output into [parts](super::parts) and looks in each.

use rustc_hash::FxHashMap;

use super::digits::{Asking, Search};
use super::mirror::Mirror;
use super::parts;
use crate::checked::access::ArrayAccess;
use crate::checked::symbolic::{Analysis, Meaning, Polynomial};
use crate::{Axis, Id, MemoryId, MemoryKind, Refusal};

/// The coordinates of every output that is written plainly.
#[derive(Default)]
pub struct Ownership {
    /// For each access and each place in its span, the coordinates that are not indices.
    pub(super) digits: FxHashMap<(Id, u32), Vec<Polynomial>>,
    /// The [part](parts) of its output that each access keeps to, where an output has several.
    pub(super) parts: FxHashMap<Id, usize>,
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
    /// With `is_demanded` off, it only finds the coordinates. With `is_thorough` on, it finds those
    /// too that rest on the launch and only tell a block's threads apart.
    pub fn prove(
        analysis: &mut Analysis<'_, '_, '_>,
        is_demanded: bool,
        is_thorough: bool,
    ) -> Result<Self, Refusal> {
        let (mut this, mirrors) = (Self::default(), Mirror::all(analysis));
        analysis.prover.oracle.expects_long_arrays = true;
        for (_, accesses) in by_array(analysis) {
            if accesses[0].array.memory.kind != MemoryKind::Output || !can_race(&accesses) {
                continue;
            }
            let search = |this: &mut Self, analysis: &mut _, accesses: &_, may_limit_grid| {
                this.search(analysis, accesses, &mirrors, Asking { may_limit_grid, is_thorough })
            };
            // What ties the kernel to some grids is tried only when nothing else has worked.
            if let Ok(unread) = search(&mut this, analysis, &accesses[..], false) {
                demand_one_block(analysis, &accesses, &unread, is_demanded)?;
                continue;
            }
            for (number, part) in parts::split(analysis, &accesses, &mirrors).iter().enumerate() {
                this.parts.extend(part.iter().map(|access| (access.id, number)));
                if can_race(part) {
                    let (Ok(shared) | Err(shared)) = search(&mut this, analysis, part, false)
                        .or_else(|_| search(&mut this, analysis, part, true));
                    demand_one_block(analysis, part, &shared, is_demanded)?;
                }
            }
        }
        analysis.prover.oracle.expects_long_arrays = false;
        Ok(this)
    }

    /// Finds the coordinates of these accesses, and gives the axes along which two blocks might
    /// still reach one element. If the kernel reads one of those, the search has failed, and what
    /// it asked of the launch is taken back.
    fn search(
        &mut self,
        analysis: &mut Analysis<'_, '_, '_>,
        accesses: &[ArrayAccess<'_>],
        mirrors: &[Mirror],
        asking: Asking,
    ) -> Result<Vec<Axis>, Vec<Axis>> {
        let before = analysis.prover.oracle.checkpoint();
        let mut search = Search::new(analysis, accesses, mirrors);
        search.find_digits(asking);
        let (shared, digits) = (search.shared_axes(), search.digits());
        if shared.iter().any(|&axis| is_read(analysis, axis)) {
            analysis.prover.oracle.roll_back(before);
            return Err(shared);
        }
        self.digits.extend(digits);
        Ok(shared)
    }
}

/// Whether the kernel asks for its block's place along an axis.
fn is_read(analysis: &Analysis<'_, '_, '_>, axis: Axis) -> bool {
    analysis.prover.find(&Meaning::BlockIndex(axis)).is_some()
}

/// A kernel that never asks which block it is in is sound in a grid of one.
fn demand_one_block(
    analysis: &mut Analysis<'_, '_, '_>,
    accesses: &[ArrayAccess<'_>],
    axes: &[Axis],
    is_demanded: bool,
) -> Result<(), Refusal> {
    for &axis in axes.iter().filter(|_| is_demanded) {
        let (is_read, blocks) = (is_read(analysis, axis), analysis.grid_size(axis).into());
        if is_read || !analysis.prover.is_at_most(&blocks, &1.into()) {
            return Err(refusal(analysis, accesses, axis, is_read));
        }
    }
    Ok(())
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
             If they differ for a reason that this cannot show, or depend on data, use the `load` and \
             `store` of `{name}.atomic()`."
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
