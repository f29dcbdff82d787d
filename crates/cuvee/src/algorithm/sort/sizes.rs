//! The sizes of the kernels' tiles, which follow from the items and the device.

use super::key::{Encoding, RADIX};
use crate::algorithm::launch::most_shared_bytes;
use crate::algorithm::parts::{Tile, access_width};
use crate::kernel::raw::WARP_SIZE;
use crate::{Device, DeviceSlice, Result, Stream, attributes};

pub(super) const THREADS: u32 = 512;
pub(super) const WARPS: u32 = THREADS / WARP_SIZE;

/// What a tile of the sweep must hold for its status words to be under 5% of it.
const LEAST_TILE_BYTES: u32 = 4 * RADIX * 22;

/// What the driver keeps of a multiprocessor's shared memory for each block.
const RESERVED_SHARED_BYTES: u32 = 1024;

/// The shared memory that the kernels need beside their items.
const SWEEP_OVERHEAD: u32 = 21 << 10;
const FINISH_OVERHEAD: u32 = 25 << 10;

/// The value that moves with each key. A sort of keys alone has values of no bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ValueLayout {
    pub bytes: u32,
    /// The widest access that suits every value.
    pub width: u32,
}

impl ValueLayout {
    pub const NONE: Self = Self { bytes: 0, width: 16 };

    /// Larger values stay where they are while their indices are sorted.
    pub const MOST_BYTES: usize = 16;

    pub fn of_index<I>() -> Self {
        Self { bytes: size_of::<I>() as u32, width: size_of::<I>() as u32 }
    }

    pub fn of<V>(values: &DeviceSlice<V>) -> Self {
        let bytes = size_of::<V>() as u32;
        if bytes == 0 {
            Self::NONE
        } else {
            Self { bytes, width: access_width(bytes, values.address() as u32) }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Items {
    pub key: Encoding,
    pub value: ValueLayout,
    /// Whether each value starts as the index of its key, and need not be read.
    pub is_numbered: bool,
}

impl Items {
    pub fn keys(key: Encoding) -> Self {
        Self { key, value: ValueLayout::NONE, is_numbered: false }
    }

    pub fn numbered<I>(key: Encoding) -> Self {
        Self { key, value: ValueLayout::of_index::<I>(), is_numbered: true }
    }

    pub fn has_values(self) -> bool {
        self.value.bytes > 0
    }

    pub fn bytes(self) -> u32 {
        self.key.bytes() + self.value.bytes
    }
}

/// Whether a kernel is built to end soon, or to move the most bytes a second.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scale {
    Small,
    Large,
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub multiprocessors: u32,
    pub shared_per_block: u32,
    pub shared_per_multiprocessor: u32,
}

impl Limits {
    pub fn of(device: &Device) -> Result<Self> {
        Ok(Self {
            multiprocessors: device.multiprocessor_count()?,
            shared_per_block: most_shared_bytes(device)?,
            shared_per_multiprocessor: device
                .attribute(attributes::MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?
                as u32,
        })
    }

    /// The device's, with only the stream's multiprocessors.
    pub fn on(stream: &Stream) -> Result<Self> {
        Ok(Self { multiprocessors: stream.multiprocessor_count()?, ..Self::of(stream.device())? })
    }

    /// How many items of this size each thread has room for, and how many blocks fit.
    fn fit(self, wanted_resident: u32, overhead: u32, item_bytes: u32) -> (u32, u32) {
        let half = self.shared_per_multiprocessor / 2 - RESERVED_SHARED_BYTES;
        let (resident, room) = if wanted_resident == 2 && half >= 64 << 10 {
            (2, half)
        } else {
            (1, self.shared_per_block)
        };
        ((room - overhead) / (THREADS * item_bytes), resident)
    }

    /// The tile of the sweep, and how many blocks share a multiprocessor.
    ///
    /// Longer tiles write longer runs, so wide items get a whole multiprocessor for one tile.
    pub fn sweep_tile(self, items: Items, scale: Scale) -> (Tile, u32) {
        let is_shared = scale == Scale::Small || items.bytes() <= 4;
        let (most, resident) =
            self.fit(if is_shared { 2 } else { 1 }, SWEEP_OVERHEAD, items.bytes());
        let wanted = match scale {
            Scale::Small => 7,
            Scale::Large if items.has_values() => 27,
            Scale::Large => 35,
        };
        let wanted = wanted.max(LEAST_TILE_BYTES.div_ceil(THREADS * items.bytes()) | 1);
        // With an even count, evenly spread keys would start every digit in the same bank.
        (Tile::striped(THREADS, odd_at_most(wanted.min(most))), resident)
    }

    /// The same for the finish.
    pub fn finish_tile(self, items: Items) -> (Tile, u32) {
        let code_bytes = items.key.code().bytes();
        let origin_bytes = if items.has_values() { 2 } else { 0 };
        let (most, resident) =
            self.fit(2, FINISH_OVERHEAD, code_bytes + origin_bytes + items.value.bytes);
        let in_registers = if code_bytes == 4 { 17 } else { 11 };
        (Tile::striped(THREADS, odd_at_most(in_registers.min(most))), resident)
    }

    /// A sort is small while the device can take all its small tiles in three rounds.
    pub fn scale(self, items: Items, len: usize) -> Scale {
        let (tile, resident) = self.sweep_tile(items, Scale::Small);
        let at_once = tile.items() * resident * self.multiprocessors;
        if len <= 3 * at_once as usize { Scale::Small } else { Scale::Large }
    }
}

fn odd_at_most(count: u32) -> u32 {
    (count - 1) | 1
}
