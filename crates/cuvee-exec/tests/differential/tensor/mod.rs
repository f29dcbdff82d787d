//! Kernels that each run one instruction of the tensor cores or of the copy engine.

mod copies;
mod fragments;
mod values;
mod warpgroups;

use crate::job::{Expectation, Job};

/// The bytes of the array `room`, which is aligned for any swizzle.
const ROOM: usize = 32 << 10;

pub fn jobs() -> Vec<Job> {
    [fragments::jobs(), warpgroups::jobs(), copies::jobs()].into_iter().flatten().collect()
}

/// A kernel's body. It starts with `in` and `out` at its block's parts of the buffers, `own` and
/// `result` at its thread's word in those, `at` at `room`, and `scratch` at zeroed global memory.
struct Kernel {
    name: String,
    threads: usize,
    /// Each block's input.
    inputs: Vec<Vec<u64>>,
    /// The words of each block's output, and the type in them.
    output: (usize, &'static str),
    body: String,
}

impl Kernel {
    fn job(self) -> Job {
        let Self { name, threads, inputs, output: (words, ty), body } = self;
        let (input_bytes, output_bytes) = (inputs[0].len() * 8, words * 8);
        let cluster = if body.contains("barrier.cluster") { ".reqnctapercluster 2" } else { "" };
        let ptx = format!(
            ".version 8.7 .target sm_90a .address_size 64
            .extern .shared .align 1024 .b8 room[];
            .entry test(.param .u64 input, .param .u64 output, .param .u64 spare) {cluster} {{
                .reg .b64 in, out, own, result, scratch, w, x<16>;
                .reg .b32 tid, block, at, a, b, r<136>;
                .reg .pred p, first;
                ld.param.u64 in, [input]; ld.param.u64 out, [output]; ld.param.u64 scratch, [spare];
                mov.u32 tid, %tid.x; mov.u32 block, %ctaid.x; mov.u32 at, room; setp.eq.u32 first, tid, 0;
                mad.wide.u32 in, block, {input_bytes}, in; mad.wide.u32 out, block, {output_bytes}, out;
                mad.wide.u32 own, tid, 8, in; mad.wide.u32 result, tid, 8, out;
                {body}
            }}"
        );
        let output_words = words * inputs.len();
        let result =
            Expectation { name, words: 0..output_words, step: 1, ty: ty.into(), tolerance: None };
        Job {
            ptx,
            kernel: "test".into(),
            blocks: inputs.len() as u32,
            threads: threads as u32,
            shared_bytes: ROOM as u32,
            cooperative: false,
            input: inputs.concat(),
            output_words,
            results: vec![result],
        }
    }
}

/// Has a block copy bytes between `in`, `out` and `room`, and then wait, for the copy engine too.
fn copy(to: &str, from: &str, bytes: usize, threads: usize) -> String {
    let end = |name: &str, register: &str| match name {
        "room" => {
            (format!("cvt.u64.u32 {register}, at; add.u64 {register}, {register}, w;"), "shared")
        }
        _ => (format!("add.u64 {register}, {name}, w;"), "global"),
    };
    let ((target, to_space), (source, from_space)) = (end(to, "target"), end(from, "source"));
    format!(
        "{{ .reg .b64 target, source, word; mul.wide.u32 w, tid, 8;
        NEXT: {target} {source} ld.{from_space}.u64 word, [source]; st.{to_space}.u64 [target], word;
        add.u64 w, w, {}; setp.lt.u64 p, w, {bytes}; @p bra NEXT; }}
        fence.proxy.async; bar.sync 0;",
        threads * 8
    )
}

/// Registers `first..first + count` of 32 or 64 bits.
#[derive(Clone, Copy)]
struct Registers {
    wide: bool,
    first: usize,
    count: usize,
}

impl Registers {
    fn names(self) -> impl Iterator<Item = String> {
        let letter = if self.wide { 'x' } else { 'r' };
        (self.first..self.first + self.count).map(move |index| format!("{letter}{index}"))
    }

    /// Loads each from a word of the input for each thread, from byte `start` on.
    fn load(self, start: usize, threads: usize) -> String {
        let bits = if self.wide { 64 } else { 32 };
        let load = |(index, name)| {
            format!("ld.global.b{bits} {name}, [own+{}];", start + index * threads * 8)
        };
        self.names().enumerate().map(load).collect()
    }

    fn store(self, threads: usize) -> String {
        let bits = if self.wide { 64 } else { 32 };
        let store =
            |(index, name)| format!("st.global.b{bits} [result+{}], {name};", index * threads * 8);
        self.names().enumerate().map(store).collect()
    }
}

impl std::fmt::Display for Registers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{{{}}}", self.names().collect::<Vec<_>>().join(", "))
    }
}
