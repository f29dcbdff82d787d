//! Looks for two threads that reach one element, and says so in words.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::state::Pending;
use super::touch::{Column, Touch};
use crate::checked::access::ArrayAccess;
use crate::checked::symbolic::gcd;
use crate::checked::threads::Threads;
use crate::{Function, Refusal, WARP_SIZE};

/// A thread of an earlier touch and another of a later one that may reach the same element.
pub fn find(earlier: &Touch, since: Pending, later: &Touch) -> Option<[usize; 2]> {
    let could_race = (earlier.array, earlier.part) == (later.array, later.part)
        && (earlier.writes || later.writes)
        && !(earlier.is_atomic && later.is_atomic);
    if !could_race {
        return None;
    }
    let plain = earlier.indices.iter().zip(&later.indices);
    let anchors = earlier.anchors.iter().filter(|own| since.keeps(own.latest)).filter_map(|own| {
        let other =
            later.anchors.iter().find(|other| (other.axis, &other.base) == (own.axis, &own.base));
        Some((&own.offset, &other?.offset))
    });
    let mut columns = Vec::new();
    for (a, b) in plain.chain(earlier.digits.iter().zip(&later.digits)).chain(anchors) {
        match gcd(a.modulus, b.modulus) {
            0 if a.extent.1 < b.extent.0 || b.extent.1 < a.extent.0 => return None,
            1 => {}
            modulus => columns.push(([a, b], modulus as i128)),
        }
    }
    // Equal elements get equal keys. The rare converse would only refuse a sound kernel.
    let key = |side: usize, thread: usize| {
        let mut hasher = FxHasher::default();
        for (pair, modulus) in &columns {
            let residue = pair[side].lanes.at(thread).residue;
            hasher.write_i128(residue.checked_rem_euclid(*modulus).unwrap_or(residue));
        }
        hasher.finish()
    };
    let mut reached: Vec<_> =
        earlier.threads.iter().map(|thread| (key(0, thread), thread)).collect();
    reached.sort_unstable();
    later.threads.iter().find_map(|second| {
        let key = key(1, second);
        let same = reached[reached.partition_point(|entry| entry.0 < key)..].iter();
        let mut firsts = same.take_while(|entry| entry.0 == key).map(|entry| entry.1);
        let warp = second / WARP_SIZE as usize;
        let is_ordered = |first: usize| {
            first == second
                || first / WARP_SIZE as usize == warp && since.unsynced_warps >> warp & 1 == 0
        };
        firsts.find(|&first| !is_ordered(first)).map(|first| [first, second])
    })
}

pub fn refusal(function: &Function, touches: [&Touch; 2], threads: [usize; 2]) -> Refusal {
    let accesses = touches.map(|touch| ArrayAccess::new(function, touch.access));
    let name = &accesses[0].array.memory.name;
    let known = |side: usize| -> Option<String> {
        let index =
            |column: &Column| Some(format!("[{}]", column.lanes.at(threads[side]).number()?));
        touches[side].indices.iter().map(index).collect()
    };
    let refusal = match known(0).and(known(1)) {
        Some(element) => Refusal::new(
            format!("two threads race on `{name}{element}`"),
            format!(
                "Put `block.sync()` between the two, give each thread elements of its own, or go \
                 through `{name}.atomic()`."
            ),
        ),
        None => Refusal::new(
            format!("two threads could race on an element of `{name}`"),
            format!(
                "Nothing shows that their indices differ. Put `block.sync()` between the two, \
                 compute the indices from the thread's own, or go through `{name}.atomic()`."
            ),
        ),
    };
    (0..2).fold(refusal, |refusal, side| {
        let thread = Threads::of(function).name(threads[side]);
        refusal.at(function.line(accesses[side].id), format!("{thread} {}", accesses[side].verb()))
    })
}
