//! Kernels in Rust that read and write surfaces.

use super::Outcome;
use crate::support::*;
use cuvee::ErrorKind;
use cuvee::kernel::prelude::*;
use cuvee::texture::*;

#[kernel(threads = (8, 4))]
fn number_all(
    grid: Grid,
    row: Surface<u8, D1>,
    picture: Surface<[u16; 2]>,
    volume: Surface<[u32; 4], D3>,
    rows: Surface<i16, Layered1>,
    pictures: Surface<[f32; 2], Layered2>,
) {
    for (x, texel) in row.cells(grid) {
        *texel += x as u8;
    }
    for ((y, x), texel) in picture.cells(grid) {
        *texel = [x as u16, y as u16];
    }
    for ((z, y, x), texel) in volume.cells(grid) {
        *texel = [x as u32, y as u32, z as u32, texel[3] + 1];
    }
    for ((layer, x), texel) in rows.cells(grid) {
        *texel -= (100 * layer + x) as i16;
    }
    for ((layer, y, x), texel) in pictures.cells(grid) {
        texel[1] = texel[0] + (100 * layer + 10 * y + x) as f32;
    }
}

#[test]
fn every_geometry_and_texel_size_is_read_and_written() -> Outcome {
    let (stream, width, height) = (stream(), 9, 5);
    let mut row = Array::from_slice(&stream, D1 { width: 90 }, &[100; 90])?;
    let mut picture = Array::zeroed(&stream, D2 { width, height })?;
    let mut volume = Array::from_slice(&stream, D3 { width, height, depth: 2 }, &[[7; 4]; 90])?;
    let mut rows = Array::from_slice(&stream, Layered1 { width, layers: 10 }, &[-1; 90])?;
    let size = Layered2 { width, height, layers: 2 };
    let mut pictures = Array::from_slice(&stream, size, &[[0.5; 2]; 90])?;
    number_all(&stream, &mut row, &mut picture, &mut volume, &mut rows, &mut pictures)?;

    fn each<T>(len: u16, texel: impl Fn(u16, u16, u16) -> T) -> Vec<T> {
        (0..len).map(|i| texel(i % 9, i / 9 % 5, i / 45)).collect()
    }
    assert_eq!(row.to_vec(&stream)?, Vec::from_iter(100..190));
    assert_eq!(picture.to_vec(&stream)?, each(45, |x, y, _| [x, y]));
    assert_eq!(volume.to_vec(&stream)?, each(90, |x, y, z| [x, y, z, 8].map(u32::from)));
    assert_eq!(rows.to_vec(&stream)?, each(90, |x, y, z| -1 - (500 * z + 100 * y + x) as i16));
    let expected = each(90, |x, y, z| [0.5, 0.5 + f32::from(100 * z + 10 * y + x)]);
    assert_eq!(pictures.to_vec(&stream)?, expected);
    Ok(())
}

#[kernel(threads = 32)]
fn brighten(grid: Grid, picture: Surface<[u8; 4]>, rounds: u32) {
    for (_, texel) in picture.cells(grid) {
        for _ in 0..rounds {
            texel[1] += 1;
            texel[2] = texel[1] * 2;
        }
    }
}

#[kernel(threads = 64)]
fn reverse_rows(block: Block, picture: Surface<u32>) {
    for y in block.claim(0..picture.rows()) {
        let x = block.rank();
        picture[(y, x)] += 1;
        block.sync();
        let opposite = picture[(y, 63 - x)];
        block.sync();
        picture[(y, x)] = opposite;
    }
}

#[test]
fn a_kernel_sees_its_own_stores_also_to_one_channel_and_across_a_barrier() -> Outcome {
    let stream = stream();
    let mut colours = Array::from_slice(&stream, D2 { width: 3, height: 2 }, &[[1, 2, 3, 4]; 6])?;
    brighten(&stream, &mut colours, 5)?;
    assert_eq!(colours.to_vec(&stream)?, [[1, 7, 14, 4]; 6]);
    let numbers = Vec::from_iter(0..128);
    let mut picture = Array::from_slice(&stream, D2 { width: 64, height: 2 }, &numbers)?;
    reverse_rows(&stream, &mut picture)?;
    assert_eq!(picture.to_vec(&stream)?, Vec::from_iter((1..=64).rev().chain((65..=128).rev())));
    Ok(())
}

#[kernel]
fn shift_right(grid: Grid, from: Texture<u32, D1>, to: Surface<u32, D1>, by: usize) {
    for x in grid.share(0..from.width()) {
        to[x + by] = from.sample(x as f32 + 0.5);
    }
}

#[test]
fn a_stray_texel_is_skipped_and_reported() -> Outcome {
    let (stream, size) = (stream(), D1 { width: 3 });
    let from = Array::from_slice(&stream, size, &[1_u32, 2, 3])?.texture(Sampling::NEAREST)?;
    // The second would land in the array if it were cut to 32 bits.
    for (by, expected) in [(1, [0, 1, 2]), (1 << 32, [0; 3])] {
        let mut to = Array::zeroed(&stream, size)?;
        shift_right(&stream, &from, &mut to, by)?;
        assert_fails(to.to_vec(&stream), ErrorKind::InvalidArgument, &["`to`", "surfaces.rs"]);
        let mut copy = cuvee::DeviceBuffer::<u32>::zeroed(&stream, 3)?;
        to.copy_to(&stream, &mut copy)?;
        assert_eq!(copy.to_vec(&stream)?, expected);
    }
    Ok(())
}

#[kernel]
fn all_to_one(grid: Grid, to: Surface<u32>) {
    to[(0, 0)] = grid.rank() as u32;
}

#[kernel]
fn count(to: Surface<u32>) {
    to.atomic()[(0, 0)].fetch_add(1);
}

#[test]
fn races_atomics_and_sampling_what_is_written_are_refused() -> Outcome {
    let (stream, invalid) = (stream(), ErrorKind::InvalidArgument);
    assert_fails(all_to_one::check(), invalid, &["race on `to[0][0]`", "surfaces.rs"]);
    assert_fails(count::check(), invalid, &["no atomics"]);
    let mut both = Array::<u32, _>::zeroed(&stream, D1 { width: 4 })?;
    let texture = both.texture(Sampling::NEAREST)?;
    assert_fails(shift_right(&stream, &texture, &mut both, 0), invalid, &["array that it writes"]);
    Ok(())
}

#[test]
fn an_array_that_is_too_long_for_a_surface_is_still_a_texture() -> Outcome {
    let (stream, size) = (stream(), D1 { width: 131_072 });
    let mut long = Array::<u32, _>::zeroed(&stream, size)?;
    let short = Array::<u32, _>::zeroed(&stream, D1 { width: 1 })?.texture(Sampling::NEAREST)?;
    assert_eq!(long.texture(Sampling::NEAREST)?.size(), size);
    let refused = shift_right(&stream, &short, &mut long, 0);
    assert_fails(refused, ErrorKind::InvalidArgument, &["as a surface", "32768"]);
    Ok(())
}
