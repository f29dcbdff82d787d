//! Nearly as many bins as a tile has items, spread evenly between its least and greatest codes.

use crate::algorithm::parts::{WarpTotals, word};
use crate::algorithm::sort::parts::{clear_shared, warp_totals};
use crate::algorithm::sort::sizes::THREADS;
use crate::kernel::raw::build::{constant, lane, reserve_shared, sync_block, thread_index};
use crate::kernel::raw::{Address, Atomic, Type, Value, WARP_SIZE, WarpReduction};

/// An odd number of vectors, so that the threads of the scan use different banks.
const PER_THREAD: u32 = 12;
const BINS: u32 = PER_THREAD * THREADS;

/// Each counter holds the size of its bin, then its start, and once the bin is filled, its end.
pub(super) struct Bins {
    /// A zero stands before them, as the end of the bin before the first. After them each lane
    /// has a spare one.
    counters: Address,
    sums: WarpTotals<'static>,
    sizes: WarpTotals<'static>,
}

/// The bins, fitted to the codes of one window.
#[derive(Clone, Copy)]
pub(super) struct Fitted {
    counters: Address,
    least: Value,
    /// How many low bits of a wide code are dropped, to leave 32.
    dropped_bits: Option<Value>,
    /// The bins for each code, times `2^32`.
    density: Value,
}

impl Bins {
    pub fn new() -> Self {
        let counters = reserve_shared(16 + 4 * (BINS + WARP_SIZE)).offset(16);
        counters.offset(-4).when(thread_index().eq(0)).store(word(0));
        let [sums, sizes] = [WarpReduction::Add, WarpReduction::Max]
            .map(|reduction| warp_totals(Type::U32, reduction));
        Self { counters, sums, sizes }
    }

    /// The counters' memory, for use when the bins have been given up.
    pub fn lend(&self, bytes: u32) -> Address {
        assert!(bytes <= 4 * BINS);
        self.counters
    }

    pub fn clear(&self) {
        clear_shared(self.counters, BINS);
    }

    pub fn spanning(&self, least: Value, greatest: Value) -> Fitted {
        let span = greatest - least;
        let dropped_bits = (span.ty() == Type::U64).then(|| -span.leading_zeros().min(32) + 32);
        let span = dropped_bits.map_or(span, |bits| span >> bits).cast(Type::U32).cast(Type::F32);
        // Half a bin to spare outweighs the rounding, so the greatest code stays in the last bin.
        let scaled_bins = constant(Type::F32, (f64::from(BINS) - 0.5) * 2f64.powi(32));
        Fitted {
            counters: self.counters,
            least,
            dropped_bits,
            density: (scaled_bins / (span + 1)).cast(Type::U32),
        }
    }

    /// Turns the sizes into starts, between two barriers, and gives the greatest size.
    pub fn scan(&self) -> Value {
        sync_block();
        let vectors = || {
            (0..PER_THREAD / 4)
                .map(|i| self.counters.index(thread_index(), 4 * PER_THREAD).offset(16 * i))
        };
        let sizes: Vec<_> = vectors().flat_map(|vector| vector.load_vector(Type::U32, 4)).collect();
        let (sum, most) = sizes[1..]
            .iter()
            .fold((sizes[0], sizes[0]), |(sum, most), &size| (sum + size, most.max(size)));
        let in_warp = self.sums.post_scan(sum).value() - sum;
        let most = self.sizes.reduce(most).value();
        let advance = |start: &mut Value, &size| Some(std::mem::replace(start, *start + size));
        let starts: Vec<_> =
            sizes.iter().scan(in_warp + self.sums.earlier().value(), advance).collect();
        vectors().zip(starts.chunks(4)).for_each(|(vector, starts)| vector.store_vector(starts));
        sync_block();
        most
    }
}

impl Fitted {
    fn counter(self, code: Value) -> Address {
        let above = code - self.least;
        let above = self.dropped_bits.map_or(above, |bits| above >> bits).cast(Type::U32);
        self.counters.index(above.mul_high(self.density), 4)
    }

    /// Counts the code, and gives what its counter held. Once the counters hold starts, that is a
    /// position in its bin that no other item gets.
    pub fn add(self, code: Value, wanted: Value) -> Value {
        // The assembler would branch around each guarded atomic, and wait for it there.
        let spare = self.counters.index(lane(), 4).offset(4 * BINS);
        let counter = wanted.select(self.counter(code).value(), spare.value());
        Address::shared(counter).fetch(Atomic::Add, word(1))
    }

    /// The start and the end of the code's bin, once every item has its position.
    pub fn bounds(self, code: Value) -> [Value; 2] {
        let counter = self.counter(code);
        [counter.offset(-4), counter].map(|end| end.load(Type::U32))
    }
}
