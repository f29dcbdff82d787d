//! Other libraries' work in a capture, on lent buffers.

use super::{churn, edges_of, words};
use crate::Outcome;
use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::sys::CUstream;
use cuvee::{DeviceBuffer, Graph, Uses, driver};
use libloading::Library;
use std::ffi::c_void;
use std::path::{Path, PathBuf};

#[test]
fn a_lent_call_is_captured_and_ordered_like_any_other() -> Outcome {
    let stream = stream();
    let (mut data, memset) = (words(&stream, &[0; 2]), driver::table()?.cuMemsetD32Async);
    let (mut graph, copy) = Graph::capture(&device(), |capture| {
        let (branch, address) = (capture.new_stream()?, data.address());
        // SAFETY: it writes the two elements that are lent.
        let set = |raw| unsafe { memset(address, 7, 2, raw) };
        driver::check("cuMemsetD32Async", branch.lend(Uses::new().writes(&mut data), set)?)?;
        DeviceBuffer::copy_of(capture, &data)
    })?;
    assert_eq!(edges_of(&mut graph), [(0, 1)]);
    drop(data);
    churn(&stream);
    graph.replay(&stream)?;
    assert_eq!(copy.to_vec(&stream)?, [7; 2]);
    Ok(())
}

/// The side of the square matrices.
const N: usize = 192;

type Handle = *mut c_void;
type Scalar = *const f32;
type Sgemm = unsafe extern "C" fn(
    Handle,
    i32,
    i32,
    i32,
    i32,
    i32,
    Scalar,
    u64,
    i32,
    u64,
    i32,
    Scalar,
    u64,
    i32,
) -> i32;
type AddBias = unsafe extern "C" fn(u64, f32, u32, CUstream) -> i32;

/// # Safety
///
/// `F` is the type of the function `name`.
unsafe fn function<F: Copy>(library: &'static Library, name: &str) -> F {
    // SAFETY: the caller gives the type, and the library is never unloaded.
    *unsafe { library.get(name) }.unwrap()
}

fn load(candidates: &[&Path]) -> &'static Library {
    // SAFETY: these libraries' initialisers only register their kernels.
    let loaded = candidates.iter().find_map(|path| unsafe { Library::new(*path) }.ok());
    Box::leak(Box::new(loaded.unwrap_or_else(|| panic!("none of {candidates:?} loads"))))
}

struct Cublas(&'static Library, Handle);

impl Cublas {
    fn new() -> Self {
        let library = load(&["libcublas.so.13", "libcublas.so.12"].map(Path::new));
        let mut handle = std::ptr::null_mut();
        // SAFETY: this is its declaration, and it writes the handle.
        let status = unsafe {
            function::<unsafe extern "C" fn(*mut Handle) -> i32>(library, "cublasCreate_v2")(
                &mut handle,
            )
        };
        assert_eq!(status, 0);
        Self(library, handle)
    }

    /// Queues `c = a * b`, in column-major order.
    ///
    /// # Safety
    ///
    /// The matrices have `N * N` elements. They and the workspace are lent on `stream`.
    unsafe fn multiply(&self, stream: CUstream, [a, b, c]: [u64; 3], workspace: (u64, usize)) {
        type SetStream = unsafe extern "C" fn(Handle, CUstream) -> i32;
        type SetWorkspace = unsafe extern "C" fn(Handle, u64, usize) -> i32;
        let (&Self(library, handle), n) = (self, N as i32);
        // SAFETY: these are their declarations, and the caller lends the memory.
        unsafe {
            let set_stream: SetStream = function(library, "cublasSetStream_v2");
            let set_workspace: SetWorkspace = function(library, "cublasSetWorkspace_v2");
            let sgemm: Sgemm = function(library, "cublasSgemm_v2");
            // Setting the stream resets the workspace, so it comes first.
            assert_eq!(set_stream(handle, stream), 0);
            assert_eq!(set_workspace(handle, workspace.0, workspace.1), 0);
            assert_eq!(sgemm(handle, 0, 0, n, n, n, &1.0, a, n, b, n, &0.0, c, n), 0);
        }
    }
}

fn build_launcher() -> AddBias {
    let folder = tempfile::tempdir().unwrap();
    let (source, library) = (folder.path().join("launcher.cu"), folder.path().join("launcher.so"));
    std::fs::write(&source, include_str!("launcher.cu")).unwrap();
    let toolkit = std::env::var_os("CUDA_TOOLKIT_PATH").map(PathBuf::from);
    let mut nvcc =
        std::process::Command::new(toolkit.map_or("nvcc".into(), |at| at.join("bin/nvcc")));
    nvcc.args(["-shared", "-Xcompiler=-fPIC", "-arch=native", "-o"]).args([&library, &source]);
    assert!(nvcc.status().expect("nvcc runs").success());
    // SAFETY: this is its declaration.
    unsafe { function(load(&[&library]), "launch_add_bias") }
}

/// Small whole numbers, whose products add up exactly.
fn matrix(seed: usize) -> Vec<f32> {
    (0..N * N).map(|i| ((i * 7 + i / N + seed) % 5) as f32).collect()
}

#[test]
#[ignore = "needs a GPU, cuBLAS on the library path, and nvcc"]
fn a_graph_captures_a_cublas_product_and_a_c_launcher() -> Outcome {
    let stream = stream();
    let (cublas, add_bias) = (stream.lend(&Uses::new(), |_| Cublas::new())?, build_launcher());
    let (mut a, right) = (DeviceBuffer::<f32>::zeroed(&stream, N * N)?, matrix(0));
    let (mut graph, doubled) = Graph::capture(&device(), |capture| {
        let b = DeviceBuffer::from_slice(&stream, &right)?;
        let mut c = DeviceBuffer::<f32>::uninit(capture, N * N)?;
        let mut workspace = DeviceBuffer::<u8>::uninit(capture, 32 << 20)?;
        let matrices = [a.address(), b.address(), c.address()];
        let space = (workspace.address(), workspace.len());
        let mut uses = Uses::new();
        uses.reads(&a).reads(&b).writes(&mut c).writes(&mut workspace);
        // SAFETY: all four are lent, and the product writes every element of `c`.
        let mut c = unsafe {
            capture.lend(&uses, |raw| cublas.multiply(raw, matrices, space))?;
            c.assume_init()
        };
        // SAFETY: it touches the elements of `c`, which is lent.
        let add = |raw| unsafe { add_bias(matrices[2], 0.5, (N * N) as u32, raw) };
        assert_eq!(capture.new_stream()?.lend(Uses::new().writes(&mut c), add)?, 0);
        c.iter().map(|x| x * 2.0).collect(capture)
    })?;
    for seed in 1..=3 {
        let left = matrix(seed);
        churn(&stream);
        a.copy_from_slice(&stream, &left)?;
        graph.replay(&crate::support::stream())?;
        let product =
            |at: usize| (0..N).map(|k| left[k * N + at % N] * right[at / N * N + k]).sum::<f32>();
        let expected: Vec<_> = (0..N * N).map(|at| 2.0 * product(at) + 1.0).collect();
        assert!(doubled.to_vec(&stream)? == expected, "in replay {seed}");
    }
    Ok(())
}
