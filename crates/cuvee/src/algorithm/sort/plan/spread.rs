//! What the counts say about each place.

use crate::algorithm::parts::{running_sum, word};
use crate::algorithm::sort::key::RADIX;
use crate::kernel::raw::build::{
    if_then, lane, reserve_shared, sync_block, thread_index, warp_index,
};
use crate::kernel::raw::{Address, Type, Value, WARP_SIZE, WarpReduction};

const PER_LANE: u32 = RADIX / WARP_SIZE;

/// How the keys spread over the digits of one place, as `F32`s.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    /// How many digits occur.
    pub digits: Value,
    /// The counts of the commonest of them and of the rarest.
    pub most: Value,
    least: Value,
}

#[derive(Clone, Copy)]
pub(super) struct Spreads {
    table: Address,
    places: u32,
}

impl Spreads {
    /// It also turns the totals of each place into where its digits start, with a warp for each.
    pub fn survey(totals: Address, places: u32) -> Self {
        let table = reserve_shared(16 * places);
        if_then(warp_index().lt(places), || {
            let total = |i: u32| totals.index(thread_index(), 8 * PER_LANE).offset(8 * i);
            let counts: Vec<_> = (0..PER_LANE).map(|i| total(i).load(Type::U64)).collect();
            let sum = counts[1..].iter().fold(counts[0], |sum, &count| sum + count);
            let mut start = running_sum(sum) - sum;
            let (mut digits, mut most, mut least) = (word(0), word(0), word(!0));
            for (i, &count) in (0..).zip(&counts) {
                total(i).store(start);
                // The bits of positive floats order as they do.
                let (bits, occurs) = (count.cast(Type::F32).to_bits(), count.ne(0));
                (start, digits) = (start + count, digits + occurs.cast(Type::U32));
                (most, least) = (most.max(bits), occurs.select(least.min(bits), least));
            }
            let digits = digits.reduce_warp(WarpReduction::Add).cast(Type::F32).to_bits();
            let (most, least) =
                (most.reduce_warp(WarpReduction::Max), least.reduce_warp(WarpReduction::Min));
            let to = table.index(warp_index(), 16).when(lane().eq(0));
            to.store_vector(&[digits, most, least, least]);
        });
        sync_block();
        Self { table, places }
    }

    pub fn of(self, place: Value) -> Spread {
        let fields = self.table.index(place, 16).load_vector(Type::F32, 4);
        Spread { digits: fields[0], most: fields[1], least: fields[2] }
    }

    /// The least count of a digit that occurs, in any place.
    pub fn rarest(self) -> Value {
        let least = self.of(lane().min(self.places - 1)).least;
        least.to_bits().reduce_warp(WarpReduction::Min).bitcast(Type::F32)
    }
}
