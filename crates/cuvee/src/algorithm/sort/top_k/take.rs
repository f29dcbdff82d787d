//! Copies out, in their order, the keys below the threshold and as many of its equals as make up `k`.
//!
//! Each warp has one stretch of the keys. One launch counts in every stretch, and a second reads
//! again only those that have something to give.

use std::sync::Arc;

use super::WARP_TILE;
use super::threshold::read_result;
use crate::algorithm::sort::chunks::{Chosen, ChunkParameters, Chunks};
use crate::algorithm::sort::key::Encoding;
use crate::algorithm::sort::parts::{load_codes, start_kernel};
use crate::algorithm::sort::sizes::{THREADS, WARPS};
use crate::kernel::raw::build::{
    self, any_lane, ballot, block_index, constant, for_range, from_bits, if_then, lane, return_if,
    warp_index,
};
use crate::kernel::raw::{
    Address, Bytes, Kernel, Read, Type, Value, Variable, WARP_SIZE, WarpReduction, Write,
    parameters,
};
use crate::{Device, DeviceBuffer, DeviceSlice, Result, Stream};

parameters! {
    TakeParameters from TakeArguments {
        chunks: ChunkParameters,
        keys: Read,
        threshold: Read,
        counts: Write,
        taken: Write,
        indices: Write,
        k: usize,
        stretch: usize,
        has_counted: bool,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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
    let kernel = Take(key).load(stream.device())?;
    let k = taken.len() / key.bytes() as usize;
    if k == 0 {
        return Ok(());
    }
    let most_warps = 2 * WARPS * stream.multiprocessor_count()?;
    let stretch = len.div_ceil(most_warps as usize).next_multiple_of(WARP_TILE.items() as usize);
    let blocks = len.div_ceil(stretch * WARPS as usize);
    let mut counts = DeviceBuffer::<[u64; 2]>::uninit(stream, blocks * WARPS as usize)?;
    for has_counted in [false, true] {
        let (chunks, threshold, counts) =
            (chunks.arguments(), threshold.untyped(), counts.untyped_mut());
        let arguments = TakeArguments {
            chunks,
            keys,
            threshold,
            counts,
            taken,
            indices,
            k,
            stretch,
            has_counted,
        };
        let launch = kernel.blocks(blocks as u32).overlap_previous();
        // SAFETY: the kernel reads the chunks and writes a count for each warp. The threshold lets
        // `k` keys pass, and each is written once.
        unsafe { kernel.launch(stream, launch, arguments) }?;
    }
    Ok(())
}

impl Take {
    fn load(self, device: &Arc<Device>) -> Result<Kernel<TakeParameters>> {
        Kernel::load(device, &self, "cuvee_take_top", |parameters| self.generate(parameters))
    }

    fn generate(&self, parameters: TakeParameters) {
        let key = self.0;
        start_kernel(THREADS, 2);
        let TakeParameters { keys, counts, taken, indices, k, stretch, has_counted, .. } =
            parameters;
        let chosen @ Chosen { len, .. } = Chosen::new(parameters.chunks);
        let [threshold, all_lesser] = read_result(parameters.threshold);
        let (threshold, ties) = (threshold.cast(key.code()), k - all_lesser);
        let warp = block_index().mul_add(WARPS, warp_index());
        let start = warp.cast(Type::U64) * stretch;

        // How many lesser and equal keys the warp has passed.
        let passed = [(); 2].map(|()| Variable::new(constant(Type::U64, 0)));
        if_then(has_counted, || {
            let own = counts.index(warp, 16).load_vector(Type::U64, 2);
            return_if((own[0] | own[1]).eq(0));
            let earlier = sum_earlier(counts, warp);
            return_if(own[0].eq(0) & earlier[1].ge(ties));
            passed.iter().zip(earlier).for_each(|(passed, earlier)| passed.set(earlier));
        });
        for_range(start, (start + stretch).min(len), WARP_TILE.items(), |first| {
            let available =
                ((len - first).min(WARP_TILE.items()).cast(Type::U32) - lane()).cast(Type::I32);
            let own = chosen.place(first) + lane().cast(Type::U64);
            let padding = from_bits(key.code(), key.greatest_code());
            let codes =
                load_codes(key, keys.index(own, key.bytes()), WARP_TILE, available, padding);
            let least = codes[1..].iter().fold(codes[0], |least, &code| least.min(code));
            if_then(any_lane(least.le(threshold)), || {
                for (skipped, &code) in WARP_TILE.row_starts().zip(&codes) {
                    let kinds = [code.lt(threshold), code.eq(threshold) & available.gt(skipped)];
                    let [lesser, equal] = [0, 1].map(|kind| {
                        let (lanes, before) = (ballot(kinds[kind]), passed[kind].get());
                        passed[kind].set(before + lanes.count_ones().cast(Type::U64));
                        before + (lanes & build::lanes_before()).count_ones().cast(Type::U64)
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
        let own = counts.index(warp, 16).when(!has_counted & lane().eq(0));
        own.store_vector(&passed.map(|passed| passed.get()));
    }
}

fn sum_earlier(counts: Address, warp: Value) -> [Value; 2] {
    let sums = [(); 2].map(|()| Variable::new(constant(Type::U64, 0)));
    for_range(lane(), warp, WARP_SIZE, |other| {
        let counts = counts.index(other, 16).load_vector(Type::U64, 2);
        sums.iter().zip(counts).for_each(|(sum, count)| sum.set(sum.get() + count));
    });
    sums.map(|sum| sum.get().reduce_warp(WarpReduction::Add))
}
