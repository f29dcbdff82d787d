//! `mma`, `wmma`, and the instructions that move 8 by 8 matrices.

use super::values::{STYLES, bits, blocks, register_type};
use super::{Kernel, Registers, copy};
use crate::job::Job;

/// The shape, the types of D, A, B and C, and any other modifiers.
const MMA: &str = "m16n8k8 f32.f16.f16.f32, m16n8k16 f32.f16.f16.f32, m16n8k8 f16.f16.f16.f16, \
    m16n8k16 f16.f16.f16.f16, m16n8k8 f32.bf16.bf16.f32, m16n8k16 f32.bf16.bf16.f32, \
    m16n8k4 f32.tf32.tf32.f32, m16n8k8 f32.tf32.tf32.f32, m16n8k32 f32.e4m3.e4m3.f32, \
    m16n8k32 f32.e5m2.e4m3.f32, m16n8k32 f32.e5m2.e5m2.f32, m16n8k16 f32.e4m3.e5m2.f32, m16n8k32 f16.e4m3.e4m3.f16, \
    m8n8k4 f64.f64.f64.f64, \
    m8n8k4 f64.f64.f64.f64.rz, m16n8k4 f64.f64.f64.f64, m16n8k8 f64.f64.f64.f64, m16n8k16 f64.f64.f64.f64, \
    m8n8k16 s32.s8.s8.s32, m16n8k16 s32.u8.s8.s32, m16n8k32 s32.s8.u8.s32, m16n8k32 s32.s8.s8.s32.satfinite, \
    m8n8k32 s32.s4.u4.s32, m16n8k64 s32.u4.s4.s32, m8n8k128 s32.b1.b1.s32.xor.popc, \
    m16n8k256 s32.b1.b1.s32.and.popc";

/// The same for `mma.sp`, and its selector.
const SPARSE: &str = "m16n8k16 f32.f16.f16.f32 3, m16n8k32 f32.bf16.bf16.f32 1, m16n8k32 f16.f16.f16.f16 0, \
    m16n8k8 f32.tf32.tf32.f32 2, m16n8k16 f32.tf32.tf32.f32 1, m16n8k64 f32.e4m3.e5m2.f32 0, \
    m16n8k32 s32.s8.u8.s32 1, m16n8k64 s32.s8.s8.s32 0, m16n8k64 s32.s4.s4.s32 1, m16n8k128 s32.u4.s4.s32 0";

/// The shape, the types of the factors and of the sum, and the layouts of A, B, C and D.
const WMMA: &str = "m16n16k16 f16 f32 row.col.row.row, m16n16k16 f16 f32 col.row.col.col, \
    m16n16k16 f16 f16 row.row.col.row, m32n8k16 f16 f32 col.col.row.col, m8n32k16 f16 f16 row.col.row.col, \
    m16n16k16 bf16 f32 row.row.row.row, m8n32k16 bf16 f32 col.col.col.row, m16n16k8 tf32 f32 row.row.row.col, \
    m8n8k4 f64 f64 col.row.row.row, m16n16k16 s8 s32 col.row.row.row, m32n8k16 u8 s32 row.col.col.col, \
    m8n8k32 s4 s32 row.col.row.row";

pub fn jobs() -> Vec<Job> {
    let moves = ["ld", "st"].into_iter().flat_map(|verb| {
        [(1, ""), (2, ".trans"), (4, ""), (4, ".trans")]
            .map(|(count, mode)| move_matrices(verb, count, mode))
    });
    let kernels =
        MMA.split(", ").chain(SPARSE.split(", ")).map(mma).chain(WMMA.split(", ").map(wmma));
    kernels.chain(moves).chain([transpose(), accumulator_layout()]).map(Kernel::job).collect()
}

fn sides(shape: &str) -> [usize; 3] {
    let sides = shape.split(['m', 'n', 'k']).skip(1).map(|side| side.parse().unwrap());
    sides.collect::<Vec<_>>().try_into().unwrap()
}

/// The registers of A, B and C, one after the other.
fn fragments(shape: &str, types: [&str; 3], least: usize) -> [Registers; 3] {
    let ([m, n, k], wide, mut first) = (sides(shape), types[0] == "f64", 0);
    [(m * k, least, 0), (n * k, least, 1), (m * n, 1, 2)].map(|(elements, least, index)| {
        let count = (elements * bits(types[index]).min(32) / 1024).max(least);
        first += count;
        Registers { wide, first: first - count, count }
    })
}

fn mma(form: &str) -> Kernel {
    let mut parts = form.split(' ');
    let (shape, modifiers, selector) = (parts.next().unwrap(), parts.next().unwrap(), parts.next());
    let sparse = if selector.is_some() { ".sp::ordered_metadata" } else { "" };
    let name = format!("mma{sparse}.sync.aligned.{shape}.row.col.{modifiers}");
    let types: [&str; 3] = modifiers.split('.').collect::<Vec<_>>()[1..4].try_into().unwrap();
    let registers @ [a, b, c] = fragments(shape, types, 1);
    let inputs = blocks(&name, 4 * STYLES, |values| {
        let words = |index: usize| {
            let (count, factor) = (registers[index].count * 32, (index == 2).then_some(types[0]));
            values.words(count, bits(types[index]).max(32), types[index], factor)
        };
        let mut words = [0, 1, 2].map(words).concat();
        words.extend(values.metadata(if selector.is_some() { 32 } else { 0 }, types[0]));
        words
    });
    let end = c.first + c.count;
    let (a, rest, loaded) = match selector {
        Some(selector) => {
            (Registers { count: a.count / 2, ..a }, format!(", r{end}, {selector}"), end + 1)
        }
        None => (a, String::new(), end),
    };
    let all = Registers { count: loaded, ..a };
    let body = format!("{} {name} {c}, {a}, {b}, {c}{rest}; {}", all.load(0, 32), c.store(32));
    Kernel { name, threads: 32, inputs, output: (c.count * 32, register_type(types[2])), body }
}

fn wmma(form: &str) -> Kernel {
    const MATRIX: usize = 16 << 10;
    let [shape, factor, sum, layouts] = form.split(' ').collect::<Vec<_>>()[..] else {
        panic!("{form}")
    };
    let [a_layout, b_layout, c_layout, d_layout] = layouts.split('.').collect::<Vec<_>>()[..]
    else {
        panic!("{form}")
    };
    let [a, b, c] = fragments(shape, [factor, factor, sum], if factor == "f16" { 8 } else { 1 });
    let types = if factor == "f16" {
        format!("{sum}.{sum}")
    } else {
        format!("{sum}.{factor}.{factor}.{sum}")
    };
    let body = format!(
        "wmma.load.a.sync.aligned.{a_layout}.{shape}.global.{factor} {a}, [in], 64;
        wmma.load.b.sync.aligned.{b_layout}.{shape}.{factor} {b}, [in+{MATRIX}], 96;
        wmma.load.c.sync.aligned.{c_layout}.{shape}.global.{sum} {c}, [in+{}];
        wmma.mma.sync.aligned.{a_layout}.{b_layout}.{shape}.{types} {c}, {a}, {b}, {c};
        wmma.store.d.sync.aligned.{d_layout}.{shape}.global.{sum} [out], {c}, 32;",
        2 * MATRIX
    );
    let inputs = blocks(form, STYLES - 1, |values| {
        [values.words(MATRIX / 4, 64, factor, None), values.words(128, 64, sum, Some(factor))]
            .concat()
    });
    Kernel { name: format!("wmma {form}"), threads: 32, inputs, output: (512, "b64"), body }
}

fn with_any_bits(name: String, words: usize, output_words: usize, body: String) -> Kernel {
    let inputs = blocks(&name, 1, |values| values.words(words, 64, "b64", None));
    Kernel { name, threads: 32, inputs, output: (output_words, "b64"), body }
}

/// PTX does not promise it, but programs that scale an accumulator's rows rely on it.
fn accumulator_layout() -> Kernel {
    let (name, c) = (
        "wmma.load.c.sync.aligned.row.m16n16k16.global.f32",
        Registers { wide: false, first: 0, count: 8 },
    );
    with_any_bits(name.into(), 128, 256, format!("{name} {c}, [in]; {}", c.store(32)))
}

fn transpose() -> Kernel {
    let name = "movmatrix.sync.aligned.m8n8.trans.b16";
    with_any_bits(
        name.into(),
        32,
        32,
        format!("ld.global.b32 a, [own]; {name} a, a; st.global.b32 [result], a;"),
    )
}

fn move_matrices(verb: &str, count: usize, mode: &str) -> Kernel {
    let name = format!("{verb}matrix.sync.aligned.m8n8.x{count}{mode}.shared.b16");
    let registers = Registers { wide: false, first: 0, count };
    let start = copy("room", "in", 2048, 32)
        + "mul.lo.u32 a, tid, 37; and.b32 a, a, 127; mad.lo.u32 a, a, 16, at;";
    let body = match verb {
        "ld" => format!("{start} {name} {registers}, [a]; {}", registers.store(32)),
        _ => format!(
            "{start} {} {name} [a], {registers}; bar.sync 0; {}",
            registers.load(2048, 32),
            copy("out", "room", 2048, 32)
        ),
    };
    with_any_bits(name, 384, 256, body)
}
