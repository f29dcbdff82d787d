use crate::support::*;
use cuvee::memory::{Cache, CacheUsage, Limit, MemoryResource, PlainMemory, Resource, Statistics};
use cuvee::{Buffer, DeviceBuffer, ErrorKind, PinnedHostBuffer};
use std::sync::Arc;

/// The CPU device's memory is the host's, so tests that fill it make it small.
const SMALL_CPU_DEVICE: &[(&str, &str)] = &[("CUVEE_CPU_MEMORY", "536870912")];

#[test]
fn a_stream_gets_its_dropped_block_back_without_a_wait() {
    isolated(|| {
        let stream = stream();
        let address = DeviceBuffer::<u8>::zeroed(&stream, 100_000).unwrap().address();
        assert_eq!(DeviceBuffer::<u8>::zeroed(&stream, 99_000).unwrap().address(), address);
        let address = PinnedHostBuffer::<u8>::zeroed(stream.device(), 100_000).unwrap().address();
        assert_eq!(
            PinnedHostBuffer::<u8>::zeroed(stream.device(), 99_000).unwrap().address(),
            address
        );
        stream.device().trim().unwrap();
        assert_eq!(
            [stream.device().memory_usage(), stream.device().pinned_memory_usage()],
            [CacheUsage::default(); 2]
        );
    });
}

#[test]
fn a_cache_keeps_no_more_than_its_limit_and_gives_all_back_when_dropped() {
    let upstream = Arc::new(Statistics::new(PlainMemory::new(&device())));
    let cache = Arc::new(Cache::new(Resource::from_arc(upstream.clone()), 1 << 20));
    let allocate =
        |len| Buffer::<u8, _>::uninit_in(&Resource::from_arc(cache.clone()), len).unwrap();
    drop([256 << 10; 10].map(allocate));
    assert_eq!((cache.usage().cached, upstream.counts().bytes), (1 << 20, 1 << 20));
    drop(allocate(2 << 20));
    assert_eq!(
        cache.usage(),
        CacheUsage { used: 0, cached: 1 << 20 },
        "one large block does not flush the rest"
    );
    drop(cache);
    assert_eq!(upstream.counts().bytes, 0);
}

#[test]
fn a_cache_gives_memory_back_before_it_runs_out() {
    let cache =
        Resource::new(Cache::new(Limit::new(PlainMemory::new(&device()), 1 << 20), usize::MAX));
    let allocate = |len| Buffer::<u8, _>::uninit_in(&cache, len);
    drop([128 << 10; 6].map(allocate));
    let large = allocate(896 << 10).unwrap();
    drop(allocate(64 << 10));
    let asked = (512 << 10).to_string();
    assert_fails(
        allocate(512 << 10),
        ErrorKind::OutOfMemory,
        &[&asked, "use 917504", "65536 were cached"],
    );
    drop(large);
    cache.trim().unwrap();
    allocate(1 << 20).unwrap();
}

#[test]
fn alone_running_out_of_memory_is_not_fatal() {
    in_child(SMALL_CPU_DEVICE, || {
        let stream = stream();
        let total = stream.device().memory_info().unwrap().total;
        let kept = DeviceBuffer::from_slice(&stream, &[7_u8; 4096]).unwrap();
        let words = [&*(2 * total).to_string(), "use 4096", "free"];
        let error = assert_fails(
            DeviceBuffer::<u8>::uninit(&stream, 2 * total),
            ErrorKind::OutOfMemory,
            &words,
        );
        assert!(!error.is_context_lost());
        assert_eq!(
            DeviceBuffer::copy_of(&stream, &kept).unwrap().to_vec(&stream).unwrap(),
            [7; 4096]
        );
    });
}

#[test]
fn reserved_bytes_stay_flat_under_changing_sizes_on_two_streams() {
    isolated(|| {
        let streams: [_; 2] = streams();
        let reserved = |rounds: std::ops::Range<usize>| {
            for round in rounds {
                let len = 1 + round * 7919 % 300_000;
                let mut data = DeviceBuffer::<u8>::uninit(&streams[round % 2], len).unwrap();
                data[..1].fill_zero(&streams[round / 2 % 2]).unwrap();
                drop(data);
                if round % 3 == 0 {
                    streams.iter().for_each(|stream| stream.synchronize().unwrap());
                }
            }
            device().memory_usage()
        };
        let (warm, later) = (reserved(0..2000), reserved(2000..10_000));
        assert_eq!(later.used, 0);
        assert!(
            later.cached <= warm.cached + (2 << 20) && later.cached < 8 << 20,
            "{warm:?} grew to {later:?}"
        );
    });
}

#[test]
fn alone_one_allocation_gets_nearly_all_memory_from_a_full_cache() {
    in_child(SMALL_CPU_DEVICE, || {
        let stream = stream();
        let free = stream.device().memory_info().unwrap().free;
        let allocate = |len| DeviceBuffer::<u8>::uninit(&stream, len).unwrap();
        drop([free / 30, free / 20, free / 10].map(allocate));
        assert!(stream.device().memory_usage().cached > free / 6);
        assert_eq!(allocate(free / 100 * 95).len(), free / 100 * 95);

        drop(allocate(free / 5));
        let plain = Resource::new(PlainMemory::new(stream.device()));
        Buffer::<u8, _>::uninit_in(&plain, free / 10 * 9)
            .expect("the cache also yields to other resources");
    });
}
