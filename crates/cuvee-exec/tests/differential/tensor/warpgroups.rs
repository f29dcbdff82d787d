//! `wgmma`: its arithmetic for each type, and each layout that a descriptor can have.

use super::values::{STYLES, bits, blocks, register_type};
use super::{Kernel, ROOM, Registers, copy};
use crate::job::Job;

const THREADS: usize = 128;

#[derive(Clone, Copy, Debug)]
struct Form {
    n: usize,
    /// Of D, A and B.
    types: &'static str,
    /// The swizzle's number in a descriptor.
    swizzle: u64,
    /// The bytes from an aligned place to each factor, and the descriptor's base offset.
    start: (u64, u64),
    a_in_registers: bool,
    /// For a sparse product.
    selector: Option<u32>,
    /// The operands after B.
    rest: &'static str,
}

pub fn jobs() -> Vec<Job> {
    let plain = Form {
        n: 16,
        types: "",
        swizzle: 1,
        start: (0, 0),
        a_in_registers: false,
        selector: None,
        rest: "1",
    };
    let half = Form { n: 64, types: "f32.f16.f16", rest: "1, 1, 1, 0, 0", ..plain };
    let mut sums = Vec::from(["f32.f16.f16", "f16.f16.f16", "f32.bf16.bf16"].map(|types| Form {
        types,
        n: 16,
        ..half
    }));
    let scaled = ["f32.tf32.tf32", "f32.e4m3.e4m3", "f32.e5m2.e4m3", "f16.e4m3.e5m2"];
    sums.extend(scaled.map(|types| Form { types, rest: "1, 1, 1", ..plain }));
    sums.extend(["s32.s8.u8", "s32.s8.s8.satfinite"].map(|types| Form { types, ..plain }));
    let sparse = |selector, form| Form { selector: Some(selector), ..form };
    sums.extend([sparse(1, sums[0]), sparse(0, sums[3]), sparse(0, sums[4]), sparse(0, sums[7])]);

    let mut layouts = vec![
        Form { n: 8, rest: "0, -1, 1, 0, 0", ..half },
        Form { n: 256, swizzle: 3, rest: "1, -1, -1, 0, 0", ..half },
        Form { n: 24, a_in_registers: true, rest: "1, 1, -1, 1", ..half },
        Form { types: "f32.tf32.tf32", a_in_registers: true, rest: "1, 1, 1", ..plain },
        Form { types: "s32.u8.s8", a_in_registers: true, ..plain },
        sparse(0, Form { a_in_registers: true, swizzle: 2, rest: "1, 1, 1, 0", ..half }),
        sparse(1, Form { n: 32, swizzle: 0, rest: "1, 1, 1, 0, 0", ..half }),
        sparse(0, Form { rest: "1, 1, 1, 1, 1", ..half }),
        Form { start: (96, 0), ..half },
        Form { start: (384, 0), ..half },
        Form { start: (384, 3), ..half },
        Form { start: (128, 1), swizzle: 2, ..half },
    ];
    for rest in ["1, 1, 1, 0, 1", "1, 1, 1, 1, 0"] {
        layouts.extend((0..4).map(|swizzle| Form { swizzle, rest, ..half }));
    }
    let sums = sums.into_iter().map(|form| kernel(form, STYLES));
    sums.chain(layouts.into_iter().map(|form| kernel(form, 1))).map(Kernel::job).collect()
}

fn kernel(form: Form, styles: usize) -> Kernel {
    let Form { n, types, swizzle, start: (start, base), a_in_registers, selector, rest } = form;
    let [d_type, a_type, b_type, ..] = types.split('.').collect::<Vec<_>>()[..] else {
        panic!("{types}")
    };
    let (sparse, row_bits) = if selector.is_some() { (".sp", 512) } else { ("", 256) };
    let k = row_bits / bits(a_type);
    let opcode = format!("wgmma.mma_async{sparse}.sync.aligned.m64n{n}k{k}.{types}");
    let a = Registers { wide: false, first: 0, count: 4 };
    let d = Registers { first: 4, count: n * bits(d_type) / 64, ..a };
    let metadata = Registers { first: 4 + d.count, count: selector.iter().count(), ..a };
    let rest = selector.map_or(rest.into(), |it| format!("r{}, {it}, {rest}", metadata.first));
    let (leading, stride) = (3072 / 16, if n > 64 { 256 } else { 1024 } / 16);
    let descriptor = swizzle << 62 | base << 49 | stride << 32 | leading << 16 | (start / 16);
    let body = format!(
        "{} {} shr.u32 a, at, 4; cvt.u64.u32 w, a; add.u64 x0, w, {descriptor}; add.u64 x1, x0, {};
        wgmma.fence.sync.aligned; {opcode} {d}, {}, x1, {rest};
        wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; {}",
        copy("room", "in", ROOM, THREADS),
        Registers { count: metadata.first + metadata.count, ..a }.load(ROOM, THREADS),
        ROOM / 2 / 16,
        if a_in_registers { a.to_string() } else { "x0".into() },
        d.store(THREADS),
    );
    let place = if a_in_registers { "registers" } else { "shared" };
    let name = format!("{opcode} {place}, {rest}; swizzle {swizzle}, start {start}, base {base}");
    let inputs = blocks(&name, styles, |values| {
        [
            values.words(ROOM / 16, 64, a_type, None),
            values.words(ROOM / 16, 64, b_type, None),
            values.words(a.count * THREADS, 32, a_type, None),
            values.words(d.count * THREADS, 32, d_type, Some(a_type)),
            values.metadata(metadata.count * THREADS, a_type),
        ]
        .concat()
    });
    Kernel {
        name,
        threads: THREADS,
        inputs,
        output: (d.count * THREADS, register_type(d_type)),
        body,
    }
}
