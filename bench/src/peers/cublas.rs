//! cuBLAS in this process, so that it takes turns with cuvee. A long product is bound by the GPU's power,
//! and whoever runs on a cooler GPU gains several percent.

use std::ffi::c_void;

use anyhow::Result;
use cudarc::cublas::result::{create_handle, destroy_handle, gemm_ex, set_stream};
use cudarc::cublas::sys::cublasComputeType_t::{CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_64F};
use cudarc::cublas::sys::cublasGemmAlgo_t::CUBLAS_GEMM_DFALT;
use cudarc::cublas::sys::cublasOperation_t::{CUBLAS_OP_N, CUBLAS_OP_T};
use cudarc::cublas::sys::{self, cublasHandle_t, cudaDataType_t};
use cuvee::{DeviceBuffer, DeviceSlice, Stream, Uses};

/// What NVIDIA recommends for an H100.
const WORKSPACE_BYTES: usize = 32 << 20;

pub struct Cublas {
    handle: cublasHandle_t,
    workspace: DeviceBuffer<u8>,
}

impl Cublas {
    /// None if the library is not installed.
    pub fn new(stream: &Stream) -> Result<Option<Self>> {
        // SAFETY: loading cuBLAS does no harm.
        if !unsafe { sys::is_culib_present() } {
            return Ok(None);
        }
        let workspace = DeviceBuffer::zeroed(stream, WORKSPACE_BYTES)?;
        Ok(Some(Self { handle: stream.lend(&Uses::new(), |_| create_handle())??, workspace }))
    }

    /// Writes the product of `a` and the transpose of `b`. All three have their rows one after the other.
    pub fn multiply<T>(
        &mut self,
        stream: &Stream,
        ([m, n, k], ty): ([usize; 3], cudaDataType_t),
        [a, b]: [&DeviceSlice<T>; 2],
        c: &mut DeviceSlice<T>,
    ) -> Result<()> {
        assert_eq!([a.len(), b.len(), c.len()], [m * k, n * k, m * n]);
        let [m, n, k] = [m.try_into()?, n.try_into()?, k.try_into()?];
        let (compute, [one, zero]): (_, [*const c_void; 2]) = match ty {
            cudaDataType_t::CUDA_R_64F => (CUBLAS_COMPUTE_64F, [&1f64, &0f64].map(pointer)),
            _ => (CUBLAS_COMPUTE_32F, [&1f32, &0f32].map(pointer)),
        };
        let [left, right, output, workspace] =
            [b.address(), a.address(), c.address(), self.workspace.address()]
                .map(|it| it as *mut _);
        let (handle, mut uses) = (self.handle, Uses::new());
        uses.reads(a).reads(b).writes(c).writes(&mut self.workspace);
        // SAFETY: the buffers are lent, and have those sizes. To cuBLAS each is its own transpose.
        Ok(stream.lend(&uses, |raw| unsafe {
            set_stream(handle, raw.cast())?;
            sys::cublasSetWorkspace_v2(handle, workspace, WORKSPACE_BYTES).result()?;
            gemm_ex(
                handle,
                CUBLAS_OP_T,
                CUBLAS_OP_N,
                n,
                m,
                k,
                one,
                left,
                ty,
                k,
                right,
                ty,
                k,
                zero,
                output,
                ty,
                n,
                compute,
                CUBLAS_GEMM_DFALT,
            )
        })??)
    }
}

fn pointer<T>(number: &'static T) -> *const c_void {
    std::ptr::from_ref(number).cast()
}

impl Drop for Cublas {
    fn drop(&mut self) {
        // SAFETY: the handle is owned, and not used again.
        let _ = unsafe { destroy_handle(self.handle) };
    }
}
