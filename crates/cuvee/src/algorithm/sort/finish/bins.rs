//! Nearly as many bins as a tile has items, spread evenly between its least and greatest codes.

use cuvee_ptx::{Address, Atomic, Type, Value, WarpReduction};

use crate::algorithm::sort::parts::{Block, SharedLayout, WarpSlots};
use crate::algorithm::sort::shape::THREADS;

/// An odd number of vectors, so that the threads of the scan use different banks.
const PER_THREAD: u32 = 12;
const BINS: u32 = PER_THREAD * THREADS;

/// Each counter holds the size of its bin, then its start, and once the bin is filled, its end.
#[derive(Clone, Copy)]
pub(super) struct Bins<'k> {
    block: Block<'k>,
    /// A zero stands before them, as the end of the bin before the first.
    counters: Address<'k>,
    sums: WarpSlots<'k>,
    sizes: WarpSlots<'k>,
}

/// The bins, fitted to the codes of one window.
#[derive(Clone, Copy)]
pub(super) struct Fitted<'k> {
    bins: Bins<'k>,
    least: Value<'k>,
    /// How many low bits of a wide code are dropped, to leave 32.
    dropped_bits: Option<Value<'k>>,
    /// The bins for each code, times `2^32`.
    density: Value<'k>,
}

impl<'k> Bins<'k> {
    pub fn new(block: Block<'k>, shared: &mut SharedLayout<'k>) -> Self {
        let counters = shared.take(16 + 4 * BINS).offset(16);
        counters.offset(-4).when(block.thread.eq(0)).store(block.word(0));
        let [sums, sizes] = [WarpReduction::Add, WarpReduction::Max]
            .map(|reduction| WarpSlots::new(block, shared, Type::U32, reduction));
        Self { block, counters, sums, sizes }
    }

    /// The counters' memory, for use when the bins have been given up.
    pub fn lend(self, bytes: u32) -> Address<'k> {
        assert!(bytes <= 4 * BINS);
        self.counters
    }

    pub fn clear(self) {
        self.block.clear(self.counters, BINS);
    }

    pub fn spanning(self, least: Value<'k>, greatest: Value<'k>) -> Fitted<'k> {
        let span = greatest - least;
        let dropped_bits = (span.ty() == Type::U64).then(|| -span.leading_zeros().min(32) + 32);
        let span = dropped_bits.map_or(span, |bits| span >> bits).cast(Type::U32).cast(Type::F32);
        // Half a bin to spare outweighs the rounding, so the greatest code stays in the last bin.
        let scaled_bins =
            self.block.kernel.constant(Type::F32, (f64::from(BINS) - 0.5) * 2f64.powi(32));
        Fitted {
            bins: self,
            least,
            dropped_bits,
            density: (scaled_bins / (span + 1)).cast(Type::U32),
        }
    }

    /// Turns the sizes into starts, between two barriers, and gives the greatest size.
    pub fn scan(self) -> Value<'k> {
        let kernel = self.block.kernel;
        kernel.sync_block();
        let vectors = || {
            (0..PER_THREAD / 4)
                .map(|i| self.counters.index(self.block.thread, 4 * PER_THREAD).offset(16 * i))
        };
        let sizes: Vec<_> = vectors().flat_map(|vector| vector.load_vector(Type::U32, 4)).collect();
        let (sum, most) = sizes[1..]
            .iter()
            .fold((sizes[0], sizes[0]), |(sum, most), &size| (sum + size, most.max(size)));
        let in_warp = self.sums.post_scan(sum);
        let most = self.sizes.reduce(most);
        let advance = |start: &mut Value<'k>, &size| Some(std::mem::replace(start, *start + size));
        let starts: Vec<_> = sizes.iter().scan(in_warp + self.sums.earlier(), advance).collect();
        vectors().zip(starts.chunks(4)).for_each(|(vector, starts)| vector.store_vector(starts));
        kernel.sync_block();
        most
    }
}

impl<'k> Fitted<'k> {
    fn counter(self, code: Value<'k>) -> Address<'k> {
        let above = code - self.least;
        let above = self.dropped_bits.map_or(above, |bits| above >> bits).cast(Type::U32);
        self.bins.counters.index(above.mul_high(self.density), 4)
    }

    pub fn count(self, code: Value<'k>, wanted: Value<'k>) {
        self.counter(code).when(wanted).update(Atomic::Add, self.bins.block.word(1));
    }

    /// A position in the code's bin that no other item gets.
    pub fn reserve(self, code: Value<'k>, wanted: Value<'k>) -> Value<'k> {
        self.counter(code).when(wanted).fetch(Atomic::Add, self.bins.block.word(1))
    }

    /// The start and the end of the code's bin, once every item has its position.
    pub fn bounds(self, code: Value<'k>) -> [Value<'k>; 2] {
        let counter = self.counter(code);
        [counter.offset(-4), counter].map(|end| end.load(Type::U32))
    }
}
