//! No elements, and elements of no size, through every copy and algorithm.

use crate::Outcome;
use crate::support::*;
use cuvee::algorithm::{Side, Traceable, prelude::*};
use cuvee::memory::Pitched;
use cuvee::{DeviceBuffer, Graph, Launch, ManagedBuffer, PinnedHostBuffer, Pod};
use std::fmt::Debug;

fn through_every_copy<T: Pod + PartialEq + Debug + Send>(host: &[T]) -> Outcome {
    let (stream, len) = (stream(), host.len());
    let mut data = DeviceBuffer::from_slice(&stream, host)?;
    let (mut pinned, mut back) =
        (PinnedHostBuffer::register(&device(), host.to_vec())?, host.to_vec());
    let managed = ManagedBuffer::from_slice(&device(), host)?;
    managed.prefetch(&stream)?;
    data.copy_from(&stream, &managed)?;
    data.copy_from_bytes(&stream, &[])?;
    data.copy_from_pinned_host_async(&stream, &pinned)?;
    data.copy_to_pinned_host(&stream, &mut pinned)?;
    data.copy_to_slice(&stream, &mut back)?;
    let column = Pitched { width: 1, height: len.div_ceil(2), from_pitch: 2, to_pitch: 2 };
    data.copy_2d_from(&stream, &pinned, column)?;
    data.copy_2d_from_slice(&stream, host, column)?;
    data.copy_2d_to_slice(&stream, &mut back, column)?;
    let (mut graph, copy) = Graph::capture(&device(), |on| DeviceBuffer::copy_of(on, &data))?;
    graph.replay(&stream)?;
    assert_eq!(pollster::block_on(copy.to_vec_async(&stream))?, host);
    assert_eq!((&pinned[..], &managed[..], &back[..]), (host, host, host));
    Ok(())
}

#[test]
fn every_copy_takes_no_elements_and_elements_of_no_size() -> Outcome {
    through_every_copy::<u32>(&[]).and_then(|()| through_every_copy(&[[0_u64; 0]; 5]))
}

#[test]
fn a_kernel_takes_buffers_of_no_bytes() -> Outcome {
    let stream = stream();
    let copy = kernels().library.kernel::<fn(*const (), *mut u32, u32)>("copy_words")?;
    let (units, mut empty) =
        (DeviceBuffer::from_slice(&stream, &[(); 5])?, DeviceBuffer::<u32>::zeroed(&stream, 0)?);
    // SAFETY: it touches the first n elements, which are none.
    unsafe { copy.launch(&stream, Launch::new(1, 32), (&units, &mut empty, 0)) }?;
    stream.synchronize()
}

/// The algorithms that take any element. All values of `T` are equal, or there are none.
fn through_every_algorithm<T: Traceable + Pod + PartialEq + Debug>(host: &[T]) -> Outcome {
    let (on, len, zero) = (&*stream(), host.len(), T::zeroed());
    let (data, first) = (DeviceBuffer::from_slice(on, host)?, host.first().copied());
    let mut out = DeviceBuffer::<T>::uninit(on, len)?.into_filled(on, zero)?;
    let (items, yes) = (data.iter(), |_| val(true));

    assert_eq!((items.sum(on)?, items.fold(on, zero, |a, _| a)?), (zero, zero));
    assert_eq!((items.reduce(on, |a, _| a)?, items.count(on)?), (first, len));
    assert_eq!((items.any(on, yes)?, items.all(on, yes)?), (len > 0, true));
    assert_eq!(items.position(on, yes)?, first.map(|_| 0));

    let (kept, dropped) = items.partition(on, yes)?;
    let (left, right) = items.zip(items.rev()).unzip(on)?;
    let deferred = items.filter(yes).collect(on.deferred())?;
    for same in [
        kept,
        left,
        right,
        deferred.iter().collect(on)?,
        items.inclusive_sum().collect(on)?,
        items.exclusive_sum().collect(on)?,
        items.inclusive_scan(|a, _| a).collect(on)?,
        items.exclusive_scan(zero, |a, _| a).collect(on)?,
        range(0..len).gather(&data).collect(on)?,
    ] {
        assert_eq!(same.to_vec(on)?, host);
    }

    let (keys, totals) = items.zip(items).reduce_by_key(on, |a, _| a)?;
    let runs = [keys.len(), totals.len(), items.dedup().collect(on)?.len()];
    assert_eq!((runs, dropped.len()), ([len.min(1); 3], 0));
    let offsets = DeviceBuffer::from_slice(on, &[0, 0, len])?;
    assert_eq!(items.reduce_segments(on, &offsets, zero, |a, _| a)?.to_vec(on)?, [zero; 2]);
    assert_eq!(items.reduce_segments(on, &offsets[..1], zero, |a, _| a)?.len(), 0);

    assert_eq!(items.write_to(on, &mut out)?, len);
    items.enumerate().scatter(on, &mut out)?;
    items.enumerate().scatter_unique(on, &mut out)?;
    out.update(on, |x| x)?;
    out.update_with(on, &data, |_, x| x)?;
    let mut keys = range(0..len).collect(on)?;
    keys.sort_by_key_descending(on, &mut out)?;
    assert_eq!((out.to_vec(on)?, keys.to_vec(on)?), (host.to_vec(), (0..len).rev().collect()));
    Ok(())
}

#[test]
fn every_algorithm_takes_no_elements() -> Outcome {
    through_every_algorithm::<u32>(&[])?;
    let on = &*stream();
    let mut empty = DeviceBuffer::<u32>::zeroed(on, 0)?;
    empty.sort(on).and_then(|()| empty.sort_descending(on))?;
    empty.sort_by_key(on, &mut DeviceBuffer::<[u64; 5]>::zeroed(on, 0)?)?;
    let (best, places) = empty.top_k(on, 3)?;
    let found = empty.iter().searchsorted(&empty, Side::Left).collect(on)?;
    assert_eq!([best.len(), places.len(), found.len(), empty.argsort(on)?.len()], [0; 4]);
    assert_eq!(range(7..8).searchsorted(&empty, Side::Right).sum(on)?, 0);
    assert_eq!(empty.iter().histogram(on, 0)?.len(), 0);
    assert_eq!(empty.iter().histogram(on, 2)?.to_vec(on)?, [0; 2]);
    assert_eq!(empty.iter().histogram_even(on, 2, 0.0..1.0)?.to_vec(on)?, [0; 2]);
    assert_eq!((empty.iter().min(on)?, empty.iter().max(on)?), (None, None));
    assert_eq!((empty.iter().argmin(on)?, empty.iter().argmax(on)?), (None, None));
    Ok(())
}

#[test]
fn every_algorithm_takes_elements_of_no_size() -> Outcome {
    through_every_algorithm(&[(); 20_011]).and_then(|()| through_every_algorithm(&[[0_u64; 0]; 5]))
}
