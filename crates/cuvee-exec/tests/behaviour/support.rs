//! Wraps a kernel's body in a module, and runs it on one buffer.

use cuvee_exec::{Fault, FaultKind, Launch, Module, Outcome, Permission, Region, RegionList};

pub const HEADER: &str = ".version 8.3 .target sm_90 .address_size 64";
/// Words in the buffer.
pub const WORDS: usize = 4096;

/// A module whose first line sets things up, so that the body's first line is line 2.
///
/// `tid` and `block` are the indices, `base` is the buffer, `own` is its word number `tid`, and `slot`
/// is the same word of the shared array `room`. `a`, `b`, `c`, `w`, `p` and `q` are spare.
pub fn module(declarations: &str, body: &str) -> String {
    let declarations = declarations.replace('\n', " ");
    format!(
        "{HEADER} {declarations} .entry test(.param .u64 buffer) {{ \
         .reg .b32 tid, block, slot, a, b, c; .reg .b64 base, own, w; .reg .pred p, q; \
         .shared .align 16 .b32 room[256]; mov.u32 tid, %tid.x; mov.u32 block, %ctaid.x; \
         ld.param.u64 base, [buffer]; mad.wide.u32 own, tid, 4, base; \
         mov.u32 slot, room; mad.lo.u32 slot, tid, 4, slot;\n{body}\n}}"
    )
}

#[derive(Clone, Copy)]
#[repr(align(256))]
struct Buffer([u32; WORDS]);

pub struct Ran {
    pub outcome: Outcome,
    pub words: Vec<u32>,
    pub base: u64,
}

pub fn shape(blocks: u32, threads: u32) -> Launch<'static> {
    Launch::new([blocks, 1, 1], [threads, 1, 1], &[])
}

/// `cut` turns the region of the whole buffer into the regions that the launch sees, all within it.
pub fn run_on(ptx: &str, launch: Launch<'_>, cut: impl FnOnce(Region) -> Vec<Region>) -> Ran {
    let module = Module::parse(ptx.as_bytes()).unwrap();
    let mut buffer = Box::new(Buffer([0; WORDS]));
    let base = buffer.0.as_mut_ptr() as u64;
    let mut regions = cut(Region::new(base, WORDS as u64 * 4, Permission::ReadWrite));
    let mut variables = vec![Buffer([0; WORDS]); module.variables().len()];
    let addresses: Vec<u64> = variables.iter_mut().map(|room| room.0.as_mut_ptr() as u64).collect();
    let program = module.link(&addresses);
    for (index, (variable, room)) in module.variables().iter().zip(&mut variables).enumerate() {
        let (initial, room) = (program.initial_bytes(index), bytemuck::cast_slice_mut(&mut room.0));
        room[..variable.size][..initial.len()].copy_from_slice(&initial);
        regions.push(Region::new(
            room.as_mut_ptr() as u64,
            variable.size as u64,
            Permission::ReadWrite,
        ));
    }
    // SAFETY: the regions lie in the buffer and the variables, which outlive the launch.
    let memory = unsafe { RegionList::new(regions) };
    let launch = Launch { params: &base.to_le_bytes(), ..launch };
    let outcome = program.run(module.kernel_index("test").unwrap(), &launch, &memory);
    Ran { outcome, words: buffer.0.to_vec(), base }
}

pub fn run_module(ptx: &str, launch: Launch<'_>) -> Ran {
    run_on(ptx, launch, |whole| vec![whole])
}

pub fn run(body: &str, launch: Launch<'_>) -> Ran {
    run_module(&module("", body), launch)
}

impl Ran {
    #[track_caller]
    pub fn words(self) -> Vec<u32> {
        assert_eq!(self.outcome.fault, None);
        self.words
    }

    /// The fault, which must be of this kind, on this line, and say `phrase`.
    #[track_caller]
    pub fn fault(self, kind: FaultKind, line: u32, phrase: &str) -> Fault {
        let fault = self.outcome.fault.expect("the launch should fault");
        assert!(
            fault.kind == kind && fault.ptx_line == line && fault.message.contains(phrase),
            "{fault}"
        );
        fault
    }
}
