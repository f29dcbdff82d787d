//! Keys of one byte and no values need not move: their counts say what to write over them.

use std::sync::Arc;

use super::key::{Encoding, RADIX};
use super::parts::{DeviceArrays, start_kernel};
use super::radix::RadixParameters;
use super::sizes::{Items, THREADS};
use crate::algorithm::parts::{VECTOR_BYTES, word};
use crate::kernel::raw::build::{
    block_index, for_range, grid_size, if_else, if_then, reserve_shared, sync_block, thread_index,
};
use crate::kernel::raw::{Address, Kernel, Type, Value};
use crate::{Device, Result};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Refill(pub Encoding);

impl Refill {
    pub fn load(self, device: &Arc<Device>) -> Result<Kernel<RadixParameters>> {
        Kernel::load(device, &self, "cuvee_sort_refill", |parameters| self.generate(parameters))
    }

    fn generate(&self, RadixParameters { arrays, .. }: RadixParameters) {
        let key = self.0;
        start_kernel(THREADS, 2);
        let DeviceArrays { home, header, len, .. } = DeviceArrays::new(arrays, Items::keys(key));
        let starts = reserve_shared(8 * RADIX);
        if_then(thread_index().lt(RADIX), || {
            starts
                .index(thread_index(), 8)
                .store(header.totals.index(thread_index(), 8).load(Type::U64));
        });
        sync_block();

        // Each thread writes aligned vectors, of which the first and the last may be partly outside.
        let skew = home.keys.value() & (VECTOR_BYTES - 1);
        let own = block_index().mul_add(THREADS, thread_index()).mul_wide(VECTOR_BYTES);
        let step = grid_size().mul_wide(THREADS * VECTOR_BYTES);
        for_range(own, len + skew, step, |at| {
            let (first, end) = (at.max(skew) - skew, (at + VECTOR_BYTES - skew).min(len));
            let code = code_at(starts, first);
            let next = starts.index(code + 1, 8).when(code.ne(RADIX - 1)).load(Type::U64);
            let is_uniform = (end - first).eq(VECTOR_BYTES) & (next - 1).ge(end - 1);
            if_else(
                is_uniform,
                || home.keys.index(first, 1).store_vector(&[key.decode(code) * 0x0101_0101; 4]),
                || {
                    for_range(first, end, 1, |index| {
                        key.store(home.keys.index(index, 1), code_at(starts, index));
                    });
                },
            );
        });
    }
}

/// The last code that starts at or before `index`.
fn code_at(starts: Address, index: Value) -> Value {
    (0..RADIX.ilog2()).rev().fold(word(0), |code, bit| {
        let start = starts.index(code, 8).offset(8 << bit).load(Type::U64);
        start.le(index).select(code + (1 << bit), code)
    })
}
