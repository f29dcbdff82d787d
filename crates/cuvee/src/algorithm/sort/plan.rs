//! Chooses the passes from the counts of the digits.
//!
//! The counts say nothing of how the places depend on each other, so the length of the longest
//! segment is an estimate. A wrong one costs time and nothing else: the finish notices.

use cuvee_ptx::{Address, Type, Value, WARP_SIZE, WarpReduction};

use super::count::Count;
use super::key::{DIGIT_BITS, RADIX};
use super::parts::{Block, Parameters, SharedLayout, WarpSlots, scan_warp};
use super::shape::{Scale, THREADS};

/// Chance moves a count by no more than this many times its square root.
const DEVIATIONS: f32 = 6.0;

/// Uneven digits tend to depend on each other, as a float's exponent and mantissa do.
const UNEVEN_MARGIN: f32 = 3.0;

/// With so few keys to each possible segment, a stray seldom joins any of the common keys.
const FEW_STRAYS: f32 = 5e-4;

/// How the keys spread over the digits of one place, as `F32`s.
#[derive(Clone, Copy)]
struct Spread<'k> {
    /// How many digits occur.
    digits: Value<'k>,
    /// The count of the commonest digit.
    most: Value<'k>,
}

/// Places to sort by, as the header holds them.
#[derive(Clone, Copy)]
struct Passes<'k> {
    count: Value<'k>,
    places: Value<'k>,
}

impl<'k> Passes<'k> {
    fn with_first_if(self, wanted: Value<'k>, place: u32) -> Self {
        let longer = Self { count: self.count + 1, places: self.places << 4 | place };
        longer.or(wanted, self)
    }

    fn or(self, wanted: Value<'k>, other: Self) -> Self {
        Self {
            count: wanted.select(self.count, other.count),
            places: wanted.select(self.places, other.places),
        }
    }
}

pub(super) fn plan<'k>(
    count: &Count,
    block: Block<'k>,
    shared: &mut SharedLayout<'k>,
    parameters: &Parameters<'k>,
) {
    let (kernel, header) = (block.kernel, parameters.header);
    let spreads = survey(block, shared, header.totals, count.items.key.bytes());
    let sample = (count.scale == Scale::Large).then(|| Sample::new(block, shared, parameters));
    let (len, capacity) = (parameters.len.cast(Type::F32), count.capacity as f32);
    let truth = |value| kernel.constant(Type::Bool, value);
    let excess = |spread: Spread<'k>| {
        let mean = len / spread.digits;
        (spread.most - mean - mean.sqrt() * DEVIATIONS, mean)
    };
    // A key that fills half a tile by itself raises a digit in every place.
    let has_common_key = spreads.iter().fold(truth(true), |all, &spread| {
        all & (spread.digits.eq(1) | excess(spread).0.gt(capacity / 2.0))
    });

    let mut all = Passes { count: block.word(0), places: block.word(0) };
    let (mut top, mut is_enough, mut is_uneven) = (all, truth(false), truth(false));
    let (mut longest, mut shortest) = (len, len);
    for (place, &spread) in spreads.iter().enumerate().rev() {
        let (place, varies) = (place as u32, spread.digits.gt(1));
        all = all.with_first_if(varies, place);
        top = top.or(is_enough, all);
        longest = longest * spread.most / len;
        shortest = varies.select(shortest / RADIX, shortest);
        let (excess, mean) = excess(spread);
        is_uneven = is_uneven | excess.gt(mean * 0.1);

        let likely = (longest + longest.sqrt() * DEVIATIONS)
            * is_uneven.select(kernel.constant(Type::F32, UNEVEN_MARGIN), 1);
        // The finish lets a long segment pass if all its keys are equal.
        let seems_enough =
            varies & !is_enough & likely.le(capacity) & (!has_common_key | shortest.lt(FEW_STRAYS));
        let seems_enough = sample
            .map_or(seems_enough, |sample| sample.confirms(seems_enough, place, len, capacity));
        is_enough = is_enough | seems_enough | all.count.eq(1) & longest.le(capacity - 1.0);
    }

    // The finish costs about a pass, and saves the copy that follows an odd number of passes.
    let finishes = top.count.lt(all.count) & (top.count + 1).lt(all.count + (all.count & 1));
    let first = top.or(finishes, all);
    kernel.if_then(block.thread.eq(0), || {
        header.unsorted_bits.store(finishes.select((top.places & 15) * DIGIT_BITS, 0));
        for (number, passes) in [(0, first), (1, all)] {
            let (round, earlier) = (header.round(block.word(number)), first.count * number);
            round.passes.store(passes.count);
            round.places.store(passes.places);
            round.earlier_passes.store(earlier);
            let ends_in_spare = (earlier + passes.count) & 1;
            round
                .copies_back
                .store((finishes & (number == 0)).select(block.word(0), ends_in_spare));
        }
    });
}

/// Turns the totals of each place into where its digits start, with a warp for each place.
fn survey<'k>(
    block: Block<'k>,
    shared: &mut SharedLayout<'k>,
    totals: Address<'k>,
    places: u32,
) -> Vec<Spread<'k>> {
    const PER_LANE: u32 = RADIX / WARP_SIZE;
    let (kernel, spreads) = (block.kernel, shared.take(8 * places));
    kernel.if_then(block.warp.lt(places), || {
        let total = |i: u32| totals.index(block.thread, 8 * PER_LANE).offset(8 * i);
        let counts: Vec<_> = (0..PER_LANE).map(|i| total(i).load(Type::U64)).collect();
        let sum = counts[1..].iter().fold(counts[0], |sum, &count| sum + count);
        let mut start = scan_warp(block, sum) - sum;
        let (mut digits, mut most) = (block.word(0), counts[0]);
        for (i, &count) in (0..).zip(&counts) {
            total(i).store(start);
            (start, digits, most) =
                (start + count, digits + count.ne(0).cast(Type::U32), most.max(count));
        }
        let spread = [digits.reduce_warp(WarpReduction::Add), most.reduce_warp(WarpReduction::Max)];
        let to = spreads.index(block.warp, 8).when(block.lane.eq(0));
        to.store_vector(&spread.map(|number| number.cast(Type::F32)));
    });
    kernel.sync_block();
    let read = |place: u32| spreads.offset(8 * place).load_vector(Type::F32, 2);
    (0..places).map(read).map(|spread| Spread { digits: spread[0], most: spread[1] }).collect()
}

/// One key for each thread, from all over the input. It shows clusters that the counts hide.
#[derive(Clone, Copy)]
struct Sample<'k> {
    block: Block<'k>,
    own: Value<'k>,
    /// All the codes twice over, from this thread's on.
    following: Address<'k>,
    collisions: WarpSlots<'k>,
}

impl<'k> Sample<'k> {
    /// How many of the keys that follow its own each thread looks at.
    const PARTNERS: u32 = THREADS / 2 - 16;

    fn new(block: Block<'k>, shared: &mut SharedLayout<'k>, parameters: &Parameters<'k>) -> Self {
        let mix = |bits: Value<'k>| (bits ^ bits >> 29) * 0x9e37_79b9_7f4a_7c15_u64;
        let index = mix(mix(mix((block.thread + 1).cast(Type::U64)))).mul_high(parameters.len);
        let own = parameters.home.index(index).when(parameters.len.ne(0)).code();
        let bytes = own.ty().bytes();
        let following = shared.take(2 * THREADS * bytes).index(block.thread, bytes);
        following.store(own);
        following.offset(THREADS * bytes).store(own);
        Self {
            block,
            own,
            following,
            collisions: WarpSlots::new(block, shared, Type::U32, WarpReduction::Add),
        }
    }

    /// Whether `claim` holds, and few enough unequal keys agree from `place` up.
    fn confirms(self, claim: Value<'k>, place: u32, len: Value<'k>, capacity: f32) -> Value<'k> {
        let (kernel, ty) = (self.block.kernel, self.own.ty());
        let verdict = kernel.variable(claim);
        kernel.if_then(claim, || {
            kernel.sync_block();
            let found = kernel.variable(self.block.word(0));
            kernel.for_range(self.block.word(1), Self::PARTNERS, 8, |first| {
                for i in 0..8 {
                    let other =
                        self.following.index(first, ty.bytes()).offset(i * ty.bytes()).load(ty);
                    let collides = ((self.own ^ other) - 1).lt((1u64 << (place * DIGIT_BITS)) - 1);
                    found.set(found.get() + collides.cast(Type::U32));
                }
            });
            let if_full =
                kernel.constant(Type::F32, capacity * (THREADS * Self::PARTNERS) as f32) / len;
            verdict.set(
                self.collisions.reduce(found.get()).cast(Type::F32).le(if_full * 1.5 + DEVIATIONS),
            );
        });
        verdict.get()
    }
}
