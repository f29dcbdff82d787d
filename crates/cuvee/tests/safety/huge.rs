//! Bytes at an odd offset, all zero but for a marker at the end, through the copies and algorithms
//! that the other suites take no further than 32 bits.

use crate::Outcome;
use crate::support::*;
use cuvee::algorithm::{Side, prelude::*};
use cuvee::memory::Pitched;
use cuvee::{DeviceBuffer, DeviceSlice, Graph, PinnedHostBuffer, Pod, Stream};

const MARKER: u8 = 77;
const PAST_32_BITS: [usize; 3] = [(1 << 31) - 1, (1 << 31) + 1, (1 << 32) + 1];

fn with_marked(len: usize, check: fn(&Stream, &mut DeviceSlice<u8>) -> Outcome) -> Outcome {
    let stream = stream();
    let mut all = DeviceBuffer::<u8>::zeroed(&stream, len + 3)?;
    all[len + 2..].fill(&stream, MARKER)?;
    check(&stream, &mut all[3..])
}

/// The length, and the last two elements.
fn end_of<T: Pod>(on: &Stream, slice: &DeviceSlice<T>) -> (usize, [T; 2]) {
    let last = slice[slice.len() - 2..].to_vec(on).unwrap();
    (slice.len(), [last[0], last[1]])
}

fn rectangles_far_apart(on: &Stream, bytes: &mut DeviceSlice<u8>) -> Outcome {
    let (far, mut ends) = (bytes.len() - 1, [1; 2]);
    let gathering = Pitched { width: 1, height: 2, from_pitch: far, to_pitch: 1 };
    bytes.copy_2d_to_slice(on, &mut ends, gathering)?;
    assert_eq!(ends, [0, MARKER]);
    bytes.copy_2d_from_slice(on, &[5, 6], Pitched { from_pitch: 1, to_pitch: far, ..gathering })?;
    assert_eq!((bytes[..2].to_vec(on)?, end_of(on, bytes).1), (vec![5, 0], [0, 6]));
    Ok(())
}

fn copies(on: &Stream, bytes: &mut DeviceSlice<u8>) -> Outcome {
    let (len, marked) = (bytes.len(), (bytes.len(), [0, MARKER]));
    let mut pinned: PinnedHostBuffer<u8> = pollster::block_on(bytes.to_pinned_async(on))?;
    assert_eq!(pinned[len - 2..], marked.1);
    assert_eq!(end_of(on, &DeviceBuffer::from_pinned_host(on, &pinned)?), marked);
    assert_eq!(end_of(on, &DeviceBuffer::from_bytes(on, &pinned)?), marked);
    pinned[len - 1] = 0;
    bytes.copy_to_slice(on, &mut pinned)?;
    assert_eq!(pinned[len - 2..], marked.1);

    let (mut graph, mut copy) = Graph::capture(&device(), |on| DeviceBuffer::copy_of(on, &*bytes))?;
    graph.replay(on)?;
    assert_eq!(end_of(on, &copy), marked);

    let height = (len - 500) / 501 + 1;
    let rows = Pitched { width: 500, height, from_pitch: 501, to_pitch: 501 };
    let first = len - (height - 1) * 501 - 500;
    copy.fill_zero(on)?;
    copy[first..].copy_2d_from(on, &bytes[first..], rows)?;
    assert_eq!(end_of(on, &copy), marked);
    rectangles_far_apart(on, bytes)
}

fn algorithms(on: &Stream, bytes: &mut DeviceSlice<u8>) -> Outcome {
    let (len, items, is_marker) = (bytes.len(), bytes.iter(), |x: Val<u8>| x.eq(MARKER));
    assert_eq!((items.min(on)?, items.max(on)?), (Some(0), Some(MARKER)));
    assert_eq!((items.map(|x| !x).argmin(on)?, items.count(on)?), (Some(len - 1), len));
    assert_eq!((items.any(on, is_marker)?, items.all(on, |x| x.eq(0))?), (true, false));
    assert_eq!(items.position(on, is_marker)?, Some(len - 1));
    assert_eq!(items.fold(on, 1, |a, b| a + b)?, MARKER + 1);

    let counted = items.map(|x| x + 1).exclusive_scan(3, |a, b| a + b).collect(on)?;
    assert_eq!(end_of(on, &counted), (len, [(len + 1) as u8, (len + 2) as u8]));
    drop(counted);
    let (markers, zeros) = items.partition(on, is_marker)?;
    assert_eq!((markers.to_vec(on)?, end_of(on, &zeros)), (vec![MARKER], (len - 1, [0, 0])));
    drop(zeros);
    let (same, mut out) = items.map(|x| (x, !x)).unzip(on)?;
    assert_eq!([end_of(on, &same).1, end_of(on, &out).1], [[0, MARKER], [!0, !MARKER]]);
    drop(same);

    assert_eq!(items.write_to(on, &mut out)?, len);
    out.update_with(on, items, |a, b| a + b)?;
    assert_eq!(end_of(on, &out), (len, [0, 2 * MARKER]));
    items
        .enumerate()
        .map(|(i, x)| (i.min(len - 2), x))
        .filter(|(i, _)| i.ge(len - 2))
        .scatter(on, &mut out)?;
    assert_eq!(end_of(on, &out), (len, [MARKER, 2 * MARKER]));
    Ok(())
}

fn sorts(on: &Stream, bytes: &mut DeviceSlice<u8>) -> Outcome {
    let len = bytes.len();
    let counts = bytes.iter().histogram(on, 256)?.to_vec(on)?;
    assert_eq!([counts[0], counts[usize::from(MARKER)]], [len - 1, 1]);
    assert_eq!(bytes.iter().histogram_even(on, 2, 0.0..100.0)?.to_vec(on)?, [len - 1, 1]);
    assert_eq!(repeat_n(1_u8, 1).searchsorted(&*bytes, Side::Left).sum(on)?, len - 1);
    let (best, places) = bytes.top_k(on, 2)?;
    assert_eq!((best.to_vec(on)?, places.to_vec(on)?), (vec![MARKER, 0], vec![len - 1, 0]));
    // Past this the indices and their spare are more than a GPU holds.
    if len < 1 << 32 {
        assert_eq!(bytes.argsort_descending(on)?[..2].to_vec(on)?, [len - 1, 0]);
        device().trim()?;
    }

    let mut values = bytes.iter().map(|x| !x).collect(on)?;
    bytes.sort_by_key_descending(on, &mut values)?;
    assert_eq!([bytes[..2].to_vec(on)?, values[..2].to_vec(on)?], [[MARKER, 0], [!MARKER, !0]]);
    bytes.sort(on)?;
    assert_eq!(end_of(on, bytes), (len, [0, MARKER]));
    Ok(())
}

#[test]
fn a_marker_is_reached_at_an_odd_offset() -> Outcome {
    [copies, algorithms, sorts].into_iter().try_for_each(|check| with_marked(20_011, check))
}

#[test]
fn rows_may_lie_further_apart_than_the_driver_allows() -> Outcome {
    // Memory that is never touched costs the CPU device nothing.
    let (on, len) = (&*stream(), (1 << 32) + 1);
    let mut bytes = DeviceBuffer::<u8>::uninit(on, len)?;
    bytes[..2].fill_zero::<u8>(on)?;
    bytes[len - 2..].copy_from_slice(on, &[0, MARKER])?;
    // SAFETY: only the two ends are read.
    rectangles_far_apart(on, &mut unsafe { bytes.assume_init() })
}

#[test]
#[ignore = "needs a GPU with 12 GiB"]
fn copies_reach_a_marker_past_32_bits() -> Outcome {
    PAST_32_BITS.into_iter().try_for_each(|len| with_marked(len, copies))
}

#[test]
#[ignore = "needs a GPU with 48 GiB"]
fn alone_algorithms_reach_a_marker_past_32_bits() -> Outcome {
    let each_length = |check| PAST_32_BITS.into_iter().try_for_each(|len| with_marked(len, check));
    each_length(algorithms).and_then(|()| each_length(sorts))
}
