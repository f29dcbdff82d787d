//! Kernels that break a guarantee. Each is refused with the lines at fault, before it runs.

use cuvee::kernel::prelude::*;
use cuvee::kernel::{Report, raw};

use crate::fixtures::{assert_fails, stream, upload};

/// Requires a refusal that has these words, and names each line of this file that ends in the marker.
#[track_caller]
fn assert_refused(checked: cuvee::Result<Report>, marker: &str, words: &[&str]) {
    let numbered = (1..).zip(include_str!("refusals.rs").lines());
    let marked = numbered.filter(|(_, line)| line.ends_with(&format!("// {marker}")));
    let lines: Vec<_> = marked.map(|(number, _)| format!("refusals.rs:{number}:")).collect();
    assert!(!lines.is_empty(), "no line is marked {marker}");
    assert_fails(checked, &[&Vec::from_iter(lines.iter().map(String::as_str)), words].concat());
}

#[test]
fn a_missing_barrier_names_both_threads_and_the_element() {
    #[kernel]
    fn shift(block: Block, x: &mut [u32]) {
        let (t, shared) = (block.thread().x, block.shared::<[u32; 256]>());
        shared[t] = x[t]; // shift
        x[t] = shared[(t + 1) % 256]; // shift
    }
    assert_refused(
        shift::check(),
        "shift",
        &["shared[1]", "thread 1 writes", "thread 0 reads", "block.sync()"],
    );
}

#[test]
fn a_race_around_the_back_edge_of_a_loop() {
    #[kernel]
    fn rounds(block: Block, x: &mut [u32], count: u32) {
        let (t, shared) = (block.thread().x, block.shared::<[u32; 256]>());
        for _ in 0..count {
            shared[t] = x[t]; // back edge
            block.sync();
            x[t] = shared[255 - t]; // back edge
        }
    }
    assert_refused(rounds::check(), "back edge", &["race"]);
}

#[test]
fn a_race_in_a_late_round() {
    #[kernel]
    fn late(block: Block) {
        let (t, shared) = (block.thread().x, block.shared::<[u32; 256]>());
        for round in 0..5000 {
            shared[if round == 4321 { 0 } else { t }] = round; // late
            block.sync();
        }
    }
    assert_refused(late::check(), "late", &["race"]);
}

#[test]
fn a_warp_that_is_trusted_to_run_in_step() {
    #[kernel(threads = 32)]
    fn lockstep(block: Block) {
        let (t, shared) = (block.thread().x, block.shared::<[u32; 64]>());
        shared[t] += shared[t + 16]; // lockstep
    }
    assert_refused(lockstep::check(), "lockstep", &["race"]);
}

#[test]
fn a_barrier_of_the_warp_does_not_order_other_warps() {
    #[kernel(threads = 64)]
    fn across(block: Block, warp: Warp, out: &mut [usize]) {
        let (t, shared) = (block.thread().x, block.shared::<[usize; 64]>());
        shared[t] = t; // across
        warp.sync();
        out[t] = shared[t ^ 32]; // across
    }
    assert_refused(across::check(), "across", &["race"]);
}

#[test]
fn two_sides_of_a_branch_that_threads_take_at_once() {
    #[kernel]
    fn sides(block: Block, x: &[u32]) {
        let (t, shared) = (block.thread().x, block.shared::<[u32; 256]>());
        if x[t] > 0 {
            shared[t] = 1; // sides
        } else {
            shared[255 - t] = 2; // sides
        }
    }
    assert_refused(sides::check(), "sides", &["race"]);
}

#[test]
fn an_index_from_data_needs_an_atomic_view() {
    #[kernel]
    fn count(grid: Grid, x: &[u32], bins: &mut [u32]) {
        for i in grid.share(0..x.len()) {
            bins[x[i]] += 1; // count
        }
    }
    assert_refused(count::check(), "count", &["two blocks", "`bins`", "bins.atomic()"]);
}

#[test]
fn a_plain_read_beside_atomics() {
    #[kernel]
    fn peek(grid: Grid, total: &mut [u32], seen: &mut [u32]) {
        total.atomic()[0].fetch_add(1); // peek
        seen[grid.thread().x] = total[0]; // peek
    }
    assert_refused(peek::check(), "peek", &["`total`"]);
}

#[test]
fn a_stencil_in_place_reaches_the_next_block() {
    #[kernel]
    fn smooth(block: Block, grid: Grid, x: &mut [u32]) {
        let next = x[grid.thread().x + 1]; // smooth
        block.sync();
        x[grid.thread().x] = next; // smooth
    }
    assert_refused(smooth::check(), "smooth", &["two blocks"]);
}

#[test]
fn blocks_whose_stride_is_too_short() {
    #[kernel]
    fn overlap(block: Block, out: &mut [u32]) {
        out[block.index().x * 255 + block.thread().x] = 1; // overlap
    }
    assert_refused(overlap::check(), "overlap", &["two blocks"]);
}

#[test]
fn a_launch_that_would_make_blocks_meet_is_refused_and_the_next_one_runs() {
    #[kernel(threads = 32)]
    fn rows(block: Block, out: &mut [usize], pitch: usize) {
        out[block.index().x * pitch + block.thread().x] = block.index().x;
    }

    #[kernel(threads = 32)]
    fn alone(block: Block, out: &mut [usize]) {
        out[block.thread().x] = 7;
    }

    let stream = stream();
    let mut out = upload(&stream, &[9; 64]);
    assert_eq!(
        rows::check().unwrap().requirements(),
        ["32 <= pitch", "grid.y <= 1", "grid.z <= 1"]
    );
    assert_fails(rows(stream.grid(2), &mut out, 31), &["two blocks"]);
    assert_fails(alone(stream.grid(2), &mut out), &["two blocks", "launch just one"]);
    assert_eq!(out.to_vec(&stream).unwrap(), [9; 64]);
    rows(stream.grid(2), &mut out, 32).unwrap();
    assert_fails(rows(stream.grid((2, 2)), &mut out, 32), &["along y"]);
    assert_eq!(out.to_vec(&stream).unwrap(), [[0; 32], [1; 32]].concat());
}

#[test]
fn an_index_that_wraps_in_32_bits() {
    #[kernel]
    fn wrapping(block: Block, out: &mut [u32]) {
        out[((block.index().x as u32) << 24) + block.thread().x as u32] = 1;
    }
    let stream = stream();
    assert_fails(wrapping(stream.grid(257), &mut upload(&stream, &[0; 256])), &["two blocks"]);
}

#[test]
fn a_barrier_after_an_early_return() {
    #[kernel]
    fn early(block: Block, grid: Grid, n: usize) {
        let is_past_the_end = grid.thread().x >= n;
        #[rustfmt::skip]
        if is_past_the_end { // early
            return;
        };
        block.sync(); // early
    }
    assert_refused(early::check(), "early", &["every thread of a block", "guard the work"]);
}

#[test]
fn a_reduction_in_a_loop_that_threads_leave_at_their_own_time() {
    #[kernel]
    fn ragged(block: Block, x: &[u32], out: &mut [u32]) {
        #[rustfmt::skip]
        for i in block.share(0..x.len()) { // ragged
            out[i] = block.sum(x[i]); // ragged
        };
    }
    assert_refused(ragged::check(), "ragged", &["must get here together"]);
}

#[test]
fn a_shuffle_in_half_a_warp() {
    #[kernel]
    fn half(block: Block, warp: Warp, out: &mut [usize]) {
        let t = block.thread().x;
        if t < 16 {
            out[t] = warp.shuffle_xor(t, 1); // half
        }
    }
    assert_refused(half::check(), "half", &["every thread of a warp"]);
}

#[test]
fn a_barrier_under_a_variable_that_a_branch_has_changed() {
    #[kernel]
    fn tainted(block: Block) {
        let mut rounds = 2;
        if block.thread().x == 0 {
            rounds = 3;
        }
        for _ in 0..rounds {
            block.sync(); // tainted
        }
    }
    assert_refused(tainted::check(), "tainted", &["every thread of a block"]);
}

#[test]
fn raw_memory_without_unsafe() {
    fn store_at_zero() {
        let zero = raw::build::constant(raw::Type::U64, 0);
        raw::Address::global(zero).store(zero); // raw
    }

    #[kernel]
    fn sneaky() {
        store_at_zero();
    }
    assert_refused(sneaky::check(), "raw", &["raw memory", "unsafe"]);
}

#[test]
fn shared_memory_whose_size_is_data() {
    #[kernel]
    fn sized(block: Block, x: &[u32]) {
        let shared = block.shared_slice::<u32>(x[0]); // sized
        shared[block.thread().x] = 1;
    }
    assert_refused(sized::check(), "sized", &["not known before the launch"]);
}
