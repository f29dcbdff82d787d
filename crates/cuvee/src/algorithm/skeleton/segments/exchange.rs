//! What the lanes that have a tile's items and the lanes that have its segments tell each other.

use super::THREADS;
use crate::algorithm::parts::{Tile, VECTOR_BYTES, load_bytes, pieces, size_of_all, store_bytes};
use crate::kernel::raw::build::{self, constant, lane, sync_warp, warp_index};
use crate::kernel::raw::{Access, Address, Scope, Shuffle, Type, Value, WARP_SIZE};

/// A byte in shared memory for each item of a warp's tile, which says whether it starts a segment.
pub(super) struct StartMarks {
    start: Address,
    own: Address,
    tile: Tile,
}

impl StartMarks {
    pub fn new(tile: Tile) -> Self {
        let start = build::shared(THREADS * tile.run);
        let start = start.index(warp_index(), tile.items());
        let marks = Self { start, own: start.index(lane(), tile.run), tile };
        marks.clear();
        marks
    }

    fn clear(&self) {
        let zero = constant(Type::U8, 0);
        store_bytes(self.own, &vec![zero; self.tile.run as usize], VECTOR_BYTES);
        sync_warp();
    }

    /// Empty segments make several lanes mark one item.
    pub fn set(&self, item: Value, guard: Value) {
        let at = self.start.index(item.cast(Type::U32) & (self.tile.items() - 1), 1).when(guard);
        at.with(Access::Relaxed(Scope::Block)).store(constant(Type::U8, 1));
    }

    /// A bit for each mark of this lane's items, which are then cleared.
    pub fn take(&self) -> Value {
        sync_warp();
        let run = self.tile.run;
        let words = load_bytes(self.own, &pieces(run, run), VECTOR_BYTES);
        self.clear();
        // The product has the low bit of each byte in its top four bits.
        let bits = words.iter().rev().map(|word| (word.cast(Type::U32) * 0x1020_4080) >> 28);
        bits.reduce(|later, bits| later.mul_add(16, bits)).expect("a lane has items")
    }
}

/// Lets every lane look up the total before any item of the warp's tile.
pub(super) struct RunningTotals {
    /// Absent if each lane has one item, which may be too large for shared memory.
    start: Option<Address>,
    types: Vec<Type>,
    tile: Tile,
}

impl RunningTotals {
    pub fn new(tile: Tile, types: &[Type]) -> Self {
        let mut totals = Self { start: None, types: types.to_vec(), tile };
        if tile.run > 1 {
            let pitch = totals.pitch();
            totals.start =
                Some(build::shared(THREADS * pitch).index(warp_index(), WARP_SIZE * pitch));
        }
        totals
    }

    /// From one lane's totals to the next: an odd number of vectors, which spreads them over the banks.
    fn pitch(&self) -> u32 {
        ((self.tile.run * size_of_all(&self.types)).div_ceil(VECTOR_BYTES) | 1) * VECTOR_BYTES
    }

    /// Takes this lane's totals, and gives the look-up. The whole warp must call that.
    pub fn keep(&self, own: Vec<Value>) -> impl Fn(Value) -> Vec<Value> {
        let (run, bytes) = (self.tile.run, size_of_all(&self.types));
        if let Some(start) = self.start {
            store_bytes(start.index(lane(), self.pitch()), &own, VECTOR_BYTES);
            sync_warp();
        }
        move |item| {
            let item = item.cast(Type::U32) & (self.tile.items() - 1);
            let Some(start) = self.start else {
                return own.iter().map(|value| value.shuffle(Shuffle::Index, item)).collect();
            };
            let at =
                start.index(item, bytes).index(item >> run.ilog2(), self.pitch() - run * bytes);
            load_bytes(at, &self.types, VECTOR_BYTES)
        }
    }
}
