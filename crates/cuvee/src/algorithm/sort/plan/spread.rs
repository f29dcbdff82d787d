//! What the counts say about each place.

use cuvee_ptx::{Address, Type, Value, WARP_SIZE, WarpReduction};

use crate::algorithm::sort::key::RADIX;
use crate::algorithm::sort::parts::{Block, SharedLayout, scan_warp};

const PER_LANE: u32 = RADIX / WARP_SIZE;

/// How the keys spread over the digits of one place, as `F32`s.
#[derive(Clone, Copy)]
pub(super) struct Spread<'k> {
    /// How many digits occur.
    pub digits: Value<'k>,
    /// The counts of the commonest of them and of the rarest.
    pub most: Value<'k>,
    least: Value<'k>,
}

#[derive(Clone, Copy)]
pub(super) struct Spreads<'k> {
    block: Block<'k>,
    table: Address<'k>,
    places: u32,
}

impl<'k> Spreads<'k> {
    /// It also turns the totals of each place into where its digits start, with a warp for each.
    pub fn survey(
        block: Block<'k>,
        shared: &mut SharedLayout<'k>,
        totals: Address<'k>,
        places: u32,
    ) -> Self {
        let (kernel, table) = (block.kernel, shared.take(16 * places));
        kernel.if_then(block.warp.lt(places), || {
            let total = |i: u32| totals.index(block.thread, 8 * PER_LANE).offset(8 * i);
            let counts: Vec<_> = (0..PER_LANE).map(|i| total(i).load(Type::U64)).collect();
            let sum = counts[1..].iter().fold(counts[0], |sum, &count| sum + count);
            let mut start = scan_warp(block, sum) - sum;
            let (mut digits, mut most, mut least) = (block.word(0), block.word(0), block.word(!0));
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
            let to = table.index(block.warp, 16).when(block.lane.eq(0));
            to.store_vector(&[digits, most, least, least]);
        });
        kernel.sync_block();
        Self { block, table, places }
    }

    pub fn of(self, place: Value<'k>) -> Spread<'k> {
        let fields = self.table.index(place, 16).load_vector(Type::F32, 4);
        Spread { digits: fields[0], most: fields[1], least: fields[2] }
    }

    /// The least count of a digit that occurs, in any place.
    pub fn rarest(self) -> Value<'k> {
        let least = self.of(self.block.lane.min(self.places - 1)).least;
        least.to_bits().reduce_warp(WarpReduction::Min).bitcast(Type::F32)
    }
}
