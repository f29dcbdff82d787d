//! Resources and blocks, used directly.

use crate::Outcome;
use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::memory::{DriverPool, MemoryResource, Resource};
use cuvee::{Device, DeviceBuffer, ErrorKind, Graph, PinnedHostBuffer};
use std::sync::Arc;

#[test]
fn a_block_is_never_tied_to_a_capture() -> Outcome {
    let pool = DriverPool::new(&device(), 0)?;
    let (mut graph, _block) = Graph::capture(&device(), |capture| {
        let mut block = pool.allocate(256, Some(capture))?;
        assert_fails(block.valid_after(capture), ErrorKind::Capture, &[]);
        Ok(block)
    })?;
    assert_eq!(graph.node_count()?, 0);
    Ok(())
}

#[test]
fn cpu_only_a_peers_kernel_is_refused_a_pool_until_that_is_shared() {
    in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_CPU_DEVICES", "2")], || {
        let [home, peer] = [0, 1].map(|n| Device::new(n).unwrap().new_stream().unwrap());
        let pool = Arc::new(DriverPool::new(home.device(), 0).unwrap());
        let data = DeviceBuffer::<u32>::uninit_in(&Resource::from_arc(pool.clone()), 3).unwrap();
        let data = data.into_filled(&home, 2).unwrap();
        peer.device().enable_peer_access(home.device()).unwrap();
        assert_fails(data.iter().sum(&peer), ErrorKind::InvalidArgument, &["copy it over"]);
        pool.share_with(peer.device()).unwrap();
        assert_eq!(data.iter().sum(&peer).unwrap(), 6);
    });
}

#[test]
fn cpu_only_a_full_device_works_again_once_a_buffer_is_dropped() {
    in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_CPU_MEMORY", "268435456")], || {
        let stream = stream();
        let allocate = || DeviceBuffer::<u8>::uninit(&stream, 100 << 20);
        let (first, _second) = (allocate().unwrap(), allocate().unwrap());
        drop(DeviceBuffer::<u8>::uninit(&stream, 8 << 20).unwrap());
        let sizes = ["104857600 bytes were asked", "use 209715200", "were cached"];
        assert_fails(allocate(), ErrorKind::OutOfMemory, &sizes);
        drop(first);
        assert_eq!(allocate().unwrap().len(), 100 << 20);
    });
}

#[test]
fn registered_neighbours_in_one_page_outlive_each_other() -> Outcome {
    #[repr(align(4096))]
    struct Page([u32; 1024]);

    let stream = stream();
    let (first, second) = Box::leak(Box::new(Page([1; 1024]))).0.split_at_mut(100);
    let first = PinnedHostBuffer::register(&device(), first)?;
    let mut second = PinnedHostBuffer::register(&device(), second)?;
    assert_eq!(first.on_device().iter().sum(&stream)?, 100);
    drop(first);
    cuvee::finish_drops();
    second.on_device_mut().update(&stream, |x| x + 1)?;
    assert_eq!(second[..], [2; 924]);
    Ok(())
}

#[test]
fn pinned_memory_comes_back_whole_when_it_cannot_be_registered_again() -> Outcome {
    let pinned = PinnedHostBuffer::from_slice(&device(), &[1_u32, 2])?;
    let refusal = PinnedHostBuffer::register(&device(), pinned).unwrap_err();
    assert_eq!(refusal.memory.on_device().to_vec(&stream())?, [1, 2]);
    Ok(())
}
