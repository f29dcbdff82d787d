//! A segment that is longer than a tile. It is sorted already if all its keys are equal, as they
//! are when a few keys are very common. Otherwise the finish has failed.

use cuvee_ptx::{Access, Scope, Type, Variable};

use super::Input;
use crate::algorithm::sort::parts::{WarpSlots, load_codes};
use crate::algorithm::sort::shape::THREADS;

const PER_THREAD: u32 = 8;

/// Checks the segment at `position`, copies it home, and moves `position` on.
///
/// Every block whose range lies in the segment does a share. A block cannot tell the segment's
/// last `capacity` items from a short segment, so each goes that far past the end of its range.
pub(super) fn pass_over<'k>(
    input: &Input<'_, 'k>,
    position: Variable<'k>,
    capacity: u32,
    counts: WarpSlots<'k>,
) {
    let Input { block, parameters, side, low_bits, .. } = *input;
    let (kernel, step) = (block.kernel, PER_THREAD * THREADS);
    let expected = side.index(position.get()).code();
    kernel.repeat(|segment| {
        let available = (input.available(position.get(), step) - block.thread).cast(Type::I32);
        let [from, to] = [side, parameters.home.relaxed()]
            .map(|side| side.index(position.get()).index(block.thread));
        let codes =
            load_codes(side.items.key, from.keys, (PER_THREAD, THREADS), available, !expected);
        let belongs: Vec<_> = codes.iter().map(|&code| (code ^ expected).le(low_bits)).collect();
        let (mut count, mut differs) = (block.word(0), kernel.constant(Type::Bool, false));
        for (&code, &belongs) in codes.iter().zip(&belongs) {
            (count, differs) =
                (count + belongs.cast(Type::U32), differs | belongs & code.ne(expected));
        }
        kernel.if_then(input.is_away, || from.copy_to(to, &belongs));
        let count = counts.reduce(count);
        let differs = kernel.sync_block_any(differs);
        let failed = parameters.header.failed.with(Access::Relaxed(Scope::Device));
        failed.when(differs & block.thread.eq(0)).store(block.word(1));
        kernel.return_if(differs);
        position.set(position.get() + count.cast(Type::U64));
        segment.break_if(count.lt(step) | position.get().ge(input.end + capacity));
    });
}
