//! The first kernel of a sort: it counts the digits in every place, and its last block plans.

use std::sync::Arc;

use super::key::{RADIX, digit};
use super::parts::{Counters, DeviceArrays, Header, keep_last_block, start_kernel};
use super::plan::plan;
use super::radix::RadixParameters;
use super::sizes::{Items, Scale, THREADS};
use crate::algorithm::parts::word;
use crate::kernel::raw::build::{
    self, block_index, constant, for_range, grid_size, reserve_shared, thread_index,
};
use crate::kernel::raw::{Address, Kernel, Type};
use crate::{Device, Result};

/// It also clears the sweep's status words, and the next header.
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

impl Count {
    pub fn load(self, device: &Arc<Device>) -> Result<Kernel<RadixParameters>> {
        Kernel::load(device, &self, "cuvee_sort_count", |parameters| self.generate(parameters))
    }

    fn generate(&self, RadixParameters { arrays, status_words, .. }: RadixParameters) {
        let key = self.items.key;
        start_kernel(THREADS, 2);
        let arrays = DeviceArrays::new(arrays, self.items);
        let header = arrays.header;

        let clear = |start, words| {
            let first = block_index().mul_add(THREADS, thread_index()).mul_wide(4);
            for_range(first, words, grid_size().mul_wide(4 * THREADS), |i| {
                Address::index(start, i, 4).store_vector(&[word(0); 4]);
            });
        };
        clear(arrays.statuses, status_words);
        let has_next = arrays.next_header.value().ne(0);
        clear(arrays.next_header, has_next.select(constant(Type::U64, Header::BYTES / 4), 0));

        let bins = RADIX * key.bytes();
        let copies = match self.scale {
            Scale::Small => 2,
            Scale::Large => (self.counter_bytes / (4 * bins)).min(32),
        };
        let counters = Counters::new(bins, copies);
        let locate = |index| arrays.source.index(index).keys;
        counters.read(key, locate, arrays.len, self.keys_per_thread(), |code| {
            for place in 0..key.bytes() {
                counters.add(place * RADIX, digit(code, word(place)), None);
            }
        });
        counters.add_to(header.totals);
        keep_last_block(header.arrivals);
        plan(self, &arrays);
        reserve_shared(self.least_bytes.saturating_sub(build::reserved_shared_bytes()));
    }
}
