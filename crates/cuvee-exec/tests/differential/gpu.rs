//! Runs a job on NVIDIA's driver.

use std::collections::HashMap;
use std::ffi::CString;
use std::ptr::null_mut;

use cuvee_sys::{CUmodule, Table};

use crate::job::{Job, SCRATCH_WORDS};

pub struct Gpu {
    driver: Table,
    modules: HashMap<String, CUmodule>,
}

macro_rules! call {
    ($gpu:expr, $entry:ident($($argument:expr),*)) => {{
        // SAFETY: every call here passes live pointers and handles that the driver gave.
        let status = unsafe { ($gpu.driver.$entry)($($argument),*) };
        assert_eq!(status, 0, stringify!($entry));
    }};
}

impl Gpu {
    pub fn open() -> Self {
        let gpu = Self { driver: cuvee_sys::load().unwrap(), modules: HashMap::new() };
        let mut context = null_mut();
        call!(gpu, cuInit(0));
        call!(gpu, cuDevicePrimaryCtxRetain(&mut context, 0));
        call!(gpu, cuCtxSetCurrent(context));
        call!(gpu, cuCtxSetLimit(cuvee_sys::CUlimit_enum_CU_LIMIT_STACK_SIZE, 8192));
        gpu
    }

    fn copy(&self, to: u64, from: u64, bytes: usize) {
        call!(self, cuMemcpyAsync(to, from, bytes, null_mut()));
        call!(self, cuStreamSynchronize(null_mut()));
    }

    fn upload(&self, words: &[u64]) -> u64 {
        let mut address = 0;
        call!(self, cuMemAlloc(&mut address, size_of_val(words)));
        self.copy(address, words.as_ptr() as u64, size_of_val(words));
        address
    }

    pub fn run(&mut self, job: &Job) -> Vec<u64> {
        let (ptx, name) = (CString::new(&*job.ptx).unwrap(), CString::new(&*job.kernel).unwrap());
        let (module, mut kernel) = (self.modules.entry(job.ptx.clone()).or_default(), null_mut());
        if module.is_null() {
            call!(self, cuModuleLoadData(module, ptx.as_ptr().cast()));
        }
        call!(self, cuModuleGetFunction(&mut kernel, *module, name.as_ptr()));
        let mut output = vec![0; job.output_words];
        let mut addresses =
            [self.upload(&job.input), self.upload(&output), self.upload(&[0; SCRATCH_WORDS]), 0];
        let mut params = addresses.each_mut().map(|address| std::ptr::from_mut(address).cast());
        let (blocks, threads, shared, params) =
            (job.blocks, job.threads, job.shared_bytes, params.as_mut_ptr());
        if job.cooperative {
            call!(
                self,
                cuLaunchCooperativeKernel(
                    kernel,
                    blocks,
                    1,
                    1,
                    threads,
                    1,
                    1,
                    shared,
                    null_mut(),
                    params
                )
            );
        } else {
            call!(
                self,
                cuLaunchKernel(
                    kernel,
                    blocks,
                    1,
                    1,
                    threads,
                    1,
                    1,
                    shared,
                    null_mut(),
                    params,
                    null_mut()
                )
            );
        }
        self.copy(output.as_mut_ptr() as u64, addresses[1], output.len() * 8);
        addresses[..3].iter().for_each(|&address| call!(self, cuMemFree(address)));
        output
    }
}
