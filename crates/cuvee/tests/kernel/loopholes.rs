//! Kernels that once slipped past the checks, or tripped them up.

use cuvee::kernel::prelude::*;
use cuvee::kernel::raw::{Type, build};
use cuvee::kernel::{Definition, Signature, local};
use cuvee::{DeviceBuffer, DeviceSlice};

use crate::fixtures::{assert_fails, output, stream, upload};

#[test]
fn a_shared_range_may_have_a_step_of_any_length() {
    #[kernel(threads = 8)]
    fn count(grid: Grid, end: u64, step: u64, counts: AtomicSlice<u32>) {
        for i in grid.share((0..end).step_by(step as usize)) {
            counts[i / step].fetch_add(1);
        }
    }

    #[kernel(threads = 8)]
    fn mark(grid: Grid, step: usize, out: &mut [u32]) {
        for i in grid.share((1..out.len()).step_by(step)) {
            out[i] += 1;
        }
    }

    let stream = stream();
    let counts = |end, step| output(&stream, 4, |counts| count(&stream, end, step, counts));
    assert_eq!(counts(1, 1 << 63), [1, 0, 0, 0]);
    assert_eq!(counts(u64::MAX, 1 << 62), [1; 4]);
    let marks = Vec::from_iter((0..100).map(|i| u32::from(i % 3 == 1)));
    assert_eq!(output(&stream, 100, |out| mark(&stream, 3, out)), marks);
    assert_eq!(output(&stream, 100, |out| mark(stream.grid(2), 3, out)), marks);
}

#[test]
fn bits_of_an_index_whose_bounds_are_vast() {
    #[kernel(threads = 1)]
    fn read(block: Block, x: &[u32], out: AtomicSlice<u32>) {
        for i in block.claim(0..x.len()) {
            out[0].fetch_add(x[i ^ 1]);
        }
    }

    let stream = stream();
    let x = upload(&stream, &[1_u32, 20]);
    assert_eq!(output(&stream, 1, |out| read(stream.grid((1, 2, 2)), &x, out)), [21]);
}

#[test]
fn a_shared_array_in_a_loop_cannot_pass_on_the_last_round() {
    #[kernel(threads = 32)]
    fn counts_on_zeros(block: Block, out: &mut [u32]) {
        for round in 0..out.len() {
            let count = block.shared::<u32>();
            if block.rank() == 0 {
                *count += 1;
                out[round] = *count;
            }
        }
    }

    #[kernel(threads = 32)]
    fn writes_in_one_round(block: Block, out: &mut [u32]) {
        for round in 0..2 {
            let values = block.shared::<[u32; 32]>();
            if round == 0 {
                values[block.rank()] = 1;
            }
            out[block.rank()] = values[block.rank()];
        }
    }

    #[kernel(threads = 32)]
    fn writes_in_each_round(block: Block, rounds: usize, x: &mut [u32]) {
        for _ in 0..rounds {
            let (t, values) = (block.rank(), block.shared::<[u32; 32]>());
            values[t] = x[t];
            block.sync();
            x[t] = values[31 - t];
            block.sync();
        }
    }

    assert_fails(counts_on_zeros::check(), &["made in a loop", file!()]);
    assert_fails(writes_in_one_round::check(), &["made in a loop"]);
    writes_in_each_round::check().unwrap();
}

#[test]
fn a_body_cannot_move_its_parameters_or_shrink_its_block() {
    // The view's length would be taken for its address, and the number for its length.
    let shifted = Definition::new("shifted", 1, |signature: &mut Signature| {
        build::next_field(Type::U64);
        signature.parameter::<SliceMut<u32>>("out").at(0).set(1);
        signature.parameter::<usize>("len");
    });
    let shrunk = Definition::new("shrunk", 32, |signature: &mut Signature| {
        build::exact_threads([1; 3]);
        signature.parameter::<SliceMut<u32>>("out").at(0).set(1);
    });
    assert_fails(shifted.check(), &["behind the checks' back"]);
    assert_fails(shrunk.check(), &["behind the checks' back"]);
}

#[test]
fn no_list_and_an_empty_list_share_a_kernel() {
    #[kernel(threads = 1)]
    fn first(x: &[u32], out: &mut [u32]) {
        out[0] = x.masked()[0] + 1;
    }

    let stream = stream();
    let x = DeviceBuffer::<u32>::zeroed(&stream, 1 << 10).unwrap();
    for list in [None::<&DeviceSlice<u32>>, Some(&x[..0]), None] {
        assert_eq!(output(&stream, 1, |out| first(&stream, list, out)), [1]);
    }
}

#[test]
fn accesses_that_no_gpu_has_are_refused_by_name() {
    #[kernel]
    fn atomic_on_local() {
        local::<u32>().atomic().fetch_add(1);
    }

    #[kernel(threads = 1)]
    fn large_copy(x: &[[u8; 2048]], out: &mut [[u8; 2048]]) {
        out[0] = x[0];
    }

    assert_fails(atomic_on_local::check(), &["local memory has no atomics"]);
    assert_fails(large_copy::check(), &["2048", "1024"]);
}

#[test]
fn what_holds_after_a_loop_does_not_excuse_a_race_in_it() {
    #[kernel(threads = 2)]
    fn smear(block: Block, steps: &[u32], out: AtomicSlice<u32>) {
        let (shared, mut at) = (block.shared::<[u32; 4]>(), 0_usize);
        while at < 2 {
            shared[block.rank()] = shared[1] + 1;
            block.sync();
            at = steps[at] as usize;
        }
        out[0].fetch_add(shared[at]);
    }

    assert_fails(smear::check(), &["two threads race on `shared[1]`"]);
}
