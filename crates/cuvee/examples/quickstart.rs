//! Runs a kernel that is written in Rust on a million values, reduces the result on the GPU, and
//! checks both against the host.

#![forbid(unsafe_code)]

use cuvee::algorithm::prelude::*;
use cuvee::kernel::prelude::*;
use cuvee::{Device, DeviceBuffer};

#[kernel]
fn saxpy(grid: Grid, a: f32, x: &[f32], y: &mut [f32]) {
    for i in grid.share(0..y.len()) {
        y[i] += a * x[i];
    }
}

fn main() -> cuvee::Result<()> {
    let device = Device::new(0)?;
    let (stream, other_stream) = (device.new_stream()?, device.new_stream()?);

    let n = 1_000_000;
    let host_x: Vec<f32> = (0..n).map(|i| (i as f32 * 0.001).sin()).collect();
    let host_y: Vec<f32> = (0..n).map(|i| (i as f32 * 0.001).cos()).collect();
    let x = DeviceBuffer::from_slice(&stream, &host_x)?;
    let mut y = DeviceBuffer::from_slice(&stream, &host_y)?;

    // The first call checks the kernel for races and stray accesses, and compiles it.
    saxpy(&stream, 2.0, &x, &mut y)?;

    // One fused launch, ordered after saxpy although the stream differs.
    let dot = x.iter().zip(&y).map(|(a, b)| a * b).sum(&other_stream)?;

    let expected_y: Vec<f32> = host_x.iter().zip(&host_y).map(|(x, y)| 2.0 * x + y).collect();
    let expected: f64 = host_x.iter().zip(&expected_y).map(|(x, y)| f64::from(x * y)).sum();
    assert!(y.to_vec(&stream)? == expected_y, "saxpy differs from the host's");
    assert!((f64::from(dot) / expected - 1.0).abs() < 1e-5, "{dot} is not {expected}");
    println!("{}: x . (2x + y) = {dot}, and the host gets {expected:.1}", device.name()?);
    Ok(())
}
