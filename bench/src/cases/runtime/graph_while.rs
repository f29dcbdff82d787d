//! A loop of one short kernel, whose condition is on the device.

use std::ffi::CString;
use std::ptr::{null, null_mut};

use anyhow::Result;
use cuvee::{DeviceBuffer, Graph, Launch, Library};

use crate::peers::Gpu;
use crate::peers::driver::{self, Memory, Module, Pinned, Template, call, sys};
use crate::race::{Race, Timings};

const PTX: &str = include_str!("../../../../fixtures/count_down.ptx");

/// `cuvee` and `driver` let the kernel end its loop. `cuvee-flag` leaves that to a second kernel,
/// as `while_true` does, and `host-loop` reads the count on the host after each round.
pub fn count_down(gpu: &Gpu, rounds: usize) -> Timings {
    let (stream, start) = (&gpu.cuvee, [u32::try_from(rounds)?, 0]);
    let (end, one) = ([0, start[0]], Launch::new(1, 1));
    let kernel = Library::from_bytes(PTX.as_bytes())?.kernel::<fn(*mut u32, u64)>("count_down")?;
    let mut race = Race::of_single_calls(gpu);
    for (name, ends_itself) in [("cuvee", true), ("cuvee-flag", false)] {
        race.enter_with_reset(
            name,
            || {
                let mut counts = DeviceBuffer::from_slice(stream, &start)?;
                // SAFETY: the kernel touches two elements.
                let (graph, ()) = Graph::capture(stream.device(), |capture| unsafe {
                    match ends_itself {
                        true => capture.while_set(true, |body, handle| {
                            kernel.launch(body, one, (&mut counts, handle))
                        }),
                        false => capture.while_true(true, |body| {
                            kernel.launch(body, one, (&mut counts, 0)).map(|()| &counts[..1])
                        }),
                    }
                })?;
                Ok((graph, counts))
            },
            move |(_, counts)| Ok(counts.copy_from_slice(stream, &start)?),
            |(graph, _)| Ok(graph.replay(stream).and_then(|()| stream.synchronize())?),
            move |(_, counts), ()| Ok(counts.to_vec(stream)? == end),
        )?;
    }
    let reset = move |counts: &Memory| {
        call!(cuMemcpyHtoD_v2(counts.0, start.as_ptr().cast(), size_of_val(&start)));
        Ok(())
    };
    race.enter_with_reset(
        "driver",
        || {
            let (kernel, counts) = (load()?, Memory::holding(&start)?);
            Ok((bare_loop(gpu, &kernel, &counts)?, counts, kernel))
        },
        move |(_, counts, _)| reset(counts),
        |(graph, ..)| {
            call!(cuGraphLaunch(graph.0, gpu.bare.0));
            gpu.bare.synchronize()
        },
        move |(_, counts, _), ()| Ok(counts.read::<u32>(2)? == end),
    )?;
    race.enter_with_reset(
        "host-loop",
        || Ok((load()?, Memory::holding(&start)?, Pinned::holding(&[0_u32])?)),
        move |(_, counts, _)| reset(counts),
        |(kernel, counts, left)| {
            loop {
                kernel.launch(&gpu.bare, (1, 1), [counts.0, 0])?;
                call!(cuMemcpyDtoHAsync_v2(left.as_mut_ptr().cast(), counts.0, 4, gpu.bare.0));
                gpu.bare.synchronize()?;
                if left[0] == 0 {
                    return Ok(());
                }
            }
        },
        move |(_, counts, _), ()| Ok(counts.read::<u32>(2)? == end),
    )?;
    race.run()
}

fn load() -> Result<driver::Kernel> {
    let (mut module, text) = (null_mut(), CString::new(PTX)?);
    call!(cuModuleLoadData(&mut module, text.as_ptr().cast()));
    driver::Kernel::of(Module(module), c"count_down")
}

fn bare_loop(gpu: &Gpu, kernel: &driver::Kernel, counts: &Memory) -> Result<driver::Graph> {
    let (mut template, mut ctx, mut handle) = (Template(null_mut()), null_mut(), 0);
    call!(cuGraphCreate(&mut template.0, 0));
    call!(cuCtxGetCurrent(&mut ctx));
    call!(cuGraphConditionalHandleCreate(
        &mut handle,
        template.0,
        ctx,
        1,
        sys::CU_GRAPH_COND_ASSIGN_DEFAULT
    ));
    // SAFETY: zeros are a kernel node's parameters.
    let mut parameters: sys::CUgraphNodeParams = unsafe { std::mem::zeroed() };
    let type_ = sys::CUgraphConditionalNodeType::CU_GRAPH_COND_TYPE_WHILE;
    parameters.type_ = sys::CUgraphNodeType::CU_GRAPH_NODE_TYPE_CONDITIONAL;
    parameters.__bindgen_anon_1.conditional =
        sys::CUDA_CONDITIONAL_NODE_PARAMS { handle, type_, size: 1, phGraph_out: null_mut(), ctx };
    call!(cuGraphAddNode_v2(&mut null_mut(), template.0, null(), null(), 0, &mut parameters));
    // SAFETY: the call has pointed the parameters at a list of one body.
    let mut body = unsafe { *parameters.__bindgen_anon_1.conditional.phGraph_out };
    let mode = sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
    call!(cuStreamBeginCaptureToGraph(gpu.bare.0, body, null(), null(), 0, mode));
    let launched = kernel.launch(&gpu.bare, (1, 1), [counts.0, handle]);
    call!(cuStreamEndCapture(gpu.bare.0, &mut body));
    launched.and_then(|()| template.instantiate())
}
