//! Arrays' copies, limits, order and lifetime, and kernels in PTX that take them.

use super::Outcome;
use super::numbered;
use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::texture::*;
use cuvee::{DeviceBuffer, ErrorKind, Graph, Kernel, Launch, Library, PinnedHostBuffer};

/// Thread x samples (x + 1, 0.5), and stores that at (x, 0).
const PTX: &str = ".version 7.0\n.target sm_75\n.address_size 64
    .visible .entry blend(.param .u64 from, .param .u64 to) {
        .reg .u64 %from, %to; .reg .u32 %x, %y; .reg .f32 %u, %v, %c<4>;
        ld.param.u64 %from, [from]; ld.param.u64 %to, [to];
        mov.u32 %x, %tid.x; cvt.rn.f32.u32 %u, %x; add.f32 %u, %u, 1.0; mov.f32 %v, 0.5;
        tex.2d.v4.f32.f32 {%c0, %c1, %c2, %c3}, [%from, {%u, %v}];
        shl.b32 %x, %x, 2; mov.u32 %y, 0;
        sust.b.2d.b32.trap [%to, {%x, %y}], {%c0};
    }";

fn blend() -> Kernel<fn(Texture<f32>, Surface<f32>)> {
    Library::from_bytes(PTX.as_bytes()).unwrap().kernel("blend").unwrap()
}

const PAIR: D2 = D2 { width: 2, height: 1 };

#[test]
fn a_box_of_every_geometry_goes_in_and_out() -> Outcome {
    fn check<G: Geometry>(size: G, offset: G, part: G, places: &[usize]) -> Outcome {
        let (stream, mut expected) = (stream(), numbered(24));
        let mut array = Array::from_slice(&stream, size, &expected)?;
        let mut out = PinnedHostBuffer::<f32>::zeroed(&device(), places.len())?;
        array.copy_part_to(&stream, offset, part, &mut out)?;
        assert_eq!(out.as_slice(), Vec::from_iter(places.iter().map(|&at| at as f32)), "{size:?}");
        out.fill(-1.0);
        array.copy_part_from(&stream, offset, part, &out)?;
        places.iter().for_each(|&at| expected[at] = -1.0);
        assert_eq!((array.to_vec(&stream)?, array.size()), (expected, size));
        Ok(())
    }
    check(D1 { width: 24 }, D1 { width: 22 }, D1 { width: 2 }, &[22, 23])?;
    check(D1 { width: 24 }, D1 { width: 24 }, D1 { width: 0 }, &[])?;
    let d2 = |width, height| D2 { width, height };
    check(d2(6, 4), d2(1, 2), d2(2, 2), &[13, 14, 19, 20])?;
    let d3 = |width, height, depth| D3 { width, height, depth };
    check(d3(4, 3, 2), d3(3, 1, 0), d3(1, 2, 2), &[7, 11, 19, 23])?;
    let rows = |width, layers| Layered1 { width, layers };
    check(rows(6, 4), rows(4, 1), rows(2, 2), &[10, 11, 16, 17])?;
    let pictures = |width, height, layers| Layered2 { width, height, layers };
    check(pictures(2, 3, 4), pictures(0, 1, 3), pictures(2, 2, 1), &[20, 21, 22, 23])
}

#[test]
fn bad_sizes_and_samplings_name_their_cause() -> Outcome {
    let (stream, invalid) = (stream(), ErrorKind::InvalidArgument);
    for width in [0, 1 << 20, usize::MAX] {
        let refused = Array::<u8>::zeroed(&stream, D2 { width, height: 1 });
        assert_fails(refused, invalid, &[&width.to_string(), "from 1 to [131072, 65536]"]);
    }
    let vast = D3 { width: 16384, height: 16384, depth: 16384 };
    assert_fails(Array::<[f32; 4], _>::zeroed(&stream, vast), ErrorKind::OutOfMemory, &["16384"]);
    assert_fails(Array::from_slice(&stream, PAIR, &[1_u8]), invalid, &["2 texels", "slice 1"]);
    let mut array = Array::<u8>::zeroed(&stream, PAIR)?;
    let (two, far) = (DeviceBuffer::zeroed(&stream, 2)?, D2 { width: usize::MAX, height: 0 });
    assert_fails(array.copy_part_from(&stream, far, PAIR, &two), invalid, &["outside"]);
    assert_fails(array.texture(Sampling::LINEAR), invalid, &["normalized_texture"]);
    let wrapped = Sampling::NEAREST.address_mode(AddressMode::Wrap);
    assert_fails(array.texture(wrapped), invalid, &["normalized_coordinates"]);
    let captured = Graph::capture(&device(), |capture| Array::<u8>::zeroed(capture, PAIR));
    assert_fails(captured, ErrorKind::Capture, &["make it before"]);
    Ok(())
}

#[test]
fn a_foreign_kernel_waits_for_a_held_write_and_outlasts_its_texture() {
    isolated(|| {
        let ([writer, launcher, reader], blend) = (streams(), blend());
        let mut from = Array::<f32>::zeroed(&writer, PAIR).unwrap();
        let mut to = Array::<f32>::zeroed(&writer, PAIR).unwrap();
        let (texture, texels) = (from.texture(Sampling::LINEAR).unwrap(), [2.0, 6.0]);
        let texels = DeviceBuffer::from_slice(&writer, &texels).unwrap();
        let hold = Hold::new(&writer);
        from.copy_from(&writer, &texels).unwrap();
        // SAFETY: it writes two texels.
        unsafe { blend.launch(&launcher, Launch::new(1, 2), (&texture, &mut to)) }.unwrap();
        drop((from, texture));
        hold.release_soon();
        assert_eq!(to.to_vec(&reader).unwrap(), [4.0, 6.0]);
    });
}

#[test]
fn a_graph_keeps_its_arrays_and_textures() -> Outcome {
    let (stream, blend) = (stream(), blend());
    let (mut from, mut to) = (Array::zeroed(&stream, PAIR)?, Array::zeroed(&stream, PAIR)?);
    let mut texels = DeviceBuffer::from_slice(&stream, &[0.0_f32, 8.0])?;
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        from.copy_from(capture, &texels)?;
        let texture = from.texture(Sampling::LINEAR)?;
        // SAFETY: it writes two texels.
        unsafe { blend.launch(capture, Launch::new(1, 2), (&texture, &mut to)) }?;
        to.copy_to(capture, &mut texels)
    })?;
    drop((from, to));
    cuvee::finish_drops();
    (0..3).try_for_each(|_| graph.replay(&stream))?;
    assert_eq!(texels.to_vec(&stream)?, [7.0, 8.0]);
    Ok(())
}

#[test]
fn an_array_passes_on_the_error_of_what_filled_it() -> Outcome {
    let [stream, other] = streams();
    let table = DeviceBuffer::from_slice(&stream, &[1_u32])?;
    let failed = range(0..2).gather(&table).collect(stream.deferred())?;
    let mut copy = DeviceBuffer::<u32>::zeroed(&stream, 2)?;
    copy.update_with(stream.deferred(), &failed, |_, value| value)?;
    let array = Array::copy_of(&stream, PAIR, &copy)?;
    assert_fails(array.to_vec(&other), ErrorKind::InvalidArgument, &["arrays.rs"]);
    Ok(())
}
