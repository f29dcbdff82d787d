//! Packs a function's registers into few rows.
//!
//! Compilers use a fresh PTX register for nearly every value. A row for each would make a warp too
//! large for the host's caches, so registers whose lifetimes do not overlap share one.

use super::lowering::Role;
use super::{Kind, Lowered, Op, Slot, layout, unsupported};
use crate::limits;

/// The operations during which a register must keep its row.
#[derive(Clone, Copy)]
struct Lifetime {
    first: usize,
    last: usize,
    wide: bool,
    /// Whether it is always written before it is read, within one basic block.
    local: bool,
    /// Whether it is local, and no other lanes can run while it lives.
    private: bool,
}

fn slots(op: &mut Op) -> impl Iterator<Item = (&mut Slot, bool)> {
    let overwrites = op.guard.is_none();
    let (read, written) = op.slots();
    read.map(|slot| (slot, false)).chain(written.map(move |slot| (slot, overwrites)))
}

/// For each operation, the first and last of the outermost loop around it, or itself twice.
fn enclosing_loops(ops: &mut [Op]) -> Vec<(usize, usize)> {
    let mut reach: Vec<usize> = (0..ops.len()).collect();
    for (index, op) in ops.iter_mut().enumerate() {
        for &mut target in op.targets() {
            reach[target as usize] = reach[target as usize].max(index);
        }
    }
    let mut loops = Vec::with_capacity(ops.len());
    let mut end = 0;
    for (index, reach) in reach.into_iter().enumerate() {
        end = end.max(reach);
        if end == index {
            loops.resize(index + 1, (loops.len(), index));
        }
    }
    loops
}

fn lifetimes(ops: &mut [Op], roles: &[Role]) -> Vec<Option<Lifetime>> {
    let is_target = layout::targets(ops);
    let mut lifetimes = vec![None; roles.len()];
    let (mut latest_entry, mut latest_yield) = (0, 0);
    for (index, op) in ops.iter_mut().enumerate() {
        if is_target[index] {
            latest_entry = index;
        }
        if op.may_yield() {
            latest_yield = index + 1;
        }
        for (slot, overwritten) in
            slots(op).filter(|(slot, _)| roles[slot.index()] != Role::Invariant)
        {
            let (wide, local) =
                (slot.is_wide(), overwritten || roles[slot.index()] == Role::Temporary);
            let fresh = Lifetime { first: index, last: index, wide, local, private: local };
            let lifetime = lifetimes[slot.index()].get_or_insert(fresh);
            lifetime.last = index;
            lifetime.local &= lifetime.first >= latest_entry;
            lifetime.private &= lifetime.local && lifetime.first >= latest_yield;
        }
    }
    let loops = enclosing_loops(ops);
    for lifetime in lifetimes.iter_mut().flatten().filter(|lifetime| !lifetime.local) {
        (lifetime.first, lifetime.last) = (loops[lifetime.first].0, loops[lifetime.last].1);
    }
    lifetimes
}

/// Renumbers the slots, and returns how many rows they take.
pub(super) fn pack(prologue: &mut [Op], ops: &mut [Op], roles: &[Role]) -> Lowered<usize> {
    let lifetimes = lifetimes(ops, roles);
    // Births come before deaths, so an operation's result never shares a row with another source.
    let mut events = Vec::new();
    for (register, lifetime) in lifetimes.iter().enumerate() {
        if let Some(lifetime) = lifetime {
            events
                .extend([2 * lifetime.first, 2 * lifetime.last + 1].map(|at| at << 32 | register));
        }
    }
    events.sort_unstable();
    // Lanes lie differently in narrow and wide rows, so a row never changes its width. Private
    // registers keep to rows of their own, in which no waiting lane has anything.
    let mut free: [[Vec<usize>; 2]; 2] = Default::default();
    let (mut rows, mut row_of) = (2, vec![0; lifetimes.len()]);
    for op in &mut *prologue {
        (row_of[op.dst[0].index()], op.spare_lanes) = (rows, u32::MAX);
        rows += 1 + usize::from(op.dst[0].is_wide());
    }
    for event in events {
        let register = event as u32 as usize;
        let Some(Lifetime { wide, private, .. }) = lifetimes[register] else { continue };
        let free = &mut free[usize::from(wide)][usize::from(private)];
        if event >> 32 & 1 == 1 {
            free.push(row_of[register]);
        } else {
            row_of[register] = free.pop().unwrap_or(rows);
            rows = rows.max(row_of[register] + 1 + usize::from(wide));
        }
    }
    if rows > limits::LIVE_REGISTERS {
        let limit = limits::LIVE_REGISTERS;
        return unsupported(&format!("{rows} live registers exceed the limit of {limit}"));
    }
    for op in ops.iter_mut().filter(|op| op.guard.is_none()) {
        let is_private = lifetimes[op.dst[0].index()].is_some_and(|lifetime| lifetime.private);
        if is_private && matches!(op.kind, Kind::Vector(_) | Kind::LoadSharedWord(_)) {
            op.spare_lanes = u32::MAX;
        }
    }
    for (slot, _) in prologue.iter_mut().chain(ops).flat_map(slots) {
        *slot = Slot::new(row_of[slot.index()], slot.is_wide());
    }
    Ok(rows)
}
