//! RMS normalisation as a custom operation for candle, with its kernel in safe Rust.
#![forbid(unsafe_code)]

use candle_core::{
    CpuStorage, CudaStorage, CustomOp1, Device, Error, Layout, Result, Shape, Tensor, bail,
};
use cuvee::kernel::prelude::*;
use cuvee_cudarc::Bridge;
use std::ops::Range;

const EPSILON: f32 = 1e-6;

#[kernel(threads = 128)]
fn rms_norm(block: Block, x: Matrix<f32>, out: MatrixMut<f32>) {
    for (r, row) in out.each_row(block) {
        let mut squares = 0.0;
        for c in block.share(0..x.columns()) {
            squares += x[(r, c)] * x[(r, c)];
        }
        let size = (block.sum(squares) / x.columns() as f32 + EPSILON).sqrt();
        for (c, cell) in row.cells(block) {
            *cell = x[(r, c)] / size;
        }
    }
}

/// Divides each row of a matrix by the root of the mean of its squares.
struct RmsNorm {
    /// Over the stream of candle's device.
    bridge: Bridge,
}

/// Where a matrix lies in its storage, and its rows and columns.
fn matrix(layout: &Layout) -> Result<(Range<usize>, usize, usize)> {
    let Some((start, end)) = layout.contiguous_offsets() else { bail!("it is not contiguous") };
    layout.shape().dims2().map(|(rows, columns)| (start..end, rows, columns))
}

impl CustomOp1 for RmsNorm {
    fn name(&self) -> &'static str {
        "rms-norm"
    }

    fn cuda_fwd(&self, storage: &CudaStorage, layout: &Layout) -> Result<(CudaStorage, Shape)> {
        let (part, rows, columns) = matrix(layout)?;
        let x = storage.as_cuda_slice::<f32>()?.slice(part);
        let mut out = storage.device.alloc_zeros::<f32>(x.len())?;
        let launched = self.bridge.with_cuvee((&x, &mut out), |stream, (x, out)| {
            rms_norm(stream, x.as_matrix(rows, columns)?, out.as_matrix_mut(rows, columns)?)
        });
        launched.map_err(Error::wrap)?;
        Ok((CudaStorage::wrap_cuda_slice(out, storage.device.clone()), layout.shape().clone()))
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let (part, _, columns) = matrix(layout)?;
        let rows = storage.as_slice::<f32>()?[part].chunks(columns.max(1));
        let out = rows.flat_map(|row| {
            let size = (row.iter().map(|x| x * x).sum::<f32>() / columns as f32 + EPSILON).sqrt();
            row.iter().map(move |x| x / size)
        });
        Ok((CpuStorage::F32(out.collect()), layout.shape().clone()))
    }
}

fn main() -> Result<()> {
    let gpu = Device::new_cuda(0)?;
    let bridge = Bridge::new(&gpu.as_cuda_device()?.cuda_stream()).map_err(Error::wrap)?;
    let norm = RmsNorm { bridge };

    // Candle's own kernels run before and after ours, and the host waits only at the end.
    let model = |device| {
        let values = (0..64 * 1000).map(|i| (i as f32).sin()).collect();
        let x = Tensor::from_vec(values, (64, 1000), device)?.affine(3.0, 1.0)?;
        x.narrow(0, 1, 63)?.apply_op1_no_bwd(&norm)?.affine(2.0, 0.0)?.to_vec2::<f32>()
    };
    let (found, expected) = (model(&gpu)?.concat(), model(&Device::Cpu)?.concat());
    let differences = found.iter().zip(&expected).map(|(a, b)| (a - b).abs());
    assert!(found.len() == expected.len() && differences.clone().all(|it| it < 1e-4));
    println!("{} values, within {:.1e} of the CPU's", found.len(), differences.fold(0.0, f32::max));
    Ok(())
}
