//! Keys of one byte and no values need not move: their counts say what to write over them.

use cuvee_ptx::{Address, Kernel, Target, Type, Value};

use super::key::{Encoding, RADIX};
use super::parts::{Block, Parameters, SharedLayout};
use super::shape::{Items, THREADS};
use crate::algorithm::cache::Generator;
use crate::algorithm::kernel::bytes::VECTOR_BYTES;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Refill(pub Encoding);

impl Generator for Refill {
    /// The bytes of shared memory.
    type Facts = u32;

    fn generate(&self, target: Target) -> (Kernel, u32) {
        let (kernel, key) = (Kernel::new("cuvee_sort_refill", target), self.0);
        let (block, mut shared) = (Block::new(&kernel, 2), SharedLayout::new(&kernel));
        let Parameters { home, header, len, .. } = Parameters::new(block, Items::keys(key));
        let starts = shared.take(8 * RADIX);
        kernel.if_then(block.thread.lt(RADIX), || {
            starts
                .index(block.thread, 8)
                .store(header.totals.index(block.thread, 8).load(Type::U64));
        });
        kernel.sync_block();

        // Each thread writes aligned vectors, of which the first and the last may be partly outside.
        let skew = home.keys.value() & (VECTOR_BYTES - 1);
        let own = kernel.block_index().mul_add(THREADS, block.thread).mul_wide(VECTOR_BYTES);
        let step = kernel.grid_size().mul_wide(THREADS * VECTOR_BYTES);
        kernel.for_range(own, len + skew, step, |at| {
            let (first, end) = (at.max(skew) - skew, (at + VECTOR_BYTES - skew).min(len));
            let code = code_at(block, starts, first);
            let next = starts.index(code + 1, 8).when(code.ne(RADIX - 1)).load(Type::U64);
            let is_uniform = (end - first).eq(VECTOR_BYTES) & (next - 1).ge(end - 1);
            kernel.if_else(
                is_uniform,
                || home.keys.index(first, 1).store_vector(&[key.decode(code) * 0x0101_0101; 4]),
                || {
                    kernel.for_range(first, end, 1, |index| {
                        key.store(home.keys.index(index, 1), code_at(block, starts, index));
                    });
                },
            );
        });
        let bytes = shared.bytes;
        (kernel, bytes)
    }
}

/// The last code that starts at or before `index`.
fn code_at<'k>(block: Block<'k>, starts: Address<'k>, index: Value<'k>) -> Value<'k> {
    (0..RADIX.ilog2()).rev().fold(block.word(0), |code, bit| {
        let start = starts.index(code, 8).offset(8 << bit).load(Type::U64);
        start.le(index).select(code + (1 << bit), code)
    })
}
