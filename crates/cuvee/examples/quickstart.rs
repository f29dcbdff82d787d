//! Loads a kernel that nvcc compiled, runs it on a million values, reduces the result on the GPU
//! and checks it against the host.

use cuvee::algorithm::prelude::*;
use cuvee::{Device, DeviceBuffer, Launch, Library};

fn main() -> cuvee::Result<()> {
    let device = Device::new(0)?;
    let (stream, other_stream) = (device.new_stream()?, device.new_stream()?);

    let n = 1_000_000;
    let host_x: Vec<f32> = (0..n).map(|i| (i as f32 * 0.001).sin()).collect();
    let host_y: Vec<f32> = (0..n).map(|i| (i as f32 * 0.001).cos()).collect();
    let x = DeviceBuffer::from_slice(&stream, &host_x)?;
    let mut y = DeviceBuffer::from_slice(&stream, &host_y)?;

    // The signature reads like the C declaration, and is checked against the loaded code.
    let library = Library::from_bytes(include_bytes!("kernels/saxpy.fatbin"))?;
    let saxpy = library.kernel::<fn(f32, *const f32, *mut f32, u32)>("saxpy")?;
    // SAFETY: saxpy touches the first n elements of x and y.
    unsafe { saxpy.launch(&stream, Launch::for_elements(x.len()), (2.0, &x, &mut y, n)) }?;

    // One fused launch, ordered after saxpy although the stream differs.
    let dot = x.iter().zip(&y).map(|(a, b)| a * b).sum(&other_stream)?;

    let expected_y: Vec<f32> = host_x.iter().zip(&host_y).map(|(x, y)| 2.0 * x + y).collect();
    let expected: f64 = host_x.iter().zip(&expected_y).map(|(x, y)| f64::from(x * y)).sum();
    assert!(y.to_vec(&stream)? == expected_y, "saxpy differs from the host's");
    assert!((f64::from(dot) / expected - 1.0).abs() < 1e-5, "{dot} is not {expected}");
    println!("{}: x . (2x + y) = {dot}, and the host gets {expected:.1}", device.name()?);
    Ok(())
}
