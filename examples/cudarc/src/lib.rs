//! cuvee and cudarc in one program. `Device::new(i)` and `CudaContext::new(i)` are the same primary
//! context, so each can use the other's memory and streams as they are.

use cudarc::cublas::sys::cublasOperation_t::CUBLAS_OP_N;
use cudarc::cublas::{CudaBlas, result as cublas};
use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DevicePtrMut};
use cuvee::algorithm::Number;
use cuvee::{Device, DeviceBuffer, DeviceSlice, Stream, Uses};
use std::sync::Arc;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// cuBLAS, through cudarc, for cuvee's buffers and streams on one device.
pub struct Blas {
    handle: CudaBlas,
    device: Arc<Device>,
}

impl Blas {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let handle = CudaBlas::new(CudaContext::new(device.ordinal())?.default_stream())?;
        Ok(Self { handle, device: Device::new(device.ordinal())? })
    }

    /// The product of a row-major `rows` x `inner` matrix and an `inner` x `columns` one.
    pub fn product(
        &mut self,
        stream: &Stream,
        left: &DeviceSlice<f32>,
        right: &DeviceSlice<f32>,
        [rows, inner, columns]: [usize; 3],
    ) -> Result<DeviceBuffer<f32>> {
        let [m, k, n] = [i32::try_from(rows)?, inner.try_into()?, columns.try_into()?];
        if (left.len(), right.len()) != (rows * inner, inner * columns) {
            return Err(format!("the factors are not {m} x {k} and {k} x {n}").into());
        }
        if *stream.device() != self.device {
            return Err("the stream is on another device".into());
        }
        let mut product = DeviceBuffer::<f32>::uninit(stream, rows * columns)?;
        let (a, b, c) = (left.address() as _, right.address() as _, product.address() as _);
        let (handle, op, [lda, ldb]) = (*self.handle.handle(), CUBLAS_OP_N, [k.max(1), n.max(1)]);

        // SAFETY: the lengths fit the dimensions.
        let multiply = |raw: cuvee::sys::CUstream| unsafe {
            cublas::set_stream(handle, raw.cast())?;
            // cuBLAS is column-major, so it gets the factors the other way round.
            cublas::sgemm(handle, op, op, n, m, k, &1.0, b, ldb, a, lda, &0.0, c, ldb)
        };
        // Lending orders cuBLAS's work like cuvee's own, and keeps the buffers alive for it.
        stream.lend(Uses::new().reads(left).reads(right).writes(&mut product), multiply)??;
        // SAFETY: with a beta of 0, the product writes every element.
        Ok(unsafe { product.assume_init() })
    }
}

/// cudarc's stream as one of cuvee's. Keep it, as algorithms keep their scratch memory with it.
pub fn borrow_stream(theirs: &Arc<CudaStream>) -> Arc<Stream> {
    let context = theirs.context();
    // SAFETY: each handle lives as long as its owner.
    unsafe {
        let (raw, gpu, ordinal) = (context.cu_ctx().cast(), context.cu_device(), context.ordinal());
        let device = Device::borrow_raw_with_owner(raw, gpu, ordinal, context.clone());
        Stream::borrow_raw_with_owner(theirs.cu_stream().cast(), &device, theirs.clone())
    }
}

/// Sorts cudarc's slice with cuvee, on the slice's own stream. The host does not wait.
pub fn sort<T: Number>(slice: &mut CudaSlice<T>) -> cuvee::Result<()> {
    let (len, theirs) = (slice.len(), slice.stream().clone());
    let ours = borrow_stream(&theirs);
    // The stream now waits for cudarc's work on the slice, and the guard's drop notes ours.
    let (address, _guard) = slice.device_ptr_mut(&theirs);
    // SAFETY: the view is used only on that stream, and only while the guard lives.
    unsafe { DeviceBuffer::<T>::borrow_raw(address, len, ours.device()) }?.sort(&ours)
}
