//! The host's part of a sort: it sizes the scratch and queues the launches.

use std::mem::MaybeUninit;

use cuvee_ptx::Type;

use super::Request;
use super::count::Count;
use super::finish::{Finish, SHORTEST_RANGE};
use super::headers;
use super::key::{Encoding, RADIX};
use super::parts::Tally;
use super::shape::{Items, Limits, Scale, THREADS, ValueLayout};
use super::sweep::{COUNT_BITS, Sweep};
use crate::algorithm::cache::{self, Loaded};
use crate::algorithm::submit::Mode;
use crate::graph::Sequence;
use crate::{Arguments, DeviceBuffer, DeviceSlice, Launch, Result, Stream, Uses};

pub(super) type Bytes = DeviceSlice<MaybeUninit<u8>>;

/// The kernels of one sort.
#[derive(Clone, Copy)]
pub(super) struct Sorter {
    multiprocessors: u32,
    count: Count,
    pub sweep: Sweep,
    finish: Finish,
}

/// The memory of one sort, in the order of the kernels' parameters.
struct Memory<'a> {
    stream: &'a Stream,
    len: usize,
    len_on_device: Option<&'a DeviceSlice<usize>>,
    arrays: [Option<&'a mut Bytes>; 7],
}

/// Sorts `keys`, which have been written, and as many values.
pub(super) fn sort(
    stream: &Stream,
    mode: Mode,
    key_type: Type,
    Request { order, len_on_device }: Request<'_>,
    keys: &mut Bytes,
    values: Option<(ValueLayout, &mut Bytes)>,
) -> Result<()> {
    let (device, (value, values)) = (stream.device(), values.unzip());
    let key = Encoding { ty: key_type, order };
    let (limits, items) =
        (Limits::of(device)?, Items { key, value: value.unwrap_or(ValueLayout::NONE) });
    if mode == Mode::LoadOnly {
        for sorter in [Scale::Small, Scale::Large].map(|scale| Sorter::new(limits, items, scale)) {
            cache::load(device, &sorter.count)?;
            cache::load(device, &sorter.sweep)?;
            cache::load(device, &sorter.finish)?;
        }
        return Ok(());
    }
    let scale = limits.scale(items, keys.len() / key.bytes() as usize);
    Sorter::new(limits, items, scale).run(stream, keys, values, len_on_device)
}

/// Later launches rely on what earlier ones saw, so no graph may be replayed between them.
pub(super) fn sequence_on(keys: &mut Bytes, values: Option<&mut Bytes>) -> Sequence {
    let mut uses = Uses::new();
    uses.writes(keys);
    if let Some(values) = values {
        uses.writes(values);
    }
    uses.sequence()
}

impl Sorter {
    pub fn new(limits: Limits, items: Items, scale: Scale) -> Self {
        let finish = Finish { items, tile: limits.finish_tile(items) };
        let counter_bytes = if finish.tile.resident == 2 { 64 << 10 } else { 32 << 10 };
        let keys_alone = Items { value: ValueLayout::NONE, ..items };
        Self {
            multiprocessors: limits.multiprocessors,
            count: Count { items: keys_alone, scale, capacity: finish.tile.len(), counter_bytes },
            sweep: Sweep {
                items,
                scale,
                tile: limits.sweep_tile(items, scale),
                count_bits: COUNT_BITS,
            },
            finish,
        }
    }

    pub fn run(
        self,
        stream: &Stream,
        keys: &mut Bytes,
        mut values: Option<&mut Bytes>,
        len_on_device: Option<&DeviceSlice<usize>>,
    ) -> Result<()> {
        let (device, key) = (stream.device(), self.finish.items.key);
        let len = keys.len() / key.bytes() as usize;
        if len < 2 {
            return Ok(());
        }
        let finish = cache::load(device, &self.finish)?;
        if len <= self.finish.tile.len() as usize {
            let mut memory = Memory {
                stream,
                len,
                len_on_device,
                arrays: [Some(keys), values, None, None, None, None, None],
            };
            return memory.launch(&finish, Launch::new(1, THREADS), 0);
        }
        let (count, sweep) = (cache::load(device, &self.count)?, cache::load(device, &self.sweep)?);

        let tiles = len.div_ceil(self.sweep.tile.len() as usize);
        let status_words = tiles * RADIX as usize;
        let allocate = |bytes| DeviceBuffer::<u8>::uninit(stream, bytes);
        let mut spare_keys = allocate(keys.len())?;
        let mut spare_values = values.as_ref().map(|values| allocate(values.len())).transpose()?;
        let mut statuses = allocate(4 * status_words)?;

        let at_once = |resident: u32| resident * self.multiprocessors;
        let counters = if self.count.scale == Scale::Small { 1 } else { 2 };
        let counters = Tally::blocks(len, self.count.keys_per_thread(), at_once(counters));
        let sweepers = tiles.min(at_once(self.sweep.tile.resident) as usize);
        let finishers =
            len.div_ceil(SHORTEST_RANGE as usize).min(at_once(self.finish.tile.resident) as usize);
        let following = |blocks: usize| Launch::new(blocks as u32, THREADS).overlap_previous();
        let sequence = sequence_on(keys, values.as_deref_mut());
        sequence.run(|| {
            headers::with(stream, |header, next_header| {
                let arrays = [
                    Some(keys),
                    values,
                    Some(&mut *spare_keys),
                    spare_values.as_deref_mut(),
                    Some(&mut *statuses),
                    Some(header),
                    next_header,
                ];
                let mut memory = Memory { stream, len, len_on_device, arrays };
                memory.launch(&count, Launch::new(counters, THREADS), status_words)?;
                memory.launch(&sweep, following(sweepers), 0)?;
                memory.launch(&finish, following(finishers), 0)?;
                memory.launch(&sweep, following(sweepers), 1)
            })
        })
    }
}

impl Memory<'_> {
    fn launch(&mut self, kernel: &Loaded<u32>, launch: Launch, setting: usize) -> Result<()> {
        let mut arguments = Arguments::new();
        for array in &mut self.arrays {
            match array {
                Some(array) => arguments.write(&mut **array),
                None => arguments.value(0u64),
            };
        }
        match self.len_on_device {
            Some(word) => arguments.read(word),
            None => arguments.value(0u64),
        };
        arguments.value(self.len as u64).value(setting as u64);
        let launch = launch.shared_bytes(kernel.facts as usize);
        // SAFETY: the arguments follow `Parameters::new`. Each array of items has `len` of the size
        // that the kernel was made for, there is a row of statuses for each tile, and the header
        // starts as zeros. Only the finish runs without those, on one tile, when it needs none. The
        // sweep stays in bounds because nothing else writes the keys after they are counted.
        unsafe { kernel.function.launch(self.stream, launch, &arguments) }
    }
}
