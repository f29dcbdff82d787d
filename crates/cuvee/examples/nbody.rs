//! Moves bodies under each other's gravity. They pass through shared memory a tile at a time, so a
//! block reads each from global memory once.
//!
//! `cargo run --release --example nbody [BODIES]`

#![forbid(unsafe_code)]

use bytemuck::{Pod, Zeroable};
use cuvee::kernel::prelude::*;
use cuvee::{Device, DeviceBuffer};

const TILE: usize = 128;
const STEPS: usize = 4;
const TIME_STEP: f32 = 0.01;
/// Added to each squared distance, so that a body's pull on itself is zero and not infinite.
const SOFTENING: f32 = 0.01;

#[derive(Clone, Copy, Pod, Zeroable, Traceable)]
#[repr(C)]
struct Body {
    position: [f32; 3],
    mass: f32,
}

#[kernel(threads = TILE as u32)]
fn advance(block: Block, bodies: &[Body], velocities: &mut [[f32; 3]], moved: &mut [Body]) {
    let (t, tile) = (block.thread().x, block.shared::<[Body; TILE]>());
    // Past the end these read zeros: bodies without mass, which pull nothing.
    let (bodies, velocities, moved) = (bodies.masked(), velocities.masked(), moved.masked());
    for first in block.claim((0..bodies.len()).step_by(TILE)) {
        let (mut own, mut velocity) = (bodies[first + t], velocities[first + t]);
        for start in (0..bodies.len()).step_by(TILE) {
            block.sync();
            tile[t] = bodies[start + t];
            block.sync();
            for j in 0..TILE {
                let other = tile[j];
                let (mut way, mut squared) = ([0.0; 3], SOFTENING);
                for axis in 0..3 {
                    way[axis] = other.position[axis] - own.position[axis];
                    squared += way[axis] * way[axis];
                }
                let inverse = squared.fast_rsqrt();
                for axis in 0..3 {
                    velocity[axis] +=
                        way[axis] * (TIME_STEP * other.mass * inverse * inverse * inverse);
                }
            }
        }
        for axis in 0..3 {
            own.position[axis] += TIME_STEP * velocity[axis];
        }
        (moved[first + t], velocities[first + t]) = (own, velocity);
    }
}

fn advance_on_host(bodies: &mut [Body], velocities: &mut [[f32; 3]]) {
    for (own, velocity) in bodies.iter().zip(&mut *velocities) {
        for other in &*bodies {
            let way = [0, 1, 2].map(|axis| other.position[axis] - own.position[axis]);
            let squared = SOFTENING + way.iter().map(|along| along * along).sum::<f32>();
            let strength = TIME_STEP * other.mass / (squared * squared.sqrt());
            (0..3).for_each(|axis| velocity[axis] += way[axis] * strength);
        }
    }
    for (body, velocity) in bodies.iter_mut().zip(velocities) {
        (0..3).for_each(|axis| body.position[axis] += TIME_STEP * velocity[axis]);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count: usize = std::env::args().nth(1).map_or(Ok(1000), |count| count.parse())?;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut body = |_| Body { position: [(); 3].map(|()| rng.f32()), mass: 100.0 / count as f32 };
    let mut expected: Vec<_> = (0..count).map(&mut body).collect();
    let mut expected_velocities = vec![[0.0; 3]; count];

    let stream = Device::new(0)?.new_stream()?;
    let mut bodies = DeviceBuffer::from_slice(&stream, &expected)?;
    let mut moved = DeviceBuffer::zeroed(&stream, count)?;
    let mut velocities = DeviceBuffer::zeroed(&stream, count)?;
    for _ in 0..STEPS {
        advance(&stream, &bodies, &mut velocities, &mut moved)?;
        std::mem::swap(&mut bodies, &mut moved);
        advance_on_host(&mut expected, &mut expected_velocities);
    }

    let found = bodies.to_vec(&stream)?;
    let coordinates =
        |bodies: &[Body]| Vec::from_iter(bodies.iter().flat_map(|body| body.position));
    let errors =
        coordinates(&found).into_iter().zip(coordinates(&expected)).map(|(a, b)| (a - b).abs());
    let worst = errors.max_by(f32::total_cmp).unwrap_or(0.0);
    assert!(worst < 1e-4, "a body is {worst} from where the host has it");
    println!("{count} bodies after {STEPS} steps are within {worst:.1e} of the host's");
    Ok(())
}
