//! The first kernel of a sort: it counts the digits in every place, and its last block plans.

use cuvee_ptx::{Address, Kernel, Target, Type};

use super::key::{RADIX, digit};
use super::parts::{Block, Header, Parameters, SharedLayout, Tally};
use super::plan::plan;
use super::shape::{Items, Scale, THREADS};
use crate::algorithm::cache::Generator;

/// It takes the number of the sweep's status words, which it clears, as it does the next
/// header.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Count {
    pub items: Items,
    pub scale: Scale,
    /// The longest segment that the finish can sort.
    pub capacity: u32,
    /// The shared memory that a block may spend on counters.
    pub counter_bytes: u32,
    /// A block asks for at least this much. If a third fitted on a multiprocessor, the driver would
    /// make room for it at the cost of the cache, which holds the loads in flight.
    pub least_bytes: u32,
}

impl Count {
    pub fn keys_per_thread(self) -> u32 {
        match self.scale {
            Scale::Small => 4,
            Scale::Large => (64 / self.items.key.bytes()).min(32),
        }
    }
}

impl Generator for Count {
    /// The bytes of shared memory.
    type Facts = u32;

    fn generate(&self, target: Target) -> (Kernel, u32) {
        let (kernel, key) = (Kernel::new("cuvee_sort_count", target), self.items.key);
        let (block, mut shared) = (Block::new(&kernel, 2), SharedLayout::new(&kernel));
        let parameters = Parameters::new(block, self.items);
        let (header, status_words) = (parameters.header, kernel.parameter(Type::U64));

        let clear = |start, words| {
            let first = kernel.block_index().mul_add(THREADS, block.thread).mul_wide(4);
            kernel.for_range(first, words, kernel.grid_size().mul_wide(4 * THREADS), |word| {
                Address::index(start, word, 4).store_vector(&[block.word(0); 4]);
            });
        };
        clear(parameters.statuses, status_words);
        let has_next = parameters.next_header.value().ne(0);
        clear(
            parameters.next_header,
            has_next.select(kernel.constant(Type::U64, Header::BYTES / 4), 0),
        );

        let bins = RADIX * key.bytes();
        let copies = match self.scale {
            Scale::Small => 2,
            Scale::Large => (self.counter_bytes / (4 * bins)).min(32),
        };
        let tally = Tally::new(block, &mut shared, bins, copies);
        let locate = |index| parameters.source.index(index).keys;
        tally.read(key, locate, parameters.len, self.keys_per_thread(), |code| {
            for place in 0..key.bytes() {
                tally.add(place * RADIX, digit(code, block.word(place)), None);
            }
        });
        tally.add_to(header.totals);
        block.keep_last(header.arrivals);
        plan(self, block, &mut shared, &parameters);
        let bytes = shared.bytes.max(self.least_bytes);
        (kernel, bytes)
    }
}
