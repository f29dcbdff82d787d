//! Finds the code of the k-th key in sorted order, a few bits in each launch, without sorting.

use std::sync::Arc;

use crate::algorithm::sort::chunks::{Chosen, ChunkParameters, Chunks};
use crate::algorithm::sort::key::Encoding;
use crate::algorithm::sort::parts::{Counters, keep_last_block, start_kernel, warp_totals};
use crate::algorithm::sort::sizes::THREADS;
use crate::kernel::raw::build::{sync_block, thread_index};
use crate::kernel::raw::{
    Address, Bytes, Kernel, Read, Type, Value, WarpReduction, Write, parameters,
};
use crate::{Device, DeviceBuffer, Result, Stream};

const BITS: u32 = 11;
const BINS: u32 = 1 << BITS;
const KEYS_PER_THREAD: u32 = 16;

/// The keys that a block reads at once, which must lie in one chunk.
pub(super) const TILE: u32 = KEYS_PER_THREAD * THREADS;

/// The result comes first: the code, and how many keys have a lesser one.
const RESULT_WORDS: usize = 2;

/// Each launch has a total for each bin, and then a count of the blocks that have added to them.
const STEP_WORDS: usize = BINS as usize + 1;

parameters! {
    NarrowParameters from NarrowArguments {
        chunks: ChunkParameters,
        keys: Read,
        words: Write,
        k: usize,
        step: u32,
    }
}

/// Counts the next bits of the keys that begin as the code does, and appends the right ones to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Narrow(Encoding);

/// `k` counts from one, and is at most the number of keys. With zero, the kernel is only loaded.
pub(super) fn find(
    stream: &Stream,
    key: Encoding,
    (keys, chunks): (&Bytes, Chunks<'_>),
    k: usize,
) -> Result<DeviceBuffer<u64>> {
    let len = chunks.most();
    let kernel = Narrow(key).load(stream.device())?;
    let steps = if k == 0 { 0 } else { key.ty.bits().div_ceil(BITS) };
    let mut words =
        DeviceBuffer::<u64>::zeroed(stream, RESULT_WORDS + steps as usize * STEP_WORDS)?;
    let blocks = Counters::blocks(len, KEYS_PER_THREAD, 2 * stream.multiprocessor_count()?);
    let launch = kernel.blocks(blocks).overlap_previous();
    for step in (0..steps).rev() {
        let arguments = NarrowArguments {
            chunks: chunks.arguments(),
            keys,
            words: words.untyped_mut(),
            k,
            step,
        };
        // SAFETY: the kernel reads the chunks, and writes the result and the words of its step.
        unsafe { kernel.launch(stream, launch, arguments) }?;
    }
    Ok(words)
}

/// The code, and how many keys have a lesser one, as `U64`s.
pub(super) fn read_result(words: Address) -> [Value; RESULT_WORDS] {
    [0, 8].map(|at| words.offset(at).load(Type::U64))
}

impl Narrow {
    fn load(self, device: &Arc<Device>) -> Result<Kernel<NarrowParameters>> {
        Kernel::load(device, &self, "cuvee_threshold", |parameters| self.generate(parameters))
    }

    fn generate(&self, NarrowParameters { chunks, keys, words, k, step }: NarrowParameters) {
        let key = self.0;
        start_kernel(THREADS, 2);
        let chosen = Chosen::new(chunks);
        let [found, lesser] = read_result(words);
        let totals = words.index(step, 8 * STEP_WORDS as u32).offset(8 * RESULT_WORDS as u32);

        let counters = Counters::new(BINS, 1);
        let (shift, first) = (step * BITS, (found << BITS).cast(key.code()));
        let locate = |index| keys.index(chosen.place(index), key.bytes());
        counters.read(key, locate, chosen.len, KEYS_PER_THREAD, |code| {
            let bin = (code >> shift) - first;
            counters.add(0, bin.cast(Type::U32), Some(bin.lt(BINS)));
        });
        counters.add_to(totals);
        keep_last_block(totals.offset(8 * BINS));

        let own = BINS / THREADS;
        let counts: Vec<_> = (0..own)
            .map(|i| totals.index(thread_index(), 8 * own).offset(8 * i).load(Type::U64))
            .collect();
        let sums = warp_totals(Type::U64, WarpReduction::Add);
        let sum = counts[1..].iter().fold(counts[0], |sum, &count| sum + count);
        let in_warp = sums.post_scan(sum).value() - sum;
        sync_block();
        let mut before = lesser + sums.earlier().value() + in_warp;
        for (i, count) in (0u32..).zip(counts) {
            let holds_it = before.lt(k) & (before + count).ge(k);
            let longer = found << BITS | thread_index().mul_add(own, i).cast(Type::U64);
            words.when(holds_it).store_vector(&[longer, before]);
            before = before + count;
        }
    }
}
