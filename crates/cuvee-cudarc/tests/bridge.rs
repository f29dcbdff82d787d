//! Each library's work lands in order among the other's, although streams are slow.

use cudarc::cublaslt::{CudaBlasLT, Matmul, MatmulConfig};
use cudarc::cufft::{CudaFft, sys::cufftType};
use cudarc::curand::CudaRng;
use cudarc::driver::{CudaContext, CudaStream};
use cuvee::algorithm::prelude::*;
use cuvee::kernel::prelude::*;
use cuvee::{Device, DeviceBuffer, ErrorKind, Graph, Stream};
use cuvee_cudarc::{Bridge, Complex};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn delay(stream: &Stream) -> cuvee::Result<()> {
    stream.enqueue_host(|| std::thread::sleep(Duration::from_millis(50)))
}

fn bridges<const N: usize>() -> [Bridge; N] {
    let context = CudaContext::new(0).unwrap();
    std::array::from_fn(|_| Bridge::new(&context.new_stream().unwrap()).unwrap())
}

fn own_stream() -> Arc<Stream> {
    Device::new(0).unwrap().new_stream().unwrap()
}

#[kernel]
fn add(grid: Grid, x: &[u32], y: &mut [u32]) {
    for (i, y) in y.cells(grid) {
        *y += x[i];
    }
}

#[test]
fn cuvees_work_on_any_stream_comes_between_cudarcs() -> Outcome {
    let ([bridge, writer, reader], other) = (bridges(), own_stream());
    let (on_writer, on_reader) = (writer.cudarc_stream(), reader.cudarc_stream());
    // The first round compiles kernels, which waits for the device.
    for slow in [&other, writer.stream(), &other] {
        let source = on_writer.clone_htod(&[30_u32, 10, 20, 0])?;
        let (mut x, mut y) = (on_reader.alloc_zeros::<u32>(4)?, on_reader.clone_htod(&[1_u32; 3])?);
        delay(slow)?;
        on_writer.memcpy_dtod(&source, &mut x)?;
        bridge.with_cuvee((&x.slice(..3), &mut y), |stream, (x, y)| {
            add(stream, x, &mut *y)?;
            y.sort(other.deferred()).map(drop)
        })?;
        drop(x);
        assert_eq!(on_reader.clone_dtoh(&y)?, [11, 21, 31]);
    }
    Ok(())
}

#[test]
fn cudarcs_work_on_any_stream_comes_between_cuvees() -> Outcome {
    let ([bridge, copier], writer, reader) = (bridges(), own_stream(), own_stream());
    for slow in [&writer, copier.stream(), &writer] {
        let mut from = DeviceBuffer::from_slice(&writer, &[1_u32, 2])?;
        let mut to = DeviceBuffer::<u32>::zeroed(&writer, 3)?;
        delay(slow)?;
        from.update(&writer, |x| x * 10)?;
        bridge.with_cudarc((&from, &mut to[1..]), |(from, mut to)| {
            copier.cudarc_stream().memcpy_dtod(&from, &mut to)
        })??;
        from.fill_zero(&writer)?;
        assert_eq!(to.to_vec(&reader)?, [0, 10, 20]);
    }
    Ok(())
}

#[test]
fn a_panic_ends_a_loan_in_order_and_frees_nothing() -> Outcome {
    let ([bridge, other], stream) = (bridges(), own_stream());
    let mut ours = DeviceBuffer::from_slice(&stream, &[7_u32])?;
    delay(other.stream())?;
    let clear_and_panic = || {
        bridge.with_cudarc(&mut ours, |mut ours| {
            other.cudarc_stream().memset_zeros(&mut ours).unwrap();
            panic!("on purpose")
        })
    };
    assert!(catch_unwind(AssertUnwindSafe(clear_and_panic)).is_err());
    assert_eq!(ours.to_vec(&stream)?, [0]);
    Ok(())
}

#[test]
fn the_default_stream_and_empty_slices_work() -> Outcome {
    let theirs: Arc<CudaStream> = CudaContext::new(0)?.default_stream();
    let (bridge, x) = (Bridge::new(&theirs)?, theirs.clone_htod(&[1_u64, 2])?);
    assert_eq!(bridge.with_cuvee(&x, |stream, x| x.iter().sum(stream))?, 3);
    assert_eq!(bridge.with_cuvee(&x.slice(..0), |stream, x| x.iter().sum(stream))?, 0);
    let empty = DeviceBuffer::<u8>::zeroed(bridge.stream(), 0)?;
    assert_eq!(bridge.with_cudarc(&empty, |view| view.len())?, 0);
    Ok(())
}

#[test]
fn misuse_and_a_kernels_error_name_their_cause() -> Outcome {
    let ([bridge], [stranger]) = (bridges(), bridges());
    let theirs = bridge.cudarc_stream();
    let (short, mut y) = (theirs.clone_htod(&[1_u32])?, theirs.alloc_zeros::<u32>(2)?);
    let foreign = stranger.with_cuvee(&y, |_, _| Ok(())).unwrap_err();
    assert!(foreign.to_string().contains("`CudaContext`"), "{foreign}");

    let (mut graph, ()) = bridge.with_cuvee(&mut y, |stream, y| {
        Graph::capture(stream.device(), |capture| y.fill_zero(capture))
    })?;
    assert_eq!(graph.replay(bridge.stream()).unwrap_err().kind(), ErrorKind::Capture);

    let other = own_stream();
    bridge.with_cuvee((&short, &mut y), |_, (x, y)| add(&other, x, y))?;
    assert!(bridge.stream().synchronize().unwrap_err().to_string().contains("`x`"));

    let floats = DeviceBuffer::<f32>::zeroed(&other, 3)?;
    let odd = bridge.with_cudarc(Complex(floats[1..].cast::<[f32; 2]>()?), |_| ()).unwrap_err();
    assert!(odd.to_string().contains("multiple of 8"), "{odd}");
    Ok(())
}

#[test]
#[ignore = "needs a GPU, cuFFT and cuRAND"]
fn cufft_and_curand_take_cuvees_buffers_with_no_unsafe() -> Outcome {
    let ([bridge], stream) = (bridges(), own_stream());
    let theirs = bridge.cudarc_stream();
    let (random, fft) = (
        CudaRng::new(7, theirs.clone())?,
        CudaFft::plan_1d(1024, cufftType::CUFFT_R2C, 1, theirs.clone())?,
    );
    let mut signal = DeviceBuffer::<f32>::zeroed(&stream, 1024)?;
    let mut spectrum = DeviceBuffer::<[f32; 2]>::zeroed(&stream, 513)?;
    bridge.with_cudarc(&mut signal, |mut signal| random.fill_with_uniform(&mut signal))??;
    delay(&stream)?;
    signal.update(&stream, |x| x * 2.0)?;
    bridge.with_cudarc((&signal, Complex(&mut spectrum[..])), |(signal, mut spectrum)| {
        fft.exec_r2c(&signal, &mut spectrum)
    })??;
    let ([total, _], sum) = (spectrum.to_vec(&stream)?[0], signal.iter().sum(&stream)?);
    assert!((900.0..1150.0).contains(&sum) && (total - sum).abs() < 0.01, "{total} and {sum}");
    Ok(())
}

#[test]
#[ignore = "needs a GPU and cuBLASLt"]
fn cublaslt_multiplies_what_another_stream_has_yet_to_write() -> Outcome {
    let ([bridge], stream) = (bridges(), own_stream());
    let blas = CudaBlasLT::new(bridge.cudarc_stream().clone())?;
    let shape = MatmulConfig {
        transa: false,
        transb: false,
        transc: false,
        m: 2,
        n: 1,
        k: 2,
        alpha: 1.0,
        lda: 2,
        ldb: 2,
        beta: 0.0,
        ldc: 2,
        stride_a: None,
        stride_b: None,
        stride_c: None,
        stride_bias: None,
        batch_size: None,
    };
    let mut a = DeviceBuffer::from_slice(&stream, &[1.0_f32, 3.0, 2.0, 4.0])?;
    let b = DeviceBuffer::from_slice(&stream, &[10.0_f32, 1.0])?;
    let mut c = DeviceBuffer::<f32>::zeroed(&stream, 2)?;
    for scale in [2.0, 4.0] {
        delay(&stream)?;
        a.update(&stream, |a| a * 2.0)?;
        // SAFETY: the lengths fit the shape, which is why cudarc makes this call unsafe.
        bridge.with_cudarc((&a, &b, &mut c), |(a, b, mut c)| unsafe {
            blas.matmul(shape, &a, &b, &mut c, None, None)
        })??;
        assert_eq!(c.to_vec(&stream)?, [12.0 * scale, 34.0 * scale]);
    }
    Ok(())
}
