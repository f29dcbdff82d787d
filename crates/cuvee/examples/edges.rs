//! Finds the edges in a picture, and writes them as a PNG: grey, blur, Sobel, then a contrast
//! stretch by the strongest edge, which never leaves the device.
//!
//! `cargo run --release --example edges [OUTPUT.png] [SIDE]`

use std::fs::File;
use std::io::BufWriter;

use cuvee::algorithm::{Lookup, prelude::*};
use cuvee::{Device, DeviceBuffer, PinnedHostBuffer, Stream};

pub(crate) type Rgb = [u8; 3];
type Stencil = [[i32; 3]; 3];

const LUMA: [i32; 3] = [54, 183, 19];
const BLUR: Stencil = [[1, 2, 1], [2, 4, 2], [1, 2, 1]];
const ACROSS: Stencil = [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]];
const DOWN: Stencil = [[-1, -2, -1], [0, 0, 0], [1, 2, 1]];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().map_or_else(|| std::env::temp_dir().join("edges.png"), Into::into);
    let side: u16 = arguments.next().map_or(Ok(256), |side| side.parse())?;
    let picture = discs(side.into());

    let stream = Device::new(0)?.new_stream()?;
    let found = edges(&stream, &picture, side.into())?;
    assert!(*found == edges_on_host(&picture, side.into()), "the host finds other edges");

    let mut encoder =
        png::Encoder::new(BufWriter::new(File::create(&path)?), side.into(), side.into());
    encoder.set_color(png::ColorType::Grayscale);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&found)?;
    writer.finish()?;
    println!("Wrote {}. The host computes the same {} pixels.", path.display(), found.len());
    Ok(())
}

pub(crate) fn edges(
    stream: &Stream,
    picture: &[Rgb],
    side: i32,
) -> cuvee::Result<PinnedHostBuffer<u8>> {
    let pixels = || range(0..picture.len() as u32);
    let grey = DeviceBuffer::from_slice(stream, picture)?
        .iter()
        .map(|rgb| (0..3).fold(val(0i32), |sum, i| sum + rgb[i].cast::<i32>() * LUMA[i]))
        .map(|luma| (luma >> 8).cast::<u8>())
        .collect(stream)?;
    let blurred = pixels()
        .map(|pixel| (weigh(around(grey.lookup(), side, pixel), BLUR) >> 4).cast::<u8>())
        .collect(stream)?;
    let strength = pixels()
        .map(|pixel| around(blurred.lookup(), side, pixel))
        .map(|patch| [ACROSS, DOWN].map(|stencil| weigh(patch, stencil)))
        .map(|[across, down]| (across * across + down * down).cast::<f32>().sqrt())
        .collect(stream)?;
    let strongest = strength.iter().max(stream.deferred())?;
    let stretched = strength
        .iter()
        .map(|strength| (255.0 * strength / strongest.val().unwrap_or(1.0)).cast::<u8>())
        .collect(stream)?;
    // Unlike `to_vec`, this needs no second copy on the host, and no new pages for each picture.
    let found = PinnedHostBuffer::<u8>::uninit(stream.device(), picture.len())?
        .into_copy_of(stream, &stretched)?;
    stream.synchronize()?;
    Ok(found)
}

/// A pixel and its neighbours, row by row. Beyond the border, the border repeats.
fn around(image: Lookup<u8>, side: i32, pixel: Val<u32>) -> [Val<u8>; 9] {
    let side = val(side as u32);
    let near = |at: Val<u32>| [at.max(1) - 1, at, (at + 1).min(side - 1)];
    let (rows, columns) = (near(pixel / side), near(pixel % side));
    std::array::from_fn(|i| image.get_or(rows[i / 3] * side + columns[i % 3], 0))
}

/// As constants, weights of 0, 1 and 2 cost no multiplication.
fn weigh(patch: [Val<u8>; 9], stencil: Stencil) -> Val<i32> {
    let terms = patch.into_iter().zip(stencil.as_flattened());
    terms.fold(val(0), |sum, (value, &weight)| sum + value.cast::<i32>() * Val::constant(weight))
}

pub(crate) fn edges_on_host(picture: &[Rgb], side: i32) -> Vec<u8> {
    let convolve = |image: &[i32], pixel: usize, stencil: Stencil| -> i32 {
        let clamped = |start: usize, by: i32| (start as i32 + by).clamp(0, side - 1) as usize;
        let (row, column) = (pixel / side as usize, pixel % side as usize);
        let at = |down, across| image[clamped(row, down) * side as usize + clamped(column, across)];
        (0..9)
            .zip(stencil.as_flattened())
            .map(|(i, weight)| at(i / 3 - 1, i % 3 - 1) * weight)
            .sum()
    };
    let luma = |rgb: &Rgb| (0..3).map(|i| i32::from(rgb[i]) * LUMA[i]).sum::<i32>() >> 8;
    let grey: Vec<_> = picture.iter().map(luma).collect();
    let blurred: Vec<_> = (0..grey.len()).map(|pixel| convolve(&grey, pixel, BLUR) >> 4).collect();
    let square =
        |pixel| convolve(&blurred, pixel, ACROSS).pow(2) + convolve(&blurred, pixel, DOWN).pow(2);
    let strength: Vec<_> = (0..grey.len()).map(|pixel| (square(pixel) as f32).sqrt()).collect();
    let strongest = strength.iter().copied().fold(0.0, f32::max);
    strength.iter().map(|strength| (255.0 * strength / strongest) as u8).collect()
}

/// A square picture of overlapping coloured discs.
fn discs(side: usize) -> Vec<Rgb> {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut disc =
        || ([rng.f32(), rng.f32()], 0.05 + 0.2 * rng.f32(), [(); 3].map(|()| rng.u8(..)));
    let discs = [(); 24].map(|()| disc());
    let colour = |pixel: usize| {
        let [x, y] = [pixel % side, pixel / side].map(|coordinate| coordinate as f32 / side as f32);
        let cover =
            discs.iter().find(|(centre, radius, _)| (x - centre[0]).hypot(y - centre[1]) < *radius);
        cover.map_or([0; 3], |disc| disc.2)
    };
    (0..side * side).map(colour).collect()
}
