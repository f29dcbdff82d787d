//! Finds the code of the k-th key in sorted order, a few bits in each launch, without sorting.

use cuvee_ptx::{Address, Kernel, Target, Type, Value, WarpReduction};

use crate::algorithm::cache::{self, Generator};
use crate::algorithm::sort::arrays::Bytes;
use crate::algorithm::sort::chunks::{Chosen, Chunks};
use crate::algorithm::sort::key::Encoding;
use crate::algorithm::sort::parts::{Block, SharedLayout, Tally, WarpSlots};
use crate::algorithm::sort::shape::THREADS;
use crate::{Arguments, DeviceBuffer, Launch, Result, Stream};

const BITS: u32 = 11;
const BINS: u32 = 1 << BITS;
const KEYS_PER_THREAD: u32 = 16;

/// The keys that a block reads at once, which must lie in one chunk.
pub(super) const TILE: u32 = KEYS_PER_THREAD * THREADS;

/// The result comes first: the code, and how many keys have a lesser one.
const RESULT_WORDS: usize = 2;

/// Each launch has a total for each bin, and then a count of the blocks that have added to them.
const STEP_WORDS: usize = BINS as usize + 1;

/// Counts the next bits of the keys that begin as the code does, and appends the right ones to it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Narrow(Encoding);

/// `k` counts from one, and is at most the number of keys. With zero, the kernel is only loaded.
pub(super) fn find(
    stream: &Stream,
    key: Encoding,
    (keys, chunks): (&Bytes, Chunks<'_>),
    k: usize,
) -> Result<DeviceBuffer<u64>> {
    let len = chunks.most();
    let kernel = cache::load(stream.device(), &Narrow(key))?;
    let steps = if k == 0 { 0 } else { key.ty.bits().div_ceil(BITS) };
    let mut words =
        DeviceBuffer::<u64>::zeroed(stream, RESULT_WORDS + steps as usize * STEP_WORDS)?;
    let blocks = Tally::blocks(len, KEYS_PER_THREAD, 2 * stream.device().multiprocessor_count()?);
    let launch =
        Launch::new(blocks, THREADS).shared_bytes(kernel.facts as usize).overlap_previous();
    for step in (0..steps).rev() {
        let mut arguments = Arguments::new();
        chunks.append_to(&mut arguments);
        arguments.read(keys).write(&mut words).value(k as u64).value(step);
        // SAFETY: the kernel reads the chunks, and writes the result and the words of its step.
        unsafe { kernel.function.launch(stream, launch, &arguments) }?;
    }
    Ok(words)
}

/// The code, and how many keys have a lesser one, as `U64`s.
pub(super) fn read_result(words: Address<'_>) -> [Value<'_>; RESULT_WORDS] {
    [0, 8].map(|at| words.offset(at).load(Type::U64))
}

impl Generator for Narrow {
    /// The bytes of shared memory.
    type Facts = u32;

    fn generate(&self, target: Target) -> (Kernel, u32) {
        let (kernel, key) = (Kernel::new("cuvee_threshold", target), self.0);
        let (block, mut shared) = (Block::new(&kernel, 2), SharedLayout::new(&kernel));
        let chosen = Chosen::new(&kernel);
        let [keys, words] = [(); 2].map(|()| kernel.pointer_parameter());
        let [k, step] = [Type::U64, Type::U32].map(|ty| kernel.parameter(ty));
        let [found, lesser] = read_result(words);
        let totals = words.index(step, 8 * STEP_WORDS as u32).offset(8 * RESULT_WORDS as u32);

        let tally = Tally::new(block, &mut shared, BINS, 1);
        let (shift, first) = (step * BITS, (found << BITS).cast(key.code()));
        let locate = |index| keys.index(chosen.place(index), key.bytes());
        tally.read(key, locate, chosen.len, KEYS_PER_THREAD, |code| {
            let bin = (code >> shift) - first;
            tally.add(0, bin.cast(Type::U32), Some(bin.lt(BINS)));
        });
        tally.add_to(totals);
        block.keep_last(totals.offset(8 * BINS));

        let own = BINS / THREADS;
        let counts: Vec<_> = (0..own)
            .map(|i| totals.index(block.thread, 8 * own).offset(8 * i).load(Type::U64))
            .collect();
        let sums = WarpSlots::new(block, &mut shared, Type::U64, WarpReduction::Add);
        let in_warp = sums.post_scan(counts[1..].iter().fold(counts[0], |sum, &count| sum + count));
        kernel.sync_block();
        let mut before = lesser + sums.earlier() + in_warp;
        for (i, count) in (0u32..).zip(counts) {
            let holds_it = before.lt(k) & (before + count).ge(k);
            let longer = found << BITS | block.thread.mul_add(own, i).cast(Type::U64);
            words.when(holds_it).store_vector(&[longer, before]);
            before = before + count;
        }
        let bytes = shared.bytes;
        (kernel, bytes)
    }
}
