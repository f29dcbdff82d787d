//! How the warps of a block pool what they have combined.

use super::{Operation, Partial, VECTOR_BYTES, load_bytes, store_bytes, tagged, types_of};
use crate::kernel::raw::build::{self, lane, sync_block, warp_index};
use crate::kernel::raw::{Address, Operand, Shuffle, Type, Value, WARP_SIZE};

/// A total from each warp, in shared memory. A barrier must stand between posting and reading, both
/// ways.
pub(crate) struct WarpTotals<'a> {
    operation: Operation<'a>,
    /// Tells whether a total has a flag.
    form: Partial,
    warps: u32,
    start: Address,
    words: u32,
}

impl<'a> WarpTotals<'a> {
    /// For totals like `form`, from a number of warps that is a power of two.
    pub fn new(operation: &Operation<'a>, form: &Partial, warps: u32) -> Self {
        let words = tagged::word_count(&types_of(&form.parts()));
        let start = build::shared(4 * words * warps);
        Self { operation: operation.clone(), form: form.clone(), warps, start, words }
    }

    /// Takes the warp's total from one of its lanes.
    pub fn post_from(&self, from_lane: u32, total: &Partial) {
        let own = self.start.index(warp_index(), 4 * self.words).when(lane().eq(from_lane));
        store_bytes(own, &tagged::to_words(&total.parts_like(&self.form)), VECTOR_BYTES);
    }

    /// Posts a total as number `slot` in a block of the cluster, which has as many blocks as there are
    /// totals. A thread that names none of them posts nothing.
    pub fn post_to_block(&self, block: Value, slot: Value, total: &Partial) {
        build::if_then(block.lt(self.warps), || {
            let own = self.start.index(slot, 4 * self.words).value();
            let theirs =
                build::ptx("mapa.shared::cluster.u32 {0}, {1}, {2};", &[Type::U32], &[own, block]);
            for (number, word) in (0..).zip(tagged::to_words(&total.parts_like(&self.form))) {
                build::ptx(
                    "st.shared::cluster.u32 [{0}], {1};",
                    &[],
                    &[theirs[0] + 4 * number, word],
                );
            }
        });
    }

    /// Takes a value from every thread.
    pub fn post(&self, own: impl Into<Partial>) {
        self.post_from(0, &self.operation.reduce_lanes(own.into(), WARP_SIZE));
    }

    /// Takes a value from every thread, and gives the combination of the warp's up to and with it.
    pub fn post_scan(&self, own: impl Into<Partial>) -> Partial {
        let through = self.operation.scan_lanes(own.into(), WARP_SIZE, lane());
        self.post_from(WARP_SIZE - 1, &through);
        through
    }

    fn unpack(&self, words: Vec<Value>) -> Partial {
        self.form.with_parts(tagged::all_from_words(&types_of(&self.form.parts()), words))
    }

    /// What a warp posted.
    pub fn of(&self, warp: Value) -> Partial {
        self.read(self.start.index(warp, 4 * self.words))
    }

    fn read(&self, at: Address) -> Partial {
        self.unpack(load_bytes(at, &vec![Type::U32; self.words as usize], VECTOR_BYTES))
    }

    /// The totals of so many of the first warps, combined by one of the IR's operations.
    fn of_first(&self, warps: impl Operand) -> Partial {
        let is_counted = lane().lt(warps);
        let own = self.read(self.start.index(lane(), 4 * self.words).when(is_counted));
        self.operation.reduce_lanes(own.only_if(is_counted), WARP_SIZE)
    }

    /// All the totals, combined in order. [`Operation::of_warp`] tells which lanes get that.
    pub fn total(&self) -> Partial {
        if self.operation.of_warp.is_some() {
            return self.of_first(self.warps);
        }
        if self.words == 1 {
            // Four wide loads take less time than four rounds of shuffles.
            let all = load_bytes(self.start, &vec![Type::U32; self.warps as usize], VECTOR_BYTES);
            let totals: Vec<_> = all.into_iter().map(|word| self.unpack(vec![word])).collect();
            return self.operation.combine_all(&totals);
        }
        self.operation.reduce_lanes(self.of(lane() & (self.warps - 1)), self.warps)
    }

    /// In every lane, the totals of the warps before this one, combined.
    pub fn earlier(&self) -> Partial {
        let (operation, warp) = (&self.operation, warp_index());
        if operation.of_warp.is_some() {
            return self.of_first(warp);
        }
        let through = operation.scan_lanes(self.of(lane() & (self.warps - 1)), self.warps, lane());
        operation.settle(through.shuffle(Shuffle::Index, warp - 1).only_if(warp.gt(0)))
    }

    /// Posts a value from every thread, waits for the block, and gives the [total](Self::total).
    pub fn reduce(&self, own: impl Into<Partial>) -> Partial {
        self.post(own);
        sync_block();
        self.total()
    }
}
