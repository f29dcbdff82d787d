use crate::support::*;
use bytemuck::{Pod, Zeroable};
use cuvee::memory::{Block, DriverPool, MemoryResource, OnDevice, PinnedMemory, Resource};
use cuvee::{Buffer, DeviceBuffer, ErrorKind, ManagedBuffer, PinnedHostBuffer, Stream};
use std::mem::MaybeUninit;
use std::sync::Arc;

fn pool() -> Resource<OnDevice> {
    Resource::new(DriverPool::default_of(&device()).unwrap())
}

struct NeverDropped(#[allow(dead_code)] u8);

impl Drop for NeverDropped {
    fn drop(&mut self) {
        panic!("a buffer dropped an element");
    }
}

/// The life of an uninitialised buffer, which never needs a value of its type.
fn lives_without_values<T>() {
    let resource = pool();
    let mut first = Buffer::<T, _>::uninit_in(&resource, 42).unwrap();
    let address = first.address();
    assert_ne!(address, 0);
    assert_eq!((first.len(), first.num_bytes()), (42, 42 * size_of::<T>()));
    assert_eq!(
        (first[..].address(), first[42..].address()),
        (address, address + first.num_bytes() as u64)
    );
    assert_eq!(first.memory_resource(), resource);

    let mut second = first.take();
    assert_eq!((second.address(), second.len()), (address, 42));
    assert_eq!((first.address(), first.len(), first.num_bytes()), (0, 0, 0));
    assert_eq!(first.memory_resource(), resource);
    second = second.take();
    assert_eq!((second.address(), second.len()), (address, 42));

    let old = second.replace_allocation(1337).unwrap();
    assert_eq!((old.address(), old.len(), second.len()), (address, 42, 1337));
    assert_ne!(second.address(), address);

    let pinned = Resource::new(PinnedMemory::new(&device()));
    let other = Buffer::<T, _>::uninit_in(&pinned, 7).unwrap();
    let other_address = other.address();
    second = other.into_device_buffer();
    assert_eq!((second.address(), second.len()), (other_address, 7));
    assert_eq!(second.memory_resource(), pinned);
    assert_ne!(second.memory_resource(), resource);

    second.destroy();
    assert_eq!((second.address(), second.len()), (0, 0));
    second.replace_allocation(3).unwrap();
    assert_ne!(second.address(), 0);
}

#[test]
fn an_uninitialised_buffer_moves_is_replaced_and_is_destroyed_for_any_type() {
    lives_without_values::<i8>();
    lives_without_values::<i16>();
    lives_without_values::<i32>();
    lives_without_values::<i64>();
    lives_without_values::<f32>();
    lives_without_values::<f64>();
    lives_without_values::<NeverDropped>();
}

#[test]
fn properties_have_values_and_can_be_forgotten() {
    #[derive(Clone, Debug, PartialEq)]
    struct Answer(i32);
    #[derive(Clone, Debug, PartialEq)]
    struct Tenant(&'static str);

    let resource = pool().with_property(Answer(42)).with_property(Tenant("blue"));
    assert_eq!(resource.property::<Answer, _>(), &Answer(42));
    let both = Buffer::<i32, _, _>::uninit_in(&resource, 42).unwrap();
    let address = both.address();
    assert_eq!(both.property::<Tenant, _>(), &Tenant("blue"));
    let one: Buffer<_, OnDevice, (Answer, ())> = both.narrow();
    assert_eq!(one.property::<Answer, _>(), &Answer(42));
    let none: DeviceBuffer<MaybeUninit<i32>> = one.narrow();
    assert_eq!((none.address(), none.len()), (address, 42));
    assert_eq!(none.memory_resource(), resource);
}

#[test]
fn a_resource_dies_after_its_last_buffer() {
    struct Tracked(Resource<OnDevice>, #[allow(dead_code)] Arc<()>);
    // SAFETY: the blocks are a device resource's.
    unsafe impl MemoryResource for Tracked {
        type Access = OnDevice;

        fn allocate(&self, bytes: usize, stream: Option<&Stream>) -> cuvee::Result<Block> {
            self.0.allocate(bytes, stream)
        }
    }

    let alive = Arc::new(());
    let first =
        Buffer::<i32, _>::uninit_in(&Resource::new(Tracked(pool(), alive.clone())), 1024).unwrap();
    let second = Buffer::<i32, _>::uninit_in(&first.memory_resource(), 1024).unwrap();
    drop(first);
    assert_eq!(Arc::strong_count(&alive), 2);
    drop(second);
    assert_eq!(Arc::strong_count(&alive), 1);
}

#[test]
fn a_size_that_overflows_is_an_error_that_names_it() {
    let (stream, len) = (stream(), usize::MAX / 4 + 2);
    let words = [&*len.to_string(), "4 bytes"];
    assert_fails(DeviceBuffer::<u32>::zeroed(&stream, len), ErrorKind::OutOfMemory, &words);
    assert_fails(
        PinnedHostBuffer::<u32>::zeroed(stream.device(), len),
        ErrorKind::OutOfMemory,
        &words,
    );
    assert_fails(
        ManagedBuffer::<u32>::zeroed(stream.device(), len),
        ErrorKind::OutOfMemory,
        &words,
    );
    assert_fails(
        DeviceBuffer::<()>::zeroed(&stream, usize::MAX),
        ErrorKind::OutOfMemory,
        &["limit"],
    );
}

#[test]
#[allow(clippy::reversed_empty_ranges)]
fn a_range_past_the_end_is_an_error_that_names_it() {
    let data = DeviceBuffer::<u32>::zeroed(&stream(), 10).unwrap();
    assert_fails(data.get(4..11), ErrorKind::InvalidArgument, &["4..11", "10 elements"]);
    assert_fails(data.get(5..4), ErrorKind::InvalidArgument, &["5..4"]);
    assert_fails(data.get(..=usize::MAX), ErrorKind::InvalidArgument, &["10 elements"]);
    assert_eq!(data.get(10..).unwrap().len(), 0);
}

#[test]
#[should_panic(expected = "0..11 is not within 10 elements")]
fn indexing_past_the_end_panics() {
    DeviceBuffer::<u32>::zeroed(&stream(), 10).unwrap().split_at_mut(11);
}

#[test]
fn chunks_cover_a_slice_once() {
    let stream = stream();
    let mut data = DeviceBuffer::<u32>::zeroed(&stream, 11).unwrap();
    for (index, chunk) in data[1..].chunks_mut(4).enumerate() {
        kernels().add(&stream, chunk, index as u32 + 1).unwrap();
    }
    let chunks: Vec<_> = data.chunks(5).map(|chunk| chunk.to_vec(&stream).unwrap()).collect();
    assert_eq!(chunks, [vec![0, 1, 1, 1, 1], vec![2, 2, 2, 2, 3], vec![3]]);
}

#[test]
fn a_cast_keeps_the_bytes_and_checks_size_and_alignment() {
    let stream = stream();
    let mut bytes = DeviceBuffer::from_slice(&stream, &[1_u8, 0, 0, 0, 2, 0, 0, 0, 3]).unwrap();
    kernels().add(&stream, bytes[..8].cast_mut::<u32>().unwrap(), 1).unwrap();
    assert_eq!(bytes[4..8].cast::<u32>().unwrap().to_vec(&stream).unwrap(), [3]);
    assert_fails(bytes.cast::<u32>(), ErrorKind::InvalidArgument, &["9 bytes", "u32"]);
    assert_fails(bytes[1..].cast::<u32>(), ErrorKind::InvalidArgument, &["aligned to 4"]);
    let (_, mut bytes) = bytes.into_cast::<u32>().unwrap_err();
    bytes.truncate(8);
    assert_eq!(bytes.into_cast::<u32>().unwrap().to_vec(&stream).unwrap(), [2, 3]);
}

#[test]
fn a_type_aligned_past_the_resource_is_aligned_or_refused() {
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C, align(4096))]
    struct Page([u8; 4096]);

    let _offsets_the_next = PinnedHostBuffer::<u8>::zeroed(&device(), 1).unwrap();
    match PinnedHostBuffer::<Page>::zeroed(&device(), 1) {
        Ok(page) => assert!(page.as_ptr().is_aligned()),
        refused => drop(assert_fails(refused, ErrorKind::InvalidArgument, &["4096"])),
    }
}

#[test]
fn shared_views_outlive_their_buffer_and_cross_threads() {
    let weights =
        DeviceBuffer::from_slice(&stream(), &(0..100).collect::<Vec<u32>>()).unwrap().into_shared();
    let layers = [weights.view(..10).unwrap(), weights.view(90..).unwrap().view(5..).unwrap()];
    drop(weights);
    let sums = layers.map(|layer| {
        std::thread::spawn(move || layer.to_vec(&stream()).unwrap().iter().sum::<u32>())
    });
    assert_eq!(sums.map(|sum| sum.join().unwrap()), [45, 485]);
}

#[test]
fn registered_memory_is_used_in_place_and_dropped_afterwards() {
    isolated(|| {
        let (stream, alive) = (stream(), Arc::new(()));
        let memory = Counted(vec![1; 100_000], alive.clone());
        let pointer = memory.as_ptr();
        let mut pinned = PinnedHostBuffer::register(stream.device(), memory).unwrap();
        kernels().add(&stream, &mut pinned, 1).unwrap();
        assert_eq!((pinned.as_ptr(), pinned[99_999]), (pointer, 2));
        drop(pinned);
        cuvee::finish_drops();
        assert_eq!(Arc::strong_count(&alive), 1);
        assert!(PinnedHostBuffer::register(stream.device(), Vec::<u32>::new()).unwrap().is_empty());
    });
}

#[test]
fn debug_output_names_the_alias() {
    let stream = stream();
    assert!(
        format!("{:?}", DeviceBuffer::<u8>::zeroed(&stream, 3).unwrap())
            .starts_with("DeviceBuffer<u8> { len: 3")
    );
    assert!(
        format!("{:?}", ManagedBuffer::<u8>::zeroed(stream.device(), 3).unwrap())
            .starts_with("ManagedBuffer<u8>")
    );
}
