//! Solves Poisson's equation on a square by conjugate gradients.
//!
//! One iteration is captured as a graph. Its scalars stay on the device, so the host only replays it,
//! and now and then asks how large the residual is.
//!
//! `cargo run --release --example conjugate_gradients [SIDE]`

#![forbid(unsafe_code)]

use cuvee::algorithm::prelude::*;
use cuvee::algorithm::{DeviceScalar, Exact};
use cuvee::{Device, DeviceBuffer, DeviceSlice, Graph};

const ITERATIONS_BETWEEN_LOOKS: usize = 10;
const TOLERANCE: f64 = 1e-10;

/// The five-point Laplacian of a grid that is zero beyond its edges, with its sign turned.
fn laplacian(
    grid: &DeviceSlice<f64>,
    side: usize,
) -> impl DeviceIterator<Item = Val<f64>, Kind = Exact> {
    grid.iter().enumerate().map(on_device!(move |(i, centre)| {
        let grid = grid.lookup();
        let left = if i % side > 0 { grid.get_or(i - 1, 0.0) } else { 0.0 };
        let right = if i % side < side - 1 { grid.get_or(i + 1, 0.0) } else { 0.0 };
        4.0 * centre - left - right - grid.get_or(i - side, 0.0) - grid.get_or(i + side, 0.0)
    }))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let side: usize = std::env::args().nth(1).map_or(Ok(40), |side| side.parse())?;
    let stream = Device::new(0)?.new_stream()?;
    let answer = random::uniform::<f64>(1, side * side).collect(&stream)?;

    let mut x = DeviceBuffer::<f64>::zeroed(&stream, answer.len())?;
    let mut residual = laplacian(&answer, side).collect(&stream)?;
    let mut direction = residual.iter().collect(&stream)?;
    let mut square = DeviceScalar::new(&stream, residual.iter().map(|r| r * r).sum(&stream)?)?;

    let (mut iteration, ()) = Graph::capture(stream.device(), |capture| {
        let later = capture.deferred();
        let product = laplacian(&direction, side).collect(capture)?;
        let curvature = direction.iter().zip(&product).map(|(p, q)| p * q).sum(later)?;
        // Once the residual is zero there is no direction left, and nothing may move.
        let ratio = on_device!(|a: f64, b: f64| if b > 0.0 { a / b } else { 0.0 });
        let step = || ratio(square.val(), curvature.val());
        x.update_with(capture, &direction, |x, p| x + step() * p)?;
        residual.update_with(capture, &product, |r, q| r - step() * q)?;
        let next = residual.iter().map(|r| r * r).sum(later)?;
        direction
            .update_with(capture, &residual, |p, r| r + ratio(next.val(), square.val()) * p)?;
        square.update(capture, |_| next.val())
    })?;

    let mut iterations = 0;
    while square.read(&stream)?.sqrt() > TOLERANCE {
        assert!(iterations < 20 * side, "the residual does not shrink");
        (0..ITERATIONS_BETWEEN_LOOKS).try_for_each(|_| iteration.replay(&stream))?;
        iterations += ITERATIONS_BETWEEN_LOOKS;
    }
    let error =
        x.iter().zip(&answer).map(|(x, exact)| (x - exact).abs()).max(&stream)?.unwrap_or(0.0);
    println!(
        "After {iterations} iterations, no unknown of {} is off by more than {error:.1e}.",
        x.len()
    );
    assert!(error < TOLERANCE * (side * side) as f64, "that is more than the residual allows");
    Ok(())
}
