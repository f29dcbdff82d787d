//! The text that the builder writes. What it computes is tested through cuvee's algorithms.

use std::process::Command;

use cuvee_ptx::{Access, Atomic, Kernel, Rounding, Scope, Shuffle, Target, Type, WarpReduction};

const NUMBERS: [Type; 12] = {
    use Type::*;
    [U8, U16, U32, U64, I8, I16, I32, I64, F16, BF16, F32, F64]
};

/// A kernel that uses every operation of the builder on every type that has it.
fn everything(target: Target) -> String {
    let kernel = Kernel::new("everything", target);
    kernel.launch_bounds(256, 2);
    let out = kernel.pointer_parameter();
    let shared = kernel.shared(64).index(kernel.lane(), 2);
    let field = kernel.struct_parameter(16, 8).offset(8).load(Type::U64);
    for ty in NUMBERS {
        let (a, b) = (kernel.parameter(ty), out.with(Access::ReadOnly).load(ty));
        let mut results = vec![a + 1, a - b, a * b, a / b, -a, a.abs(), a.min(b), a.max(3)];
        results.extend([a.mul_add(b, a), a.lt(b).select(a, b), a.ne(b).eq(true).cast(ty)]);
        results.extend([a.shuffle(Shuffle::Up, 1), a.reduce_warp(WarpReduction::Min)]);
        results.extend([a.match_any(), a.count_ones(), a.to_bits().bit_field(1, 3)]);
        results.extend(NUMBERS.map(|to| a.cast(to)));
        if ty.is_float() {
            results.extend([a.sqrt() * 0.5, a.round(Rounding::Floor)]);
        } else {
            results.extend([a % b, !a & b | a ^ 5, a << 3, a >> kernel.lane(), a.trailing_zeros()]);
            results.push(a.reduce_warp(WarpReduction::Xor));
        }
        if ty.bytes() >= 4 {
            let ordered = out.with(Access::AcquireRelease(Scope::Device));
            results.extend([ordered.fetch(Atomic::Add, a), out.compare_exchange(a, b)]);
            shared.when(a.gt(b)).update(Atomic::Add, a);
        }
        results.into_iter().for_each(|value| out.with(Access::Relaxed(Scope::System)).store(value));
        kernel.dynamic_shared().store_vector(&out.offset(-16).when(a.le(b)).load_vector(ty, 2));
    }
    let total = kernel.variable(field);
    kernel.for_range(kernel.thread_index(), 1000, kernel.block_size(), |i| {
        let odd = kernel.any_lane((i & 1).eq(1));
        kernel.if_else(odd, || total.set(total.get() + i.mul_wide(3)), || kernel.sleep(20));
    });
    kernel.sync_warp();
    kernel.fence(Scope::Device);
    kernel.return_if(kernel.sync_block_any(total.get().eq(0)));
    let count = kernel.sync_block_count(kernel.constant(Type::Bool, true));
    out.with(Access::Streaming).store(kernel.ballot(count.gt(1)).permute_bytes(count, 0x5410));
    kernel.finish()
}

#[test]
fn newer_instructions_are_chosen_by_target() {
    for instruction in ["redux.sync", "cvt.rn.bf16.f32"] {
        assert!(!everything(Target::Sm75).contains(instruction));
        assert!(everything(Target::Sm80).contains(instruction));
    }
}

#[test]
fn a_capability_gets_the_newest_target_that_it_runs() {
    let targets = [(7, 0), (7, 5), (8, 9), (12, 0)].map(|(x, y)| Target::for_capability(x, y));
    assert_eq!(targets, [None, Some(Target::Sm75), Some(Target::Sm80), Some(Target::Sm90)]);
}

#[test]
#[should_panic(expected = "expected a value of type U32, found F32")]
fn operands_of_different_types_are_refused() {
    let kernel = Kernel::new("mixed", Target::Sm75);
    let _ = kernel.parameter(Type::U32) + kernel.parameter(Type::F32);
}

#[test]
#[should_panic(expected = "cannot name a kernel")]
fn a_name_cannot_smuggle_in_text() {
    Kernel::new("a() { trap; } .entry b", Target::Sm75);
}

#[test]
#[ignore = "needs ptxas, under CUDA_TOOLKIT_PATH"]
fn ptxas_assembles_every_operation() {
    let toolkit = std::env::var("CUDA_TOOLKIT_PATH").expect("CUDA_TOOLKIT_PATH is set");
    for target in Target::ALL {
        let path = format!("{}/everything_{}", env!("CARGO_TARGET_TMPDIR"), target.name());
        std::fs::write(format!("{path}.ptx"), everything(target)).unwrap();
        let status = Command::new(format!("{toolkit}/bin/ptxas"))
            .args(["-arch", target.name(), &format!("{path}.ptx"), "-o", &format!("{path}.cubin")])
            .status();
        assert!(status.unwrap().success(), "{path}.ptx does not assemble");
    }
}
