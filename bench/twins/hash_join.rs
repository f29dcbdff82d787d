//! Joins two columns of keys through an open-addressed table of `2^bits` slots, with linear probing.
//! A slot holds a key in its high half and that key's row in its low half.

use cuvee::kernel::prelude::*;

pub const EMPTY: u64 = u64::MAX;

#[device]
fn home_of(key: u32, bits: u32) -> u32 {
    (key.wrapping_mul(0x9e37_79b1) >> (32 - bits)) & ((1 << bits) - 1)
}

/// The keys all differ, and the table is empty and larger than they need.
#[kernel]
pub fn build(grid: Grid, keys: &[u32], table: &mut [u64], bits: u32) {
    for row in grid.share(0..keys.len()) {
        let (slot, mut place) = ((keys[row] as u64) << 32 | row as u64, home_of(keys[row], bits));
        while table.atomic()[place].compare_exchange(EMPTY, slot) != EMPTY {
            place = (place + 1) & ((1 << bits) - 1);
        }
    }
}

/// Writes the row of the build side that has each key, or all ones.
#[kernel]
pub fn probe(grid: Grid, keys: &[u32], table: &[u64], bits: u32, matches: &mut [u32]) {
    for (row, found) in matches.cells(grid) {
        let key = keys[row];
        let mut place = home_of(key, bits);
        let mut slot = table[place];
        while slot != EMPTY && slot >> 32 != key as u64 {
            place = (place + 1) & ((1 << bits) - 1);
            slot = table[place];
        }
        *found = slot as u32;
    }
}
