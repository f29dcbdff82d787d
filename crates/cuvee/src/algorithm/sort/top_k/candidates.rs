//! Narrows a long slice down in one read, so that only a small part of it is read again.
//!
//! The keys are cut into chunks, and each chunk is ranked by its best key. A key of any but the
//! first `k` chunks comes after the best key of each of those, so it cannot be among the first `k`.

use std::mem::MaybeUninit;
use std::sync::Arc;

use cuvee_ptx::{Kernel, Target, Type, WARP_SIZE, WarpReduction};

use super::threshold::TILE;
use crate::algorithm::cache::{self, Generator};
use crate::algorithm::sort::arrays::{Arrays, Bytes};
use crate::algorithm::sort::key::Encoding;
use crate::algorithm::sort::merge;
use crate::algorithm::sort::parts::{Block, load_codes};
use crate::algorithm::sort::shape::Items;
use crate::{Arguments, Device, DeviceBuffer, Launch, Result, Stream};

const WARPS: u32 = 4;
const ROWS: u32 = 16;
const STEP: u32 = ROWS * WARP_SIZE;
const MOST_CHUNKS: usize = 1 << 14;

/// The rising numbers of some chunks, and the length of each.
type Candidates = (DeviceBuffer<MaybeUninit<usize>>, usize);

pub(super) fn load(device: &Arc<Device>, key: Encoding) -> Result<()> {
    cache::load(device, &Best(key))?;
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
    let shortest = len.div_ceil(MOST_CHUNKS).max(STEP as usize).next_power_of_two();
    let chunk =
        if merges(k.saturating_mul(shortest))? { shortest } else { shortest.max(TILE as usize) };
    let count = len.div_ceil(chunk);
    if !(1..=count / 4).contains(&k) || !merges(count)? {
        return Ok(None);
    }

    let kernel = cache::load(device, &Best(key))?;
    let allocate = |len| DeviceBuffer::<u8>::uninit(stream, len * key.bytes() as usize);
    let (mut each_best, mut best) = (allocate(count)?, allocate(k)?);
    let mut numbers = DeviceBuffer::<usize>::uninit(stream, k)?;
    let mut arguments = Arguments::new();
    arguments.read(keys).write(&mut each_best).value(len as u64).value(chunk as u64);
    let launch = Launch::new((count as u32).div_ceil(WARPS), WARPS * WARP_SIZE);
    // SAFETY: the kernel reads `len` keys, and writes one for each chunk.
    unsafe { kernel.function.launch(stream, launch, &arguments) }?;
    drop(arguments);
    merge::sort(stream, numbered, Arrays::indexing(&each_best, &mut best, numbers.untyped_mut()))?;
    let rising = Arrays::in_place(numbers.untyped_mut(), None);
    merge::sort(stream, Items::keys(Encoding::INDEX), rising)?;
    Ok(Some((numbers, chunk)))
}

/// Each warp finds the key of one chunk that sorts first.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Best(Encoding);

impl Generator for Best {
    type Facts = ();

    fn generate(&self, target: Target) -> (Kernel, ()) {
        let (kernel, key) = (Kernel::new("cuvee_best_of_chunks", target), self.0);
        let [keys, each_best] = [(); 2].map(|()| kernel.pointer_parameter());
        let [len, chunk] = [(); 2].map(|()| kernel.parameter(Type::U64));
        let block = Block::sized(&kernel, WARPS * WARP_SIZE, 8);
        let number = kernel.block_index().mul_add(WARPS, block.warp);
        let start = number.cast(Type::U64) * chunk;
        let padding = kernel.from_bits(key.code(), key.greatest_code());
        let least = kernel.variable(padding);
        kernel.for_range(start, (start + chunk).min(len), STEP, |first| {
            let available = ((len - first).min(STEP).cast(Type::U32) - block.lane).cast(Type::I32);
            let own = keys.index(first, key.bytes()).index(block.lane, key.bytes());
            let codes = load_codes(key, own, (ROWS, WARP_SIZE), available, padding);
            least.set(codes.into_iter().fold(least.get(), |least, code| least.min(code)));
        });
        let to = each_best.index(number, key.bytes()).when(block.lane.eq(0) & start.lt(len));
        key.store(to, least.get().reduce_warp(WarpReduction::Min));
        (kernel, ())
    }
}
