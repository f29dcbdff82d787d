//! Multiplies cuvee's matrices with cudarc's cuBLAS, and sorts cudarc's slice with cuvee.

use beside_cudarc::{Blas, Result, sort};
use cudarc::driver::CudaContext;
use cuvee::{Device, DeviceBuffer};

fn main() -> Result<()> {
    let stream = Device::new(0)?.new_stream()?;
    let left = DeviceBuffer::from_slice(&stream, &[1.0, 2.0, 3.0, 4.0])?;
    let right = DeviceBuffer::from_slice(&stream, &[10.0, 1.0])?;
    let product = Blas::new(stream.device())?.product(&stream, &left, &right, [2, 2, 1])?;
    let product = product.to_vec(&stream)?;
    assert_eq!(product, [12.0, 34.0]);
    println!("cuBLAS on cuvee's buffers: {product:?}");

    let their_stream = CudaContext::new(0)?.new_stream()?;
    let mut keys = their_stream.clone_htod(&[3, 1, 2])?;
    sort(&mut keys)?;
    let keys = their_stream.clone_dtoh(&keys)?;
    assert_eq!(keys, [1, 2, 3]);
    println!("cuvee's sort on cudarc's slice: {keys:?}");
    Ok(())
}
