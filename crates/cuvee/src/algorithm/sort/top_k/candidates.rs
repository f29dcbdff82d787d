//! Narrows a long slice down in one read, so that only a small part of it is read again.
//!
//! The keys are cut into chunks, and each chunk is ranked by its best key. A key of any but the
//! first `k` chunks comes after the best key of each of those, so it cannot be among the first `k`.

use std::mem::MaybeUninit;
use std::sync::Arc;

use super::WARP_TILE;
use super::threshold::TILE;
use crate::algorithm::sort::arrays::Arrays;
use crate::algorithm::sort::key::Encoding;
use crate::algorithm::sort::merge;
use crate::algorithm::sort::parts::{load_codes, start_kernel};
use crate::algorithm::sort::sizes::Items;
use crate::kernel::raw::build::{block_index, for_range, from_bits, lane, warp_index};
use crate::kernel::raw::{
    Bytes, Kernel, Read, Type, Variable, WARP_SIZE, WarpReduction, Write, parameters,
};
use crate::{Device, DeviceBuffer, Result, Stream};

const WARPS: u32 = 4;
const MOST_CHUNKS: usize = 1 << 14;

/// The rising numbers of some chunks, and the length of each.
type Candidates = (DeviceBuffer<MaybeUninit<usize>>, usize);

pub(super) fn load(device: &Arc<Device>, key: Encoding) -> Result<()> {
    Best(key).load(device)?;
    merge::load(device, Items::keys(Encoding::INDEX))
}

/// The chunks that hold the first `k` keys, unless those would be too much of the whole to help.
pub(super) fn find(
    stream: &Stream,
    key: Encoding,
    keys: &Bytes,
    k: usize,
) -> Result<Option<Candidates>> {
    let (device, len) = (stream.device(), keys.len() / key.bytes() as usize);
    let numbered = Items::numbered::<usize>(key);
    let merges = |len| merge::suits(device, numbered, len, k);
    let shortest = len.div_ceil(MOST_CHUNKS).max(WARP_TILE.items() as usize).next_power_of_two();
    let chunk =
        if merges(k.saturating_mul(shortest))? { shortest } else { shortest.max(TILE as usize) };
    let count = len.div_ceil(chunk);
    if !(1..=count / 4).contains(&k) || !merges(count)? {
        return Ok(None);
    }

    let kernel = Best(key).load(device)?;
    let allocate = |len| DeviceBuffer::<u8>::uninit(stream, len * key.bytes() as usize);
    let (mut each_best, mut best) = (allocate(count)?, allocate(k)?);
    let mut numbers = DeviceBuffer::<usize>::uninit(stream, k)?;
    let arguments = BestArguments { keys, each_best: &mut each_best, len, chunk };
    // SAFETY: the kernel reads `len` keys, and writes one for each chunk.
    unsafe { kernel.launch(stream, kernel.blocks((count as u32).div_ceil(WARPS)), arguments) }?;
    merge::sort(stream, numbered, Arrays::indexing(&each_best, &mut best, numbers.untyped_mut()))?;
    let rising = Arrays::in_place(numbers.untyped_mut(), None);
    merge::sort(stream, Items::keys(Encoding::INDEX), rising)?;
    Ok(Some((numbers, chunk)))
}

parameters!(BestParameters from BestArguments { keys: Read, each_best: Write, len: usize, chunk: usize });

/// Each warp finds the key of one chunk that sorts first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Best(Encoding);

impl Best {
    fn load(self, device: &Arc<Device>) -> Result<Kernel<BestParameters>> {
        Kernel::load(device, &self, "cuvee_best_of_chunks", |parameters| self.generate(parameters))
    }

    fn generate(&self, BestParameters { keys, each_best, len, chunk }: BestParameters) {
        let key = self.0;
        start_kernel(WARPS * WARP_SIZE, 8);
        let number = block_index().mul_add(WARPS, warp_index());
        let start = number.cast(Type::U64) * chunk;
        let padding = from_bits(key.code(), key.greatest_code());
        let least = Variable::new(padding);
        for_range(start, (start + chunk).min(len), WARP_TILE.items(), |first| {
            let available =
                ((len - first).min(WARP_TILE.items()).cast(Type::U32) - lane()).cast(Type::I32);
            let own = keys.index(first, key.bytes()).index(lane(), key.bytes());
            let codes = load_codes(key, own, WARP_TILE, available, padding);
            least.set(codes.into_iter().fold(least.get(), |least, code| least.min(code)));
        });
        let to = each_best.index(number, key.bytes()).when(lane().eq(0) & start.lt(len));
        key.store(to, least.get().reduce_warp(WarpReduction::Min));
    }
}
