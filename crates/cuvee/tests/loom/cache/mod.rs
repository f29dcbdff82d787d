//! Threads that share one cache.

#[allow(clippy::module_inception)]
#[path = "../../../src/memory/resource/cache.rs"]
mod cache;
#[path = "../../../src/memory/resource/shelves.rs"]
mod shelves;
pub mod stand_ins;

use crate::mock::{Gpu, submit};
use crate::ordering::{Kind, Marking, WHOLE};
use crate::sync::{check, race};
use cache::{Cache, CacheUsage};
use stand_ins::{MemoryResource, Stream, Upstream};
use std::sync::Arc;

const BYTES: usize = 512;

struct World {
    cache: Cache<Upstream>,
    upstream: Upstream,
    streams: [Stream; 2],
}

impl World {
    /// It starts with one cached block, which the first stream still uses.
    fn new(kept_blocks: usize, most_blocks: usize, is_quick: bool) -> Self {
        let (gpu, upstream) = (Arc::new(Gpu::default()), Upstream::new(most_blocks));
        gpu.state().is_quick = is_quick;
        let streams = [0, 1].map(|index| Stream(gpu.timeline(index, Marking::OnDemand)));
        let world =
            Self { cache: Cache::new(upstream.clone(), kept_blocks * BYTES), upstream, streams };
        world.work(0);
        world
    }

    fn work(&self, stream: usize) {
        let stream = &self.streams[stream];
        let mut block = self.cache.allocate(BYTES, Some(stream)).unwrap();
        assert!(block.is_ready_for(stream.0.id()), "it would make the stream wait");
        submit(&stream.0, &[(&block.memory, WHOLE, Kind::Write)]).unwrap();
        // SAFETY: it is this cache's.
        unsafe { self.cache.deallocate(block) };
    }

    fn assert_balanced(self, kept_blocks: usize) {
        let cached = self.upstream.blocks_out() * BYTES;
        assert_eq!(self.cache.usage(), CacheUsage { used: 0, cached });
        assert!(cached <= kept_blocks * BYTES);
        drop(self.cache);
        assert_eq!(self.upstream.blocks_out(), 0);
    }
}

#[test]
fn two_streams_get_blocks_that_need_no_wait_and_the_accounts_balance() {
    for (kept, is_quick) in [(1, false), (1, true), (2, false), (2, true)] {
        check(3, move || {
            race(World::new(kept, 8, is_quick), &[|it| it.work(0), |it| it.work(1)])
                .assert_balanced(kept);
        });
    }
}

#[test]
fn a_trim_beside_allocations_loses_no_block() {
    check(2, || {
        let threads: [fn(&World); 3] =
            [|it| it.work(0), |it| it.work(1), |it| it.cache.trim().unwrap()];
        race(World::new(2, 8, true), &threads).assert_balanced(2);
    });
}

#[test]
fn memory_runs_out_only_when_buffers_hold_it() {
    check(3, || {
        race(World::new(2, 2, false), &[|it| it.work(1), |it| it.work(1)]).assert_balanced(2);
    });
}
