//! Kernels in Rust that sample textures.

use super::Outcome;
use super::numbered;
use crate::support::*;
use cuvee::kernel::TextureView;
use cuvee::kernel::prelude::*;
use cuvee::texture::*;
use cuvee::{DeviceBuffer, Pod, Result};
use half::f16;

#[kernel]
fn along_row<T: Texel + Traceable>(grid: Grid, row: Texture<T, D1>, at: &[f32], out: &mut [T]) {
    for (i, out) in out.cells(grid) {
        *out = row.sample(at[i]);
    }
}

fn samples<T: Texel + Traceable + Pod>(row: Result<Texture<T, D1>>, at: &[f32]) -> Vec<T> {
    let stream = stream();
    let at = DeviceBuffer::from_slice(&stream, at).unwrap();
    let mut out = DeviceBuffer::zeroed(&stream, at.len()).unwrap();
    along_row::<T>(&stream, &row.unwrap(), &at, &mut out).unwrap();
    out.to_vec(&stream).unwrap()
}

fn row_of<T: Texel>(texels: &[T]) -> Array<T, D1> {
    Array::from_slice(&stream(), D1 { width: texels.len() }, texels).unwrap()
}

#[test]
fn each_filter_and_address_mode_gives_its_value() {
    let (row, outside) = (row_of(&[10.0_f32, 20.0, 30.0, 40.0]), [-0.375, -0.125, 1.125, 1.375]);
    for (mode, expected) in [
        (AddressMode::Clamp, [10.0, 10.0, 40.0, 40.0]),
        (AddressMode::Border, [0.0; 4]),
        (AddressMode::Wrap, [30.0, 40.0, 10.0, 20.0]),
        (AddressMode::Mirror, [20.0, 10.0, 40.0, 30.0]),
    ] {
        let sampling = Sampling::NEAREST.normalized_coordinates().address_mode(mode);
        assert_eq!(samples(row.texture(sampling), &outside), expected, "{mode:?}");
    }
    let places = [0.0, 0.75, 2.0, f32::INFINITY];
    assert_eq!(samples(row.texture(Sampling::NEAREST), &places[..3]), [10.0, 10.0, 30.0]);
    assert_eq!(samples(row.texture(Sampling::LINEAR), &places[..3]), [10.0, 12.5, 25.0]);
    let bordered = Sampling::LINEAR.address_mode(AddressMode::Border);
    assert_eq!(samples(row.texture(bordered), &places[..1]), [5.0]);
    assert_eq!(samples(row.texture(Sampling::NEAREST), &places[3..]), [40.0]);
}

#[test]
fn each_kind_of_texel_comes_back_as_it_is_or_as_floats() {
    fn unchanged<T: Texel<Sampled = T> + Traceable + PartialEq + std::fmt::Debug>(texels: [T; 2]) {
        assert_eq!(samples(row_of(&texels).texture(Sampling::NEAREST), &[0.5, 1.5]), texels);
    }
    unchanged([[1_u8, 2, 3, 255], [4, 5, 6, 7]]);
    unchanged([-128_i8, 127]);
    unchanged([[u16::MAX, 1], [2, 3]]);
    unchanged([i16::MIN, 5]);
    unchanged([[u32::MAX, 1, 2, 3], [4, 5, 6, 7]]);
    unchanged([[i32::MIN, -1], [2, 3]]);
    unchanged([[0.1_f32, -0.2], [1e30, 4.0]]);
    let halves = row_of(&[1.0, 2.0].map(f16::from_f32));
    assert_eq!(samples(halves.texture(Sampling::LINEAR), &[1.0]), [1.5]);
    let bytes = row_of(&[[0_u8, 255], [255, 255]]).normalized_texture(Sampling::LINEAR);
    let [first, between] = samples(bytes, &[0.5, 1.0])[..] else { unreachable!() };
    assert!(first == [0.0, 1.0] && (between[0] - 0.5).abs() < 1e-4, "{first:?} {between:?}");
    let signed = row_of(&[i16::MIN, i16::MAX]).normalized_texture(Sampling::NEAREST);
    assert_eq!(samples(signed, &[0.5, 1.5]), [-1.0, 1.0]);
}

#[device]
fn corner(picture: TextureView<f32>) -> f32 {
    picture.sample(picture.width() as f32 - 0.5, picture.height() as f32 - 1.0)
}

#[kernel(threads = 32)]
fn every_geometry(
    grid: Grid,
    picture: Texture<f32>,
    volume: Texture<f32, D3>,
    rows: Texture<f32, Layered1>,
    pictures: Texture<f32, Layered2>,
    out: &mut [[f32; 6]],
) {
    for (_, out) in out.cells(grid) {
        *out = [
            corner(picture),
            volume.sample(1.5, 2.5, 1.0),
            rows.sample(1.0, 2),
            rows.sample(0.5, 1_u64 << 32),
            pictures.sample(0.5, 1.0, pictures.layers() - 1),
            volume.depth() as f32,
        ];
    }
}

#[test]
fn every_geometry_blends_along_its_axes_and_not_across_layers() -> Outcome {
    fn texture<G: Geometry>(size: G) -> Result<Texture<f32, G>> {
        Array::from_slice(&stream(), size, &numbered(24))?.texture(Sampling::LINEAR)
    }
    let (stream, mut out) = (stream(), DeviceBuffer::zeroed(&stream(), 1)?);
    every_geometry(
        &stream,
        &texture(D2 { width: 6, height: 4 })?,
        &texture(D3 { width: 4, height: 3, depth: 2 })?,
        &texture(Layered1 { width: 6, layers: 4 })?,
        &texture(Layered2 { width: 2, height: 3, layers: 4 })?,
        &mut out,
    )?;
    assert_eq!(out.to_vec(&stream)?, [[20.0, 15.0, 12.5, 18.0, 19.0, 2.0]]);
    Ok(())
}
