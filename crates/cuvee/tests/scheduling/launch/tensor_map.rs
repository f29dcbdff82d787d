//! Tensor maps: their checks, and kernels that take them.

use crate::Outcome;
use crate::support::*;
use cuvee::launch::{L2Fetch, Swizzle, TensorIn, TensorMap, TensorOut, Tiling};
use cuvee::{AsDeviceSlice, AsDeviceSliceMut, DeviceBuffer, ErrorKind, Graph, Kernel, Launch};
use cuvee::{Library, Result, Stream};

const IMAGE: &[u8] = include_bytes!("../../../../../fixtures/tma.fatbin");
const TILE: [u32; 2] = [32, 8];

fn counting(stream: &Stream, len: usize) -> Result<DeviceBuffer<f32>> {
    DeviceBuffer::from_slice(stream, &(0..len).map(|i| i as f32).collect::<Vec<_>>())
}

struct Doubler(Kernel<fn(TensorIn<f32, 2>, TensorOut<f32, 2>)>);

impl Doubler {
    fn new() -> Result<Self> {
        Library::from_bytes(IMAGE)?.kernel("double_tiles").map(Self)
    }

    /// Doubles the first 128 by 128 elements at most.
    fn run(
        &self,
        stream: &Stream,
        from: &TensorMap<impl AsDeviceSlice<Element = f32>, 2>,
        to: &mut TensorMap<impl AsDeviceSliceMut<Element: cuvee::Element<f32>>, 2>,
    ) -> Outcome {
        // SAFETY: every map here has the kernel's tile, and TMA stays within the tensors.
        unsafe { self.0.launch(stream, Launch::new((4, 16), 256), (from, to)) }
    }
}

#[test]
fn a_tensor_that_breaks_a_rule_is_an_error_that_names_it() -> Outcome {
    let (device, data) = (device(), counting(&stream(), 64 * 10)?);
    let whole = Tiling::new([64, 10], TILE);
    let cases = [
        (Tiling::new([64, 11], TILE), "spans 704 elements, and the slice has 640"),
        (whole.strides([1, 68]), "spans 676 elements"),
        (whole.strides([1, usize::MAX]), "the slice has 640"),
        (Tiling::new([1 << 32, 1 << 32], TILE), "spans 18446744073709551616 elements"),
        (Tiling::new([64, 0], TILE), "from 1 to 2^32"),
        (Tiling::new([63, 10], TILE), "axis 1 is 252 bytes"),
        (Tiling::new([64, 1], TILE).strides([1, 1 << 38]), "below 2^40"),
        (whole.strides([2, 64]), "must be 1"),
        (Tiling::new([64, 10], [32, 257]), "from 1 to 256"),
        (Tiling::new([64, 10], [3, 8]), "has 12 bytes"),
        (whole.steps([1, 9]), "from 1 to 8"),
        (whole.swizzle(Swizzle::Bytes64), "128 bytes, and the swizzle spans only 64"),
    ];
    let refused = |map: Result<()>, words| assert_fails(map, ErrorKind::InvalidArgument, &[words]);
    for (tiling, words) in cases {
        refused(TensorMap::new(&device, &data, tiling).map(drop), words);
    }
    let row = Tiling::new([64], [32]);
    refused(TensorMap::new(&device, &data[1..], row).map(drop), "multiple of 16 bytes");
    refused(TensorMap::new(&device, &data[..63], row).map(drop), "the slice has 63");
    refused(TensorMap::new(&device, data.cast::<u32>()?, row.pad_with_nan()).map(drop), "no NaN");
    Ok(())
}

#[test]
fn a_signature_holds_tensor_maps_against_the_kernel() -> Outcome {
    Doubler::new()?;
    let pointers = Library::from_bytes(IMAGE)?.kernel::<fn(*const f32, *mut f32)>("double_tiles");
    assert_fails(pointers, ErrorKind::SignatureMismatch, &["has 128 bytes"]);
    Ok(())
}

#[test]
fn a_kernel_moves_ragged_tiles_and_touches_nothing_outside_the_tensor() -> Outcome {
    let (stream, doubler) = (stream(), Doubler::new()?);
    for (width, height, pitch, start) in [(128, 128, 128, 0), (100, 21, 112, 4), (36, 9, 40, 8)] {
        let (from, len) = (counting(&stream, pitch * height)?, start + pitch * height + 64);
        let mut to = DeviceBuffer::from_slice(&stream, &vec![-1.0_f32; len])?;
        let tiling = Tiling::new([width, height], TILE).strides([1, pitch]);
        let from = TensorMap::new(&device(), from, tiling.l2_fetch(L2Fetch::Bytes128))?;
        doubler.run(&stream, &from, &mut TensorMap::new(&device(), &mut to[start..], tiling)?)?;
        let mut expected = vec![-1.0; len];
        for at in (0..pitch * height).filter(|at| at % pitch < width) {
            expected[start + at] = 2.0 * at as f32;
        }
        let found = to.to_vec(&stream)?;
        let wrong = (0..len).find(|&at| found[at] != expected[at]);
        assert_eq!(wrong.map(|at| (at, found[at])), None, "at width {width}");
    }
    Ok(())
}

#[test]
fn rows_that_end_inside_a_unit_are_loaded_exactly_and_refused_for_stores() -> Outcome {
    let (stream, doubler) = (stream(), Doubler::new()?);
    let map = |width| {
        TensorMap::new(
            &device(),
            counting(&stream, 8)?,
            Tiling::new([width, 1], TILE).strides([1, 8]),
        )
    };
    let (mut five, mut eight) = (map(5)?, map(8)?);
    let refused = doubler.run(&stream, &eight, &mut five);
    assert_fails(refused, ErrorKind::InvalidArgument, &["20 bytes", "double_tiles"]);
    doubler.run(&stream, &five, &mut eight)?;
    assert_eq!(eight.into_inner().to_vec(&stream)?, [0.0, 2.0, 4.0, 6.0, 8.0, 0.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn an_update_points_a_map_at_other_memory() -> Outcome {
    let (stream, doubler) = (stream(), Doubler::new()?);
    let (mut graph, ()) = Graph::capture(&device(), |_| Ok(()))?;
    for rows in [8, 20, 3] {
        let map = || {
            TensorMap::new(&device(), counting(&stream, 32 * rows)?, Tiling::new([32, rows], TILE))
        };
        let (from, mut to) = (map()?, map()?);
        graph.update(|capture| doubler.run(capture, &from, &mut to))?;
        graph.replay(&stream)?;
        assert!(
            to.into_inner().to_vec(&stream)?.into_iter().eq((0..32 * rows).map(|i| 2.0 * i as f32))
        );
    }
    Ok(())
}

#[test]
fn a_tile_is_swizzled_stepped_and_padded_as_asked() -> Outcome {
    let stream = stream();
    let show =
        Library::from_bytes(IMAGE)?.kernel::<fn(*mut f32, TensorIn<f32, 2>, u32)>("show_tile")?;
    let data = counting(&stream, 32 * 8)?;
    let shown = |tiling, rows: u32| {
        let map = TensorMap::new(&device(), &data, tiling)?;
        let mut tile = DeviceBuffer::<f32>::zeroed(&stream, 32 * rows as usize)?;
        // SAFETY: this many rows arrive, and it writes those.
        unsafe { show.launch(&stream, Launch::new(1, 256), (&mut tile, &map, rows)) }?;
        tile.to_vec(&stream)
    };
    let whole = Tiling::new([32, 8], TILE);
    let swizzled = (0..256).map(|at| (at ^ (at / 32 * 4)) as f32);
    assert_eq!(shown(whole.swizzle(Swizzle::Bytes128), 8)?, swizzled.collect::<Vec<_>>());
    let even_rows = (0..128).map(|at| (at + at / 32 * 32) as f32);
    assert_eq!(shown(whole.steps([1, 2]), 4)?, even_rows.collect::<Vec<_>>());
    let short = Tiling::new([32, 7], TILE);
    assert_eq!(shown(short, 8)?[223..225], [223.0, 0.0]);
    assert!(shown(short.pad_with_nan(), 8)?[224..].iter().all(|pad| pad.is_nan()));
    Ok(())
}

#[test]
fn every_rank_and_element_size_is_encoded() -> Outcome {
    let (device, bytes) = (device(), DeviceBuffer::<u8>::zeroed(&stream(), 4096)?);
    TensorMap::new(&device, &bytes, Tiling::new([4096], [256]))?;
    TensorMap::new(
        &device,
        bytes.cast::<half::bf16>()?,
        Tiling::new([8; 3], [8; 3]).pad_with_nan(),
    )?;
    TensorMap::new(&device, bytes.cast::<i64>()?, Tiling::new([2; 5], [2; 5]))?;
    let too_large = TensorMap::new(&device, &bytes, Tiling::new([16; 3], [256; 3]));
    assert_fails(too_large, ErrorKind::InvalidArgument, &["[256, 256, 256]"]);
    Ok(())
}

#[test]
fn a_map_orders_its_kernel_after_held_work_and_a_graph_keeps_its_memory() {
    isolated(|| {
        let ([held, other], doubler) = (streams(), Doubler::new().unwrap());
        let tiling = Tiling::new([32, 8], TILE);
        let mut from = TensorMap::new(&device(), counting(&held, 256).unwrap(), tiling).unwrap();
        let hold = Hold::new(&held);
        from.as_device_slice_mut().copy_from_slice(&held, &[3.0; 256]).unwrap();
        let (mut graph, result) = Graph::capture(&device(), |capture| {
            let mut to =
                TensorMap::new(&device(), DeviceBuffer::<f32>::uninit(capture, 256)?, tiling)?;
            doubler.run(capture, &from, &mut to)?;
            // SAFETY: the kernel writes the whole tensor.
            Ok(unsafe { to.into_inner().assume_init() })
        })
        .unwrap();
        drop(from);
        let _reused = counting(&held, 256).unwrap();
        graph.replay(&other).unwrap();
        hold.release_soon();
        assert_eq!(result.to_vec(&other).unwrap(), [6.0; 256]);
    });
}
