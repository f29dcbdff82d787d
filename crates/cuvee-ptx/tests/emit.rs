//! The text that is written. What it computes is tested through cuvee's kernels and algorithms.

use std::process::Command;

use cuvee_ir::build::{self, Value, Variable};
use cuvee_ir::{Access, Approximate, Atomic, Math, Rounding, Scope, Shuffle, Target, Type};
use cuvee_ir::{Axis, Special, WarpReduction};

const NUMBERS: [Type; 12] = {
    use Type::*;
    [U8, U16, U32, U64, I8, I16, I32, I64, F16, BF16, F32, F64]
};

fn ptx(target: Target, body: impl FnOnce()) -> String {
    cuvee_ptx::emit(&build::function("example", target, body).unwrap())
}

/// Every operation that takes numbers of this type.
fn operations(a: Value, b: Value) -> Vec<Value> {
    let ty = a.ty();
    let mut results = vec![a + 1, a - b, a * b, a / b, a / 3, -a, a.abs(), a.min(b), a.max(3)];
    results.extend([a.mul_add(b, a), a.lt(b).select(a, b), a.ne(b).eq(true).cast(ty), a % b]);
    results.extend([a.shuffle(Shuffle::Up, 1), a.reduce_warp(WarpReduction::Min)]);
    results.extend([a.match_any(), a.to_bits().bit_field(1, 3), a.to_bits().bitcast(ty)]);
    results.extend([a.cast(Type::Bool).select(a.lt(b), true).shuffle(Shuffle::Xor, 1).cast(ty)]);
    results.extend(NUMBERS.map(|to| a.cast(to)));
    if ty.is_float() {
        results.extend([a.sqrt() * 0.5, a.round(Rounding::Floor), a.math(Math::Erf, None)]);
    } else {
        results.extend([!a & b | a ^ 5, a << 3, a >> build::lane(), a.trailing_zeros(), a % 0]);
        results.extend([a.count_ones(), a.highest_bit(), a.saturating_add(b), b.saturating_add(9)]);
        results.push(a.reduce_warp(WarpReduction::Xor));
    }
    match ty {
        Type::U32 => results.extend([a.join(b), a.mul_high(b), a.permute_bytes(b, 0x5410)]),
        Type::I32 => results.push(a.mul_wide(b)),
        Type::I64 => results.extend(a.split()),
        Type::F32 => {
            use Approximate::*;
            let of_one = [Exp2, Log2, Sin, Cos, Tanh, Sqrt, Rsqrt, Recip];
            results.extend(of_one.map(|function| a.approximate(function, None)));
            results.extend([a.approximate(Div, Some(b)), a.math(Math::Sin, None)]);
        }
        _ => {}
    }
    results
}

/// A kernel that uses every operation on every type that has it, in registers and as constants.
fn everything(target: Target) -> String {
    ptx(target, || {
        build::launch_bounds(256, 2);
        let out = build::pointer_parameter();
        let shared = build::shared(64).index(build::special(Special::ThreadIndex(Axis::Z)), 2);
        let field = build::struct_parameter(16, 8).field(8, Type::U64);
        for ty in NUMBERS {
            let (a, b) = (build::parameter(ty), out.with(Access::ReadOnly).load(ty));
            let seven = build::constant(ty, 7);
            let mut results =
                [operations(a, b), operations(seven, b), operations(a, seven)].concat();
            if ty.bytes() >= 4 {
                let ordered = out.with(Access::AcquireRelease(Scope::Device));
                results.extend([ordered.fetch(Atomic::Add, a), out.compare_exchange(seven, b)]);
                shared.when(a.gt(b)).fetch(Atomic::Add, seven);
                ordered.fetch(Atomic::Exchange, a);
            }
            results.into_iter().for_each(|it| out.with(Access::Relaxed(Scope::System)).store(it));
            let pair = out.offset(-16).when(a.le(b)).load_vector(ty, 2);
            build::dynamic_shared().store_vector(&[pair[1], seven]);
            build::local(16).store(a);
            build::print("\"; trap; é %d %d", &[build::parameter(Type::Bool), a]);
        }
        let total = Variable::new(field);
        build::for_range(build::thread_index(), 1000, build::block_size(), |i| {
            let odd = build::any_lane((i & 1).eq(1));
            build::if_else(odd, || total.set(total.get() + i.mul_wide(3)), || build::sleep(20));
        });
        build::sync_warp();
        build::fence(Scope::Device);
        build::return_if(build::sync_block_any(total.get().eq(0)));
        let count = build::sync_block_count(build::constant(Type::Bool, true));
        let halves = build::ptx("mov.b64 {{{0}, {1}}}, {2};", &[Type::U32; 2], &[field]);
        out.with(Access::Streaming).store(build::ballot(count.gt(halves[1])));
    })
}

/// The instructions of a kernel, without declarations and source lines.
fn instructions(body: impl FnOnce()) -> Vec<String> {
    let text = ptx(Target::Sm75, body);
    let inside = text.split_once("{\n").unwrap().1.lines().map(str::trim);
    inside.filter(|line| !line.starts_with(['.', '}'])).map(String::from).collect()
}

fn count(instructions: &[String], text: &str) -> usize {
    instructions.iter().filter(|instruction| instruction.contains(text)).count()
}

#[test]
fn dead_code_and_dead_results_are_left_out() {
    let code = instructions(|| {
        let out = build::pointer_parameter();
        let _ = out.load(Type::F32).math(Math::Exp, None);
        out.fetch(Atomic::Add, build::lane());
    });
    let live = ["ld.param.u64 %rd0, [_param_0+0];", "mov.u32 %r0, %laneid;"];
    assert_eq!(code, [live[0], live[1], "red.global.add.u32 [%rd0], %r0;", "ret;"]);
}

#[test]
fn a_return_takes_no_branch_and_an_if_moves_on_each_way() {
    let code = instructions(|| {
        let (out, x) = (build::pointer_parameter(), Variable::new(build::lane()));
        build::return_if(x.get().eq(3));
        build::if_then(x.get().lt(9), || x.set(out.load(Type::U32)));
        out.store(x.get());
    });
    assert_eq!((count(&code, "bra"), count(&code, "@%p0 ret")), (2, 1), "{code:#?}");
}

#[test]
fn phis_that_swap_go_through_a_spare_register() {
    let code = instructions(|| {
        let [a, b] = [build::lane(), build::block_index()].map(Variable::new);
        build::while_loop(
            || a.get().lt(b.get()),
            || {
                let old = a.get();
                a.set(b.get());
                b.set(old);
            },
        );
    });
    let swap = ["mov.b32 %r4, %r2;", "mov.b32 %r2, %r3;", "mov.b32 %r3, %r4;"];
    assert!(code.windows(3).any(|moves| moves == swap), "{code:#?}");
}

#[test]
fn instructions_name_their_rust_lines() {
    let (line, text) = (line!(), ptx(Target::Sm75, || _ = build::ballot(build::lane().eq(1))));
    assert!(text.contains(&format!(".loc 1 {line} ")) && text.contains("emit.rs"), "{text}");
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
#[should_panic(expected = "expected a value of type u32, found f32")]
fn operands_of_different_types_are_refused() {
    ptx(Target::Sm75, || _ = build::parameter(Type::U32) + build::parameter(Type::F32));
}

#[test]
fn a_name_cannot_smuggle_in_text() {
    let function = build::function("a() { trap; } .entry b", Target::Sm75, || {}).unwrap();
    assert!(cuvee_ptx::emit(&function).contains(".entry a_____trap_____entry_b("));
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
