//! Runs any text as a kernel, between guards and for a moment. The `fuzz` folder uses it too.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use cuvee_exec::{Heap, Launch, Module, Outcome, Permission, Program, Region, RegionList};
use fastrand::Rng;

const GUARD: u64 = 0x5a5a_5a5a_5a5a_5a5a;
const REGION_WORDS: usize = 1 << 13;

fn run_briefly(
    program: &Program,
    kernel: usize,
    launch: Launch<'_>,
    memory: &RegionList,
) -> Outcome {
    let (cancel, (finished, deadline)) = (&AtomicBool::new(false), mpsc::channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            cancel
                .store(deadline.recv_timeout(Duration::from_millis(20)).is_err(), Ordering::Relaxed)
        });
        let outcome = program.run(kernel, &Launch { cancel: Some(cancel), ..launch }, memory);
        drop(finished);
        outcome
    })
}

/// Returns whether the kernel got as far as running.
pub fn run_guarded(text: &[u8], kernel: usize, random: &mut Rng) -> bool {
    let Ok(module) = Module::parse(text) else { return false };
    // Regions alternate with guards: the input, the output, and one that all variables share.
    let mut arena = vec![GUARD; REGION_WORDS * 7 + 32];
    let skip = arena.as_ptr().align_offset(256);
    let arena = &mut arena[skip..][..REGION_WORDS * 7];
    arena[REGION_WORDS..][..REGION_WORDS].fill_with(|| random.u64(..));
    [3, 5].into_iter().for_each(|part| arena[part * REGION_WORDS..][..REGION_WORDS].fill(0));
    let base = arena.as_mut_ptr() as u64;
    let starts = [1, 3, 5].map(|part| base + part * REGION_WORDS as u64 * 8);
    let addresses: Vec<u64> =
        (0..module.variables().len() as u64).map(|index| starts[2] + index * 256).collect();
    let program = module.link(&addresses);
    for (index, room) in (0..addresses.len()).zip(arena[5 * REGION_WORDS..].chunks_mut(32)) {
        bytemuck::cast_slice_mut(room)
            .iter_mut()
            .zip(program.initial_bytes(index))
            .for_each(|(to, from)| *to = from);
    }
    if kernel >= module.kernels().len() || program.prepare(kernel).is_err() {
        return false;
    }
    let regions =
        starts.map(|start| Region::new(start, REGION_WORDS as u64 * 8, Permission::ReadWrite));
    // SAFETY: the regions lie in the arena, which outlives the launch.
    let (memory, heap) = (unsafe { RegionList::new(regions.into()) }, Heap::new(1 << 16));
    let launch = Launch {
        dynamic_shared_bytes: 4096,
        cooperative: random.bool(),
        check_races: random.bool(),
        check_unwritten: random.u32(..8) == 0,
        heap: Some(&heap),
        ..Launch::new(
            [4, 1, 1],
            [[13, 64, 128][random.usize(..3)], 1, 1],
            bytemuck::cast_slice(&starts),
        )
    };
    let fault = run_briefly(&program, kernel, launch, &memory).fault;
    assert!(fault.is_none_or(|fault| !fault.message.contains("panicked")), "it panicked");
    assert!(
        arena.chunks(REGION_WORDS).step_by(2).all(|guard| guard == [GUARD; REGION_WORDS]),
        "it escaped"
    );
    true
}
