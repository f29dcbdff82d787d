//! Copies out, in their order, the keys below the threshold and as many of its equals as make up `k`.
//!
//! Each warp has one stretch of the keys. One launch counts in every stretch, and a second reads
//! again only those that have something to give.

use cuvee_ptx::{Address, Kernel, Target, Type, Value, WARP_SIZE, WarpReduction};

use super::threshold::read_result;
use crate::algorithm::cache::{self, Generator};
use crate::algorithm::sort::arrays::Bytes;
use crate::algorithm::sort::chunks::{Chosen, Chunks};
use crate::algorithm::sort::key::Encoding;
use crate::algorithm::sort::parts::{Block, load_codes};
use crate::algorithm::sort::shape::{THREADS, WARPS};
use crate::{Arguments, DeviceBuffer, DeviceSlice, Launch, Result, Stream};

const ROWS: u32 = 16;
const STEP: u32 = ROWS * WARP_SIZE;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Take(Encoding);

/// Fills `taken` and `indices`, each with as many items as `threshold` was found for.
pub(super) fn take(
    stream: &Stream,
    key: Encoding,
    (keys, chunks): (&Bytes, Chunks<'_>),
    threshold: &DeviceSlice<u64>,
    [taken, indices]: [&mut Bytes; 2],
) -> Result<()> {
    let len = chunks.most();
    let kernel = cache::load(stream.device(), &Take(key))?;
    let k = taken.len() / key.bytes() as usize;
    if k == 0 {
        return Ok(());
    }
    let most_warps = 2 * WARPS * stream.device().multiprocessor_count()?;
    let stretch = len.div_ceil(most_warps as usize).next_multiple_of(STEP as usize);
    let blocks = len.div_ceil(stretch * WARPS as usize);
    let mut counts = DeviceBuffer::<[u64; 2]>::uninit(stream, blocks * WARPS as usize)?;
    for has_counted in [0u32, 1] {
        let mut arguments = Arguments::new();
        chunks.append_to(&mut arguments);
        arguments.read(keys).read(threshold).write(&mut counts).write(taken).write(indices);
        arguments.value(k as u64).value(stretch as u64).value(has_counted);
        let launch = Launch::new(blocks as u32, THREADS).overlap_previous();
        // SAFETY: the kernel reads the chunks and writes a count for each warp. The threshold lets
        // `k` keys pass, and each is written once.
        unsafe { kernel.function.launch(stream, launch, &arguments) }?;
    }
    Ok(())
}

impl Generator for Take {
    type Facts = ();

    fn generate(&self, target: Target) -> (Kernel, ()) {
        let (kernel, key) = (Kernel::new("cuvee_take_top", target), self.0);
        let (block, chosen) = (Block::new(&kernel, 2), Chosen::new(&kernel));
        let [keys, found, counts, taken, indices] = [(); 5].map(|()| kernel.pointer_parameter());
        let [k, stretch] = [(); 2].map(|()| kernel.parameter(Type::U64));
        let (has_counted, len) = (kernel.parameter(Type::U32).ne(0), chosen.len);
        let [threshold, all_lesser] = read_result(found);
        let (threshold, ties) = (threshold.cast(key.code()), k - all_lesser);
        let warp = kernel.block_index().mul_add(WARPS, block.warp);
        let start = warp.cast(Type::U64) * stretch;

        // How many lesser and equal keys the warp has passed.
        let passed = [(); 2].map(|()| kernel.variable(kernel.constant(Type::U64, 0)));
        kernel.if_then(has_counted, || {
            let own = counts.index(warp, 16).load_vector(Type::U64, 2);
            kernel.return_if((own[0] | own[1]).eq(0));
            let earlier = sum_earlier(block, counts, warp);
            kernel.return_if(own[0].eq(0) & earlier[1].ge(ties));
            passed.iter().zip(earlier).for_each(|(passed, earlier)| passed.set(earlier));
        });
        kernel.for_range(start, (start + stretch).min(len), STEP, |first| {
            let available = ((len - first).min(STEP).cast(Type::U32) - block.lane).cast(Type::I32);
            let own = chosen.place(first) + block.lane.cast(Type::U64);
            let padding = kernel.from_bits(key.code(), key.greatest_code());
            let codes = load_codes(
                key,
                keys.index(own, key.bytes()),
                (ROWS, WARP_SIZE),
                available,
                padding,
            );
            let least = codes[1..].iter().fold(codes[0], |least, &code| least.min(code));
            kernel.if_then(kernel.any_lane(least.le(threshold)), || {
                for (skipped, &code) in (0..).step_by(WARP_SIZE as usize).zip(&codes) {
                    let kinds = [code.lt(threshold), code.eq(threshold) & available.gt(skipped)];
                    let [lesser, equal] = [0, 1].map(|kind| {
                        let (lanes, before) = (kernel.ballot(kinds[kind]), passed[kind].get());
                        passed[kind].set(before + lanes.count_ones().cast(Type::U64));
                        before + (lanes & kernel.lanes_before()).count_ones().cast(Type::U64)
                    });
                    let (slot, wanted) = (
                        lesser + equal.min(ties),
                        has_counted & (kinds[0] | kinds[1] & equal.lt(ties)),
                    );
                    key.store(taken.index(slot, key.bytes()).when(wanted), code);
                    indices.index(slot, 8).when(wanted).store(own + skipped);
                }
            });
        });
        let own = counts.index(warp, 16).when(!has_counted & block.lane.eq(0));
        own.store_vector(&passed.map(|passed| passed.get()));
        (kernel, ())
    }
}

fn sum_earlier<'k>(block: Block<'k>, counts: Address<'k>, warp: Value<'k>) -> [Value<'k>; 2] {
    let kernel = block.kernel;
    let sums = [(); 2].map(|()| kernel.variable(kernel.constant(Type::U64, 0)));
    kernel.for_range(block.lane, warp, WARP_SIZE, |other| {
        let counts = counts.index(other, 16).load_vector(Type::U64, 2);
        sums.iter().zip(counts).for_each(|(sum, count)| sum.set(sum.get() + count));
    });
    sums.map(|sum| sum.get().reduce_warp(WarpReduction::Add))
}
