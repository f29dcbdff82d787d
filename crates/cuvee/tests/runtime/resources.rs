//! One conformance suite, over every resource and adaptor.

use crate::support::*;
use cuvee::memory::{
    Access, Cache, DriverPool, Limit, ManagedMemory, MemoryResource, PinnedMemory, PlainMemory,
    Resource, Statistics,
};
use cuvee::{Buffer, ErrorKind, Pod};
use std::sync::Arc;

fn blocks_are_aligned_and_disjoint<A: Access>(resource: &Resource<A>) {
    let stream = stream();
    let sizes = [1, 255, 256, 257, 4097, 100_000, (1 << 20) + 1];
    let buffers = sizes.map(|len| {
        let uninit = Buffer::<u8, A>::uninit_on(resource, &stream, len).unwrap();
        uninit.into_copy_of_slice(&stream, &vec![len as u8; len]).unwrap()
    });
    for (buffer, len) in buffers.iter().zip(sizes) {
        assert_eq!(buffer.address() % 256, 0);
        assert!(buffer.on_device().to_vec(&stream).unwrap() == vec![len as u8; len]);
    }
}

fn memory_is_ordered_across_streams_and_reuse<A: Access>(resource: &Resource<A>) {
    let [a, b] = streams();
    let results = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11].map(|round| {
        let mut data =
            Buffer::<u32, A>::uninit_on(resource, &a, 5000).unwrap().into_zeroed(&b).unwrap();
        kernels().add(&a, &mut data, round).unwrap();
        (round, Buffer::uninit_in(resource, 5000).unwrap().into_copy_of(&b, &data).unwrap())
    });
    for (round, result) in results {
        assert_eq!(result.on_device().to_vec(&a).unwrap(), [round; 5000]);
    }
}

fn elements_are_aligned_however_much_they_ask<A: Access>(resource: &Resource<A>) {
    #[derive(Clone, Copy, Debug, PartialEq, Pod, bytemuck::Zeroable)]
    #[repr(C, align(4096))]
    struct Sector([u32; 1024]);

    #[repr(align(4194304))]
    struct Huge(#[expect(dead_code)] u8);

    let stream = stream();
    let mut kept = Vec::new();
    for (round, len) in [1, 3, 1, 200, 1100].into_iter().enumerate() {
        kept.push(Buffer::<u8, A>::uninit_on(resource, &stream, len * 4096 + 300).unwrap());
        let sectors = vec![Sector([round as u32; 1024]); len];
        let buffer = Buffer::<Sector, A>::uninit_on(resource, &stream, len).unwrap();
        assert_eq!(buffer.address() % 4096, 0);
        let buffer = buffer.into_copy_of_slice(&stream, &sectors).unwrap();
        assert!(buffer.on_device().to_vec(&stream).unwrap() == sectors);
    }
    assert_eq!(Buffer::<Huge, A>::uninit_in(resource, 1).unwrap().address() % (4 << 20), 0);
}

fn no_bytes_work<T: Pod + PartialEq + std::fmt::Debug, A: Access>(
    resource: &Resource<A>,
    values: &[T],
) {
    let stream = stream();
    let new = || Buffer::<T, A>::uninit_on(resource, &stream, values.len()).unwrap();
    let (first, mut second) =
        (new().into_copy_of_slice(&stream, values).unwrap(), new().into_zeroed(&stream).unwrap());
    second.on_device_mut().copy_from(&stream, &first).unwrap();
    assert_eq!(
        (second.address(), second.on_device().to_vec(&stream).unwrap()),
        (0, values.to_vec())
    );
}

macro_rules! conform {
    ($($name:ident: $resource:expr;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn gives_aligned_disjoint_blocks() {
                blocks_are_aligned_and_disjoint(&Resource::new($resource));
            }

            #[test]
            fn aligns_any_element() {
                elements_are_aligned_however_much_they_ask(&Resource::new($resource));
            }

            #[test]
            fn is_ordered_across_streams_and_reuse() {
                memory_is_ordered_across_streams_and_reuse(&Resource::new($resource));
            }

            #[test]
            fn serves_no_elements_and_zero_sized_ones() {
                no_bytes_work::<u32, _>(&Resource::new($resource), &[]);
                no_bytes_work(&Resource::new($resource), &[(); 5]);
            }

            #[test]
            fn works_after_a_trim() {
                let resource = Resource::new($resource);
                blocks_are_aligned_and_disjoint(&resource);
                resource.trim().unwrap();
                blocks_are_aligned_and_disjoint(&resource);
            }
        }
    )*};
}

conform! {
    default_device: device().memory().unwrap().clone();
    default_pinned: device().pinned_memory().clone();
    default_managed: device().managed_memory().unwrap().clone();
    plain: PlainMemory::new(&device());
    pinned: PinnedMemory::new(&device());
    managed: ManagedMemory::new(&device()).unwrap();
    own_pool: DriverPool::new(&device(), 1 << 20).unwrap();
    shared_pool: DriverPool::default_of(&device()).unwrap();
    small_cached_pool: Cache::new(DriverPool::new(&device(), 0).unwrap(), 50_000);
    stacked_adaptors: Limit::new(Statistics::new(Cache::new(PlainMemory::new(&device()), 1 << 30)), 1 << 30);
}

#[test]
fn statistics_count_blocks_bytes_and_the_peak() {
    let statistics = Arc::new(Statistics::new(PlainMemory::new(&device())));
    let allocate =
        |len| Buffer::<u8, _>::uninit_in(&Resource::from_arc(statistics.clone()), len).unwrap();
    drop((allocate(1000), allocate(2000)));
    let _kept = allocate(500);
    let counts = statistics.counts();
    assert_eq!(
        (counts.blocks, counts.bytes, counts.peak_bytes, counts.total_blocks),
        (1, 500, 3000, 3)
    );
}

#[test]
fn a_limit_refuses_and_then_recovers() {
    let resource = Resource::new(Limit::new(PlainMemory::new(&device()), 4096));
    let allocate = |len| Buffer::<u8, _>::uninit_in(&resource, len);
    let first = allocate(3000).unwrap();
    assert_fails(allocate(2000), ErrorKind::OutOfMemory, &["2000", "3000", "4096"]);
    drop(first);
    assert_eq!(allocate(4096).unwrap().len(), 4096);
}

#[test]
fn the_drivers_default_pool_is_left_as_it_was() {
    isolated(|| {
        let (stream, pool) = (stream(), DriverPool::default_of(&device()).unwrap());
        drop(cuvee::DeviceBuffer::<u8>::zeroed(&stream, 1 << 20).unwrap());
        stream.device().trim().unwrap();
        for attribute in [
            cuvee::sys::CUmemPool_attribute_enum_CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
            cuvee::sys::CUmemPool_attribute_enum_CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH,
        ] {
            let mut value = 1_u64;
            // SAFETY: both attributes are 64 bits.
            let status = unsafe {
                (cuvee::driver::table().unwrap().cuMemPoolGetAttribute)(
                    pool.cu_pool(),
                    attribute,
                    (&raw mut value).cast(),
                )
            };
            assert_eq!((status, value), (0, 0));
        }
    });
}
