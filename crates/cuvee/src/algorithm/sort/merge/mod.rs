//! A sort of few items, in one or two short launches whose time does not depend on the keys.
//!
//! [`Runs`] sorts stretches of the items in shared memory. If there are several, [`Interleave`]
//! merges them all at once. Its work is the items times the runs, which limits the length.

mod interleave;
mod runs;

use std::sync::Arc;

use interleave::Interleave;
use runs::Runs;

use super::arrays::{ArrayParameters, Arrays, spare};
use super::chunks::{Chosen, ChunkParameters, Chunks};
use super::parts::DeviceArrays;
use super::sizes::{Items, Limits};
use crate::graph::Step;
use crate::kernel::raw::{Type, Value, WARP_SIZE, parameters};
use crate::{Device, Result, Stream};

/// This keeps `top_k` to the scratch that it promises.
const MOST_SCRATCH: usize = 960 << 10;

/// These take as long as the launches and passes that a radix sort has more.
const SEARCHES_PER_MULTIPROCESSOR: u32 = 18_000;

/// How the items are cut into runs, whose length and reach are powers of two.
#[derive(Clone, Copy)]
struct RunLayout {
    runs: usize,
    run: usize,
    /// How many of a run's first items can be among those that are wanted.
    reach: usize,
}

impl RunLayout {
    fn new(longest_run: u32, len: usize, wanted: usize) -> Self {
        // Short runs spread the first launch over more blocks, and long ones shorten the second.
        let run = if len <= longest_run as usize { len } else { 4 * len.isqrt() };
        let run = run.next_power_of_two().clamp(WARP_SIZE as usize, longest_run as usize);
        let reach = wanted.clamp(WARP_SIZE as usize, run).next_power_of_two();
        Self { runs: len.div_ceil(run), run, reach }
    }
}

/// Whether this is the quicker way to the first `wanted` of `len` items.
pub(super) fn suits(device: &Device, items: Items, len: usize, wanted: usize) -> Result<bool> {
    let limits = Limits::of(device)?;
    let RunLayout { runs, reach, .. } =
        RunLayout::new(Runs::new(limits, items).longest, len, wanted);
    let most_searches = limits.multiprocessors * SEARCHES_PER_MULTIPROCESSOR;
    let kept = runs * reach;
    Ok(kept * items.bytes() as usize <= MOST_SCRATCH && kept * runs <= most_searches as usize)
}

pub(super) fn load(device: &Arc<Device>, items: Items) -> Result<()> {
    Runs::new(Limits::of(device)?, items).load(device)?;
    Interleave(items).load(device).map(drop)
}

/// It is right for any length under 2^31, and quick for one that [`suits`].
pub(super) fn sort(stream: &Stream, items: Items, arrays: Arrays<'_>) -> Result<()> {
    let all = Chunks::all(arrays.len(items.key));
    sort_chunks(stream, items, arrays, all)
}

/// Sorts only some of the keys, which must have a source and be numbered.
pub(super) fn sort_chunks(
    stream: &Stream,
    items: Items,
    mut arrays: Arrays<'_>,
    chunks: Chunks<'_>,
) -> Result<()> {
    let (device, key) = (stream.device(), items.key);
    let (len, wanted) = (chunks.most(), arrays.keys.len() / key.bytes() as usize);
    if wanted == 0 {
        return Ok(());
    }
    let runs = Runs::new(Limits::of(device)?, items);
    let cut = RunLayout::new(runs.longest, len, wanted);
    let kept = if cut.runs == 1 { 0 } else { cut.runs * cut.reach };
    let interleave = (kept > 0).then(|| Interleave(items).load(device)).transpose()?;
    let runs = runs.load(device)?;
    let first = runs.blocks(cut.runs as u32).block_size(runs::MOST_THREADS.min(cut.run as u32));
    // The host is what takes the time here, and a launch that overlaps costs it more.
    let second = interleave.as_ref().map(|kernel| (kernel, kernel.blocks(kept as u32 / WARP_SIZE)));
    let mut keys = spare(stream, kept, key.bytes())?;
    let mut values = spare(stream, kept, items.value.bytes)?;
    let mut scratch = [keys.as_deref_mut(), values.as_deref_mut(), None, None, None];
    // Later launches rely on what earlier ones saw.
    let _step = Step::begin();
    for (kernel, launch) in [(&runs, first)].into_iter().chain(second) {
        let arguments = MergeArguments {
            arrays: arrays.arguments(&mut scratch, len),
            chunks: chunks.arguments(),
            run: cut.run as u32,
            reach: cut.reach as u32,
            wanted: wanted as u32,
        };
        // SAFETY: the kernels read the chunks, pass `kept` items through the spare arrays, and
        // write `wanted`.
        unsafe { kernel.launch(stream, launch, arguments) }?;
    }
    Ok(())
}

parameters! {
    MergeParameters from MergeArguments {
        arrays: ArrayParameters,
        chunks: ChunkParameters,
        run: u32,
        reach: u32,
        wanted: u32,
    }
}

/// What both kernels start from. The numbers are `U32`s, and the last two are those of the [`RunLayout`].
struct Task {
    arrays: DeviceArrays,
    chosen: Chosen,
    len: Value,
    /// How many of the first items go home.
    wanted: Value,
    run: Value,
    reach: Value,
}

impl Task {
    fn new(
        MergeParameters { arrays, chunks, run, reach, wanted }: MergeParameters,
        items: Items,
    ) -> Self {
        let (arrays, chosen) = (DeviceArrays::new(arrays, items), Chosen::new(chunks));
        let len = if items.is_numbered { chosen.len } else { arrays.len }.cast(Type::U32);
        Self { arrays, chosen, len, wanted: wanted.min(len), run, reach }
    }
}

/// A binary search for how many codes of another run go before `code`. Of equal codes, those of
/// the earlier run do.
#[derive(Clone, Copy)]
struct Bound {
    /// The greatest code that goes before, if `exists`.
    greatest: Value,
    exists: Value,
}

impl Bound {
    fn new(code: Value, other_is_later: Value) -> Self {
        let step = other_is_later.cast(code.ty());
        Self { greatest: code - step, exists: code.ge(step) }
    }

    /// `found` counts the codes up to `greatest`.
    fn count(self, found: Value) -> Value {
        self.exists.select(found, 0)
    }
}

/// The steps of a search among `len` codes, a power of two. They add up to `len`.
fn steps(len: u32) -> impl Iterator<Item = u32> {
    (0..len.ilog2()).rev().map(|bit| 1 << bit).chain([1])
}
