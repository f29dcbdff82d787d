//! Packs a function's registers into few rows.
//!
//! Compilers use a fresh PTX register for nearly every value. A row for each would make a warp too
//! large for the host's caches, so registers whose lifetimes do not overlap share one.

use super::{Lowered, Op, Slot, unsupported};
use crate::limits;

/// The operations during which a register must keep its row.
#[derive(Clone, Copy)]
struct Lifetime {
    first: usize,
    last: usize,
    wide: bool,
    /// Whether it is always written before it is read, within one basic block.
    local: bool,
}

fn slots(op: &mut Op) -> impl Iterator<Item = (&mut Slot, bool)> {
    let overwrites = op.guard.is_none();
    let read = op.src.iter_mut().chain(op.guard.as_mut().map(|guard| &mut guard.0));
    let all =
        read.map(|slot| (slot, false)).chain(op.dst.iter_mut().map(move |slot| (slot, overwrites)));
    all.filter(|(slot, _)| !slot.is_constant())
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

fn lifetimes(ops: &mut [Op], temporary: &[bool]) -> Vec<Option<Lifetime>> {
    let mut is_target = vec![false; ops.len()];
    ops.iter_mut().flat_map(Op::targets).for_each(|target| is_target[*target as usize] = true);
    let mut lifetimes = vec![None; temporary.len()];
    let mut latest_entry = 0;
    for (index, op) in ops.iter_mut().enumerate() {
        if is_target[index] {
            latest_entry = index;
        }
        for (slot, overwritten) in slots(op) {
            let (wide, local) = (slot.is_wide(), overwritten || temporary[slot.index()]);
            let fresh = Lifetime { first: index, last: index, wide, local };
            let lifetime = lifetimes[slot.index()].get_or_insert(fresh);
            lifetime.last = index;
            lifetime.local &= lifetime.first >= latest_entry;
        }
    }
    let loops = enclosing_loops(ops);
    for lifetime in lifetimes.iter_mut().flatten().filter(|lifetime| !lifetime.local) {
        (lifetime.first, lifetime.last) = (loops[lifetime.first].0, loops[lifetime.last].1);
    }
    lifetimes
}

/// Renumbers the slots of `ops`, and returns how many rows they take.
pub(super) fn pack(ops: &mut [Op], temporary: &[bool]) -> Lowered<usize> {
    let lifetimes = lifetimes(ops, temporary);
    // Births come before deaths, so an operation's result never shares a row with another source.
    let mut events = Vec::new();
    for (register, lifetime) in lifetimes.iter().enumerate() {
        if let Some(lifetime) = lifetime {
            events
                .extend([2 * lifetime.first, 2 * lifetime.last + 1].map(|at| at << 32 | register));
        }
    }
    events.sort_unstable();
    // Lanes lie differently in narrow and wide rows, so a row never changes its width.
    let mut free = [Vec::new(), Vec::new()];
    let (mut rows, mut row_of) = (0, vec![0; lifetimes.len()]);
    for event in events {
        let register = event as u32 as usize;
        let free =
            &mut free[usize::from(lifetimes[register].is_some_and(|lifetime| lifetime.wide))];
        if event >> 32 & 1 == 1 {
            free.push(row_of[register]);
        } else {
            row_of[register] = free.pop().unwrap_or(rows);
            rows = rows.max(row_of[register] + 1);
        }
    }
    if rows > limits::LIVE_REGISTERS {
        let limit = limits::LIVE_REGISTERS;
        return unsupported(&format!("{rows} live registers exceed the limit of {limit}"));
    }
    for (slot, _) in ops.iter_mut().flat_map(slots) {
        *slot = Slot::register(row_of[slot.index()], slot.is_wide());
    }
    Ok(rows)
}
