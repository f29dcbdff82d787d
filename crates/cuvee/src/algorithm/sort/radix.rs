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

use super::arrays::{ArrayParameters, Arrays, spare};
use super::count::Count;
use super::finish::{Finish, SHORTEST_RANGE};
use super::headers;
use super::key::RADIX;
use super::parts::Counters;
use super::refill::Refill;
use super::sizes::{Items, Limits, Scale};
use super::sweep::{COUNT_BITS, Sweep};
use crate::algorithm::submit::Mode;
use crate::kernel::raw::{Kernel, parameters};
use crate::{Device, Result, Stream, graph};

/// The kernels of one sort.
#[derive(Clone, Copy)]
pub(super) struct Sorter {
    multiprocessors: u32,
    count: Count,
    pub sweep: Sweep,
    finish: Finish,
}

parameters! {
    pub(super) RadixParameters from RadixArguments {
        arrays: ArrayParameters,
        status_words: usize,
        /// For the sweep, the number of its round.
        round: u32,
    }
}

/// A kernel, its number of blocks, and its round.
type Launches = SmallVec<[(Kernel<RadixParameters>, usize, u32); 4]>;

pub(super) fn sort(stream: &Stream, mode: Mode, items: Items, arrays: Arrays<'_>) -> Result<()> {
    let (device, limits) = (stream.device(), Limits::on(stream)?);
    if mode == Mode::LoadOnly {
        for scale in [Scale::Small, Scale::Large] {
            Sorter::new(limits, items, scale).launches(device, 0)?;
        }
        return Ok(());
    }
    Sorter::new(limits, items, limits.scale(items, arrays.len(items.key))).run(stream, arrays)
}

impl Sorter {
    pub fn new(limits: Limits, items: Items, scale: Scale) -> Self {
        let (tile, resident) = limits.finish_tile(items);
        let finish = Finish { items: Items { is_numbered: false, ..items }, tile, resident };
        let (tile, resident) = limits.sweep_tile(items, scale);
        Self {
            multiprocessors: limits.multiprocessors,
            count: Count {
                items: Items::keys(items.key),
                scale,
                capacity: finish.tile.items(),
                counter_bytes: if finish.resident == 2 { 64 << 10 } else { 32 << 10 },
                least_bytes: limits.shared_per_multiprocessor / 3,
            },
            sweep: Sweep { items, scale, tile, resident, count_bits: COUNT_BITS },
            finish,
        }
    }

    fn refills(self) -> bool {
        self.sweep.items.bytes() == 1
    }

    /// The tiles of the sweep, each of which has a row of statuses.
    fn tiles(self, len: usize) -> usize {
        if self.refills() { 0 } else { len.div_ceil(self.sweep.tile.items() as usize) }
    }

    /// Loads the kernels.
    fn launches(self, device: &Arc<Device>, len: usize) -> Result<Launches> {
        let (key, tiles) = (self.sweep.items.key, self.tiles(len));
        let at_once = |resident: u32| resident * self.multiprocessors;
        let counters = if self.count.scale == Scale::Small { 1 } else { 2 };
        let counters =
            Counters::blocks(len, self.count.keys_per_thread(), at_once(counters)) as usize;
        let mut launches: SmallVec<_> = smallvec![(self.count.load(device)?, counters, 0)];
        if self.refills() {
            launches.push((Refill(key).load(device)?, counters, 0));
            return Ok(launches);
        }
        let sweep = self.sweep.load(device)?;
        let sweepers = tiles.min(at_once(self.sweep.resident) as usize);
        launches.push((sweep.clone(), sweepers, 0));
        if key.bytes() > 2 {
            let ranges = len.div_ceil(SHORTEST_RANGE as usize);
            let finishers = ranges.min(at_once(self.finish.resident) as usize);
            launches.push((self.finish.load(device)?, finishers, 0));
            launches.push((sweep, sweepers, 1));
        }
        Ok(launches)
    }

    pub fn run(self, stream: &Stream, mut arrays: Arrays<'_>) -> Result<()> {
        let Items { key, value, .. } = self.sweep.items;
        let len = arrays.len(key);
        let launches = self.launches(stream.device(), len)?;
        let mut keys = spare(stream, if self.refills() { 0 } else { len }, key.bytes())?;
        let mut values = spare(stream, len, value.bytes)?;
        let mut statuses = spare(stream, self.tiles(len), 4 * RADIX)?;
        // Later launches rely on what earlier ones saw.
        let _step = graph::Step::begin();
        headers::with(stream, |header, next_header| {
            let [keys, values, statuses] =
                [&mut keys, &mut values, &mut statuses].map(Option::as_deref_mut);
            let mut scratch = [keys, values, statuses, Some(header), next_header];
            for (i, (kernel, blocks, round)) in launches.iter().enumerate() {
                let launch = kernel.blocks(*blocks as u32);
                let launch = if i == 0 { launch } else { launch.overlap_previous() };
                let arguments = RadixArguments {
                    arrays: arrays.arguments(&mut scratch, len),
                    status_words: self.tiles(len) * RADIX as usize,
                    round: *round,
                };
                // SAFETY: each array of items that the kernels use has `len` of the size that
                // they were made for, there is a row of statuses for each tile, and the header
                // starts as zeros. The sweep stays in bounds because nothing else writes the
                // keys after they are counted.
                unsafe { kernel.launch(stream, launch, arguments) }?;
            }
            Ok(())
        })
    }
}
