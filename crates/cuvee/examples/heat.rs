//! Lets heat spread over a plate whose edges are held at zero. A block stages its tile and a halo in
//! shared memory, and two steps are captured as a graph.
//!
//! `cargo run --release --example heat [ROWS] [COLUMNS]`

#![forbid(unsafe_code)]

use cuvee::kernel::prelude::*;
use cuvee::{Device, DeviceBuffer, Graph};

const TILE: usize = 32;
const RATE: f32 = 0.2;
const STEPS: usize = 20;

#[kernel(threads = (32, 8))]
fn diffuse(block: Block, plate: Matrix<f32>, next: MatrixMut<f32>) {
    let staged = block.shared::<[[f32; TILE + 2]; TILE + 2]>().as_matrix();
    for tile in next.tiles::<TILE, TILE>(block) {
        let [top, left] = tile.origin();
        block.sync();
        for ((r, c), cell) in staged.cells(block) {
            // One before the first row or column wraps round, and the mask reads zero there.
            *cell = plate.masked()[((top + r).wrapping_sub(1), (left + c).wrapping_sub(1))];
        }
        block.sync();
        for ((r, c), cell) in tile.cells(block) {
            let here = staged[(r + 1, c + 1)];
            let around = staged[(r, c + 1)]
                + staged[(r + 2, c + 1)]
                + staged[(r + 1, c)]
                + staged[(r + 1, c + 2)];
            *cell = here + RATE * (around - 4.0 * here);
        }
    }
}

fn diffuse_on_host(plate: &[f32], rows: usize, columns: usize) -> Vec<f32> {
    let at =
        |r: usize, c: usize| if r < rows && c < columns { plate[r * columns + c] } else { 0.0 };
    let next = |(r, c): (usize, usize)| {
        let around =
            at(r.wrapping_sub(1), c) + at(r + 1, c) + at(r, c.wrapping_sub(1)) + at(r, c + 1);
        at(r, c) + RATE * (around - 4.0 * at(r, c))
    };
    (0..plate.len()).map(|i| next((i / columns, i % columns))).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let size = |number, default| std::env::args().nth(number).map_or(Ok(default), |it| it.parse());
    let (rows, columns): (usize, usize) = (size(1, 200)?, size(2, 300)?);
    let is_hot = |i: usize| (i / columns / 25 + i % columns / 25).is_multiple_of(2);
    let mut expected: Vec<f32> =
        (0..rows * columns).map(|i| if is_hot(i) { 100.0 } else { 0.0 }).collect();

    let stream = Device::new(0)?.new_stream()?;
    let mut plate = DeviceBuffer::from_slice(&stream, &expected)?;
    let mut other = DeviceBuffer::zeroed(&stream, expected.len())?;
    let (mut two_steps, ()) = Graph::capture(stream.device(), |capture| {
        diffuse(capture, plate.as_matrix(rows, columns)?, other.as_matrix_mut(rows, columns)?)?;
        diffuse(capture, other.as_matrix(rows, columns)?, plate.as_matrix_mut(rows, columns)?)
    })?;
    for _ in 0..STEPS / 2 {
        two_steps.replay(&stream)?;
    }

    (0..STEPS).for_each(|_| expected = diffuse_on_host(&expected, rows, columns));
    assert!(plate.to_vec(&stream)? == expected, "the host's plate differs");
    let mean = expected.iter().map(|&cell| f64::from(cell)).sum::<f64>() / expected.len() as f64;
    println!("after {STEPS} steps the mean is {mean:.3}, and every cell has the host's bits");
    Ok(())
}
