//! A bitonic network over the items of a block or a warp.
//!
//! Item `j` of the thread of rank `r` is at position `r * N + j`. Each merge starts by comparing
//! mirrored positions, so every comparison puts the lesser item first. The network for the next
//! power of two then serves any number of threads, with the comparisons past the end left out.

use super::ThreadGroup;
use crate::kernel::{Symbolic, Val};

pub(super) fn bitonic<V: Symbolic, const N: usize>(
    group: impl ThreadGroup,
    mut items: [V; N],
    is_less: impl Fn(V, V) -> Val<bool>,
) -> [V; N] {
    let merges = (group.threads() * N).next_power_of_two().ilog2();
    for merge in 1..=merges {
        let halvings = (0..merge - 1).rev().map(|power| 1 << power);
        for bits in std::iter::once((1 << merge) - 1).chain(halvings) {
            items = match bits / N {
                0 => order_own(items, bits, &is_less),
                rank_bits => order_with_partner(group, items, (rank_bits, bits % N), &is_less),
            };
        }
    }
    items
}

/// Orders each pair of this thread's items whose numbers differ in `bits`.
fn order_own<V: Symbolic, const N: usize>(
    mut items: [V; N],
    bits: usize,
    is_less: impl Fn(V, V) -> Val<bool>,
) -> [V; N] {
    for (low, high) in (0..N).map(|low| (low, low ^ bits)).filter(|(low, high)| low < high) {
        let pair = (items[low], items[high]);
        (items[low], items[high]) = is_less(pair.1, pair.0).select((pair.1, pair.0), pair);
    }
    items
}

/// Orders each item with one of the thread whose rank differs in `rank_bits`.
fn order_with_partner<V: Symbolic, const N: usize>(
    group: impl ThreadGroup,
    items: [V; N],
    (rank_bits, item_bits): (usize, usize),
    is_less: impl Fn(V, V) -> Val<bool>,
) -> [V; N] {
    let others = group.exchange(items, rank_bits);
    let (rank, partner) = (group.rank(), group.rank() ^ rank_bits);
    let has_partner = match group.threads().is_power_of_two() {
        true => Val::constant(true),
        false => partner.lt(group.threads()),
    };
    std::array::from_fn(|number| {
        let (own, other) = (items[number], others[number ^ item_bits]);
        // Both threads ask the same question, so no item is lost even if the order is not total.
        let (low, high) = rank.lt(partner).select((own, other), (other, own));
        (is_less(high, low) & has_partner).select(other, own)
    })
}
