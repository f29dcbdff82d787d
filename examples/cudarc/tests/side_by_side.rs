//! Each library's work lands in order among the other's, although streams are slow.

use beside_cudarc::{Blas, Result, borrow_stream, sort};
use cudarc::driver::CudaContext;
use cuvee::algorithm::prelude::*;
use cuvee::{Device, DeviceBuffer, Stream};
use std::time::Duration;

fn delay(stream: &Stream) -> cuvee::Result<()> {
    stream.enqueue_host(|| std::thread::sleep(Duration::from_millis(50)))
}

fn scrambled(len: usize, below: u32) -> impl Iterator<Item = u32> {
    (0..len as u32).map(move |i| (i.wrapping_mul(2_654_435_761) >> 7) % below)
}

#[test]
#[ignore = "needs a GPU and cuBLAS"]
fn cublas_multiplies_what_another_stream_has_yet_to_write() -> Result<()> {
    let (device, [rows, inner, columns]) = (Device::new(0)?, [33, 70, 19]);
    let (writer, multiplier, reader) =
        (device.new_stream()?, device.new_stream()?, device.new_stream()?);
    let mut blas = Blas::new(&device)?;
    let numbers = |len| Vec::from_iter(scrambled(len, 10).map(|number| number as f32));
    let (a, b) = (numbers(rows * inner), numbers(inner * columns));
    // The first round loads kernels, which waits for the device.
    for scale in [1.0, 2.0] {
        let (unscaled, right) =
            (DeviceBuffer::from_slice(&writer, &a)?, DeviceBuffer::from_slice(&writer, &b)?);
        delay(&writer)?;
        let left = unscaled.iter().map(|x| x * scale).collect(&writer)?;
        let product = blas.product(&multiplier, &left, &right, [rows, inner, columns])?;
        drop((left, right));

        let cell = |i| {
            (0..inner)
                .map(|k| a[i / columns * inner + k] * b[k * columns + i % columns])
                .sum::<f32>()
        };
        assert_eq!(
            product.to_vec(&reader)?,
            Vec::from_iter((0..rows * columns).map(|i| scale * cell(i)))
        );
    }
    Ok(())
}

#[test]
fn cuvee_sorts_what_cudarc_has_yet_to_copy_and_cudarc_works_afterwards() -> Result<()> {
    let context = CudaContext::new(0)?;
    let (own, writer, reader) =
        (context.new_stream()?, context.new_stream()?, context.new_stream()?);
    for below in [1000, u32::MAX] {
        let mut expected = Vec::from_iter(scrambled(20_000, below));
        let (source, mut keys) = (writer.clone_htod(&expected)?, own.alloc_zeros(expected.len())?);
        delay(&borrow_stream(&writer))?;
        writer.memcpy_dtod(&source, &mut keys)?;
        sort::<u32>(&mut keys)?;
        expected.sort();
        assert!(reader.clone_dtoh(&keys)? == expected);
    }
    Ok(())
}
