//! A scratch's whole blocks, each of which holds one buffer at a time.

use super::MOST_PASSED_OVER;
use crate::memory::Tenancy;
use crate::memory::{Allocation, AnyResource, Lease, SharedAllocation};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

/// How many blocks of each size one search looks at, so that it takes constant time.
const WINDOW: usize = 256;

/// By size.
#[derive(Default)]
pub(super) struct Blocks(BTreeMap<usize, VecDeque<Reserved>>);

pub(super) struct Reserved {
    block: SharedAllocation,
    /// The most that any tenant has asked for.
    live_bytes: usize,
}

fn is_free_block_of(resource: &AnyResource, block: &Allocation) -> bool {
    block.source().is_some_and(|from| Arc::ptr_eq(from, resource)) && block.tenancy.is_free()
}

impl Blocks {
    pub fn bytes(&self) -> usize {
        self.0.iter().map(|(size, shelf)| size * shelf.len()).sum()
    }

    /// A free block and its new generation. Blocks that are not `preferred` are a last resort.
    pub fn reuse(
        &mut self,
        resource: &AnyResource,
        (bytes, align): (usize, usize),
        preferred: impl Fn(&Allocation) -> bool,
    ) -> Option<(Lease, u64)> {
        let mut passed_over = 0;
        for (_, shelf) in self.0.range_mut(bytes..=bytes.saturating_mul(2).max(512)) {
            // Each search goes on where the last one stopped.
            for _ in 0..shelf.len().min(WINDOW) {
                let Reserved { block, live_bytes } = &mut shelf[0];
                if is_free_block_of(resource, block) && block.address().is_multiple_of(align as u64)
                {
                    passed_over += 1;
                    if passed_over > MOST_PASSED_OVER || preferred(block) {
                        *live_bytes = bytes.max(*live_bytes);
                        block.set_live_bytes(*live_bytes);
                        return Some(Tenancy::lease(block));
                    }
                }
                shelf.rotate_left(1);
            }
        }
        None
    }

    /// The size of block to add for `bytes`. If a free one is only a little too small then sizes
    /// are rising, and steps of a half keep the blocks that they leave behind few.
    pub fn size_to_add(&self, resource: &AnyResource, bytes: usize) -> usize {
        let smaller = self.0.range(bytes / 3 * 2..bytes).rev().flat_map(|(_, shelf)| shelf);
        let outgrown = smaller.take(WINDOW).find(|it| is_free_block_of(resource, &it.block));
        outgrown.map_or(bytes, |it| bytes.max(it.block.bytes() / 2 * 3))
    }

    /// Adds a block for a buffer of `bytes`, and returns that with its generation.
    pub fn add(&mut self, block: SharedAllocation, bytes: usize) -> (Lease, u64) {
        block.set_live_bytes(bytes);
        let (leased, size) = (Tenancy::lease(&block), block.bytes());
        self.0.entry(size).or_default().push_front(Reserved { block, live_bytes: bytes });
        leased
    }

    /// Takes out the blocks that no graph or buffer holds.
    pub fn remove_unused(&mut self) -> Vec<Reserved> {
        let mut unused = Vec::new();
        self.0.retain(|_, shelf| {
            let (released, kept) = shelf.drain(..).partition(|reserved| reserved.block.is_unique());
            *shelf = kept;
            unused.extend::<VecDeque<_>>(released);
            !shelf.is_empty()
        });
        unused
    }
}
