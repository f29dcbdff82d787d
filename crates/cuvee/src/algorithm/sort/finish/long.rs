//! A segment that is longer than a tile. It is sorted already if all its keys are equal, as they
//! are when a few keys are very common. Otherwise the finish has failed.

use super::Input;
use crate::algorithm::parts::{Tile, WarpTotals, word};
use crate::algorithm::sort::parts::load_codes;
use crate::algorithm::sort::sizes::THREADS;
use crate::kernel::raw::build::{self, constant, if_then, return_if, sync_block_any, thread_index};
use crate::kernel::raw::{Access, Scope, Type, Variable};

const TILE: Tile = Tile::striped(THREADS, 8);

/// Checks the segment at `position`, copies it home, and moves `position` on.
///
/// Every block whose range lies in the segment does a share. A block cannot tell the segment's
/// last `capacity` items from a short segment, so each goes that far past the end of its range.
pub(super) fn pass_over(
    input: &Input<'_>,
    position: Variable,
    capacity: u32,
    counts: &WarpTotals<'_>,
) {
    let Input { arrays, side, low_bits, .. } = *input;
    let step = TILE.items();
    let expected = side.index(position.get()).code();
    build::repeat(|segment| {
        let available = (input.available(position.get(), step) - thread_index()).cast(Type::I32);
        let [from, to] = [side, arrays.home.relaxed()]
            .map(|side| side.index(position.get()).index(thread_index()));
        let codes = load_codes(side.items.key, from.keys, TILE, available, !expected);
        let belongs: Vec<_> = codes.iter().map(|&code| (code ^ expected).le(low_bits)).collect();
        let (mut count, mut differs) = (word(0), constant(Type::Bool, false));
        for (&code, &belongs) in codes.iter().zip(&belongs) {
            (count, differs) =
                (count + belongs.cast(Type::U32), differs | belongs & code.ne(expected));
        }
        if_then(input.is_away, || from.copy_to(to, &belongs));
        let count = counts.reduce(count).value();
        let differs = sync_block_any(differs);
        let failed = arrays.header.failed.with(Access::Relaxed(Scope::Device));
        failed.when(differs & thread_index().eq(0)).store(word(1));
        return_if(differs);
        position.set(position.get() + count.cast(Type::U64));
        segment.break_if(count.lt(step) | position.get().ge(input.end + capacity));
    });
}
