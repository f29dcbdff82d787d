//! `#[kernel]`: signatures, options, and places in memory.

use bytemuck::{Pod, Zeroable};
use cuvee::DeviceBuffer;
use cuvee::kernel::prelude::*;
use cuvee::kernel::{Cell, Target};

use super::stream;

#[kernel]
fn axpy<T: Number>(grid: Grid, a: T, x: &[T], y: &mut [T]) {
    for (i, y) in y.cells(grid) {
        *y += a * x[i];
    }
}

#[test]
fn a_generic_kernel_is_launched_like_a_function() {
    let stream = stream();
    let x = DeviceBuffer::from_slice(&stream, &[1.0f32, 2.0, 3.0]).unwrap();
    let mut y = DeviceBuffer::from_slice(&stream, &[10.0, 20.0, 30.0]).unwrap();
    axpy(&stream, 2.0, &x, &mut y).unwrap();
    assert_eq!(y.to_vec(&stream).unwrap(), [12.0, 24.0, 36.0]);
    assert!(axpy::check::<u8>().unwrap().ptx(Target::Sm75).contains(".reqntid 256, 1, 1"));
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Traceable)]
#[repr(C)]
struct Particle {
    place: [f32; 2],
    hits: u32,
}

#[device]
fn bounce(particle: Cell<Particle>, axis: usize, wall: f32) {
    if (*particle).place[axis] > wall {
        (*particle).place[axis] = wall;
        (*particle).hits += 1;
    }
}

#[kernel(threads = 2 * WIDTH, resident_blocks = 2)]
fn drift<const WIDTH: u32>(block: Block, particles: &mut [Particle], by: Particle, mut wall: f32) {
    let i = block.index().x * 2 * WIDTH as usize + block.thread().x;
    if i >= particles.len() {
        return;
    }
    wall -= 1.0;
    for axis in 0..2 {
        particles[i].place[axis] += by.place[axis];
        bounce(particles.at(i), axis, wall);
    }
}

#[test]
fn the_fields_of_elements_are_places() {
    let stream = stream();
    let at = |x, y, hits| Particle { place: [x, y], hits };
    let mut all = DeviceBuffer::from_slice(&stream, &[at(0.0, 1.0, 0), at(4.0, 9.0, 5)]).unwrap();
    drift::<16>(stream.grid(1), &mut all, at(2.0, 1.0, 0), 6.0).unwrap();
    assert_eq!(all.to_vec(&stream).unwrap(), [at(2.0, 2.0, 0), at(5.0, 5.0, 7)]);
    let ptx = drift::check::<16>().unwrap().ptx(Target::Sm90);
    assert!(ptx.contains(".reqntid 32, 1, 1") && ptx.contains(".minnctapersm 2"), "{ptx}");
}

#[kernel(threads = (8, 4), crate = cuvee)]
fn transpose(block: Block, from: Matrix<u32>, to: MatrixMut<u32>, odd: &mut [u32]) {
    let tile = block.shared::<[[u32; 8]; 4]>();
    let (x, y) = (block.thread().x, block.thread().y);
    tile[y][x] = from[(y, x)];
    block.sync();
    let n = y * 8 + x;
    to[n / 4][n % 4] = tile[(n % 4, n / 4)];
    odd.atomic()[tile[y][x] % 2].fetch_add(1);
}

#[test]
fn matrices_shared_arrays_and_atomic_cells_are_indexed() {
    let stream = stream();
    let from = DeviceBuffer::from_slice(&stream, &(0..32).map(|n| n * 2 / 3).collect::<Vec<u32>>())
        .unwrap();
    let [mut to, mut odd] = [32, 2].map(|len| DeviceBuffer::zeroed(&stream, len).unwrap());
    let (input, output) = (from.as_matrix(4, 8).unwrap(), to.as_matrix_mut(8, 4).unwrap());
    transpose(stream.grid(1), input, output, &mut odd).unwrap();
    let expected: Vec<_> = (0..32).map(|n| (n % 4 * 8 + n / 4) * 2 / 3).collect();
    assert_eq!(to.to_vec(&stream).unwrap(), expected);
    assert_eq!(odd.to_vec(&stream).unwrap(), [22, 10]);
}

#[device]
fn total(x: &[u32]) -> u32 {
    (0..x.len()).map(|i| x[i]).sum()
}

#[kernel]
fn parts(grid: Grid, x: &[u32], sums: &mut [[u32; 4]]) {
    for (i, sum) in sums.cells(grid) {
        *sum = [total(x[..i]), total(x[i..]), total(x[1..=i]), total(x[..])];
    }
}

#[test]
fn a_range_takes_part_of_a_slice() {
    let stream = stream();
    let x = DeviceBuffer::from_slice(&stream, &[1, 10, 100]).unwrap();
    let mut sums = DeviceBuffer::zeroed(&stream, 3).unwrap();
    parts(&stream, &x, &mut sums).unwrap();
    let expected = [[0, 111, 0, 111], [1, 110, 10, 111], [11, 100, 110, 111]];
    assert_eq!(sums.to_vec(&stream).unwrap(), expected);
}

#[test]
fn the_closure_of_an_algorithm_indexes_the_buffers_that_it_captures() {
    use cuvee::algorithm::prelude::*;

    let stream = stream();
    let x = DeviceBuffer::from_slice(&stream, &[1, 4, 9]).unwrap();
    let steps = range(0..3usize).map(on_device!(|i| if i == 0 { x[i] } else { x[i] - x[i - 1] }));
    assert_eq!(steps.collect(&stream).unwrap().to_vec(&stream).unwrap(), [1, 3, 5]);
}
