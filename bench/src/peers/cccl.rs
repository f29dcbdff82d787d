//! Calls Thrust and CUB, which `build.rs` compiles from `peers/`.

use std::ffi::{CStr, c_char};

use anyhow::{Context, Result, bail};

use super::driver::{Memory, Pinned, call, sys};
use crate::peers::Gpu;

/// `Call` in `peers/call.h`.
#[repr(C)]
pub struct Call {
    inputs: [u64; 3],
    outputs: [u64; 3],
    scratch: u64,
    scratch_bytes: usize,
    answer: *mut u32,
    stream: sys::CUstream,
    len: i32,
    second_len: i32,
}

/// What a `PEER` function returns: null, or what went wrong.
#[repr(transparent)]
pub struct Status(*const c_char);

impl Status {
    pub fn result(self) -> Result<()> {
        if !self.0.is_null() {
            // SAFETY: a peer's error is a C string that lasts until its next call.
            bail!("{}", unsafe { CStr::from_ptr(self.0) }.to_string_lossy());
        }
        Ok(())
    }
}

pub type Algorithm = unsafe extern "C" fn(*mut Call) -> Status;

/// Declares `PEER` functions.
macro_rules! algorithms {
    ($($name:ident),* $(,)?) => {
        unsafe extern "C" {
            $(fn $name(call: *mut $crate::peers::cccl::Call) -> $crate::peers::cccl::Status;)*
        }
    };
}
pub(crate) use algorithms;

/// An algorithm with its own outputs and scratch, ready to run any number of times.
pub struct Job {
    algorithm: Algorithm,
    call: Call,
    pub outputs: Vec<Memory>,
    output_bytes: Vec<usize>,
    answer: Pinned<u32>,
    scratch: Option<Memory>,
}

impl Job {
    /// `inputs` hold `len` elements each and outlive the job. Each output has `len` elements of
    /// the size given for it.
    pub fn new(
        gpu: &Gpu,
        peer: (&str, Algorithm),
        len: usize,
        inputs: &[&Memory],
        output_element_bytes: &[usize],
    ) -> Result<Self> {
        Self::with_second_len(gpu, peer, (len, 0), inputs, output_element_bytes)
    }

    /// As [`new`](Self::new), for an algorithm that also has segments, bins or a table.
    pub fn with_second_len(
        gpu: &Gpu,
        (name, algorithm): (&str, Algorithm),
        (len, second_len): (usize, usize),
        inputs: &[&Memory],
        output_element_bytes: &[usize],
    ) -> Result<Self> {
        let output_bytes: Vec<_> =
            output_element_bytes.iter().map(|bytes| bytes * len.max(second_len)).collect();
        let outputs: Vec<_> =
            output_bytes.iter().map(|&bytes| Memory::poisoned(bytes)).collect::<Result<_>>()?;
        let mut answer = Pinned::holding(&[0; 4])?;
        let call = Call {
            inputs: [0, 1, 2].map(|i| inputs.get(i).map_or(0, |memory| memory.0)),
            outputs: [0, 1, 2].map(|i| outputs.get(i).map_or(0, |memory| memory.0)),
            scratch: 0,
            scratch_bytes: 0,
            answer: answer.as_mut_ptr(),
            stream: gpu.bare.0,
            len: len.try_into().context("at most 2^31 - 1 elements; use --only cuvee")?,
            second_len: second_len.try_into()?,
        };
        let mut job = Self { algorithm, call, outputs, output_bytes, answer, scratch: None };
        if name.starts_with("cub") {
            job.run()?;
            job.call.scratch = job.scratch.insert(Memory::poisoned(job.call.scratch_bytes)?).0;
        }
        Ok(job)
    }

    /// Runs to the end, and gives the algorithm's scalar result if it has one.
    pub fn run(&mut self) -> Result<u32> {
        // SAFETY: the call names live memory of the sizes that the algorithm expects.
        unsafe { (self.algorithm)(&mut self.call) }.result()?;
        Ok(self.answer[0])
    }

    /// The scalar result of the last run, of up to 16 bytes.
    pub fn answer<T: bytemuck::Pod>(&self) -> T {
        bytemuck::pod_read_unaligned(&bytemuck::cast_slice(&self.answer)[..size_of::<T>()])
    }

    /// Leaves out the first elements, of this size, of the first input and of the first output.
    /// The length shrinks by the greater of the two numbers.
    pub fn skipping(mut self, [input, output]: [usize; 2], element_bytes: usize) -> Self {
        self.call.inputs[0] += (input * element_bytes) as u64;
        self.call.outputs[0] += (output * element_bytes) as u64;
        self.call.len -= input.max(output) as i32;
        self
    }

    /// Makes each output a copy of its input, for the algorithms that work in place.
    pub fn restore_outputs(&mut self) -> Result<()> {
        let Call { inputs, outputs, stream, .. } = self.call;
        for (i, &bytes) in self.output_bytes.iter().enumerate() {
            call!(cuMemcpyDtoDAsync_v2(outputs[i], inputs[i], bytes, stream));
        }
        Ok(())
    }
}
