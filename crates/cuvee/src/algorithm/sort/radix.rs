//! The host's part of a radix sort. It is four launches, and the device decides what each does:
//!
//! 1. [`Count`] counts every digit of every key, and chooses the passes.
//! 2. [`Sweep`] sorts by as few of the top digits as leave short *segments*: runs of keys that
//!    share those digits. If no choice does, it sorts by every digit that varies.
//! 3. [`Finish`] sorts each segment in shared memory.
//! 4. [`Sweep`] sorts by every digit after all, if a segment was longer than the plan expected.
//!
//! Keys of one or two digits never gain from the finish, and need only the first two launches.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::arrays::{Arrays, spare};
use super::count::Count;
use super::finish::{Finish, SHORTEST_RANGE};
use super::headers;
use super::key::RADIX;
use super::parts::Tally;
use super::refill::Refill;
use super::shape::{Items, Limits, Scale, THREADS};
use super::sweep::{COUNT_BITS, Sweep};
use crate::algorithm::cache::{self, Loaded};
use crate::algorithm::submit::Mode;
use crate::{Device, Launch, Result, Stream, graph};

/// The kernels of one sort.
#[derive(Clone, Copy)]
pub(super) struct Sorter {
    multiprocessors: u32,
    count: Count,
    pub sweep: Sweep,
    finish: Finish,
}

/// A kernel, its number of blocks, and its parameter if it has one.
type Step = (Arc<Loaded<u32>>, usize, Option<usize>);

pub(super) fn sort(stream: &Stream, mode: Mode, items: Items, arrays: Arrays<'_>) -> Result<()> {
    let (device, limits) = (stream.device(), Limits::of(stream.device())?);
    if mode == Mode::LoadOnly {
        for scale in [Scale::Small, Scale::Large] {
            Sorter::new(limits, items, scale).steps(device, 0)?;
        }
        return Ok(());
    }
    Sorter::new(limits, items, limits.scale(items, arrays.len(items.key))).run(stream, arrays)
}

impl Sorter {
    pub fn new(limits: Limits, items: Items, scale: Scale) -> Self {
        let tile = limits.finish_tile(items);
        Self {
            multiprocessors: limits.multiprocessors,
            count: Count {
                items: Items::keys(items.key),
                scale,
                capacity: tile.len(),
                counter_bytes: if tile.resident == 2 { 64 << 10 } else { 32 << 10 },
                least_bytes: limits.shared_per_multiprocessor / 3,
            },
            sweep: Sweep {
                items,
                scale,
                tile: limits.sweep_tile(items, scale),
                count_bits: COUNT_BITS,
            },
            finish: Finish { items: Items { is_numbered: false, ..items }, tile },
        }
    }

    fn refills(self) -> bool {
        self.sweep.items.bytes() == 1
    }

    /// The tiles of the sweep, each of which has a row of statuses.
    fn tiles(self, len: usize) -> usize {
        if self.refills() { 0 } else { len.div_ceil(self.sweep.tile.len() as usize) }
    }

    /// Loads the kernels.
    fn steps(self, device: &Arc<Device>, len: usize) -> Result<SmallVec<[Step; 4]>> {
        let (key, tiles) = (self.sweep.items.key, self.tiles(len));
        let at_once = |resident: u32| resident * self.multiprocessors;
        let counters = if self.count.scale == Scale::Small { 1 } else { 2 };
        let counters = Tally::blocks(len, self.count.keys_per_thread(), at_once(counters)) as usize;
        let mut steps: SmallVec<_> =
            smallvec![(cache::load(device, &self.count)?, counters, Some(tiles * RADIX as usize))];
        if self.refills() {
            steps.push((cache::load(device, &Refill(key))?, counters, None));
            return Ok(steps);
        }
        let sweep = cache::load(device, &self.sweep)?;
        let sweepers = tiles.min(at_once(self.sweep.tile.resident) as usize);
        steps.push((sweep.clone(), sweepers, Some(0)));
        if key.bytes() > 2 {
            let ranges = len.div_ceil(SHORTEST_RANGE as usize);
            let finishers = ranges.min(at_once(self.finish.tile.resident) as usize);
            steps.push((cache::load(device, &self.finish)?, finishers, None));
            steps.push((sweep, sweepers, Some(1)));
        }
        Ok(steps)
    }

    pub fn run(self, stream: &Stream, mut arrays: Arrays<'_>) -> Result<()> {
        let Items { key, value, .. } = self.sweep.items;
        let len = arrays.len(key);
        let steps = self.steps(stream.device(), len)?;
        let mut keys = spare(stream, if self.refills() { 0 } else { len }, key.bytes())?;
        let mut values = spare(stream, len, value.bytes)?;
        let mut statuses = spare(stream, self.tiles(len), 4 * RADIX)?;
        // Later launches rely on what earlier ones saw.
        let _step = graph::Step::begin();
        headers::with(stream, |header, next_header| {
            let [keys, values, statuses] =
                [&mut keys, &mut values, &mut statuses].map(Option::as_deref_mut);
            let mut scratch = [keys, values, statuses, Some(header), next_header];
            for (i, (kernel, blocks, parameter)) in steps.iter().enumerate() {
                let launch = Launch::new(*blocks as u32, THREADS);
                let launch = if i == 0 { launch } else { launch.overlap_previous() };
                let launch = launch.shared_bytes(kernel.facts as usize);
                let mut arguments = arrays.arguments(&mut scratch, len);
                if let Some(parameter) = *parameter {
                    arguments.value(parameter as u64);
                }
                // SAFETY: each array of items that the kernels use has `len` of the size that
                // they were made for, there is a row of statuses for each tile, and the header
                // starts as zeros. The sweep stays in bounds because nothing else writes the
                // keys after they are counted.
                unsafe { kernel.function.launch(stream, launch, &arguments) }?;
            }
            Ok(())
        })
    }
}
