//! The safe launch: arguments, grids, options, graphs, and errors.

use cuvee::algorithm::prelude::{Collect, DeviceIterator, Reduce, range};
use cuvee::algorithm::{DeviceScalar, DeviceVec};
use cuvee::kernel::prelude::*;
use cuvee::kernel::{Definition, Packed, Signature, Steps, Target};
use cuvee::{DeviceBuffer, ErrorKind, Graph, Result};

use crate::fixtures::{LENGTHS, assert_fails, floats, output, stream, upload};

#[kernel]
fn saxpy(grid: Grid, a: f32, x: Slice<f32>, y: SliceMut<f32>) {
    for (i, y) in y.cells(grid) {
        *y += a * x[i];
    }
}

#[kernel(threads = 64)]
fn gather(grid: Grid, table: Slice<f32>, indices: Slice<i32>, out: SliceMut<f32>) {
    for i in grid.share(0..indices.len()) {
        out[i] = table[indices[i]];
    }
}

/// Writes the number of blocks that it was given for `len` values.
#[kernel(threads = 64)]
fn count_blocks(grid: Grid, len: usize, blocks: AtomicSlice<usize>) {
    for _ in grid.share(0..len) {
        blocks[0].store(grid.blocks());
    }
}

fn scaled(a: f32, x: &[f32]) -> Vec<f32> {
    x.iter().map(|x| a * x).collect()
}

#[test]
fn one_kernel_serves_every_length_and_factor() {
    let stream = stream();
    for (len, a) in LENGTHS.into_iter().flat_map(|len| [(len, 2.0), (len, -3.0)]) {
        let host = floats(len);
        let x = upload(&stream, &host);
        assert_eq!(output(&stream, len, |y| saxpy(&stream, a, &x, y)), scaled(a, &host));
    }
}

#[test]
fn values_of_every_width_arrive() {
    #[kernel(threads = 1)]
    fn echo(a: i8, b: f64, c: bool, d: (u16, i64), e: [half::f16; 3], out: SliceMut<f64>) {
        out.store(0, [a as f64, b, c as u8 as f64, d.0 as f64, d.1 as f64, e[2] as f64]);
    }

    let (stream, halves) = (stream(), [1.0, 2.0, -0.5].map(half::f16::from_f32));
    let found =
        output(&stream, 6, |out| echo(&stream, -3, 0.1, true, (65535, -1 << 40), halves, out));
    assert_eq!(found, [-3.0, 0.1, 1.0, 65535.0, (-1_i64 << 40) as f64, -0.5]);
}

#[test]
fn a_kernel_chooses_its_grid_unless_it_is_told_one() {
    let stream = stream();
    let blocks = |len, queue| output(&stream, 1, |out| count_blocks(queue, len, out))[0];
    let plain = cuvee::kernel::LaunchOptions::new(&stream);
    assert_eq!([1, 64, 65, 640].map(|len| blocks(len, plain)), [1, 1, 2, 10]);
    assert_eq!(blocks(640, stream.grid((3, 2))), 6);
    assert_eq!(blocks(640, stream.grid(0)), 0);
    assert_eq!(blocks(640, stream.cluster(4)), 12);
    assert_eq!(blocks(640, stream.cooperative()), 10);
    assert!((1..8192).contains(&blocks(8192 * 64, stream.cooperative())));
}

#[test]
fn a_kernel_that_indexes_by_its_block_needs_a_grid() {
    #[kernel(threads = 32)]
    fn number(grid: Grid, out: SliceMut<usize>) {
        let i = grid.thread().x;
        if i < out.len() {
            out[i] = i;
        }
    }

    let stream = stream();
    let mut out = DeviceBuffer::<usize>::zeroed(&stream, 40).unwrap();
    assert_fails(number(&stream, &mut out), &["number", "stream.grid"]);
    assert_eq!(output(&stream, 40, |out| number(stream.grid(2), out)), Vec::from_iter(0..40));
}

#[test]
fn overlapping_launches_see_each_others_results() {
    let (stream, host) = (stream(), floats(1001));
    let (mut x, mut y) = (upload(&stream, &host), upload(&stream, &host));
    for _ in 0..3 {
        saxpy(stream.overlap_previous(), 1.0, &x, &mut y).unwrap();
        saxpy(stream.overlap_previous(), 1.0, &y, &mut x).unwrap();
    }
    assert_eq!(x.to_vec(&stream).unwrap(), scaled(21.0, &host));
}

#[test]
fn launches_on_two_streams_are_ordered_and_can_be_awaited() {
    let (first, second, host) = (stream(), stream(), floats(1001));
    let x = upload(&first, &host);
    let [mut y, mut z] = [(); 2].map(|()| DeviceBuffer::<f32>::zeroed(&first, 1001).unwrap());
    saxpy(&first, 2.0, &x, &mut y).unwrap();
    saxpy(second.deferred(), 3.0, &y, &mut z).unwrap();
    assert_eq!(pollster::block_on(z.to_vec_async(&first)).unwrap(), scaled(6.0, &host));
}

#[test]
fn loading_runs_nothing() {
    let stream = stream();
    let x = upload(&stream, &[1.0_f32]);
    assert_eq!(output(&stream, 1, |y| saxpy(stream.load_only(), 1.0, &x, y)), [0.0]);
}

#[test]
fn an_index_out_of_range_comes_back_from_the_next_read() {
    let stream = stream();
    let (table, indices) = (upload(&stream, &[5.0_f32, 6.0]), upload(&stream, &[1, 7, 0]));
    let mut out = upload(&stream, &[9.0_f32; 3]);
    gather(&stream, &table, &indices, &mut out).unwrap();
    assert_fails(out.to_vec(&stream), &["gather", "table", "index 7", "length 2", file!()]);
    assert_eq!(out.to_vec(&stream).unwrap(), [6.0, 0.0, 5.0]);
}

#[test]
fn a_short_input_fails_after_launches_with_long_ones() {
    let stream = stream();
    let (x, mut y) = (upload(&stream, &floats(100)), upload(&stream, &floats(100)));
    saxpy(&stream, 1.0, &x, &mut y).unwrap();
    assert_fails(saxpy(&stream, 1.0, &x[..99], &mut y).and(stream.synchronize()), &["99"]);
}

#[test]
fn each_replay_runs_and_reports_for_itself() -> Result<()> {
    let stream = stream();
    let (table, mut indices) = (upload(&stream, &[5.0_f32, 6.0]), upload(&stream, &[0, 0]));
    let (mut graph, out) = Graph::capture(stream.device(), |capture| {
        DeviceBuffer::<f32>::uninit(capture, 2)?
            .written_by(capture, |out| gather(capture, &table, &indices, out))
    })?;
    let mut replay_with = |now: [i32; 2]| {
        indices.copy_from_slice(&stream, &now)?;
        graph.replay(&stream)?;
        out.to_vec(&stream)
    };
    assert_eq!(replay_with([1, 0])?, [6.0, 5.0]);
    assert_fails(replay_with([0, -1]), &["table"]);
    assert_eq!(replay_with([1, 1])?, [6.0, 6.0]);
    Ok(())
}

#[test]
fn what_a_kernel_leaves_of_a_new_buffer_is_zero() -> Result<()> {
    let stream = stream();
    let (table, indices) = (upload(&stream, &[5.0_f32]), upload(&stream, &[0, 0]));
    let new = || {
        // The next allocation is likely to be this memory.
        drop(upload(&stream, &[9.0_f32; 3]));
        DeviceBuffer::<f32>::uninit(&stream, 3)
    };
    let partly = new()?.written_by(&stream, |out| gather(&stream, &table, &indices, out))?;
    let no_blocks =
        new()?.written_by(&stream, |out| gather(stream.grid(0), &table, &indices, out))?;
    let read_first = new()?.written_by(&stream, |y| saxpy(&stream, 2.0, &partly, y))?;
    let unused = new()?.written_by(&stream, |_| Ok(()))?;
    assert_eq!(partly.to_vec(&stream)?, [5.0, 5.0, 0.0]);
    assert_eq!(read_first.to_vec(&stream)?, [10.0, 10.0, 0.0]);
    assert_eq!((no_blocks.to_vec(&stream)?, unused.to_vec(&stream)?), (vec![0.0; 3], vec![0.0; 3]));
    Ok(())
}

#[test]
fn a_new_buffer_cannot_be_left_to_another_capture() {
    let stream = stream();
    let x = upload(&stream, &[1.0_f32]);
    let written = DeviceBuffer::<f32>::uninit(&stream, 1).unwrap().written_by(&stream, |y| {
        Graph::capture(stream.device(), |capture| saxpy(capture, 1.0, &x, y)).map(drop)
    });
    assert_eq!(written.unwrap_err().kind(), ErrorKind::Capture);
}

#[test]
fn deferred_results_pass_from_algorithms_to_a_kernel() -> Result<()> {
    #[kernel]
    fn shift(grid: Grid, x: DeviceVec<u64>, by: DeviceScalar<u64>, out: SliceMut<u64>) {
        for i in grid.share(0..x.len()) {
            out[i] = x[i] + by;
        }
    }

    let stream = stream();
    let by = range(1 << 40..(1 << 40) + 2_u64).sum(stream.deferred())?;
    let counted = range(0..6_u64).filter(|i| (i % 2).eq(1)).collect(stream.deferred())?;
    let known = range(1..4_u64).collect(stream.deferred())?;
    let sum = (1 << 41) + 1;
    assert_eq!(
        output(&stream, 4, |out| shift(&stream, &counted, &by, out)),
        [sum + 1, sum + 3, sum + 5, 0]
    );
    assert_eq!(
        output(&stream, 4, |out| shift(&stream, &known, &by, out)),
        [sum + 1, sum + 2, sum + 3, 0]
    );

    let (table, indices) = (upload(&stream, &[1_u64]), upload(&stream, &[3_u32]));
    let failed = indices.iter().map(|i| table.lookup().at(i)).sum(stream.deferred())?;
    let mut out = DeviceBuffer::<u64>::zeroed(&stream, 4)?;
    shift(&stream, &known, &failed, &mut out)?;
    assert_fails(out.to_vec(&stream), &["index 3"]);
    Ok(())
}

fn copy(signature: &mut Signature) {
    let grid = signature.parameter::<Grid>("grid");
    let (x, y) =
        (signature.parameter::<Slice<u32>>("x"), signature.parameter::<SliceMut<u32>>("y"));
    grid.share(Steps::new(0, y.len())).for_each(|i| y.at(i).set(x.at(x.at(i).get()).get()));
}

#[test]
fn a_report_has_the_code_and_the_checks_that_are_left() {
    let report = Definition::new("copy", 256, copy).check().unwrap();
    assert!(report.ir().contains("check"), "{}", report.ir());
    assert!(report.ptx(Target::Sm75).contains(".target sm_75"));
    assert!(report.checks().iter().any(|check| check.line.file() == file!()), "{report}");
}

#[test]
fn arguments_that_do_not_match_are_refused() {
    let (stream, kernel) = (stream(), Definition::new("copy", 256, copy));
    let x = upload(&stream, &[0_u32]);
    let launch_with_inputs = |count| {
        let mut packed = Packed::new();
        (0..count).for_each(|_| _ = packed.push::<Slice<u32>>(&x));
        kernel.launch(&stream, packed)
    };
    assert_fails(launch_with_inputs(1), &["takes 2 arguments", "got 1"]);
    assert_fails(launch_with_inputs(2), &["argument 2"]);
}

#[test]
fn limits_are_refused_with_their_numbers() {
    assert_fails(Definition::new("copy", 0, copy).check(), &["[0, 1, 1]"]);
    assert_fails(Definition::new("copy", (64, 32), copy).check(), &["1024", "[64, 32, 1]"]);
    assert_fails(Definition::new("copy", (1, 1, 65), copy).check(), &["[1, 1, 65]"]);
    let large = Definition::new("large", 32, |signature: &mut Signature| {
        (0..2).for_each(|_| _ = signature.parameter::<[f32; 600]>("weights"));
    });
    assert_fails(large.check(), &["4808", "4096", "buffer"]);
}
