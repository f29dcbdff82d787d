//! The calls of CUDA 2 that PyCUDA still makes.

use super::*;

pub fn attaching() {
    let primary = enter(0);
    let context = ok!(cuCtxCreate(_, 0, 0));
    ask! {
        "flags" => cuCtxAttach(ignored(), 1);
        "plain" => cuCtxAttach(ignored(), 0);
        "not current" => cuCtxDetach(primary);
        "attached" => cuCtxDetach(context);
        "after one detach" => cuCtxSynchronize();
        "last" => cuCtxDetach(context);
    }
    let current: CUcontext = ok!(cuCtxGetCurrent(_));
    note("the context below is current", current == primary);
    ask! { "a bad size of bank" => cuCtxSetSharedMemConfig(9); }
    let bank: u32 = ok!(cuCtxGetSharedMemConfig(_));
    note("the size of bank", bank);
}

pub fn launches() {
    enter(0);
    let (count, mut memory) = (function(module(), c"count"), pinned(64));
    let address = (&raw mut memory).cast();
    ask! {
        "no threads" => cuFuncSetBlockShape(count, 0, 1, 1);
        "too many threads" => cuFuncSetBlockShape(count, 1024, 2, 1);
        "no function" => cuFuncSetBlockShape(null_mut(), 1, 1, 1);
        "plain" => cuFuncSetBlockShape(count, 3, 1, 1);
        "plain" => cuFuncSetSharedSize(count, 16);
        "far out" => cuParamSeti(count, 1 << 20, 0);
        "plain" => cuParamSetv(count, 0, address, 8);
        "plain" => cuParamSetSize(count, 8);
        "no blocks" => cuLaunchGrid(count, 0, 1);
        "plain" => cuLaunchGrid(count, 1, 1);
        "plain" => cuLaunch(count);
        "afterwards" => cuCtxSynchronize();
    }
    note("threads that ran", word(memory));
}
