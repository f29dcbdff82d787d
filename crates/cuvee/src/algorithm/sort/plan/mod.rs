//! Chooses the passes from the counts of the digits.
//!
//! The counts say nothing of how the places depend on each other, so the length of the longest
//! segment is an estimate. A wrong one wastes passes, and the finish notices. The plan therefore
//! sorts by every digit if there is any sign of a crowd of keys, unless it can tell that they are
//! all equal.

mod sample;
mod spread;

use sample::KeySample;
use spread::Spreads;

use super::count::Count;
use super::key::{DIGIT_BITS, RADIX};
use super::parts::DeviceArrays;
use crate::algorithm::parts::word;
use crate::kernel::raw::build::{constant, for_range, if_then, thread_index};
use crate::kernel::raw::{Type, Value, Variable};

/// Chance moves a count by no more than this many times its square root.
const DEVIATIONS: f32 = 6.0;

/// Uneven digits tend to depend on each other, as a float's exponent and mantissa do.
const UNEVEN_MARGIN: f32 = 3.0;

/// Places to sort by, as the header holds them: four bits each, from the first pass on.
#[derive(Clone, Copy)]
struct Passes {
    count: Value,
    places: Value,
}

pub(super) fn plan(count: &Count, arrays: &DeviceArrays) {
    let (all, top) = choose(count, arrays);
    // The finish costs about a pass, and saves the copy that follows an odd number of passes.
    let finishes = top.lt(all.count) & (top + 1).lt(all.count + (all.count & 1));
    // If it fails, the passes before it are wasted.
    let finishes = finishes & (top * 2).le(all.count + 1);
    // Items that have a source need a pass to bring them home.
    let first = finishes.select(top, all.count.max(arrays.has_source.cast(Type::U32)));
    let first = Passes { count: first, places: all.places >> ((all.count - first) * 4) };
    let header = arrays.header;
    if_then(thread_index().eq(0), || {
        header.unsorted_bits.store(finishes.select((first.places & 15) * DIGIT_BITS, 0));
        for (number, passes) in [(0, first), (1, all)] {
            let (round, earlier) = (header.round(word(number)), first.count * number);
            round.passes.store(passes.count);
            round.places.store(passes.places);
            round.earlier_passes.store(earlier);
            let ends_in_spare = (earlier + passes.count) & 1;
            round.copies_back.store((finishes & (number == 0)).select(word(0), ends_in_spare));
        }
    });
}

/// All the places that vary, and how many of the top ones leave segments that suit the finish.
fn choose(count: &Count, arrays: &DeviceArrays) -> (Passes, Value) {
    let places = count.items.key.bytes();
    let (len, capacity) = (arrays.len.cast(Type::F32), count.capacity as f32);
    let spreads = Spreads::survey(arrays.header.totals, places);
    let sample = KeySample::new(arrays);
    // A key that the sample may miss would, in some place, most likely have a digit of its own.
    let may_be_few = Variable::new((spreads.rarest() * KeySample::RAREST_SEEN).ge(len));

    let [passes, order, top] = [(); 3].map(|()| Variable::new(word(0)));
    let [is_enough, is_uneven, rules_out_crowds] =
        [(); 3].map(|()| Variable::new(constant(Type::Bool, false)));
    let longest = Variable::new(len);
    for_range(word(0), places, 1, |from_top| {
        let place = -from_top + (places - 1);
        let spread = spreads.of(place);
        let varies = spread.digits.gt(1);
        passes.set(passes.get() + varies.cast(Type::U32));
        order.set(varies.select(order.get() << 4 | place, order.get()));
        if_then(varies & !is_enough.get(), || {
            top.set(passes.get());
            longest.set(longest.get() * spread.most / len);
            let mean = len / spread.digits;
            let excess = spread.most - mean - mean.sqrt() * DEVIATIONS;
            is_uneven.set(is_uneven.get() | excess.gt(mean * 0.1));
            // Keys that fill half a tile and share their top digits raise one in each such place.
            rules_out_crowds.set(rules_out_crowds.get() | excess.le(capacity / 2.0));
            let likely = (longest.get() + longest.get().sqrt() * DEVIATIONS)
                * is_uneven.get().select(constant(Type::F32, UNEVEN_MARGIN), 1);
            let seem_short = rules_out_crowds.get() & likely.le(capacity);
            let are_short = passes.get().eq(1) & spread.most.le(capacity);
            // A short sort is not worth a sample, unless few digits hint at few keys.
            let is_trusted = len.le(capacity * RADIX as f32) & spread.digits.gt(RADIX / 2);
            is_enough.set(are_short | seem_short & is_trusted);

            // The finish lets a long segment pass if all its keys are equal.
            if_then(!is_enough.get() & place.ne(0) & (seem_short | may_be_few.get()), || {
                let found = sample.compare(place);
                let if_full = constant(Type::F32, capacity * KeySample::PAIRS) / len;
                let agrees = (found.collisions + found.repeats)
                    .cast(Type::F32)
                    .le(if_full * 1.5 + DEVIATIONS);
                may_be_few.set(may_be_few.get() & found.has_every_key);
                is_enough.set(seem_short & agrees | may_be_few.get() & found.collisions.eq(0));
            });
        });
    });
    (Passes { count: passes.get(), places: order.get() }, top.get())
}
