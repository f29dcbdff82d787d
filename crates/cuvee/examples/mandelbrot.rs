//! Draws the Mandelbrot set as a PNG. Each thread leaves its loop at its own time.
//!
//! `cargo run --release --example mandelbrot [OUTPUT.png] [SIDE]`

#![forbid(unsafe_code)]

use std::fs::File;
use std::io::BufWriter;

use cuvee::kernel::prelude::*;
use cuvee::{Device, DeviceBuffer};

const LEFT: f32 = -2.0;
const TOP: f32 = -1.25;
const SPAN: f32 = 2.5;
const LIMIT: u32 = 1000;

/// Defines the same function twice: for the device, and for the host to check it by.
macro_rules! colour_of_point {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        fn $name(re: f32, im: f32) -> [u8; 3] {
            let (mut x, mut y) = (0.0f32, 0.0f32);
            for count in 0..LIMIT {
                if x * x + y * y > 4.0 {
                    let glow = (count as f32 / 64.0).min(1.0).sqrt();
                    return [(glow * glow * 255.0) as u8, (glow * 220.0) as u8, (60.0 + glow * 120.0) as u8];
                }
                (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
            }
            [0, 0, 0]
        }
    };
}
colour_of_point!(
    #[device]
    colour
);
colour_of_point!(colour_on_host);

#[kernel(threads = (16, 16))]
fn draw(grid: Grid, picture: MatrixMut<[u8; 3]>, pitch: f32) {
    for ((row, column), pixel) in picture.cells(grid) {
        *pixel = colour(LEFT + column as f32 * pitch, TOP + row as f32 * pitch);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().map_or(std::env::temp_dir().join("mandelbrot.png"), Into::into);
    let side: u16 = arguments.next().map_or(Ok(512), |side| side.parse())?;
    let (width, pitch) = (usize::from(side), SPAN / f32::from(side));

    let stream = Device::new(0)?.new_stream()?;
    let picture = DeviceBuffer::uninit(&stream, width * width)?
        .written_by(&stream, |pixels| draw(&stream, pixels.into_matrix(width, width)?, pitch))?
        .to_vec(&stream)?;

    let along = |place: usize, start: f32| start + place as f32 * pitch;
    let expected = |i: usize| colour_on_host(along(i % width, LEFT), along(i / width, TOP));
    assert!(
        (0..).zip(&picture).all(|(i, &pixel)| pixel == expected(i)),
        "the host's picture differs"
    );

    let mut encoder =
        png::Encoder::new(BufWriter::new(File::create(&path)?), side.into(), side.into());
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(picture.as_flattened())?;
    println!("wrote {}, and every pixel is the host's", path.display());
    Ok(())
}
